package grid

import (
	"encoding/binary"
	"fmt"
	"math"

	"worldsim/internal/format/pattern"
)

// wrap returns where a place is on the grid, and whether it is on it at all.
func (l *Layout) wrap(row, col int) (r, c int, isInside bool) {
	r, c = (row%l.Height+l.Height)%l.Height, (col%l.Width+l.Width)%l.Width
	return r, c, l.IsTorus || r == row && c == col
}

// fill sets cells side by side, as far as they are on the grid.
func (s *System) fill(words []uint64, channel, row, col, length int, value float64) {
	row, _, isInside := s.wrap(row, 0)
	if !s.IsTorus {
		col, length = max(col, 0), min(col+length, s.Width)-max(col, 0)
	}
	if !isInside || length <= 0 {
		return
	}
	cells := s.rows(words, row, 1)
	_, col, _ = s.wrap(0, col)
	for range min(length, s.Width) {
		if s.set(cells, channel, col, value); col+1 == s.Width {
			col = -1
		}
		col++
	}
	s.tidy(cells)
}

// Paint sets the cells within a radius of one.
func (s *System) Paint(channel, row, col int, radius, value float64) {
	words := s.own()
	for dr := -int(radius); dr <= int(radius); dr++ {
		half := int(math.Sqrt(float64(radius*radius) - float64(dr*dr)))
		s.fill(words, channel, row+dr, col-half, 2*half+1, value)
	}
}

// Corner returns where a pattern's own top left corner goes: so that the middle of its live cells is at a
// row and a column, or else where its file says on a bounded grid, or else in the middle.
func (l *Layout) Corner(p *pattern.Pattern, at *[2]int) (row, col int, err error) {
	box, middle := p.LiveBox(), [2]int{l.Height / 2, l.Width / 2}
	if box.Cols > l.Width || box.Rows > l.Height {
		return 0, 0, fmt.Errorf("the pattern is %d × %d cells, and the grid only %d × %d", box.Cols, box.Rows, l.Width, l.Height)
	}
	isOwnGrid := at == nil && p.Rule != nil && p.Rule.Width == l.Width && p.Rule.Height == l.Height
	switch {
	case at != nil:
		row, col = at[0]-box.Rows/2-box.Row, at[1]-box.Cols/2-box.Col
	case isOwnGrid && p.Pos != nil:
		row, col = middle[0]+p.Pos[1], middle[1]+p.Pos[0]
	case isOwnGrid && p.Width <= l.Width && p.Height <= l.Height:
		row, col = middle[0]-p.Height/2, middle[1]-p.Width/2
	default:
		row, col = middle[0]-box.Rows/2-box.Row, middle[1]-box.Cols/2-box.Col
	}
	top, left := row+box.Row, col+box.Col
	if !l.IsTorus && box.Rows > 0 && (min(top, left) < 0 || top+box.Rows > l.Height || left+box.Cols > l.Width) {
		return 0, 0, fmt.Errorf("the pattern would take rows %d to %d and columns %d to %d, beyond the dead edges of a grid of %d × %d", top, top+box.Rows-1, left, left+box.Cols-1, l.Width, l.Height)
	}
	return row, col, nil
}

// Stamp writes a pattern's live cells on the shown channel, from where Corner says.
func (s *System) Stamp(p *pattern.Pattern, row, col int) {
	words := s.own()
	for _, run := range p.Runs {
		s.fill(words, s.ShownChannel(), row+int(run.Row), col+int(run.Col), int(run.Length), float64(run.Level)/pattern.Alive)
	}
}

// CheckValues checks little-endian float32s that are to be all the cells, a channel at a time.
func (l *Layout) CheckValues(packed []byte) error {
	if want := 4 * l.Depth * l.Height * l.Width; len(packed) != want {
		return fmt.Errorf("has %d bytes; %d × %d × %d float32s have %d", len(packed), l.Depth, l.Height, l.Width, want)
	}
	for i := range len(packed) / 4 {
		if x := math.Float32frombits(binary.LittleEndian.Uint32(packed[4*i:])); !(x >= 0 && x <= 1) || l.IsBits && x != 0 && x != 1 {
			return fmt.Errorf("has %v in channel %d, row %d, column %d; a cell must be from 0 to 1, and for a B/S rule one or the other", x, i/(l.Height*l.Width), i/l.Width%l.Height, i%l.Width)
		}
	}
	return nil
}

// SetValues takes what CheckValues has passed.
func (s *System) SetValues(packed []byte) {
	words := s.own()
	for i := range s.Depth * s.Height {
		cells := s.rows(words, i%s.Height, 1)
		for col := range s.Width {
			s.set(cells, i/s.Height, col, float64(math.Float32frombits(binary.LittleEndian.Uint32(packed[4*(i*s.Width+col):]))))
		}
	}
	s.tidy(words)
}
