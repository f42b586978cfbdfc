package wdl

import (
	"cmp"
	"strings"

	"worldsim/internal/format/input"
	"worldsim/internal/sim/expr"
	"worldsim/internal/sim/law"
)

// withConstants reads the constants, and returns the document with a value for each string that starts with $.
// It passes over laws, whose expressions have the constants as parameters.
func (s *Scene) withConstants(r *input.Reader, document input.Value) (input.Value, error) {
	if document.Get("constants").Absent() {
		return document, nil
	}
	var constants input.Object[input.Value]
	var sections object
	if err := cmp.Or(r.DecodeKey("constants", document.Get("constants"), &constants), expr.CheckNames(r, "constants", constants), r.Decode(document, &sections)); err != nil {
		return document, err
	}
	for _, c := range constants {
		var value law.Numbers
		err := r.Key("constants", func() (err error) {
			text, isExpression := c.Value.Text()
			if !isExpression {
				return r.DecodeKey(c.Key, c.Value, &value)
			}
			return r.Key(c.Key, func() error { value, err = s.evaluate(r, strings.TrimPrefix(text, "$")); return err })
		})
		if s.constants = append(s.constants, input.Member[law.Numbers]{Key: c.Key, Value: value}); err != nil {
			return document, err
		}
	}
	for i, section := range sections {
		if section.Key == "laws" || section.Key == "constants" {
			continue
		}
		if err := r.Key(section.Key, func() (err error) { sections[i].Value, err = s.fill(r, section.Value.Value()); return err }); err != nil {
			return document, err
		}
	}
	return valueOf(sections), nil
}

func (s *Scene) evaluate(r *input.Reader, text string) (law.Numbers, error) {
	values, err := law.Constant(text, s.constants)
	if err != nil {
		return nil, r.Failf("", "is %q: %v", input.Shorten(text), err)
	}
	return values, nil
}

func (s *Scene) fill(r *input.Reader, v input.Value) (input.Raw, error) {
	var values []float64
	template, err := law.ParseTemplate(r, v, func(text string) (int, error) {
		more, err := s.evaluate(r, text)
		if values = append(values, more...); err == nil && len(values) > mostFilled {
			err = r.Failf("", "takes the numbers that stand for $ past %d, which is the limit", mostFilled)
		}
		return len(more), err
	})
	if err == nil {
		v, err = template.Fill(values)
	}
	return input.Raw(v.Raw()), err
}

const mostFilled = 1 << 20
