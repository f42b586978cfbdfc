package task

import (
	"errors"
	"fmt"
	"math"

	"worldsim/internal/format/input"
	"worldsim/internal/sim/expr"
	"worldsim/internal/world"
)

// Plan is how far to run each rollout, and what to report of it.
type Plan struct {
	Ticks   int              `json:"ticks" required:"true" range:"[1, 1e6]" code:"bad_ticks" doc:"The most that each takes"`
	Until   string           `json:"until" default:"\"false\"" doc:"A condition that ends a rollout, tested after each tick"`
	Measure expr.Assignments `json:"measure" doc:"Names, and expressions to report at the end"`
}

// Outcome is how a rollout ended.
type Outcome struct {
	Ticks    int            `json:"ticks" doc:"That it took"`
	Met      bool           `json:"met" doc:"Whether until ended it"`
	Measures map[string]any `json:"measures" doc:"A number or a list of them, for each name"`
	Failed   string         `json:"failed,omitempty" doc:"Why it stopped short, while the others went on"`
}

// Roll applies events to w and runs it, until the plan ends or w is abandoned. The expressions may name
// what the events make. An error is one of the request, and not of the run.
func (p *Plan) Roll(w *world.World, events world.Events) (out Outcome, err error) {
	if err := w.CheckTick(events); err != nil {
		return out, err
	}
	if _, err := w.Enqueue(events); err != nil {
		return out, err
	}
	failure := w.Flush()
	c := compiler{Task: &Task{Definition: Definition{TicksPerStep: 1}, template: w}, r: &input.Reader{}, used: map[string]bool{}}
	var ending, measuring stage
	until := c.output(&ending, "until", p.Until, "a condition", func(v expr.Value) bool { return v.Kind == expr.Condition })
	measures := make([]output, len(p.Measure))
	for i, m := range p.Measure {
		measures[i] = c.output(&measuring, fmt.Sprintf("measure[%s]", input.Shorten(m.Key)), string(m.Value), "", nil)
	}
	if c.err != nil {
		return out, input.Recode("bad_rollouts", c.err)
	}
	slots, machine := []*slot{{world: w, scratch: make([]float64, c.widest), stream: w.Config().Seed}}, ending.program.NewMachine(1)
	for failure == nil && out.Ticks < p.Ticks && !out.Met {
		if failure = w.Tick(); failure == nil {
			out.Ticks, slots[0].steps = out.Ticks+1, w.Now()
			ending.run(machine, slots)
			met := machine.Column(until.parts[0])[0]
			if out.Met = met > 0; math.IsNaN(met) {
				failure = errors.New("until compared something that is NaN")
			}
		}
	}
	if failure != nil {
		out.Failed = failure.Error()
	}
	machine, out.Measures = measuring.program.NewMachine(1), map[string]any{}
	measuring.run(machine, slots)
	for i, m := range p.Measure {
		var values []world.Number
		for _, part := range measures[i].parts {
			values = append(values, world.Number(machine.Column(part)[0]))
		}
		if out.Measures[m.Key] = values; len(values) == 1 {
			out.Measures[m.Key] = values[0]
		}
	}
	return out, nil
}
