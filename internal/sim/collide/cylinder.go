package collide

import (
	"math"

	"worldsim/internal/num"
)

// Cylinder returns a round cylinder that runs halfHeight each way along y.
func Cylinder(radius, halfHeight float64) Shape {
	size := num.V(radius, halfHeight, 0)
	return Shape{Kind: KindCylinder, Bound: size.Len(), Size: size}
}

func (s *Shape) cylinderDistance(point num.Vec3) (float64, num.Vec3) {
	radial, out := point.With(1, 0).Direction(num.V(1, 0, 0))
	side, end, axial := out-s.Size.X, math.Abs(point.Y)-s.Size.Y, num.V(0, sign(point.Y), 0)
	switch {
	case side > 0 && end > 0:
		normal, distance := radial.Scale(side).AddScaled(axial, end).Direction(axial)
		return distance, normal
	case side > end:
		return side, radial
	}
	return end, axial
}

func (s *Shape) rayToCylinder(origin, direction num.Vec3) float64 {
	radius, half := s.Core()
	if math.Abs(origin.Y) >= half && origin.Y*direction.Y < 0 {
		if t := (math.Abs(origin.Y) - half) / math.Abs(direction.Y); origin.AddScaled(direction, t).With(1, 0).Len() <= radius {
			return t
		}
	}
	if flat, speed := direction.With(1, 0).Direction(num.Vec3{}); flat != (num.Vec3{}) {
		if t := rayToBall(origin.With(1, 0), flat, radius) / speed; math.Abs(origin.Y+float64(t*direction.Y)) <= half {
			return t
		}
	}
	return math.Inf(1)
}

// cylinderFeature is the line of the side that faces a direction, or an end as 16 points of its rim.
func (f *feature) cylinderFeature(s *Shape, direction num.Vec3) {
	radius, half := s.Core()
	radial, tilt := direction.With(1, 0).Direction(num.V(1, 0, 0))
	if tilt > math.Abs(direction.Y) {
		f.add(radial.Scale(radius).With(1, half))
		f.add(radial.Scale(radius).With(1, -half))
		return
	}
	if tilt < 0.005 { // standing: points that stay put keep their loads from tick to tick
		radial = num.V(1, 0, 0)
	}
	const cosine, sine = 0.9238795325112867, 0.3826834323650898 // of 22.5°
	f.normal = num.V(0, sign(direction.Y), 0)
	for range 16 {
		f.add(radial.Scale(radius).AddScaled(f.normal, half))
		radial = radial.Scale(cosine).AddScaled(f.normal.Cross(radial), sine)
	}
}
