package collide

import (
	"cmp"
	"math"
	"slices"

	"worldsim/internal/num"
)

// MaxManifolds is the most manifolds between two bodies.
const MaxManifolds = 16

// Contacts appends the manifolds, none empty, where a and b may touch during a step in which b
// moves by travel relative to a. See Sweep. Two meshes never touch.
func Contacts(into []Manifold, a, b *Placed, travel num.Vec3, margin float64) []Manifold {
	var m Manifold
	if a.Kind < KindMesh && b.Kind < KindMesh {
		if m.Sweep(a, b, travel, margin); m.Count > 0 {
			into = append(into, m)
		}
		return into
	}
	first := len(into)
	if b.Kind == KindMesh {
		if a.Kind != KindMesh {
			into = Contacts(into, b, a, travel.Neg(), margin)
		}
		for i := first; i < len(into); i++ {
			into[i].Flip()
		}
		return into
	}
	slack := slackOf(&a.Shape, &b.Shape)
	for j := range b.pieceCount() {
		theirs := b.piece(j)
		if a.Kind == KindMesh {
			into = meshContacts(into, first, a, &theirs, travel, margin)
			continue
		}
		if !mayMeet(a.Pos, a.Bound, &theirs, travel, margin) {
			continue
		}
		for i := range a.pieceCount() {
			if ours := a.piece(i); mayMeet(ours.Pos, ours.Bound, &theirs, travel, margin) {
				m.Sweep(&ours, &theirs, travel, margin)
				if !a.hidesSeam(&ours, &m, m.Normal, theirs.Pos) && !b.hidesSeam(&theirs, &m, m.Normal.Neg(), ours.Pos) {
					into = gather(into, first, &m, slack)
				}
			}
		}
	}
	return into
}

// mayMeet reports whether b's bounding ball passes within margin of another ball.
func mayMeet(centre num.Vec3, radius float64, b *Placed, travel num.Vec3, margin float64) bool {
	apart := b.Pos.Sub(centre)
	share := num.Clamp(-apart.Dot(travel)/max(travel.Len2(), 1e-100), 0, 1)
	return apart.AddScaled(travel, share).Len() <= radius+b.Bound+margin
}

// WallContacts appends the manifolds, none empty, where b is within margin of the solid half-space normal·x < offset.
func WallContacts(into []Manifold, normal num.Vec3, offset float64, b *Placed, margin float64) []Manifold {
	var m Manifold
	first := len(into)
	switch b.Kind {
	case KindMesh:
		for _, vertex := range b.Geometry.vertices {
			point := b.World(vertex)
			m.Normal, m.Count, m.Gap = normal, 0, normal.Dot(point)-offset
			m.add(point, m.Gap, margin)
			into = gather(into, first, &m, slackOf(&b.Shape, &b.Shape))
		}
	case KindCompound:
		for i := range b.pieceCount() {
			piece := b.piece(i)
			m.AgainstWall(normal, offset, &piece, margin)
			into = gather(into, first, &m, slackOf(&b.Shape, &b.Shape))
		}
	default:
		if m.AgainstWall(normal, offset, b, margin); m.Count > 0 {
			into = append(into, m)
		}
	}
	return into
}

// featureAgainstWall is AgainstWall for a cylinder or a hull.
func (m *Manifold) featureAgainstWall(offset float64, b *Placed, margin float64) {
	var f feature
	var near [featureCorners]Point
	shape, n := convexOf(b), 0
	f.facing(&shape, m.Normal.Neg())
	m.Gap = m.Normal.Dot(shape.support(m.Normal.Neg())) - offset
	for _, corner := range f.corners[:f.n] {
		if gap := m.Normal.Dot(corner) - offset; gap <= margin {
			near[n] = Point{corner.AddScaled(m.Normal, -gap), corner, gap}
			n++
		}
	}
	m.keepSpread(near[:n], slackOf(&b.Shape, &b.Shape))
}

// gather adds a manifold to those of a pair, into[first:]. It merges it with one in the same
// plane, and when there are too many it drops the shallowest.
func gather(into []Manifold, first int, m *Manifold, slack float64) []Manifold {
	if m.Count == 0 {
		return into
	}
	shallowest := first
	for i := first; i < len(into); i++ {
		old := &into[i]
		if old.Gap > into[shallowest].Gap {
			shallowest = i
		}
		p, q := &old.Points[0], &m.Points[0]
		step := min(math.Abs(p.OnA.Sub(q.OnA).Dot(m.Normal)), math.Abs(p.OnB.Sub(q.OnB).Dot(m.Normal)))
		if old.Normal.Dot(m.Normal) > 1-1e-6 && step <= 10*slack {
			var points [2 * MaxPoints]Point
			n := copy(points[:], old.Points[:old.Count])
			n += copy(points[n:], m.Points[:m.Count])
			if old.Gap = min(old.Gap, m.Gap); m.Count > old.Count { // a face's normal is steadier than an edge's
				old.Normal = m.Normal
			}
			old.keepExtremes(points[:n], slack)
			return into
		}
	}
	if len(into)-first < MaxManifolds {
		return append(into, *m)
	}
	if m.Gap < into[shallowest].Gap {
		into[shallowest] = *m
	}
	return into
}

// keepExtremes keeps the outermost point in each of four fixed directions, preferring deep ones,
// and the deepest. Unlike keepSpread it gives the same points in whatever order they are merged.
func (m *Manifold) keepExtremes(points []Point, tie float64) {
	u, v := m.Normal.Tangents()
	u = u.Scale(0.8).AddScaled(v, 0.6) // askew, so that edges along the axes do not tie
	m.Count = 0
	deepest := slices.MinFunc(points, func(p, q Point) int { return cmp.Compare(p.Gap, q.Gap) })
	for range MaxPoints {
		best := slices.MaxFunc(points, func(p, q Point) int { return cmp.Compare(p.OnB.Dot(u)-p.Gap, q.OnB.Dot(u)-q.Gap) })
		if !slices.ContainsFunc(m.Points[:m.Count], func(p Point) bool { return p.OnB.Sub(best.OnB).Len() <= 4*tie }) {
			m.Points[m.Count] = best
			m.Count++
		}
		u = m.Normal.Cross(u)
	}
	if slices.ContainsFunc(m.Points[:m.Count], func(p Point) bool { return p.Gap <= deepest.Gap+float64(4*tie) }) {
		return
	}
	at := m.Count
	if m.Count = min(m.Count+1, MaxPoints); at == MaxPoints { // it takes the place of the nearest
		at = 0
		for i, p := range m.Points {
			if p.OnB.Sub(deepest.OnB).Len2() < m.Points[at].OnB.Sub(deepest.OnB).Len2() {
				at = i
			}
		}
	}
	m.Points[at] = deepest
}
