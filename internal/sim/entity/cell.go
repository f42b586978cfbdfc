package entity

import (
	"encoding/binary"
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"
)

// Type is that of a field: a scalar, or list[scalar].
//
// A column is its cells end to end, little-endian. A float, an int or a bool takes 8 bytes. Any other
// cell is a uint32 length and that many bytes, which in a list are the cells of its items.
type Type string

// The scalars.
const (
	Float Type = "float"
	Int   Type = "int"
	Bool  Type = "bool"
	Str   Type = "str"
	Bytes Type = "bytes"
)

// Word is the bytes in a number, and prefix those in a length.
const Word, prefix = 8, 4

// Item returns the type of a list's items, or "" for a scalar.
func (t Type) Item() Type {
	if rest, isList := strings.CutPrefix(string(t), "list["); isList && strings.HasSuffix(rest, "]") {
		return Type(rest[:len(rest)-1])
	}
	return ""
}

// IsNumber reports whether each cell is one Word.
func (t Type) IsNumber() bool { return t == Float || t == Int || t == Bool }

func (t Type) isScalar() bool { return t.IsNumber() || t == Str || t == Bytes }

// Zero returns the cell of 0, false or nothing.
func (t Type) Zero() []byte {
	if t.IsNumber() {
		return make([]byte, Word)
	}
	return make([]byte, prefix)
}

// size returns the bytes in the first cell, or more than there are if it is cut short.
func (t Type) size(cells []byte) int {
	switch {
	case t.IsNumber():
		return Word
	case len(cells) < prefix:
		return prefix
	}
	return prefix + int(min(binary.LittleEndian.Uint32(cells), MaxBytes))
}

// Cut returns the contents of the first of some cells that have been checked, without its length, and the other cells.
func (t Type) Cut(cells []byte) (contents, rest []byte) {
	if t.IsNumber() {
		return cells[:Word], cells[Word:]
	}
	size := t.size(cells)
	return cells[prefix:size], cells[size:]
}

// Each yields what Cut would return for each cell.
func (t Type) Each(cells []byte) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		for row, rest := 0, cells; len(rest) > 0; row++ {
			var contents []byte
			if contents, rest = t.Cut(rest); !yield(row, contents) {
				return
			}
		}
	}
}

// AppendCell appends a cell of a type that is not a number.
func AppendCell[T string | []byte](cells []byte, contents T) []byte {
	return append(binary.LittleEndian.AppendUint32(cells, uint32(len(contents))), contents...)
}

// Count checks cells that came from outside, and returns how many there are.
func (t Type) Count(cells []byte) (n int, err error) {
	if (t == Float || t == Int) && len(cells)%Word == 0 {
		return len(cells) / Word, nil
	}
	for ; len(cells) > 0; n++ {
		size := t.size(cells)
		switch {
		case size > len(cells):
			return 0, fmt.Errorf("is cut short in value %d", n)
		case t == Bool && binary.LittleEndian.Uint64(cells) > 1:
			return 0, fmt.Errorf("has %d as value %d; a bool is 0 or 1", int64(binary.LittleEndian.Uint64(cells)), n)
		case t == Str && !utf8.Valid(cells[prefix:size]):
			return 0, fmt.Errorf("has text that is not UTF-8 as value %d", n)
		case t.Item() != "":
			if _, err := t.Item().Count(cells[prefix:size]); err != nil {
				return 0, fmt.Errorf("has a list as value %d that %w", n, err)
			}
		}
		cells = cells[size:]
	}
	return n, nil
}

// Check is Count for cells that must fill some rows.
func (t Type) Check(cells []byte, rows int) error {
	n, err := t.Count(cells)
	if err == nil && n != rows {
		return fmt.Errorf("has %d values; it must have %d", n, rows)
	}
	return err
}

// indexed is cells that can be found by their rows.
type indexed struct {
	cells  []byte
	starts []int // nil for numbers
}

func (t Type) index(cells []byte) indexed {
	if t.IsNumber() {
		return indexed{cells, nil}
	}
	starts := []int{0}
	for at := 0; at < len(cells); starts = append(starts, at) {
		at += t.size(cells[at:])
	}
	return indexed{cells, starts}
}

func (x indexed) start(row int) int {
	if x.starts == nil {
		return Word * row
	}
	return x.starts[row]
}

func (x indexed) cell(row int) []byte { return x.cells[x.start(row):x.start(row+1)] }

// Pick returns a copy of some rows' cells.
func (t Type) Pick(cells []byte, rows []int) []byte {
	from, picked := t.index(cells), make([]byte, 0, Word*len(rows))
	for _, row := range rows {
		picked = append(picked, from.cell(row)...)
	}
	return picked
}

// splice returns a copy of cells with one of added, if any are given, put before each of some rows in
// rising order. If drop is set, those rows are left out.
func (t Type) splice(cells []byte, rows []int, added []byte, drop bool) []byte {
	from, out, copied := t.index(cells), slices.Grow([]byte(nil), len(cells)+len(added)), 0
	for _, row := range rows {
		if out, copied = append(out, cells[copied:from.start(row)]...), from.start(row); drop {
			copied = from.start(row + 1)
		}
		if len(added) > 0 {
			size := t.size(added)
			out, added = append(out, added[:size]...), added[size:]
		}
	}
	return append(out, cells[copied:]...)
}
