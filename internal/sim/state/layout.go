// Package state is how a system declares what it remembers between ticks. The system keeps a
// slice of rows, and tags each field of the row with the columns it holds:
//
//	type Mass struct {
//		Pos  num.Vec3 `col:"px py pz" required:"true"`
//		Mass float64  `col:"m" default:"1"`
//	}
//	var masses = state.Declare[Mass]("nbody")
//
// Hashing, copying, snapshots and observations all work from that declaration. A field with no
// tag is refused, so none can be forgotten. One tagged col:"-" is only copied: it must be
// immutable, and its owner must hash and store it.
package state

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"unsafe"
)

// Column describes one named value of every row.
type Column struct {
	Name string
	// Required columns must be in a snapshot. The others take Default when they are missing.
	Required bool
	Default  float64

	kind   reflect.Kind
	offset uintptr
}

// IsText reports whether the column holds strings and not numbers.
func (c *Column) IsText() bool { return c.kind == reflect.String }

type layout struct {
	name    string
	rowSize uintptr
	columns []Column
}

// Schema is the declaration of a table whose rows are of type R. It never changes once made.
type Schema[R any] struct{ layout }

// Declare reads the tags of R. It panics on a field that it cannot store.
func Declare[R any](table string) *Schema[R] {
	row := reflect.TypeFor[R]()
	return &Schema[R]{layout{table, row.Size(), structColumns(row, 0)}}
}

// DeclareColumn declares a table that is a plain slice of numbers.
func DeclareColumn[R float32 | float64](table, column string, fallback float64) *Schema[R] {
	row := reflect.TypeFor[R]()
	only := Column{Name: column, Required: true, Default: fallback, kind: row.Kind()}
	return &Schema[R]{layout{table, row.Size(), []Column{only}}}
}

// Bind returns the table held in *rows.
func (s *Schema[R]) Bind(rows *[]R) Table { return Table{&s.layout, (*sliceOf[R])(rows)} }

func structColumns(row reflect.Type, offset uintptr) []Column {
	var columns []Column
	for field := range row.Fields() {
		names := strings.Fields(field.Tag.Get("col"))
		if field.Tag.Get("col") == "-" {
			continue
		}
		if len(names) == 0 && field.Type.Kind() == reflect.Struct {
			columns = append(columns, structColumns(field.Type, offset+field.Offset)...)
			continue
		}
		leaves := leafColumns(field.Type, offset+field.Offset)
		if len(leaves) != len(names) {
			panic(fmt.Sprintf("state: %s.%s needs a col tag with %d names", row, field.Name, len(leaves)))
		}
		for i, text := range strings.Fields(field.Tag.Get("default")) {
			value, err := strconv.ParseFloat(text, 64)
			if err != nil {
				panic(fmt.Sprintf("state: default of %s.%s: %v", row, field.Name, err))
			}
			leaves[i].Default = value
		}
		for i := range leaves {
			leaves[i].Name, leaves[i].Required = names[i], field.Tag.Get("required") == "true"
		}
		columns = append(columns, leaves...)
	}
	return columns
}

func leafColumns(t reflect.Type, offset uintptr) []Column {
	switch t.Kind() {
	case reflect.Struct:
		var leaves []Column
		for field := range t.Fields() {
			leaves = append(leaves, leafColumns(field.Type, offset+field.Offset)...)
		}
		return leaves
	case reflect.Float64, reflect.Float32, reflect.Uint64, reflect.Int32, reflect.Uint8, reflect.Bool, reflect.String:
		return []Column{{kind: t.Kind(), offset: offset}}
	default:
		panic("state: cannot store a " + t.String())
	}
}

// rows is a slice of rows of any type.
type rows interface {
	len() int
	base() unsafe.Pointer
	allocate(n int)
	copyFrom(source rows)
}

type sliceOf[R any] []R

func (s *sliceOf[R]) len() int             { return len(*s) }
func (s *sliceOf[R]) base() unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(*s)) }
func (s *sliceOf[R]) allocate(n int)       { *s = make([]R, n) }
func (s *sliceOf[R]) copyFrom(source rows) { *s = append((*s)[:0], *source.(*sliceOf[R])...) }
