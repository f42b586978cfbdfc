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
	turn := num.Mat3{a.Rot.Unapply(b.Rot[0]), a.Rot.Unapply(b.Rot[1]), a.Rot.Unapply(b.Rot[2])} // b's axes in a's frame
	spread, apart := num.Mat3{turn[0].Abs(), turn[1].Abs(), turn[2].Abs()}, b.Pos.Sub(a.Pos)
	faceA, faceB := widestFaceGap(a, apart, spread.Apply(b.Size)), widestFaceGap(b, apart.Neg(), spread.Unapply(a.Size))
	faceGap, edges := max(faceA.gap, faceB.gap), separation{gap: math.Inf(-1)}
	// Between faces that lie flat on each other, every pair of edges gives one of the faces' own axes.
	flat := spread.Unapply(num.Along(faceA.i, 1))
	if faceGap <= margin && (min(flat.X+flat.Y, flat.Y+flat.Z, flat.Z+flat.X)*max(a.Bound, b.Bound) > 10*bias || faceB.gap > faceA.gap+float64(10*bias)) {
		edges = widestEdgeGap(a, b)
	}
	if edges.gap <= faceGap+bias+float64(0.02*math.Abs(faceGap)) {
		if faceB.gap > faceA.gap+bias {
			m.clipToFace(b, a, &faceB, margin)
			m.Flip()
		} else {
			m.clipToFace(a, b, &faceA, margin)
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

// widestFaceGap takes the way to the other box, and how far that reaches along each of a's axes.
func widestFaceGap(a *Placed, apart, reach num.Vec3) separation {
	local := a.Rot.Unapply(apart)
	gaps := local.Abs().Sub(a.Size).Sub(reach)
	i := gaps.LargestAxis()
	return separation{gaps.At(i), a.Rot[i].Scale(sign(local.At(i))), i, 0}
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

// outline is a quadrilateral after up to four cuts. A corner is two coordinates across a face, and the height above it.
type outline struct {
	n       int
	corners [8][3]float64
}

// cut keeps the part in which side times a coordinate is at most half (Sutherland and Hodgman).
func (p *outline) cut(axis int, side, half float64) {
	var beyond [8]float64
	isCut := false
	for i := range p.n {
		beyond[i] = float64(side*p.corners[i][axis&1]) - half
		isCut = isCut || beyond[i] > 0
	}
	if !isCut {
		return
	}
	old, n := p.corners, p.n
	p.n = 0
	for i, j := n-1, 0; j < n; i, j = j, j+1 {
		if (beyond[i] <= 0) != (beyond[j] <= 0) && p.n < len(old) {
			from, to, share := &old[i], &old[j], beyond[i]/(beyond[i]-beyond[j])
			for k := range 3 {
				p.corners[p.n][k] = from[k] + float64(share*(to[k]-from[k]))
			}
			p.n++
		}
		if beyond[j] <= 0 && p.n < len(old) {
			p.corners[p.n] = old[j]
			p.n++
		}
	}
}

// clipToFace finds the part of b's nearest face that lies over a face of a.
func (m *Manifold) clipToFace(a, b *Placed, face *separation, margin float64) {
	m.Normal, m.Gap = face.normal, face.gap
	if face.gap > margin {
		return
	}
	u, v := (face.i+1)%3, (face.i+2)%3
	frame, middle := num.Mat3{a.Rot[u], a.Rot[v], face.normal}, a.Pos.AddScaled(face.normal, a.Size.At(face.i))
	overlap := outline{n: 4}
	for i, corner := range faceTowards(b, face.normal.Neg()) {
		seen := frame.Unapply(corner.Sub(middle))
		overlap.corners[i] = [3]float64{seen.X, seen.Y, seen.Z}
	}
	for axis, half := range [2]float64{a.Size.At(u), a.Size.At(v)} {
		// The slack keeps rounding from cutting the corners of boxes stacked flush.
		overlap.cut(axis, 1, float64(half*1.001))
		overlap.cut(axis, -1, float64(half*1.001))
	}
	near := m.Points[:0]
	if overlap.n > MaxPoints {
		near = make([]Point, 0, len(overlap.corners))
	}
	for i := range overlap.n {
		if corner := &overlap.corners[i]; corner[2] <= margin {
			onA := middle.AddScaled(frame[0], corner[0]).AddScaled(frame[1], corner[1])
			near = append(near, Point{onA, onA.AddScaled(face.normal, corner[2]), corner[2]})
		}
	}
	m.keepWidest(near, float64(0.002*min(a.Thickness(), b.Thickness())))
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

// FaceUnder returns the plane of a box's face, if b lies outside it and, with a margin, within its edges. The box is then a wall to b.
func (p *Placed) FaceUnder(b *Placed, margin float64) (normal num.Vec3, offset float64, isOver bool) {
	if p.Kind != KindBox {
		return normal, 0, false
	}
	local := p.Local(b.Pos)
	beyond := local.Abs().Sub(p.Size)
	face := beyond.LargestAxis()
	normal = p.Rot[face].Scale(sign(local.At(face)))
	isOver = beyond.At(face) > 0 && max(beyond.At((face+1)%3), beyond.At((face+2)%3)) < -b.Bound-margin
	return normal, normal.Dot(p.Pos) + p.Size.At(face), isOver
}
