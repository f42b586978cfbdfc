package fluid

import (
	"slices"

	"worldsim/internal/num"
	"worldsim/internal/sim/collide"
)

// A sheet is a mesh, or a plate thinner than about a pitch. It fills too little of a kernel to hold
// water up, so it stands for all the space behind it, and hides the particles that are there.

func isSheet(shape *collide.Shape, pitch float64) bool {
	switch shape.Kind {
	case collide.KindSphere, collide.KindCapsule:
		return false
	case collide.KindMesh:
		return true
	case collide.KindCompound:
		return slices.ContainsFunc(shape.Geometry.Pieces(), func(part collide.Placed) bool { return isSheet(&part.Shape, pitch) })
	}
	return shape.Thickness() < 0.6*pitch && shape.Area() > 6*pitch*shape.Bound
}

// sheetFaces returns the planes that stand for a solid's sheets near a point in its frame. A corner has up to three.
func (m *mover) sheetFaces(solid *Solid, point num.Vec3, faces []collide.Face) []collide.Face {
	switch solid.Kind {
	case collide.KindMesh:
		return solid.Geometry.Corner(point, 2*m.H, faces)
	case collide.KindCompound:
		for parts, pitch := solid.Geometry.Pieces(), m.Pitch(); len(faces) < cap(faces); {
			nearest := collide.Face{Distance: 2 * m.H}
			for i := range parts {
				if part := &parts[i]; point.Sub(part.Pos).Len() < part.Bound+nearest.Distance && isSheet(&part.Shape, pitch) {
					distance, normal := part.Distance(part.Local(point))
					if face := (collide.Face{Distance: max(distance, 0), Normal: part.Rot.Apply(normal)}); distance < nearest.Distance && face.StandsOut(faces) {
						nearest = face
					}
				}
			}
			if nearest.Normal == (num.Vec3{}) {
				break
			}
			faces = append(faces, nearest)
		}
		return faces
	}
	distance, normal := solid.Distance(point)
	return append(faces, collide.Face{Distance: max(distance, 0), Normal: normal})
}

// leanOnSheets is lean for each face, which counts only the part of the kernel that the others leave open.
func (m *mover) leanOnSheets(p *parcel, solid *Solid, at *meeting, around *surroundings, out *push) {
	var room [3]collide.Face
	var shares, slopes [3]float64
	faces := m.sheetFaces(solid, at.local, room[:0])
	for i := range faces {
		shares[i], slopes[i] = beyondPlane(faces[i].Distance * m.perH)
		faces[i].Normal = solid.Rot.Apply(faces[i].Normal)
	}
	open := 1.0
	for i, face := range faces {
		others := (1 - shares[(i+1)%3]) * (1 - shares[(i+2)%3])
		m.lean(p, at, out, float64(open*shares[i]), float64(others*slopes[i]*m.perH), face)
		open *= 1 - shares[i]
	}
	before := p.next
	m.forgetHidden(p, solid, faces, around)
	at.free = at.free.Add(p.next.Sub(before)) // which is not the solid's doing
}

// surroundings is the runs of the order that hold a cluster's neighbours, and room to list them.
// There are no runs if they would not fit.
type surroundings struct{ spans, list []int32 }

// forgetHidden takes back what the particles behind a solid added to a particle's sums.
func (m *mover) forgetHidden(p *parcel, solid *Solid, faces []collide.Face, around *surroundings) {
	const most, far = 128, 30
	var behind [most]int32
	n, c := 0, &m.columns
	for i, face := range faces {
		// A ball far behind the face holds all of the kernel that is beyond it, and little that is not.
		centre, depth := Narrow(p.pos.AddScaled(face.Normal, -far*m.H)), float64(far*m.H)-face.Distance
		ball := filterArgs{c.x, c.y, c.z, centre, centre, float32(float64(depth*depth) + float64(4.5*m.H*m.H))}
		for _, j := range around.list[:filter(m.simd, &ball, around.spans, around.list)] {
			apart := m.position(j).Sub(p.pos)
			isBeyond := func(f collide.Face) bool { return apart.Dot(f.Normal) < -f.Distance }
			if apart.Len2() >= 4*m.H*m.H || !isBeyond(face) || slices.ContainsFunc(faces[:i], isBeyond) || n == most {
				continue
			}
			if direction, length := apart.Direction(face.Normal); solid.Ray(p.pos, direction) < length {
				behind[n], n = j, n+1
			}
		}
	}
	if n > 0 {
		var total sums
		args := m.columns.into(&total)
		pairs(m.simd, &args, int(p.place), 1, behind[:n])
		m.feelNeighbours(p, &total, 0, -1)
	}
}
