// Package cluster makes a host one node of several. It says which node owns each world, moves worlds,
// and carries work between nodes. Agreement and replication are JetStream's.
//
// A lease only suggests an owner. What keeps a durable world safe is the claim that a new owner
// appends to its log, after which the old one cannot.
package cluster

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"worldsim/internal/cluster/tunnel"
	"worldsim/internal/host"
	"worldsim/internal/store"
)

// The services of a node's tunnels.
const apiService, errandService, stripService = "api", "errand", "strip"

// link and backend are what a node uses of a jet.Link and a jet.Shared, which only join.go names.
type link interface {
	io.Closer
	IsEmbedded() bool
	CaughtUp() error
}

type backend struct {
	io.Closer
	Log, Chunk store.Stream
}

// Node is this process's place in a cluster.
type Node struct {
	*directory
	self    Status
	host    *host.Host
	link    link
	backend backend
	hub     *tunnel.Hub

	errands  *http.ServeMux
	server   *http.Server
	sender   *http.Transport
	recall   context.CancelCauseFunc // cuts short the errands that are run here
	chores   chores
	arrivals arrivals

	life   context.Context
	end    context.CancelCauseFunc
	loops  sync.WaitGroup
	lease  lease
	placed placed

	isDraining, hasLeft, isAdoptingAll atomic.Bool
	adoptions                          atomic.Uint64 // begun, of durable worlds
	adopting                           sync.Map      // Key to a channel that is closed at the end
}

// Start joins in the background, once every errand has been declared. It returns the requests that other nodes forward.
func (n *Node) Start() net.Listener {
	errands, strips := n.hub.Listen(errandService), n.hub.Listen(stripService)
	context.AfterFunc(n.life, func() { _ = errors.Join(n.server.Close(), strips.Close(), n.backend.Close()) }) // none of them fails
	n.loops.Go(func() { _ = n.server.Serve(errands) })                                                         // it ends with Close
	n.loops.Go(func() { serveStrips(strips, n.host) })
	n.loops.Go(n.live)
	n.loops.Go(func() { every(n.life, beatEvery/10, nil, n.watchLease) })
	return n.hub.Listen(apiService)
}

// Name is the node's own.
func (n *Node) Name() string { return n.self.Name }

// Life ends if the node cannot go on, with the reason as its cause.
func (n *Node) Life() context.Context { return n.life }

// every calls work at once, and then after each pause or token, until ctx ends.
func every(ctx context.Context, pause time.Duration, token <-chan struct{}, work func()) {
	for ctx.Err() == nil {
		work()
		select {
		case <-time.After(pause):
		case <-token:
		case <-ctx.Done():
		}
	}
}

// Close hands on what the node still has, and leaves.
func (n *Node) Close() error {
	n.leave()
	n.end(nil)
	n.loops.Wait()
	n.host.EvictAll()
	n.hub.Close()
	return n.link.Close()
}

// Overview is a cluster as one node sees it.
type Overview struct {
	Clustered bool            `json:"clustered" doc:"False for a server on its own"`
	Node      string          `json:"node" doc:"The one that answered"`
	Nodes     []Status        `json:"nodes"`
	Store     []store.Replica `json:"store" doc:"The NATS servers that keep the worlds' logs; none during an election"`
}

// Overview fails in a minority, whose knowledge may be stale.
func (n *Node) Overview(ctx context.Context) (Overview, error) {
	if err := n.Sync(ctx); err != nil {
		return Overview{}, err
	}
	o := Overview{Clustered: true, Node: n.Name(), Store: []store.Replica{}}
	envs := map[string]int{}
	for _, e := range n.all() {
		if e.exists() && e.Part != nil {
			envs[e.Node]++
		}
	}
	for _, m := range n.roll() {
		status := m.Status
		status.Worlds, status.Envs = n.worldsOn(m.Name), envs[m.Name]
		o.Nodes = append(o.Nodes, status)
	}
	briefly, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	replicas, _ := n.backend.Log.Replicas(briefly) // the nodes are worth showing without them
	o.Store = append(o.Store, replicas...)
	return o, nil
}

// Ready fails while stopping another node could stall the cluster, or clients should not come here.
func (n *Node) Ready() error {
	if n.isDraining.Load() {
		return errors.New("it is draining")
	}
	return errors.Join(n.Lease(), n.link.CaughtUp())
}
