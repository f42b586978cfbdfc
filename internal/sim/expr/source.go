package expr

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"worldsim/internal/format/input"
)

// Source is an expression as it is written.
type Source string

// Read also takes a bare number or condition.
func (s *Source) Read(r *input.Reader, v input.Value) error {
	text, isText := v.Text()
	if !isText && (v.Absent() || v.IsObject()) {
		return r.Mistyped(v, "an expression in a string")
	}
	if *s = Source(text); !isText {
		*s = Source(strings.Clone(v.Raw()))
	}
	return nil
}

// Schema is of what Read takes.
func (Source) Schema(input.Schemas) input.Schema {
	return input.Schema{"type": []string{"string", "number", "boolean", "array"}}
}

// Assignments are targets and their expressions. They run in order, and each sees the results of those before it.
type Assignments = input.Object[Source]

// IsName reports whether an expression could use a text as a name.
func IsName(text string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	isForeign := func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	return len(text) > 0 && len(text) <= 128 && !unicode.IsDigit(first) && !strings.ContainsFunc(text, isForeign)
}

// CheckNames refuses a key that is not a name, or that comes twice.
func CheckNames[T any](r *input.Reader, field string, names input.Object[T]) error {
	for i, m := range names {
		if !IsName(m.Key) || names.Index(m.Key) < i {
			return r.Failf(field, "has the key %q; each must be up to 128 letters, digits and underscores, not start with a digit, and come once", input.Shorten(m.Key))
		}
	}
	return nil
}
