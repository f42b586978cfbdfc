package history

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"io"
	"math"
	"slices"

	"worldsim/internal/sim/entity"
	"worldsim/internal/world"
)

// Format is a way to write a table.
type Format struct {
	Name, Media string
	open        func(out io.Writer, columns []column) encoder
}

// Formats returns every format, the default first.
func Formats() []Format {
	return []Format{
		{"parquet", "application/vnd.apache.parquet", newParquet},
		{"arrow", "application/vnd.apache.arrow.stream", newArrow},
		{"csv", "text/csv; charset=utf-8", newCSV},
	}
}

// FindFormat returns a format by its name.
func FindFormat(name string) (Format, bool) {
	i := slices.IndexFunc(Formats(), func(f Format) bool { return f.Name == name })
	return Formats()[max(i, 0)], i >= 0
}

// column holds values of any table as an entity's cells.
type column struct {
	world.Field
	kind  entity.Type
	cells []byte
	nulls []bool // if it is Optional
}

func newColumns(fields []world.Field) []column {
	kinds, columns := map[string]entity.Type{world.WholeField: entity.Int, world.TextField: entity.Str}, make([]column, len(fields))
	for i, field := range fields {
		columns[i] = column{Field: field, kind: cmp.Or(kinds[field.Kind], entity.Type(field.Kind))}
	}
	return columns
}

func (c *column) isNull(row int) bool { return c.Optional && c.nulls[row] }

// add takes rows that lack the column as null, or if it cannot be that as zero.
func (c *column) add(rows *world.Rows) error {
	i := slices.IndexFunc(rows.Fields, func(f world.Field) bool { return f.Name == c.Name && f.Kind == c.Kind })
	if c.Optional {
		c.nulls = append(c.nulls, slices.Repeat([]bool{i < 0}, rows.N)...)
	}
	switch {
	case i < 0:
		c.cells = append(c.cells, bytes.Repeat(c.kind.Zero(), rows.N)...)
	case c.Kind == world.WholeField:
		for _, x := range world.F64(rows.Columns[i]).Values() {
			c.cells = binary.LittleEndian.AppendUint64(c.cells, uint64(int64(x)))
		}
	case c.Kind == world.TextField:
		var texts []string
		if err := json.Unmarshal(rows.Columns[i], &texts); err != nil {
			return err
		}
		for _, text := range append(texts, make([]string, rows.N)...)[:rows.N] {
			c.cells = entity.AppendCell(c.cells, text)
		}
	default:
		c.cells = append(c.cells, rows.Columns[i]...)
	}
	return nil
}

type encoder interface {
	write(columns []column, rows int) error
	close() error
}

// A row group or a record batch ends at about so many rows, or bytes.
const batchRows, batchBytes = 1 << 16, 64 << 20

// Writer streams one table, and holds only a batch of it.
type Writer struct {
	encoder encoder
	columns []column
	rows    int
}

// NewWriter starts a table, whose first columns are tick and time.
func (f Format) NewWriter(out io.Writer, fields []world.Field) *Writer {
	columns := newColumns(append([]world.Field{{Name: "tick", Kind: world.WholeField}, {Name: "time", Kind: world.FloatField}}, fields...))
	return &Writer{encoder: f.open(out, columns), columns: columns}
}

// Write adds the rows of a tick. It takes their columns by name.
func (w *Writer) Write(rows *world.Rows) error {
	size := 0
	for i, word := range [...]uint64{rows.Tick, math.Float64bits(rows.Time)} {
		w.columns[i].cells = append(w.columns[i].cells, bytes.Repeat(binary.LittleEndian.AppendUint64(nil, word), rows.N)...)
	}
	for i := 2; i < len(w.columns) && rows.N > 0; i++ {
		if err := w.columns[i].add(rows); err != nil {
			return err
		}
		size += len(w.columns[i].cells)
	}
	if w.rows += rows.N; w.rows < batchRows && size < batchBytes {
		return nil
	}
	return w.flush()
}

func (w *Writer) flush() error {
	if w.rows == 0 {
		return nil
	}
	err := w.encoder.write(w.columns, w.rows)
	for i := range w.columns {
		c := &w.columns[i]
		c.cells, c.nulls = c.cells[:0], c.nulls[:0]
	}
	w.rows = 0
	return err
}

// Close ends the table.
func (w *Writer) Close() error {
	if err := w.flush(); err != nil {
		return err
	}
	return w.encoder.close()
}
