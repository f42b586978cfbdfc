package wdl

import (
	"encoding/json"

	"worldsim/internal/format/input"
)

type object = input.Object[input.Raw]

func member(key string, value any) input.Member[input.Raw] {
	text, _ := json.Marshal(value) // it came from JSON
	return input.Member[input.Raw]{Key: key, Value: text}
}

func valueOf(o object) input.Value { return member("", o).Value.Value() }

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
