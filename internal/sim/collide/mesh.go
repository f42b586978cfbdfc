package collide

import (
	"errors"
	"math"
	"slices"

	"worldsim/internal/num"
)

// The most that one mesh may have.
const (
	MaxMeshTriangles = 200_000
	MaxMeshVertices  = 3 * MaxMeshTriangles
)

// meshSkin, m, gives a mesh a nominal volume. For contacts it has no thickness.
const meshSkin = 1e-3

// facet is a triangle of a mesh. Edge k runs from corner k to the next.
type facet struct {
	corners [3]int32
	beyond  [3]int32 // the far vertex of a triangle that shares the edge, or −1
	normal  num.Vec3
}

// Mesh returns a two-sided surface, about the vertices' own origin. The indices must be in range.
// Vertices at one place are joined. An error reads on from the triangles' name.
func Mesh(vertices []num.Vec3, triangles [][3]int32) (Shape, error) {
	g := &Geometry{Points: vertices, Triangles: triangles}
	numbers := map[num.Vec3]int32{}
	var boxes []num.Box
	for _, t := range triangles {
		a, b, c := vertices[t[0]], vertices[t[1]], vertices[t[2]]
		cross := b.Sub(a).Cross(c.Sub(a))
		if cross.Len() <= 1e-12*max(b.Sub(a).Len2(), c.Sub(a).Len2(), 1e-12) {
			continue // it covers nothing
		}
		f := facet{beyond: [3]int32{-1, -1, -1}, normal: cross.Scale(1 / cross.Len())}
		for k, p := range [3]num.Vec3{a, b, c} {
			number, known := numbers[p]
			if !known {
				number = int32(len(g.vertices))
				numbers[p], g.vertices = number, append(g.vertices, p)
			}
			f.corners[k] = number
		}
		box := boxOf(a, b, c)
		g.facets, boxes = append(g.facets, f), append(boxes, box.Grow(1e-8*box.Size().Len()))
		g.area += float64(cross.Len() / 2)
	}
	if len(g.facets) == 0 {
		return Shape{}, errors.New("have no area; at least one needs three corners that are not in a line")
	}
	g.joinFacets()
	bound := farthestFromOrigin(g.vertices)
	g.tree, g.volume, g.thickness, g.moments = newBoxTree(boxes), g.area*meshSkin, bound/2, num.Splat(bound*bound/2)
	return g.seal(KindMesh, bound), nil
}

// joinFacets finds each facet's neighbours, and each vertex's.
func (g *Geometry) joinFacets() {
	type side struct{ facet, edge int32 }
	first := make(map[[2]int32]side, 2*len(g.facets))
	var links []uint64
	for i := range g.facets {
		f := &g.facets[i]
		for k := range int32(3) {
			a, b := f.corners[k], f.corners[(k+1)%3]
			key := [2]int32{min(a, b), max(a, b)}
			twin, shared := first[key]
			if !shared {
				first[key], links = side{int32(i), k}, append(links, uint64(a)<<32|uint64(b), uint64(b)<<32|uint64(a))
				continue
			}
			other := &g.facets[twin.facet]
			if ours, theirs := f.corners[(k+2)%3], other.corners[(twin.edge+2)%3]; ours != theirs { // not one triangle twice
				f.beyond[k], other.beyond[twin.edge] = theirs, ours
			}
		}
	}
	slices.Sort(links)
	g.rings, g.ringEnds = make([]int32, len(links)), make([]int32, len(g.vertices)+1)
	for i, link := range links {
		g.rings[i], g.ringEnds[link>>32+1] = int32(uint32(link)), int32(i+1)
	}
}

func (g *Geometry) fromFacet(i int32, point num.Vec3) num.Vec3 {
	return point.Sub(nearestOnPolygon(g.vertices, g.facets[i].corners[:], g.facets[i].normal, point))
}

// meshDistance is never negative. It is +Inf when nothing is within limit.
func (g *Geometry) meshDistance(point num.Vec3, limit float64) (float64, num.Vec3) {
	nearest, _ := g.tree.least(limit*limit,
		func(box *num.Box) float64 { return point.Sub(point.Max(box.Min).Min(box.Max)).Len2() },
		func(i int32) float64 { return g.fromFacet(i, point).Len2() })
	if nearest < 0 {
		return math.Inf(1), num.V(0, 1, 0)
	}
	normal, distance := g.fromFacet(nearest, point).Direction(g.facets[nearest].normal)
	return distance, normal
}

// rayToMesh returns the facet that a ray meets first, or −1 and +Inf. Facets overlap by a hair, so no ray slips between two.
func (g *Geometry) rayToMesh(origin, direction num.Vec3) (int32, float64) {
	return g.tree.firstAlong(origin, direction, math.Inf(1), func(i int32) float64 {
		f := &g.facets[i]
		t := g.vertices[f.corners[0]].Sub(origin).Dot(f.normal) / direction.Dot(f.normal)
		if !(t >= 0) || math.IsInf(t, 1) {
			return math.Inf(1)
		}
		point := origin.AddScaled(direction, t)
		for k, corner := range f.corners {
			edge := g.vertices[f.corners[(k+1)%3]].Sub(g.vertices[corner])
			if edge.Cross(point.Sub(g.vertices[corner])).Dot(f.normal) < -1e-9*edge.Len2() {
				return math.Inf(1)
			}
		}
		return t
	})
}
