package collide

import (
	"math"

	"worldsim/internal/num"
)

// Ray returns how far a ray with a unit direction goes before it enters the shape. It is +Inf
// for a miss, and for a ray that starts inside.
func (p *Placed) Ray(origin, direction num.Vec3) float64 {
	if p.Kind == KindSphere {
		return rayToBall(origin.Sub(p.Pos), direction, p.Bound)
	}
	origin, direction = p.Local(origin), p.Rot.Unapply(direction)
	switch p.Kind {
	case KindBox:
		return rayToBox(origin, direction, p.Size)
	case KindCylinder:
		return p.rayToCylinder(origin, direction)
	case KindHull:
		return p.Geometry.rayToHull(origin, direction)
	case KindMesh:
		_, distance := p.Geometry.rayToMesh(origin, direction)
		return distance
	case KindCompound:
		return p.Geometry.rayToCompound(origin, direction)
	}
	return p.rayToCapsule(origin, direction)
}

// NormalAtHit returns the outward normal where a ray met the shape. A mesh's faces the ray.
func (p *Placed) NormalAtHit(origin, direction num.Vec3, distance float64) num.Vec3 {
	if p.Kind == KindMesh {
		if i, _ := p.Geometry.rayToMesh(p.Local(origin), p.Rot.Unapply(direction)); i >= 0 {
			normal := p.Rot.Apply(p.Geometry.facets[i].normal)
			return normal.Scale(-sign(normal.Dot(direction)))
		}
	}
	_, normal := p.Distance(p.Local(origin.AddScaled(direction, distance)))
	return p.Rot.Apply(normal)
}

// rayToBall measures from the nearest approach, which keeps its precision for a distant ball.
func rayToBall(origin, direction num.Vec3, radius float64) float64 {
	along := -origin.Dot(direction)
	halfChord2 := float64(radius*radius) - origin.AddScaled(direction, along).Len2()
	if halfChord2 < 0 || along < math.Sqrt(halfChord2) {
		return math.Inf(1)
	}
	return along - math.Sqrt(halfChord2)
}

func rayToBox(origin, direction, half num.Vec3) float64 {
	enter, leave := math.Inf(-1), math.Inf(1)
	for axis := range 3 {
		o, d, h := origin.At(axis), direction.At(axis), half.At(axis)
		switch {
		case d != 0:
			h = math.Copysign(h, d)
			enter, leave = max(enter, (-h-o)/d), min(leave, (h-o)/d)
		case math.Abs(o) > h:
			return math.Inf(1)
		}
	}
	if enter > leave || enter < 0 {
		return math.Inf(1)
	}
	return enter
}

func (s *Shape) rayToCapsule(origin, direction num.Vec3) float64 {
	radius, half := s.Core()
	if outside, _ := s.Distance(origin); outside < 0 {
		return math.Inf(1)
	}
	if flat, speed := direction.With(1, 0).Direction(num.Vec3{}); flat != (num.Vec3{}) {
		t := rayToBall(origin.With(1, 0), flat, radius) / speed
		if math.Abs(origin.Y+float64(t*direction.Y)) <= half {
			return t
		}
	}
	end := num.V(0, half, 0)
	return min(rayToBall(origin.Sub(end), direction, radius), rayToBall(origin.Add(end), direction, radius))
}
