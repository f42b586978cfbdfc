package collide

import (
	"math"
	"slices"

	"worldsim/internal/num"
)

// hullFace is a polygon in the plane normal·x = offset, anticlockwise from outside.
type hullFace struct {
	normal  num.Vec3
	offset  float64
	corners []int32
}

func (g *Geometry) farthestVertex(direction num.Vec3) (best int32) {
	most := math.Inf(-1)
	for i, v := range g.vertices {
		if along := v.Dot(direction); along > most {
			best, most = int32(i), along
		}
	}
	return best
}

// faceAt returns, of the faces that meet at a vertex, the one that looks most nearly in a direction.
func (g *Geometry) faceAt(vertex int32, direction num.Vec3) (best *hullFace) {
	most := math.Inf(-1)
	for i := range g.faces {
		f := &g.faces[i]
		if along := f.normal.Dot(direction); along > most && slices.Contains(f.corners, vertex) {
			best, most = f, along
		}
	}
	if best == nil { // the direction is not a number
		return &g.faces[0]
	}
	return best
}

// nearestOnPolygon returns the point of a face, anticlockwise about its normal, that is nearest to a point.
func nearestOnPolygon(vertices []num.Vec3, corners []int32, normal, point num.Vec3) num.Vec3 {
	from, least := vertices[corners[len(corners)-1]], math.Inf(1)
	nearest := point.AddScaled(normal, from.Sub(point).Dot(normal))
	for _, corner := range corners {
		edge, offset := vertices[corner].Sub(from), point.Sub(from)
		if edge.Cross(offset).Dot(normal) < 0 {
			onEdge := from.AddScaled(edge, num.Clamp(offset.Dot(edge)/edge.Len2(), 0, 1))
			if d := point.Sub(onEdge).Len2(); d < least {
				nearest, least = onEdge, d
			}
		}
		from = vertices[corner]
	}
	return nearest
}

func (g *Geometry) hullDistance(point num.Vec3) (float64, num.Vec3) {
	highest, normal := math.Inf(-1), num.Vec3{}
	away, least := num.Vec3{}, math.Inf(1)
	for i := range g.faces {
		f := &g.faces[i]
		height := f.normal.Dot(point) - f.offset
		if height > highest {
			highest, normal = height, f.normal
		}
		if height > 0 && height*height < least {
			if offset := point.Sub(nearestOnPolygon(g.vertices, f.corners, f.normal, point)); offset.Len2() < least {
				away, least = offset, offset.Len2()
			}
		}
	}
	if highest <= 1e-9 {
		return highest, normal
	}
	normal, distance := away.Direction(normal)
	return distance, normal
}

func (g *Geometry) rayToHull(origin, direction num.Vec3) float64 {
	enter, leave := math.Inf(-1), math.Inf(1)
	for i := range g.faces {
		f := &g.faces[i]
		switch height, rise := f.normal.Dot(origin)-f.offset, f.normal.Dot(direction); {
		case rise < 0:
			enter = max(enter, -height/rise)
		case rise > 0:
			leave = min(leave, -height/rise)
		case height > 0:
			return math.Inf(1)
		}
	}
	if enter > leave || enter < 0 {
		return math.Inf(1)
	}
	return enter
}
