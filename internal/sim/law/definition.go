// Package law runs users' rules over the rows of a system, a column at a time. A law is expressions,
// or Go code that a program has registered. Each row is worked out alone, so threads change no result.
package law

import (
	"encoding/json"
	"slices"

	"worldsim/internal/format/input"
	"worldsim/internal/sim/expr"
)

// The kinds of law.
const (
	Force      = "force"
	Flux       = "flux"
	Constraint = "constraint"
	Event      = "event"
	Update     = "update"
)

// Definition is a law as a user writes it.
type Definition struct {
	Kind     string           `json:"kind" required:"true" enum:"force flux constraint event update"`
	On       On               `json:"on"`
	Where    expr.Source      `json:"where,omitempty" doc:"A condition that picks the rows. An event law acts when it turns true"`
	Set      expr.Assignments `json:"set,omitempty" doc:"Columns and their expressions. Each sees the results of those before it"`
	Params   Params           `json:"params,omitempty" doc:"Numbers and vectors that the expressions may name"`
	Priority float64          `json:"priority" default:"10" limit:"1e9" doc:"Lower runs first; then the older"`
	Events   []input.Raw      `json:"events,omitempty" range:"[0, 64]" doc:"What an event law fires for each row. A string that starts with $ is an expression"`
	Compiled string           `json:"compiled,omitempty" range:"[0, 256]" doc:"In place of set, the name of a law that a Go program has registered"`
	Seed     *uint64          `json:"seed,omitempty" limit:"9e15" doc:"Of its random numbers; from the world's seed and the law's name if absent"`
}

// On is the name of a system, or else the components that an entity must have.
type On struct {
	System     string
	Components []string
}

// The systems. World has one row and no column.
const (
	Bodies = "bodies"
	Fluid  = "fluid"
	NBody  = "nbody"
	Heat   = "heat"
	World  = "world"
)

var systems = []string{Bodies, Fluid, NBody, Heat, World}

// Read takes a word or a list.
func (o *On) Read(r *input.Reader, v input.Value) error {
	if o.System, _ = v.Text(); slices.Contains(systems, o.System) {
		return nil
	}
	if !v.IsList() {
		return r.Mistyped(v, "bodies, fluid, nbody, heat, world, or a list of components")
	}
	return r.Decode(v, &o.Components)
}

// MarshalJSON writes what Read takes.
func (o On) MarshalJSON() ([]byte, error) {
	if o.System != "" {
		return json.Marshal(o.System)
	}
	return json.Marshal(append([]string{}, o.Components...))
}

// Schema allows both forms.
func (On) Schema(input.Schemas) input.Schema {
	return input.Schema{"oneOf": []input.Schema{{"type": "string", "enum": systems}, {"type": "array", "items": input.Schema{"type": "string"}}}}
}

// Numbers is a number or a vector.
type Numbers []float64

// Read takes a number, a condition, or a list of numbers.
func (n *Numbers) Read(r *input.Reader, v input.Value) error {
	_, isNumber := v.Number()
	switch {
	case v.Raw() == "true" || v.Raw() == "false":
		*n = Numbers{map[string]float64{"true": 1}[v.Raw()]}
		return nil
	case isNumber:
		*n = Numbers{0}
		return r.Decode(v, &(*n)[0])
	case v.Len() == 0 || v.Len() > expr.MaxVector:
		return r.Failf("", "is %s; it must be a number, or a list of 1 to %d", v, expr.MaxVector)
	}
	return r.Decode(v, (*[]float64)(n))
}

// MarshalJSON writes one number bare.
func (n Numbers) MarshalJSON() ([]byte, error) {
	if len(n) == 1 {
		return json.Marshal(n[0])
	}
	return json.Marshal([]float64(n))
}

// Schema allows both forms.
func (Numbers) Schema(input.Schemas) input.Schema {
	return input.Schema{"type": []string{"number", "array"}, "items": input.Schema{"type": "number"}}
}

// Params is names and their values.
type Params = input.Object[Numbers]

const mostAssignments = 256

// Validate checks all that needs no compiler.
func (d *Definition) Validate(r *input.Reader) error {
	if d.On.System == "" && d.On.Components == nil {
		if d.On.System = World; d.Kind != Event {
			return r.Failf("on", "is missing; it must be bodies, fluid, nbody, heat, or a list of components")
		}
	}
	switch {
	case d.Kind == Event && d.Where == "":
		return r.Failf("where", "is missing; an event law needs the condition that sets it off")
	case d.Kind != Event && len(d.Events) > 0:
		return r.Failf("events", "is given, and kind is %q; only the kind event fires them", d.Kind)
	case len(d.Set) > mostAssignments:
		return r.Failf("set", "has %d keys; the limit is %d", len(d.Set), mostAssignments)
	case d.Compiled != "" && len(d.Set) > 0:
		return r.Failf("set", "is given with compiled; a law has one or the other")
	case d.Compiled == "" && len(d.Set)+len(d.Events) == 0:
		return r.Failf("set", "is missing or empty; it must have a column and its expression, or an event law must have events")
	}
	return expr.CheckNames(r, "params", d.Params)
}
