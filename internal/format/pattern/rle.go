package pattern

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"worldsim/internal/format/input"
)

var (
	headerStart = regexp.MustCompile(`(?i)^(x|y|rule)\s*=`)
	header      = regexp.MustCompile(`(?i)^(?:x\s*=\s*(\d+)\s*,?\s*y\s*=\s*(\d+)\s*,?\s*)?(?:rule\s*=\s*(.*?)\s*,?)?$`)
	ruleComment = regexp.MustCompile(`^#r\s(.*)|^#R\s(.*/.*)`) // with no slash, #R is a place
	position    = regexp.MustCompile(`(?i)^#CXRLE.*\bPos\s*=\s*(-?\d{1,9})\s*,\s*(-?\d{1,9})\b`)
)

func isHeader(l line) bool { return headerStart.MatchString(l.text) }

func (p *Pattern) readRLE(lines []line, levels bool) error {
	start := slices.IndexFunc(lines, func(l line) bool { return l.text != "" && l.text[0] != '#' && l.text[0] != '!' })
	if start < 0 || !isHeader(lines[start]) { // so a line that starts with ! is the end, and no comment
		start = slices.IndexFunc(lines, func(l line) bool { return l.text != "" && l.text[0] != '#' })
	}
	if start < 0 {
		return errors.New("it has only comments; it must have cells")
	}
	for _, l := range lines[:start] {
		if err := p.readComment(l); err != nil {
			return err
		}
	}
	for ; start < len(lines) && isHeader(lines[start]); start++ {
		if err := p.readHeader(lines[start]); err != nil {
			return err
		}
		levels = false
	}
	return p.readRuns(lines[start:], levels && p.Rule == nil)
}

func (p *Pattern) readComment(l line) error {
	if match := position.FindStringSubmatch(l.text); match != nil {
		col, _ := strconv.Atoi(match[1]) // they are digits
		row, _ := strconv.Atoi(match[2])
		p.Pos = &[2]int{col, row}
	}
	if match := ruleComment.FindStringSubmatch(l.text); match != nil {
		return p.readRule(l, match[1]+match[2])
	}
	return nil
}

func (p *Pattern) readRule(l line, text string) error {
	rule, err := ParseRule(text)
	if p.Rule = &rule; err != nil {
		return l.errorf("%v", err)
	}
	return nil
}

// readHeader allocates nothing by the size, which may be wrong.
func (p *Pattern) readHeader(l line) error {
	match := header.FindStringSubmatch(l.text)
	if match == nil {
		return l.errorf("the header is %q; it must be like x = 3, y = 3, rule = B3/S23", input.Shorten(l.text))
	}
	if match[3] != "" {
		if err := p.readRule(l, match[3]); err != nil {
			return err
		}
	}
	if match[1] == "" {
		return nil
	}
	width, widthErr := strconv.Atoi(match[1])
	height, heightErr := strconv.Atoi(match[2])
	if p.Width, p.Height = width, height; cmp.Or(widthErr, heightErr) != nil || max(width, height) > MaxSide {
		return l.errorf("the header claims %.20s × %.20s cells; a side may have at most %d", match[1], match[2], MaxSide)
	}
	return nil
}

// runReader is the place in an RLE's body. A count or a prefix may be at the end of one line, and its cell on the next.
type runReader struct {
	*Pattern
	levels          bool
	row, col, count int
	prefix          rune
}

func (p *Pattern) readRuns(lines []line, levels bool) error {
	r, isUpper := runReader{Pattern: p, levels: levels}, !levels && isAllCapitals(lines)
	last := line{}
	for _, l := range lines {
		if strings.HasPrefix(l.text, "#") {
			continue
		}
		body, _, isLast := strings.Cut(l.text, "!")
		if last = l; isUpper {
			body = strings.ToLower(body)
		}
		for _, symbol := range body {
			if err := r.take(symbol); err != nil {
				return l.errorf("%v", err)
			}
		}
		if isLast {
			break
		}
	}
	if err := r.endPrefix(); err != nil || r.count > 0 {
		return last.errorf("%v", cmp.Or(err, fmt.Errorf("it ends in the count %d, with no cell after it; the file may be cut short", r.count)))
	}
	return nil
}

// isAllCapitals reports whether the only letters of a body are B and O.
func isAllCapitals(lines []line) bool {
	for _, l := range lines {
		body, _, isLast := strings.Cut(l.text, "!")
		if strings.HasPrefix(body, "#") {
			continue
		}
		if strings.ContainsFunc(body, func(r rune) bool { return r == '.' || unicode.IsLetter(r) && r != 'B' && r != 'O' }) {
			return false
		}
		if isLast {
			break
		}
	}
	return true
}

func (r *runReader) put(level int) error {
	length := max(r.count, 1)
	r.col, r.count, r.prefix = r.col+length, 0, 0
	return r.add(r.row, r.col-length, length, uint8(level))
}

// endPrefix takes a letter from p to y that no capital follows as alive, as Golly does.
func (r *runReader) endPrefix() error {
	switch {
	case r.prefix == 0:
		return nil
	case r.levels:
		return fmt.Errorf("%c has no letter from A to X after it", r.prefix)
	}
	return r.put(Alive)
}

func (r *runReader) take(symbol rune) error {
	if symbol >= 'A' && symbol <= 'X' {
		return r.takeState(symbol)
	}
	if unicode.IsSpace(symbol) {
		return nil
	}
	switch err := r.endPrefix(); {
	case err != nil:
		return err
	case symbol >= '0' && symbol <= '9':
		if r.count = 10*r.count + int(symbol-'0'); r.count > MaxSide {
			return fmt.Errorf("a count starts with %d; a side may have at most %d cells", r.count, MaxSide)
		}
	case symbol == '$':
		r.row, r.col, r.count = min(r.row+max(r.count, 1), MaxSide), 0, 0
	case symbol == 'b' || symbol == '.':
		return r.put(0)
	case symbol == 'o':
		return r.put(Alive)
	case symbol >= 'p' && symbol <= 'y':
		r.prefix = symbol
	default:
		return fmt.Errorf("%q is not part of an RLE, which has counts, b or . for dead, o for alive, $ between rows and ! at the end", symbol)
	}
	return nil
}

func (r *runReader) takeState(capital rune) error {
	state := int(capital-'A') + 1
	if r.prefix != 0 {
		state += 24 * int(r.prefix-'p'+1)
	}
	switch {
	case r.levels && state <= Alive:
		return r.put(state)
	case r.levels:
		return fmt.Errorf("%c%c is the level %d; the highest is yO, 255", r.prefix, capital, state)
	case state == 1:
		return r.put(Alive)
	}
	return fmt.Errorf("%c is the state %d of a pattern with more than two, which is not supported", capital, state)
}
