package law

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"worldsim/internal/format/input"
	"worldsim/internal/num"
	"worldsim/internal/sim/expr"
)

// binding is a column and the register that holds it.
type binding struct {
	column   int
	register expr.Register
}

// Law is a definition that has been compiled. It never changes, so worlds share it.
type Law struct {
	Templates []Template

	program         expr.Program
	columns         []Column
	inputs, outputs []binding
	uniforms        []expr.Register
	where           []expr.Register // one, or none
	holes           []expr.Register // of all the templates
	isRandom        bool

	native              *Native
	nativeIn, nativeOut []expr.Register
}

// Cost returns about how many operations a row takes.
func (l *Law) Cost() int {
	if l.native != nil {
		return l.program.Len() + l.native.Cost
	}
	return l.program.Len()
}

// Sets yields the columns that the law writes.
func (l *Law) Sets(yield func(column int) bool) {
	for _, b := range l.outputs {
		if !yield(b.column) {
			return
		}
	}
}

// Reads yields the columns that the law reads.
func (l *Law) Reads(yield func(column int) bool) {
	for _, b := range l.inputs {
		if !yield(b.column) {
			return
		}
	}
}

type compiler struct {
	*Law
	r       *input.Reader
	scope   expr.Scope
	targets map[string][]int
	latest  map[int]expr.Register // after the assignments so far
}

// Compile returns the law of a definition. Its errors name the field, within the reader's.
func Compile(r *input.Reader, d *Definition, subject *Subject, library Library) (*Law, error) {
	c := &compiler{Law: &Law{columns: subject.Columns}, r: r, targets: map[string][]int{}, latest: map[int]expr.Register{}}
	c.declare(d, subject)
	if d.Where != "" {
		where, err := c.compile("where", string(d.Where))
		if err == nil && where.Kind != expr.Condition {
			err = r.Failf("where", "is %q, which gives %s; it must give a condition, such as py < 1", input.Shorten(string(d.Where)), where)
		}
		if err != nil {
			return nil, err
		}
		c.where = where.Parts
	}
	for _, a := range d.Set {
		if err := r.Key("set", func() error { return c.assign(d, a.Key, string(a.Value)) }); err != nil {
			return nil, err
		}
	}
	if err := c.link(d, library); err != nil {
		return nil, err
	}
	for i, text := range d.Events {
		if err := r.Key("events", func() error { return r.Index(i, func() error { return c.addTemplate(text) }) }); err != nil {
			return nil, err
		}
	}
	c.isRandom = c.program.IsRandom()
	return c.Law, nil
}

// declare lets a column hide a name from outside, and a parameter hide either.
func (c *compiler) declare(d *Definition, subject *Subject) {
	c.scope = subject.Outside(&c.program, func(size int) expr.Value {
		parts := c.program.Inputs(size)
		c.uniforms = append(c.uniforms, parts...)
		return expr.Vector(parts...)
	})
	aliases, things := slices.Clone(subject.Aliases), map[string]expr.Scope{}
	for i, column := range c.columns {
		aliases = append(aliases, Alias{Name: column.Name, Columns: []int{i}})
	}
	for _, alias := range aliases {
		if alias.Writes != nil {
			c.targets[alias.Name] = alias.Writes
		} else if c.columns[alias.Columns[0]].isSettable() {
			c.targets[alias.Name] = alias.Columns
		}
		read := func() expr.Value { return c.read(alias.Columns) }
		thing, member, isMember := strings.Cut(alias.Name, ".")
		if !isMember {
			c.scope[thing] = read
			continue
		}
		if things[thing] == nil {
			things[thing] = expr.Scope{}
			c.scope[thing] = func() expr.Value { return expr.Value{Kind: expr.Thing, Text: thing, Members: things[thing]} }
		}
		things[thing][member] = read
	}
	for _, p := range d.Params {
		c.scope[p.Key] = func() expr.Value { return c.program.Numbers(p.Value...) }
	}
}

func (c *compiler) read(columns []int) (value expr.Value) {
	for _, column := range columns {
		register, isKnown := c.latest[column]
		switch {
		case isKnown:
		case c.columns[column].Sum:
			register = c.program.Numbers(0).Parts[0]
		default:
			register = c.program.Inputs(1)[0]
			c.inputs = append(c.inputs, binding{column, register})
		}
		if c.latest[column], value.Parts = register, append(value.Parts, register); c.columns[column].Flag {
			value.Kind = expr.Condition
		}
	}
	return value
}

func (c *compiler) write(column int, register expr.Register) {
	c.outputs = append(slices.DeleteFunc(c.outputs, func(b binding) bool { return b.column == column }), binding{column, register})
	c.latest[column] = register
}

func (c *compiler) compile(field, text string) (expr.Value, error) {
	value, err := c.program.Compile(text, c.scope)
	if err != nil {
		return value, c.r.Failf(field, "is %q: %v", input.Shorten(text), err)
	}
	return value, nil
}

func (c *compiler) target(name string) ([]int, error) {
	if columns := c.targets[name]; columns != nil {
		return columns, nil
	}
	return nil, input.Unknown("column that this law can set named", name, slices.Sorted(maps.Keys(c.targets)))
}

func (c *compiler) assign(d *Definition, name, text string) error {
	columns, err := c.target(name)
	if err != nil {
		return c.r.Failf("", "has a wrong key: %v", err)
	}
	if d.Params.Index(name) >= 0 {
		return c.r.Failf(name, "is a parameter too, which hides the column; give the parameter another name")
	}
	value, err := c.compile(name, text)
	if n := len(value.Parts); err == nil && n != 1 && n != len(columns) {
		err = c.r.Failf(name, "is %q, which gives %s; it must give %s", input.Shorten(text), value, expr.Vector(make([]expr.Register, len(columns))...))
	}
	for i := 0; err == nil && i < len(columns); i++ {
		c.write(columns[i], value.Parts[min(i, len(value.Parts)-1)])
	}
	return err
}

// Missing is the error code for a native law that is not registered.
const Missing = "missing_law"

func (c *compiler) link(d *Definition, library Library) error {
	if c.native = library[d.Compiled]; d.Compiled == "" {
		return nil
	}
	if c.native == nil {
		return input.Recode(Missing, c.r.Failf("compiled", "needs a law that this program has not registered: %v", input.Unknown("compiled law", d.Compiled, slices.Sorted(maps.Keys(library)))))
	}
	if c.native.Kind != d.Kind || len(d.Events) > 0 {
		return c.r.Failf("kind", "is %q; the compiled law %q must be of the kind %s, and fires no events", d.Kind, d.Compiled, c.native.Kind)
	}
	for _, text := range c.native.Reads {
		value, err := c.program.Compile(text, c.scope)
		if err == nil && len(value.Parts) != 1 {
			err = fmt.Errorf("it gives %s, and must give a number", value)
		}
		if err != nil {
			return c.r.Failf("compiled", "is %q, which reads %q: %v", d.Compiled, text, err)
		}
		c.nativeIn = append(c.nativeIn, value.Parts[0])
	}
	c.nativeOut = c.program.Inputs(len(c.native.Writes))
	for i, name := range c.native.Writes {
		columns, err := c.target(name)
		if err == nil && len(columns) != 1 {
			err = fmt.Errorf("it is a vector of %d, and must be one column", len(columns))
		}
		if err != nil {
			return c.r.Failf("compiled", "is %q, which writes %q: %v", d.Compiled, name, err)
		}
		c.write(columns[0], c.nativeOut[i])
	}
	return nil
}

func (c *compiler) addTemplate(text input.Raw) error {
	template, err := ParseTemplate(c.r, text.Value(), func(source string) (int, error) {
		value, err := c.compile("", source)
		if c.holes = append(c.holes, value.Parts...); err == nil && len(c.holes) > mostHoles {
			err = c.r.Failf("", "makes the events need over %d numbers, which is the limit", mostHoles)
		}
		return len(value.Parts), err
	})
	c.Templates = append(c.Templates, template)
	return err
}

const mostHoles = 256

// Constant returns the value of an expression that names only parameters.
func Constant(text string, params Params) (values Numbers, err error) {
	var p expr.Program
	scope := expr.Scope{}
	for _, param := range params {
		scope[param.Key] = func() expr.Value { return p.Numbers(param.Value...) }
	}
	value, err := p.Compile(text, scope)
	for _, part := range value.Parts {
		x, isConstant := p.Constant(part)
		if values = append(values, x); !isConstant || !num.Finite(x) {
			return nil, errors.New("it must give finite numbers, and nothing random")
		}
	}
	return values, err
}
