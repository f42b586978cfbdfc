package history

import (
	"encoding/csv"
	"io"
	"math"
	"strconv"
	"strings"
	"unicode"

	"worldsim/internal/world"
)

type csvEncoder struct {
	*csv.Writer
	cells []string
}

func newCSV(out io.Writer, fields []world.Field) encoder {
	e := csvEncoder{csv.NewWriter(out), make([]string, len(fields))}
	for i, field := range fields {
		e.cells[i] = field.Name
	}
	_ = e.Write(e.cells) // a failure comes again from close
	return e
}

func (e csvEncoder) write(columns []column, rows int) error {
	for row := range rows {
		for i, c := range columns {
			switch {
			case c.Kind == world.TextField:
				e.cells[i] = asText(c.texts[row])
			case c.Kind == world.WholeField:
				e.cells[i] = strconv.FormatInt(int64(c.numbers[row]), 10)
			case math.IsNaN(c.numbers[row]):
				e.cells[i] = ""
			default:
				e.cells[i] = asFloat(c.numbers[row])
			}
		}
		if err := e.Write(e.cells); err != nil {
			return err
		}
	}
	return nil
}

// asFloat gives a whole number a point. Readers guess a column's type from its first rows.
func asFloat(x float64) string {
	text := strconv.FormatFloat(x, 'g', -1, 64)
	if strings.ContainsAny(text, ".eI") {
		return text
	}
	return text + ".0"
}

// asText puts an apostrophe before what a spreadsheet might take for a formula.
func asText(text string) string {
	if start := strings.TrimLeftFunc(text, unicode.IsSpace); strings.IndexAny(start, "=+-@＝＋－＠") == 0 || strings.IndexAny(text, "\t\r\n") == 0 {
		return "'" + text
	}
	return text
}

func (e csvEncoder) close() error {
	e.Flush()
	return e.Error()
}
