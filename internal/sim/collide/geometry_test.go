package collide

import (
	"math"
	"testing"

	"worldsim/internal/num"
)

func anyTurn(rng *num.RNG) num.Quat {
	v := rng.InCube(1)
	return num.Quat{X: v.X, Y: v.Y, Z: v.Z, W: rng.Uniform(-1, 1)}.Unit()
}

func hullOf(t *testing.T, n int, point func(i int) num.Vec3) Shape {
	points := make([]num.Vec3, n)
	for i := range points {
		points[i] = point(i)
	}
	hull, err := Hull(points)
	if err != nil {
		t.Fatal(err)
	}
	return hull
}

func anyConvex(t *testing.T, rng *num.RNG) Placed {
	size := rng.InCube(0.2).Add(num.Splat(0.3))
	hull := hullOf(t, 12, func(int) num.Vec3 { return rng.InCube(0.4) })
	p := Placed{[]Shape{Sphere(size.X), Capsule(size.X, size.Y), Box(size), Cylinder(size.X, size.Y), hull}[rng.Uint64()%5], rng.InCube(0.5), anyTurn(rng).Mat()}
	if rng.Uint64()%3 == 0 { // parallel faces are the hard case
		p.Rot = num.NoRotation().Mat()
	}
	return p
}

func TestAHullOrCompoundOfABoxIsThatBox(t *testing.T) {
	rng, half := num.NewRNG(1), num.V(0.3, 0.5, 0.9)
	box := Box(half)
	for range 40 {
		turn := anyTurn(&rng)
		frame := Placed{box, rng.InCube(5), turn.Mat()}
		hull := hullOf(t, 125, func(i int) num.Vec3 {
			return frame.World(num.V(float64(i%5-2), float64(i/5%5-2), float64(i/25-2)).Mul(half).Scale(0.5))
		})
		if g := hull.Geometry; len(g.faces) != 6 || len(g.vertices) != 8 {
			t.Fatalf("%d faces and %d corners", len(g.faces), len(g.vertices))
		}
		slab := Box(half.With(0, 0.15))
		for _, s := range []Shape{hull, Compound([]Part{{slab, frame.World(num.V(0.15, 0, 0)), turn}, {slab, frame.World(num.V(-0.15, 0, 0)), turn}})} {
			got, want := s.InertiaAxes().Tensor(s.Inertia(2)), frame.Rot.Tensor(box.Inertia(2))
			off := math.Abs(s.Volume()-box.Volume()) + s.Centre().Sub(frame.Pos).Len()
			if off += got[0].Sub(want[0]).Len() + got[1].Sub(want[1]).Len() + got[2].Sub(want[2]).Len(); !(off < 1e-9) {
				t.Fatalf("kind %d is off by %g", s.Kind, off)
			}
		}
	}
}

func TestARoundHullHoldsItsPointsOrIsRefused(t *testing.T) {
	rng, points := num.NewRNG(2), make([]num.Vec3, 300)
	for i := range points {
		points[i], _ = rng.InCube(1).Direction(num.Vec3{})
	}
	if _, err := Hull(points); err == nil {
		t.Error("300 corners were accepted")
	}
	hull := hullOf(t, MaxHullCorners, func(i int) num.Vec3 { return points[i] })
	for _, p := range points[:MaxHullCorners] {
		if distance, _ := hull.Distance(p.Sub(hull.Centre())); math.Abs(distance) > 1e-5 {
			t.Fatalf("%v is %g from the surface", p, distance)
		}
	}
}

// No axis may part two shapes by more than the manifold's, and its points lie on their surfaces.
func TestManifoldsAgreeWithASearchOfAxes(t *testing.T) {
	rng := num.NewRNG(3)
	for i := range 4000 {
		a, b := anyConvex(t, &rng), anyConvex(t, &rng)
		if max(a.Kind, b.Kind) <= KindBox {
			continue
		}
		var m Manifold
		m.Between(&a, &b, 10)
		ours, theirs := convexOf(&a), convexOf(&b)
		for k := range 200 {
			axis, _ := m.Normal.Add(rng.InCube(4 / float64(1+k))).Direction(m.Normal)
			if gap := gapAcross(&ours, &theirs, axis); gap > m.Gap+1e-3+0.01*math.Abs(m.Gap) {
				t.Fatalf("case %d, kinds %d and %d: the gap is %g, but %g along %v", i, a.Kind, b.Kind, m.Gap, gap, axis)
			}
		}
		b.Pos = b.Pos.AddScaled(m.Normal, -m.Gap-0.001)
		if m.Between(&a, &b, 0.01); m.Count == 0 {
			t.Fatalf("case %d, kinds %d and %d: no point", i, a.Kind, b.Kind)
		}
		for _, p := range m.Points[:m.Count] {
			offA, _ := a.Distance(a.Local(p.OnA))
			offB, _ := b.Distance(b.Local(p.OnB))
			if !(max(math.Abs(offA), math.Abs(offB)) < 0.005) {
				t.Fatalf("case %d, kinds %d and %d: a point is %g and %g off the surfaces", i, a.Kind, b.Kind, offA, offB)
			}
		}
	}
}

func TestRayIndexAgreesWithMarchingAlongDistances(t *testing.T) {
	rng, shapes, hits := num.NewRNG(5), make([]Placed, 30), 0
	for i := range shapes {
		shapes[i] = anyConvex(t, &rng)
		switch shapes[i].Pos = rng.InCube(2); i % 6 {
		case 0:
			shapes[i].Shape = Compound([]Part{{shapes[i].Shape, rng.InCube(0.3), anyTurn(&rng)}, {Sphere(0.2), rng.InCube(0.3), anyTurn(&rng)}})
		case 1:
			shapes[i].Shape, _ = Mesh([]num.Vec3{rng.InCube(1), rng.InCube(1), rng.InCube(1), rng.InCube(1)}, [][3]int32{{0, 1, 2}, {1, 2, 3}})
		}
	}
	index := NewRayIndex(shapes)
	for range 300 {
		origin := rng.InCube(2).With(1, 5)
		direction, _ := rng.InCube(2).Sub(origin).Direction(origin)
		marched := 0.0
		for step := 1.0; step > 1e-9 && marched < 20; marched += step {
			step = math.Inf(1)
			for i := range shapes {
				distance, _ := shapes[i].Distance(shapes[i].Local(origin.AddScaled(direction, marched)))
				step = min(step, distance)
			}
		}
		body, distance, normal := index.First(origin, direction, 20)
		if math.Abs(distance-min(marched, 20)) > 1e-5 || body >= 0 && normal.Dot(direction) >= 0 {
			t.Fatalf("the ray went %g with the normal %v; marching went %g", distance, normal, marched)
		}
		if body >= 0 {
			hits++
		}
	}
	if hits < 100 {
		t.Errorf("only %d rays hit", hits)
	}
}

// Rounded and noisy points are nearly coplanar, which is where building a hull goes wrong.
func TestHullsOfNoisyPrismsKeepTheirVolume(t *testing.T) {
	rng := num.NewRNG(6)
	for i := range 300 {
		sides, noise := 3+i%23, math.Pow(10, -float64(4+i%13))
		frame := Placed{Pos: rng.InCube(1), Rot: anyTurn(&rng).Mat()}
		hull := hullOf(t, 8*sides, func(k int) num.Vec3 {
			sine, cosine := math.Sincos(2 * math.Pi * float64(k/8) / float64(sides))
			radius := 1 / float64(1+k%8/4)
			return frame.World(num.V(radius*cosine, float64(k%4)/3, radius*sine)).Add(rng.InCube(noise))
		})
		want := float64(sides) * math.Sin(2*math.Pi/float64(sides)) / 2
		if !(math.Abs(hull.Volume()-want) < 1e-5+20*noise) {
			t.Fatalf("case %d: the volume is %g, want %g", i, hull.Volume(), want)
		}
		for range 50 {
			point := rng.InCube(1.5)
			local := frame.Local(point.Add(hull.Centre()))
			if distance, _ := hull.Distance(point); distance < max(local.Y-1, -local.Y, local.With(1, 0).Len()-1)-1e-3 {
				t.Fatalf("case %d: %v is only %g away, so a face is missing", i, local, distance)
			}
		}
	}
}
