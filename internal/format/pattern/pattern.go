// Package pattern reads the files that cellular automata are shared in: RLE, plaintext, Life 1.05 and
// 1.06, and Lenia's creatures. What it does not support is refused by name.
package pattern

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"worldsim/internal/format/input"
)

// The limits of one pattern.
const (
	MaxSide = 1 << 16 // cells across
	MaxRuns = 1 << 24 // runs of equal cells
)

// Alive is the level of a cell whose value is 1.
const Alive = 255

// Run is equal cells side by side.
type Run struct {
	Row, Col, Length int32
	Level            uint8
}

// Pattern is the cells of a file that are not dead, from its own top left corner.
type Pattern struct {
	Runs          []Run
	Width, Height int // as far as the file goes, dead cells included
	// Rule is nil if the file names none.
	Rule *Rule
	// Pos is the column and the row of the corner from the middle of a bounded grid, if the file gives them.
	Pos      *[2]int
	Creature *Creature
	Warnings []string
}

// Options say what a file does not.
type Options struct {
	// Levels reads an RLE with no header as Lenia does, where A is 1/255 and not alive.
	Levels bool
	// Creature is the code or the name of one in a list.
	Creature string
}

// line is one of a file, without the spaces around it.
type line struct {
	text   string
	number int
}

func (l line) errorf(format string, args ...any) error {
	return fmt.Errorf("line %d: %s", l.number, fmt.Sprintf(format, args...))
}

func splitLines(text string) (lines []line) {
	number := 0
	for text := range strings.SplitSeq(text, "\n") {
		number++
		if text = strings.TrimFunc(text, input.IsBlank); len(lines) > 0 || text != "" {
			lines = append(lines, line{text, number})
		}
	}
	return lines
}

// Parse tells the format from the contents.
func Parse(text string, options Options) (*Pattern, error) {
	text = input.FileText(text)
	if strings.Count(text, "\n") > MaxRuns {
		return nil, fmt.Errorf("it has over %d lines, which is the limit", MaxRuns)
	}
	lines, p := splitLines(text), &Pattern{}
	if len(lines) == 0 {
		return nil, errors.New("it is empty; it must be RLE, .cells, Life 1.05 or 1.06, or a Lenia creature")
	}
	var err error
	switch first := strings.ToLower(strings.Join(strings.Fields(lines[0].text), "")); {
	case strings.HasPrefix(first, "[m2]"):
		err = errors.New("it is a macrocell file, which is not supported; save it as RLE")
	case strings.HasPrefix(first, "#mcell"):
		err = errors.New("it is an MCell file, which is not supported; save it as RLE")
	case first[0] == '[' || first[0] == '{' || first[0] == '/':
		err = p.readCreatures(text, options.Creature)
	case strings.HasPrefix(first, "#life1.06"):
		err = p.readLife106(lines[1:])
	case strings.HasPrefix(first, "#life1.05"):
		err = p.readLife105(lines[1:])
	case isPlaintext(lines):
		err = p.readPlaintext(lines)
	default:
		err = p.readRLE(lines, options.Levels)
	}
	if err == nil && options.Creature != "" && p.Creature == nil {
		err = fmt.Errorf("the creature %q is asked for, and it is not a file of creatures", input.Shorten(options.Creature))
	}
	return p, err
}

// add takes cells, which only stretch the pattern if their level is 0.
func (p *Pattern) add(row, col, length int, level uint8) error {
	if p.Width, p.Height = max(p.Width, col+length), max(p.Height, row+1); max(p.Width, p.Height) > MaxSide {
		return fmt.Errorf("the pattern reaches %d × %d cells; a side may have at most %d", p.Width, p.Height, MaxSide)
	}
	switch last := len(p.Runs) - 1; {
	case level == 0 || length == 0:
	case last >= 0 && p.Runs[last] == Run{int32(row), int32(col) - p.Runs[last].Length, p.Runs[last].Length, level}:
		p.Runs[last].Length += int32(length)
	case len(p.Runs) == MaxRuns:
		return fmt.Errorf("the pattern has over %d runs of cells, which is the limit", MaxRuns)
	default:
		p.Runs = append(p.Runs, Run{int32(row), int32(col), int32(length), level})
	}
	return nil
}

// IsBinary reports whether every cell is dead or alive, and none between.
func (p *Pattern) IsBinary() bool {
	return !slices.ContainsFunc(p.Runs, func(r Run) bool { return r.Level != Alive })
}

// Box is some rows and columns.
type Box struct{ Row, Col, Rows, Cols int }

// LiveBox returns the least box around the cells that are not dead.
func (p *Pattern) LiveBox() Box {
	if len(p.Runs) == 0 {
		return Box{}
	}
	top, left, bottom, right := p.Runs[0].Row, p.Runs[0].Col, p.Runs[0].Row, p.Runs[0].Col
	for _, r := range p.Runs {
		top, left, bottom, right = min(top, r.Row), min(left, r.Col), max(bottom, r.Row+1), max(right, r.Col+r.Length)
	}
	return Box{int(top), int(left), int(bottom - top), int(right - left)}
}

// settle moves cells that were placed by signed coordinates, so that the corner is the first of them.
func (p *Pattern) settle() error {
	box := p.LiveBox()
	for i := range p.Runs {
		p.Runs[i].Row, p.Runs[i].Col = p.Runs[i].Row-int32(box.Row), p.Runs[i].Col-int32(box.Col)
	}
	p.Pos = &[2]int{box.Col, box.Row}
	return p.add(max(box.Rows-1, 0), 0, box.Cols, 0)
}
