package fluid

import (
	"math"

	"worldsim/internal/num"
	"worldsim/internal/sim/collide"
)

// insideShape returns the share of the kernel that a shape covers, and −∇ of that share, for a
// point at distance d along normal. Vectors are in the shape's frame.
func (m *mover) insideShape(shape *collide.Shape, point num.Vec3, d float64, normal num.Vec3) (float64, num.Vec3) {
	switch shape.Kind {
	case collide.KindCompound:
		return m.insideParts(shape.Geometry.Pieces(), point)
	case collide.KindCylinder:
		return m.insideCylinder(shape, point)
	case collide.KindHull: // as curved as the ball with its ratio of volume to area
		radius := 3 * shape.Volume() / shape.Area()
		factor := radius / (radius + d)
		share, slope := beyondPlane(d * m.perH)
		return float64(share * factor), normal.Scale(slope * factor * m.perH)
	case collide.KindBox: // the product of three slabs
		var share, slope [3]float64
		for axis := range 3 {
			x, half := point.At(axis), shape.Size.At(axis)
			near, nearSlope := beyondPlane((math.Abs(x) - half) * m.perH)
			far, farSlope := beyondPlane((math.Abs(x) + half) * m.perH)
			share[axis], slope[axis] = near-far, math.Copysign((nearSlope-farSlope)*m.perH, x)
		}
		others := num.V(share[1]*share[2], share[0]*share[2], share[0]*share[1])
		return float64(share[0] * others.X), others.Mul(num.V(slope[0], slope[1], slope[2]))
	}
	// A curved surface covers less than a plane: R/(R + d) of it for a ball, and the root of
	// that for a cylinder. A capsule blends the two along its length.
	radius, half := shape.Core()
	factor := radius / (radius + d)
	if half > 0 {
		side := num.Clamp(0.5+float64((half-math.Abs(point.Y))*m.perH/2), 0, 1) * min(half*m.perH, 1)
		factor += float64(side * (math.Sqrt(factor) - factor))
	}
	share, slope := beyondPlane(d * m.perH)
	return float64(share * factor), normal.Scale(slope * factor * m.perH)
}

// insideCylinder is the product of a slab and an endless rod.
func (m *mover) insideCylinder(shape *collide.Shape, point num.Vec3) (float64, num.Vec3) {
	radius, half := shape.Core()
	across := func(x, half float64) (share, slope float64) {
		near, nearSlope := beyondPlane(float64((x - half) * m.perH))
		far, farSlope := beyondPlane(float64((x + half) * m.perH))
		return near - far, float64((nearSlope - farSlope) * m.perH)
	}
	radial, out := point.With(1, 0).Direction(num.Vec3{})
	slab, slabSlope := across(math.Abs(point.Y), half)
	rod, rodSlope := across(out, radius)
	factor := math.Sqrt(radius / max(out, radius))
	return float64(slab * rod * factor), radial.Scale(slab*rodSlope*factor).With(1, math.Copysign(slabSlope*rod*factor, point.Y))
}

// insideParts adds up the parts of a compound that are not sheets, and holds the sum to the whole kernel.
func (m *mover) insideParts(parts []collide.Placed, point num.Vec3) (share float64, gradient num.Vec3) {
	for i := range parts {
		part := &parts[i]
		if point.Sub(part.Pos).Len() >= part.Bound+m.H+m.H || isSheet(&part.Shape, m.Pitch()) {
			continue
		}
		local := part.Local(point)
		distance, normal := part.Distance(local)
		covered, slope := m.insideShape(&part.Shape, local, max(distance, 0), normal)
		share, gradient = share+covered, gradient.Add(part.Rot.Apply(slope))
	}
	return min(share, 1), gradient.Scale(1 / max(share, 1))
}
