package world

import (
	"fmt"
	"slices"

	"worldsim/internal/format/input"
	"worldsim/internal/sim/entity"
	"worldsim/internal/sim/law"
)

// firing is what one event law has to do at the end of a tick.
type firing struct {
	*rule
	rows   int
	values []float64
}

// fireEvents tests every event law before any event is applied. The events follow from the state, so they are not logged.
func (c *court) fireEvents() error {
	var firings []firing
	w, total := c.w, 0
	for i, l := range w.laws {
		if l.Kind != law.Event {
			continue
		}
		c.pullLinks()
		if err := c.assign(l); err != nil {
			return err
		}
		rows := c.latch(&w.laws[i])
		if total += rows * len(l.Templates); total > MaxFired {
			return fmt.Errorf("%s: the laws would fire %d events in one tick; the limit is %d", l.rule, total, MaxFired)
		}
		if rows > 0 && len(l.Templates) > 0 {
			firings = append(firings, firing{l.rule, rows, slices.Clone(c.found.Values)})
		}
		if l.matter == nil {
			if err := c.pushLinks(false); err != nil {
				return err
			}
		}
	}
	for _, f := range firings {
		w.fire(f)
	}
	c.pullLinks()
	return nil
}

// latch remembers where a law's condition holds, and returns for how many rows it has turned true.
// Particles have no ids, so the water counts as one row: the first particle for which it holds.
func (c *court) latch(l *lawInForce) (turned int) {
	holding, turned := c.found.Holding, c.found.Turned
	if l.On.System == law.Fluid && turned > 0 {
		holding, turned = append(holding[:0], 0), 1-min(len(l.held), 1)
	}
	for i := 0; l.matter == nil && i < len(l.held); i++ {
		if t, row := c.w.entities.Find(l.held[i]); t != nil && t.Columns[entity.IdleColumn].Number(row) != 0 {
			holding = append(holding, l.held[i]) // it was not tested
		}
	}
	if slices.Sort(holding); !slices.Equal(holding, l.held) {
		l.held = slices.Clone(holding)
	}
	return turned
}

// fire puts despawns off to the end, because each one copies its table.
func (w *World) fire(f firing) {
	var doomed []uint64
	for row := 0; row < f.rows && !w.run.Abandoned(); row++ {
		for i := range f.Templates {
			t := &f.Templates[i]
			event, err := readFired(input.Trusting(), t, f.values)
			if e, despawns := event.(*despawnEntities); despawns {
				doomed = append(doomed, e.IDs...)
			} else if err == nil {
				err = w.perform(Command{ID: w.reserve(event), Event: event})
			}
			if f.values = f.values[t.Size():]; err != nil {
				w.reportFailure(fmt.Sprintf("events[%d] of %s", i, f.rule), err)
			}
		}
	}
	slices.Sort(doomed)
	doomed = slices.DeleteFunc(slices.Compact(doomed), func(id uint64) bool {
		t, _ := w.entities.Find(id)
		if t == nil {
			w.reportFailure(fmt.Sprintf("a despawn of %s", f.rule), fmt.Errorf("no entity has the id %d", id))
		}
		return t == nil
	})
	_ = w.entities.Despawn(doomed) // each is there, once
}
