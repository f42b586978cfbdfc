package state

import (
	"encoding/binary"
	"fmt"
	"math"
	"reflect"
	"slices"
	"unsafe"
)

// Table is a system's rows, seen as columns.
type Table struct {
	*layout
	rows rows
}

// Name returns the table's name, which is its key in a snapshot.
func (t Table) Name() string { return t.name }

// Len returns the number of rows.
func (t Table) Len() int { return t.rows.len() }

// Columns returns the columns in the order declared.
func (t Table) Columns() []Column { return t.columns }

// Column returns the column of that name, or nil.
func (t Table) Column(name string) *Column {
	for i := range t.columns {
		if t.columns[i].Name == name {
			return &t.columns[i]
		}
	}
	return nil
}

// CopyFrom replaces the rows with a copy of those of a table of the same schema.
func (t Table) CopyFrom(source Table) { t.rows.copyFrom(source.rows) }

// Reset replaces the rows with n rows of defaults.
func (t Table) Reset(n int) {
	t.rows.allocate(n)
	for i := range t.columns {
		if c := &t.columns[i]; c.Default != 0 {
			for row := range n {
				c.set(t.cell(c, row), c.Default)
			}
		}
	}
}

func (t Table) cell(c *Column, row int) unsafe.Pointer {
	return unsafe.Add(t.rows.base(), uintptr(row)*t.rowSize+c.offset)
}

// Value returns one number of a column.
func (t Table) Value(c *Column, row int) float64 { return c.get(t.cell(c, row)) }

// Read is Value for the rows from first on.
func (t Table) Read(c *Column, first int, into []float64) {
	base := t.cell(c, first)
	for i := range into {
		into[i] = c.get(unsafe.Add(base, uintptr(i)*t.rowSize))
	}
}

// Set writes one number that the column can hold.
func (t Table) Set(c *Column, row int, value float64) { c.set(t.cell(c, row), value) }

// Text returns a copy of a text column.
func (t Table) Text(c *Column) []string {
	texts := make([]string, t.Len())
	for row := range texts {
		texts[row] = *(*string)(t.cell(c, row))
	}
	return texts
}

// SetText fills a text column from one string per row.
func (t Table) SetText(c *Column, texts []string) {
	for row := range t.Len() {
		*(*string)(t.cell(c, row)) = texts[row]
	}
}

// Width returns the bytes per value on the wire: 1 for flags and small codes, and 8, a float64,
// for every other number.
func (c *Column) Width() int {
	if c.kind == reflect.Uint8 || c.kind == reflect.Bool {
		return 1
	}
	return 8
}

// StoredWidth returns the fewest bytes per value that lose nothing.
func (c *Column) StoredWidth() int {
	if c.kind == reflect.Float32 {
		return 4
	}
	return c.Width()
}

// AppendColumn appends a whole numeric column, as Pack would return it.
func (t Table) AppendColumn(out []byte, c *Column, width int) []byte {
	return t.appendPacked(slices.Grow(out, t.Len()*width), c, width, 0, t.Len(), 1)
}

// Pack returns rows 0, stride, 2·stride, … of a numeric column as little-endian values of the
// given width: 1 for bytes, 4 for float32 or 8 for float64.
func (t Table) Pack(c *Column, width, stride int) []byte {
	n := t.Len()
	return t.appendPacked(make([]byte, 0, (n+stride-1)/stride*width), c, width, 0, n, stride)
}

func (t Table) appendPacked(out []byte, c *Column, width, first, end, stride int) []byte {
	base := t.rows.base()
	for row := first; row < end; row += stride {
		value := c.get(unsafe.Add(base, uintptr(row)*t.rowSize+c.offset))
		switch width {
		case 8:
			out = binary.LittleEndian.AppendUint64(out, math.Float64bits(value))
		case 4:
			out = binary.LittleEndian.AppendUint32(out, math.Float32bits(float32(value)))
		default:
			out = append(out, byte(value))
		}
	}
	return out
}

// Unpack fills a numeric column from what Pack returns. It refuses a value that the column cannot hold.
func (t Table) Unpack(c *Column, packed []byte, width int) error {
	if len(packed) != t.Len()*width {
		return fmt.Errorf("has %d bytes; %d values need %d", len(packed), t.Len(), t.Len()*width)
	}
	low, high, whole := c.limits()
	for row := range t.Len() {
		value := float64(packed[row])
		switch width {
		case 8:
			value = math.Float64frombits(binary.LittleEndian.Uint64(packed[8*row:]))
		case 4:
			value = float64(math.Float32frombits(binary.LittleEndian.Uint32(packed[4*row:])))
		}
		if !(value >= low && value <= high) || whole && value != math.Floor(value) {
			kind := "a number"
			if whole {
				kind = "a whole number"
			}
			return fmt.Errorf("has %v in row %d; it must be %s from %g to %g", value, row, kind, low, high)
		}
		c.set(t.cell(c, row), value)
	}
	return nil
}

// limits returns what the column can hold. Integers travel as float64, so they stop at 2⁵³.
func (c *Column) limits() (low, high float64, whole bool) {
	switch c.kind {
	case reflect.Float64:
		return -math.MaxFloat64, math.MaxFloat64, false
	case reflect.Float32:
		return -math.MaxFloat32, math.MaxFloat32, false
	case reflect.Uint64:
		return 0, 1 << 53, true
	case reflect.Int32:
		return math.MinInt32, math.MaxInt32, true
	case reflect.Bool:
		return 0, 1, true
	default:
		return 0, math.MaxUint8, true
	}
}

func (c *Column) get(cell unsafe.Pointer) float64 {
	switch c.kind {
	case reflect.Float64:
		return *(*float64)(cell)
	case reflect.Float32:
		return float64(*(*float32)(cell))
	case reflect.Uint64:
		return float64(*(*uint64)(cell))
	case reflect.Int32:
		return float64(*(*int32)(cell))
	default:
		return float64(*(*uint8)(cell))
	}
}

func (c *Column) set(cell unsafe.Pointer, value float64) {
	switch c.kind {
	case reflect.Float64:
		*(*float64)(cell) = value
	case reflect.Float32:
		*(*float32)(cell) = float32(value)
	case reflect.Uint64:
		*(*uint64)(cell) = uint64(value)
	case reflect.Int32:
		*(*int32)(cell) = int32(value)
	default:
		*(*uint8)(cell) = uint8(value)
	}
}
