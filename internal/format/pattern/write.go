package pattern

import (
	"fmt"
	"strconv"
)

// RLEWriter makes a file of a bounded grid, a row at a time.
type RLEWriter struct {
	text            []byte
	lineStart, rows int // rows that have ended and are not yet written
}

// NewRLEWriter starts with a header that puts every cell back where it was.
func NewRLEWriter(rule Rule) *RLEWriter {
	topology := map[bool]string{true: "T", false: "P"}[rule.IsTorus]
	text := fmt.Appendf(nil, "#CXRLE Pos=%d,%d\nx = %d, y = %d, rule = %s:%s%[3]d,%[4]d\n", -(rule.Width / 2), -(rule.Height / 2), rule.Width, rule.Height, rule, topology)
	return &RLEWriter{text: text, lineStart: len(text)}
}

func (w *RLEWriter) put(count int, symbol byte) {
	const longestLine = 70
	token := []byte{symbol}
	if count > 1 {
		token = append(strconv.AppendInt(nil, int64(count), 10), symbol)
	}
	if len(w.text)-w.lineStart+len(token) > longestLine {
		w.text = append(w.text, '\n')
		w.lineStart = len(w.text)
	}
	w.text = append(w.text, token...)
}

// Row adds the next, which has a level for each cell.
func (w *RLEWriter) Row(levels []byte) {
	for start, end := 0, 0; start < len(levels); start = end {
		for end < len(levels) && levels[end] == levels[start] {
			end++
		}
		if levels[start] == 0 && end == len(levels) {
			break
		}
		if w.rows > 0 {
			w.put(w.rows, '$')
		}
		w.put(end-start, "bo"[min(levels[start], 1)])
		w.rows = 0
	}
	w.rows++
}

// End returns the file.
func (w *RLEWriter) End() []byte {
	w.put(1, '!')
	return append(w.text, '\n')
}
