package expr

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"worldsim/internal/format/input"
)

// Kind is the type of a Value.
type Kind uint8

// The kinds of value.
const (
	Numbers   Kind = iota // one number, or a vector
	Condition             // counts as 0 or 1 in arithmetic
	Text                  // only to name things
	Thing                 // has members
	Function
)

// Value is what an expression stands for while it is compiled.
type Value struct {
	Kind    Kind
	Parts   []Register                        // of Numbers or a Condition
	Text    string                            // of a Text, or what a Thing is called in messages
	Members Scope                             // of a Thing
	Call    func(args []Value) (Value, error) // of a Function
}

// Scope is names that an expression may use. A value is asked for only if it is used.
type Scope map[string]func() Value

// Vector returns a number, or a vector of several.
func Vector(parts ...Register) Value { return Value{Parts: parts} }

// Callable returns a Scope's entry for a function.
func Callable(call func(args []Value) (Value, error)) func() Value {
	return func() Value { return Value{Kind: Function, Call: call} }
}

// IsNumeric reports whether the value has Parts.
func (v Value) IsNumeric() bool { return v.Kind <= Condition }

// String says what sort of value it is.
func (v Value) String() string {
	switch {
	case v.Kind == Condition:
		return "a condition"
	case v.Kind == Text:
		return fmt.Sprintf("the text %q", input.Shorten(v.Text))
	case v.Kind == Thing:
		return fmt.Sprintf("%s, which has %s", v.Text, strings.Join(v.Members.names(), ", "))
	case v.Kind == Function:
		return "a function that is not called"
	case len(v.Parts) == 1:
		return "a number"
	}
	return fmt.Sprintf("a vector of %d", len(v.Parts))
}

func (s Scope) names() []string { return slices.Sorted(maps.Keys(s)) }

// width returns the length that some operands share. A number goes with a vector of any length.
func width(operands []Value) (int, error) {
	n := 1
	for _, v := range operands {
		switch {
		case !v.IsNumeric():
			return 0, fmt.Errorf("it needs numbers, and got %s", v)
		case n > 1 && len(v.Parts) > 1 && len(v.Parts) != n:
			return 0, fmt.Errorf("its vectors must be of one length, and have %d and %d", n, len(v.Parts))
		}
		n = max(n, len(v.Parts))
	}
	return n, nil
}

// each applies a scalar function to its operands, component by component.
func each(operands []Value, f func(x []Register) Register) (Value, error) {
	n, err := width(operands)
	out, x := make([]Register, n), make([]Register, len(operands))
	for i := range out {
		for j, v := range operands {
			x[j] = v.Parts[min(i, len(v.Parts)-1)]
		}
		out[i] = f(x)
	}
	return Vector(out...), err
}
