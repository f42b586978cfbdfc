package law

import (
	"encoding/json"
	"math"
	"strconv"
	"strings"

	"worldsim/internal/format/input"
)

// Template is JSON in which each string that starts with $ is a hole for a number or a vector. $$ is a plain $.
type Template struct {
	texts [][]byte // around the holes
	sizes []int
}

// ParseTemplate calls hole for each expression, to learn how many numbers it gives.
func ParseTemplate(r *input.Reader, v input.Value, hole func(source string) (size int, err error)) (Template, error) {
	t := Template{texts: [][]byte{nil}}
	err := t.parse(r, v, hole)
	return t, err
}

func (t *Template) add(text string) {
	t.texts[len(t.texts)-1] = append(t.texts[len(t.texts)-1], text...)
}

func quote(text string) string {
	quoted, _ := json.Marshal(text) // strings always encode
	return string(quoted)
}

func (t *Template) parse(r *input.Reader, v input.Value, hole func(string) (int, error)) (err error) {
	comma := ""
	switch text, _ := v.Text(); {
	case strings.HasPrefix(text, "$$"):
		t.add(quote(text[1:]))
	case strings.HasPrefix(text, "$"):
		size, err := hole(text[1:])
		t.texts, t.sizes = append(t.texts, nil), append(t.sizes, size)
		return err
	case !strings.Contains(v.Raw(), `"$`), v.Get("type").Raw() == `"add_law"`: // its holes are its own
		t.add(v.Raw())
	case v.IsObject():
		t.add("{")
		for key, member := range v.Members {
			if t.add(comma + quote(key) + ":"); err == nil {
				comma, err = ",", r.Key(key, func() error { return t.parse(r, member, hole) })
			}
		}
		t.add("}")
	case v.IsList():
		t.add("[")
		for i, item := range v.Items {
			if t.add(comma); err == nil {
				comma, err = ",", r.Index(i, func() error { return t.parse(r, item, hole) })
			}
		}
		t.add("]")
	default:
		t.add(v.Raw())
	}
	return err
}

// Size returns how many numbers the holes take.
func (t *Template) Size() (n int) {
	for _, size := range t.sizes {
		n += size
	}
	return n
}

// Fill returns the JSON with finite numbers in its holes.
func (t *Template) Fill(values []float64) (input.Value, error) {
	var text []byte
	for i, size := range t.sizes {
		if text = append(text, t.texts[i]...); size > 1 {
			text = append(text, '[')
		}
		for k, x := range values[:size] {
			if k > 0 {
				text = append(text, ',')
			}
			if x == math.Floor(x) && math.Abs(x) < 1e18 {
				text = strconv.AppendInt(text, int64(x), 10)
			} else {
				text = strconv.AppendFloat(text, x, 'g', -1, 64)
			}
		}
		if values = values[size:]; size > 1 {
			text = append(text, ']')
		}
	}
	return input.Parse(append(text, t.texts[len(t.sizes)]...))
}
