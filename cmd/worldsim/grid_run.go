package main

import (
	"cmp"
	"fmt"
	"image/gif"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"worldsim/internal/num"
	"worldsim/internal/render"
	"worldsim/internal/sim/grid"
	"worldsim/internal/world"
)

type gridResult struct {
	Steps      uint32      `json:"steps"`
	Population int         `json:"population"`
	Mass       float64     `json:"mass"`
	Hash       string      `json:"hash"`
	Rule       string      `json:"rule"`
	Params     grid.Values `json:"params"`
	Width      int         `json:"width"`
	Height     int         `json:"height"`
	Workers    int         `json:"workers"`
	Rate       float64     `json:"steps_per_second"`
	Warnings   []string    `json:"warnings,omitempty"`
}

// mostFPS is what a GIF can hold: browsers slow down a frame that is shorter than 20 ms.
const mostFPS = 50

func gridRunCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "run", Short: "Run a grid with no server", Args: cobra.NoArgs,
		Example: "  worldsim grid run --preset coral --steps 10000 --output coral.png\n  worldsim grid run --pattern gun.rle --width 128 --height 96 --output gun.gif",
	}
	var flags gridFlags
	var link linkFlags
	flags.declare(cmd)
	link.declare(cmd, borrowUsage)
	steps := cmd.Flags().Uint32("steps", 500, "generations to take")
	path := cmd.Flags().String("output", "", "a .png of the last generation, a .gif of the run, the cells as .rle, or the world as .wsim")
	fps := cmd.Flags().Int("fps", 20, "frames a second of a .gif")
	report := reportFlag(cmd)
	cmd.RunE = withPool(cmd, func(pool *num.Pool, _ []string) error {
		out := &gridOutput{kind: strings.ToLower(filepath.Ext(*path)), steps: int(*steps), fps: *fps}
		if err := cmp.Or(flags.check(), out.check(*path)); err != nil {
			return err
		}
		giveBack, err := link.borrow(cmd.Context(), pool)
		if err != nil {
			return err
		}
		defer giveBack()
		w, err := flags.build(pool)
		if flags.sayWarnings(cmd); err != nil {
			return failed(err)
		}
		file, err := out.start(w.Grid(), *path, pool)
		if err != nil {
			return err
		}
		defer file.discard()
		start := time.Now()
		if err := takeTicks(cmd.Context(), w, int(*steps), file); err != nil {
			return failed(err)
		}
		rate := float64(*steps) / max(time.Since(start).Seconds(), 1e-9)
		if err := file.save(w, nil); err != nil {
			return failed(err)
		}
		g := w.ReportGrid(grid.Window{})
		result := gridResult{*steps, g.Population, g.Mass, w.Hash(), g.Rule, g.Params, g.Width, g.Height, w.Grid().Workers(), rate, flags.warnings.List()}
		return report(result, "%s, %d × %d: %d steps at %.0f steps/s\npopulation %d, mass %.8g, hash %s", g.Rule, g.Width, g.Height, *steps, rate, g.Population, g.Mass, result.Hash)
	})
	return cmd
}

// gridOutput has a pixel to a cell.
type gridOutput struct {
	kind       string
	steps, fps int
	frames     gif.GIF
}

func (o *gridOutput) check(path string) error {
	if path != "" && !slices.Contains([]string{".png", ".gif", ".rle", ".wsim"}, o.kind) {
		return fmt.Errorf("--output is %q; it must end in .png, .gif, .rle or .wsim", path)
	}
	if o.fps < 1 || o.fps > mostFPS {
		return fmt.Errorf("--fps is %d; it must be from 1 to %d", o.fps, mostFPS)
	}
	return nil
}

// stride is the steps from frame to frame, so that an animation lasts under a minute.
func (o *gridOutput) stride() int { return max(1, o.steps/(30*o.fps)) }

func (o *gridOutput) start(g *grid.System, path string, pool *num.Pool) (*recording, error) {
	switch frames := num.Chunks(o.steps, o.stride()) + 1; {
	case path == "":
		return nil, nil
	case o.kind == ".wsim":
		return record(&archiveOutput{keeper: unbounded(pool), ticks: o.steps}, path)
	case o.kind == ".rle" && !g.IsBits:
		return nil, fmt.Errorf("--output is %q; RLE holds only a B/S rule's two states, so for %s it must end in .png, .gif or .wsim", path, g.Name)
	case o.kind == ".gif" && (frames*g.Width*g.Height > mostAnimationPixels || max(g.Width, g.Height) >= 1<<16):
		return nil, fmt.Errorf("--output is %q, which would have %d frames of %d × %d cells; an animation may have %d in all, and sides under 65536, so lower --fps or the size",
			path, frames, g.Width, g.Height, mostAnimationPixels)
	}
	return record(o, path)
}

func wholeGrid(w *world.World) *render.Cells {
	g := w.Grid()
	return render.CellsOf(g, grid.Window{Rows: g.Height, Cols: g.Width, Stride: 1})
}

func (o *gridOutput) see(w *world.World, _ io.Writer) error {
	if tick := int(w.Now()); o.kind == ".gif" && (tick%o.stride() == 0 || tick == o.steps) {
		o.frames.Image, o.frames.Delay = append(o.frames.Image, wholeGrid(w).Paletted()), append(o.frames.Delay, 100/o.fps)
	}
	return nil
}

func (o *gridOutput) finish(w *world.World, _ *string, file io.Writer) error {
	switch o.kind {
	case ".gif":
		return gif.EncodeAll(file, &o.frames)
	case ".rle":
		_, err := file.Write(w.Grid().RLE())
		return err
	}
	return render.WritePNG(file, wholeGrid(w))
}
