package history

import (
	"encoding/binary"
	"encoding/csv"
	"encoding/json"
	"io"
	"math"
	"strconv"
	"strings"
	"unicode"

	"worldsim/internal/sim/entity"
)

type csvEncoder struct {
	*csv.Writer
	cells []string
}

func newCSV(out io.Writer, columns []column) encoder {
	e := csvEncoder{csv.NewWriter(out), make([]string, len(columns))}
	for i, c := range columns {
		e.cells[i] = c.Name
	}
	_ = e.Write(e.cells) // a failure comes again from close
	return e
}

func (e csvEncoder) write(columns []column, rows int) error {
	rest := make([][]byte, len(columns))
	for i, c := range columns {
		rest[i] = c.cells
	}
	for row := range rows {
		for i, c := range columns {
			var contents []byte
			if contents, rest[i] = c.kind.Cut(rest[i]); c.isNull(row) {
				e.cells[i] = ""
			} else {
				e.cells[i] = csvCell(c.kind, contents)
			}
		}
		if err := e.Write(e.cells); err != nil {
			return err
		}
	}
	return nil
}

// csvCell writes bytes in base64, and a list as JSON.
func csvCell(t entity.Type, contents []byte) string {
	if t == entity.Float {
		if x := math.Float64frombits(binary.LittleEndian.Uint64(contents)); !math.IsNaN(x) {
			return asFloat(x)
		}
		return ""
	}
	value := t.JSON(contents)
	if text, isText := value.(string); isText {
		return asText(text)
	}
	text, _ := json.Marshal(value) // a cell always encodes
	return string(text)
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
