package world

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"worldsim/internal/format/input"
	"worldsim/internal/sim/robot"
)

// Values is numbers for a robot: a list of all of them, or an object that has some by name.
type Values struct {
	all   numbers
	named input.Object[numbers]
}

// numbers is one, or a list.
type numbers []float64

// Read takes either.
func (n *numbers) Read(r *input.Reader, v input.Value) error {
	const largest = 1e15
	if x, isNumber := v.Number(); isNumber {
		*n = numbers{x}
	} else if err := readBounded(r, v, (*[]float64)(n), 1024); err != nil {
		return err
	}
	if i := slices.IndexFunc(*n, func(x float64) bool { return !(math.Abs(x) <= largest) }); i >= 0 {
		return r.Failf("", "has %g; each magnitude must be at most %g", (*n)[i], largest)
	}
	return nil
}

// Read takes either form.
func (v *Values) Read(r *input.Reader, value input.Value) error {
	switch {
	case value.IsObject():
		return r.Decode(value, &v.named)
	case value.IsList():
		return r.Decode(value, &v.all)
	}
	return r.Mistyped(value, "a list of numbers, or an object of them by name")
}

// MarshalJSON writes the form that was read.
func (v Values) MarshalJSON() ([]byte, error) {
	if v.all != nil {
		return json.Marshal(v.all)
	}
	return json.Marshal(v.named)
}

// Schema has both forms.
func (Values) Schema(input.Schemas) input.Schema {
	number := input.Schema{"type": "number"}
	list := input.Schema{"type": "array", "items": number}
	return input.Schema{"oneOf": []input.Schema{list, {"type": "object", "additionalProperties": input.Schema{"oneOf": []input.Schema{number, list}}}}}
}

// layout is where the numbers of each name are among all of one kind.
type layout struct {
	what  string
	size  int
	names func() []string
	find  func(name string) (first, count int)
}

func jointLayout(m *robot.Model, ofPositions bool) layout {
	l := layout{"joint", len(m.Dofs), m.JointNames, func(name string) (int, int) {
		j := m.JointNamed(name)
		if j == nil {
			return -1, 0
		}
		positions, velocities := j.Sizes()
		if ofPositions {
			return j.Q, positions
		}
		return j.Dof, velocities
	}}
	if ofPositions {
		l.size = len(m.Rest)
	}
	return l
}

func actuatorLayout(m *robot.Model) layout {
	return layout{"actuator", len(m.Actuators), m.ActuatorNames, func(name string) (int, int) { return m.ActuatorNamed(name), 1 }}
}

// each gives the place and the value of every number, unless any is wrong. A nil Values has none.
func (v *Values) each(field string, l layout, set func(i int, x float64)) error {
	if v == nil {
		return nil
	}
	if v.all != nil && len(v.all) != l.size {
		return fmt.Errorf("%s has %d numbers; it must have %d, or be an object that has some by the name of their %s", field, len(v.all), l.size, l.what)
	}
	for _, member := range v.named {
		if first, count := l.find(member.Key); first < 0 {
			return fmt.Errorf("%s: %w", field, input.Unknown(l.what, member.Key, l.names()))
		} else if count != len(member.Value) {
			return fmt.Errorf("%s has %d numbers for %q; it must have %d", field, len(member.Value), member.Key, count)
		}
	}
	for i, x := range v.all {
		set(i, x)
	}
	for _, member := range v.named {
		first, _ := l.find(member.Key)
		for i, x := range member.Value {
			set(first+i, x)
		}
	}
	return nil
}

// Positions returns a copy of some with these in place.
func (v *Values) Positions(field string, m *robot.Model, q []float64) ([]float64, error) {
	q = slices.Clone(q)
	if err := v.each(field, jointLayout(m, true), func(i int, x float64) { q[i] = x }); err != nil {
		return nil, err
	}
	if j := m.Normalize(q); j != nil {
		return nil, fmt.Errorf("%s has no rotation for the joint %q; its last four numbers are w, x, y and z, with a length near 1", field, j.Name)
	}
	return q, nil
}

// PerDof returns a number for each velocity, which is zero where none is given.
func (v *Values) PerDof(field string, m *robot.Model) ([]float64, error) {
	list := make([]float64, len(m.Dofs))
	return list, v.each(field, jointLayout(m, false), func(i int, x float64) { list[i] = x })
}
