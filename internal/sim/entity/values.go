package entity

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"math"
	"slices"
	"strconv"

	"worldsim/internal/format/input"
)

// appendJSON appends the cell of one value.
func (t Type) appendJSON(r *input.Reader, cells []byte, v input.Value) (_ []byte, err error) {
	text, isText := v.Text()
	switch {
	case t.IsNumber():
		word, wanted := t.wordOf(v)
		if wanted != "" {
			return nil, r.Mistyped(v, wanted)
		}
		return binary.LittleEndian.AppendUint64(cells, word), nil
	case t == Str && isText:
		return AppendCell(cells, text), nil
	case t == Str:
		return nil, r.Mistyped(v, "a string")
	case t == Bytes:
		contents, err := readBase64(r, v)
		return AppendCell(cells, contents), err
	}
	items, err := t.Item().readList(r, v)
	return AppendCell(cells, items), err
}

func (t Type) readList(r *input.Reader, v input.Value) (cells []byte, err error) {
	if !v.IsList() {
		return nil, r.Mistyped(v, "a list of "+string(t))
	}
	for i, item := range v.Items {
		if err := r.Index(i, func() error { cells, err = t.appendJSON(r, cells, item); return err }); err != nil {
			return nil, err
		}
	}
	return cells, nil
}

// wordOf returns a number's bits, or else what it should have been.
func (t Type) wordOf(v input.Value) (word uint64, wanted string) {
	x, isNumber := v.Number()
	switch raw := v.Raw(); {
	case t == Bool && (raw == "true" || raw == "1"):
		return 1, ""
	case t == Bool && (raw == "false" || raw == "0"):
		return 0, ""
	case t == Bool:
		return 0, "true or false"
	case t == Int:
		if n, err := strconv.ParseInt(raw, 10, 64); err == nil {
			return uint64(n), ""
		}
		if isNumber && x == math.Floor(x) && math.Abs(x) <= 1<<53 {
			return uint64(int64(x)), ""
		}
		return 0, "a whole number that fits in 64 bits"
	case isNumber && !math.IsInf(x, 0):
		return math.Float64bits(x), ""
	}
	if word, isNamed := map[string]uint64{`"Infinity"`: 0x7FF << 52, `"-Infinity"`: 0xFFF << 52, `"NaN"`: 0x7FF8 << 48}[v.Raw()]; isNamed {
		return word, ""
	}
	return 0, `a number, or "Infinity", "-Infinity" or "NaN"`
}

func readBase64(r *input.Reader, v input.Value) ([]byte, error) {
	text, isText := v.Text()
	contents, err := base64.StdEncoding.DecodeString(text)
	if !isText || err != nil {
		return nil, r.Mistyped(v, "a string of base64")
	}
	return contents, nil
}

// JSON returns what Each yielded as a value that encodes as appendJSON reads it.
func (t Type) JSON(contents []byte) any {
	switch t {
	case Float:
		switch x := math.Float64frombits(binary.LittleEndian.Uint64(contents)); {
		case math.IsNaN(x):
			return "NaN"
		case math.IsInf(x, 0):
			return map[bool]string{true: "Infinity", false: "-Infinity"}[x > 0]
		default:
			return x
		}
	case Int:
		return int64(binary.LittleEndian.Uint64(contents))
	case Bool:
		return contents[0] == 1
	case Str:
		return string(contents)
	case Bytes:
		return base64.StdEncoding.EncodeToString(contents)
	}
	return t.Item().List(contents)
}

// List is JSON for each of some cells.
func (t Type) List(cells []byte) []any {
	values := []any{}
	for _, contents := range t.Each(cells) {
		values = append(values, t.JSON(contents))
	}
	return values
}

// ReadCells reads one value, {"each": [a value for each row]} or {"packed": "the cells in base64"}.
// It returns one cell or else all of them.
func (t Type) ReadCells(r *input.Reader, v input.Value, rows int) (cells []byte, err error) {
	if !v.IsObject() {
		return t.appendJSON(r, nil, v)
	}
	forms := 0
	for key, member := range v.Members {
		switch forms++; key {
		case "each":
			err = r.Key(key, func() (err error) { cells, err = t.readList(r, member); return err })
		case "packed":
			err = r.Key(key, func() (err error) { cells, err = readBase64(r, member); return err })
		default:
			forms++
		}
	}
	if forms != 1 {
		return nil, r.Mistyped(v, `one value, {"each": […]} or {"packed": "…"}`)
	}
	if err != nil {
		return nil, err
	}
	if err := t.Check(cells, rows); err != nil {
		return nil, r.Failf("", "%v", err)
	}
	return cells, nil
}

// Batch is the fields of some components for some entities.
type Batch struct {
	Components Components
	rows       int
	cells      map[string][]byte // by column: one cell, or one for each row
}

// ReadBatch reads an object of components, each an object of fields. Those left out have no values.
func (set Components) ReadBatch(r *input.Reader, v input.Value, rows int) (*Batch, error) {
	if !v.Absent() && !v.IsObject() {
		return nil, r.Mistyped(v, "an object of components")
	}
	b := &Batch{rows: rows, cells: map[string][]byte{}}
	for name, fields := range v.Members {
		c, err := set.Find(name)
		switch {
		case err != nil:
			return nil, input.Prefix(r.Path("")+": ", err)
		case b.Components.Has(c.Name):
			return nil, r.Failf(name, "is given twice; an entity has a component once")
		}
		if err := r.Key(name, func() error { return b.read(r, c, fields) }); err != nil {
			return nil, err
		}
	}
	return b, nil
}

func (b *Batch) read(r *input.Reader, c *Component, fields input.Value) error {
	if b.Components = b.Components.With(c); !fields.IsObject() {
		return r.Mistyped(fields, "an object of fields")
	}
	for key, v := range fields.Members {
		i := c.Fields.Index(key)
		if i < 0 {
			return r.Failf("", "is wrong: %v", input.Unknown("field", key, c.Fields.Keys()))
		}
		if b.cells[c.ColumnName(i)] != nil {
			return r.Failf(key, "is given twice; it must come once")
		}
		err := r.Key(key, func() (err error) {
			b.cells[c.ColumnName(i)], err = c.Fields[i].Value.Type.ReadCells(r, v, b.rows)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Complete gives its default to each field that has no value.
func (b *Batch) Complete() {
	for _, c := range b.Components {
		for i, f := range c.Fields {
			if b.cells[c.ColumnName(i)] == nil {
				b.cells[c.ColumnName(i)] = f.Value.zero
			}
		}
	}
}

// Put gives every row a component, with one of its fields that is an int set.
func (b *Batch) Put(c *Component, field int, value uint64) {
	b.Components, b.cells[c.ColumnName(field)] = b.Components.With(c), packIDs([]uint64{value})
}

// Given returns a column's one cell or all its cells, or nil.
func (b *Batch) Given(column string) []byte { return b.cells[column] }

// bytes returns the size of the values once each row has its own.
func (b *Batch) bytes() (total int) {
	for _, c := range b.Components {
		for i, f := range c.Fields {
			if cells := b.cells[c.ColumnName(i)]; f.Value.Type.size(cells) == len(cells) {
				total += len(cells) * b.rows
			} else {
				total += len(cells)
			}
		}
	}
	return total
}

// pick returns new cells for some of the rows, or for all if that is nil. It returns nil for a column that has no values.
func (b *Batch) pick(column string, t Type, rows []int) []byte {
	switch cells := b.cells[column]; {
	case cells == nil:
		return nil
	case t.size(cells) == len(cells) && rows == nil:
		return bytes.Repeat(cells, b.rows)
	case t.size(cells) == len(cells):
		return bytes.Repeat(cells, len(rows))
	case rows == nil:
		return slices.Clone(cells)
	default:
		return t.Pick(cells, rows)
	}
}
