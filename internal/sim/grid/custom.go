package grid

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"worldsim/internal/format/input"
	"worldsim/internal/num"
	"worldsim/internal/sim/expr"
	"worldsim/internal/sim/law"
)

// Definition is a rule of a user's own.
type Definition struct {
	Info
	Convolutions input.Object[Kernel] `json:"convolutions,omitempty" doc:"Weighted sums around each cell, by the names that the expressions use"`
	Set          expr.Assignments     `json:"set,omitempty" doc:"For each channel that changes, its next value, from the old ones. It is held to 0 to 1"`
	Init         expr.Assignments     `json:"init,omitempty" doc:"For each channel that does not start as 0, its first value"`
	Compiled     string               `json:"compiled,omitempty" range:"[0, 256]" doc:"In place of set, an update law that a Go program has registered"`
	Halo         int                  `json:"halo,omitempty" range:"[1, 41]" doc:"In place of set: a client works out each generation, and needs this many rows around a strip"`
}

// Kernel is a convolution of one channel.
type Kernel struct {
	Of        string      `json:"of,omitempty" doc:"The channel; the first if absent"`
	Weights   [][]float64 `json:"weights,omitempty" range:"[1, 83]" doc:"A square of odd side, as it lies over the cell"`
	Radius    expr.Source `json:"radius,omitempty" doc:"In place of weights, from 1 to 41 cells; it may name parameters"`
	Profile   expr.Source `json:"profile,omitempty" doc:"The weight at r, the distance over the radius, where that is under 1; 1 if absent"`
	Normalize bool        `json:"normalize,omitempty" doc:"Scale the weights to sum to 1"`
}

// Validate wants weights or a radius.
func (k *Kernel) Validate(r *input.Reader) error {
	if (k.Weights == nil) == (k.Radius == "") || k.Weights != nil && k.Profile != "" {
		return r.Failf("", "must have either weights, or a radius with any profile")
	}
	for i, row := range k.Weights {
		if len(row) != len(k.Weights) || len(row)%2 == 0 {
			return r.Failf("weights", "has %d rows, and %d numbers in row %d; it must be a square whose side is odd", len(k.Weights), len(row), i)
		}
	}
	return nil
}

func (k *Kernel) stencil(params law.Params) (s stencil, err error) {
	if s = (stencil{len(k.Weights) / 2, slices.Concat(k.Weights...)}); k.Weights == nil {
		radius, failure := law.Constant(string(k.Radius), params)
		if failure != nil || len(radius) != 1 || radius[0] < 1 || radius[0] > MaxHalo {
			return s, fmt.Errorf("radius is %q: %w", input.Shorten(string(k.Radius)), cmp.Or(failure, fmt.Errorf("it gives %v, and must give a number from 1 to %d", radius, MaxHalo)))
		}
		s = radial(int(radius[0]), func(distance float64) float64 {
			if distance >= radius[0] || err != nil {
				return 0
			}
			at := input.Member[law.Numbers]{Key: "r", Value: law.Numbers{distance / radius[0]}}
			weight, failure := law.Constant(string(cmp.Or(k.Profile, "1")), append(slices.Clip(params), at))
			if failure != nil || len(weight) != 1 {
				err = fmt.Errorf("profile is %q: at r = %g, %w", input.Shorten(string(k.Profile)), at.Value[0], cmp.Or(failure, fmt.Errorf("it gives %v, and must give one number", weight)))
				return 0
			}
			return weight[0]
		})
	}
	if err == nil && k.Normalize {
		err = s.normalize()
	}
	if i := slices.IndexFunc(s.weights, func(w float64) bool { return math.Abs(w) > 1e9 }); err == nil && i >= 0 {
		err = fmt.Errorf("it has a weight of %g; each must be within 1e9", s.weights[i])
	}
	return s, err
}

const mostConvolutions, mostParams = 32, 64

func (d *Definition) check(r *input.Reader) error {
	ways := 0
	for _, isGiven := range []bool{len(d.Set) > 0, d.Compiled != "", d.Halo > 0} {
		if isGiven {
			ways++
		}
	}
	names := input.Object[bool]{{Key: "row"}, {Key: "col"}, {Key: "next"}}
	for _, name := range slices.Concat(d.Channels, d.Convolutions.Keys(), d.Params.Keys()) {
		names = append(names, input.Member[bool]{Key: name})
	}
	switch {
	case ways != 1:
		return r.Failf("", "has %d of set, compiled and halo; it must have one, to say how a generation is worked out", ways)
	case len(d.Convolutions) > mostConvolutions || len(d.Params) > mostParams:
		return r.Failf("", "has %d convolutions and %d params; the limits are %d and %d", len(d.Convolutions), len(d.Params), mostConvolutions, mostParams)
	case d.Shown != "" && !slices.Contains(d.Channels, d.Shown):
		return r.Failf("shown", "is wrong: %v", input.Unknown("channel", d.Shown, d.Channels))
	case !slices.IsSortedFunc(d.Palette, func(a, b Stop) int { return cmp.Compare(a.At, b.At) }):
		return r.Failf("palette", "has its stops out of order; at must rise")
	}
	for _, c := range d.Convolutions {
		if c.Value.Of != "" && !slices.Contains(d.Channels, c.Value.Of) {
			return r.Failf("convolutions."+c.Key+".of", "is wrong: %v", input.Unknown("channel", c.Value.Of, d.Channels))
		}
	}
	return input.Prefix("among row, col, next, and the channels, convolutions and params, ", expr.CheckNames(r, "", names))
}

// kind checks a definition, and compiles it with its defaults.
func (d *Definition) kind(r *input.Reader) (*kind, error) {
	library, _ := r.Library.(law.Library)
	k := &kind{Info: d.Info}
	if err := d.check(r); err != nil {
		return nil, err
	}
	for _, given := range append(input.Object[Values]{{Value: k.defaults()}}, d.Presets...) {
		field := map[bool]string{true: "params", false: "presets." + given.Key}[given.Key == ""]
		if err := r.Key(field, func() error { _, err := k.overlay(r, k.defaults(), given.Value); return err }); err != nil {
			return nil, err
		}
	}
	k.build = func(rule *Rule, params values) error { return d.build(&input.Reader{}, rule, params, library) }
	if d.Init != nil {
		k.start = func(s *sower) error { return s.sowCustom() }
	}
	return k, d.build(r, &Rule{}, values(k.defaults()), library)
}

func (d *Definition) build(r *input.Reader, rule *Rule, given values, library law.Library) (err error) {
	var params law.Params
	for _, m := range given {
		params = append(params, input.Member[law.Numbers]{Key: m.Key, Value: m.Value.Numbers})
	}
	rule.Halo = max(d.Halo, 1)
	for _, c := range d.Convolutions {
		s, err := c.Value.stencil(params)
		if err != nil {
			return r.Failf("convolutions."+c.Key, "is wrong: %v", err)
		}
		rule.Halo, rule.convolutions = max(rule.Halo, s.radius), append(rule.convolutions, convolution{stencil: s, channel: max(slices.Index(d.Channels, c.Value.Of), 0)})
	}
	if d.Init != nil {
		err = r.Key("init", func() (err error) {
			rule.firstCells, err = law.Compile(r, &law.Definition{Kind: law.Update, Set: d.Init, Params: params}, d.subject(&rule.Layout, nil), nil)
			return err
		})
	}
	if err != nil || d.Halo > 0 {
		return err
	}
	next, err := law.Compile(r, &law.Definition{Kind: law.Update, Set: d.Set, Compiled: d.Compiled, Params: params}, d.subject(&rule.Layout, d.Convolutions.Keys()), library)
	if err == nil {
		rule.lawCost = next.Cost()
	}
	rule.step = stepFloats(func(p *piece, row int, into []uint64) error {
		p.custom = cmp.Or(p.custom, &customRows{})
		return p.custom.run(next, customRow{p.rule, (p.in.First + row + p.rule.Height) % p.rule.Height, p.rule.row(p.in, row), into, p.potentials}, p.in.Tick, num.Mix(p.in.Seed, p.in.Tick+1))
	})
	return err
}

// subject has each channel's old value, then each one's next, then the row, the column and the convolutions.
func (d *Definition) subject(l *Layout, convolutions []string) *law.Subject {
	s := &law.Subject{Outside: func(p *expr.Program, uniform func(int) expr.Value) expr.Scope {
		tick := uniform(1)
		return expr.Scope{
			"tick":   func() expr.Value { return tick },
			"width":  func() expr.Value { return p.Numbers(float64(l.Width)) },
			"height": func() expr.Value { return p.Numbers(float64(l.Height)) },
		}
	}}
	for i, name := range d.Channels {
		s.Columns, s.Aliases = append(s.Columns, law.Column{Name: name}), append(s.Aliases, law.Alias{Name: name, Columns: []int{i}, Writes: []int{len(d.Channels) + i}})
	}
	for _, name := range d.Channels {
		s.Columns = append(s.Columns, law.Column{Name: "next." + name, Low: -math.MaxFloat64, High: math.MaxFloat64})
	}
	for _, name := range append([]string{"row", "col"}, convolutions...) {
		s.Columns = append(s.Columns, law.Column{Name: name})
	}
	return s
}

func (s *sower) sowCustom() error {
	var rows customRows
	zeros := make([]uint64, s.Stride())
	for row := range s.Height {
		if err := rows.run(s.firstCells, customRow{s.Rule, row, zeros, s.rows(s.cells.words, row, 1), nil}, 0, num.Mix(s.Seed, 0)); err != nil {
			return err
		}
	}
	return nil
}

// customRow is one row of the grid, whose cells are the rows of a law.
type customRow struct {
	rule       *Rule
	place      int
	old, next  []uint64
	potentials [][]float32
}

// customRows is the memory to run a law on one customRow after another.
type customRows struct {
	customRow
	runner law.Runner
	alone  num.Runner
	tick   [1]float64
}

func (c *customRows) run(l *law.Law, row customRow, tick, seed uint64) error {
	c.customRow, c.tick[0] = row, float64(tick)
	copy(row.next, row.old)
	if err := c.runner.Run(&c.alone, law.Pass{Law: l, Rows: c, Uniforms: c.tick[:], Seed: seed}, nil); err != nil {
		return fmt.Errorf("the grid's rule %q: %w", row.rule.Name, err)
	}
	return nil
}

func (c *customRows) Len() int                           { return c.rule.Width }
func (c *customRows) ID(col int) uint64                  { return uint64(c.place*c.rule.Width + col) }
func (c *customRows) Describe(col int) string            { return fmt.Sprintf("row %d, column %d", c.place, col) }
func (c *customRows) Choose(int, []float64) bool         { return false }
func (c *customRows) Answer(_ int, _, _, _, _ []float64) {}

func (c *customRows) Read(column, first int, into []float64) {
	var from []float32
	switch channels := c.rule.Depth; {
	case column < 2*channels:
		from = c.rule.channel(c.old, column%channels)
	case column == 2*channels:
		num.Fill(into, float64(c.place))
		return
	case column == 2*channels+1:
		for i := range into {
			into[i] = float64(first + i)
		}
		return
	default:
		from = c.potentials[column-2*channels-2]
	}
	for i, x := range from[first:][:len(into)] {
		into[i] = float64(x)
	}
}

func (c *customRows) Write(column, first int, values, _ []float64) {
	into := c.rule.channel(c.next, column-c.rule.Depth)[first:][:len(values)]
	for i, x := range values {
		into[i] = clip(min(x, 1))
	}
}
