package cluster

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"worldsim/internal/format/input"
	"worldsim/internal/host"
	"worldsim/internal/store"
)

// Error codes of a migration.
const (
	NoSuchNode = "node_not_found"
	Unfit      = "node_unfit"
)

// chores are the errands that nodes run for each other's upkeep.
type chores struct {
	receive Errand[parcel, bool]
	adopt   Errand[Key, bool]
	kept    Errand[bool, holding]
	env     Errand[envOrder, envOutcome]
}

func (n *Node) declareChores() {
	n.chores = chores{
		Declare(n, "receive", n.receive), Declare(n, "adopt", n.adoptAtOnce), Declare(n, "kept", n.reportHolding), Declare(n, "env", n.obey),
	}
}

// parcel is what has no log, on its way to a node. One of World and Env is set, or neither to ask only whether there is room.
type parcel struct {
	Key   Key
	Moves int
	World []byte
	Env   *envParcel
}

// arrivals wait for the directory to say that they are this node's.
type arrivals struct {
	sync.Mutex
	byKey map[Key]arrival
}

type arrival struct {
	servable
	moves int
	since time.Time
}

func (n *Node) receive(ctx context.Context, p *parcel) (_ bool, err error) {
	a := arrival{moves: p.Moves, since: time.Now()}
	switch {
	case n.isDraining.Load():
		return false, host.ErrElsewhere
	case p.Env != nil:
		a.servable, err = n.unpackEnv(p.Env)
	case n.host.IsFull():
		err = input.Errorf(Unfit, "it is at its limit of memory or of worlds")
	case p.World != nil:
		a.servable, err = n.host.Receive(ctx, p.World)
	}
	if err == nil && a.servable != nil {
		n.arrivals.Lock()
		defer n.arrivals.Unlock()
		n.arrivals.byKey[p.Key] = a
	}
	return true, err
}

func (a *arrivals) take(e *Entry) servable {
	a.Lock()
	defer a.Unlock()
	found := a.byKey[e.Key()]
	if delete(a.byKey, e.Key()); found.moves != e.Moves {
		return nil
	}
	return found.servable
}

func (a *arrivals) expire() {
	a.Lock()
	defer a.Unlock()
	for key, waiting := range a.byKey {
		if time.Since(waiting.since) > time.Minute {
			delete(a.byKey, key)
		}
	}
}

// adoptAtOnce saves the wait for the next beat.
func (n *Node) adoptAtOnce(ctx context.Context, key *Key) (bool, error) {
	err := n.Sync(ctx)
	if err == nil {
		<-n.adopt(*key)
	}
	return true, err
}

// Migrate moves one of this node's worlds.
func (n *Node) Migrate(ctx context.Context, id, to string) error {
	if err := n.Sync(ctx); err != nil {
		return err
	}
	e, heir := n.entry(World(id)), n.member(to)
	switch {
	case !n.owns(e, n.lease.term.Load()):
		return host.ErrElsewhere
	case to == n.Name():
		return nil
	case heir == nil:
		var names []string
		for _, m := range n.roll() {
			names = append(names, m.Name)
		}
		return input.Errorf(NoSuchNode, "node is %q; it must be one of %s", input.Shorten(to), strings.Join(names, ", "))
	case heir.State != Up:
		return input.Errorf(Unfit, "node is %q, which is %s; it must be one that is up", to, heir.State)
	case heir.Numerics != e.Numerics:
		return input.Errorf(Unfit, "node is %q, which has numerics %d and would give other bits; it must be one that has the world's, %d", to, heir.Numerics, e.Numerics)
	}
	if _, err := n.chores.receive.Run(ctx, n.peer(heir), &parcel{}); err != nil {
		return input.Errorf(Unfit, "node is %q, which cannot take the world: %v", to, err)
	}
	return n.handOver(ctx, e, heir)
}

// handOver gives an entry to an heir, or with none lets a durable world go. ctx bounds the wait for a change that is under way.
func (n *Node) handOver(ctx context.Context, e *Entry, heir *member) (err error) {
	t, moved := n.lease.term.Load(), *e
	if moved.Term = 0; heir != nil {
		moved = e.movedTo(heir)
	}
	send := func(p parcel) error {
		p.Key, p.Moves = e.Key(), moved.Moves
		_, err := n.chores.receive.Run(t.ctx, n.peer(heir), &p)
		return Repeatable(err)
	}
	transfer := func() error { // it waits as long as it takes: until it knows, the node may neither serve the world nor drop it
		_, err := n.putEntry(t.ctx, e, moved)
		if errors.Is(err, store.ErrFenced) {
			return host.ErrElsewhere
		}
		return err
	}
	if e.Part != nil {
		err = n.handOverEnv(ctx, e.ID, send, transfer)
	} else if live, missing := n.host.Find(e.ID); missing == nil {
		err = live.HandOver(ctx, func(archive []byte) error { return send(parcel{World: archive}) }, transfer)
	} else {
		err = host.ErrElsewhere
	}
	if err == nil && heir != nil {
		_, _ = n.chores.adopt.Run(t.ctx, n.peer(heir), new(e.Key())) // or else it does so at its next beat
	}
	return err
}

// Drain stops the node from taking worlds, and hands on those that are not in a long change.
func (n *Node) Drain() {
	const longChange = time.Second
	if n.isDraining.Store(true); n.Lease() == nil && n.Sync(n.life) == nil {
		n.handOverAll(longChange)
	}
}

// handOverAll returns how many it failed to.
func (n *Node) handOverAll(wait time.Duration) (left int) {
	t := n.lease.term.Load()
	own := slices.DeleteFunc(n.all(), func(e *Entry) bool { return !n.owns(e, t) })
	failures := make([]error, len(own))
	host.EachAtOnce(len(own), concurrentWrites, func(i int) {
		heir := n.leastLoaded(slices.DeleteFunc(n.up(own[i].Numerics), func(m *member) bool { return m.Name == n.Name() }))
		if heir != nil || own[i].Log != "" {
			ctx, cancel := context.WithTimeout(t.ctx, wait)
			defer cancel()
			n.Expect(ctx, own[i].Key())
			failures[i] = n.handOver(ctx, own[i], heir)
		}
	})
	return len(slices.DeleteFunc(failures, func(err error) bool { return err == nil }))
}

// watchLease ends the node's life once it drains and has no majority, since nothing could then be handed on.
func (n *Node) watchLease() {
	const election = 7 * time.Second // beyond the lease
	if lapse := n.lease.lapsedFor(); n.isDraining.Load() && !n.hasLeft.Load() && (lapse > election || lapse > 0 && n.isAlone()) {
		n.end(nil)
	}
}

func (n *Node) isAlone() bool {
	return !slices.ContainsFunc(n.roll(), func(m *member) bool { return m.Name != n.Name() && m.State == Up })
}

// leave hands on the rest, and marks the node down so that none need wait for its lease.
func (n *Node) leave() {
	const tries = 20 // a vector environment's step is not cut short
	n.isDraining.Store(true)
	n.recall(host.ErrElsewhere)
	left := 1
	for try := 0; try < tries && left > 0 && n.Lease() == nil && n.Sync(n.life) == nil; try++ {
		left = n.handOverAll(patience)
	}
	if n.Lease() != nil {
		return
	}
	if left > 0 {
		slog.Warn("some worlds were not handed on; those that are durable fail over", "worlds", left)
	}
	n.host.EvictAll()
	n.hasLeft.Store(true)
	n.lease.want()
	ctx, cancel := context.WithTimeout(n.life, time.Minute)
	defer cancel()
	// Nodes that are stopped together need this one's share of JetStream to finish.
	isFinishing := func(m *member) bool {
		return m.State == Draining && time.Since(m.seen) < leaseLasts && (m.Name == n.Name() || n.link.IsEmbedded())
	}
	for slices.ContainsFunc(n.roll(), isFinishing) {
		briefly, cancel := context.WithTimeout(ctx, time.Second)
		err := n.catchUp(briefly, 0)
		if cancel(); err != nil {
			return
		}
		time.Sleep(20 * time.Millisecond)
	}
}
