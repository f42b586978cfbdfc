package main

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"worldsim/examples"
	"worldsim/internal/format/input"
	"worldsim/internal/host"
	"worldsim/internal/wdl"
)

func demoCommand() *cobra.Command {
	return (&server{populate: addDemo}).command("demo", "Serve a live tank in which wood floats, steel sinks and a heater warms the water", usualPort, true)
}

// addDemo adds nothing to a data directory that has the tank from before.
func addDemo(ctx context.Context, worlds *host.Host) error {
	const prefix = "demo-"
	if slices.ContainsFunc(worlds.Worlds(), func(l *host.Live) bool { return strings.HasPrefix(l.ID, prefix) }) {
		return nil
	}
	demo, _ := examples.Find(examples.Demo)
	scene, err := wdl.Parse(&input.Reader{}, []byte(demo.WDL))
	if err != nil {
		return err
	}
	w, err := scene.Build(worlds.Pool)
	if err != nil {
		return err
	}
	if err := w.Flush(); err != nil { // so that the first request finds the tank full
		return err
	}
	_, err = worlds.Add(ctx, w, host.Naming{Name: scene.Name}, prefix)
	return err
}
