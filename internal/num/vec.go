// Package num is the arithmetic that the kernel is built on: vectors, rotations, elementary
// functions, seeded randomness and the worker pool.
//
// Every product that feeds a sum is wrapped in float64(...). Without the wrap Go fuses the
// two into one instruction on some processors, and the last bit differs.
package num

import (
	"encoding/json"
	"fmt"
	"math"
)

// Vec3 is a point or a direction. In JSON it is an array of three numbers.
type Vec3 struct{ X, Y, Z float64 }

// V returns the vector (x, y, z).
func V(x, y, z float64) Vec3 { return Vec3{x, y, z} }

// Splat returns the vector with s, which may be a product, in every component.
func Splat(s float64) Vec3 { return Vec3{float64(s), float64(s), float64(s)} }

// Along returns the vector of the given length along axis 0, 1 or 2.
func Along(axis int, length float64) Vec3 { return Vec3{}.With(axis, length) }

// Add returns a + b.
func (a Vec3) Add(b Vec3) Vec3 { return Vec3{a.X + b.X, a.Y + b.Y, a.Z + b.Z} }

// Sub returns a − b.
func (a Vec3) Sub(b Vec3) Vec3 { return Vec3{a.X - b.X, a.Y - b.Y, a.Z - b.Z} }

// Neg returns −a.
func (a Vec3) Neg() Vec3 { return Vec3{-a.X, -a.Y, -a.Z} }

// Scale returns s·a.
func (a Vec3) Scale(s float64) Vec3 {
	return Vec3{float64(a.X * s), float64(a.Y * s), float64(a.Z * s)}
}

// AddScaled returns a + s·b.
func (a Vec3) AddScaled(b Vec3, s float64) Vec3 {
	return Vec3{a.X + float64(b.X*s), a.Y + float64(b.Y*s), a.Z + float64(b.Z*s)}
}

// Mul multiplies component by component.
func (a Vec3) Mul(b Vec3) Vec3 {
	return Vec3{float64(a.X * b.X), float64(a.Y * b.Y), float64(a.Z * b.Z)}
}

// Div divides component by component.
func (a Vec3) Div(b Vec3) Vec3 { return Vec3{a.X / b.X, a.Y / b.Y, a.Z / b.Z} }

// Dot returns a·b.
func (a Vec3) Dot(b Vec3) float64 {
	return float64(a.X*b.X) + float64(a.Y*b.Y) + float64(a.Z*b.Z)
}

// Cross returns a×b.
func (a Vec3) Cross(b Vec3) Vec3 {
	return Vec3{
		float64(a.Y*b.Z) - float64(a.Z*b.Y),
		float64(a.Z*b.X) - float64(a.X*b.Z),
		float64(a.X*b.Y) - float64(a.Y*b.X),
	}
}

// Len2 returns |a|².
func (a Vec3) Len2() float64 { return a.Dot(a) }

// Len returns |a|.
func (a Vec3) Len() float64 { return math.Sqrt(a.Dot(a)) }

// Direction returns a as a unit vector and a length. A vector too short to have a direction
// gives fallback.
func (a Vec3) Direction(fallback Vec3) (unit Vec3, length float64) {
	length = a.Len()
	if length < 1e-12 {
		return fallback, length
	}
	return a.Scale(1 / length), length
}

// Tangents returns two unit vectors that make a right-handed frame with the unit vector a.
func (a Vec3) Tangents() (Vec3, Vec3) {
	t := Vec3{0, a.Z, -a.Y}
	if math.Abs(a.X) > 0.57 {
		t = Vec3{a.Y, -a.X, 0}
	}
	t = t.Scale(1 / t.Len())
	return t, a.Cross(t)
}

// Abs returns the magnitude of each component.
func (a Vec3) Abs() Vec3 { return Vec3{math.Abs(a.X), math.Abs(a.Y), math.Abs(a.Z)} }

// Min returns the smaller of each pair of components.
func (a Vec3) Min(b Vec3) Vec3 { return Vec3{min(a.X, b.X), min(a.Y, b.Y), min(a.Z, b.Z)} }

// Max returns the larger of each pair of components.
func (a Vec3) Max(b Vec3) Vec3 { return Vec3{max(a.X, b.X), max(a.Y, b.Y), max(a.Z, b.Z)} }

// Product returns x·y·z.
func (a Vec3) Product() float64 { return float64(a.X * a.Y * a.Z) }

// LargestAxis returns the axis of the largest component, the first one in a tie.
func (a Vec3) LargestAxis() int {
	switch {
	case a.X >= a.Y && a.X >= a.Z:
		return 0
	case a.Y >= a.Z:
		return 1
	}
	return 2
}

// At returns component 0, 1 or 2.
func (a Vec3) At(axis int) float64 {
	switch axis {
	case 0:
		return a.X
	case 1:
		return a.Y
	}
	return a.Z
}

// With returns a with one component replaced.
func (a Vec3) With(axis int, value float64) Vec3 {
	switch axis {
	case 0:
		a.X = value
	case 1:
		a.Y = value
	default:
		a.Z = value
	}
	return a
}

// Within reports whether every component is a number no larger in magnitude than limit.
func (a Vec3) Within(limit float64) bool {
	return math.Abs(a.X) <= limit && math.Abs(a.Y) <= limit && math.Abs(a.Z) <= limit
}

// String returns [x, y, z], to six digits.
func (a Vec3) String() string { return fmt.Sprintf("[%.6g, %.6g, %.6g]", a.X, a.Y, a.Z) }

// MarshalJSON writes [x, y, z].
func (a Vec3) MarshalJSON() ([]byte, error) { return json.Marshal([3]float64{a.X, a.Y, a.Z}) }

// Box is an axis-aligned box.
type Box struct {
	Min Vec3 `json:"min" required:"true" limit:"1e30" doc:"Lowest corner, m"`
	Max Vec3 `json:"max" required:"true" limit:"1e30" doc:"Highest corner, m"`
}

// BoxAround returns the box that reaches half to each side of centre.
func BoxAround(centre, half Vec3) Box { return Box{centre.Sub(half), centre.Add(half)} }

// Size returns the length of each side.
func (b Box) Size() Vec3 { return b.Max.Sub(b.Min) }

// Centre returns the middle of the box.
func (b Box) Centre() Vec3 { return b.Min.Add(b.Max).Scale(0.5) }

// HasVolume reports whether every side has a positive length.
func (b Box) HasVolume() bool { return b.Max.X > b.Min.X && b.Max.Y > b.Min.Y && b.Max.Z > b.Min.Z }

// Grow moves every face outwards by margin.
func (b Box) Grow(margin float64) Box { return Box{b.Min.Sub(Splat(margin)), b.Max.Add(Splat(margin))} }

// Union returns the smallest box that holds both.
func (b Box) Union(o Box) Box { return Box{b.Min.Min(o.Min), b.Max.Max(o.Max)} }

// Intersect returns what the boxes share, which may have no volume.
func (b Box) Intersect(o Box) Box { return Box{b.Min.Max(o.Min), b.Max.Min(o.Max)} }

// Overlaps reports whether the boxes share a point.
func (b *Box) Overlaps(o *Box) bool {
	return b.Min.X <= o.Max.X && o.Min.X <= b.Max.X &&
		b.Min.Y <= o.Max.Y && o.Min.Y <= b.Max.Y &&
		b.Min.Z <= o.Max.Z && o.Min.Z <= b.Max.Z
}

// Contains reports whether p is in the box or on its surface.
func (b *Box) Contains(p Vec3) bool {
	return b.Min.X <= p.X && p.X <= b.Max.X && b.Min.Y <= p.Y && p.Y <= b.Max.Y && b.Min.Z <= p.Z && p.Z <= b.Max.Z
}

// Holds reports whether all of another box is inside.
func (b *Box) Holds(o *Box) bool { return b.Contains(o.Min) && b.Contains(o.Max) }
