package collide

import (
	"worldsim/internal/num"
)

// facetPair is one facet of a mesh and a convex body, in the mesh's frame.
type facetPair struct {
	mesh           *Geometry
	facet          *facet
	triangle, body convex
	slack          float64
}

// meshContacts gathers into into[first:] the manifolds from a mesh to a convex body.
func meshContacts(into []Manifold, first int, mesh, body *Placed, travel num.Vec3, margin float64) []Manifold {
	g := mesh.Geometry
	local := Placed{body.Shape, mesh.Local(body.Pos), num.Mat3{mesh.Rot.Unapply(body.Rot[0]), mesh.Rot.Unapply(body.Rot[1]), mesh.Rot.Unapply(body.Rot[2])}}
	travel = mesh.Rot.Unapply(travel)
	bounds := local.Bounds().Grow(margin)
	pair := facetPair{mesh: g, body: convexOf(&local), slack: slackOf(&mesh.Shape, &body.Shape)}
	pair.triangle.Shape = mesh.Shape
	g.tree.overlapping(bounds.Union(num.Box{Min: bounds.Min.Add(travel), Max: bounds.Max.Add(travel)}), func(i int32) {
		t := &pair.triangle
		pair.facet, pair.body.Pos = &g.facets[i], local.Pos
		for k, corner := range pair.facet.corners {
			t.triangle[k] = g.vertices[corner]
		}
		t.Pos, t.Rot[1] = t.triangle[0].Add(t.triangle[1]).Add(t.triangle[2]).Scale(1.0/3), pair.facet.normal
		radius := max(t.triangle[0].Sub(t.Pos).Len(), t.triangle[1].Sub(t.Pos).Len(), t.triangle[2].Sub(t.Pos).Len())
		if !mayMeet(t.Pos, radius, &local, travel, margin) {
			return
		}
		var m Manifold
		pair.sweep(&m, travel, margin)
		m.Normal = mesh.Rot.Apply(m.Normal)
		for k := range m.Count {
			p := &m.Points[k]
			p.OnA, p.OnB = mesh.World(p.OnA), mesh.World(p.OnB)
		}
		into = gather(into, first, &m, pair.slack)
	})
	return into
}

// sweep is Manifold.Sweep for a facet. It leaves the body where they meet.
func (p *facetPair) sweep(m *Manifold, travel num.Vec3, margin float64) {
	start, reach := p.body.Pos, margin+travel.Len()
	up := p.facet.normal.Scale(sign(start.Sub(p.triangle.Pos).Dot(p.facet.normal)))
	if gapAcross(&p.triangle, &p.body, up) > margin+max(0, -travel.Dot(up)) {
		return
	}
	p.between(m, up, reach)
	ahead, progress := *m, 0.0
	for i := 0; m.Gap > 2*p.slack && i < 16; i++ {
		closing := -travel.Dot(ahead.Normal)
		if ahead.Gap > float64(closing*(1-progress)) {
			break
		}
		progress += ahead.Gap / closing
		p.body.Pos = start.AddScaled(travel, progress)
		if p.between(&ahead, up, reach); ahead.Gap <= p.slack {
			*m = ahead
			p.smoothInnerEdge(m, up, reach)
			m.moveBack(travel.Scale(progress))
			return
		}
	}
	if p.body.Pos = start; m.Gap > margin+max(0, -travel.Dot(m.Normal)) || progress > 0 && m.Gap > margin {
		m.Count = 0
	}
	p.smoothInnerEdge(m, up, reach)
}

// between needs no search when the body's lowest point is over the facet, and hardly through it.
func (p *facetPair) between(m *Manifold, up num.Vec3, margin float64) {
	if p.overFace(m, up, margin); m.Count == 0 || m.Gap < -0.02*p.body.Thickness() || m.Points[0].Gap > m.Gap+float64(5*p.slack) {
		m.convexAndConvex(&p.triangle, &p.body, margin)
	}
}

// overFace finds the points of the body that are straight over the facet.
func (p *facetPair) overFace(m *Manifold, up num.Vec3, margin float64) {
	var ours, theirs feature
	m.Normal, m.Gap, m.Count = up, gapAcross(&p.triangle, &p.body, up), 0
	ours.facing(&p.triangle, up)
	if theirs.facing(&p.body, up.Neg()); p.body.Kind == KindCapsule && theirs.n == 1 { // its far end may swing down
		theirs.add(p.body.support(up).AddScaled(up, -p.body.radius))
	}
	m.clipOnto(&ours, &theirs, margin, p.slack)
}

// smoothInnerEdge corrects a normal that only a lone triangle could have: one along which the
// mesh goes on rising past the edge or the corner that gave it. The facet then acts as a plane.
// It does nothing where that plane may cut far into a body that rests on a neighbour: at a sharp
// ridge, beside the mesh's rim, or behind another facet.
func (p *facetPair) smoothInnerEdge(m *Manifold, up num.Vec3, margin float64) {
	if m.Count == 0 || m.Normal.Dot(up) > 1-1e-12 {
		return
	}
	const level, crease = 1e-4, 0.5 // sines
	g, k := p.mesh, p.triangle.leadingCorner(m.Normal)
	corner, vertex := p.triangle.triangle[k], p.facet.corners[k]
	slope := func(to int32, normal num.Vec3) float64 {
		direction, _ := g.vertices[to].Sub(corner).Direction(num.Vec3{})
		return direction.Dot(normal)
	}
	neighbours := g.rings[g.ringEnds[vertex]:g.ringEnds[vertex+1]]
	if slope(p.facet.corners[(k+1)%3], m.Normal) > -level {
		neighbours = p.facet.beyond[k : k+1]
	} else if before := (k + 2) % 3; slope(p.facet.corners[before], m.Normal) > -level {
		neighbours = p.facet.beyond[before : before+1]
	}
	hidden, ridge, valley := false, false, false
	for _, other := range neighbours {
		if other >= 0 {
			rise := slope(other, up)
			hidden, ridge, valley = hidden || slope(other, m.Normal) > level, ridge || rise < -crease, valley || rise > crease
		}
	}
	if !hidden {
		return
	}
	deepest := float64(4*min(m.Gap, 0)) - float64(0.25*p.body.Thickness())
	if p.overFace(m, up, margin); m.Count > 0 && (ridge || !valley && m.Points[0].Gap < deepest || p.screened(m.Points[0].OnA)) {
		m.Count = 0
	}
}

// screened reports whether the mesh stands between the body's centre and a point of the facet.
func (p *facetPair) screened(point num.Vec3) bool {
	inward, room := p.triangle.Pos.Sub(point).Direction(num.Vec3{}) // an edge is seen from both of its sides
	direction, distance := point.AddScaled(inward, min(room, 100*p.slack)).Sub(p.body.Pos).Direction(p.facet.normal)
	_, met := p.mesh.rayToMesh(p.body.Pos, direction)
	return met < distance-p.slack
}
