package history

import (
	"fmt"
	"io"
	"reflect"

	"github.com/parquet-go/parquet-go"

	"worldsim/internal/world"
)

type parquetEncoder struct {
	*parquet.Writer
	values []parquet.Value
}

func newParquet(out io.Writer, fields []world.Field) encoder {
	types := map[string]reflect.Type{
		world.FloatField: reflect.TypeFor[float64](), world.WholeField: reflect.TypeFor[int64](), world.TextField: reflect.TypeFor[string](),
	}
	var row []reflect.StructField // a parquet.Group would sort the columns by name
	for i, field := range fields {
		row = append(row, reflect.StructField{Name: fmt.Sprint("F", i), Type: types[field.Kind], Tag: reflect.StructTag(fmt.Sprintf("parquet:%q", field.Name))})
	}
	schema := parquet.NewSchema("history", parquet.SchemaOf(reflect.New(reflect.StructOf(row)).Interface()))
	return &parquetEncoder{Writer: parquet.NewWriter(out, schema, parquet.Compression(&parquet.Snappy), parquet.DefaultEncodingFor(parquet.ByteArray, &parquet.Plain))}
}

func (e *parquetEncoder) write(columns []column, _ int) error {
	for i, writer := range e.ColumnWriters() {
		e.values = e.values[:0]
		for _, text := range columns[i].texts {
			e.values = append(e.values, parquet.ByteArrayValue([]byte(text)))
		}
		for _, x := range columns[i].numbers {
			if columns[i].Kind == world.WholeField {
				e.values = append(e.values, parquet.Int64Value(int64(x)))
			} else {
				e.values = append(e.values, parquet.DoubleValue(x))
			}
		}
		if _, err := writer.WriteRowValues(e.values); err != nil {
			return err
		}
	}
	return e.Flush()
}

func (e *parquetEncoder) close() error { return e.Close() }
