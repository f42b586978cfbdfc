package wdl

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"worldsim/internal/format/input"
	"worldsim/internal/sim/expr"
	"worldsim/internal/sim/law"
	"worldsim/internal/world"
)

type object = input.Object[input.Raw]

func member(key string, value any) input.Member[input.Raw] {
	text, _ := json.Marshal(value) // it came from JSON
	return input.Member[input.Raw]{Key: key, Value: text}
}

func valueOf(o object) input.Value { return member("", o).Value.Value() }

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

func asMaterial(r *input.Reader, v input.Value) (event object, err error) {
	err = r.Decode(v, &event)
	return append(event, member("type", "define_material")), err
}

func asComponent(_ *input.Reader, v input.Value) (object, error) {
	return object{member("type", "define_component"), {Key: "fields", Value: input.Raw(v.Raw())}}, nil
}

// define reads an object of names and definitions. One that is wrong refuses the scene.
func (s *Scene) define(r *input.Reader, document input.Value, key string, asEvent func(*input.Reader, input.Value) (object, error)) error {
	var definitions input.Object[input.Value]
	if v := document.Get(key); !v.Absent() {
		if err := r.DecodeKey(key, v, &definitions); err != nil {
			return err
		}
	}
	for _, d := range definitions {
		err := r.Key(key+"."+d.Key, func() error {
			event, err := asEvent(r, d.Value)
			if err != nil {
				return err
			}
			return s.readEvent(r, valueOf(append(event, member("name", d.Key))))
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// readLaws takes the fields of add_law, or the name of some physics that is always on. w has the scene's other events queued.
func (s *Scene) readLaws(r *input.Reader, list input.Value, w *world.World) error {
	if !list.Absent() && !list.IsList() {
		warnIfSkipped(r, r.Mistyped(list, "a list"))
	}
	if n := list.Len(); n > world.MaxLaws {
		return r.Failf("", "has %d; the limit is %d", n, world.MaxLaws)
	}
	for i, item := range list.Items {
		if err := r.Index(i, func() error { return s.readLaw(r, item, w) }); err != nil {
			return err
		}
	}
	return nil
}

func (s *Scene) readLaw(r *input.Reader, v input.Value, w *world.World) error {
	if !v.IsObject() {
		if name, _ := v.Text(); !slices.Contains([]string{"gravity", "navier-stokes", "heat-transfer"}, name) {
			warnIfSkipped(r, r.Failf("", "is %s; it must be an object, or gravity, navier-stokes or heat-transfer, which are always on", v))
		}
		return nil
	}
	var fields object
	params, err := s.paramsOf(r, v)
	if err = cmp.Or(err, r.Decode(v, &fields)); err != nil {
		return err
	}
	fields = slices.DeleteFunc(fields, func(m input.Member[input.Raw]) bool { return m.Key == "params" || m.Key == "type" })
	event, err := world.ReadEvent(r, valueOf(append(fields, member("type", "add_law"), member("params", params))))
	if err == nil {
		err = w.Review(r, event)
	}
	if err == nil {
		_, err = w.Enqueue(world.Events{event})
	}
	s.Events = append(s.Events, event)
	return err
}

var word = regexp.MustCompile(`[.\pL\pN_]+`)

// paramsOf returns a law's own parameters, and the constants that it mentions.
func (s *Scene) paramsOf(r *input.Reader, v input.Value) (params law.Params, err error) {
	if own := v.Get("params"); !own.Absent() {
		err = r.Key("params", func() error {
			filled, err := s.fill(r, own)
			if err != nil {
				return err
			}
			return r.Decode(filled.Value(), &params)
		})
	}
	text := v.Get("where").Raw() + v.Get("events").Raw()
	for _, expression := range v.Get("set").Members {
		text += " " + expression.Raw()
	}
	mentioned := map[string]bool{}
	for _, name := range word.FindAllString(strings.NewReplacer(`\n`, " ", `\t`, " ").Replace(text), -1) {
		name, _, _ = strings.Cut(name, ".")
		mentioned[name] = true
	}
	for _, c := range s.constants {
		if params.Index(c.Key) < 0 && (mentioned[c.Key] || !v.Get("compiled").Absent()) {
			params = append(params, c)
		}
	}
	return params, err
}
