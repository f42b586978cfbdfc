package collide

import (
	"math"

	"worldsim/internal/num"
)

// alignedCosine is how nearly a capsule must lie along another, or on a face, to be held at
// two points: within 3.6°.
const alignedCosine = 0.998

// segment is the points centre + t·axis with |t| ≤ half, for a unit axis.
type segment struct {
	centre, axis num.Vec3
	half         float64
}

func (s *segment) at(t float64) num.Vec3 { return s.centre.AddScaled(s.axis, t) }

// nearest returns the t of the point closest to p.
func (s *segment) nearest(p num.Vec3) float64 {
	return num.Clamp(p.Sub(s.centre).Dot(s.axis), -s.half, s.half)
}

// closestPoints returns the point of each segment that is nearest to the other.
func closestPoints(a, b *segment) (onA, onB num.Vec3) {
	offset, cosine, t := b.centre.Sub(a.centre), a.axis.Dot(b.axis), 0.0
	if sine2 := 1 - float64(cosine*cosine); sine2 > 1e-12 {
		t = num.Clamp((offset.Dot(a.axis)-float64(cosine*offset.Dot(b.axis)))/sine2, -a.half, a.half)
	}
	onB = b.at(b.nearest(a.at(t)))
	return a.at(a.nearest(onB)), onB
}

func (m *Manifold) roundAndRound(a, b *Placed, margin float64) {
	radiusA, halfA := a.Core()
	radiusB, halfB := b.Core()
	onA, onB := a.Pos, b.Pos
	coreA, coreB := segment{a.Pos, a.Rot[1], halfA}, segment{b.Pos, b.Rot[1], halfB}
	fallback := num.V(0, 1, 0)
	if halfA+halfB > 0 {
		onA, onB = closestPoints(&coreA, &coreB)
		fallback, _ = coreA.axis.Cross(coreB.axis).Direction(a.Rot[0])
	}
	normal, distance := onB.Sub(onA).Direction(fallback)
	m.Normal, m.Gap = normal, distance-radiusA-radiusB

	if halfA > 0 && halfB > 0 && math.Abs(coreA.axis.Dot(coreB.axis)) > alignedCosine {
		from, to := coreB.nearest(coreA.at(-halfA)), coreB.nearest(coreA.at(halfA))
		if math.Abs(to-from) > 0.1*radiusB {
			for _, t := range [2]float64{from, to} {
				end := coreB.at(t)
				m.add(end.AddScaled(normal, -radiusB), m.Gap+end.Sub(onB).Dot(normal), margin)
			}
			return
		}
	}
	m.add(onB.AddScaled(normal, -radiusB), m.Gap, margin)
}

// boxAndRound works in the box's frame.
func (m *Manifold) boxAndRound(box, round *Placed, margin float64) {
	radius, half := round.Core()
	core := segment{box.Local(round.Pos), box.Rot.Unapply(round.Rot[1]), half}
	nearest := core.nearestToBox(box.Size)
	distance, normal := box.Distance(nearest)
	if distance <= 0 && half > 0 {
		normal, distance, nearest = core.wayOutOfBox(box.Size)
	}
	m.Normal, m.Gap = box.Rot.Apply(normal), distance-radius
	add := func(onCore num.Vec3, gap float64) {
		m.add(box.Pos.Add(box.Rot.Apply(onCore)).AddScaled(m.Normal, -radius), gap, margin)
	}

	if face := normal.Abs().LargestAxis(); half > 0 && math.Abs(normal.At(face)) > alignedCosine {
		side := sign(normal.At(face))
		gapAt := func(t float64) float64 { return float64(side*core.at(t).At(face)) - box.Size.At(face) - radius }
		// The part over the face must include the deepest point, or nearly.
		if from, to := core.overFace(face, box.Size); to-from > 0.1*radius && min(gapAt(from), gapAt(to)) < m.Gap+float64(0.01*radius) {
			m.Normal = box.Rot[face].Scale(side)
			add(core.at(from), gapAt(from))
			add(core.at(to), gapAt(to))
			return
		}
	}
	add(nearest, m.Gap)
}

// nearestToBox bisects on the slope of the distance, which is convex along the segment.
func (s *segment) nearestToBox(half num.Vec3) num.Vec3 {
	if s.half == 0 {
		return s.centre
	}
	from, to := -s.half, s.half
	for range 32 {
		middle := float64((from + to) / 2)
		if beyondBox(s.at(middle), half).Dot(s.axis) > 0 {
			to = middle
		} else {
			from = middle
		}
	}
	return s.at(from)
}

// wayOutOfBox returns the shortest move that frees a segment that enters a box, as a direction
// and a negative distance, and the segment's deepest point.
func (s *segment) wayOutOfBox(half num.Vec3) (normal num.Vec3, distance float64, deepest num.Vec3) {
	distance = math.Inf(-1)
	for i := range 6 {
		axis := num.Along(i%3, 1)
		if i >= 3 {
			axis, _ = axis.Cross(s.axis).Direction(axis)
		}
		axis = axis.Scale(sign(axis.Dot(s.centre)))
		end := s.at(-sign(axis.Dot(s.axis)) * s.half)
		if gap := axis.Dot(end) - axis.Abs().Dot(half); gap > distance {
			normal, distance, deepest = axis, gap, end
			if i >= 3 {
				deepest = s.nearestToBox(half)
			}
		}
	}
	return normal, distance, deepest
}

// overFace returns the range of t over which the segment lies above or below a face of a box.
func (s *segment) overFace(face int, half num.Vec3) (from, to float64) {
	from, to = -s.half, s.half
	for _, axis := range [2]int{(face + 1) % 3, (face + 2) % 3} {
		start, slope, edge := s.centre.At(axis), s.axis.At(axis), half.At(axis)
		if math.Abs(slope) < 1e-12 {
			if math.Abs(start) > edge {
				return 0, 0
			}
			continue
		}
		enter, leave := (-edge-start)/slope, (edge-start)/slope
		from, to = max(from, min(enter, leave)), min(to, max(enter, leave))
	}
	return from, to
}
