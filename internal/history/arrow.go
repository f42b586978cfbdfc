package history

import (
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"worldsim/internal/world"
)

// arrowEncoder writes the IPC stream format.
type arrowEncoder struct {
	*ipc.Writer
	batch *array.RecordBuilder
}

func newArrow(out io.Writer, fields []world.Field) encoder {
	types := map[string]arrow.DataType{
		world.FloatField: arrow.PrimitiveTypes.Float64, world.WholeField: arrow.PrimitiveTypes.Int64, world.TextField: arrow.BinaryTypes.String,
	}
	var row []arrow.Field
	for _, field := range fields {
		row = append(row, arrow.Field{Name: field.Name, Type: types[field.Kind]})
	}
	schema := arrow.NewSchema(row, nil)
	return arrowEncoder{ipc.NewWriter(out, ipc.WithSchema(schema)), array.NewRecordBuilder(memory.DefaultAllocator, schema)}
}

func (e arrowEncoder) write(columns []column, rows int) error {
	e.batch.Reserve(rows)
	for i, c := range columns {
		switch builder := e.batch.Field(i).(type) {
		case *array.Float64Builder:
			builder.AppendValues(c.numbers, nil)
		case *array.StringBuilder:
			builder.AppendValues(c.texts, nil)
		case *array.Int64Builder:
			for _, x := range c.numbers {
				builder.Append(int64(x))
			}
		}
	}
	batch := e.batch.NewRecordBatch()
	defer batch.Release()
	return e.Write(batch)
}

func (e arrowEncoder) close() error { return e.Close() }
