// Package collide is the geometry of bodies: shapes, which pairs are near, and where they touch.
package collide

import (
	"math"

	"worldsim/internal/num"
)

// Kind is a kind of shape. The numbers are stored in snapshots.
type Kind uint8

// The kinds of shape.
const (
	KindSphere Kind = iota
	KindCapsule
	KindBox
	KindCylinder
	KindHull
	KindMesh // this and those after it are not convex
	KindCompound
)

// Shape is a solid centred on its body's origin.
type Shape struct {
	Kind Kind `col:"shape"`
	// Bound is the radius of a sphere about the origin that holds the shape, m: the smallest, but for a compound.
	Bound float64 `col:"r" required:"true"`
	// Size is a box's half extents, or a capsule's or cylinder's (radius, half height, 0). The others have none.
	Size num.Vec3 `col:"sx sy sz"`
	// Geometry is that of a hull, a mesh or a compound. The world hashes and stores it.
	Geometry *Geometry `col:"-"`
}

// Sphere returns a ball.
func Sphere(radius float64) Shape { return Shape{Kind: KindSphere, Bound: radius} }

// Capsule returns the points within radius of a segment that runs halfHeight each way along y.
func Capsule(radius, halfHeight float64) Shape {
	return Shape{Kind: KindCapsule, Bound: radius + halfHeight, Size: num.V(radius, halfHeight, 0)}
}

// Box returns a cuboid.
func Box(halfExtents num.Vec3) Shape {
	return Shape{Kind: KindBox, Bound: halfExtents.Len(), Size: halfExtents}
}

// Valid reports whether a constructor could have made the shape.
func (s *Shape) Valid() bool {
	switch s.Kind {
	case KindSphere:
		return s.Bound > 0 && *s == Sphere(s.Bound)
	case KindCapsule:
		return s.Size.X > 0 && s.Size.Y >= 0 && *s == Capsule(s.Size.X, s.Size.Y)
	case KindBox:
		return s.Thickness() > 0 && *s == Box(s.Size)
	case KindCylinder:
		return s.Thickness() > 0 && *s == Cylinder(s.Size.X, s.Size.Y)
	}
	return s.Geometry != nil && *s == s.Geometry.shape
}

// Core describes a sphere or a capsule as the points within radius of a segment along y.
// For a cylinder it returns the same two sizes.
func (s *Shape) Core() (radius, halfHeight float64) {
	if s.Kind == KindSphere {
		return s.Bound, 0
	}
	return s.Size.X, s.Size.Y
}

// Thickness returns the distance from the centre to the nearest point of the surface. For a
// compound it is that of the thinnest part, and for a mesh half its Bound.
func (s *Shape) Thickness() float64 {
	switch {
	case s.Geometry != nil:
		return s.Geometry.thickness
	case s.Kind == KindCylinder:
		return min(s.Size.X, s.Size.Y)
	case s.Kind == KindBox:
		return min(s.Size.X, s.Size.Y, s.Size.Z)
	}
	radius, _ := s.Core()
	return radius
}

// Volume returns the volume, m³.
func (s *Shape) Volume() float64 {
	switch {
	case s.Geometry != nil:
		return s.Geometry.volume
	case s.Kind == KindCylinder:
		return float64(2 * math.Pi * s.Size.X * s.Size.X * s.Size.Y)
	case s.Kind == KindBox:
		return float64(8 * s.Size.Product())
	}
	r, half := s.Core()
	return float64(math.Pi * r * r * (half + half + float64(4*r/3)))
}

// Area returns the area of the surface, m².
func (s *Shape) Area() float64 {
	switch {
	case s.Geometry != nil:
		return s.Geometry.area
	case s.Kind == KindCylinder:
		return float64(2 * math.Pi * s.Size.X * (s.Size.X + s.Size.Y + s.Size.Y))
	case s.Kind == KindBox:
		return float64(8 * s.Size.Dot(num.V(s.Size.Y, s.Size.Z, s.Size.X)))
	}
	r, half := s.Core()
	return float64(4 * math.Pi * r * (r + half))
}

// Inertia returns the principal moments of a uniform solid of the given mass, kg·m².
func (s *Shape) Inertia(mass float64) num.Vec3 {
	switch {
	case s.Geometry != nil:
		return s.Geometry.moments.Scale(mass)
	case s.Kind == KindCylinder:
		e := s.Size.Mul(s.Size)
		across := float64(e.X/4) + e.Y/3
		return num.V(across, e.X/2, across).Scale(mass)
	case s.Kind == KindBox:
		e := s.Size.Mul(s.Size)
		return num.V(e.Y+e.Z, e.X+e.Z, e.X+e.Y).Scale(mass / 3)
	}
	// A cylinder and two half balls, whose centroids lie 3r/8 beyond its ends.
	r, half := s.Core()
	tube := float64(mass * half / (half + float64(2*r/3)))
	caps := mass - tube
	r2, half2 := float64(r*r), float64(half*half)
	along := float64(r2 * (float64(tube/2) + float64(0.4*caps)))
	across := float64(tube*(float64(r2/4)+half2/3)) + float64(caps*(float64(0.4*r2)+half2+float64(0.75*half*r)))
	return num.V(across, along, across)
}

// InertiaAxes returns the axes of the principal moments in the body's frame, as columns, for
// reading only. It is nil when they are the body's own.
func (s *Shape) InertiaAxes() *num.Mat3 {
	if s.Geometry == nil {
		return nil
	}
	return s.Geometry.axes
}

// Centre returns the body's origin in the frame that its shape was given in.
func (s *Shape) Centre() num.Vec3 {
	if s.Geometry == nil {
		return num.Vec3{}
	}
	return s.Geometry.Centre
}

// Placed is a shape at a position and an orientation.
type Placed struct {
	Shape
	Pos num.Vec3
	Rot num.Mat3
}

// PrincipalAxes returns the axes of the principal moments in the world, as columns.
func (p *Placed) PrincipalAxes() num.Mat3 {
	if axes := p.InertiaAxes(); axes != nil {
		return num.Mat3{p.Rot.Apply(axes[0]), p.Rot.Apply(axes[1]), p.Rot.Apply(axes[2])}
	}
	return p.Rot
}

// Bounds returns an axis-aligned box that holds the shape: the smallest, but for a mesh that is turned.
func (p *Placed) Bounds() num.Box {
	if p.Kind != KindCompound {
		return p.pieceBounds()
	}
	box := boxOf(p.Pos)
	for i := range p.pieceCount() {
		piece := p.piece(i)
		box = box.Union(piece.pieceBounds())
	}
	return box
}

func (p *Placed) pieceBounds() num.Box {
	switch p.Kind {
	case KindBox:
		abs := num.Mat3{p.Rot[0].Abs(), p.Rot[1].Abs(), p.Rot[2].Abs()}
		return num.BoxAround(p.Pos, abs.Apply(p.Size))
	case KindCylinder:
		x, z := p.Rot[0].Mul(p.Rot[0]), p.Rot[2].Mul(p.Rot[2])
		rim := num.V(math.Sqrt(x.X+z.X), math.Sqrt(x.Y+z.Y), math.Sqrt(x.Z+z.Z))
		return num.BoxAround(p.Pos, rim.Scale(p.Size.X).AddScaled(p.Rot[1].Abs(), p.Size.Y))
	case KindHull:
		box := boxOf(p.Pos)
		for _, v := range p.Geometry.vertices {
			box = box.Union(boxOf(p.World(v)))
		}
		return box
	case KindMesh:
		box := p.Geometry.tree[0].box
		around := Placed{Box(box.Size().Scale(0.5)), p.World(box.Centre()), p.Rot}
		return around.pieceBounds()
	}
	radius, half := p.Core()
	return num.BoxAround(p.Pos, num.Splat(radius).AddScaled(p.Rot[1].Abs(), half))
}

// Local returns a point in the shape's own frame.
func (p *Placed) Local(point num.Vec3) num.Vec3 { return p.Rot.Unapply(point.Sub(p.Pos)) }

// World undoes Local.
func (p *Placed) World(local num.Vec3) num.Vec3 { return p.Pos.Add(p.Rot.Apply(local)) }

// DistanceWithin is Distance, but may answer +Inf for a point beyond limit, which is quicker for a mesh.
func (s *Shape) DistanceWithin(point num.Vec3, limit float64) (float64, num.Vec3) {
	if s.Kind == KindMesh {
		return s.Geometry.meshDistance(point, limit)
	}
	return s.Distance(point)
}

// Distance returns how far a point lies outside the surface, negative inside, and the outward
// normal there. The point and the normal are in the shape's own frame. A mesh has no inside.
func (s *Shape) Distance(point num.Vec3) (float64, num.Vec3) {
	switch s.Kind {
	case KindCylinder:
		return s.cylinderDistance(point)
	case KindHull:
		return s.Geometry.hullDistance(point)
	case KindMesh:
		return s.Geometry.meshDistance(point, math.Inf(1))
	case KindCompound:
		return s.Geometry.compoundDistance(point)
	case KindSphere, KindCapsule:
		radius, half := s.Core()
		point.Y -= num.Clamp(point.Y, -half, half)
		normal, distance := point.Direction(num.V(1, 0, 0))
		return distance - radius, normal
	}
	if normal, distance := beyondBox(point, s.Size).Direction(num.Vec3{}); normal != (num.Vec3{}) {
		return distance, normal
	}
	depths := point.Abs().Sub(s.Size)
	axis := depths.LargestAxis()
	return depths.At(axis), num.Along(axis, sign(point.At(axis)))
}

// beyondBox returns the offset of a point from the nearest point of a box about the origin.
func beyondBox(point, half num.Vec3) num.Vec3 { return point.Sub(point.Max(half.Neg()).Min(half)) }

// sign returns −1 for a negative number and otherwise 1.
func sign(x float64) float64 {
	if x < 0 {
		return -1
	}
	return 1
}
