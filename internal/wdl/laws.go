package wdl

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"worldsim/internal/format/input"
	"worldsim/internal/sim/law"
	"worldsim/internal/world"
)

var alwaysOn = []string{"gravity", "navier-stokes", "heat-transfer"}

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
		if name, _ := v.Text(); !slices.Contains(alwaysOn, name) {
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

var (
	word   = regexp.MustCompile(`[.\pL\pN_]+`)
	escape = regexp.MustCompile(`(\\u....|\\.)+`)
)

func unescaped(escapes string) string {
	text, _ := input.Raw(`"` + escapes + `"`).Value().Text()
	return text
}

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
	for _, name := range word.FindAllString(escape.ReplaceAllStringFunc(text, unescaped), -1) {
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
