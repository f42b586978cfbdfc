package input

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Reader decodes values and gathers warnings. It knows which field it is in.
type Reader struct {
	Warnings Warnings
	// IsDefined, if it is set, reports whether a name that is not built in has a meaning where the input will go.
	IsDefined func(name string) bool
	// Library is the laws in Go that the input may name. Its type is of a package above this one.
	Library any
	defined map[string]bool
	path    []step
}

// Define gives a name a meaning for the rest of the input.
func (r *Reader) Define(name string) {
	if r.defined == nil {
		r.defined = map[string]bool{}
	}
	r.defined[name] = true
}

// Knows reports whether a name has been defined, in the input or where it will go.
func (r *Reader) Knows(name string) bool {
	if !r.defined[name] && r.IsDefined != nil && r.IsDefined(name) {
		r.Define(name)
	}
	return r.defined[name]
}

// Beside returns a reader that is in the same field, and has warnings and definitions of its own.
func (r *Reader) Beside(isDefined func(name string) bool) *Reader {
	return &Reader{IsDefined: isDefined, Library: r.Library, path: slices.Clone(r.path)}
}

// Trusting returns a reader for input that was checked when it first came.
func Trusting() *Reader { return &Reader{IsDefined: func(string) bool { return true }} }

// Key runs read inside the member of that name.
func (r *Reader) Key(name string, read func() error) error { return r.inside(step{name, -1}, read) }

// Index runs read inside one item of a list.
func (r *Reader) Index(i int, read func() error) error { return r.inside(step{index: i}, read) }

func (r *Reader) inside(s step, read func() error) error {
	r.path = append(r.path, s)
	err := read()
	r.path = r.path[:len(r.path)-1]
	return err
}

// Path returns the name of the current field, or of a member of it.
func (r *Reader) Path(member string) string {
	if path := formatPath(append(slices.Clip(r.path), step{member, -1})); path != "" {
		return path
	}
	return "the document"
}

// Failf returns an error whose message starts with the path of a member of the current field,
// or of the field itself if member is empty.
func (r *Reader) Failf(member, format string, args ...any) error {
	return &Error{Message: r.Path(member) + " " + fmt.Sprintf(format, args...)}
}

// Warnf is Failf for a warning.
func (r *Reader) Warnf(member, format string, args ...any) {
	r.Warnings.Add(r.Path(member) + " " + fmt.Sprintf(format, args...))
}

// WarnUnknown warns of a key that is ignored, and names the nearest known one.
func (r *Reader) WarnUnknown(key string, known []string) {
	switch {
	case len(r.Warnings.list) == mostWarnings:
		r.Warnings.more++
	case len(known) == 0:
		r.Warnf(key, "is not a known key and was ignored; none is read here")
	default:
		r.Warnf(key, "is not a known key and was ignored; the nearest is %q", Nearest(key, known))
	}
}

// WarnOfOtherKeys warns of every member of an object that is not known.
func (r *Reader) WarnOfOtherKeys(v Value, known []string) { r.matchMembers(v, nil, known) }

// Nearest returns the known word that is the fewest edits from word.
func Nearest(word string, known []string) string {
	word = strings.ToLower(Shorten(word))
	distance := func(candidate string) int {
		// "position" is nearer to "pos" than its length suggests.
		if len(candidate) > 2 && len(word) > 2 && (strings.HasPrefix(word, candidate) || strings.HasPrefix(candidate, word)) {
			return min(levenshtein.ComputeDistance(word, candidate), 2)
		}
		return levenshtein.ComputeDistance(word, candidate)
	}
	return slices.MinFunc(known, func(a, b string) int { return distance(a) - distance(b) })
}

// Unknown returns the error for a name that is not among the known ones.
func Unknown(what, name string, known []string) error {
	const mostListed = 60
	if len(known) == 0 {
		return fmt.Errorf("there is no %s %q, nor any other", what, Shorten(name))
	}
	list := strings.Join(known[:min(len(known), mostListed)], ", ")
	if len(known) > mostListed {
		list += ", …"
	}
	return fmt.Errorf("there is no %s %q; the nearest is %q, of %s", what, Shorten(name), Nearest(name, known), list)
}

// wrongType is a value that is not of the kind asked for, which a lenient field forgives.
type wrongType struct{ error }

func (e wrongType) Unwrap() error { return e.error }

// Mistyped returns the error for a value of the wrong kind.
func (r *Reader) Mistyped(v Value, wanted string) error {
	return wrongType{r.Failf("", "is %s; it must be %s", v, wanted)}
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
