package entity

import (
	"encoding/binary"
	"math"
	"slices"
	"sync/atomic"

	"github.com/zeebo/xxh3"
)

// Column is one field of every row of a table. Copies of a world share it until one of them writes.
type Column struct {
	Type   Type
	cells  []byte
	shared atomic.Bool   // and so never written again
	digest atomic.Uint64 // 0 until it is asked for
}

// NewColumn takes cells that have been checked, and that nothing else will write.
func NewColumn(t Type, cells []byte) *Column { return &Column{Type: t, cells: slices.Clip(cells)} }

// Cells returns the contents, which are valid until the world changes.
func (c *Column) Cells() []byte { return c.cells }

// Freeze returns the contents, which will never change.
func (c *Column) Freeze() []byte {
	c.shared.Store(true)
	return c.cells
}

// Digest is equal for equal contents.
func (c *Column) Digest() uint64 {
	if c.digest.Load() == 0 {
		c.digest.Store(xxh3.Hash(c.cells))
	}
	return c.digest.Load()
}

// owned returns the column, or a copy of it, ready to be written.
func (c *Column) owned() *Column {
	if c.shared.Load() {
		return &Column{Type: c.Type, cells: slices.Clone(c.cells)}
	}
	c.digest.Store(0)
	return c
}

func (c *Column) word(row int) uint64 { return binary.LittleEndian.Uint64(c.cells[Word*row:]) }

// Number returns one row of a column of numbers.
func (c *Column) Number(row int) float64 {
	if c.Type == Float {
		return math.Float64frombits(c.word(row))
	}
	return float64(int64(c.word(row)))
}

// Exact reports whether Number gives a row without rounding.
func (c *Column) Exact(row int) bool {
	whole := int64(c.word(row))
	return c.Type != Int || whole >= -1<<53 && whole <= 1<<53
}

// SetNumber writes a column that Table.Own returned. An int or a bool must be able to hold x.
func (c *Column) SetNumber(row int, x float64) {
	word := math.Float64bits(x)
	if c.Type != Float {
		word = uint64(int64(x))
	}
	binary.LittleEndian.PutUint64(c.cells[Word*row:], word)
}

// Read is Number for the rows from first on.
func (c *Column) Read(first int, into []float64) {
	if c.Type != Float {
		for i := range into {
			into[i] = c.Number(first + i)
		}
		return
	}
	cells := c.cells[Word*first:][:Word*len(into)]
	for i := 0; i < len(into) && len(cells) >= Word; i, cells = i+1, cells[Word:] {
		into[i] = math.Float64frombits(binary.LittleEndian.Uint64(cells))
	}
}

// Write is SetNumber for the rows from first on that are chosen, which is all of them if that is nil.
func (c *Column) Write(first int, values, chosen []float64) {
	if c.Type != Float || chosen != nil {
		for i, x := range values {
			if chosen == nil || chosen[i] != 0 {
				c.SetNumber(first+i, x)
			}
		}
		return
	}
	cells := c.cells[Word*first:][:Word*len(values)]
	for i := 0; i < len(values) && len(cells) >= Word; i, cells = i+1, cells[Word:] {
		binary.LittleEndian.PutUint64(cells, math.Float64bits(values[i]))
	}
}

func packIDs(ids []uint64) []byte {
	cells := make([]byte, 0, Word*len(ids))
	for _, id := range ids {
		cells = binary.LittleEndian.AppendUint64(cells, id)
	}
	return cells
}
