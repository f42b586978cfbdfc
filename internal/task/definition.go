// Package task runs training environments: many copies of one scene, with actions, observations,
// reward, termination and randomisation written as expressions.
//
// The worlds of a task keep no log. An episode is a function of its seed, its number and the
// actions, whichever slot it runs in.
package task

import (
	"worldsim/internal/format/input"
	"worldsim/internal/sim/expr"
)

// Definition is a task as a user writes it.
type Definition struct {
	Scene        string           `json:"scene" required:"true" doc:"WDL. Expressions find its things by their names"`
	ActionLow    []float64        `json:"action_low" required:"true" range:"[1, 4096]" doc:"The least that each number of an action may be"`
	ActionHigh   []float64        `json:"action_high" required:"true" range:"[1, 4096]"`
	Actions      expr.Assignments `json:"actions" required:"true" doc:"What is set before each step"`
	Randomize    expr.Assignments `json:"randomize" doc:"What is set at the start of each episode"`
	Observations []string         `json:"observations" required:"true" range:"[1, 4096]" doc:"Expressions whose numbers are joined"`
	Reward       string           `json:"reward" default:"\"0\"" doc:"A number, after each step"`
	Terminated   string           `json:"terminated" default:"\"false\"" doc:"A condition, after each step"`
	Markers      []string         `json:"markers" range:"[0, 64]" doc:"Points to mark in pictures"`
	MaxSteps     uint64           `json:"max_steps" default:"0" limit:"9e15" doc:"Steps after which an episode is truncated; 0 is never"`
	TicksPerStep int              `json:"ticks_per_step" default:"1" range:"[1, 1000]"`
}

// Validate checks the action's bounds against each other.
func (d *Definition) Validate(r *input.Reader) error {
	if len(d.ActionHigh) != len(d.ActionLow) {
		return r.Failf("action_high", "has %d numbers; it must have as many as action_low, %d", len(d.ActionHigh), len(d.ActionLow))
	}
	for i, low := range d.ActionLow {
		if d.ActionHigh[i] < low {
			return r.Failf("action_high", "has %g at %d; it must be at least action_low's %g", d.ActionHigh[i], i, low)
		}
	}
	return nil
}
