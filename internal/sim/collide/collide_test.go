package collide

import (
	"math"
	"testing"

	"pgregory.net/rapid"

	"worldsim/internal/num"
)

func randomPlaced(rng *num.RNG) Placed {
	shape := []Shape{
		Sphere(rng.Uniform(0.1, 0.5)), Capsule(rng.Uniform(0.05, 0.3), rng.Uniform(0, 0.5)), Box(rng.InCube(0.2).Add(num.Splat(0.3))),
	}[rng.Uint64()%3]
	return Placed{shape, rng.InCube(0.8), num.NoRotation().Turn(rng.InCube(2)).Mat()}
}

func (p *Placed) project(point num.Vec3) num.Vec3 {
	distance, normal := p.Distance(p.Local(point))
	return point.AddScaled(p.Rot.Apply(normal), -max(distance, 0))
}

// Projecting back and forth between two convex shapes converges on their closest points.
func TestGapAgreesWithAlternatingProjection(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rng := num.NewRNG(rapid.Uint64().Draw(t, "seed"))
		for range 5 {
			a, b := randomPlaced(&rng), randomPlaced(&rng)
			onA := a.Pos
			for range 3000 {
				onA = a.project(b.project(onA))
			}
			distance := b.project(onA).Sub(onA).Len()
			var m Manifold
			m.Between(&a, &b, 0.01)
			exact := a.Kind != KindBox || b.Kind != KindBox // for two boxes the gap is a lower bound
			switch {
			case m.Gap > distance+1e-6, exact && distance > 0.01 && m.Gap < distance-1e-3:
				t.Fatalf("gap %g, distance %g between %+v and %+v", m.Gap, distance, a, b)
			case distance > 0.01 && m.Gap < 0, m.Gap < -1e-3 && m.Count == 0:
				t.Fatalf("gap %g with %d points, distance %g between %+v and %+v", m.Gap, m.Count, distance, a, b)
			case math.Abs(m.Normal.Len()-1) > 1e-9:
				t.Fatalf("the normal is %v", m.Normal)
			}
		}
	})
}

func TestVolumeAndInertiaAgreeWithSampling(t *testing.T) {
	rng := num.NewRNG(3)
	for _, shape := range []Shape{Sphere(0.8), Capsule(0.4, 0.5), Box(num.V(0.9, 0.5, 0.3))} {
		const samples = 400_000
		var inside float64
		var squares num.Vec3
		for range samples {
			p := rng.InCube(1)
			if distance, _ := shape.Distance(p); distance < 0 {
				inside, squares = inside+1, squares.Add(p.Mul(p))
			}
		}
		inertia := num.V(squares.Y+squares.Z, squares.X+squares.Z, squares.X+squares.Y).Scale(1 / inside)
		if math.Abs(8*inside/samples/shape.Volume()-1) > 0.015 || !inertia.Div(shape.Inertia(1)).Sub(num.Splat(1)).Within(0.015) {
			t.Errorf("%+v: volume %g and inertia %v, sampled %g and %v", shape, shape.Volume(), shape.Inertia(1), 8*inside/samples, inertia)
		}
	}
}

func TestRayStopsWhereTheDistanceFirstReachesZero(t *testing.T) {
	rng := num.NewRNG(1)
	for i := range 3000 {
		shape := []Shape{Sphere(0.5), Capsule(0.3, 0.4), Box(num.V(0.2, 0.5, 0.7))}[i%3]
		p := Placed{shape, rng.InCube(0.3), num.NoRotation().Turn(rng.InCube(1)).Mat()}
		start, _ := rng.InCube(1).Direction(num.V(1, 0, 0))
		direction, _ := rng.InCube(0.4).Sub(start).Direction(num.V(1, 0, 0))
		marched, gap := 0.0, 1.0
		for n := 0; gap > 1e-10 && marched < 9 && n < 1e6; n++ {
			gap, _ = p.Distance(p.Local(start.Scale(2).AddScaled(direction, marched)))
			marched += gap
		}
		if got := p.Ray(start.Scale(2), direction); marched < 9 && math.Abs(got-marched) > 1e-6 || marched >= 9 && got < 9 {
			t.Fatalf("%+v: the ray goes %g, and marching %g", p, got, marched)
		}
	}
}
