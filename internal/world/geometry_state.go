package world

import (
	"worldsim/internal/format/input"
	"worldsim/internal/sim/collide"
	"worldsim/internal/sim/rigid"
	"worldsim/internal/sim/state"
)

// geometryRow is what a body's geometry was built from, as a document holds it. The body's
// shape column says which of the lists it has.
type geometryRow struct {
	Body      int          `json:"body" required:"true"`
	Points    pointList    `json:"points,omitempty"`
	Vertices  vertexList   `json:"vertices,omitempty"`
	Triangles triangleList `json:"triangles,omitempty"`
	Parts     partList     `json:"parts,omitempty"`
}

func (w *World) geometryRows() (rows []geometryRow) {
	for i := range w.rigid.Bodies {
		if w.rigid.Bodies[i].Robot != 0 {
			continue // its model has it
		}
		switch shape := &w.rigid.Bodies[i].Shape; shape.Kind {
		case collide.KindHull:
			rows = append(rows, geometryRow{Body: i, Points: shape.Geometry.Points})
		case collide.KindMesh:
			rows = append(rows, geometryRow{Body: i, Vertices: shape.Geometry.Points, Triangles: listTriangles(shape.Geometry.Triangles)})
		case collide.KindCompound:
			rows = append(rows, geometryRow{Body: i, Parts: listParts(shape.Geometry.Parts)})
		}
	}
	return rows
}

// loadGeometry gives the bodies that a document brought their geometry.
func (w *World) loadGeometry(r *input.Reader, list input.Value) error {
	for i, item := range list.Items {
		if err := r.Key("geometry", func() error { return r.Index(i, func() error { return w.loadGeometryRow(r, item) }) }); err != nil {
			return err
		}
	}
	for i := range w.rigid.Bodies {
		b := &w.rigid.Bodies[i]
		if b.Shape.Kind >= collide.KindHull && b.Shape.Kind <= collide.KindCompound && b.Shape.Geometry == nil {
			return r.Failf("geometry", "has nothing for body %d, which is a %s", i, kindNames[b.Shape.Kind])
		}
		if b.Shape.Kind == collide.KindMesh && b.Motion == rigid.Dynamic {
			return r.Failf("rigid", "has body %d as a dynamic mesh; a mesh must be static or kinematic", i)
		}
	}
	return nil
}

func (w *World) loadGeometryRow(r *input.Reader, v input.Value) error {
	var row geometryRow
	err := r.Decode(v, &row)
	if err != nil {
		return err
	}
	if row.Body >= len(w.rigid.Bodies) || w.rigid.Bodies[row.Body].Shape.Geometry != nil || w.rigid.Bodies[row.Body].Robot != 0 {
		return r.Failf("body", "is %d; it must be one of the %d bodies, each listed once", row.Body, len(w.rigid.Bodies))
	}
	var built collide.Shape
	shape := &w.rigid.Bodies[row.Body].Shape
	switch shape.Kind {
	case collide.KindHull:
		built, err = buildHull(r, row.Points)
	case collide.KindMesh:
		built, err = buildMesh(r, row.Vertices, row.Triangles)
	case collide.KindCompound:
		built, err = buildCompound(r, row.Parts)
	default:
		err = r.Failf("body", "is %d, whose shape is %d; only a hull, mesh or compound has geometry", row.Body, shape.Kind)
	}
	if shape.Geometry = built.Geometry; err == nil && shape.Bound != built.Bound {
		err = r.Failf("", "has a bounding radius of %v, but body %d has r = %v; they must be equal", built.Bound, row.Body, shape.Bound)
	}
	return err
}

func (w *World) hashGeometry(h *state.Hash) {
	for i := range w.rigid.Bodies {
		if g := w.rigid.Bodies[i].Shape.Geometry; g != nil && w.rigid.Bodies[i].Robot == 0 {
			h.AddWords("geometry", uint64(i), g.Digest())
		}
	}
}

// geometryBytes counts geometry in full, though forks share it: any of them may be the last to hold it.
func (w *World) geometryBytes() (bytes int) {
	for i := range w.rigid.Bodies {
		if g := w.rigid.Bodies[i].Shape.Geometry; g != nil {
			bytes += g.Bytes()
		}
	}
	return bytes
}
