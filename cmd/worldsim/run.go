package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"worldsim/internal/api"
	"worldsim/internal/format/input"
	"worldsim/internal/host"
	"worldsim/internal/num"
	"worldsim/internal/wdl"
	"worldsim/internal/world"
)

const largestFile = 256 << 20 // bytes

func runCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "run SCENE", Short: "Run a WDL scene, or a URDF or MJCF robot, with no server, and print the world it ends as",
		Example: "  worldsim run examples/demo.wdl --ticks 600 --json\n  worldsim run examples/demo.wdl --ticks 240 --output demo.gif --size 640x360\n" +
			"  worldsim run dog.urdf --floating --output dog.png",
		Args: cobra.ExactArgs(1),
	}
	ticks := cmd.Flags().Uint32("ticks", 600, "ticks to take")
	asJSON := cmd.Flags().Bool("json", false, "print the world's summary as JSON")
	path := cmd.Flags().String("output", "", "a .png of the last tick, a .gif of the run, a table of it as .csv, .parquet or .arrow, or the world as .wsim")
	table := cmd.Flags().String("table", "", "which table to write; by default bodies, or else nbody, or else totals")
	size := cmd.Flags().String("size", "1280x720", "of the output, in pixels")
	floating := cmd.Flags().Bool("floating", false, "free the base of a URDF robot, and stand it on a floor")
	cmd.RunE = withPool(cmd, func(pool *num.Pool, args []string) error {
		out, err := outputFlags{*path, *size, *table, int(*ticks)}.start(pool)
		if err != nil {
			return err
		}
		defer out.discard()
		var r input.Reader
		start := time.Now()
		var summary host.Summary
		scene, err := openScene(&r, args[0], *floating)
		if err == nil {
			summary, err = runScene(cmd.Context(), &r, scene, int(*ticks), pool, out)
		}
		for _, warning := range r.Warnings.List() {
			say(cmd.ErrOrStderr(), "warning: %s", warning)
		}
		if err != nil {
			return failed(fmt.Errorf("%s: %w", args[0], err))
		}
		if *asJSON {
			text, err := json.Marshal(summary)
			if err == nil {
				say(cmd.OutOrStdout(), "%s", api.WithWarnings(text, r.Warnings.List()))
			}
			return failed(err)
		}
		say(cmd.OutOrStdout(), "tick %d, time %.6g s, hash %s\n%d bodies, %d particles, %d point masses",
			summary.Tick, summary.Time, summary.Hash, summary.Bodies, summary.Fluid, summary.NBody)
		say(cmd.ErrOrStderr(), "took %.2f s", time.Since(start).Seconds())
		return nil
	})
	return cmd
}

func openScene(r *input.Reader, path string, floating bool) (*wdl.Scene, error) {
	text, err := readFile("the scene", path)
	switch {
	case err != nil:
		return nil, err
	case isMarkup(text):
		return robotScene(r, path, text, floating)
	case floating:
		return nil, errors.New("--floating is for a URDF file, and this is a WDL scene")
	}
	return wdl.Parse(r, text)
}

func runScene(ctx context.Context, r *input.Reader, scene *wdl.Scene, ticks int, pool *num.Pool, out *recording) (host.Summary, error) {
	w, err := scene.Build(pool)
	if err != nil {
		return host.Summary{}, err
	}
	err = takeTicks(ctx, w, ticks, out)
	notices := w.TakeNotices()
	if r.Warnings.Add(notices.All.List()...); err != nil {
		return host.Summary{}, err
	}
	w.Pacing.Paused = true
	if err := out.save(w, scene.Name); err != nil {
		return host.Summary{}, err
	}
	return host.New(pool).Add(ctx, w, host.Naming{Name: scene.Name}, "")
}

// readFile returns the text of a file of any encoding.
func readFile(what, path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot open %s: %w", what, errors.Unwrap(err))
	}
	defer func() { _ = file.Close() }() // it was only read
	text, err := io.ReadAll(io.LimitReader(file, largestFile+1))
	if len(text) > largestFile {
		return nil, fmt.Errorf("%s is larger than the limit of %d bytes", what, largestFile)
	}
	return []byte(input.FileText(text)), err
}

func takeTicks(ctx context.Context, w *world.World, ticks int, out *recording) error {
	defer context.AfterFunc(ctx, w.Abandon)()
	bar, drawn := newProgress(ticks, "ticks"), time.Now()
	defer func() { _ = bar.Finish() }() // a bar that cannot be drawn is no reason to stop
	err := w.Flush()
	for tick := 0; err == nil; tick++ {
		if err = out.see(w); err != nil || tick == ticks {
			break
		}
		w.ExpectTicks(ticks - tick)
		if err = w.Tick(); time.Since(drawn) > 50*time.Millisecond { // drawing it takes longer than some ticks
			_, drawn = bar.Set(tick+1), time.Now()
		}
	}
	if ctx.Err() != nil {
		tick, _ := w.Clock()
		return fmt.Errorf("interrupted at tick %d", tick)
	}
	return err
}

func newProgress(count int, unit string) *progressbar.ProgressBar {
	return progressbar.NewOptions(max(count, 1), progressbar.OptionSetWriter(os.Stderr), progressbar.OptionShowCount(),
		progressbar.OptionShowIts(), progressbar.OptionSetItsString(unit),
		progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish(),
		progressbar.OptionSetVisibility(term.IsTerminal(int(os.Stderr.Fd()))))
}
