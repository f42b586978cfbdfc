package world

import (
	"slices"
	"strings"

	"worldsim/internal/format/input"
	"worldsim/internal/sim/entity"
)

// reviewed is an event that can be checked only against what a world has defined.
type reviewed interface {
	review(r *input.Reader, p *prospect) error
}

// prospect is what a world will have defined once its queue and some more events are applied.
type prospect struct {
	*World
	joining    Events
	components entity.Components
	newIDs     uint64 // of entities
	allNames   map[string]bool
	grids      *gridProspect // nil until it is needed
}

// coming yields the events of the queue, and then the rest.
func (p *prospect) coming(yield func(Event) bool) {
	for _, c := range p.queue.waiting {
		if !yield(c.Event) {
			return
		}
	}
	slices.Values(p.joining)(yield)
}

func (p *prospect) names() map[string]bool {
	if p.allNames == nil {
		p.allNames = map[string]bool{}
		for _, l := range p.World.names.labels {
			p.allNames[l.Name] = true
		}
		for event := range p.coming {
			p.allNames[nameOf(event)] = true
			if e, hasLinks := event.(*spawnRobot); hasLinks {
				for _, name := range e.linkNames() {
					p.allNames[name] = true
				}
			}
		}
		delete(p.allNames, "")
	}
	return p.allNames
}

func (p *prospect) hasMaterial(name string) bool {
	for event := range p.coming {
		if e, defines := event.(*defineMaterial); defines && strings.EqualFold(e.Name, name) {
			return true
		}
	}
	return p.findMaterial(name) >= 0
}

// HasMaterial reports whether a material is defined, or waits in the queue to be.
func (w *World) HasMaterial(name string) bool { return (&prospect{World: w}).hasMaterial(name) }

// ComponentsToCome returns those that are defined, or wait in the queue to be.
func (w *World) ComponentsToCome() entity.Components {
	components := w.entities.Components
	for _, c := range w.queue.waiting {
		if e, defines := c.Event.(*defineComponent); defines {
			components, _ = components.Define(&e.Component) // if it fails, it will then too
		}
	}
	return components
}

func (w *World) prospectWith(joining Events) *prospect {
	return &prospect{World: w, joining: joining, components: w.ComponentsToCome().With(bodyLink)}
}

// Review is the part of Admit that checks an event against what is defined. Its error names the reader's field.
func (w *World) Review(r *input.Reader, event Event) error {
	if !needsReview(event) {
		return nil
	}
	return w.prospectWith(Events{event}).check(r, event)
}

func needsReview(event Event) bool {
	switch event.(type) {
	case reviewed, gridEvent:
		return true
	}
	return false
}

func (p *prospect) check(r *input.Reader, event Event) error {
	if e, isOfGrid := event.(gridEvent); isOfGrid {
		return p.reviewGrid(r, e)
	}
	return event.(reviewed).review(r, p)
}

// review refuses events that use a component or a name that there will not be, or a law that does not compile.
func (w *World) review(events Events) error {
	if !slices.ContainsFunc(events, needsReview) {
		return nil
	}
	var r input.Reader
	p := w.prospectWith(events)
	for i, event := range events {
		if needsReview(event) {
			if err := r.Key("events", func() error { return r.Index(i, func() error { return p.check(&r, event) }) }); err != nil {
				return input.DefaultCode("bad_events", err)
			}
		}
	}
	return nil
}
