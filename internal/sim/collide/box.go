package collide

import (
	"math"

	"worldsim/internal/num"
)

// separation is the gap between two boxes along one axis, which points from the first to the second.
type separation struct {
	gap    float64
	normal num.Vec3
	i, j   int // the axes of the first box and of the second that gave it
}

// boxAndBox uses the separating axis test. A face gives a clipped polygon; crossed edges give
// one point. Faces win near-ties, so that a resting box does not flicker between the two.
func (m *Manifold) boxAndBox(a, b *Placed, margin float64) {
	bias := float64(0.001 * min(a.Thickness(), b.Thickness()))
	faceA, faceB := widestFaceGap(a, b), widestFaceGap(b, a)
	edges := widestEdgeGap(a, b)
	faceGap := max(faceA.gap, faceB.gap)
	if edges.gap <= faceGap+bias+float64(0.02*math.Abs(faceGap)) {
		if faceB.gap > faceA.gap+bias {
			m.clipToFace(b, a, faceB, margin)
			m.flip()
		} else {
			m.clipToFace(a, b, faceA, margin)
		}
		if m.Count > 0 || m.Gap > margin || edges.gap < faceGap-bias {
			return
		}
	}
	edgeA, edgeB := edgeTowards(a, edges.i, edges.normal), edgeTowards(b, edges.j, edges.normal.Neg())
	_, onB := closestPoints(&edgeA, &edgeB)
	m.Normal, m.Gap = edges.normal, edges.gap
	m.add(onB, edges.gap, margin)
}

func gapAlong(a, b *Placed, axis num.Vec3, i, j int) separation {
	apart := b.Pos.Sub(a.Pos).Dot(axis)
	reach := a.Rot.Unapply(axis).Abs().Dot(a.Size) + b.Rot.Unapply(axis).Abs().Dot(b.Size)
	return separation{math.Abs(apart) - reach, axis.Scale(sign(apart)), i, j}
}

func widestFaceGap(a, b *Placed) separation {
	widest := gapAlong(a, b, a.Rot[0], 0, 0)
	for i := 1; i < 3; i++ {
		if s := gapAlong(a, b, a.Rot[i], i, 0); s.gap > widest.gap {
			widest = s
		}
	}
	return widest
}

func widestEdgeGap(a, b *Placed) separation {
	widest := separation{gap: math.Inf(-1)}
	for i := range 3 {
		for j := range 3 {
			axis := a.Rot[i].Cross(b.Rot[j])
			if axis.Len2() < 1e-6 {
				continue // parallel edges: a face covers that direction
			}
			if s := gapAlong(a, b, axis.Scale(1/axis.Len()), i, j); s.gap > widest.gap {
				widest = s
			}
		}
	}
	return widest
}

// edgeTowards returns, of a box's four edges along one axis, the farthest in a direction.
func edgeTowards(box *Placed, axis int, direction num.Vec3) segment {
	local := box.Rot.Unapply(direction)
	corner := num.V(sign(local.X), sign(local.Y), sign(local.Z)).Mul(box.Size).With(axis, 0)
	return segment{box.Pos.Add(box.Rot.Apply(corner)), box.Rot[axis], box.Size.At(axis)}
}

// faceTowards returns, in order, the corners of the face that looks most nearly in a direction.
func faceTowards(box *Placed, direction num.Vec3) [4]num.Vec3 {
	local := box.Rot.Unapply(direction)
	axis := local.Abs().LargestAxis()
	arm := func(i int) num.Vec3 { return box.Rot[i%3].Scale(box.Size.At(i % 3)) }
	centre, u, v := box.Pos.AddScaled(arm(axis), sign(local.At(axis))), arm(axis+1), arm(axis+2)
	return [4]num.Vec3{centre.Add(u).Add(v), centre.Sub(u).Add(v), centre.Sub(u).Sub(v), centre.Add(u).Sub(v)}
}

// polygon is a quadrilateral after up to four cuts.
type polygon struct {
	n       int
	corners [8]num.Vec3
}

// cut keeps the part with normal·x ≤ offset (Sutherland and Hodgman).
func (p *polygon) cut(normal num.Vec3, offset float64) {
	var kept polygon
	keep := func(corner num.Vec3) {
		if kept.n < len(kept.corners) {
			kept.corners[kept.n] = corner
			kept.n++
		}
	}
	for i := range p.n {
		from, to := p.corners[i], p.corners[(i+1)%p.n]
		fromOut, toOut := normal.Dot(from)-offset, normal.Dot(to)-offset
		if fromOut <= 0 {
			keep(from)
		}
		if (fromOut <= 0) != (toOut <= 0) {
			keep(from.AddScaled(to.Sub(from), fromOut/(fromOut-toOut)))
		}
	}
	*p = kept
}

// clipToFace finds the part of b's nearest face that lies over a face of a.
func (m *Manifold) clipToFace(a, b *Placed, face separation, margin float64) {
	m.Normal, m.Gap = face.normal, face.gap
	if face.gap > margin {
		return
	}
	incident := faceTowards(b, face.normal.Neg())
	overlap := polygon{n: 4}
	copy(overlap.corners[:], incident[:])
	for _, axis := range [2]int{(face.i + 1) % 3, (face.i + 2) % 3} {
		// The slack keeps rounding from cutting the corners of boxes stacked flush.
		middle, half := a.Rot[axis].Dot(a.Pos), float64(a.Size.At(axis)*1.001)
		overlap.cut(a.Rot[axis], middle+half)
		overlap.cut(a.Rot[axis].Neg(), half-middle)
	}
	surface := face.normal.Dot(a.Pos) + a.Size.At(face.i)
	var near [8]Point
	n := 0
	for _, corner := range overlap.corners[:overlap.n] {
		if gap := face.normal.Dot(corner) - surface; gap <= margin {
			near[n] = Point{corner.AddScaled(face.normal, -gap), corner, gap}
			n++
		}
	}
	m.keepWidest(near[:n], float64(0.002*min(a.Thickness(), b.Thickness())))
}

// keepWidest keeps at most four points: the deepest, the one farthest from it, and the one that
// spans the most area on each side of those two. Depths within tie count as equal.
func (m *Manifold) keepWidest(points []Point, tie float64) {
	if len(points) <= MaxPoints {
		m.Count = copy(m.Points[:], points)
		return
	}
	take := func(slack float64, score func(p Point) float64) num.Vec3 {
		best := 0
		for i := range points {
			if score(points[i]) > score(points[best])+slack {
				best = i
			}
		}
		m.Points[m.Count] = points[best]
		m.Count++
		points = append(points[:best], points[best+1:]...)
		return m.Points[m.Count-1].OnB
	}
	first := take(tie, func(p Point) float64 { return -p.Gap })
	second := take(tie, func(p Point) float64 { return p.OnB.Sub(first).Len() })
	side, _ := m.Normal.Cross(second.Sub(first)).Direction(num.Vec3{})
	take(tie, func(p Point) float64 { return p.OnB.Dot(side) })
	take(tie, func(p Point) float64 { return -p.OnB.Dot(side) })
}
