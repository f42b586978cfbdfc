package main

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"worldsim/internal/cluster"
	"worldsim/internal/num"
	"worldsim/internal/store/jet"
	"worldsim/internal/world"
)

// linkFlags say how a process reaches NATS, and how it is known there.
type linkFlags struct{ nats, credentials, cert, key, authority string }

func (l *linkFlags) declare(cmd *cobra.Command, natsUsage string) {
	flags := cmd.Flags()
	flags.StringVar(&l.nats, "nats", "", natsUsage)
	flags.StringVar(&l.credentials, "credentials", "", "file of the secret that the nodes share, or for --nats of a token, user:password or NATS credentials; needed beyond loopback")
	flags.StringVar(&l.cert, "link-cert", "", "PEM file of this node's certificate chain, for TLS between nodes")
	flags.StringVar(&l.key, "link-key", "", "PEM file of its private key")
	flags.StringVar(&l.authority, "link-ca", "", "PEM file of the authority that signed the others' certificates")
	cmd.MarkFlagsRequiredTogether("link-cert", "link-key")
}

// isLoopback takes a name that cannot be resolved yet for another machine's.
func isLoopback(host string) bool {
	address, err := net.ResolveIPAddr("ip", host)
	return err == nil && address.IP.IsLoopback()
}

func (l *linkFlags) needCredentials(flag, address string) error {
	if l.credentials != "" {
		return nil
	}
	return fmt.Errorf("%s has %s, which is beyond loopback; that needs --credentials FILE, since whoever reaches a link can do anything", flag, address)
}

// check never shows a URL, which may hold a password.
func (l *linkFlags) check() error {
	for text := range strings.SplitSeq(l.nats, ",") {
		if text = strings.TrimSpace(text); !strings.Contains(text, "://") {
			text = "nats://" + text
		}
		server, err := url.Parse(text)
		if err != nil || server.Hostname() == "" || server.Scheme != "nats" && server.Scheme != "tls" {
			return errors.New("--nats must be like nats://127.0.0.1:4222 or tls://nats.example.org, or several with commas between")
		}
		if server.User == nil && l.cert == "" && !isLoopback(server.Hostname()) {
			if err := l.needCredentials("--nats", server.Host); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l *linkFlags) security() (s jet.Security, err error) {
	if l.credentials != "" {
		text, err := os.ReadFile(l.credentials)
		if err != nil {
			return s, fmt.Errorf("--credentials cannot be read: %w", err)
		}
		if s.Secret = strings.TrimSpace(strings.TrimPrefix(string(text), "\ufeff")); s.Secret == "" {
			return s, fmt.Errorf("--credentials is %s, which is empty; it must hold a secret", l.credentials)
		}
	}
	if l.cert+l.authority == "" {
		return s, nil
	}
	s.TLS = &tls.Config{MinVersion: tls.VersionTLS12}
	if l.cert != "" {
		certificate, err := tls.LoadX509KeyPair(l.cert, l.key)
		if err != nil {
			return s, fmt.Errorf("--link-cert %s and --link-key %s cannot be used: %w", l.cert, l.key, err)
		}
		s.TLS.Certificates = []tls.Certificate{certificate}
	}
	if l.authority != "" {
		text, err := os.ReadFile(l.authority)
		if err != nil {
			return s, fmt.Errorf("--link-ca cannot be read: %w", err)
		}
		trusted := x509.NewCertPool()
		if !trusted.AppendCertsFromPEM(text) {
			return s, fmt.Errorf("--link-ca is %s, which has no certificate; it must be a PEM file", l.authority)
		}
		s.TLS.RootCAs, s.TLS.ClientCAs, s.TLS.ClientAuth = trusted, trusted, tls.RequireAndVerifyClientCert
	}
	return s, nil
}

const borrowUsage = "URL of a NATS whose cluster nodes are to step some of the strips"

// borrow lends a pool the nodes of --nats, if that is given, until stop is called.
func (l *linkFlags) borrow(ctx context.Context, pool *num.Pool) (stop func(), err error) {
	if l.nats == "" {
		return func() {}, nil
	}
	if err := l.check(); err != nil {
		return nil, err
	}
	security, err := l.security()
	if err == nil {
		stop, err = cluster.Borrow(ctx, jet.Dial(l.nats, "grid", security), pool, world.Numerics)
	}
	return stop, failed(err)
}
