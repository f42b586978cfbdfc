//go:build !js

package history

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"reflect"

	"github.com/parquet-go/parquet-go"

	"worldsim/internal/sim/entity"
)

type parquetEncoder struct {
	*parquet.Writer
	values []parquet.Value
}

var goTypes = map[entity.Type]reflect.Type{
	entity.Float: reflect.TypeFor[float64](), entity.Int: reflect.TypeFor[int64](), entity.Bool: reflect.TypeFor[bool](),
	entity.Str: reflect.TypeFor[string](), entity.Bytes: reflect.TypeFor[[]byte](),
}

func newParquet(out io.Writer, columns []column) encoder {
	var row []reflect.StructField // a parquet.Group would sort the columns by name
	for i, c := range columns {
		kind, tag := goTypes[c.kind], c.Name
		if c.Optional {
			tag += ",optional"
		}
		if item := c.kind.Item(); item != "" {
			kind, tag = reflect.SliceOf(goTypes[item]), tag+",list"
		}
		row = append(row, reflect.StructField{Name: fmt.Sprint("F", i), Type: kind, Tag: reflect.StructTag(fmt.Sprintf("parquet:%q", tag))})
	}
	schema := parquet.NewSchema("history", parquet.SchemaOf(reflect.New(reflect.StructOf(row)).Interface()))
	return &parquetEncoder{Writer: parquet.NewWriter(out, schema, parquet.Compression(&parquet.Snappy), parquet.DefaultEncodingFor(parquet.ByteArray, &parquet.Plain))}
}

func parquetValue(t entity.Type, contents []byte) parquet.Value {
	switch t {
	case entity.Float:
		return parquet.DoubleValue(math.Float64frombits(binary.LittleEndian.Uint64(contents)))
	case entity.Int:
		return parquet.Int64Value(int64(binary.LittleEndian.Uint64(contents)))
	case entity.Bool:
		return parquet.BooleanValue(contents[0] == 1)
	}
	return parquet.ByteArrayValue(contents)
}

// appendColumn gives each value Parquet's levels: whether it goes on a list, and how many of its optional and repeated parts it has.
func appendColumn(values []parquet.Value, c *column, index int) []parquet.Value {
	present, item := 0, c.kind.Item()
	if c.Optional {
		present = 1
	}
	for row, contents := range c.kind.Each(c.cells) {
		switch {
		case c.isNull(row):
			values = append(values, parquet.NullValue().Level(0, 0, index))
		case item == "":
			values = append(values, parquetValue(c.kind, contents).Level(0, present, index))
		case len(contents) == 0:
			values = append(values, parquet.NullValue().Level(0, present, index))
		default:
			for i, one := range item.Each(contents) {
				values = append(values, parquetValue(item, one).Level(min(i, 1), present+1, index))
			}
		}
	}
	return values
}

func (e *parquetEncoder) write(columns []column, _ int) error {
	for i, writer := range e.ColumnWriters() {
		e.values = appendColumn(e.values[:0], &columns[i], i)
		if _, err := writer.WriteRowValues(e.values); err != nil {
			return err
		}
	}
	return e.Flush()
}

func (e *parquetEncoder) close() error { return e.Close() }
