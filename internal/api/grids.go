package api

import (
	"bytes"
	"cmp"

	"worldsim/internal/format/input"
	"worldsim/internal/host"
	"worldsim/internal/render"
	"worldsim/internal/sim/grid"
	"worldsim/internal/world"
)

// The most values in a reply as JSON, and the most cells in a picture or a pattern file.
const maxGridValues, maxGridPixels = 1 << 22, 1 << 26

var windowParameters = []parameter{
	{"row", "integer", "Of a grid, the first row; 0 if absent"},
	{"col", "integer", "The first column; 0 if absent"},
	{"rows", "integer", "The rest if absent"},
	{"cols", "integer", "The rest if absent"},
	{"stride", "integer", "Every stride-th row and column; if absent, the least that the limit on cells allows"},
}

func (c *call) queryWindow(w *grid.Window) error {
	return cmp.Or(
		queryWithin(c, "row", &w.Row, 0, grid.MaxSide-1), queryWithin(c, "col", &w.Col, 0, grid.MaxSide-1),
		queryWithin(c, "rows", &w.Rows, 1, grid.MaxSide), queryWithin(c, "cols", &w.Cols, 1, grid.MaxSide), queryWithin(c, "stride", &w.Stride, 1, grid.MaxSide),
	)
}

// readGrid runs a function on the world of the path, which has a grid, and on the window of the query.
func (c *call) readGrid(most func(*grid.System) int, read func(*world.World, grid.Window)) error {
	var asked grid.Window
	refusal := c.queryWindow(&asked)
	err := c.read(func(_ *host.Live, w *world.World) {
		if w.Grid() == nil || refusal != nil {
			refusal = cmp.Or(refusal, world.ErrNoGrid)
			return
		}
		window, err := w.Grid().Fit(asked, most(w.Grid()))
		if refusal = input.Recode("bad_request", err); refusal != nil {
			return
		}
		if window.Stride > max(asked.Stride, 1) {
			c.Warnf("?stride", "is absent, and %d was used, as the limit is %d cells; ask for a smaller window to have every cell", window.Stride, most(w.Grid()))
		}
		if refusal = c.enforceStrict(); refusal == nil {
			read(w, window)
		}
	})
	return cmp.Or(err, refusal)
}

type gridReply struct {
	Tick uint64 `json:"tick"`
	Hash string `json:"hash"`
	world.GridReport
	Cells world.F32 `json:"cells" doc:"Of the window, a channel at a time and row by row"`
}

func getGrid(c *call) (reply gridReply, err error) {
	err = c.readGrid(func(g *grid.System) int { return maxGridValues / g.Depth }, func(w *world.World, window grid.Window) {
		reply = gridReply{w.Now(), w.Hash(), w.ReportGrid(window), w.Grid().Values(window)}
	})
	return reply, err
}

func getGridImage(c *call) (raw, error) {
	var picture *render.Cells
	err := c.readGrid(func(*grid.System) int { return maxGridPixels }, func(w *world.World, window grid.Window) {
		picture = render.CellsOf(w.Grid().Copy(nil), window)
	})
	var encoded bytes.Buffer
	if err == nil {
		err = render.WritePNG(&encoded, picture)
	}
	return encoded.Bytes(), err
}

func getGridPattern(c *call) (raw, error) {
	var g *grid.System
	switch err := c.read(func(_ *host.Live, w *world.World) { g = w.Grid().Copy(nil) }); {
	case err != nil:
		return nil, err
	case g == nil:
		return nil, world.ErrNoGrid
	case !g.IsBits:
		return nil, input.Errorf("bad_request", "the grid's rule is %s; RLE holds only a B/S rule's two states", g.Name)
	case g.Width*g.Height > maxGridPixels:
		return nil, input.Errorf(world.LimitExceeded, "the grid has %d cells, and the limit for RLE is %d; export the world instead", g.Width*g.Height, maxGridPixels)
	}
	return g.RLE(), nil
}

type gridRulesReply struct {
	Rules []grid.Listed `json:"rules"`
}

func listGridRules(*call) (gridRulesReply, error) { return gridRulesReply{grid.Catalogue()}, nil }

type workersRequest struct {
	Action string `json:"action" required:"true" enum:"kill heal start_chaos stop_chaos" code:"bad_action"`
	Worker *int   `json:"worker" doc:"For kill; any if absent"`
	Scar   bool   `json:"scar" default:"false" doc:"A strip that is lost becomes zeros. Otherwise it is rebuilt exactly"`
}

// Validate warns of what has no effect.
func (w *workersRequest) Validate(r *input.Reader) error {
	if w.Worker != nil && w.Action != "kill" {
		r.Warnf("worker", "was ignored, because only kill reads it")
	}
	if w.Scar && w.Action != "kill" && w.Action != "start_chaos" {
		r.Warnf("scar", "was ignored, because only kill and start_chaos read it")
	}
	return nil
}

func changeWorkers(c *call, request *workersRequest) (host.Crew, error) {
	live, err := c.world()
	if err != nil {
		return host.Crew{}, err
	}
	switch c.caller.Action = request.Action; request.Action {
	case "kill":
		return live.KillWorker(c.context(), request.Worker, request.Scar)
	case "heal":
		return live.HealWorker(c.context())
	}
	return live.SetChaos(c.context(), request.Action == "start_chaos", request.Scar)
}
