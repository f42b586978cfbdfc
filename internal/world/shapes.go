package world

import (
	"worldsim/internal/num"
	"worldsim/internal/sim/collide"
)

// BodyShape is what a body is, in the terms of the event that spawns it.
type BodyShape struct {
	ID          uint64    `json:"id"`
	Name        string    `json:"name,omitempty"`
	Kind        string    `json:"kind" enum:"sphere capsule box"`
	Radius      *float64  `json:"radius,omitempty" doc:"m"`
	HalfHeight  *float64  `json:"half_height,omitempty" doc:"m"`
	HalfExtents *num.Vec3 `json:"half_extents,omitempty" doc:"m"`
	Material    string    `json:"material"`
	Motion      string    `json:"motion" enum:"dynamic static kinematic"`
}

func (n *names) byID() map[uint64]string {
	labels := make(map[uint64]string, len(n.labels))
	for _, l := range n.labels {
		labels[l.ID] = l.Name
	}
	return labels
}

// Shapes describes each body, in the order of the columns.
func (w *World) Shapes() []BodyShape {
	shapes, labels := make([]BodyShape, len(w.rigid.Bodies)), w.names.byID()
	for i, b := range w.rigid.Bodies {
		s := BodyShape{ID: b.ID, Name: labels[b.ID], Material: materials[b.Material].Name, Motion: [...]string{"dynamic", "static", "kinematic"}[b.Motion]}
		switch radius, halfHeight := b.Shape.Core(); b.Shape.Kind {
		case collide.KindSphere:
			s.Kind, s.Radius = "sphere", &radius
		case collide.KindCapsule:
			s.Kind, s.Radius, s.HalfHeight = "capsule", &radius, &halfHeight
		case collide.KindBox:
			s.Kind, s.HalfExtents = "box", new(b.Shape.Size)
		}
		shapes[i] = s
	}
	return shapes
}
