package entity

import (
	"reflect"
	"slices"
	"strings"

	"worldsim/internal/format/input"
	"worldsim/internal/sim/expr"
)

// Field is one value of a component.
type Field struct {
	Type    Type      `json:"type" required:"true" doc:"float, int, bool, str, bytes, or a list of one of those, as list[float]"`
	Default input.Raw `json:"default,omitempty" doc:"Zero, false or empty if absent"`
	zero    []byte    // the cell of the default
}

// Read also takes a bare type.
func (f *Field) Read(r *input.Reader, v input.Value) (err error) {
	if name, isBare := v.Text(); isBare {
		f.Type = Type(name)
	} else if err := r.DecodeFields(v, f); err != nil {
		return err
	}
	if !f.Type.isScalar() && !f.Type.Item().isScalar() {
		return r.Failf("", "has the type %q; it must be float, int, bool, str, bytes, or a list of one of those, as list[float]", input.Shorten(string(f.Type)))
	}
	if f.zero = f.Type.Zero(); len(f.Default) > mostDefaultBytes {
		return r.Failf("default", "is %d bytes long; the limit is %d", len(f.Default), mostDefaultBytes)
	}
	if f.Default == nil {
		return nil
	}
	return r.Key("default", func() error {
		f.zero, err = f.Type.appendJSON(r, nil, f.Default.Value())
		return err
	})
}

// Schema has the bare type too.
func (Field) Schema(s input.Schemas) input.Schema {
	return input.Schema{"oneOf": []input.Schema{{"type": "string"}, s.Object(reflect.TypeFor[Field]())}}
}

// Component is a named set of fields. It never changes once it is read.
type Component struct {
	Name   string              `json:"name" required:"true" range:"[1, 128]"`
	Fields input.Object[Field] `json:"fields" doc:"Each is a type, or an object with a type and a default"`
}

// Validate keeps every column's name apart from every other's.
func (c *Component) Validate(r *input.Reader) error {
	if !expr.IsName(c.Name) || strings.Contains(c.Name+"_", "__") {
		return r.Failf("name", "is %q; it must be letters, digits and single underscores, and neither start with a digit nor end with an underscore", input.Shorten(c.Name))
	}
	if len(c.Fields) > MaxFields {
		return r.Failf("fields", "has %d keys; the limit is %d", len(c.Fields), MaxFields)
	}
	return expr.CheckNames(r, "fields", c.Fields)
}

// Prefix is the component's name in columns and expressions.
func (c *Component) Prefix() string { return strings.ToLower(c.Name) }

// ColumnName returns that of a field.
func (c *Component) ColumnName(field int) string { return c.Prefix() + "__" + c.Fields[field].Key }

// String is the component's identity: its name, and the names and types of its fields.
func (c *Component) String() string {
	fields := make([]string, len(c.Fields))
	for i, f := range c.Fields {
		fields[i] = f.Key + ": " + string(f.Value.Type)
	}
	return c.Name + "(" + strings.Join(fields, ", ") + ")"
}

// Components is a set of them in the order of their names. A change makes a new one.
type Components []*Component

func (set Components) place(name string) (int, bool) {
	return slices.BinarySearchFunc(set, name, func(c *Component, name string) int { return strings.Compare(c.Name, name) })
}

// Has reports whether the set has a component of that name.
func (set Components) Has(name string) bool {
	_, found := set.place(name)
	return found
}

// HasAll reports whether the set includes another.
func (set Components) HasAll(others Components) bool {
	return !slices.ContainsFunc(others, func(c *Component) bool { return !set.Has(c.Name) })
}

// Names returns them in order.
func (set Components) Names() []string {
	names := make([]string, len(set))
	for i, c := range set {
		names[i] = c.Name
	}
	return names
}

// Find returns a component by its name, in any case.
func (set Components) Find(name string) (*Component, error) {
	if i := slices.IndexFunc(set, func(c *Component) bool { return strings.EqualFold(c.Name, name) }); i >= 0 {
		return set[i], nil
	}
	return nil, input.Recode(UnknownComponent, input.Unknown("component", name, set.Names()))
}

// Pick returns the components that have some names.
func (set Components) Pick(names []string) (picked Components, err error) {
	for _, name := range names {
		c, err := set.Find(name)
		if err != nil {
			return nil, err
		}
		picked = picked.With(c)
	}
	return picked, nil
}

// With returns the set with a component, in place of any that has its name.
func (set Components) With(c *Component) Components {
	i, found := set.place(c.Name)
	if found {
		return slices.Replace(slices.Clone(set), i, i+1, c)
	}
	return slices.Insert(slices.Clip(set), i, c)
}

// Define is With for a component from outside. One that is defined again may change only its defaults.
func (set Components) Define(c *Component) (Components, error) {
	switch earlier, _ := set.Find(c.Name); {
	case earlier != nil && earlier.String() != c.String():
		return set, input.Errorf(Redefined, "%s is already defined as %s; a component's name and fields cannot change", c, earlier)
	case earlier == nil && len(set) >= MaxComponents:
		return set, input.Errorf(limitExceeded, "the world has %d components, which is the limit", MaxComponents)
	}
	return set.With(c), nil
}
