package world

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"worldsim/internal/format/input"
	"worldsim/internal/sim/law"
	"worldsim/internal/sim/robot"
)

type addLaw struct {
	eventHeader
	creation
	law.Definition
}

func (e *addLaw) review(r *input.Reader, p *prospect) error {
	l, err := p.compileLaw(r, e.Definition, p.components)
	if err != nil {
		return err
	}
	if e.On.System == law.Heat && !p.config.Systems.Heat.Enabled {
		return r.Failf("on", "is heat, and the config's systems.heat.enabled is false; it must be true")
	}
	for _, thing := range l.named {
		if names := p.names(); !names[thing.name] {
			return r.Failf("", "names %s: %v", thing, input.Unknown("name", thing.name, slices.Sorted(maps.Keys(names))))
		}
	}
	for _, names := range l.robotJoints {
		find := func(m *robot.Model) error {
			_, err := m.AxisNamed(names[1])
			return err
		}
		if err := p.tryOnRobot(r, &Target{Name: &names[0]}, find); err != nil {
			return err
		}
	}
	for i := range l.Templates {
		if err := r.Key("events", func() error { return r.Index(i, func() error { return tryTemplate(r, &l.Templates[i], p) }) }); err != nil {
			return err
		}
	}
	return nil
}

// tryTemplate refuses an event that is wrong whichever of a few sets of numbers fills its holes.
func tryTemplate(r *input.Reader, t *law.Template, p *prospect) (first error) {
	for _, guess := range [...]struct{ start, rise float64 }{{1, 0}, {1, 1}, {0.1, 0}} {
		values := make([]float64, t.Size())
		for i := range values {
			values[i] = guess.start + float64(guess.rise*float64(i))
		}
		trial := r.Beside(p.hasMaterial)
		event, err := readFired(trial, t, values)
		if e, ok := event.(reviewed); ok && err == nil {
			err = e.review(trial, p)
		}
		if first = cmp.Or(first, err); err == nil {
			return nil
		}
	}
	return first
}

func readFired(r *input.Reader, t *law.Template, values []float64) (Event, error) {
	v, err := t.Fill(values)
	if err != nil {
		return nil, err
	}
	event, err := ReadEvent(r, v)
	if err != nil {
		return nil, err
	}
	if warnings := r.Warnings.Slips(); len(warnings) > 0 {
		return nil, input.Errorf("", "%s", warnings[0])
	}
	switch event.(type) {
	case *addLaw, *defineComponent, *defineMaterial:
		return nil, r.Failf("type", "is %s; a law may fire any event but one that defines a law, a component or a material", event.header().Type)
	}
	if event.header().Tick != nil {
		return nil, r.Failf("tick", "is given; a law's events apply at the end of the tick in which it fires")
	}
	return event, nil
}

func (e *addLaw) apply(w *World, id uint64) error {
	if len(w.laws) >= MaxLaws {
		return fmt.Errorf("the world has %d laws, which is the limit", MaxLaws)
	}
	return w.enact(&input.Reader{}, lawRow{ID: id, Name: e.Name, Law: e.Definition})
}

type setLaw struct {
	eventHeader
	Target Target     `json:"target" required:"true"`
	Params law.Params `json:"params,omitempty" doc:"New values for some of its parameters"`
	Seed   *uint64    `json:"seed,omitempty" limit:"9e15"`
}

// review can tell only where the law is in force, and no other is on its way.
func (e *setLaw) review(r *input.Reader, p *prospect) error {
	id, _ := p.id(&e.Target)
	for event := range p.coming {
		if _, adds := event.(*addLaw); adds {
			return nil
		}
	}
	if i := p.lawIndex(id); i >= 0 {
		for _, param := range e.Params {
			if known := p.laws[i].Params; known.Index(param.Key) < 0 {
				return r.Failf("params", "is wrong: %v", input.Unknown("parameter", param.Key, known.Keys()))
			}
		}
	}
	return nil
}

func (e *setLaw) apply(w *World, _ uint64) error {
	id, err := w.id(&e.Target)
	if err != nil {
		return err
	}
	if w.lawIndex(id) < 0 {
		return fmt.Errorf("no law has id %d", id)
	}
	row := w.laws[w.lawIndex(id)].row()
	row.Law.Params, row.Law.Seed = slices.Clone(row.Law.Params), cmp.Or(e.Seed, row.Law.Seed)
	for _, param := range e.Params {
		i := row.Law.Params.Index(param.Key)
		if i < 0 {
			return input.Unknown("parameter", param.Key, row.Law.Params.Keys())
		}
		row.Law.Params[i] = param
	}
	return w.enact(&input.Reader{}, row)
}

// FirstGoverning returns the type of the first event that changes a world's laws or the shape of its entities, or "".
func (w *World) FirstGoverning(events Events) string {
	for _, event := range events {
		switch e := event.(type) {
		case *addLaw, *setLaw, *attachBoard, *callBoard, *addComponents, *removeComponents:
			return e.header().Type
		case *remove:
			if id, _ := w.id(&e.Target); w.lawIndex(id) >= 0 {
				return "removing a law"
			}
		}
	}
	return ""
}
