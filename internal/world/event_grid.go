package world

import (
	"cmp"
	"encoding/base64"

	"worldsim/internal/format/input"
	"worldsim/internal/sim/grid"
)

// gridEvent is checked in the same way when it comes and when it is applied.
type gridEvent interface {
	Event
	// plan returns the grid's config after the event, and what it then does to the cells, which may be nil.
	plan(r *input.Reader, before *grid.Config) (after *grid.Config, edit func(w *World) error, err error)
}

// gridProspect is the config that a grid will have: after the events that wait for no tick, and after them all.
type gridProspect struct{ soon, later *grid.Config }

func (g *gridProspect) admit(r *input.Reader, e gridEvent, history *History) error {
	waits, areAlike := e.header().Tick != nil, g.soon == g.later
	after, _, err := planGrid(r, e, map[bool]*grid.Config{false: g.soon, true: g.later}[waits], history)
	if err == nil && !waits {
		g.soon = after
	}
	if err == nil && (waits || areAlike) {
		g.later = after
	}
	return err
}

func (p *prospect) reviewGrid(r *input.Reader, e gridEvent) error {
	if p.grids == nil {
		p.grids = &gridProspect{p.config.Systems.Grid, p.config.Systems.Grid}
		for _, c := range p.queue.waiting {
			if earlier, isOfGrid := c.Event.(gridEvent); isOfGrid {
				_ = p.grids.admit(&input.Reader{}, earlier, p.config.History) // if it fails, it will then too
			}
		}
	}
	return p.grids.admit(r, e, p.config.History)
}

func planGrid(r *input.Reader, e gridEvent, before *grid.Config, history *History) (*grid.Config, func(*World) error, error) {
	if maker, ok := e.(interface{ makesGrid() bool }); before == nil && (!ok || !maker.makesGrid()) {
		return nil, nil, input.Prefix(r.Path("type")+" is "+e.header().Type+", and ", ErrNoGrid)
	}
	after, edit, err := e.plan(r, before)
	if err != nil {
		return nil, nil, err
	}
	return after, edit, CheckGridHistory(history, after)
}

func (w *World) applyToGrid(e gridEvent) error {
	var r input.Reader
	after, edit, err := planGrid(&r, e, w.config.Systems.Grid, w.config.History)
	if err == nil && edit != nil {
		err = edit(w)
	}
	if err != nil {
		return err
	}
	w.config.Systems.Grid = after
	w.grid.SetRule(after.Compiled())
	for _, warning := range r.Warnings.List() {
		w.warnf("%s: %s", e.header().Type, warning)
	}
	return nil
}

// startGrid replaces the grid. Without a seed it takes the world's next random number.
func (w *World) startGrid(config *grid.Config, seed *uint64) error {
	rng := w.rng
	if seed == nil {
		seed = new(rng.Uint64())
	}
	started, err := grid.Start(config, *seed)
	if err == nil {
		started.Replace(w.grid)
		w.grid, w.rng = started, rng
	}
	return err
}

type resetGrid struct {
	eventHeader
	grid.Settings
	Seed *uint64 `json:"seed,omitempty" doc:"Of the start; the world's next random number if absent"`
}

func (*resetGrid) makesGrid() bool { return true }
func (*resetGrid) wakes() systems  { return usesGrid }

func (e *resetGrid) plan(r *input.Reader, before *grid.Config) (*grid.Config, func(*World) error, error) {
	given := e.Settings
	given.Init = cmp.Or(given.Init, "default")
	after, err := before.With(r, given)
	return after, func(w *World) error { return w.startGrid(after, e.Seed) }, err
}

type setGridParams struct {
	eventHeader
	Params grid.Values `json:"params" required:"true" doc:"Those that are left out stay as they are"`
}

func (e *setGridParams) plan(r *input.Reader, before *grid.Config) (*grid.Config, func(*World) error, error) {
	after, err := before.With(r, grid.Settings{Params: e.Params})
	return after, nil, err
}

type setGridWorkers struct {
	eventHeader
	Workers int     `json:"workers" required:"true" range:"[1, 256]"`
	Scar    *[2]int `json:"scar,omitempty" range:"[0, 65536]" doc:"The first row and the number of rows of a strip that is lost, and becomes zeros"`
}

// GridWorkers returns the event that cuts a grid into strips anew.
func GridWorkers(workers int, scar *[2]int) Event {
	return &setGridWorkers{header("set_grid_workers"), workers, scar}
}

func (e *setGridWorkers) plan(r *input.Reader, before *grid.Config) (*grid.Config, func(*World) error, error) {
	after, err := before.With(r, grid.Settings{Workers: e.Workers})
	if err != nil || e.Scar == nil {
		return after, nil, err
	}
	if e.Scar[0]+e.Scar[1] > before.Height {
		return nil, nil, r.Failf("scar", "is %d rows from row %d; it must be within the grid's %d", e.Scar[1], e.Scar[0], before.Height)
	}
	return after, func(w *World) error { w.grid.LoseRows(e.Scar[0], e.Scar[1]); return nil }, nil
}

type paintGrid struct {
	eventHeader
	Row     int     `json:"row" required:"true"`
	Col     int     `json:"col" required:"true"`
	Radius  float64 `json:"radius" default:"3" range:"[0, 1024]" doc:"Cells; 0 paints one. The brush wraps around a torus"`
	Channel *int    `json:"channel,omitempty" doc:"Counted from 0; the one that is shown if absent"`
	Value   float64 `json:"value" default:"1" range:"[0, 1]"`
}

func (e *paintGrid) plan(r *input.Reader, config *grid.Config) (*grid.Config, func(*World) error, error) {
	rule := config.Compiled()
	channel := or(e.Channel, rule.ShownChannel())
	for _, place := range []struct {
		name         string
		value, count int
	}{{"row", e.Row, rule.Height}, {"col", e.Col, rule.Width}, {"channel", channel, rule.Depth}} {
		if place.value >= place.count {
			return nil, nil, r.Failf(place.name, "is %d; it must be from 0 to %d", place.value, place.count-1)
		}
	}
	if rule.IsBits && e.Value != 0 && e.Value != 1 {
		return nil, nil, r.Failf("value", "is %g; for %s it must be 0 or 1", e.Value, rule.Name)
	}
	return config, func(w *World) error { w.grid.Paint(channel, e.Row, e.Col, e.Radius, e.Value); return nil }, nil
}

type setGridCells struct {
	eventHeader
	Cells string `json:"cells" required:"true" doc:"Little-endian float32s from 0 to 1 as base64, a channel at a time and row by row"`
}

func (e *setGridCells) bulk() int { return len(e.Cells) }

func (e *setGridCells) plan(r *input.Reader, config *grid.Config) (*grid.Config, func(*World) error, error) {
	packed, err := base64.StdEncoding.DecodeString(e.Cells)
	if err != nil {
		return nil, nil, r.Failf("cells", "is not base64: %v", err)
	}
	if err := config.Compiled().CheckValues(packed); err != nil {
		return nil, nil, r.Failf("cells", "%v", err)
	}
	return config, func(w *World) error { w.grid.SetValues(packed); return nil }, nil
}

func (e *resetGrid) apply(w *World, _ uint64) error      { return w.applyToGrid(e) }
func (e *setGridParams) apply(w *World, _ uint64) error  { return w.applyToGrid(e) }
func (e *setGridWorkers) apply(w *World, _ uint64) error { return w.applyToGrid(e) }
func (e *paintGrid) apply(w *World, _ uint64) error      { return w.applyToGrid(e) }
func (e *setGridCells) apply(w *World, _ uint64) error   { return w.applyToGrid(e) }
func (e *loadPattern) apply(w *World, _ uint64) error    { return w.applyToGrid(e) }
