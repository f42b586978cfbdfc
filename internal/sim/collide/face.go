package collide

import (
	"math"

	"worldsim/internal/num"
)

// Face is the plane that touches a shape where it is nearest to some point.
type Face struct {
	Distance float64
	Normal   num.Vec3 // towards the point
}

// StandsOut reports whether the face touches the shape well in front of each of some others, as one wall
// of a corner does. A neighbour in the same plane does not.
func (f Face) StandsOut(others []Face) bool {
	for _, o := range others {
		if f.Distance*f.Normal.Dot(o.Normal) >= float64(o.Distance/2) {
			return false
		}
	}
	return true
}

// Corner appends a mesh's nearest face within limit, and then the nearest that StandsOut, while there is room.
func (g *Geometry) Corner(point num.Vec3, limit float64, faces []Face) []Face {
	faceOf := func(i int32) Face {
		normal, distance := g.fromFacet(i, point).Direction(g.facets[i].normal)
		return Face{distance, normal}
	}
	bound := func(box *num.Box) float64 {
		for _, f := range faces {
			if point.Sub(box.Centre()).Dot(f.Normal)-float64(box.Size().Dot(f.Normal.Abs())/2) >= f.Distance/2 {
				return math.Inf(1)
			}
		}
		return point.Sub(point.Max(box.Min).Min(box.Max)).Len()
	}
	for len(faces) < cap(faces) {
		nearest, _ := g.tree.least(limit, bound, func(i int32) float64 {
			if face := faceOf(i); face.StandsOut(faces) {
				return face.Distance
			}
			return math.Inf(1)
		})
		if nearest < 0 {
			break
		}
		faces = append(faces, faceOf(nearest))
	}
	return faces
}

// EachFaceWithin is Distance for each part of a compound, or triangle of a mesh, that is within limit.
func (s *Shape) EachFaceWithin(point num.Vec3, limit float64, visit func(distance float64, normal num.Vec3)) {
	g := s.Geometry
	if s.Kind == KindMesh {
		g.tree.overlapping(num.BoxAround(point, num.Splat(limit)), func(i int32) {
			if normal, distance := g.fromFacet(i, point).Direction(g.facets[i].normal); distance < limit {
				visit(distance, normal)
			}
		})
	}
	for i := range g.pieces {
		if p := &g.pieces[i]; point.Sub(p.Pos).Len() < p.Bound+limit {
			if distance, normal := p.Distance(p.Local(point)); distance < limit {
				visit(distance, p.Rot.Apply(normal))
			}
		}
	}
}
