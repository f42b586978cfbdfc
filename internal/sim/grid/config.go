package grid

import (
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/zeebo/xxh3"

	"worldsim/internal/format/input"
	"worldsim/internal/format/pattern"
	"worldsim/internal/sim/law"
)

// The most that a grid may have.
const (
	MaxSide    = pattern.MaxSide
	MaxBits    = 1 << 30 // cells of a B/S rule
	MaxFloats  = 1 << 26 // cells times channels of any other
	MaxHalo    = 41
	MaxWorkers = 256
	mostRings  = 16
)

// Settings is some of a grid's. What it leaves out stays as it is, or has its default.
type Settings struct {
	Rule     *Choice `json:"rule,omitempty" doc:"A built-in rule's name, a B/S rule, or a definition; game_of_life if absent"`
	Width    int     `json:"width,omitempty" range:"[1, 65536]" doc:"512 if absent"`
	Height   int     `json:"height,omitempty" range:"[1, 65536]" doc:"512 if absent"`
	Preset   string  `json:"preset,omitempty" range:"[0, 128]" doc:"Parameters to start from, and for Lenia what the grid starts with"`
	Params   Values  `json:"params,omitempty"`
	Boundary string  `json:"boundary,omitempty" enum:"torus dead"`
	Workers  int     `json:"workers,omitempty" range:"[1, 256]" doc:"Strips of rows; 1 if absent. They change no result"`
	Init     string  `json:"init,omitempty" enum:"default empty"`
}

// Config is all of a grid's settings. It never changes once it is made.
type Config struct {
	Settings
	rule *Rule
}

// Read starts from the defaults.
func (c *Config) Read(r *input.Reader, v input.Value) error {
	var given Settings
	if err := r.Decode(v, &given); err != nil {
		return err
	}
	made, err := (*Config)(nil).With(r, given)
	if err == nil {
		*c = *made
	}
	return err
}

// With returns a config with some changes, starting from the defaults if c is nil. A new rule or preset
// brings its own parameters, and otherwise they are kept.
func (c *Config) With(r *input.Reader, given Settings) (_ *Config, err error) {
	s := Settings{Rule: &Choice{kind: builtIn[0]}, Width: 512, Height: 512, Boundary: "torus", Workers: 1, Init: "default"}
	if c != nil {
		s = c.Settings
	}
	if given.Rule != nil {
		s.Rule, s.Preset, s.Params = &Choice{kind: given.Rule.kind, custom: given.Rule.custom}, "", given.Rule.kind.defaults()
		if bounded := given.Rule.bounded; bounded.Width > 0 {
			s.Width, s.Height, s.Boundary = bounded.Width, bounded.Height, map[bool]string{true: "torus", false: "dead"}[bounded.IsTorus]
		}
	}
	s.Width, s.Height, s.Workers = cmp.Or(given.Width, s.Width), cmp.Or(given.Height, s.Height), cmp.Or(given.Workers, s.Workers)
	s.Boundary, s.Init = cmp.Or(given.Boundary, s.Boundary), cmp.Or(given.Init, s.Init)
	k := s.Rule.kind
	if i := k.Presets.Index(given.Preset); i >= 0 {
		s.Preset = given.Preset
		s.Params, _ = k.overlay(r, k.defaults(), k.Presets[i].Value) // it was checked with the rule
	} else if given.Preset != "" {
		return nil, r.Failf("preset", "is wrong for %s: %v", k.Name, input.Unknown("preset", given.Preset, k.Presets.Keys()))
	}
	if err := r.Key("params", func() error { s.Params, err = k.overlay(r, s.Params, given.Params); return err }); err != nil {
		return nil, err
	}
	made := &Config{Settings: s}
	made.rule, err = made.compile(r, given.Workers == 0)
	return made, err
}

// AskedBy returns the rule, the parameters and any size that a pattern is for. Levels without a creature ask for nothing.
func AskedBy(r *input.Reader, p *pattern.Pattern) (asked Settings, err error) {
	if p.Creature != nil {
		lenia, _ := Choose(LeniaName)
		if asked.Rule = &lenia; !p.Creature.Params.Absent() {
			err = r.DecodeKey("params", p.Creature.Params, &asked.Params)
		}
	} else if p.IsBinary() {
		rule := *cmp.Or(p.Rule, new(pattern.Conway()))
		asked.Rule = &Choice{kind: lifeOf(rule), bounded: rule}
	}
	return asked, err
}

// For returns the config for a pattern. If that is to have the grid to itself, the grid may be of another
// size or kind, and c may be nil; otherwise its rows lie as before.
func (c *Config) For(r *input.Reader, p *pattern.Pattern, isAlone bool) (*Config, error) {
	asked, err := AskedBy(r, p)
	switch {
	case err != nil:
		return nil, err
	case isAlone:
		asked.Init = "empty"
	case p.Rule != nil && asked.Rule != nil && c.rule.IsBits && c.rule.Life.String() != p.Rule.String():
		asked.Rule.bounded = pattern.Rule{}
	case p.Creature == nil || c.Rule.kind != asked.Rule.kind:
		return c, nil
	}
	return c.With(r, asked)
}

// Describe names the rule and its parameters.
func (c *Config) Describe() string {
	if c.rule.IsBits {
		return c.rule.Life.String()
	}
	text, _ := json.Marshal(c.Params) // they are finite
	return fmt.Sprintf("%s with %s", c.rule.Name, text)
}

// Rule is a config that is ready to run. It never changes.
type Rule struct {
	Layout
	*Info
	Halo int
	Life pattern.Rule // if it IsBits

	settings     *Settings // that it was made from
	workers      int
	lawCost      int // of a Definition: the operations for each cell
	digest       uint64
	convolutions []convolution
	fourier      *fourier
	step         func(p *piece) error // nil if a client steps it
	firstCells   *law.Law             // of a Definition
}

// Compiled returns the rule.
func (c *Config) Compiled() *Rule { return c.rule }

// IsExternal reports whether a client works out each generation.
func (r *Rule) IsExternal() bool { return r.step == nil }

// MostWorkers returns how many strips would each be as thick as the halo.
func (r *Rule) MostWorkers() int { return min(r.Height/r.Halo, MaxWorkers) }

// compile may give up workers that were asked for under another rule or size.
func (c *Config) compile(r *input.Reader, mayHaveFewerWorkers bool) (*Rule, error) {
	k := c.Rule.kind
	rule := &Rule{Layout: Layout{c.Width, c.Height, len(k.Channels), k.isBits, c.Boundary == "torus"}, Info: &k.Info, settings: &c.Settings, workers: c.Workers}
	if values, most := c.Width*c.Height*len(k.Channels), map[bool]int{true: MaxBits, false: MaxFloats}[k.isBits]; values > most {
		return nil, input.Recode("limit_exceeded", r.Failf("width", "is %d and height %d, which gives %d values; the limit for %s is %d", c.Width, c.Height, values, k.Name, most))
	}
	if err := k.build(rule, values(c.Params)); err != nil {
		return nil, r.Failf("params", "%v", err)
	}
	switch {
	case c.Height < rule.Halo:
		return nil, r.Failf("height", "is %d, which is a strip thinner than its halo; for %s it must be at least %d", c.Height, k.Name, rule.Halo)
	case c.Workers > rule.MostWorkers() && mayHaveFewerWorkers:
		r.Warnf("workers", "was %d, and is now %d, so that no strip is thinner than its halo of %d", c.Workers, rule.MostWorkers(), rule.Halo)
		c.Workers, rule.workers = rule.MostWorkers(), rule.MostWorkers()
	case c.Workers > rule.MostWorkers():
		return nil, r.Failf("workers", "is %d, which gives a strip of %d rows, thinner than its halo of %d; with a height of %d it must be at most %d",
			c.Workers, c.Height/c.Workers, rule.Halo, c.Height, rule.MostWorkers())
	}
	rule.planConvolutions()
	var identity any = c.Rule
	if k.isBits {
		identity = rule.Life.String()
	}
	text, err := json.Marshal([]any{identity, c.Width, c.Height, c.Params, c.Boundary})
	rule.digest = xxh3.Hash(text)
	return rule, err
}
