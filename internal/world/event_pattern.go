package world

import (
	"fmt"
	"sync"

	"worldsim/internal/format/input"
	"worldsim/internal/format/pattern"
	"worldsim/internal/sim/grid"
)

type loadPattern struct {
	eventHeader
	Text     string  `json:"text" required:"true" doc:"RLE, .cells, Life 1.05 or 1.06, or Lenia's JSON"`
	At       *[2]int `json:"at,omitempty" range:"[0, 65535]" doc:"The row and the column of its middle; the grid's middle if absent"`
	Creature string  `json:"creature,omitempty" range:"[0, 256]" doc:"The code or the name of one in a list, or # and its place"`
	Replace  bool    `json:"replace,omitempty" doc:"Start an empty grid for it, with the rule that it needs and any size that it gives"`
	KeepRule bool    `json:"keep_rule,omitempty" doc:"Take only its cells. Otherwise a B/S grid takes the file's rule, and a Lenia grid the creature's parameters"`

	parsed [2]func() (*pattern.Pattern, error) // for a grid of two states, and for any other
}

// LoadPattern adds a file's cells to the middle of the grid, and leaves its rule as it is.
func (w *World) LoadPattern(r *input.Reader, text, creature string) error {
	e := &loadPattern{eventHeader: header("load_pattern"), Text: text, Creature: creature, KeepRule: true}
	_ = e.Validate(r) // it has no Replace
	if err := w.Review(r, e); err != nil {
		return err
	}
	_, _, err := w.Apply(Events{e})
	w.TakeNotices() // the reader has them
	return err
}

func (e *loadPattern) bulk() int       { return len(e.Text) }
func (e *loadPattern) makesGrid() bool { return e.Replace }
func (*loadPattern) wakes() systems    { return usesGrid }

// Validate leaves the text until the grid is known: an A with no header is alive in Life, and 1/255 in Lenia.
func (e *loadPattern) Validate(r *input.Reader) error {
	if e.Replace && e.KeepRule {
		return r.Failf("keep_rule", "is true, and so is replace; only one may be")
	}
	for i, hasLevels := range []bool{false, true} {
		e.parsed[i] = sync.OnceValues(func() (*pattern.Pattern, error) {
			return pattern.Parse(e.Text, pattern.Options{Levels: hasLevels, Creature: e.Creature})
		})
	}
	return nil
}

func (e *loadPattern) plan(r *input.Reader, before *grid.Config) (*grid.Config, func(*World) error, error) {
	parse := e.parsed[0]
	if before != nil && !before.Compiled().IsBits {
		parse = e.parsed[1]
	}
	p, err := parse()
	if err != nil {
		return nil, nil, r.Failf("text", "cannot be read: %v", err)
	}
	after := before
	if r.Warnings.Add(p.Warnings...); !e.KeepRule {
		if err := r.Key("text", func() (err error) { after, err = before.For(r, p, e.Replace); return err }); err != nil {
			return nil, nil, err
		}
	}
	rule := after.Compiled()
	row, col, err := rule.Corner(p, e.At)
	switch {
	case e.At != nil && (e.At[0] >= rule.Height || e.At[1] >= rule.Width):
		return nil, nil, r.Failf("at", "is %v; it must be a row under %d and a column under %d", *e.At, rule.Height, rule.Width)
	case err != nil:
		return nil, nil, r.Failf("text", "does not fit: %v", err)
	case rule.IsBits && (!p.IsBinary() || p.Creature != nil):
		return nil, nil, r.Failf("text", "is a Lenia creature, and %s has only two states; it needs a grid of lenia, or replace", rule.Name)
	case !e.Replace:
		e.warnOfMisfits(r, p, before, after)
	}
	return after, func(w *World) error {
		if e.Replace {
			if err := w.startGrid(after, nil); err != nil {
				return err
			}
		}
		w.grid.Stamp(p, row, col)
		return nil
	}, nil
}

func (e *loadPattern) warnOfMisfits(r *input.Reader, p *pattern.Pattern, before, after *grid.Config) {
	rule := after.Compiled()
	warn := func(format string, args ...any) { r.Warnings.Add("the pattern " + fmt.Sprintf(format, args...)) }
	switch {
	case before.Describe() != after.Describe():
		warn("has a rule of its own, so the grid's is now %s; keep_rule prevents that", after.Describe())
	case p.Rule != nil && p.Rule.String() != after.Describe():
		warn("is for the rule %s, and the grid keeps %s", p.Rule, rule.Name)
	case p.Creature != nil && rule.Name != grid.LeniaName:
		warn("is for the rule %s, and the grid keeps %s", grid.LeniaName, rule.Name)
	}
	if own := p.Rule; own != nil && own.Width > 0 && (own.Width != rule.Width || own.Height != rule.Height || own.IsTorus != rule.IsTorus) {
		warn("is for a grid of %d × %d with %s, and the grid keeps its own size and edges",
			own.Width, own.Height, map[bool]string{true: "edges that wrap", false: "dead edges"}[own.IsTorus])
	}
}
