package input

import (
	"strings"

	"github.com/tidwall/gjson"
)

// Value is a piece of valid JSON, not yet decoded. It holds only the text, so a vast document
// costs no more memory than its size. The zero Value is absent.
type Value struct{ json gjson.Result }

// Absent reports whether the value is missing or null.
func (v Value) Absent() bool { return v.json.Type == gjson.Null }

// IsList reports whether the value is an array.
func (v Value) IsList() bool { return v.json.IsArray() }

// IsObject reports whether the value is an object.
func (v Value) IsObject() bool { return v.json.IsObject() }

// Text returns the value if it is a string.
func (v Value) Text() (string, bool) { return strings.Clone(v.json.Str), v.json.Type == gjson.String }

// Number returns the value if it is one.
func (v Value) Number() (float64, bool) { return v.json.Num, v.json.Type == gjson.Number }

// Raw returns the value as JSON.
func (v Value) Raw() string { return v.json.Raw }

// Members yields the members of an object in the order written, repeats included.
func (v Value) Members(yield func(key string, member Value) bool) {
	if v.IsObject() {
		v.json.ForEach(func(key, member gjson.Result) bool { return yield(key.Str, Value{member}) })
	}
}

// pairs is Members with keys that know their places in the text.
func (v Value) pairs(yield func(key, member Value) bool) {
	v.json.ForEach(func(key, member gjson.Result) bool { return yield(Value{key}, Value{member}) })
}

func (v Value) keySet() map[string]bool {
	keys := map[string]bool{}
	for key := range v.Members {
		keys[key] = true
	}
	return keys
}

// Items yields the items of an array.
func (v Value) Items(yield func(index int, item Value) bool) {
	if index := -1; v.IsList() {
		v.json.ForEach(func(_, item gjson.Result) bool { index++; return yield(index, Value{item}) })
	}
}

// Len returns the number of items in an array.
func (v Value) Len() (n int) {
	for range v.Items {
		n++
	}
	return n
}

// Get returns an object's first member of that name.
func (v Value) Get(name string) Value {
	for key, member := range v.Members {
		if key == name {
			return member
		}
	}
	return Value{}
}

// getInAnyCase is Get for a name in lower case, which falls back on its first other spelling.
func (v Value) getInAnyCase(name string) (found Value) {
	for key, member := range v.Members {
		if key == name {
			return member
		}
		if !found.json.Exists() && folded(key) == name {
			found = member
		}
	}
	return found
}

// String returns the value for a message, cut short if it is long.
func (v Value) String() string {
	if v.Absent() {
		return "missing"
	}
	return Shorten(strings.Join(strings.Fields(v.json.Raw[:min(len(v.json.Raw), 200)]), " "))
}
