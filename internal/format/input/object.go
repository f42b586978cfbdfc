package input

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Member is a key that the user chose, and its value.
type Member[T any] struct {
	Key   string
	Value T
}

// Object is a JSON object that keeps the order of its keys.
type Object[T any] []Member[T]

const mostMembers = 4096

// Read keeps a key that is given twice as two members.
func (o *Object[T]) Read(r *Reader, v Value) error {
	if !v.IsObject() {
		return r.Mistyped(v, "an object")
	}
	*o = nil
	for key, member := range v.Members {
		if len(*o) == mostMembers {
			return r.Failf("", "has more than %d keys, which is the limit", mostMembers)
		}
		*o = append(*o, Member[T]{Key: strings.Clone(key)})
		if err := r.DecodeKey(key, member, &(*o)[len(*o)-1].Value); err != nil {
			return err
		}
	}
	return nil
}

// Index returns the place of the first member with a key, or −1.
func (o Object[T]) Index(key string) int {
	return slices.IndexFunc(o, func(m Member[T]) bool { return m.Key == key })
}

// Keys returns them in order.
func (o Object[T]) Keys() []string {
	keys := make([]string, len(o))
	for i := range o {
		keys[i] = o[i].Key
	}
	return keys
}

// MarshalJSON keeps the order.
func (o Object[T]) MarshalJSON() ([]byte, error) {
	text := []byte("{")
	for i, m := range o {
		if i > 0 {
			text = append(text, ',')
		}
		key, _ := json.Marshal(m.Key) // strings always encode
		value, err := json.Marshal(m.Value)
		if err != nil {
			return nil, err
		}
		text = append(append(append(text, key...), ':'), value...)
	}
	return append(text, '}'), nil
}

// Schema describes the object.
func (Object[T]) Schema(s Schemas) Schema {
	return Schema{"type": "object", "maxProperties": mostMembers, "additionalProperties": s.Of(reflect.TypeFor[T]())}
}

// Raw is JSON that is kept as it came, to be read when more is known.
type Raw []byte

// Read takes anything.
func (raw *Raw) Read(_ *Reader, v Value) error {
	*raw = Raw(v.Raw())
	return nil
}

// Value returns it ready to be read.
func (raw Raw) Value() Value { return Value{gjson.ParseBytes(raw)} }

// MarshalJSON writes it as it came.
func (raw Raw) MarshalJSON() ([]byte, error) {
	if len(raw) == 0 {
		return []byte("null"), nil
	}
	return raw, nil
}

// Schema allows anything.
func (Raw) Schema(Schemas) Schema { return Schema{} }
