package main

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"worldsim/internal/format/input"
	"worldsim/internal/format/pattern"
	"worldsim/internal/num"
	"worldsim/internal/sim/grid"
	"worldsim/internal/world"
)

func gridCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "grid", Short: "Cellular automata: Life, Gray-Scott, Lenia, SmoothLife and rules of your own", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return errors.New("grid needs one of run, serve and list") },
	}
	cmd.AddCommand(gridRunCommand(), gridServeCommand(), gridListCommand())
	return cmd
}

func gridListCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the built-in rules, with their parameters and presets", Args: cobra.NoArgs}
	report := reportFlag(cmd)
	cmd.RunE = func(*cobra.Command, []string) error {
		var entries []string
		rules := grid.Catalogue()
		for _, rule := range rules {
			var params []string
			for _, p := range rule.Params {
				params = append(params, fmt.Sprintf("%s=%g", p.Key, p.Value.Default))
			}
			listed := func(names []string) string { return cmp.Or(strings.Join(names, ", "), "none") }
			entries = append(entries, fmt.Sprintf("%s: %s\n  channels  %s\n  halo      %d\n  params    %s\n  presets   %s",
				rule.Name, rule.Description, listed(rule.Channels), rule.Halo, listed(params), listed(rule.Presets.Keys())))
		}
		return report(map[string]any{"rules": rules}, "%s", strings.Join(entries, "\n\n"))
	}
	return cmd
}

// gridFlags describe a world that has only a grid.
type gridFlags struct {
	isGiven                                          func(flag string) bool
	sim, preset, params, boundary, pattern, creature string
	width, height, workers                           int
	seed                                             uint64
	warnings                                         input.Warnings
}

func (f *gridFlags) declare(cmd *cobra.Command) {
	flags := cmd.Flags()
	f.isGiven = flags.Changed
	flags.StringVar(&f.sim, "sim", "gray_scott", "a rule of 'grid list', a B/S rule such as B36/S23, or a .json or .yaml file that defines one; a pattern brings its own")
	flags.IntVar(&f.width, "width", 512, "cells")
	flags.IntVar(&f.height, "height", 512, "cells")
	flags.IntVar(&f.workers, "workers", 4, "strips of rows; results do not depend on it")
	flags.StringVar(&f.preset, "preset", "", "one of the rule's")
	flags.StringVar(&f.params, "params", "", `JSON or YAML such as '{"feed_rate": 0.05}', applied after the preset`)
	flags.StringVar(&f.boundary, "boundary", "torus", "torus, or dead for zeros beyond the edges")
	flags.Uint64Var(&f.seed, "seed", world.DefaultConfig().Seed, "of the random start")
	flags.StringVar(&f.pattern, "pattern", "", "start from a file: RLE, .cells, Life 1.05 or 1.06, or Lenia's JSON")
	flags.StringVar(&f.creature, "creature", "", "the code or the name of one in a --pattern of Lenia's")
}

func (f *gridFlags) check() error {
	for _, size := range []struct {
		name        string
		value, most int
	}{{"width", f.width, grid.MaxSide}, {"height", f.height, grid.MaxSide}, {"workers", f.workers, grid.MaxWorkers}} {
		if size.value < 1 || size.value > size.most {
			return fmt.Errorf("--%s is %d; it must be from 1 to %d", size.name, size.value, size.most)
		}
	}
	switch {
	case f.boundary != "torus" && f.boundary != "dead":
		return fmt.Errorf("--boundary is %q; it must be torus or dead", f.boundary)
	case f.creature != "" && f.pattern == "":
		return fmt.Errorf("--creature is %q; it needs a --pattern to pick from", f.creature)
	}
	return nil
}

func (f *gridFlags) rule(r *input.Reader) (rule grid.Choice, err error) {
	switch strings.ToLower(filepath.Ext(f.sim)) {
	case ".py":
		return rule, fmt.Errorf("--sim is %q; a rule in Python runs with: python -m worldsim.grid --sim %[1]s", f.sim)
	case ".json", ".jsonc", ".yaml", ".yml":
		text, err := readFile("the rule", f.sim)
		var definition input.Value
		if err == nil {
			definition, err = input.ParseFile(text, input.SpellingOf[grid.Choice]())
		}
		if err == nil {
			err = r.Decode(definition, &rule)
		}
		if err != nil {
			return rule, fmt.Errorf("%s: %w", f.sim, err)
		}
		return rule, nil
	}
	if rule, err = grid.Choose(f.sim); err != nil {
		err = fmt.Errorf("--sim is wrong: %w, or a .json or .yaml file", err)
	}
	return rule, err
}

// given returns what the flags say, apart from the rule and whatever is left to its default.
func (f *gridFlags) given(r *input.Reader) (s grid.Settings, err error) {
	s.Preset = f.preset
	for name, take := range map[string]func(){
		"width": func() { s.Width = f.width }, "height": func() { s.Height = f.height },
		"workers": func() { s.Workers = f.workers }, "boundary": func() { s.Boundary = f.boundary },
	} {
		if f.isGiven(name) {
			take()
		}
	}
	params, err := input.ParseFile([]byte(f.params), nil)
	if err != nil {
		return s, fmt.Errorf("--params is not JSON or YAML: %w", err)
	}
	if !params.Absent() {
		err = r.DecodeKey("--params", params, &s.Params)
	}
	return s, err
}

// config takes the rule, then what a pattern asks for, and then the other flags. A pattern's rule
// yields only to a --sim other than the two that patterns are of.
func (f *gridFlags) config(r *input.Reader, text string) (config *grid.Config, err error) {
	rule, ruleErr := f.rule(r)
	given, givenErr := f.given(r)
	if err := cmp.Or(ruleErr, givenErr); err != nil {
		return nil, err
	}
	if given.Rule = &rule; f.pattern != "" {
		name := rule.Name()
		p, err := pattern.Parse(text, pattern.Options{Levels: f.isGiven("sim") && !rule.IsTwoState(), Creature: f.creature})
		var asked grid.Settings
		if err == nil {
			asked, err = grid.AskedBy(r, p)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", f.pattern, err)
		}
		if given.Init = "empty"; asked.Rule != nil && (!f.isGiven("sim") || name == map[bool]string{true: grid.LifeName, false: grid.LeniaName}[p.Creature == nil]) {
			given.Rule, given.Params = asked.Rule, append(asked.Params, given.Params...)
		}
	}
	if config, err = config.With(r, given); err == nil && given.Workers == 0 {
		config, err = config.With(r, grid.Settings{Workers: min(f.workers, config.Compiled().MostWorkers())})
	}
	if err == nil && config.Compiled().IsExternal() {
		err = fmt.Errorf("%s has a halo in place of set, so only a client can step it", f.sim)
	}
	return config, err
}

// gridTick is the length of a generation, s. It lets a server run up to 160,000 a second.
const gridTick = 1e-4

func (f *gridFlags) build(pool *num.Pool) (w *world.World, err error) {
	var r input.Reader
	defer func() { f.warnings.Add(r.Warnings.List()...) }()
	var text []byte
	if f.pattern != "" {
		if text, err = readFile("the pattern", f.pattern); err != nil {
			return nil, fmt.Errorf("%s: %w", f.pattern, err)
		}
	}
	config := world.DefaultConfig()
	config.AutoStart, config.DT = false, gridTick
	config.SetSeed(f.seed)
	if config.Systems.Grid, err = f.config(&r, string(text)); err != nil {
		return nil, err
	}
	if w, err = world.Create(config, pool); err != nil || f.pattern == "" {
		return w, err
	}
	if err := w.LoadPattern(&r, string(text), f.creature); err != nil {
		return nil, fmt.Errorf("%s: %w", f.pattern, err)
	}
	return w, nil
}

func (f *gridFlags) sayWarnings(cmd *cobra.Command) {
	for _, warning := range f.warnings.List() {
		say(cmd.ErrOrStderr(), "warning: %s", warning)
	}
}
