package main

import (
	"context"
	"errors"
	"io"
	"log/slog"

	"github.com/pbnjay/memory"
	"github.com/spf13/cobra"

	"worldsim/internal/api"
	"worldsim/internal/cluster"
	"worldsim/internal/host"
	"worldsim/internal/num"
	"worldsim/internal/polytrack"
)

func serveCommand() *cobra.Command {
	return new(server).command("serve", "Serve the API and the viewer, with the worlds of a data directory", usualPort, false)
}

const usualPort = 8090

// server is the flags of a command that serves.
type server struct {
	door
	dataFlags
	maxMemory, maxWorlds, retain uint32
	isTied                       bool
	game                         gameFlags

	// Each of these may be nil. populate adds to the host before it is served, and join takes the place of its store.
	populate      func(context.Context, *host.Host) error
	join          func(worlds *host.Host, url string) (*cluster.Node, error)
	check         func() error
	onceListening func(url string)
}

func (s *server) command(name, summary string, port uint16, inMemory bool) *cobra.Command {
	cmd := &cobra.Command{Use: name, Short: summary, Args: cobra.NoArgs}
	s.door.declare(cmd, port)
	s.dataFlags.declare(cmd)
	s.game.declare(cmd, "polytrack-")
	flags := cmd.Flags()
	flags.BoolVar(&s.inMemory, "memory", inMemory, "keep the worlds only in memory, and write no file")
	flags.Uint32Var(&s.maxMemory, "max-memory", uint32(memory.TotalMemory()/2e6), "MB above which nothing may be created; 0 is no limit")
	flags.Uint32Var(&s.maxWorlds, "max-worlds", host.DefaultMaxWorlds, "worlds that the server may hold")
	flags.Uint32Var(&s.retain, "retain", host.DefaultRetain/1e6, "MB of checkpoints and commands that each world keeps of its past")
	flags.BoolVar(&s.isTied, "exit-with-stdin", false, "exit when standard input closes, as it does when the parent process dies")
	startLog := logFlags(cmd)
	cmd.RunE = withPool(cmd, func(pool *num.Pool, _ []string) error {
		if err := errors.Join(startLog(), s.door.check(), s.dataFlags.check(cmd)); err != nil {
			return err
		}
		if s.check != nil {
			if err := s.check(); err != nil {
				return err
			}
		}
		worlds := host.New(pool)
		worlds.MaxMemory, worlds.MaxWorlds, worlds.Retain = uint64(s.maxMemory)*1e6, int(s.maxWorlds), int(s.retain)*1e6
		err := s.serve(cmd, worlds)
		return failed(errors.Join(err, worlds.Close()))
	})
	return cmd
}

func (s *server) serve(cmd *cobra.Command, worlds *host.Host) (err error) {
	ctx, stop := context.WithCancel(cmd.Context())
	defer stop()
	tokens, err := s.loadTokens()
	if err == nil && s.join == nil {
		err = s.openInto(worlds)
	}
	if err != nil {
		return err
	}
	var game *polytrack.Engine
	if s.game.module+s.game.assets != "" {
		if game, err = s.game.open(); err != nil {
			return err
		}
	}
	listener, err := s.listen()
	if err != nil {
		return err
	}
	handler, url := api.New(worlds, s.origins), s.scheme()+"://"+listener.Addr().String()
	handler.Tokens, handler.PolyTrack = tokens, game
	if s.populate != nil {
		err = s.populate(ctx, worlds)
	}
	if s.join != nil {
		var node *cluster.Node
		if node, err = s.join(worlds, url); err == nil {
			handler.Join(node)
			defer func() { err = errors.Join(err, node.Close()) }()
		}
	}
	if err != nil {
		return errors.Join(err, listener.Close())
	}
	if s.announce(cmd.OutOrStdout(), url, worlds); s.onceListening != nil {
		s.onceListening(url)
	}
	if s.isTied {
		go func() {
			defer stop()
			_, _ = io.Copy(io.Discard, cmd.InOrStdin()) // an error ends it as well
		}()
	}
	defer slog.Info("shutting down")
	return handler.Serve(ctx, listener)
}

func (s *server) announce(out io.Writer, url string, worlds *host.Host) {
	kernels, data := "portable", "in memory, and gone at exit"
	if worlds.Pool.SIMD() {
		kernels = "AVX2"
	}
	if !s.inMemory {
		data = s.path
	}
	say(out, "WorldSim %s, %s kernels, threads: %d\n  data    %s", api.Version, kernels, worlds.Pool.Threads(), data)
	say(out, "  viewer  %s/viewer/\n  health  %[1]s/healthz\n  API     %[1]s/v1/worlds", url)
}
