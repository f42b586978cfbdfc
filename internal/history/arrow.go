//go:build !js

package history

import (
	"encoding/binary"
	"io"
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"worldsim/internal/sim/entity"
	"worldsim/internal/world"
)

// arrowEncoder writes the IPC stream format.
type arrowEncoder struct {
	*ipc.Writer
	schema *arrow.Schema
}

func arrowType(t entity.Type) arrow.DataType {
	if t.Item() != "" {
		return arrow.ListOf(arrowType(t.Item()))
	}
	return map[entity.Type]arrow.DataType{
		entity.Float: arrow.PrimitiveTypes.Float64, entity.Int: arrow.PrimitiveTypes.Int64, entity.Bool: arrow.FixedWidthTypes.Boolean,
		entity.Str: arrow.BinaryTypes.String, entity.Bytes: arrow.BinaryTypes.Binary,
	}[t]
}

func newArrow(out io.Writer, columns []column) encoder { return startArrow(out, columns, nil) }

func startArrow(out io.Writer, columns []column, metadata map[string]string) arrowEncoder {
	var row []arrow.Field
	for _, c := range columns {
		row = append(row, arrow.Field{Name: c.Name, Type: arrowType(c.kind), Nullable: c.Optional})
	}
	schema := arrow.NewSchema(row, new(arrow.MetadataFrom(metadata)))
	return arrowEncoder{ipc.NewWriter(out, ipc.WithSchema(schema)), schema}
}

func (e arrowEncoder) write(columns []column, rows int) error {
	arrays := make([]arrow.Array, len(columns))
	for i := range columns {
		arrays[i] = columns[i].array(rows)
	}
	return e.Write(array.NewRecordBatch(e.schema, arrays, int64(rows)))
}

func (c *column) array(rows int) arrow.Array {
	if (c.kind == entity.Float || c.kind == entity.Int) && !c.Optional { // the cells are Arrow's own layout
		return array.MakeFromData(array.NewData(arrowType(c.kind), rows, []*memory.Buffer{nil, memory.NewBufferBytes(c.cells)}, nil, 0, 0))
	}
	builder := array.NewBuilder(memory.DefaultAllocator, arrowType(c.kind))
	builder.Reserve(rows)
	for row, contents := range c.kind.Each(c.cells) {
		if c.isNull(row) {
			builder.AppendNull()
		} else {
			appendValue(builder, c.kind, contents)
		}
	}
	return builder.NewArray()
}

func appendValue(to array.Builder, t entity.Type, contents []byte) {
	switch builder := to.(type) {
	case *array.Float64Builder:
		builder.Append(math.Float64frombits(binary.LittleEndian.Uint64(contents)))
	case *array.Int64Builder:
		builder.Append(int64(binary.LittleEndian.Uint64(contents)))
	case *array.BooleanBuilder:
		builder.Append(contents[0] == 1)
	case *array.StringBuilder:
		builder.BinaryBuilder.Append(contents)
	case *array.BinaryBuilder:
		builder.Append(contents)
	case *array.ListBuilder:
		builder.Append(true)
		for _, item := range t.Item().Each(contents) {
			appendValue(builder.ValueBuilder(), t.Item(), item)
		}
	}
}

func (e arrowEncoder) close() error { return e.Close() }

// WriteArrow writes rows of entities as they are, as one stream with some metadata.
func WriteArrow(out io.Writer, rows *world.Rows, metadata map[string]string) error {
	columns := newColumns(rows.Fields)
	for i := range columns {
		columns[i].cells = rows.Columns[i]
	}
	e := startArrow(out, columns, metadata)
	if err := e.write(columns, rows.N); err != nil {
		return err
	}
	return e.close()
}
