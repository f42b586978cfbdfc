package collide

import (
	"math"

	"worldsim/internal/num"
)

// MaxParts is the most parts in a compound.
const MaxParts = 256

// Part is a convex shape within a compound. For a hull, Pos is the origin of its given points.
type Part struct {
	Shape Shape
	Pos   num.Vec3
	Rot   num.Quat // of any length but zero
}

// Compound returns one solid of uniform density, from at least one convex part. Where parts
// overlap, each counts towards the volume.
func Compound(parts []Part) Shape {
	g := &Geometry{Parts: parts, pieces: make([]Placed, len(parts)), thickness: math.Inf(1)}
	for i, part := range parts {
		p := &g.pieces[i]
		*p = Placed{part.Shape, part.Pos, part.Rot.Unit().Mat()}
		p.Pos = p.World(p.Centre())
		g.volume, g.area, g.thickness = g.volume+p.Volume(), g.area+p.Area(), min(g.thickness, p.Thickness())
		g.Centre = g.Centre.AddScaled(p.Pos, p.Volume())
	}
	g.Centre = g.Centre.Scale(1 / g.volume)
	var spread num.Mat3
	bound := 0.0
	for i := range g.pieces {
		p := &g.pieces[i]
		p.Pos = p.Pos.Sub(g.Centre)
		share, axes := p.Volume()/g.volume, p.PrincipalAxes()
		moments := p.Inertia(share)
		for k, axis := range axes {
			spread.AddOuter(axis, float64((moments.X+moments.Y+moments.Z)/2)-moments.At(k))
		}
		spread.AddOuter(p.Pos, share)
		bound = max(bound, p.Pos.Len()+p.Bound)
	}
	g.setInertia(spread)
	return g.seal(KindCompound, bound)
}

// Weighted returns a compound whose mass is not spread evenly. The centre of mass is in the frame of the parts,
// and spread is the mean of r·rᵀ about it.
func Weighted(parts []Part, centre num.Vec3, spread num.Mat3) Shape {
	g, bound := Compound(parts).Geometry, 0.0
	for i := range g.pieces {
		p := &g.pieces[i]
		p.Pos = p.Pos.Add(g.Centre.Sub(centre))
		bound = max(bound, p.Pos.Len()+p.Bound)
	}
	g.setInertia(spread)
	g.Centre, g.moments = centre, g.moments.Max(num.Splat(1e-12))
	return g.seal(KindCompound, bound)
}

// Pieces returns a compound's parts in the body's frame, for reading only.
func (g *Geometry) Pieces() []Placed { return g.pieces }

func (p *Placed) pieceCount() int {
	if p.Kind == KindCompound {
		return len(p.Geometry.pieces)
	}
	return 1
}

// piece returns a compound's part in the world, and any other shape as it is.
func (p *Placed) piece(i int) Placed {
	if p.Kind != KindCompound {
		return *p
	}
	part := &p.Geometry.pieces[i]
	return Placed{part.Shape, p.World(part.Pos), num.Mat3{p.Rot.Apply(part.Rot[0]), p.Rot.Apply(part.Rot[1]), p.Rot.Apply(part.Rot[2])}}
}

func (g *Geometry) compoundDistance(point num.Vec3) (nearest float64, normal num.Vec3) {
	nearest = math.Inf(1)
	for i := range g.pieces {
		p := &g.pieces[i]
		if point.Sub(p.Pos).Len()-p.Bound >= nearest {
			continue
		}
		if distance, outward := p.Distance(p.Local(point)); distance < nearest {
			nearest, normal = distance, p.Rot.Apply(outward)
		}
	}
	return nearest, normal
}

func (g *Geometry) rayToCompound(origin, direction num.Vec3) float64 {
	nearest := math.Inf(1)
	for i := range g.pieces {
		nearest = min(nearest, g.pieces[i].Ray(origin, direction))
	}
	if !math.IsInf(nearest, 1) && origin.Len() < g.shape.Bound {
		if outside, _ := g.compoundDistance(origin); outside < 0 {
			return math.Inf(1)
		}
	}
	return nearest
}

// hidesSeam reports whether a manifold's points all lie on an edge of a compound's piece that
// another piece covers. Such a contact would trip a body that slides across the seam. outward
// is the manifold's normal, turned to leave the piece, and other is where the body that it touches is.
func (p *Placed) hidesSeam(piece *Placed, m *Manifold, outward, other num.Vec3) bool {
	if p.Kind != KindCompound {
		return false
	}
	step := float64(0.1 * piece.Thickness())
	towards := func(from, to num.Vec3) num.Vec3 {
		way := to.Sub(from)
		way, _ = way.AddScaled(outward, -way.Dot(outward)).Direction(num.Vec3{})
		return way
	}
	for _, point := range m.Points[:m.Count] {
		at := point.OnA
		if outward != m.Normal {
			at = point.OnB
		}
		if off, _ := piece.Distance(piece.Local(at.AddScaled(towards(at, other), step))); off < 0.1*step {
			return false
		}
		beyond := at.AddScaled(towards(at, piece.Pos), step).AddScaled(outward, 0.1*step)
		if off, _ := p.Distance(p.Local(beyond)); off >= 0 {
			return false
		}
	}
	return true
}
