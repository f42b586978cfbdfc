package law

import (
	"fmt"
	"math"

	"worldsim/internal/sim/expr"
)

// Column is one number of each row.
type Column struct {
	Name string
	// A law may set it to a value from Low to High. It may not be set if those are equal.
	Low, High   float64
	Whole, Flag bool
	// Sum is true of one that starts at 0 and that laws add to, such as a force.
	Sum bool
}

func (c *Column) isSettable() bool { return c.Low < c.High }

func (c *Column) holds(x float64) bool {
	return x >= c.Low && x <= c.High && (!c.Whole || x == math.Floor(x))
}

func (c *Column) allowed() string {
	switch {
	case c.Flag:
		return "a condition, 0 or 1"
	case c.Whole:
		return fmt.Sprintf("a whole number from %g to %g", c.Low, c.High)
	case c.High == math.MaxFloat64:
		return "a finite number"
	}
	return fmt.Sprintf("from %g to %g", c.Low, c.High)
}

// Alias is another name for some columns. One with a dot, as position.x, is a member of a thing.
type Alias struct {
	Name    string
	Columns []int
	Writes  []int // what it stands for as a target, if that is not the same
}

// Subject is what a law may name.
type Subject struct {
	Columns []Column
	Aliases []Alias
	// Outside returns the names that are not of the row. It gets a number that is the same in every
	// row by calling uniform, and the law's caller then gives the values in the order of those calls.
	Outside func(p *expr.Program, uniform func(size int) expr.Value) expr.Scope
}

// Rows is what a law runs over. Threads use it at the same time, each on its own rows.
type Rows interface {
	expr.Outside
	Len() int
	// ID is the same for a row in every tick, and seeds its random numbers.
	ID(row int) uint64
	Describe(row int) string
	// Choose reports whether laws pass over some rows from first on, and if so sets those to 0 and the rest to 1.
	Choose(first int, into []float64) (isPartial bool)
	Read(column, first int, into []float64)
	// Write takes the values that are chosen, which is all of them if that is nil.
	Write(column, first int, values, chosen []float64)
}

// Native is a law in Go.
type Native struct {
	Kind          string
	Reads, Writes []string
	Cost          int // about how many operations a row takes
	// Run takes a column for each of Reads, and fills one for each of Writes.
	Run func(in, out [][]float64)
}

// Library is the native laws by name.
type Library map[string]*Native
