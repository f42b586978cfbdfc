// Package input reads JSON from users into tagged structs, with errors that name the field, the
// value and what is allowed. The same tags give the OpenAPI schema.
//
//	json      the key
//	alias     another key for it
//	required  "true" if it must be present; null counts as absent
//	default   the value when absent, as JSON, or bare for a string
//	range     an interval such as "[0, 1]" or "(0, 10)"; for a vector, of each component; for a
//	          list or a string, of its length
//	clamp     "true" to hold a number to its range, with a warning, and not refuse it
//	limit     the largest magnitude accepted, clamped or not
//	enum      the words allowed
//	lenient   "true" to fall back on the default, with a warning, when the type is wrong
//	code      the error code for anything wrong in or under the field
//	doc       what it means, with its unit
package input

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// MaxDepth is how deeply JSON may nest.
const MaxDepth = 512

// Error is input that was refused. Code is one of the API's error codes, or empty to leave
// the choice to the caller.
type Error struct{ Code, Message string }

func (e *Error) Error() string { return e.Message }

// Errorf returns an Error.
func Errorf(code, format string, args ...any) error {
	return &Error{code, fmt.Sprintf(format, args...)}
}

// HasCode reports whether err is an Error with one of some codes.
func HasCode(err error, codes ...string) bool {
	refusal, ok := errors.AsType[*Error](err)
	return ok && slices.Contains(codes, refusal.Code)
}

// Recode returns err with the given code in place of its own.
func Recode(code string, err error) error {
	if err == nil {
		return nil
	}
	return &Error{code, err.Error()}
}

// Value is a piece of valid JSON, not yet decoded. It holds only the text, so a vast document
// costs no more memory than its size. The zero Value is absent.
type Value struct{ json gjson.Result }

// Parse checks strict JSON. Empty text is null.
func Parse(text []byte) (Value, error) {
	if len(bytes.TrimSpace(text)) == 0 {
		return Value{}, nil
	}
	if !utf8.Valid(text) {
		return Value{}, Errorf("bad_json", "the text is not UTF-8")
	}
	if offset := tooDeepAt(text); offset >= 0 {
		return Value{}, Errorf("bad_json", "%s: nested more than %d levels deep", position(text, offset), MaxDepth)
	}
	if !gjson.ValidBytes(text) {
		return Value{}, syntaxError(text)
	}
	return Value{gjson.ParseBytes(text)}, nil
}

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

// String returns the value for a message, cut short if it is long.
func (v Value) String() string {
	if v.Absent() {
		return "missing"
	}
	return Shorten(strings.Join(strings.Fields(v.json.Raw[:min(len(v.json.Raw), 200)]), " "))
}

// Shorten cuts a user's text to a length that fits in a message.
func Shorten(text string) string {
	const longest = 80
	if len(text) <= longest {
		return text
	}
	return strings.ToValidUTF8(text[:longest], "") + "…"
}

func tooDeepAt(text []byte) int {
	depth, inString := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case inString && c == '\\':
			i++
		case c == '"':
			inString = !inString
		case inString:
		case c == '[' || c == '{':
			if depth++; depth > MaxDepth {
				return i
			}
		case c == ']' || c == '}':
			depth--
		}
	}
	return -1
}

func position(text []byte, offset int) string {
	before := text[:offset]
	lineStart := bytes.LastIndexByte(before, '\n') + 1
	return fmt.Sprintf("line %d, column %d", bytes.Count(before, []byte("\n"))+1, utf8.RuneCount(before[lineStart:])+1)
}

func syntaxError(text []byte) error {
	var syntax *json.SyntaxError
	if !errors.As(json.Unmarshal(text, new(json.RawMessage)), &syntax) {
		return Errorf("bad_json", "the text is not JSON")
	}
	offset, problem := max(int(syntax.Offset)-1, 0), syntax.Error()
	for _, word := range []string{"NaN", "Infinity"} {
		if bytes.HasPrefix(text[offset:], []byte(word)) {
			problem = word + " is not JSON; a number must be finite"
		}
	}
	where := position(text, offset)
	if path := pathAt(text[:offset]); path != "" {
		where += ", in " + Shorten(path)
	}
	return Errorf("bad_json", "%s: %s", where, problem)
}

// pathAt returns the field that is open at the end of the start of a document.
func pathAt(text []byte) string {
	var open []step
	lastFrom, lastTo := 0, 0 // the last string
	for i := 0; i < len(text); i++ {
		switch c, top := text[i], len(open)-1; {
		case c == '"':
			for lastFrom, i = i+1, i+1; i < len(text) && text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
			lastTo = min(i, len(text))
		case c == '{':
			open = append(open, step{index: -1})
		case c == '[':
			open = append(open, step{})
		case top < 0:
		case c == '}' || c == ']':
			open = open[:top]
		case c == ':':
			open[top].key = string(text[lastFrom:lastTo])
		case c == ',' && open[top].index >= 0:
			open[top].index++
		}
	}
	return formatPath(open)
}

// step is one level of a path: an index, or a key if the index is negative.
type step struct {
	key   string
	index int
}

func formatPath(steps []step) string {
	var path strings.Builder
	for _, s := range steps {
		switch {
		case s.index >= 0:
			path.WriteString("[" + strconv.Itoa(s.index) + "]")
		case s.key != "" && path.Len() > 0:
			path.WriteString("." + Shorten(s.key))
		default:
			path.WriteString(Shorten(s.key))
		}
	}
	return path.String()
}
