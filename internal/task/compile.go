package task

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"

	"worldsim/internal/format/input"
	"worldsim/internal/num"
	"worldsim/internal/sim/expr"
	"worldsim/internal/wdl"
	"worldsim/internal/world"
)

// Task is a compiled Definition. It never changes, so any number of batches may share it.
type Task struct {
	Definition
	// Adjustments is how the scene differs from what it asks for, such as water that was coarsened.
	Adjustments []string
	template    *world.World

	randomize, act, observe, mark stage
	observations, markers         []output
	reward, terminated            output
	variables                     []variable // the first is the action
	memorySize                    int
	widest                        int // of the properties
}

// variable is numbers that a slot keeps for an episode. They start as zeros.
type variable struct {
	name         string
	kind         expr.Kind
	offset, size int
}

// Compile builds the scene and checks every expression against it.
func Compile(r *input.Reader, d Definition, pool *num.Pool) (*Task, error) {
	t := &Task{Definition: d}
	if err := t.buildTemplate(pool); err != nil {
		return nil, input.DefaultCode("bad_task", input.Prefix(r.Path("scene")+": ", err))
	}
	t.declare("action", expr.Numbers, len(d.ActionLow))
	t.randomize.name, t.act.name, t.act.serial, t.observe.serial = "randomize", "actions", 1, 2
	c := compiler{Task: t, r: r, used: map[string]bool{}}
	c.assignAll(&t.randomize, d.Randomize)
	c.assignAll(&t.act, d.Actions)
	for i, text := range d.Observations {
		t.observations = append(t.observations, c.output(&t.observe, fmt.Sprintf("observations[%d]", i), text, "", nil))
	}
	t.reward = c.output(&t.observe, "reward", d.Reward, "one number", func(v expr.Value) bool { return len(v.Parts) == 1 })
	t.terminated = c.output(&t.observe, "terminated", d.Terminated, "a condition", func(v expr.Value) bool { return v.Kind == expr.Condition })
	for i, text := range d.Markers {
		t.markers = append(t.markers, c.output(&t.mark, fmt.Sprintf("markers[%d]", i), text, "a vector of 3", func(v expr.Value) bool { return len(v.Parts) == 3 }))
	}
	for _, v := range t.variables[1:] {
		if !c.used[v.name] && c.err == nil {
			c.err = r.Failf("", `sets %q, which is not a property and which no expression reads; a property is like gravity or body("ball").force`, input.Shorten(v.name))
		}
	}
	if c.err != nil {
		return nil, input.Recode("bad_task", c.err)
	}
	return t, nil
}

// buildTemplate refuses a scene whose events fail, or that has anything ignored, because every
// episode would be wrong.
func (t *Task) buildTemplate(pool *num.Pool) error {
	var r input.Reader
	scene, err := wdl.Parse(&r, []byte(t.Scene))
	if err != nil {
		return err
	}
	if warnings := r.Warnings.Slips(); warnings != nil {
		return input.Errorf("bad_task", "a task's scene may have no warning, and has: %s", warnings[0])
	}
	if t.template, err = scene.Build(pool); err != nil {
		return err
	}
	if err := errors.Join(t.template.CheckTick(nil), t.template.Flush()); err != nil {
		return err
	}
	if failures := t.template.EventErrors(); len(failures) > 0 {
		return input.Errorf("bad_task", "%s", failures[0])
	}
	notices := t.template.TakeNotices()
	t.Adjustments = append(r.Warnings.List(), notices.All.List()...)
	return nil
}

// ObservationSize returns how many numbers an observation has.
func (t *Task) ObservationSize() (size int) {
	for _, o := range t.observations {
		size += len(o.parts)
	}
	return size
}

// StepTime returns the simulated seconds in a step.
func (t *Task) StepTime() float64 { return t.template.DT() * float64(t.TicksPerStep) }

// Footprint returns a rough count of the bytes that one slot takes.
func (t *Task) Footprint() int {
	registers := t.randomize.program.Len() + t.act.program.Len() + t.observe.program.Len()
	return t.template.Footprint() + 8*(registers+t.memorySize+2*t.ObservationSize())
}

func (t *Task) declare(name string, kind expr.Kind, size int) {
	t.variables = append(t.variables, variable{name, kind, t.memorySize, size})
	t.memorySize += size
}

// compiler keeps the first error, and does nothing after it.
type compiler struct {
	*Task
	r    *input.Reader
	err  error
	used map[string]bool // the names that some expression reads
}

func (c *compiler) failf(field, text string, format string, args ...any) {
	if c.err == nil {
		c.err = fmt.Errorf("%s is %q: %s", c.r.Path(field), input.Shorten(text), fmt.Sprintf(format, args...))
	}
}

// bind returns the stage's binding of a property, which it makes on first use.
func (s *stage) bind(property world.Property, offset int) *binding {
	i := slices.IndexFunc(s.bindings, func(b *binding) bool { return b.Name == property.Name })
	if i < 0 {
		inputs := s.program.Inputs(property.Size)
		i, s.bindings = len(s.bindings), append(s.bindings, &binding{Property: property, offset: offset, inputs: inputs, latest: slices.Clone(inputs)})
	}
	return s.bindings[i]
}

// compile gives each property and variable the registers that pick chooses.
func (c *compiler) compile(s *stage, field, text string, pick func(*binding) []expr.Register) expr.Value {
	if c.err != nil {
		return expr.Value{}
	}
	scope := c.template.Scope(&s.program, uint64(c.TicksPerStep), func(p world.Property) expr.Value {
		if c.widest = max(c.widest, p.Size); p.Passing && s != &c.act {
			c.failf(field, text, "%s exists only within actions; to keep it, set a variable there", p.Name)
		}
		return expr.Vector(slices.Clone(pick(s.bind(p, 0)))...)
	})
	for _, v := range c.variables {
		scope[v.name] = func() expr.Value {
			b := s.bind(world.Property{Name: v.name, Size: v.size, Low: -math.MaxFloat64, High: math.MaxFloat64}, v.offset)
			return expr.Value{Kind: v.kind, Parts: slices.Clone(pick(b))}
		}
	}
	value, err := s.program.Compile(text, scope)
	if err != nil {
		c.failf(field, text, "%v", err)
	}
	return value
}

// latest is how an expression reads.
func (c *compiler) latest(b *binding) []expr.Register {
	c.used[b.Name] = true
	return b.latest
}

func (c *compiler) output(s *stage, field, text, wanted string, fits func(expr.Value) bool) output {
	value := c.compile(s, field, text, c.latest)
	if fits != nil && !fits(value) {
		c.failf(field, text, "it must give %s, and gives %s", wanted, value)
	}
	return output{field, value.Parts}
}

var variableName = regexp.MustCompile(`^[\pL_][\pL\pN_]*$`)

// mostVariables bounds the numbers that a slot keeps.
const mostVariables = 1 << 14

func (c *compiler) assignAll(s *stage, assignments expr.Assignments) {
	for _, a := range assignments {
		field := fmt.Sprintf("%s[%s]", s.name, a.Key)
		value := c.compile(s, field, string(a.Value), c.latest)
		if c.err == nil && c.isNewVariable(a.Key) {
			if c.declare(a.Key, value.Kind, len(value.Parts)); c.memorySize > mostVariables {
				c.failf(field, string(a.Value), "the variables would hold over %d numbers, which is the limit", mostVariables)
			}
		}
		target := c.compile(s, s.name+" has a key that", a.Key, func(b *binding) []expr.Register { return b.inputs })
		if len(value.Parts) != len(target.Parts) || target.Kind == expr.Condition && value.Kind != expr.Condition {
			c.failf(field, string(a.Value), "it must give %s, and gives %s", target, value)
		}
		for i := 0; c.err == nil && i < len(target.Parts); i++ {
			if !s.assign(target.Parts[i], value.Parts[i]) {
				c.failf(s.name+" has a key that", a.Key, `it cannot be set; a key is a new name, or a property such as body("ball").vel or a part of one`)
			}
		}
	}
}

func (c *compiler) isNewVariable(name string) bool {
	if !variableName.MatchString(name) || slices.ContainsFunc(c.variables, func(v variable) bool { return v.name == name }) {
		return false
	}
	return c.template.Scope(nil, 0, nil)[name] == nil
}

// assign reports whether target is the input of something that can be set.
func (s *stage) assign(target, value expr.Register) bool {
	for _, b := range s.bindings {
		if i := slices.Index(b.inputs, target); i >= 0 && (b.isVariable() || b.Write != nil) {
			b.latest[i], b.assigned = value, true
			return true
		}
	}
	return false
}
