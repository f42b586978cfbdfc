package world

import (
	"slices"

	"worldsim/internal/format/input"
	"worldsim/internal/sim/expr"
	"worldsim/internal/sim/grid"
)

// The most cells in a binary frame and in a JSON one, and the most values of a grid whose cells history keeps.
const (
	MaxFrameCells   = 1 << 22
	maxPictureCells = 1 << 18
	MaxHistoryCells = 1 << 22
)

// GridReport is a grid in brief, and the part of it that is shown.
type GridReport struct {
	Rule       string      `json:"rule" doc:"Its name"`
	Params     grid.Values `json:"params"`
	Seed       string      `json:"seed_hex" doc:"That of its last start"`
	Width      int         `json:"width"`
	Height     int         `json:"height"`
	Channels   int         `json:"channels"`
	Population int         `json:"population" doc:"Cells of the shown channel that are at least a half, in the whole grid"`
	Mass       float64     `json:"mass" doc:"The sum of that channel"`
	Window     grid.Window `json:"window"`
}

// ReportGrid needs a grid.
func (w *World) ReportGrid(window grid.Window) GridReport {
	g := w.grid
	population, mass := g.Census()
	return GridReport{g.Name, w.config.Systems.Grid.Params, hex64(g.Seed), g.Width, g.Height, g.Depth, population, mass, window}
}

// SheetGrid is what a page needs beside the cells and the palette.
type SheetGrid struct {
	GridReport
	Info     *grid.Info   `json:"info"`
	Preset   string       `json:"preset"`
	Boundary string       `json:"boundary"`
	IsClient bool         `json:"client_stepped"`
	IsBits   bool         `json:"two_state"`
	Most     int          `json:"max_workers"`
	Strips   []SheetStrip `json:"strips"`
}

// SheetStrip is one worker's rows, and how long a generation last took it.
type SheetStrip struct {
	Row    int     `json:"row"`
	Rows   int     `json:"rows"`
	StepMS float64 `json:"step_ms"`
	HaloMS float64 `json:"halo_ms"`
	Node   string  `json:"node,omitempty" doc:"Where in a cluster it last ran"`
}

func (s *Sheet) addGrid(w *World, asked grid.Window) {
	g, config := w.grid, w.config.Systems.Grid
	window, colours := g.Nearest(asked, MaxFrameCells), g.Colours()
	s.Grid = &SheetGrid{w.ReportGrid(window), g.Info, config.Preset, config.Boundary, g.IsExternal(), g.IsBits, g.MostWorkers(), nil}
	for i := range g.Workers() {
		first, rows := g.StripAt(i)
		last := g.TimingOf(i)
		s.Grid.Strips = append(s.Grid.Strips, SheetStrip{first, rows, float64(last.Step) / 1e6, float64(last.Halo) / 1e6, last.Node})
	}
	var palette []byte
	for _, colour := range colours {
		palette = append(palette, colour[:]...)
	}
	s.add("grid", "palette", 1, palette)
	s.add("grid", "levels", 1, g.AppendLevels(nil, window))
}

type gridPicture struct {
	GridReport
	Levels U8 `json:"levels" doc:"255 times the shown channel, row by row"`
}

func (w *World) gridPicture() *gridPicture {
	if w.grid == nil {
		return nil
	}
	window := w.grid.Nearest(grid.Window{}, maxPictureCells)
	return &gridPicture{w.ReportGrid(window), w.grid.AppendLevels(nil, window)}
}

// gridThing is what expressions know of a grid.
func gridThing(bind func(Property) expr.Value) expr.Value {
	members := expr.Scope{}
	for i, name := range []string{"population", "mass"} {
		members[name] = func() expr.Value {
			return bind(Property{Name: "grid." + name, Size: 1, Read: func(w *World, into []float64) {
				population, mass := w.grid.Census()
				into[0] = [...]float64{float64(population), mass}[i]
			}})
		}
	}
	return expr.Value{Kind: expr.Thing, Text: "a grid", Members: members}
}

func sampleGrid(w *World, _ []Field, columns [][]byte) (rows int) {
	if w.grid != nil {
		w.grid.EachCell(func(row, col, channel int, value float32) {
			appendRow(columns, Number(row), Number(col), Number(channel), Number(value))
			rows++
		})
	}
	return rows
}

func sampleCensus(w *World, _ []Field, columns [][]byte) int {
	if w.grid == nil {
		return 0
	}
	population, mass := w.grid.Census()
	appendRow(columns, Number(population), Number(mass))
	return 1
}

// CheckGridHistory refuses a grid with too many cells to list at every tick, if the history would. Either may be nil.
func CheckGridHistory(history *History, config *grid.Config) error {
	if history == nil || config == nil || !slices.Contains(history.Tables, "grid") {
		return nil
	}
	if rule := config.Compiled(); rule.Width*rule.Height*rule.Depth > MaxHistoryCells {
		return input.Errorf(LimitExceeded, "the table grid is asked for, and the grid has %d values; the limit for that table is %d, and at_tick shows any grid's past",
			rule.Width*rule.Height*rule.Depth, MaxHistoryCells)
	}
	return nil
}
