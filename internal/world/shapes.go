package world

import (
	"worldsim/internal/num"
	"worldsim/internal/sim/collide"
	"worldsim/internal/sim/rigid"
)

// kindNames is in the order of collide.Kind.
var kindNames = [...]string{"sphere", "capsule", "box", "cylinder", "hull", "mesh", "compound"}

// solidShape is a shape in its own frame, whose origin is the centre of mass.
type solidShape struct {
	Kind        string       `json:"kind" enum:"sphere capsule box cylinder hull mesh compound"`
	Radius      *float64     `json:"radius,omitempty" doc:"m"`
	HalfHeight  *float64     `json:"half_height,omitempty" doc:"m"`
	HalfExtents *num.Vec3    `json:"half_extents,omitempty" doc:"m"`
	Points      []num.Vec3   `json:"points,omitempty" doc:"A hull's corners, m"`
	Vertices    []num.Vec3   `json:"vertices,omitempty" doc:"A mesh's, m"`
	Triangles   triangleList `json:"triangles,omitempty" doc:"Indices into points or vertices"`
}

type partShape struct {
	solidShape
	Pos  num.Vec3 `json:"pos" doc:"In the body's frame, m"`
	Quat num.Quat `json:"quat"`
}

// BodyShape is what a body is, in the terms of the event that spawns it.
type BodyShape struct {
	ID   uint64 `json:"id"`
	Name string `json:"name,omitempty"`
	solidShape
	Parts    []partShape `json:"parts,omitempty"`
	Centre   *num.Vec3   `json:"center_of_mass,omitempty" doc:"Of a hull or compound, in the frame that it was given in, m"`
	Material string      `json:"material"`
	Motion   string      `json:"motion" enum:"dynamic static kinematic"`
	Robot    uint64      `json:"robot,omitempty" doc:"The id of the one that it is a link of"`
	Colour   *num.Vec3   `json:"color,omitempty" doc:"A link's own, as linear RGB"`
	Ghost    bool        `json:"ghost,omitempty" doc:"Nothing touches it"`
}

func sizesOf(shape *collide.Shape) solidShape {
	s := solidShape{Kind: kindNames[shape.Kind]}
	switch radius, halfHeight := shape.Core(); shape.Kind {
	case collide.KindSphere:
		s.Radius = &radius
	case collide.KindCapsule, collide.KindCylinder:
		s.Radius, s.HalfHeight = &radius, &halfHeight
	case collide.KindBox:
		s.HalfExtents = new(shape.Size)
	}
	return s
}

func describeSolid(shape *collide.Shape) solidShape {
	s := sizesOf(shape)
	if shape.Kind == collide.KindHull || shape.Kind == collide.KindMesh {
		vertices, triangles := shape.Geometry.Surface()
		if s.Triangles = listTriangles(triangles); shape.Kind == collide.KindHull {
			s.Points = vertices
		} else {
			s.Vertices = vertices
		}
	}
	return s
}

// Shapes describes each body, in the order of the columns.
func (w *World) Shapes() []BodyShape {
	shapes, labels := make([]BodyShape, len(w.rigid.Bodies)), w.names.byID()
	for i, b := range w.rigid.Bodies {
		s := BodyShape{ID: b.ID, Name: labels[b.ID], Material: w.material(b.Material).Name, Motion: [...]string{"dynamic", "static", "kinematic"}[b.Motion]}
		s.solidShape, s.Centre = describeSolid(&b.Shape), unless(b.Shape.Centre(), num.Vec3{})
		if g := b.Shape.Geometry; g != nil {
			for k, piece := range g.Pieces() {
				s.Parts = append(s.Parts, partShape{describeSolid(&piece.Shape), piece.Pos, g.Parts[k].Rot.Unit()})
			}
		}
		if b.Robot != 0 {
			s.Robot, s.Colour, s.Ghost = w.rigid.Robots[b.Robot-1].ID, w.ownColour(&b), b.Ghost
		}
		shapes[i] = s
	}
	return shapes
}

func (w *World) ownColour(b *rigid.Body) *num.Vec3 {
	if b.Robot == 0 {
		return nil
	}
	return w.rigid.Robots[b.Robot-1].Model.Links[b.Link].Colour
}

// ColourOf returns a body's, as linear RGB.
func (w *World) ColourOf(b *rigid.Body) num.Vec3 {
	return or(w.ownColour(b), w.material(b.Material).Colour)
}
