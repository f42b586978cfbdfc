package grid

import (
	"encoding/binary"
	"fmt"
	"math"

	"worldsim/internal/format/pattern"
	"worldsim/internal/num"
)

// Window is some of a grid: every Stride-th cell of some rows and columns.
type Window struct {
	Row    int `json:"row"`
	Col    int `json:"col"`
	Rows   int `json:"rows"`
	Cols   int `json:"cols"`
	Stride int `json:"stride"`
}

// Size returns how many cells it has across and down.
func (w Window) Size() (width, height int) {
	return num.Chunks(w.Cols, w.Stride), num.Chunks(w.Rows, w.Stride)
}

// Fit fills in what is 0 in a window: the rest of the grid, and the least stride that gives at most so many cells.
func (l *Layout) Fit(w Window, most int) (Window, error) {
	if w.Rows == 0 {
		w.Rows = l.Height - w.Row
	}
	if w.Cols == 0 {
		w.Cols = l.Width - w.Col
	}
	if min(w.Rows, w.Cols) < 1 || w.Row+w.Rows > l.Height || w.Col+w.Cols > l.Width {
		return w, fmt.Errorf("the window has %d rows from %d and %d columns from %d; it must be within the grid's %d rows and %d columns", w.Rows, w.Row, w.Cols, w.Col, l.Height, l.Width)
	}
	least := Window{Rows: w.Rows, Cols: w.Cols, Stride: 1}
	for width, height := least.Size(); width*height > most; width, height = least.Size() {
		least.Stride++
	}
	if w.Stride != 0 && w.Stride < least.Stride {
		return w, fmt.Errorf("the stride is %d, which gives over %d cells; for this window it must be at least %d", w.Stride, most, least.Stride)
	}
	w.Stride = max(w.Stride, least.Stride)
	return w, nil
}

// Nearest returns the part of a window that is on the grid, or else all the grid, with a stride that gives at most so many cells.
func (l *Layout) Nearest(w Window, most int) Window {
	if w.Row >= l.Height || w.Col >= l.Width {
		w = Window{}
	}
	fitted, _ := l.Fit(Window{w.Row, w.Col, min(w.Rows, l.Height-w.Row), min(w.Cols, l.Width-w.Col), 0}, most) // it is inside
	fitted.Stride = max(fitted.Stride, w.Stride)
	return fitted
}

// At returns one cell.
func (s *System) At(channel, row, col int) float32 {
	return s.get(s.rows(s.present().words, row, 1), channel, col)
}

// AppendLevels appends a byte for each cell of the shown channel: 255 times its value, rounded down.
func (s *System) AppendLevels(levels []byte, w Window) []byte {
	for row := w.Row; row < w.Row+w.Rows; row += w.Stride {
		cells := s.rows(s.present().words, row, 1)
		if s.IsBits {
			for col := w.Col; col < w.Col+w.Cols; col += w.Stride {
				levels = append(levels, -byte(bitAt(cells, col+1)))
			}
			continue
		}
		for shown, col := s.channel(cells, s.ShownChannel()), w.Col; col < w.Col+w.Cols; col += w.Stride {
			levels = append(levels, byte(255*shown[col]))
		}
	}
	return levels
}

// Values returns little-endian float32s, a channel at a time.
func (s *System) Values(w Window) []byte {
	width, height := w.Size()
	packed := make([]byte, 0, 4*s.Depth*width*height)
	for i := range s.Depth * height {
		cells := s.rows(s.present().words, w.Row+i%height*w.Stride, 1)
		for col := w.Col; col < w.Col+w.Cols; col += w.Stride {
			packed = binary.LittleEndian.AppendUint32(packed, math.Float32bits(s.get(cells, i/height, col)))
		}
	}
	return packed
}

// Census returns how many cells of the shown channel are at least a half, and the sum of them all.
func (s *System) Census() (population int, mass float64) {
	return s.census(s.present().words, s.ShownChannel())
}

// RLE returns the file of a grid that IsBits.
func (s *System) RLE() []byte {
	rule := s.Life
	rule.Width, rule.Height, rule.IsTorus = s.Width, s.Height, s.IsTorus
	file, levels := pattern.NewRLEWriter(rule), []byte(nil)
	for row := range s.Height {
		levels = s.AppendLevels(levels[:0], Window{row, 0, 1, s.Width, 1})
		file.Row(levels)
	}
	return file.End()
}

// EachCell visits those that are not 0, row by row.
func (s *System) EachCell(visit func(row, col, channel int, value float32)) {
	for row := range s.Height {
		cells := s.rows(s.present().words, row, 1)
		for i := range s.Width * s.Depth {
			if value := s.get(cells, i%s.Depth, i/s.Depth); value != 0 {
				visit(row, i/s.Depth, i%s.Depth, value)
			}
		}
	}
}

// Differ returns the first cell that is not as in another grid of the same layout, counting channel by channel, or −1.
func (s *System) Differ(other *System) (place int, ours, theirs float32) {
	for i := range s.Depth * s.Height {
		for col := range s.Width {
			if ours, theirs = s.At(i/s.Height, i%s.Height, col), other.At(i/s.Height, i%s.Height, col); ours != theirs {
				return i*s.Width + col, ours, theirs
			}
		}
	}
	return -1, 0, 0
}
