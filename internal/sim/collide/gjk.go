package collide

import (
	"math"

	"worldsim/internal/num"
)

// difference is a point of the set core(b) − core(a), which holds the origin when the cores overlap.
type difference struct{ at, onB num.Vec3 }

func farthestDifference(a, b *convex, direction num.Vec3) difference {
	onB := b.support(direction)
	return difference{onB.Sub(a.support(direction.Neg())), onB}
}

type simplex struct {
	n       int
	corners [4]difference
}

func (d difference) towards(o difference, share float64) difference {
	return difference{d.at.AddScaled(o.at.Sub(d.at), share), d.onB.AddScaled(o.onB.Sub(d.onB), share)}
}

func nearestOnLine(p, q difference) (difference, simplex) {
	edge := q.at.Sub(p.at)
	switch along := -p.at.Dot(edge); {
	case along <= 0:
		return p, simplex{1, [4]difference{p}}
	case along >= edge.Len2():
		return q, simplex{1, [4]difference{q}}
	default:
		return p.towards(q, along/edge.Len2()), simplex{2, [4]difference{p, q}}
	}
}

// projectOrigin returns the point of a triangle's plane nearest the origin, and whether the triangle holds it.
func projectOrigin(p, q, r difference) (difference, bool) {
	pq, pr := q.at.Sub(p.at), r.at.Sub(p.at)
	normal := pq.Cross(pr)
	area2 := normal.Len2()
	if area2 <= 1e-20*pq.Len2()*pr.Len2() {
		return p, false
	}
	u, v := pr.Cross(p.at).Dot(normal)/area2, p.at.Cross(pq).Dot(normal)/area2
	onB := p.onB.AddScaled(q.onB.Sub(p.onB), u).AddScaled(r.onB.Sub(p.onB), v)
	return difference{normal.Scale(p.at.Dot(normal) / area2), onB}, u >= 0 && v >= 0 && u+v <= 1
}

func nearestOnTriangle(p, q, r difference) (difference, simplex) {
	if point, within := projectOrigin(p, q, r); within {
		return point, simplex{3, [4]difference{p, q, r}}
	}
	best, kept := nearestOnLine(p, q)
	for _, end := range [2]difference{p, q} {
		if point, s := nearestOnLine(end, r); point.at.Len2() < best.at.Len2() {
			best, kept = point, s
		}
	}
	return best, kept
}

// with returns the point nearest the origin once a corner is added, and the corners that span it.
// Four corners enclose the origin.
func (s *simplex) with(w difference) (best difference, kept simplex) {
	c := &s.corners
	switch s.n {
	case 1:
		return nearestOnLine(c[0], w)
	case 2:
		return nearestOnTriangle(c[0], c[1], w)
	}
	enclosed := true
	for i := range 3 {
		p, q, far := c[i], c[(i+1)%3], c[(i+2)%3]
		normal := p.at.Sub(w.at).Cross(q.at.Sub(w.at))
		enclosed = enclosed && normal.Dot(far.at.Sub(w.at))*normal.Dot(w.at) < 0
		if point, face := nearestOnTriangle(p, q, w); i == 0 || point.at.Len2() < best.at.Len2() {
			best, kept = point, face
		}
	}
	if enclosed {
		return difference{onB: best.onB}, simplex{4, [4]difference{c[0], c[1], c[2], w}}
	}
	return best, kept
}

// nearestCores returns the direction from a to b in which their cores are farthest apart, or
// overlap least, and the point of b's core that decides it (Gilbert, Johnson and Keerthi).
func nearestCores(a, b *convex) (normal, onB num.Vec3) {
	size := min(a.Bound, b.Bound)
	start, _ := a.Pos.Sub(b.Pos).Direction(num.V(0, 1, 0))
	nearest := farthestDifference(a, b, start)
	s := simplex{1, [4]difference{nearest}}
	for range 64 {
		distance := nearest.at.Len()
		if distance <= 1e-7*size {
			return leastOverlap(a, b, &s, size)
		}
		normal = nearest.at.Scale(1 / distance)
		w := farthestDifference(a, b, normal.Neg())
		if distance-w.at.Dot(normal) <= 1e-9*size {
			break
		}
		next, kept := s.with(w)
		if next.at.Len2() >= nearest.at.Len2() {
			if w.at.Dot(normal) < 0 { // stalled by rounding, with no proof that they are apart
				return leastOverlap(a, b, &s, size)
			}
			break
		}
		nearest, s = next, kept
	}
	return normal, nearest.onB
}

// inflate adds corners until the simplex is a tetrahedron. If the set is flat it returns a normal of it.
func (s *simplex) inflate(a, b *convex, size float64) (flat num.Vec3) {
	for c := &s.corners; s.n < 4; s.n++ {
		u, v := num.V(0, 1, 0), num.V(1, 0, 0)
		line, _ := c[1].at.Sub(c[0].at).Direction(v)
		switch s.n {
		case 2:
			u, v = line.Tangents()
		case 3:
			other, _ := c[2].at.Sub(c[0].at).Direction(u)
			u, _ = line.Cross(other).Direction(u)
			v = u
		}
		most := float64(1e-9 * size)
		flat = u
		for _, direction := range [4]num.Vec3{u, u.Neg(), v, v.Neg()} {
			if w := farthestDifference(a, b, direction); w.at.Sub(c[0].at).Dot(direction) > most {
				c[s.n], most, flat = w, w.at.Sub(c[0].at).Dot(direction), num.Vec3{}
			}
		}
		if flat != (num.Vec3{}) {
			break
		}
	}
	return flat
}

const polytopeCorners = 64

// polytope is a convex part of the set of differences, around the origin.
type polytope struct {
	corners [polytopeCorners]difference
	faces   [2 * polytopeCorners]polytopeFace
	n       int // of faces
}

type polytopeFace struct {
	corners [3]uint8
	normal  num.Vec3
	depth   float64
}

// addFace fails if there is no room, or the face has no area.
func (p *polytope) addFace(i, j, k uint8) bool {
	cross := p.corners[j].at.Sub(p.corners[i].at).Cross(p.corners[k].at.Sub(p.corners[i].at))
	if p.n == len(p.faces) || !(cross.Len2() > 1e-60) {
		return false
	}
	normal := cross.Scale(1 / cross.Len())
	p.faces[p.n] = polytopeFace{[3]uint8{i, j, k}, normal, normal.Dot(p.corners[i].at)}
	p.n++
	return true
}

// expand replaces the faces that a new corner sees.
func (p *polytope) expand(corner uint8, tolerance float64) bool {
	var horizon [6 * polytopeCorners][2]uint8
	edges := 0
	for i := p.n - 1; i >= 0; i-- {
		f := p.faces[i]
		if f.normal.Dot(p.corners[corner].at)-f.depth <= tolerance {
			continue
		}
		p.n--
		p.faces[i] = p.faces[p.n]
		for k, from := range f.corners {
			to, twin := f.corners[(k+1)%3], 0
			for twin < edges && horizon[twin] != [2]uint8{to, from} {
				twin++
			}
			if twin < edges {
				edges--
				horizon[twin] = horizon[edges]
			} else {
				horizon[edges] = [2]uint8{from, to}
				edges++
			}
		}
	}
	for _, edge := range horizon[:edges] {
		if !p.addFace(edge[0], edge[1], corner) {
			return false
		}
	}
	return edges > 0
}

// leastOverlap is nearestCores for cores that overlap: the expanding polytope algorithm.
func leastOverlap(a, b *convex, s *simplex, size float64) (normal, onB num.Vec3) {
	if flat := s.inflate(a, b, size); flat != (num.Vec3{}) {
		return flat, s.corners[0].onB
	}
	var p polytope
	c := &p.corners
	copy(c[:], s.corners[:])
	if c[1].at.Sub(c[0].at).Cross(c[2].at.Sub(c[0].at)).Dot(c[3].at.Sub(c[0].at)) > 0 {
		c[1], c[2] = c[2], c[1]
	}
	normal, onB = num.V(0, 1, 0), c[0].onB
	sound, least := p.addFace(0, 1, 2) && p.addFace(1, 0, 3) && p.addFace(2, 1, 3) && p.addFace(0, 2, 3), math.Inf(1)
	for corner := uint8(4); sound && corner < polytopeCorners; corner++ {
		f := &p.faces[0]
		for i := range p.n {
			if p.faces[i].depth < f.depth {
				f = &p.faces[i]
			}
		}
		c[corner] = farthestDifference(a, b, f.normal)
		depth := c[corner].at.Dot(f.normal)
		if depth <= least {
			least, normal, onB = depth, f.normal.Neg(), p.witness(f, size)
		}
		sound = depth-f.depth > 1e-7*size && p.expand(corner, 1e-11*size)
	}
	return normal, onB
}

// witness returns the point of b under the origin. A flat side of the polytope may be several faces.
func (p *polytope) witness(face *polytopeFace, size float64) num.Vec3 {
	target := face.normal.Scale(face.depth)
	best, least := num.Vec3{}, math.Inf(1)
	for i := range p.n {
		if f := &p.faces[i]; f.depth <= face.depth+float64(1e-7*size) {
			point, _ := nearestOnTriangle(p.corners[f.corners[0]], p.corners[f.corners[1]], p.corners[f.corners[2]])
			if off := point.at.Sub(target).Len2(); off < least {
				best, least = point.onB, off
			}
		}
	}
	return best
}
