package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"

	"github.com/pkg/browser"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"worldsim/internal/host"
)

func gridServeCommand() *cobra.Command {
	const id, port, usualSteps = "grid", 8420, 100 // a second
	var flags gridFlags
	s := &server{}
	cmd := s.command("serve", "Serve a grid, paused, and open its page", port, true)
	var link linkFlags
	flags.declare(cmd)
	link.declare(cmd, borrowUsage)
	fps := cmd.Flags().Int("render-fps", 20, "frames a second that the page draws")
	isFlatOut := cmd.Flags().Bool("max-speed", false, "step as fast as the machine can, and not 100 times a second")
	limit := cmd.Flags().Uint32("steps-per-run", 1000, "steps after which Play pauses again; 0 is no limit")
	staysShut := cmd.Flags().Bool("no-browser", false, "only print the page's address, as when there is no terminal")
	s.check = func() error {
		if *fps < 1 || *fps > 60 {
			return fmt.Errorf("--render-fps is %d; it must be from 1 to 60", *fps)
		}
		return flags.check()
	}
	s.populate = func(ctx context.Context, worlds *host.Host) error {
		giveBack, err := link.borrow(ctx, worlds.Pool)
		if err != nil {
			return err
		}
		context.AfterFunc(ctx, giveBack)
		if _, err := worlds.Find(id); err == nil {
			slog.Warn("the data directory has a grid from before, which is served in place of the one that the flags describe")
			return nil
		}
		w, err := flags.build(worlds.Pool)
		if flags.sayWarnings(cmd); err != nil {
			return err
		}
		w.Pacing.Locked = true // a grid has no tiers
		if w.SetRate(usualSteps * gridTick); *isFlatOut {
			w.SetRate(w.FastestRate())
		}
		_, err = worlds.Add(ctx, w, host.Naming{ID: id, Name: new(id)}, "")
		return err
	}
	s.onceListening = func(url string) {
		page := fmt.Sprintf("%s/viewer/grid.html?world=%s&fps=%d&limit=%d", url, id, *fps, *limit)
		if say(cmd.OutOrStdout(), "  grid    %s", page); !*staysShut && term.IsTerminal(int(os.Stdout.Fd())) {
			go func() { _ = browser.OpenURL(page) }() // if there is none, the address has been printed
		}
	}
	return cmd
}
