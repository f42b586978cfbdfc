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
)

// Shape is a solid centred on its body's origin.
type Shape struct {
	Kind Kind `col:"shape"`
	// Bound is the radius of the smallest sphere about the origin that holds the shape, m.
	Bound float64 `col:"r" required:"true"`
	// Size is a box's half extents, or a capsule's (radius, half height, 0). A sphere has none.
	Size num.Vec3 `col:"sx sy sz"`
}

// Sphere returns a ball.
func Sphere(radius float64) Shape { return Shape{Kind: KindSphere, Bound: radius} }

// Capsule returns the points within radius of a segment that runs halfHeight each way along y.
func Capsule(radius, halfHeight float64) Shape {
	return Shape{KindCapsule, radius + halfHeight, num.V(radius, halfHeight, 0)}
}

// Box returns a cuboid.
func Box(halfExtents num.Vec3) Shape { return Shape{KindBox, halfExtents.Len(), halfExtents} }

// Valid reports whether a constructor could have made the shape.
func (s *Shape) Valid() bool {
	switch s.Kind {
	case KindSphere:
		return s.Bound > 0 && *s == Sphere(s.Bound)
	case KindCapsule:
		return s.Size.X > 0 && s.Size.Y >= 0 && *s == Capsule(s.Size.X, s.Size.Y)
	case KindBox:
		return s.Thickness() > 0 && *s == Box(s.Size)
	}
	return false
}

// Core describes a sphere or a capsule as the points within radius of a segment along y.
func (s *Shape) Core() (radius, halfHeight float64) {
	if s.Kind == KindSphere {
		return s.Bound, 0
	}
	return s.Size.X, s.Size.Y
}

// Thickness returns the distance from the centre to the nearest point of the surface.
func (s *Shape) Thickness() float64 {
	if s.Kind == KindBox {
		return min(s.Size.X, s.Size.Y, s.Size.Z)
	}
	radius, _ := s.Core()
	return radius
}

// Volume returns the volume, m³.
func (s *Shape) Volume() float64 {
	if s.Kind == KindBox {
		return float64(8 * s.Size.Product())
	}
	r, half := s.Core()
	return float64(math.Pi * r * r * (half + half + float64(4*r/3)))
}

// Area returns the area of the surface, m².
func (s *Shape) Area() float64 {
	if s.Kind == KindBox {
		return float64(8 * s.Size.Dot(num.V(s.Size.Y, s.Size.Z, s.Size.X)))
	}
	r, half := s.Core()
	return float64(4 * math.Pi * r * (r + half))
}

// Inertia returns the principal moments of a uniform solid of the given mass, kg·m².
func (s *Shape) Inertia(mass float64) num.Vec3 {
	if s.Kind == KindBox {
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

// Placed is a shape at a position and an orientation.
type Placed struct {
	Shape
	Pos num.Vec3
	Rot num.Mat3
}

// Bounds returns the smallest axis-aligned box that holds the shape.
func (p *Placed) Bounds() num.Box {
	if p.Kind == KindBox {
		abs := num.Mat3{p.Rot[0].Abs(), p.Rot[1].Abs(), p.Rot[2].Abs()}
		return num.BoxAround(p.Pos, abs.Apply(p.Size))
	}
	radius, half := p.Core()
	return num.BoxAround(p.Pos, num.Splat(radius).AddScaled(p.Rot[1].Abs(), half))
}

// Local returns a point in the shape's own frame.
func (p *Placed) Local(point num.Vec3) num.Vec3 { return p.Rot.Unapply(point.Sub(p.Pos)) }

// Distance returns how far a point lies outside the surface, negative inside, and the outward
// normal there. The point and the normal are in the shape's own frame.
func (s *Shape) Distance(point num.Vec3) (float64, num.Vec3) {
	if s.Kind != KindBox {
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
