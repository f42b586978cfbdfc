package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"math"
	"os"

	"github.com/spf13/cobra"

	"worldsim/internal/num"
	"worldsim/internal/store"
	"worldsim/internal/world"
)

// unbounded returns a keeper of worlds in memory that forgets nothing.
func unbounded(pool *num.Pool) *store.Keeper {
	return &store.Keeper{Pool: pool, Budget: func(bool) int { return math.MaxInt }}
}

// openArchive reads the one world of a file into memory.
func openArchive(ctx context.Context, path string, pool *num.Pool) (*store.View, *world.World, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = file.Close() }() // it was only read
	in, err := unbounded(pool).NewImporter(bufio.NewReader(file))
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", path, err)
	}
	journal, w, err := in.Next(ctx)
	if err == nil && in.HasMore() {
		err = errors.New("it holds several worlds, as a backup does; it must be the export of one")
	}
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", path, err)
	}
	return journal.View(w), w, nil
}

func replayCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "replay FILE.wsim", Short: "Run an exported world again, and check every hash that it stored", Args: cobra.ExactArgs(1)}
	report := reportFlag(cmd)
	cmd.RunE = withPool(cmd, func(pool *num.Pool, args []string) error {
		view, w, err := openArchive(cmd.Context(), args[0], pool)
		if err != nil {
			return failed(err)
		}
		bar := newProgress(int(view.Now-min(view.Now, view.Earliest())), "ticks")
		out, err := view.Replay(cmd.Context(), w, func(*world.World) { _ = bar.Add(1) })
		if _ = bar.Finish(); err != nil {
			return failed(fmt.Errorf("%s: %w", args[0], err))
		}
		for _, warning := range out.Warnings {
			say(cmd.ErrOrStderr(), "warning: %s", warning)
		}
		err = report(out, "ticks %d to %d, %d hashes checked, ending at %s", out.From, out.To, out.Checked, out.Hash)
		if out.Mismatch != nil {
			return failed(out.Mismatch)
		}
		return err
	})
	return cmd
}
