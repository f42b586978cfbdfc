package markup

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"worldsim/internal/format/input"
	"worldsim/internal/num"
)

func (e *Element) own(name string) (string, bool) {
	for _, a := range e.attributes {
		if a.Name.Local == name {
			return strings.TrimSpace(a.Value), true
		}
	}
	return "", false
}

// Holder returns the element, or else the first of its Defaults, that has any of some attributes, and which that is.
func (e *Element) Holder(names ...string) (holder *Element, name string) {
	for i := -1; i < len(e.Defaults); i++ {
		if holder = e; i >= 0 {
			holder = e.Defaults[i]
		}
		for _, name := range names {
			if _, has := holder.own(name); has {
				return holder, name
			}
		}
	}
	return e, ""
}

// Has reports whether an attribute is given.
func (e *Element) Has(name string) bool {
	_, found := e.Holder(name)
	return found != ""
}

// Text returns an attribute, or "".
func (e *Element) Text(name string) string {
	holder, _ := e.Holder(name)
	text, _ := holder.own(name)
	return text
}

// Need is Text for an attribute that must be given.
func (e *Element) Need(name string) string {
	if e.Text(name) == "" {
		e.Failf("has no %s; it needs one", name)
	}
	return e.Text(name)
}

// Refuse fails on an attribute, and says what it must be.
func (e *Element) Refuse(name, wanted string) {
	holder, _ := e.Holder(name)
	holder.Failf("has %s=%q; it must be %s", name, input.Shorten(e.Text(name)), wanted)
}

// Word is Text in lower case, for an attribute that is not a name.
func (e *Element) Word(name string) string { return strings.ToLower(e.Text(name)) }

// Choice returns one of some words, which is the first if the attribute is absent.
func (e *Element) Choice(name string, words ...string) string {
	if word := e.Word(name); slices.Contains(words, word) {
		return word
	}
	if e.Has(name) {
		e.Refuse(name, "one of "+strings.Join(words, ", "))
	}
	return words[0]
}

// Flag returns true or false.
func (e *Element) Flag(name string) bool { return e.Choice(name, "false", "true") == "true" }

// largest stands for "inf", which some limits have.
const largest = 1e30

// List returns all the numbers of an attribute. A comma with no space after it might be a decimal point, so it is refused.
func (e *Element) List(name string) (numbers []float64) {
	for word := range strings.FieldsSeq(e.Text(name)) {
		x, err := strconv.ParseFloat(strings.TrimSuffix(word, ","), 64)
		if strings.Contains(word, "${") || strings.Contains(word, "$(") {
			e.Refuse(name, "numbers; run xacro on the file, and give what that writes")
		} else if err != nil || math.IsNaN(x) {
			e.Refuse(name, "numbers with decimal points, and spaces between them")
		}
		numbers = append(numbers, num.Clamp(x, -largest, largest))
	}
	return numbers
}

// Numbers returns as many as there are fallbacks. If at least some are given, the rest are from the Defaults or the fallbacks.
func (e *Element) Numbers(name string, least int, fallbacks ...float64) []float64 {
	for i := len(e.Defaults) - 1; i >= -1; i-- {
		holder := e
		if i >= 0 {
			holder = e.Defaults[i]
		}
		if _, has := holder.own(name); !has {
			continue
		}
		given := holder.List(name)
		if n := len(given); n < least || n > len(fallbacks) {
			holder.Refuse(name, countOf(least, len(fallbacks)))
		}
		copy(fallbacks, given)
	}
	return fallbacks
}

func countOf(least, most int) string {
	switch {
	case most == 1:
		return "one number"
	case least == most:
		return strconv.Itoa(most) + " numbers"
	}
	return "from " + strconv.Itoa(least) + " to " + strconv.Itoa(most) + " numbers"
}

// Number returns one number.
func (e *Element) Number(name string, fallback float64) float64 {
	return e.Numbers(name, 1, fallback)[0]
}

// Size is Number for one that may not be negative.
func (e *Element) Size(name string, fallback float64) float64 {
	x := e.Number(name, fallback)
	if x < 0 {
		e.Refuse(name, "0 or more")
	}
	return max(x, 0)
}

// Vector returns three numbers.
func (e *Element) Vector(name string, fallback num.Vec3) num.Vec3 {
	v := e.Numbers(name, 3, fallback.X, fallback.Y, fallback.Z)
	return num.V(v[0], v[1], v[2])
}

// Direction is Vector, made of length 1.
func (e *Element) Direction(name string, fallback num.Vec3) num.Vec3 {
	unit, length := e.Vector(name, fallback).Direction(fallback)
	if length < 1e-9 {
		e.Refuse(name, "a direction, which is not all zeros")
	}
	return unit
}
