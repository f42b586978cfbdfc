package world

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"worldsim/internal/num"
	"worldsim/internal/sim/entity"
	"worldsim/internal/sim/expr"
)

// namedThing is something that a law names, such as body("sun"). It is found anew in each tick.
type namedThing struct {
	function, name string
	exists         func(w *World) bool
}

func (t namedThing) String() string { return fmt.Sprintf("%s(%q)", t.function, t.name) }

// lacks returns the first thing that the law names and the world does not have, or "".
func (l *rule) lacks(w *World) string {
	for _, thing := range l.named {
		if !thing.exists(w) {
			return thing.String()
		}
	}
	return ""
}

func (f family[T]) addToLaw(scope expr.Scope, l *rule, bind func(Property) expr.Value) {
	scope[f.function] = f.callable(func(name string) (expr.Scope, error) {
		index := func(w *World) int { return f.find(f.rows(w), w.names.id(name), 0) }
		l.named = append(l.named, namedThing{f.function, name, func(w *World) bool { return index(w) >= 0 }})
		members := expr.Scope{"id": func() expr.Value {
			return bind(Property{Size: 1, Read: func(w *World, into []float64) { into[0] = float64(w.names.id(name)) }})
		}}
		for _, a := range f.attributes {
			if a.read != nil {
				members[a.name] = func() expr.Value {
					return bind(Property{Size: a.size, Read: func(w *World, into []float64) { a.read(w, &f.rows(w)[index(w)], into) }})
				}
			}
		}
		return members, nil
	})
}

// What a law may ask for each row. The questions from firstLookup on are its lookups.
const (
	askTemperature = iota
	askAlive
	firstLookup
)

// outside returns the names of a law that are not of its row.
func (l *rule) outside(p *expr.Program, uniform func(int) expr.Value, components entity.Components) expr.Scope {
	bind := func(property Property) expr.Value {
		l.properties = append(l.properties, property)
		return uniform(property.Size)
	}
	once := func(size int, read func(w *World, into []float64)) func() expr.Value {
		var value expr.Value
		return func() expr.Value {
			if value.Parts == nil {
				value = bind(Property{Size: size, Read: read})
			}
			return value
		}
	}
	scope := expr.Scope{
		"time":    once(1, func(w *World, into []float64) { into[0] = w.court.time }),
		"tick":    once(1, func(w *World, into []float64) { into[0] = float64(w.tick) }),
		"dt":      once(1, func(w *World, into []float64) { into[0] = w.config.DT }),
		"gravity": once(3, func(w *World, into []float64) { put(into, w.config.Gravity) }),
		"temperature_at": expr.Callable(func(args []expr.Value) (expr.Value, error) {
			if l.readsHeat = true; len(args) != 1 || len(args[0].Parts) != 3 {
				return expr.Value{}, errors.New("it takes one point, as in temperature_at(pos)")
			}
			return expr.Vector(p.Ask(askTemperature, args[0].Parts...)), nil
		}),
		"alive": ofEntity(func(id expr.Register) expr.Value {
			return expr.Value{Kind: expr.Condition, Parts: []expr.Register{p.Ask(askAlive, id)}}
		}),
		"entity": ofEntity(func(id expr.Register) expr.Value { return l.otherEntity(p, id, components) }),
	}
	for _, f := range families(0) {
		f.addToLaw(scope, l, bind)
	}
	addRobotsToLaw(scope, l, bind)
	return scope
}

func ofEntity(value func(id expr.Register) expr.Value) func() expr.Value {
	return expr.Callable(func(args []expr.Value) (expr.Value, error) {
		if len(args) != 1 || len(args[0].Parts) != 1 {
			return expr.Value{}, errors.New("it takes one number, the id of an entity")
		}
		return value(args[0].Parts[0]), nil
	})
}

func (l *rule) otherEntity(p *expr.Program, id expr.Register, components entity.Components) expr.Value {
	members := expr.Scope{}
	for _, c := range components {
		fields := expr.Scope{}
		members[c.Prefix()] = func() expr.Value { return expr.Value{Kind: expr.Thing, Text: c.Prefix(), Members: fields} }
		for i, f := range c.Fields {
			if !f.Value.Type.IsNumber() {
				continue
			}
			fields[f.Key] = func() expr.Value {
				if !slices.Contains(l.lookups, c.ColumnName(i)) {
					l.lookups = append(l.lookups, c.ColumnName(i))
				}
				value := expr.Vector(p.Ask(firstLookup+slices.Index(l.lookups, c.ColumnName(i)), id))
				if f.Value.Type == entity.Bool {
					value.Kind = expr.Condition
				}
				return value
			}
			members[c.ColumnName(i)] = fields[f.Key]
		}
	}
	return expr.Value{Kind: expr.Thing, Text: "an entity", Members: members}
}

// pin keeps what a law will ask for as it is now, whatever the law then writes.
func (c *court) pin(l *rule) {
	if c.pinned = c.pinned[:0]; l.readsHeat {
		c.field = c.w.Temperatures()
	}
	for _, name := range l.lookups {
		for _, t := range c.w.entities.Tables {
			var column *entity.Column
			if i := t.Index(name); i >= 0 {
				if column = t.Columns[i]; l.sets(name) {
					column.Freeze()
				}
			}
			c.pinned = append(c.pinned, column)
		}
	}
}

// Answer gives NaN for a field of an entity that is not there, and for an int that it would have to round.
func (c *court) Answer(question int, out, x, y, z []float64) {
	tables := c.w.entities.Tables
	for i := range out {
		switch question {
		case askTemperature:
			if out[i] = math.NaN(); num.V(x[i], y[i], z[i]).Within(math.MaxFloat64) {
				out[i] = c.field.At(num.V(x[i], y[i], z[i]))
			}
		case askAlive:
			if out[i] = 0; findEntity(tables, x[i]).table >= 0 {
				out[i] = 1
			}
		default:
			out[i] = math.NaN()
			if at := findEntity(tables, x[i]); at.table >= 0 {
				if column := c.pinned[(question-firstLookup)*len(tables)+at.table]; column != nil && column.Exact(at.row) {
					out[i] = column.Number(at.row)
				}
			}
		}
	}
}

type entityPlace struct{ table, row int }

func findEntity(tables []*entity.Table, id float64) entityPlace {
	whole := num.FloorIn(id, 0, entity.MaxID)
	for i := 0; float64(whole) == id && i < len(tables); i++ {
		if row, found := tables[i].Row(uint64(whole)); found {
			return entityPlace{i, row}
		}
	}
	return entityPlace{-1, 0}
}
