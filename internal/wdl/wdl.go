// Package wdl turns a scene, written in the World Description Language, into a config and events.
package wdl

import (
	"cmp"

	"worldsim/internal/format/input"
	"worldsim/internal/num"
	"worldsim/internal/sim/law"
	"worldsim/internal/world"
)

// MaxEvents is the most entities and events in one scene.
const MaxEvents = 1 << 18

// Scene is a parsed document.
type Scene struct {
	Name   *string      `json:"name"`
	Config world.Config `json:"config"`
	Events world.Events `json:"events" doc:"Those of the materials, components and entities, then the document's own, then the laws"`

	constants law.Params
	library   law.Library
}

// Build returns a world with the scene's events waiting in its queue.
func (s *Scene) Build(pool *num.Pool) (*world.World, error) {
	w, err := world.Create(s.Config, pool)
	if err != nil {
		return nil, input.Recode("wdl_parse_error", err)
	}
	w.SetLibrary(s.library)
	if _, err := w.Enqueue(s.Events); err != nil {
		return nil, input.Recode("wdl_parse_error", err)
	}
	return w, nil
}

// Parse reads a document. An entity or event that is wrong is left out, with a warning.
func Parse(r *input.Reader, text []byte) (*Scene, error) { return ParseWith(r, text, nil) }

// ParseWith is Parse for a scene that may use laws that are written in Go.
func ParseWith(r *input.Reader, text []byte, library law.Library) (*Scene, error) {
	r.Library = library
	scene, err := parse(r, text, library)
	return scene, input.Recode("wdl_parse_error", err)
}

var sceneKeys = []string{"name", "entities", "events", "laws", "constants", "materials", "components"}

func parse(r *input.Reader, text []byte, library law.Library) (*Scene, error) {
	document, err := input.ParseFile(text, spelling())
	if err != nil {
		return nil, err
	}
	if document.Raw() == "" {
		return nil, r.Failf("", "is empty; the least scene is {}")
	}
	if !document.IsObject() {
		return nil, r.Mistyped(document, "an object, in JSON or YAML")
	}
	scene := &Scene{Events: world.Events{}, library: library}
	if document, err = scene.withConstants(r, document); err != nil {
		return nil, err
	}
	scene.readName(r, document)
	if section := document.Get("world"); section.Absent() {
		err = scene.readConfig(r, document, sceneKeys)
	} else {
		r.WarnOfOtherKeys(document, append(sceneKeys, "world"))
		err = r.Key("world", func() error {
			scene.readName(r, section)
			return scene.readConfig(r, section, []string{"name"})
		})
	}
	if err == nil {
		err = cmp.Or(scene.define(r, document, "materials", asMaterial), scene.define(r, document, "components", asComponent))
	}
	if err != nil {
		return nil, err
	}
	eachItem(r, document, "entities", (&entityReader{scene: scene, uses: map[string]int{}}).readGroup)
	eachItem(r, document, "events", scene.readEvent)
	if len(scene.Events) > MaxEvents {
		return nil, r.Failf("", "has more than %d entities and events, which is the limit", MaxEvents)
	}
	w := world.New(scene.Config, nil)
	w.SetLibrary(library)
	if _, err := w.Enqueue(scene.Events); err != nil {
		return nil, err
	}
	return scene, r.Key("laws", func() error { return scene.readLaws(r, document.Get("laws"), w) })
}

func (s *Scene) readName(r *input.Reader, section input.Value) {
	v := section.Get("name")
	if name, isText := v.Text(); isText && len(name) <= 1024 {
		s.Name = &name
	} else if !v.Absent() {
		r.Warnf("name", "is %s and was ignored; it must be a string of at most 1024 bytes", v)
	}
}

// readConfig reads the config keys, which stand in the section or under its "config".
func (s *Scene) readConfig(r *input.Reader, section input.Value, others []string) error {
	config := section.Get("config")
	if config.Absent() {
		return s.Config.ReadBeside(r, section, others...)
	}
	r.WarnOfOtherKeys(section, append(others, "config"))
	return r.DecodeKey("config", config, &s.Config)
}

// eachItem reads the items of one of the document's lists, and turns their errors into warnings.
func eachItem(r *input.Reader, document input.Value, key string, read func(*input.Reader, input.Value) error) {
	list := document.Get(key)
	warnIfSkipped(r, r.Key(key, func() error {
		if !list.Absent() && !list.IsList() {
			return r.Mistyped(list, "a list")
		}
		for i, item := range list.Items {
			warnIfSkipped(r, r.Index(i, func() error { return read(r, item) }))
		}
		return nil
	}))
}

func warnIfSkipped(r *input.Reader, err error) {
	if err != nil {
		r.Warnings.Add("skipped: " + err.Error())
	}
}

func (s *Scene) readEvent(r *input.Reader, v input.Value) error {
	if len(s.Events) > MaxEvents {
		return nil // the scene is refused
	}
	event, err := world.ReadEvent(r, v)
	if err == nil {
		s.Events = append(s.Events, event)
	}
	return err
}
