package pattern

import (
	"slices"
	"strconv"
	"strings"

	"worldsim/internal/format/input"
)

// isPlaintext reports whether a file with no header starts with a ! comment, or has nothing but rows of dots and marks.
func isPlaintext(lines []line) bool {
	isOther := func(l line) bool { return strings.Trim(l.text, ".Oo*") != "" && l.text[0] != '#' }
	hasRows := slices.ContainsFunc(lines, func(l line) bool { return l.text != "" && l.text[0] != '#' })
	return !slices.ContainsFunc(lines, isHeader) && (lines[0].text[0] == '!' || hasRows && !slices.ContainsFunc(lines, isOther))
}

// addRow takes dots and marks.
func (p *Pattern) addRow(l line, row, col int) error {
	for i, symbol := range l.text {
		if !strings.ContainsRune(".Oo*", symbol) {
			return l.errorf("it has %q; a row has . for dead, and O or * for alive", symbol)
		}
		if symbol == '.' {
			continue
		}
		if err := p.add(row, col+i, 1, Alive); err != nil {
			return l.errorf("%v", err)
		}
	}
	return nil
}

// readPlaintext takes an empty line as a dead row.
func (p *Pattern) readPlaintext(lines []line) error {
	row := 0
	for _, l := range lines {
		if strings.HasPrefix(l.text, "!") || strings.HasPrefix(l.text, "#") {
			continue
		}
		if err := p.addRow(l, row, 0); err != nil {
			return err
		}
		row++
	}
	return nil
}

// readPlace reads x and y, which may be anywhere so long as the cells are near each other.
func readPlace(l line, text string) (row, col int, err error) {
	const farthest = 1 << 29
	fields := strings.Fields(strings.ReplaceAll(text, ",", " "))
	if len(fields) == 2 {
		if col, err = strconv.Atoi(fields[0]); err == nil {
			row, err = strconv.Atoi(fields[1])
		}
	}
	if len(fields) != 2 || err != nil || max(row, col) > farthest || min(row, col) < -farthest {
		return 0, 0, l.errorf("it is %q; it must have an x and a y, each a whole number within %d", input.Shorten(l.text), farthest)
	}
	return row, col, nil
}

func (p *Pattern) readLife106(lines []line) error {
	for _, l := range lines {
		if l.text == "" || l.text[0] == '#' {
			continue
		}
		row, col, err := readPlace(l, l.text)
		if err != nil {
			return err
		}
		p.Runs = append(p.Runs, Run{int32(row), int32(col), 1, Alive})
	}
	return p.settle()
}

func (p *Pattern) readLife105(lines []line) (err error) {
	row, col := 0, 0
	for _, l := range lines {
		switch tag := strings.ToUpper(l.text[:min(len(l.text), 2)]); {
		case tag == "#N" && len(l.text) == 2:
			p.Rule = new(Conway())
		case tag == "#R":
			err = p.readRule(l, l.text[2:])
		case tag == "#P" && len(l.text) == 2:
			row, col = 0, 0
		case tag == "#P":
			row, col, err = readPlace(l, l.text[2:])
		case l.text != "" && l.text[0] != '#':
			var one Pattern
			err = one.addRow(l, 0, 0)
			for _, r := range one.Runs {
				p.Runs = append(p.Runs, Run{int32(row), int32(col) + r.Col, r.Length, Alive})
			}
			row++
		}
		if err != nil {
			return err
		}
	}
	return p.settle()
}
