package world

import (
	"encoding/binary"
	"math"
	"reflect"

	"worldsim/internal/format/input"
	"worldsim/internal/sim/state"
)

// Packed columns are little-endian values, which JSON carries as one base64 string.
type (
	// F64 is a column of float64.
	F64 []byte
	// F32 is a column of float32.
	F32 []byte
	// U8 is a column of bytes.
	U8 []byte
)

func packedSchema(of string) input.Schema {
	return input.Schema{"type": "string", "contentEncoding": "base64", "description": "Packed little-endian " + of}
}

// Schema describes the encoding.
func (F64) Schema(input.Schemas) input.Schema { return packedSchema("float64") }

// Schema describes the encoding.
func (F32) Schema(input.Schemas) input.Schema { return packedSchema("float32") }

// Schema describes the encoding.
func (U8) Schema(input.Schemas) input.Schema { return packedSchema("uint8") }

// Values unpacks the column.
func (c F64) Values() []float64 {
	values := make([]float64, len(c)/8)
	for i := range values {
		values[i] = math.Float64frombits(binary.LittleEndian.Uint64(c[8*i:]))
	}
	return values
}

// computeF64 packs a value for every stride-th of n rows.
func computeF64(n, stride int, value func(row int) float64) F64 {
	packed := make(F64, 0, (n+stride-1)/stride*8)
	for row := 0; row < n; row += stride {
		packed = binary.LittleEndian.AppendUint64(packed, math.Float64bits(value(row)))
	}
	return packed
}

func computeF32(n, stride int, value func(row int) float64) F32 {
	packed := make(F32, 0, (n+stride-1)/stride*4)
	for row := 0; row < n; row += stride {
		packed = binary.LittleEndian.AppendUint32(packed, math.Float32bits(float32(value(row))))
	}
	return packed
}

// columnSet fills structs of type T from a table. Each packed field takes the column that has
// its JSON key, or the one that its from tag names; "-" leaves it to the caller.
type columnSet[T any] []packedField

type packedField struct {
	index  []int
	column string
	width  int
}

func newColumnSet[T any]() (set columnSet[T]) {
	widths := map[reflect.Type]int{reflect.TypeFor[F64](): 8, reflect.TypeFor[F32](): 4, reflect.TypeFor[U8](): 1}
	for _, f := range reflect.VisibleFields(reflect.TypeFor[T]()) {
		column, named := f.Tag.Lookup("from")
		if !named {
			column = f.Tag.Get("json")
		}
		if width := widths[f.Type]; width > 0 && column != "-" {
			set = append(set, packedField{f.Index, column, width})
		}
	}
	return set
}

func (set columnSet[T]) fill(out *T, table state.Table, stride int) {
	fields := reflect.ValueOf(out).Elem()
	for _, f := range set {
		fields.FieldByIndex(f.index).SetBytes(table.Pack(table.Column(f.column), f.width, stride))
	}
}

type positions[C F64 | F32] struct {
	N  int `json:"n" doc:"Values in each column"`
	PX C   `json:"px"`
	PY C   `json:"py"`
	PZ C   `json:"pz"`
}

type velocities[C F64 | F32] struct {
	VX C `json:"vx"`
	VY C `json:"vy"`
	VZ C `json:"vz"`
}

type rotations[C F64 | F32] struct {
	QX C `json:"qx"`
	QY C `json:"qy"`
	QZ C `json:"qz"`
	QW C `json:"qw"`
	WX C `json:"wx"`
	WY C `json:"wy"`
	WZ C `json:"wz"`
}
