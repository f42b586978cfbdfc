package main

import (
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/url"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"worldsim/internal/access"
)

// door is the flags that say where a server listens, and whom it lets in.
type door struct {
	host                    string
	port                    uint16
	origins                 []string
	tokens, tlsCert, tlsKey string
	noAuth                  bool
}

func (d *door) declare(cmd *cobra.Command, port uint16) {
	flags := cmd.Flags()
	flags.StringVar(&d.host, "host", "127.0.0.1", "address to listen on")
	flags.Uint16Var(&d.port, "port", port, "port to listen on; 0 takes a free one")
	flags.StringSliceVar(&d.origins, "allow-origin", nil, "origins whose pages may call the API, such as https://example.org, or * for all")
	flags.StringVar(&d.tokens, "tokens", "", "file of tokens, one of which each request then needs; see 'worldsim tokens'")
	flags.BoolVar(&d.noAuth, "no-auth", false, "let anyone who can reach an address beyond loopback do anything")
	flags.StringVar(&d.tlsCert, "tls-cert", "", "PEM file of the certificate chain, to serve HTTPS")
	flags.StringVar(&d.tlsKey, "tls-key", "", "PEM file of its private key")
	cmd.MarkFlagsRequiredTogether("tls-cert", "tls-key")
}

func (d *door) address() string { return net.JoinHostPort(d.host, strconv.Itoa(int(d.port))) }

// isExposed leaves an address that cannot be resolved for listen to report.
func (d *door) isExposed() bool {
	address, err := net.ResolveTCPAddr("tcp", d.address())
	return err == nil && !address.IP.IsLoopback()
}

func (d *door) check() error {
	switch {
	case d.tokens != "" && d.noAuth:
		return errors.New("--tokens and --no-auth are both given; only one may be")
	case d.tokens == "" && !d.noAuth && d.isExposed():
		return fmt.Errorf("--host is %q, which others can reach; that needs --tokens FILE, or --no-auth to let anyone in", d.host)
	}
	return tidyOrigins(d.origins)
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

func (d *door) loadTokens() (*access.Tokens, error) {
	if d.tokens == "" {
		return nil, nil
	}
	return access.Load(d.tokens)
}

func (d *door) scheme() string {
	if d.tlsCert == "" {
		return "http"
	}
	return "https"
}

func (d *door) listen() (net.Listener, error) {
	secure := &tls.Config{MinVersion: tls.VersionTLS12}
	if d.tlsCert != "" {
		certificate, err := tls.LoadX509KeyPair(d.tlsCert, d.tlsKey)
		if err != nil {
			return nil, fmt.Errorf("--tls-cert %s and --tls-key %s cannot be used: %w", d.tlsCert, d.tlsKey, err)
		}
		secure.Certificates = []tls.Certificate{certificate}
	}
	listener, err := net.Listen("tcp", d.address())
	switch {
	case err != nil:
		return nil, fmt.Errorf("%w; choose another address with --host and --port", err)
	case d.tokens == "" && d.isExposed():
		slog.Warn("there is no authentication, so anyone who can reach this server can use it", "address", listener.Addr().String())
	case d.tlsCert == "" && d.isExposed():
		slog.Warn("tokens cross the network in the clear; use --tls-cert and --tls-key, or a proxy that has TLS")
	}
	if d.tlsCert != "" {
		listener = tls.NewListener(listener, secure)
	}
	return listener, nil
}
