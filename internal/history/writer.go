package history

import (
	"encoding/json"
	"io"
	"slices"

	"worldsim/internal/world"
)

// Format is a way to write a table.
type Format struct {
	Name, Media string
	open        func(out io.Writer, fields []world.Field) encoder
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

// column has numbers or texts, by its kind.
type column struct {
	world.Field
	numbers []float64
	texts   []string
}

type encoder interface {
	write(columns []column, rows int) error
	close() error
}

// batchRows is about how many rows make a row group or a record batch.
const batchRows = 1 << 16

// Writer streams one table, and holds only a batch of it.
type Writer struct {
	encoder encoder
	columns []column
	rows    int
}

// NewWriter starts a table, whose first columns are tick and time.
func (f Format) NewWriter(out io.Writer, table string) *Writer {
	fields := append([]world.Field{{Name: "tick", Kind: world.WholeField}, {Name: "time", Kind: world.FloatField}}, world.HistoryFields(table)...)
	w := &Writer{encoder: f.open(out, fields)}
	for _, field := range fields {
		w.columns = append(w.columns, column{Field: field})
	}
	return w
}

// Write adds the rows of a tick.
func (w *Writer) Write(rows *world.Rows) error {
	for range rows.N {
		w.columns[0].numbers, w.columns[1].numbers = append(w.columns[0].numbers, float64(rows.Tick)), append(w.columns[1].numbers, rows.Time)
	}
	for i, packed := range rows.Columns {
		c := &w.columns[2+i]
		if c.Kind != world.TextField {
			c.numbers = append(c.numbers, world.F64(packed).Values()...)
			continue
		}
		var texts []string
		if err := json.Unmarshal(packed, &texts); err != nil && len(packed) > 0 {
			return err
		}
		c.texts = append(c.texts, make([]string, rows.N)...)
		copy(c.texts[w.rows:], texts)
	}
	if w.rows += rows.N; w.rows < batchRows {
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
		c.numbers, c.texts = c.numbers[:0], c.texts[:0]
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
