package main

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"worldsim/internal/api"
	"worldsim/internal/cluster"
	"worldsim/internal/host"
	"worldsim/internal/store/jet"
	"worldsim/internal/world"
)

// numerics is what a node says that it has. A test stands in for another release by changing it.
var numerics = world.Numerics

type clusterFlags struct {
	linkFlags
	name, listen, advertise string
	peers                   []string
}

func clusterCommand() *cobra.Command {
	var c clusterFlags
	s := &server{}
	cmd := s.command("cluster", "Serve as one node of a cluster", usualPort, false)
	cmd.Example = "  worldsim cluster --name a --data a --port 8091 --listen 127.0.0.1:6221 --peers 127.0.0.1:6221,127.0.0.1:6222,127.0.0.1:6223\n" +
		"  worldsim cluster --name worker-1 --nats nats://127.0.0.1:4222"
	machine, _ := os.Hostname() // without one, --name must be given
	machine, _, _ = strings.Cut(machine, ".")
	cmd.Flags().StringVar(&c.name, "name", machine, "of this node, which no other may have")
	cmd.Flags().StringVar(&c.listen, "listen", "", "HOST:PORT to listen on for the other nodes")
	cmd.Flags().StringVar(&c.advertise, "advertise", "", "HOST:PORT at which they reach that, if it is another, as behind NAT")
	cmd.Flags().StringSliceVar(&c.peers, "peers", nil, "the --listen of at least three nodes, this one's included or not")
	c.declare(cmd, "URL of an existing NATS with JetStream, which then keeps the worlds, in place of --listen and --peers")
	s.check = func() error {
		if s.inMemory {
			return errors.New(`--memory is for a server on its own; in a cluster, create worlds with "durable": false`)
		}
		return c.check()
	}
	s.join = func(worlds *host.Host, url string) (*cluster.Node, error) {
		link, err := c.link(&s.dataFlags)
		if err != nil {
			return nil, err
		}
		if c.nats != "" {
			s.path = "in NATS"
		}
		return cluster.New(worlds, link, cluster.Status{Name: c.name, URL: url, Version: api.Version, Numerics: numerics})
	}
	return cmd
}

var nodeName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$`)

func (c *clusterFlags) check() error {
	switch {
	case !nodeName.MatchString(c.name):
		return fmt.Errorf("--name is %q; it must be up to 64 letters, digits, _ and -, and start with a letter or a digit", c.name)
	case c.nats != "" && (c.listen+c.advertise != "" || c.peers != nil):
		return errors.New("--nats is given beside --listen, --advertise or --peers; a node has either an existing NATS or its own")
	case c.nats != "":
		return c.linkFlags.check()
	case c.listen == "" || c.peers == nil:
		return errors.New("a node needs --listen HOST:PORT and --peers A,B,C, or else --nats URL")
	case c.authority != "" && c.cert == "":
		return errors.New("--link-ca is given alone; nodes with --peers need --link-cert and --link-key too")
	}
	own := cmp.Or(c.advertise, c.listen)
	if err := cmp.Or(c.checkAddress("--listen", c.listen), c.checkAddress("--advertise", own)); err != nil {
		return err
	}
	for i := range c.peers {
		c.peers[i] = strings.TrimSpace(c.peers[i])
		if err := c.checkAddress("--peers", c.peers[i]); err != nil {
			return err
		}
	}
	if all := slices.Compact(slices.Sorted(slices.Values(append([]string{own}, c.peers...)))); len(all) < 3 {
		return fmt.Errorf("--peers is %s, which makes %d nodes with this one; it must make at least 3, or no majority would outlive a failure", strings.Join(c.peers, ","), len(all))
	}
	return nil
}

func (c *clusterFlags) checkAddress(flag, address string) error {
	name, digits, err := net.SplitHostPort(address)
	if port, unreadable := strconv.ParseUint(digits, 10, 16); err != nil || unreadable != nil || port == 0 || name == "" {
		return fmt.Errorf("%s has %q; it must be HOST:PORT, with a port from 1 to 65535", flag, address)
	}
	if !isLoopback(name) {
		return c.needCredentials(flag, address)
	}
	return nil
}

func (c *clusterFlags) link(data *dataFlags) (*jet.Link, error) {
	security, err := c.security()
	if err != nil {
		return nil, err
	}
	if c.nats != "" {
		return jet.Dial(c.nats, c.name, security), jet.CheckUnused(data.path, c.name)
	}
	if name, _, _ := net.SplitHostPort(c.listen); security.TLS == nil && !isLoopback(name) {
		slog.Warn("the secret and the worlds cross the network in the clear; use --link-cert, --link-key and --link-ca")
	}
	return jet.Embed(jet.Peer{Node: c.name, Listen: c.listen, Advertise: c.advertise, Peers: c.peers, Data: data.path, Reserve: uint64(data.minFree) * 1e6, Security: security})
}
