package world

import (
	"fmt"
	"slices"

	"worldsim/internal/format/input"
	"worldsim/internal/sim/heat"
	"worldsim/internal/sim/nbody"
	"worldsim/internal/sim/rigid"
	"worldsim/internal/sim/state"
)

// label is the name of something that has an id.
type label struct {
	ID   uint64 `col:"id" required:"true"`
	Name string `col:"name" required:"true"`
}

var labelSchema = state.Declare[label]("names")

type names struct {
	labels []label
	index  map[string]uint64 // derived from labels when first needed
}

func (n *names) table() state.Table { return labelSchema.Bind(&n.labels) }

// id returns the id that has a name, or 0.
func (n *names) id(name string) uint64 {
	if n.index == nil && len(n.labels) > 0 {
		n.index = make(map[string]uint64, len(n.labels))
		for _, l := range n.labels {
			n.index[l.Name] = l.ID
		}
	}
	return n.index[name]
}

func (n *names) byID() map[uint64]string {
	labels := make(map[uint64]string, len(n.labels))
	for _, l := range n.labels {
		labels[l.ID] = l.Name
	}
	return labels
}

func (n *names) add(id uint64, name string) {
	n.labels = append(n.labels, label{id, name})
	if n.index != nil {
		n.index[name] = id
	}
}

func (n *names) release(id uint64) {
	if i := slices.IndexFunc(n.labels, func(l label) bool { return l.ID == id }); i >= 0 {
		delete(n.index, n.labels[i].Name)
		n.labels = slices.Delete(n.labels, i, i+1)
	}
}

// Target picks out one thing, in exactly one of three ways.
type Target struct {
	Body *uint64 `json:"body,omitempty" doc:"A body's place in the columns when the event is applied"`
	ID   *uint64 `json:"id,omitempty" doc:"A permanent id, from created"`
	Name *string `json:"name,omitempty" range:"[1, 256]"`
}

// Validate wants exactly one way.
func (t *Target) Validate(r *input.Reader) error {
	given := 0
	for _, set := range []bool{t.Body != nil, t.ID != nil, t.Name != nil} {
		if set {
			given++
		}
	}
	if given != 1 {
		return r.Failf("", "has %d of body, id and name; it must have exactly one", given)
	}
	return nil
}

// id returns the id of a target, which may no longer exist.
func (w *World) id(t *Target) (uint64, error) {
	switch {
	case t.ID != nil:
		return *t.ID, nil
	case t.Body != nil:
		if err := checkIndex("body", *t.Body, len(w.rigid.Bodies)); err != nil {
			return 0, err
		}
		return w.rigid.Bodies[*t.Body].ID, nil
	case w.names.id(*t.Name) == 0:
		return 0, fmt.Errorf("nothing is named %q", *t.Name)
	}
	return w.names.id(*t.Name), nil
}

// body returns the index of a target that must be a body.
func (w *World) body(t *Target) (int, error) {
	id, err := w.id(t)
	switch {
	case err != nil:
		return 0, err
	case t.Body != nil:
		return int(*t.Body), nil
	}
	if index := w.bodyIndex(id); index >= 0 {
		return index, nil
	}
	if w.massIndex(id) >= 0 {
		return 0, fmt.Errorf("id %d is a point mass, not a body; to change one, remove it and spawn it again, or use a law", id)
	}
	return 0, fmt.Errorf("no body has id %d", id)
}

func (w *World) bodyIndex(id uint64) int {
	return slices.IndexFunc(w.rigid.Bodies, func(b rigid.Body) bool { return b.ID == id })
}

func (w *World) massIndex(id uint64) int {
	return slices.IndexFunc(w.nbody.Masses, func(m nbody.Mass) bool { return m.ID == id })
}

func (w *World) sourceIndex(id uint64) int {
	return slices.IndexFunc(w.heat.Sources, func(s heat.Source) bool { return s.ID == id })
}

func checkIndex(what string, index uint64, count int) error {
	if index >= uint64(count) {
		return fmt.Errorf("there is no %s %d; the world has %d", what, index, count)
	}
	return nil
}
