package pattern

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"worldsim/internal/format/input"
)

// Rule is a two-state rule over the eight neighbours, and the grid that it asks for.
type Rule struct {
	Born, Survives uint16 // bit n is for n live neighbours
	// Width and Height are 0 unless the grid is bounded.
	Width, Height int
	IsTorus       bool
}

// Conway is B3/S23.
func Conway() Rule { return Rule{Born: 1 << 3, Survives: 1<<2 | 1<<3} }

// String is the usual spelling, without the grid.
func (r Rule) String() string {
	digits := func(set uint16) (text string) {
		for n := range 9 {
			if set>>n&1 != 0 {
				text += strconv.Itoa(n)
			}
		}
		return text
	}
	return "B" + digits(r.Born) + "/S" + digits(r.Survives)
}

var (
	bornFirst     = regexp.MustCompile(`^b([0-8]*)(?:[/_]?s([0-8]*)|/)?$`)
	survivesFirst = regexp.MustCompile(`^s([0-8]*)[/_]?b([0-8]*)$|^([0-8]*)/([0-8]*)$`)
	boundedGrid   = regexp.MustCompile(`^([tp])(\d{1,9})(?:,(\d{1,9}))?$`)
)

var unsupportedRules = []struct {
	form *regexp.Regexp
	what string
}{
	{regexp.MustCompile(`^[bs]?\d*/[bs]?\d*/[cg]?\d+[hv]?$|^g\d+/?b`), "a Generations rule, with more than two states"},
	{regexp.MustCompile(`^[bs\d/]+h$`), "a rule of the hexagonal neighbourhood"},
	{regexp.MustCompile(`^[bs\d/]+v$`), "a rule of the von Neumann neighbourhood"},
	{regexp.MustCompile(`^[bs\d/]*\d-?[aceijknqrtwyz][-\dbs/aceijknqrtwyz]*$`), "a non-totalistic rule, with letters after its counts"},
	{regexp.MustCompile(`^r\d+,`), "a Larger than Life rule"},
	{regexp.MustCompile(`^[bs\d/]+$`), "not a rule of eight neighbours"},
	{regexp.MustCompile(``), "a named rule"},
}

func countsOf(digits string) (set uint16) {
	for _, digit := range digits {
		set |= 1 << (digit - '0')
	}
	return set
}

// ParseRule reads any spelling of a B/S rule, with any grid after a colon. Digits alone are survival/birth.
func ParseRule(text string) (rule Rule, err error) {
	name, grid, isBounded := strings.Cut(strings.ToLower(strings.Join(strings.Fields(text), "")), ":")
	if match := bornFirst.FindStringSubmatch(name); match != nil && len(name) > 1 {
		rule = Rule{Born: countsOf(match[1]), Survives: countsOf(match[2])}
	} else if match := survivesFirst.FindStringSubmatch(name); match != nil {
		rule = Rule{Born: countsOf(match[2] + match[4]), Survives: countsOf(match[1] + match[3])}
	} else if name == "life" || name == "conway" {
		rule = Conway()
	} else {
		return rule, refuseRule(text, name)
	}
	if isBounded {
		err = rule.readGrid(text, grid)
	}
	return rule, err
}

func refuseRule(text, name string) error {
	what := ""
	for i := 0; what == ""; i++ {
		if unsupportedRules[i].form.MatchString(name) {
			what = unsupportedRules[i].what
		}
	}
	return fmt.Errorf("the rule %q is %s, which is not supported; it must be like B3/S23", input.Shorten(text), what)
}

func (r *Rule) readGrid(text, grid string) error {
	what := map[string]string{"k": "a Klein bottle", "c": "a cross-surface", "s": "a sphere"}[grid[:min(len(grid), 1)]]
	switch match := boundedGrid.FindStringSubmatch(grid); {
	case what != "":
	case match == nil && strings.ContainsAny(grid, "+-*"):
		what = "a grid with shifted edges"
	case match == nil:
		what = "a grid that cannot be read"
	default:
		r.IsTorus = match[1] == "t"
		r.Width, _ = strconv.Atoi(match[2]) // they are digits
		if r.Height = r.Width; match[3] != "" {
			r.Height, _ = strconv.Atoi(match[3])
		}
		switch {
		case min(r.Width, r.Height) == 0:
			what = "an endless grid"
		case max(r.Width, r.Height) > MaxSide:
			what = "a vast grid"
		default:
			return nil
		}
	}
	return fmt.Errorf("the rule %q asks for %s, which is not supported; a grid must be :Tw,h or :Pw,h, with sides from 1 to %d", input.Shorten(text), what, MaxSide)
}
