package state

import (
	"encoding/binary"
	"math"
	"unsafe"

	"github.com/zeebo/xxh3"
)

// hashChunk is how many rows are hashed at a time.
const hashChunk = 512

// Hash digests named values. It is the sum of one digest per name, so the order in which they
// are added plays no part, and a value at its default adds nothing: a later release can
// declare a new column or setting without changing the hash of worlds that do not use it.
type Hash uint64

// AddWords adds a named list of integers.
func (h *Hash) AddWords(name string, words ...uint64) {
	digest := xxh3.HashString(name)
	var packed [8]byte
	for _, word := range words {
		binary.LittleEndian.PutUint64(packed[:], word)
		digest = xxh3.HashSeed(packed[:], digest)
	}
	*h += Hash(digest)
}

// AddTable adds every column that is not all defaults.
func (h *Hash) AddTable(t Table) {
	n := t.Len()
	if n == 0 {
		return
	}
	var buffer [8 * hashChunk]byte
	table := xxh3.HashString(t.name)
	for i := range t.columns {
		c := &t.columns[i]
		digest := xxh3.HashStringSeed(c.Name, table)
		switch {
		case c.IsText():
			for row := range n {
				digest = xxh3.HashStringSeed(*(*string)(t.cell(c, row)), digest)
			}
		case t.IsDefault(c):
			continue
		default:
			for first := 0; first < n; first += hashChunk {
				digest = xxh3.HashSeed(t.appendPacked(buffer[:0], c, 8, first, min(n, first+hashChunk), 1), digest)
			}
		}
		*h += Hash(digest)
	}
}

// AllDefault reports whether no number in the table differs from its default.
func (t Table) AllDefault() bool {
	for i := range t.columns {
		if c := &t.columns[i]; !c.IsText() && !t.IsDefault(c) {
			return false
		}
	}
	return true
}

// IsDefault reports whether a numeric column holds only its default.
func (t Table) IsDefault(c *Column) bool {
	base, fallback := t.rows.base(), math.Float64bits(c.Default)
	for row := range t.Len() {
		if math.Float64bits(c.get(unsafe.Add(base, uintptr(row)*t.rowSize+c.offset))) != fallback {
			return false
		}
	}
	return true
}
