package task

import (
	"fmt"
	"slices"

	"worldsim/internal/num"
	"worldsim/internal/sim/expr"
	"worldsim/internal/world"
)

// stage is the expressions that run together at one point of a step.
type stage struct {
	name     string
	serial   uint64 // sets its random numbers apart from those of other stages
	program  expr.Program
	bindings []*binding
}

// binding is a property or a variable that a stage uses.
type binding struct {
	world.Property
	offset   int             // of a variable, in a slot's memory
	inputs   []expr.Register // its value before the stage
	latest   []expr.Register // and after the assignments compiled so far
	assigned bool
}

func (b *binding) isVariable() bool { return b.Read == nil }

func (b *binding) room(s *slot) []float64 {
	if b.isVariable() {
		return s.memory[b.offset:][:b.Size]
	}
	return s.scratch[:b.Size]
}

// output is an expression whose value the caller takes.
type output struct {
	field string
	parts []expr.Register
}

// run gathers the inputs of some slots, computes, and makes the assignments. A slot whose
// assignment is refused is marked as failed.
func (s *stage) run(m *expr.Machine, slots []*slot) {
	if len(slots) == 0 {
		return
	}
	for lane, slot := range slots {
		m.Seeds[lane] = num.Mix(num.Mix(slot.stream, slot.steps), s.serial)
	}
	for _, b := range s.bindings {
		for lane, slot := range slots {
			values := b.room(slot)
			if !b.isVariable() {
				b.Read(slot.world, values)
			}
			for i, r := range b.inputs {
				m.Column(r)[lane] = values[i]
			}
		}
	}
	m.Run(len(slots))
	for _, b := range s.bindings {
		for lane := 0; b.assigned && lane < len(slots); lane++ {
			if err := b.store(m, lane, slots[lane]); err != nil {
				slots[lane].fail(fmt.Errorf("%s: %w", s.name, err))
			}
		}
	}
}

func (b *binding) store(m *expr.Machine, lane int, slot *slot) error {
	values, inRange := b.room(slot), true
	for i, r := range b.latest {
		values[i] = m.Column(r)[lane]
		inRange = inRange && values[i] >= b.Low && values[i] <= b.High
	}
	switch {
	case !inRange:
		return fmt.Errorf("%s would be %v; each number must be from %g to %g", b.Name, slices.Clone(values[:min(len(values), 8)]), b.Low, b.High)
	case b.isVariable():
		return nil
	}
	if err := b.Write(slot.world, values); err != nil {
		return fmt.Errorf("%s cannot be %v: %w", b.Name, slices.Clone(values), err)
	}
	return nil
}
