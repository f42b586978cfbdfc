package world

import (
	"errors"

	"worldsim/internal/format/input"
	"worldsim/internal/num"
	"worldsim/internal/sim/collide"
)

// farthestVertex, m, bounds each coordinate of a geometry.
const farthestVertex = 1e5

// readBounded refuses a list that is too long before it makes room for it.
func readBounded[T any](r *input.Reader, v input.Value, into *[]T, most int) error {
	if n := v.Len(); v.IsList() && n > most {
		return input.Recode(LimitExceeded, r.Failf("", "has %d items; the limit is %d", n, most))
	}
	return r.Decode(v, into)
}

type (
	pointList    []num.Vec3
	vertexList   []num.Vec3
	triangleList [][3]uint64
	partList     []partSpec
)

// Read enforces the limit.
func (l *pointList) Read(r *input.Reader, v input.Value) error {
	return readBounded(r, v, (*[]num.Vec3)(l), collide.MaxHullPoints)
}

// Read enforces the limit.
func (l *vertexList) Read(r *input.Reader, v input.Value) error {
	return readBounded(r, v, (*[]num.Vec3)(l), collide.MaxMeshVertices)
}

// Read enforces the limit.
func (l *triangleList) Read(r *input.Reader, v input.Value) error {
	return readBounded(r, v, (*[][3]uint64)(l), collide.MaxMeshTriangles)
}

// Read enforces the limit.
func (l *partList) Read(r *input.Reader, v input.Value) error {
	return readBounded(r, v, (*[]partSpec)(l), collide.MaxParts)
}

func checkReach(r *input.Reader, field string, points []num.Vec3) error {
	for i, p := range points {
		if !p.Within(farthestVertex) {
			return r.Failf(field, "has %v at index %d; each coordinate must be within %g m", p, i, farthestVertex)
		}
	}
	return nil
}

func buildHull(r *input.Reader, points pointList) (collide.Shape, error) {
	if len(points) < 4 {
		return collide.Shape{}, r.Failf("points", "has %d points; a hull needs at least 4 that are not in one plane", len(points))
	}
	if err := checkReach(r, "points", points); err != nil {
		return collide.Shape{}, err
	}
	shape, err := collide.Hull(points)
	switch {
	case errors.Is(err, collide.ErrTooManyCorners):
		err = input.Recode(LimitExceeded, r.Failf("points", "%v", err))
	case err != nil:
		err = r.Failf("points", "%v", err)
	}
	return shape, err
}

func buildMesh(r *input.Reader, vertices []num.Vec3, triangles triangleList) (collide.Shape, error) {
	if err := checkReach(r, "vertices", vertices); err != nil {
		return collide.Shape{}, err
	}
	if len(triangles) == 0 {
		return collide.Shape{}, r.Failf("triangles", "is missing or empty; a mesh needs from 1 to %d", collide.MaxMeshTriangles)
	}
	narrow := make([][3]int32, len(triangles))
	for i, t := range triangles {
		if max(t[0], t[1], t[2]) >= uint64(len(vertices)) {
			return collide.Shape{}, r.Failf("triangles", "has [%d, %d, %d] at index %d; each corner must be below %d, the number of vertices", t[0], t[1], t[2], i, len(vertices))
		}
		narrow[i] = [3]int32{int32(t[0]), int32(t[1]), int32(t[2])}
	}
	shape, err := collide.Mesh(vertices, narrow)
	if err != nil {
		err = r.Failf("triangles", "%v", err)
	}
	return shape, err
}

func listTriangles(triangles [][3]int32) (list triangleList) {
	for _, t := range triangles {
		list = append(list, [3]uint64{uint64(t[0]), uint64(t[1]), uint64(t[2])})
	}
	return list
}

// partSpec is one part of a compound.
type partSpec struct {
	Kind        string    `json:"kind" alias:"shape" required:"true" enum:"sphere capsule box cylinder hull"`
	Pos         num.Vec3  `json:"pos" default:"[0,0,0]" limit:"1e5" doc:"In the compound's frame, m"`
	Quat        *num.Quat `json:"quat,omitempty" limit:"1e6" doc:"[x, y, z, w]"`
	Radius      *float64  `json:"radius,omitempty" range:"[0.0001, 10000]" doc:"Of a sphere, capsule or cylinder, m"`
	HalfHeight  *float64  `json:"half_height,omitempty" range:"[0.0001, 10000]" doc:"Of a capsule or cylinder, m"`
	HalfExtents *num.Vec3 `json:"half_extents,omitempty" range:"[0.0001, 10000]" doc:"Of a box, m"`
	Points      pointList `json:"points,omitempty" doc:"Of a hull, m"`
}

// Validate requires the sizes of the part's kind, and no others.
func (p *partSpec) Validate(r *input.Reader) error {
	long := p.Kind == "capsule" || p.Kind == "cylinder"
	for _, size := range []struct {
		name          string
		given, needed bool
	}{
		{"radius", p.Radius != nil, long || p.Kind == "sphere"}, {"half_height", p.HalfHeight != nil, long},
		{"half_extents", p.HalfExtents != nil, p.Kind == "box"}, {"points", p.Points != nil, p.Kind == "hull"},
	} {
		if size.needed && !size.given {
			return r.Failf(size.name, "is missing; a %s needs it", p.Kind)
		}
		if size.given && !size.needed {
			return r.Failf(size.name, "is given, but a %s has none", p.Kind)
		}
	}
	return validateQuat(r, p.Quat)
}

func (p *partSpec) build(r *input.Reader) (collide.Shape, error) {
	switch p.Kind {
	case "sphere":
		return collide.Sphere(*p.Radius), nil
	case "capsule":
		return collide.Capsule(*p.Radius, *p.HalfHeight), nil
	case "cylinder":
		return collide.Cylinder(*p.Radius, *p.HalfHeight), nil
	case "box":
		return collide.Box(*p.HalfExtents), nil
	}
	return buildHull(r, p.Points)
}

func buildCompound(r *input.Reader, specs partList) (collide.Shape, error) {
	if len(specs) == 0 {
		return collide.Shape{}, r.Failf("parts", "is empty; a compound needs from 1 to %d", collide.MaxParts)
	}
	parts := make([]collide.Part, len(specs))
	for i, spec := range specs {
		parts[i] = collide.Part{Pos: spec.Pos, Rot: or(spec.Quat, num.NoRotation())}
		build := func() (err error) {
			parts[i].Shape, err = spec.build(r)
			return err
		}
		if err := r.Key("parts", func() error { return r.Index(i, build) }); err != nil {
			return collide.Shape{}, err
		}
	}
	return collide.Compound(parts), nil
}

// listParts undoes buildCompound.
func listParts(parts []collide.Part) (specs partList) {
	for _, part := range parts {
		s := sizesOf(&part.Shape)
		spec := partSpec{s.Kind, part.Pos, new(part.Rot), s.Radius, s.HalfHeight, s.HalfExtents, nil}
		if g := part.Shape.Geometry; g != nil {
			spec.Points = g.Points
		}
		specs = append(specs, spec)
	}
	return specs
}
