package grid

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	"worldsim/internal/format/input"
	"worldsim/internal/format/pattern"
)

// Choice is a rule as a config gives it: a name, or a definition.
type Choice struct {
	kind    *kind
	custom  *Definition
	bounded pattern.Rule // has a size if the name asked for one
}

// Choose returns a built-in rule, or a B/S rule.
func Choose(name string) (c Choice, err error) {
	var names []string
	for _, k := range builtIn {
		if names = append(names, k.Name); strings.EqualFold(strings.ReplaceAll(strings.TrimSpace(name), "-", "_"), k.Name) {
			return Choice{kind: k}, nil
		}
	}
	if c.bounded, err = pattern.ParseRule(name); err != nil && !strings.ContainsAny(name, "/:") {
		return c, fmt.Errorf("%w, or a B/S rule such as B36/S23", input.Unknown("rule", name, names))
	}
	c.kind = lifeOf(c.bounded)
	return c, err
}

// Name is the rule's own.
func (c *Choice) Name() string { return c.kind.Name }

// IsTwoState reports whether it is a B/S rule.
func (c *Choice) IsTwoState() bool { return c.kind.isBits }

// Read takes a name or an object.
func (c *Choice) Read(r *input.Reader, v input.Value) (err error) {
	if name, isName := v.Text(); isName {
		if *c, err = Choose(name); err != nil {
			return r.Failf("", "is wrong: %v", err)
		}
		return nil
	}
	if !v.IsObject() {
		return r.Mistyped(v, "a rule's name, a B/S rule, or an object that defines one")
	}
	*c = Choice{custom: &Definition{}}
	if err := r.Decode(v, c.custom); err != nil {
		return err
	}
	c.kind, err = c.custom.kind(r)
	return err
}

// MarshalJSON writes what Read takes.
func (c Choice) MarshalJSON() ([]byte, error) {
	switch {
	case c.custom != nil:
		return json.Marshal(c.custom)
	case c.bounded.Width > 0:
		return json.Marshal(fmt.Sprintf("%s:%s%d,%d", c.bounded, map[bool]string{true: "T", false: "P"}[c.bounded.IsTorus], c.bounded.Width, c.bounded.Height))
	}
	return json.Marshal(c.kind.Name)
}

// Schema allows both forms.
func (Choice) Schema(s input.Schemas) input.Schema {
	return input.Schema{"oneOf": []input.Schema{{"type": "string"}, s.Define("GridRule", func() input.Schema { return s.Object(reflect.TypeFor[Definition]()) })}}
}
