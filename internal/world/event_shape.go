package world

import (
	"encoding/base64"
	"errors"
	"strings"
	"weak"

	"worldsim/internal/format/input"
	"worldsim/internal/format/mesh"
	"worldsim/internal/num"
	"worldsim/internal/sim/collide"
)

type spawnCylinder struct {
	bodySpawn
	Radius     float64 `json:"radius" required:"true" range:"[0.0001, 10000]" doc:"m"`
	HalfHeight float64 `json:"half_height" required:"true" range:"[0.0001, 10000]" doc:"m"`
}

// Validate refuses an unknown material.
func (e *spawnCylinder) Validate(r *input.Reader) error { return e.validateStrictly(r) }

func (e *spawnCylinder) apply(w *World, id uint64) error {
	return e.add(w, id, collide.Cylinder(e.Radius, e.HalfHeight))
}

// geometrySpawn is a bodySpawn whose shape must be built. Its pos is the origin of what is given.
type geometrySpawn struct {
	bodySpawn
	// built is weak, so that the log does not keep the geometry of a body that has gone.
	built weak.Pointer[collide.Geometry]
}

type shapeBuilder func(r *input.Reader) (collide.Shape, error)

func (e *geometrySpawn) validateBy(r *input.Reader, build shapeBuilder) error {
	if err := e.validateStrictly(r); err != nil {
		return err
	}
	shape, err := build(r)
	e.built = weak.Make(shape.Geometry)
	return err
}

func (e *geometrySpawn) addBy(w *World, id uint64, build shapeBuilder) error {
	if g := e.built.Value(); g != nil {
		return e.add(w, id, g.Shape())
	}
	shape, err := build(&input.Reader{})
	if err != nil {
		return err
	}
	return e.add(w, id, shape)
}

type spawnHull struct {
	geometrySpawn
	Points pointList `json:"points" required:"true" doc:"From pos, m. The body is their convex hull."`
}

func (e *spawnHull) build(r *input.Reader) (collide.Shape, error) { return buildHull(r, e.Points) }

// Validate refuses a flat hull.
func (e *spawnHull) Validate(r *input.Reader) error  { return e.validateBy(r, e.build) }
func (e *spawnHull) apply(w *World, id uint64) error { return e.addBy(w, id, e.build) }

type spawnCompound struct {
	geometrySpawn
	Parts partList `json:"parts" required:"true"`
}

func (e *spawnCompound) build(r *input.Reader) (collide.Shape, error) {
	return buildCompound(r, e.Parts)
}

// Validate refuses a part that is no solid.
func (e *spawnCompound) Validate(r *input.Reader) error  { return e.validateBy(r, e.build) }
func (e *spawnCompound) apply(w *World, id uint64) error { return e.addBy(w, id, e.build) }

type spawnMesh struct {
	geometrySpawn
	Vertices  vertexList   `json:"vertices,omitempty" doc:"From pos, m"`
	Triangles triangleList `json:"triangles,omitempty" doc:"Indices into vertices, from 0"`
	OBJ       *string      `json:"obj,omitempty" doc:"The text of an OBJ file, in place of vertices and triangles"`
	STL       *string      `json:"stl,omitempty" doc:"The text of an STL file, likewise"`
	STLBase64 *string      `json:"stl_base64,omitempty" doc:"An STL file of either kind as base64, likewise"`
	Scale     *float64     `json:"scale,omitempty" range:"[1e-9, 1e9]" doc:"Multiplies the vertices: 0.001 for a file in millimetres"`
}

// Validate makes a mesh static unless it is kinematic, and refuses a dynamic one.
func (e *spawnMesh) Validate(r *input.Reader) error {
	if e.Motion == "dynamic" {
		return r.Failf("motion", `is "dynamic"; a mesh must be "static" or "kinematic", so use a hull or a compound`)
	}
	if e.Motion == "" {
		e.Motion = "static"
	}
	return e.validateBy(r, e.build)
}

func (e *spawnMesh) apply(w *World, id uint64) error { return e.addBy(w, id, e.build) }

func (e *spawnMesh) build(r *input.Reader) (collide.Shape, error) {
	var given []string
	for i, has := range []bool{e.Vertices != nil || e.Triangles != nil, e.OBJ != nil, e.STL != nil, e.STLBase64 != nil} {
		if has {
			given = append(given, []string{"vertices", "obj", "stl", "stl_base64"}[i])
		}
	}
	if len(given) != 1 {
		return collide.Shape{}, r.Failf("", "has [%s]; a mesh needs exactly one of vertices with triangles, obj, stl and stl_base64", strings.Join(given, ", "))
	}
	vertices, triangles := e.Vertices, e.Triangles
	if given[0] != "vertices" {
		file, err := e.readFile()
		if errors.Is(err, mesh.ErrTooLarge) {
			return collide.Shape{}, input.Recode(LimitExceeded, r.Failf(given[0], "cannot be read: %v", err))
		} else if err != nil {
			return collide.Shape{}, r.Failf(given[0], "cannot be read: %v", err)
		}
		vertices, triangles = file.Vertices, listTriangles(file.Triangles)
	}
	scaled := make([]num.Vec3, len(vertices))
	for i, v := range vertices {
		scaled[i] = v.Scale(or(e.Scale, 1))
	}
	return buildMesh(r, scaled, triangles)
}

func (e *spawnMesh) readFile() (mesh.Mesh, error) {
	switch {
	case e.OBJ != nil:
		return mesh.ReadOBJ(*e.OBJ, collide.MaxMeshTriangles)
	case e.STL != nil:
		return mesh.ReadSTL(*e.STL, collide.MaxMeshTriangles)
	}
	file, err := base64.StdEncoding.DecodeString(*e.STLBase64)
	if err != nil {
		return mesh.Mesh{}, err
	}
	return mesh.ReadSTL(string(file), collide.MaxMeshTriangles)
}
