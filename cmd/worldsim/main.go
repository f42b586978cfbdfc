// Command worldsim holds simulated worlds and serves them over HTTP.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"runtime"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"worldsim/internal/api"
	"worldsim/internal/num"
)

// Exit codes.
const (
	exitFailure   = 1
	exitWrongCall = 2
)

// failure is an error of a command that was called correctly. Any other is a wrong call.
type failure struct{ error }

func failed(err error) error {
	if err == nil {
		return nil
	}
	return failure{err}
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	code := execute(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	os.Exit(code)
}

func execute(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	root := demoCommand()
	root.Use, root.Short = "worldsim", "A database for physics. With no command, it runs the demo."
	root.Version, root.SilenceUsage, root.SilenceErrors = api.Version, true, true
	root.Args = nil // so that cobra names an unknown command and suggests the nearest
	root.SetVersionTemplate("worldsim {{.Version}}\n")
	root.Flags().BoolP("version", "V", false, "print the version")
	root.AddCommand(serveCommand(), clusterCommand(), demoCommand(), runCommand(), exportPageCommand(), gridCommand(), polytrackCommand(), validateCommand(), replayCommand(), diffCommand(), backupCommand(), restoreCommand(), tokensCommand(), &cobra.Command{
		Use: "version", Short: "Print the version", Args: cobra.NoArgs,
		Run: func(cmd *cobra.Command, _ []string) { say(cmd.OutOrStdout(), "worldsim %s", api.Version) },
	})
	addCompletions(root)
	root.SetArgs(append([]string{}, args...))
	root.SetOut(stdout)
	root.SetErr(stderr)

	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	say(stderr, "worldsim: %v", err)
	if _, ok := errors.AsType[failure](err); ok {
		return exitFailure
	}
	say(stderr, "Run '%s --help' for usage.", cmd.CommandPath())
	return exitWrongCall
}

// say prints a line. If the terminal is gone, there is nowhere to report that.
func say(w io.Writer, format string, args ...any) { _, _ = fmt.Fprintf(w, format+"\n", args...) }

const mostThreads = 1024

// withPool adds --threads, and returns what runs the command on the pool that it asks for.
func withPool(cmd *cobra.Command, run func(pool *num.Pool, args []string) error) func(*cobra.Command, []string) error {
	threads := cmd.Flags().Int("threads", runtime.GOMAXPROCS(0), "threads that share a tick or a batch; results do not depend on it")
	return func(_ *cobra.Command, args []string) error {
		if *threads < 1 || *threads > mostThreads {
			return fmt.Errorf("--threads is %d; it must be from 1 to %d", *threads, mostThreads)
		}
		simd := os.Getenv("WORLDSIM_SIMD")
		if simd != "" && simd != "on" && simd != "off" {
			return fmt.Errorf("WORLDSIM_SIMD is %q; it must be on or off", simd)
		}
		pool := num.NewPool(*threads, simd != "off")
		defer pool.Close()
		start := time.Now()
		pool.Clock = func() int64 { return int64(time.Since(start)) }
		return run(pool, args)
	}
}

// logFlags adds --log-format and --log-level, and returns a function that applies them.
func logFlags(cmd *cobra.Command) func() error {
	format := cmd.Flags().String("log-format", "text", "text or json, on standard error")
	level := cmd.Flags().String("log-level", "info", "debug (every request), info, warn or error")
	return func() error {
		var least slog.Level
		if least.UnmarshalText([]byte(*level)) != nil {
			return fmt.Errorf("--log-level is %q; it must be debug, info, warn or error", *level)
		}
		switch options := (&slog.HandlerOptions{Level: least}); *format {
		case "text":
			slog.SetDefault(slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), options)))
		case "json":
			slog.SetDefault(slog.New(slog.NewJSONHandler(cmd.ErrOrStderr(), options)))
		default:
			return fmt.Errorf("--log-format is %q; it must be text or json", *format)
		}
		return nil
	}
}

// reportFlag adds --json, and returns a function that prints a report as that or as its text.
func reportFlag(cmd *cobra.Command) func(report any, format string, args ...any) error {
	asJSON := cmd.Flags().Bool("json", false, "print the report as JSON")
	return func(report any, format string, args ...any) error {
		if *asJSON {
			return failed(json.NewEncoder(cmd.OutOrStdout()).Encode(report))
		}
		say(cmd.OutOrStdout(), format, args...)
		return nil
	}
}
