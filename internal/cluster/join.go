//go:build !js

package cluster

import (
	"context"
	"errors"
	"net"
	"net/http"
	"time"

	"worldsim/internal/cluster/tunnel"
	"worldsim/internal/host"
	"worldsim/internal/num"
	"worldsim/internal/store"
	"worldsim/internal/store/jet"
)

// New gives a host that has no worlds a store, and takes the link. self needs a name, a URL, a version and numerics.
func New(h *host.Host, link *jet.Link, self Status) (_ *Node, err error) {
	n := &Node{self: self, host: h, link: link, errands: http.NewServeMux()}
	n.self.Threads, n.lease.started = h.Pool.Threads(), time.Now()
	n.lease.wanted, n.arrivals.byKey = make(chan struct{}, 1), map[Key]arrival{}
	var shared *jet.Shared
	if n.directory, n.hub, err = connect(link); err == nil {
		shared, err = link.Shared()
	}
	if err != nil {
		return nil, errors.Join(err, link.Close())
	}
	n.life, n.end = context.WithCancelCause(context.Background())
	n.backend = backend{shared, shared.Log, shared.Chunk}
	shared.Lease, n.sender, n.server = n.Lease, n.transport(errandService), &http.Server{Handler: n.errands, ReadHeaderTimeout: time.Minute}
	errands, recall := context.WithCancelCause(context.Background())
	n.recall, n.server.BaseContext = recall, func(net.Listener) context.Context { return errands }
	n.declareChores()
	h.Join(store.Share(shared), n)
	h.Pool.Afar = &lender{n.directory, n.hub, self}
	return n, nil
}

func connect(link *jet.Link) (*directory, *tunnel.Hub, error) {
	stream, err := link.Stream("directory", true)
	if err != nil {
		return nil, nil, err
	}
	stream.LongestTry = beatEvery // or after an election, a node that is still waiting would be taken for dead
	conn, err := link.Connect()
	if err != nil {
		return nil, nil, err
	}
	hub, err := tunnel.Open(conn)
	return newDirectory(stream), hub, err
}

// Borrow lends a cluster's nodes to the grids of a pool that is not one of them. It takes the link.
func Borrow(ctx context.Context, link *jet.Link, pool *num.Pool, numerics int) (stop func(), err error) {
	d, hub, err := connect(link)
	if err != nil {
		return nil, errors.Join(err, link.Close())
	}
	l := &lender{d, hub, Status{Name: "local", Numerics: numerics}}
	life, end := context.WithCancel(ctx)
	stop = func() {
		end()
		hub.Close()
		_ = link.Close() // only one with a directory can fail
	}
	briefly, cancel := context.WithTimeout(life, patience)
	defer cancel()
	if err := d.catchUp(briefly, 0); err != nil || l.Nodes() == 1 {
		stop()
		return nil, errors.New("no node of the same numerics is up on that NATS; start some with `worldsim cluster --nats`")
	}
	pool.Afar = l
	go every(life, beatEvery, nil, func() { _ = d.catchUp(life, 0) }) // while that fails, the strips stay here
	return stop, nil
}
