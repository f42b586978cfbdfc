package cluster

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"worldsim/internal/format/input"
	"worldsim/internal/host"
	"worldsim/internal/store"
)

const (
	beatEvery = time.Second
	// leaseLasts is counted from when a beat was sent, and expelAfter from when it was seen, so clocks need only run at one rate.
	leaseLasts, expelAfter = 5 * time.Second, 5500 * time.Millisecond
	// settleAfter is how long a node must itself have been heard before it takes another's silence for death.
	settleAfter = 3500 * time.Millisecond
)

// term is one stay in the cluster. It ends when another node finds this one silent, and marks it down.
type term struct {
	number uint64
	began  time.Time
	ctx    context.Context
	end    context.CancelFunc
}

type lease struct {
	started time.Time
	term    atomic.Pointer[term]
	// These are times since started, which is monotonic.
	until, heardSince atomic.Int64

	mu       sync.Mutex
	next     *beat // that has not been sent yet
	wanted   chan struct{}
	revision uint64 // of the node's record; only the loop uses it
}

type beat struct {
	done chan struct{}
	err  error
}

func (l *lease) now() int64 { return int64(time.Since(l.started)) }

// lapsedFor is negative while the lease holds.
func (l *lease) lapsedFor() time.Duration { return time.Duration(l.now() - l.until.Load()) }

func (l *lease) isSettled() bool {
	return l.lapsedFor() < -leaseLasts+2*beatEvery && time.Duration(l.now()-l.heardSince.Load()) >= settleAfter
}

// want returns the next beat, and has it sent at once.
func (l *lease) want() *beat {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.next == nil {
		l.next = &beat{done: make(chan struct{})}
		l.wanted <- struct{}{}
	}
	return l.next
}

var errNoLease = input.Errorf(host.Unreachable, "this node has no majority of the cluster with it now; try again, or try another node")

// Lease fails while another node may have been given this one's worlds.
func (n *Node) Lease() error {
	if n.lease.lapsedFor() >= 0 {
		return errNoLease
	}
	return nil
}

// Await waits for a lease that is likely to come soon: at the start, or during an election.
func (n *Node) Await(ctx context.Context) error {
	const atStart, inElection, hopeless = 15 * time.Second, 3 * time.Second, 10 * time.Second
	for start := time.Now(); n.Lease() != nil; time.Sleep(10 * time.Millisecond) {
		isStarting := n.lease.term.Load() == nil && time.Since(n.lease.started) < atStart
		if ctx.Err() != nil || n.life.Err() != nil || !isStarting && (time.Since(start) > inElection || n.lease.lapsedFor() > hopeless) {
			return errNoLease
		}
	}
	return nil
}

// Sync returns once the directory has all that was written before the call. Calls share a beat.
func (n *Node) Sync(ctx context.Context) error {
	if err := n.Await(ctx); err != nil {
		return err
	}
	b := n.lease.want()
	select {
	case <-b.done:
		return b.err
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(leaseLasts):
		return errNoLease
	}
}

// live joins, keeps the lease, and joins again after each expulsion.
func (n *Node) live() {
	for n.life.Err() == nil {
		t, err := n.join()
		if err != nil {
			n.end(err)
			return
		}
		slog.Info("joined the cluster", "node", n.Name())
		var duties sync.WaitGroup
		duties.Go(func() { every(t.ctx, beatEvery, n.changed, func() { n.plan(t); n.reconcile(t) }) })
		duties.Go(func() { every(t.ctx, collectEvery, nil, func() { n.collect(t) }) })
		n.beatUntilExpelled(t)
		n.lease.until.Store(min(n.lease.until.Load(), n.lease.now()))
		if t.end(); n.life.Err() == nil && !n.isDraining.Load() {
			slog.Warn("the others took this node for dead, and have its worlds; it joins again")
		}
		n.host.EvictAll()
		duties.Wait()
		if n.host.Store().DistrustAll(); n.isDraining.Load() {
			return
		}
	}
}

func (n *Node) beatUntilExpelled(t *term) {
	for l, last := &n.lease, t.began; t.ctx.Err() == nil; {
		select {
		case <-time.After(beatEvery - time.Since(last)):
		case <-l.wanted:
		case <-t.ctx.Done():
		}
		l.mu.Lock()
		b := l.next
		if l.next = nil; len(l.wanted) > 0 {
			<-l.wanted
		}
		l.mu.Unlock()
		last = time.Now()
		err := n.beat(t)
		if b != nil {
			if err != nil {
				b.err = errNoLease
			}
			close(b.done)
		}
		if errors.Is(err, store.ErrFenced) || n.member(n.Name()).State == Down {
			return
		}
	}
}

// beat waits as long as it takes, since only an answer tells which revision the next must follow.
func (n *Node) beat(t *term) error {
	l := &n.lease
	sent := l.now()
	revision, err := n.put(t.ctx, memberPrefix+n.Name(), l.revision, n.record(t))
	if err != nil {
		return err
	}
	l.revision = revision
	briefly, cancel := context.WithTimeout(t.ctx, 2*beatEvery) // a node that cannot read must still be heard
	defer cancel()
	if err := n.catchUp(briefly, revision); err != nil {
		return err
	}
	if wasLate := time.Duration(l.now()-l.until.Load()) > -leaseLasts+2*beatEvery+beatEvery/2; wasLate {
		l.heardSince.Store(l.now())
	}
	l.until.Store(sent + int64(leaseLasts))
	return nil
}

func (n *Node) record(t *term) *member {
	m := &member{Status: n.self, Term: t.number, Address: n.hub.Address}
	switch {
	case n.hasLeft.Load():
		m.State = Down
	case n.isDraining.Load():
		m.State = Draining
	default:
		m.State = Up
	}
	m.Busy, m.MemoryMB, m.IsFull = n.host.Load(), host.HeapMB(), n.host.IsFull()
	return m
}

// join fails only for what trying again cannot mend.
func (n *Node) join() (*term, error) {
	for said := time.Now(); ; time.Sleep(100 * time.Millisecond) {
		t, err := n.tryToJoin()
		switch {
		case err == nil || errors.Is(err, store.ErrOtherFormat) || errors.Is(err, errNameInUse):
			return t, err
		case n.life.Err() != nil:
			return nil, err
		case time.Since(said) > 10*time.Second:
			said = time.Now()
			slog.Warn("waiting for a majority of the cluster", "error", err)
		}
	}
}

var errNameInUse = errors.New("each node must have a name of its own")

func (n *Node) tryToJoin() (*term, error) {
	for _, stream := range []store.Stream{n.stream, n.backend.Log, n.backend.Chunk} {
		briefly, cancel := context.WithTimeout(n.life, 2*time.Second)
		err := stream.Create(briefly)
		if cancel(); err != nil {
			return nil, err
		}
	}
	ctx, cancel := context.WithTimeout(n.life, 3*expelAfter)
	defer cancel()
	n.forget()
	last, err := n.outwait(ctx)
	if err != nil {
		return nil, err
	}
	t := &term{number: last.lastRevision() + n.reached() + 1, began: time.Now()}
	t.ctx, t.end = context.WithCancel(n.life)
	n.lease.revision = last.lastRevision()
	earlier := n.lease.term.Swap(t)
	if err := n.beat(t); err != nil {
		n.lease.term.Store(earlier)
		t.end()
		return nil, err
	}
	return t, nil
}

// outwait returns the last record under this node's name, or nil, once its lease is surely over.
func (n *Node) outwait(ctx context.Context) (*member, error) {
	for renewals, revision := -1, uint64(0); ; time.Sleep(50 * time.Millisecond) {
		if err := n.catchUp(ctx, 0); err != nil {
			return nil, err
		}
		switch m := n.member(n.Name()); {
		case m == nil || m.State == Down || m.Address == n.hub.Address || time.Since(m.seen) > expelAfter:
			return m, nil
		case renewals == 3:
			return nil, fmt.Errorf("--name is %q, which the running node at %s has; %w", m.Name, m.URL, errNameInUse)
		case m.revision != revision:
			renewals, revision = renewals+1, m.revision
		}
	}
}
