package main

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/url"
	"strconv"
	"strings"

	"github.com/pbnjay/memory"
	"github.com/spf13/cobra"

	"worldsim/internal/api"
	"worldsim/internal/host"
)

func serveCommand() *cobra.Command {
	return serverCommand("serve", "Serve the API and the viewer, with no worlds", func(*host.Host) error { return nil })
}

// serverCommand returns a command that serves a host once populate has filled it.
func serverCommand(name, summary string, populate func(*host.Host) error) *cobra.Command {
	cmd := &cobra.Command{Use: name, Short: summary, Args: cobra.NoArgs}
	address := cmd.Flags().String("host", "127.0.0.1", "address to listen on")
	port := cmd.Flags().Uint16("port", 8090, "port to listen on; 0 takes a free one")
	origins := cmd.Flags().StringSlice("allow-origin", nil, "origins whose pages may call the API, such as https://example.org, or * for all")
	maxMemory := cmd.Flags().Uint32("max-memory", uint32(memory.TotalMemory()/2e6), "MB above which nothing may be created; 0 is no limit")
	tied := cmd.Flags().Bool("exit-with-stdin", false, "exit when standard input closes, as it does when the parent process dies")
	startPool := threadsFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if err := tidyOrigins(*origins); err != nil {
			return err
		}
		pool, err := startPool()
		if err != nil {
			return err
		}
		defer pool.Close()
		listener, err := net.Listen("tcp", net.JoinHostPort(*address, strconv.Itoa(int(*port))))
		if err != nil {
			return failed(fmt.Errorf("%w; choose another address with --host and --port", err))
		}
		worlds := host.New(pool)
		worlds.MaxMemory = uint64(*maxMemory) * 1e6
		if err := populate(worlds); err != nil {
			return failed(err)
		}
		announce(cmd, listener.Addr().(*net.TCPAddr), worlds)
		ctx, stop := context.WithCancel(cmd.Context())
		defer stop()
		if *tied {
			go func() {
				defer stop()
				_, _ = io.Copy(io.Discard, cmd.InOrStdin()) // an error ends it as well
			}()
		}
		return failed(api.New(worlds, *origins).Serve(ctx, listener))
	}
	return cmd
}

// tidyOrigins refuses what a browser would never send, and drops a trailing slash.
func tidyOrigins(origins []string) error {
	for i := range origins {
		origins[i] = strings.TrimSuffix(origins[i], "/")
		page, err := url.Parse(origins[i])
		if origins[i] != "*" && (err != nil || page.Host == "" || page.Scheme+"://"+page.Host != origins[i]) {
			return fmt.Errorf("--allow-origin is %q; it must be a scheme and a host, such as https://example.org, or *", origins[i])
		}
	}
	return nil
}

func announce(cmd *cobra.Command, address *net.TCPAddr, worlds *host.Host) {
	out, path := cmd.OutOrStdout(), "portable"
	if worlds.Pool.SIMD() {
		path = "AVX2"
	}
	say(out, "WorldSim %s, %s kernels, threads: %d", api.Version, path, worlds.Pool.Threads())
	say(out, "  viewer  http://%s/viewer/\n  health  http://%[1]s/healthz\n  API     http://%[1]s/v1/worlds", address)
	if !address.IP.IsLoopback() {
		say(cmd.ErrOrStderr(), "warning: there is no authentication, so anyone who can reach %s can use this server", address)
	}
}
