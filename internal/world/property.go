package world

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"worldsim/internal/format/input"
	"worldsim/internal/num"
	"worldsim/internal/sim/expr"
	"worldsim/internal/sim/fluid"
	"worldsim/internal/sim/heat"
	"worldsim/internal/sim/nbody"
	"worldsim/internal/sim/rigid"
)

// Property is some numbers of a world that expressions can name. It applies to the world that
// it came from and to any copy of it. That of a thing which has been removed reads as NaN.
type Property struct {
	Name string // as it is written: body("ball").pos
	Size int
	Read func(w *World, into []float64)
	// Write is nil if the property cannot be set. It takes values from Low to High. It bypasses
	// the log, so it is only for worlds that are never replayed.
	Write     func(w *World, from []float64) error
	Low, High float64
	// Passing is true of an input, such as a force. It reads as zero, and adds to any that events apply.
	Passing bool
}

// attribute is a Property of each thing of one kind.
type attribute[T any] struct {
	name      string
	size      int
	low, high float64
	read      func(w *World, thing *T, into []float64) // nil if it is Passing
	write     func(w *World, thing *T, index int, from []float64) error
}

func put(into []float64, v num.Vec3) { into[0], into[1], into[2] = v.X, v.Y, v.Z }

func vec(from []float64) num.Vec3 { return num.V(from[0], from[1], from[2]) }

// A setter runs once its attribute has been written, and may refuse the result.
type setter[T any] func(w *World, thing *T, index int) error

func vectorAttribute[T any](name string, limit float64, field func(*T) *num.Vec3, then setter[T]) attribute[T] {
	return attribute[T]{
		name, 3, -limit, limit, func(_ *World, t *T, into []float64) { put(into, *field(t)) },
		func(w *World, t *T, i int, from []float64) error { *field(t) = vec(from); return then(w, t, i) },
	}
}

func scalarAttribute[T any](name string, low, high float64, field func(*T) *float64, then setter[T]) attribute[T] {
	return attribute[T]{
		name, 1, low, high, func(_ *World, t *T, into []float64) { into[0] = *field(t) },
		func(w *World, t *T, i int, from []float64) error { *field(t) = from[0]; return then(w, t, i) },
	}
}

func moveBody(w *World, b *rigid.Body, index int) error {
	if b.Robot != 0 {
		return errLink
	}
	return disturbBody(w, b, index)
}

func disturbBody(w *World, b *rigid.Body, index int) error {
	if b.Motion == rigid.Static && (b.Vel != num.Vec3{} || b.Spin != num.Vec3{}) {
		return errors.New("the body is static, so it must stay zero")
	}
	w.rigid.Disturb(index)
	return nil
}

// bodyAttributes has forces last for a number of ticks.
func bodyAttributes(forceTicks uint64) []attribute[rigid.Body] {
	type body = rigid.Body
	coefficient := func(name string, high float64, field func(*body) *float64, fallback func(*RigidConfig) float64) attribute[body] {
		a := scalarAttribute(name, 0, high, field, disturbBody)
		a.read = func(w *World, b *body, into []float64) {
			if into[0] = *field(b); into[0] == rigid.Unset {
				into[0] = fallback(&w.config.Systems.Rigid)
			}
		}
		return a
	}
	return []attribute[body]{
		vectorAttribute("pos", 1e9, func(b *body) *num.Vec3 { return &b.Pos }, moveBody),
		vectorAttribute("vel", 1e6, func(b *body) *num.Vec3 { return &b.Vel }, moveBody),
		vectorAttribute("angvel", 1e4, func(b *body) *num.Vec3 { return &b.Spin }, moveBody),
		scalarAttribute("mass", lightestBody, 1e15, func(b *body) *float64 { return &b.Mass }, disturbBody),
		coefficient("friction", 10, func(b *body) *float64 { return &b.Friction }, func(c *RigidConfig) float64 { return c.Friction }),
		coefficient("restitution", 1, func(b *body) *float64 { return &b.Restitution }, func(c *RigidConfig) float64 { return c.Restitution }),
		scalarAttribute("temperature", 0, 1e6, func(b *body) *float64 { return &b.Temperature }, func(*World, *body, int) error { return nil }),
		{name: "contact_force", size: 3, read: readContactForce},
		{"quat", 4, -1e6, 1e6, readQuat, writeQuat},
		{"force", 3, -1e15, 1e15, nil, func(w *World, b *body, index int, from []float64) error {
			if b.Motion != rigid.Dynamic {
				return errors.New("the body is not dynamic, so no force moves it")
			}
			if force := vec(from); force != (num.Vec3{}) {
				w.rigid.Forces = append(w.rigid.Forces, rigid.Force{Body: int32(index), Force: force, Remaining: forceTicks})
			}
			return nil
		}},
	}
}

func readQuat(_ *World, b *rigid.Body, into []float64) {
	into[0], into[1], into[2], into[3] = b.Rot.X, b.Rot.Y, b.Rot.Z, b.Rot.W
}

func writeQuat(w *World, b *rigid.Body, index int, from []float64) error {
	q := num.Quat{X: from[0], Y: from[1], Z: from[2], W: from[3]}
	if q.Len() < 1e-6 {
		return errors.New("a rotation is [x, y, z, w] with a length near 1")
	}
	b.Rot = q.Unit()
	return moveBody(w, b, index)
}

func massAttributes() []attribute[nbody.Mass] {
	disturb := func(w *World, _ *nbody.Mass, _ int) error { w.nbody.Disturb(); return nil }
	return []attribute[nbody.Mass]{
		vectorAttribute("pos", 1e30, func(m *nbody.Mass) *num.Vec3 { return &m.Pos }, disturb),
		vectorAttribute("vel", 1e12, func(m *nbody.Mass) *num.Vec3 { return &m.Vel }, func(*World, *nbody.Mass, int) error { return nil }),
		scalarAttribute("mass", 1e-30, 1e60, func(m *nbody.Mass) *float64 { return &m.Mass }, disturb),
	}
}

func sourceAttributes() []attribute[heat.Source] {
	accept := func(*World, *heat.Source, int) error { return nil }
	return []attribute[heat.Source]{
		vectorAttribute("pos", 1e30, func(s *heat.Source) *num.Vec3 { return &s.Pos }, accept),
		scalarAttribute("power_watts", -1e15, 1e15, func(s *heat.Source) *float64 { return &s.Power }, accept),
	}
}

// family is the things of one kind, such as bodies.
type family[T any] struct {
	function   string // that finds one by name
	rows       func(w *World) []T
	id         func(*T) uint64
	attributes []attribute[T]
}

// find returns the index of a thing, which is at hint unless something has been removed, or −1.
func (f *family[T]) find(rows []T, id uint64, hint int) int {
	if hint < len(rows) && f.id(&rows[hint]) == id {
		return hint
	}
	for i := range rows {
		if f.id(&rows[i]) == id {
			return i
		}
	}
	return -1
}

func (f *family[T]) property(a attribute[T], name string, id uint64, hint int) Property {
	p := Property{
		Name: fmt.Sprintf("%s(%q).%s", f.function, name, a.name), Size: a.size, Low: a.low, High: a.high, Passing: a.read == nil,
		Read: func(w *World, into []float64) {
			if a.read == nil {
				clear(into)
				return
			}
			rows := f.rows(w)
			if i := f.find(rows, id, hint); i >= 0 {
				a.read(w, &rows[i], into)
				return
			}
			for i := range into {
				into[i] = math.NaN()
			}
		},
		Write: func(w *World, from []float64) error {
			rows := f.rows(w)
			if i := f.find(rows, id, hint); i >= 0 {
				return a.write(w, &rows[i], i, from)
			}
			return errors.New("it has been removed")
		},
	}
	if a.write == nil {
		p.Write = nil
	}
	return p
}

// callable returns the function that takes a name, and gives a thing with some members.
func (f *family[T]) callable(membersOf func(name string) (expr.Scope, error)) func() expr.Value {
	return partNamed(f.function, func(name string) (expr.Value, error) {
		members, err := membersOf(name)
		return expr.Value{Kind: expr.Thing, Text: "a " + f.function, Members: members}, err
	})
}

func (f family[T]) addTo(scope expr.Scope, w *World, bind func(Property) expr.Value) {
	scope[f.function] = f.callable(func(name string) (expr.Scope, error) {
		id := w.names.id(name)
		index := f.find(f.rows(w), id, 0)
		if index < 0 {
			return nil, input.Unknown(f.function, name, f.names(w))
		}
		members := expr.Scope{}
		for _, a := range f.attributes {
			members[a.name] = func() expr.Value { return bind(f.property(a, name, id, index)) }
		}
		return members, nil
	})
}

// anyFamily is a family of whatever kind.
type anyFamily interface {
	addTo(scope expr.Scope, w *World, bind func(Property) expr.Value)
	addToLaw(scope expr.Scope, l *rule, bind func(Property) expr.Value)
}

func families(forceTicks uint64) []anyFamily {
	return []anyFamily{
		family[rigid.Body]{"body", (*World).Bodies, func(b *rigid.Body) uint64 { return b.ID }, bodyAttributes(forceTicks)},
		family[rigid.Joint]{"joint", func(w *World) []rigid.Joint { return w.rigid.Joints }, func(j *rigid.Joint) uint64 { return j.ID }, jointAttributes()},
		family[nbody.Mass]{"point_mass", (*World).PointMasses, func(m *nbody.Mass) uint64 { return m.ID }, massAttributes()},
		family[heat.Source]{"heat_source", (*World).HeatSources, func(s *heat.Source) uint64 { return s.ID }, sourceAttributes()},
		family[fluid.Port]{"source", (*World).Ports, func(p *fluid.Port) uint64 { return p.ID }, portAttributes()},
		vehicleFamily(),
	}
}

func (f *family[T]) names(w *World) (names []string) {
	rows, ids := f.rows(w), map[uint64]bool{}
	for i := range rows {
		ids[f.id(&rows[i])] = true
	}
	for _, l := range w.names.labels {
		if ids[l.ID] {
			names = append(names, l.Name)
		}
	}
	slices.Sort(names)
	return names
}

// Scope returns the names by which expressions reach this world. Each use of a property calls
// bind for its value. A force that is written lasts for forceTicks.
func (w *World) Scope(program *expr.Program, forceTicks uint64, bind func(Property) expr.Value) expr.Scope {
	scope := expr.Scope{
		"time": func() expr.Value {
			return bind(Property{Name: "time", Size: 1, Read: func(w *World, into []float64) { into[0] = w.time }})
		},
		"gravity": func() expr.Value {
			return bind(Property{
				Name: "gravity", Size: 3, Low: -1e6, High: 1e6,
				Read:  func(w *World, into []float64) { put(into, w.config.Gravity) },
				Write: func(w *World, from []float64) error { return (&setGravity{G: vec(from)}).apply(w, 0) },
			})
		},
		"temperature": expr.Callable(func(args []expr.Value) (expr.Value, error) {
			point, fixed := fixedPoint(program, args)
			if !fixed {
				return expr.Value{}, errors.New("it takes one fixed point, as in temperature([0, 1, 0])")
			}
			read := func(w *World, into []float64) { into[0] = w.Temperature(point) }
			return bind(Property{Name: fmt.Sprintf("temperature([%g, %g, %g])", point.X, point.Y, point.Z), Size: 1, Read: read}), nil
		}),
	}
	for _, f := range families(forceTicks) {
		f.addTo(scope, w, bind)
	}
	w.addRobotsTo(scope, bind)
	if w.grid != nil {
		scope["grid"] = func() expr.Value { return gridThing(bind) }
	}
	return scope
}

func fixedPoint(program *expr.Program, args []expr.Value) (point num.Vec3, fixed bool) {
	if len(args) != 1 || len(args[0].Parts) != 3 {
		return point, false
	}
	for axis, part := range args[0].Parts {
		x, isConstant := program.Constant(part)
		if !isConstant || !num.Finite(x) {
			return point, false
		}
		point = point.With(axis, x)
	}
	return point, true
}
