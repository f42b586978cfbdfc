package collide

import (
	"math"

	"worldsim/internal/num"
)

// convex is a convex shape, or a triangle of a mesh: the points within radius of a core.
type convex struct {
	Placed
	radius   float64
	triangle [3]num.Vec3 // for KindMesh, with its normal in Rot[1]
}

func convexOf(p *Placed) convex {
	c := convex{Placed: *p}
	if p.Kind == KindSphere || p.Kind == KindCapsule {
		c.radius, _ = p.Core()
	}
	return c
}

// support returns the point of the core that is farthest in a direction.
func (c *convex) support(direction num.Vec3) num.Vec3 {
	if c.Kind == KindMesh {
		return c.triangle[c.leadingCorner(direction)]
	}
	d := c.Rot.Unapply(direction)
	switch c.Kind {
	case KindBox:
		return c.World(num.V(sign(d.X), sign(d.Y), sign(d.Z)).Mul(c.Size))
	case KindHull:
		return c.World(c.Geometry.vertices[c.Geometry.farthestVertex(d)])
	case KindCylinder:
		radial := d.With(1, 0)
		return c.World(radial.Scale(c.Size.X/max(radial.Len(), 1e-100)).With(1, sign(d.Y)*c.Size.Y))
	}
	return c.Pos.AddScaled(c.Rot[1], sign(d.Y)*c.Size.Y)
}

func (c *convex) leadingCorner(d num.Vec3) int {
	return num.V(c.triangle[0].Dot(d), c.triangle[1].Dot(d), c.triangle[2].Dot(d)).LargestAxis()
}

// gapAcross returns the gap between two shapes along a unit axis from a to b.
func gapAcross(a, b *convex, axis num.Vec3) float64 {
	return b.support(axis.Neg()).Sub(a.support(axis)).Dot(axis) - a.radius - b.radius
}

// featureCorners is the most corners of a face that are used. Clipping two faces can double it.
const featureCorners = 16

// feature is a point, a line, or a face whose corners go round in either sense.
type feature struct {
	n       int
	corners [2 * featureCorners]num.Vec3
	normal  num.Vec3 // outward, or zero if it is not a face
}

func (f *feature) add(corner num.Vec3) {
	if f.n < len(f.corners) {
		f.corners[f.n] = corner
		f.n++
	}
}

// facing finds the part of a shape's surface that looks most nearly in a unit direction.
func (f *feature) facing(c *convex, direction num.Vec3) {
	f.n, f.normal = 0, num.Vec3{}
	d := c.Rot.Unapply(direction)
	switch c.Kind {
	case KindMesh:
		f.n, f.normal = copy(f.corners[:], c.triangle[:]), c.Rot[1].Scale(sign(d.Y))
		return
	case KindBox:
		corners, axis := faceTowards(&c.Placed, direction), d.Abs().LargestAxis()
		f.n, f.normal = copy(f.corners[:], corners[:]), c.Rot[axis].Scale(sign(d.At(axis)))
		return
	case KindCylinder:
		f.cylinderFeature(&c.Shape, d)
	case KindHull:
		g := c.Geometry
		leading := g.farthestVertex(d)
		face := g.faceAt(leading, d)
		n, start := len(face.corners), 0
		for n > featureCorners && face.corners[start] != leading {
			start++
		}
		for i := range min(n, featureCorners) {
			f.add(g.vertices[face.corners[(start+i*n/min(n, featureCorners))%n]])
		}
		f.normal = face.normal
	default:
		end := num.V(0, math.Copysign(c.Size.Y, d.Y), 0)
		if f.add(d.Scale(c.radius).Add(end)); c.Size.Y > 0 && d.With(1, 0).Len() > alignedCosine {
			f.add(d.Scale(c.radius).Sub(end))
		}
	}
	for i := range f.n {
		f.corners[i] = c.World(f.corners[i])
	}
	f.normal = c.Rot.Apply(f.normal)
}

// cut keeps the part with normal·x ≤ offset (Sutherland and Hodgman).
func (f *feature) cut(normal num.Vec3, offset float64) {
	corners, n := f.corners, f.n
	f.n = 0
	for i, from := range corners[:n] {
		to := corners[(i+1)%n]
		fromOut, toOut := normal.Dot(from)-offset, normal.Dot(to)-offset
		if fromOut <= 0 {
			f.add(from)
		}
		if (fromOut <= 0) != (toOut <= 0) && (n > 2 || i == 0) {
			f.add(from.AddScaled(to.Sub(from), fromOut/(fromOut-toOut)))
		}
	}
}

// clipOnto adds the points where b's feature lies over a's along the normal. It cuts b's.
// Lengths under slack count as nothing.
func (m *Manifold) clipOnto(a, b *feature, margin, slack float64) {
	plane := a.normal
	if a.n == 2 { // two lines hold each other at two points only when they run together
		along, _ := a.corners[1].Sub(a.corners[0]).Direction(num.Vec3{})
		other, _ := b.corners[1].Sub(b.corners[0]).Direction(num.Vec3{})
		if b.n != 2 || math.Abs(along.Dot(other)) < alignedCosine {
			return
		}
		b.cut(along, along.Dot(a.corners[1]))
		b.cut(along.Neg(), -along.Dot(a.corners[0]))
		plane = m.Normal.AddScaled(along, -along.Dot(m.Normal))
	}
	facing := plane.Dot(m.Normal)
	if facing < 0.05 {
		return
	}
	sense := sign(a.corners[1].Sub(a.corners[0]).Cross(a.corners[2].Sub(a.corners[1])).Dot(m.Normal))
	for i := 0; a.n > 2 && i < a.n; i++ {
		outward, _ := a.corners[(i+1)%a.n].Sub(a.corners[i]).Cross(m.Normal).Scale(sense).Direction(num.Vec3{})
		b.cut(outward, outward.Dot(a.corners[i])+slack)
	}
	var near [len(b.corners)]Point
	n := 0
	for _, corner := range b.corners[:b.n] {
		if gap := corner.Sub(a.corners[0]).Dot(plane) / facing; gap <= margin {
			near[n] = Point{corner.AddScaled(m.Normal, -gap), corner, max(gap, m.Gap)}
			n++
		}
	}
	m.keepSpread(near[:n], slack)
}

// keepSpread keeps the deepest point and up to three that span the most with it, preferring
// deep ones. A point within tie of what the others span is left out.
func (m *Manifold) keepSpread(points []Point, tie float64) {
	if m.Count = 0; len(points) == 0 {
		return
	}
	deepest := 0
	for i := range points {
		if points[i].Gap < points[deepest].Gap-float64(4*tie) {
			deepest = i
		}
	}
	m.Points[0], m.Count = points[deepest], 1
	take := func(reach func(onB num.Vec3) float64) {
		best, most := -1, math.Inf(-1)
		for i := range points {
			r := reach(points[i].OnB)
			if score := r - max(points[i].Gap-m.Points[0].Gap, float64(4*tie)); r > 4*tie && score > most+tie {
				best, most = i, score
			}
		}
		if best >= 0 && m.Count < MaxPoints {
			m.Points[m.Count] = points[best]
			m.Count++
		}
	}
	first := m.Points[0].OnB
	if take(func(p num.Vec3) float64 { return p.Sub(first).Cross(m.Normal).Len() }); m.Count == 1 {
		return
	}
	second := m.Points[1].OnB
	side, _ := m.Normal.Cross(second.Sub(first)).Direction(num.Vec3{})
	take(func(p num.Vec3) float64 { return p.Sub(first).Dot(side) })
	take(func(p num.Vec3) float64 { return -p.Sub(first).Dot(side) })
	// When those lie on a line or to one side of it, the best of the rest is beyond an end.
	along := side.Cross(m.Normal)
	take(func(p num.Vec3) float64 {
		beyond := max(first.Sub(p).Dot(along), p.Sub(second).Dot(along))
		if m.Count == 3 {
			third := m.Points[2].OnB
			way := sign(third.Sub(first).Dot(side))
			left, _ := m.Normal.Cross(third.Sub(first)).Direction(num.Vec3{})
			right, _ := m.Normal.Cross(second.Sub(third)).Direction(num.Vec3{})
			beyond = max(way*p.Sub(third).Dot(left), way*p.Sub(third).Dot(right))
		}
		return beyond
	})
}

// slackOf is the length, m, below which two shapes' contact has no detail.
func slackOf(a, b *Shape) float64 { return float64(5e-4 * min(a.Thickness(), b.Thickness(), 0.2)) }

// convexAndConvex serves every pair that has no routine of its own.
func (m *Manifold) convexAndConvex(a, b *convex, margin float64) {
	normal, onB := nearestCores(a, b)
	m.Normal, m.Gap, m.Count = normal, gapAcross(a, b, normal), 0
	if m.Gap > margin {
		return
	}
	onB = onB.AddScaled(normal, -b.radius)
	var ours, theirs feature
	ours.facing(a, normal)
	theirs.facing(b, normal.Neg())

	// The search only approaches the normal of a curved surface, so take an exact one that is as good.
	slack, across := slackOf(&a.Shape, &b.Shape), num.Vec3{}
	if ours.n <= 2 && theirs.n <= 2 {
		from, to := closestPoints(&segment{a.Pos, a.Rot[1], a.Size.Y}, &segment{b.Pos, b.Rot[1], b.Size.Y})
		across, _ = to.Sub(from).Direction(across)
	}
	for _, axis := range [3]num.Vec3{ours.normal, theirs.normal.Neg(), across} {
		if axis.Dot(normal) < alignedCosine {
			continue
		}
		if gap := gapAcross(a, b, axis); gap > m.Gap-slack {
			m.Normal, m.Gap = axis, gap
			ours.facing(a, axis)
			theirs.facing(b, axis.Neg())
			break
		}
	}
	switch {
	case ours.n == 1 || theirs.n == 1:
	case ours.normal.Dot(m.Normal) >= -theirs.normal.Dot(m.Normal):
		m.clipOnto(&ours, &theirs, margin, slack)
	default:
		m.Flip()
		m.clipOnto(&theirs, &ours, margin, slack)
		m.Flip()
	}
	if m.Count == 0 || m.Points[0].Gap > m.Gap+float64(20*slack) { // the features missed the deepest point
		m.Count = min(m.Count, MaxPoints-1)
		m.add(onB, m.Gap, margin)
	}
}
