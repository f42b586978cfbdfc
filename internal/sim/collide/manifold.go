package collide

import (
	"math"

	"worldsim/internal/num"
)

// MaxPoints is the most points in a manifold. Four hold any face steady.
const MaxPoints = 4

// Point is one place where two shapes touch or nearly do.
type Point struct {
	OnA, OnB num.Vec3 // on the surface of each shape
	Gap      float64  // m along the normal; negative when they overlap
}

// Manifold is where two shapes, A and B, come within a margin of each other.
type Manifold struct {
	Normal num.Vec3 // from A to B
	// Gap is never more than the distance between the shapes. It and Normal are set even when
	// there is no point.
	Gap    float64
	Count  int
	Points [MaxPoints]Point
}

func (m *Manifold) add(onB num.Vec3, gap, margin float64) {
	if gap <= margin {
		m.Points[m.Count] = Point{onB.AddScaled(m.Normal, -gap), onB, gap}
		m.Count++
	}
}

// Flip exchanges the roles of A and B.
func (m *Manifold) Flip() {
	m.Normal = m.Normal.Neg()
	for i := range m.Count {
		p := &m.Points[i]
		p.OnA, p.OnB = p.OnB, p.OnA
	}
}

// Between finds the points where two convex shapes are within margin of each other.
func (m *Manifold) Between(a, b *Placed, margin float64) {
	m.Count = 0
	switch {
	case a.Kind > KindBox && b.Kind == KindSphere:
		distance, normal := a.Distance(a.Local(b.Pos))
		m.Normal, m.Gap = a.Rot.Apply(normal), distance-b.Bound
		m.add(b.Pos.AddScaled(m.Normal, -b.Bound), m.Gap, margin)
	case b.Kind > KindBox && a.Kind == KindSphere:
		m.Between(b, a, margin)
		m.Flip()
	case a.Kind > KindBox || b.Kind > KindBox:
		ours, theirs := convexOf(a), convexOf(b)
		m.convexAndConvex(&ours, &theirs, margin)
	case a.Kind == KindBox && b.Kind == KindBox:
		m.boxAndBox(a, b, margin)
	case a.Kind == KindBox:
		m.boxAndRound(a, b, margin)
	case b.Kind == KindBox:
		m.boxAndRound(b, a, margin)
		m.Flip()
	default:
		m.roundAndRound(a, b, margin)
	}
}

// AgainstWall finds the points where a convex b is within margin of the solid half-space normal·x < offset.
func (m *Manifold) AgainstWall(normal num.Vec3, offset float64, b *Placed, margin float64) {
	m.Normal, m.Count, m.Gap = normal, 0, math.Inf(1)
	if b.Kind > KindBox {
		m.featureAgainstWall(offset, b, margin)
		return
	}
	consider := func(point num.Vec3) {
		gap := normal.Dot(point) - offset
		m.Gap = min(m.Gap, gap)
		m.add(point, gap, margin)
	}
	if b.Kind == KindBox {
		for _, corner := range faceTowards(b, normal.Neg()) {
			consider(corner)
		}
		return
	}
	radius, half := b.Core()
	nearest := b.Pos.AddScaled(normal, -radius)
	consider(nearest.AddScaled(b.Rot[1], half))
	if half > 0 {
		consider(nearest.AddScaled(b.Rot[1], -half))
	}
}

// Sweep is Between for a b that moves by travel, relative to a, during the step. A manifold
// taken at the start would have the wrong normal for a glancing blow, and would report a blow
// for a near miss. So b is advanced until it touches, and the manifold found there is moved
// back. The margin covers all other motion.
func (m *Manifold) Sweep(a, b *Placed, travel num.Vec3, margin float64) {
	touching := float64(0.02 * min(a.Thickness(), b.Thickness(), 0.05))
	reach := margin + travel.Len()
	m.Between(a, b, reach)
	if m.Gap <= touching {
		return
	}
	moved, ahead, progress := *b, *m, 0.0
	for range 8 {
		closing := -travel.Dot(ahead.Normal)
		if ahead.Gap > float64(closing*(1-progress)) {
			break
		}
		progress += ahead.Gap / closing
		moved.Pos = b.Pos.AddScaled(travel, progress)
		if ahead.Between(a, &moved, reach); ahead.Gap <= touching/50 {
			*m = ahead
			m.moveBack(travel.Scale(progress))
			return
		}
	}
	if m.Gap > margin+max(0, -travel.Dot(m.Normal)) || progress > 0 && m.Gap > margin {
		m.Count = 0
	}
}

func (m *Manifold) moveBack(travel num.Vec3) {
	opening := -travel.Dot(m.Normal)
	m.Gap += opening
	for i := range m.Count {
		p := &m.Points[i]
		p.OnB, p.Gap = p.OnB.Sub(travel), p.Gap+opening
	}
}
