package cluster

import (
	"context"
	"errors"
	"log/slog"
	"slices"

	"worldsim/internal/format/input"
	"worldsim/internal/host"
	"worldsim/internal/store"
)

func (n *Node) owns(e *Entry, t *term) bool {
	return e.exists() && t != nil && e.Node == n.Name() && e.Term == t.number
}

// Reserve gives a new world's id to this node, for as long as its term lasts.
func (n *Node) Reserve(caller *host.Caller, identity store.Identity, log string) (context.Context, error) {
	if err := n.Lease(); err != nil {
		return nil, err
	}
	t := n.lease.term.Load()
	return t.ctx, n.reserve(t, caller, identity, log)
}

func (n *Node) reserve(t *term, caller *host.Caller, identity store.Identity, log string) error {
	// A request of an earlier term may rely on chunks that the cluster has since deleted.
	if n.isDraining.Load() || caller.Since.Before(t.began) && !caller.Since.IsZero() {
		return host.ErrElsewhere
	}
	fresh := Entry{Identity: identity, Log: log, Node: n.Name(), Term: t.number, Numerics: n.self.Numerics}
	revision, err := n.enter(t.ctx, fresh)
	if err == nil && (identity.Maker.Key != "" || caller.Worlds > 0) {
		err = n.catchUp(t.ctx, revision)
	}
	if err != nil {
		return err
	}
	if err = n.checkQuota(caller, 1, 1); n.hasTwin(identity.Maker) {
		err = host.ErrElsewhere
	}
	if err != nil {
		_ = n.Withdraw(&host.Caller{}, identity, log) // or else reconcile does
	}
	return err
}

// enter adds an entry whose id is free.
func (n *Node) enter(ctx context.Context, fresh Entry) (revision uint64, err error) {
	for hasSynced := false; ; {
		old := n.entry(fresh.Key())
		switch {
		case old.exists() && fresh.Maker.Key != "" && old.Maker.Request() == fresh.Maker.Request():
			return 0, host.ErrElsewhere // the next try is answered with that world
		case old.exists() && hasSynced:
			return 0, host.Taken(fresh.ID)
		case old.exists():
			hasSynced, err = true, n.Sync(ctx)
		default:
			if revision, err = n.putPatiently(ctx, old, fresh); !errors.Is(err, store.ErrFenced) {
				return revision, err
			}
			err = nil
		}
		if err != nil {
			return 0, err
		}
	}
}

// putPatiently is for a write that reconcile puts right if it lands late.
func (n *Node) putPatiently(ctx context.Context, old *Entry, fresh Entry) (uint64, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*expelAfter)
	defer cancel()
	return n.putEntry(ctx, old, fresh)
}

// Withdraw frees the id of a world that was deleted, or could not be made. A durable one is dead wherever it has gone.
func (n *Node) Withdraw(caller *host.Caller, identity store.Identity, log string) error {
	return n.bury(World(identity.ID), caller.Origin, func(e *Entry) bool { return e.Log == log && (log != "" || n.owns(e, n.lease.term.Load())) })
}

func (n *Node) bury(key Key, by store.Origin, isMeant func(*Entry) bool) error {
	for {
		e := n.entry(key)
		if !e.exists() || !isMeant(e) {
			return host.ErrElsewhere
		}
		if _, err := n.putPatiently(n.life, e, e.deleted(by)); !errors.Is(err, store.ErrFenced) {
			return err
		}
	}
}

// isLoaded reports whether the host has what an entry names.
func (n *Node) isLoaded(e *Entry) bool {
	if e.Part != nil {
		_, err := n.host.FindEnv(e.ID)
		return err == nil
	}
	live, err := n.host.Find(e.ID)
	return err == nil && live.Log() == e.Log
}

// reconcile opens what the directory says that this node has, and drops what has been deleted from afar.
func (n *Node) reconcile(t *term) {
	if n.Lease() != nil {
		return
	}
	n.arrivals.expire()
	var due []*Entry
	for _, e := range n.all() {
		switch {
		case e.Node != n.Name():
		case !e.exists():
			n.drop(e)
		case !n.owns(e, t):
		case e.Part != nil && n.isWidowed(e):
			_ = n.buryEnv(e.ID, store.Origin{}) // the next round tries again
		case !n.isLoaded(e):
			due = append(due, e)
		}
	}
	due = slices.DeleteFunc(due, func(e *Entry) bool { _, isUnderWay := n.adopting.Load(e.Key()); return isUnderWay })
	if len(due) > 0 && n.isAdoptingAll.CompareAndSwap(false, true) {
		n.loops.Go(func() {
			defer n.isAdoptingAll.Store(false)
			host.EachAtOnce(len(due), concurrentWrites, func(i int) { n.adopt(due[i].Key()) })
		})
	}
}

// drop is for a durable world that its last owner deleted as it left, and for the parts of a deleted environment.
func (n *Node) drop(dead *Entry) {
	if env, err := n.host.FindEnv(dead.ID); dead.Part != nil && err == nil {
		_ = env.Delete() // it may have gone meanwhile
	} else if live, err := n.host.Find(dead.ID); dead.Log != "" && err == nil && live.Log() == dead.Log && dead.Moves > 0 {
		live.Evict()
	}
}

// adopt opens an entry that is this node's, unless that has been done. The channel is closed at the end.
func (n *Node) adopt(key Key) <-chan struct{} {
	done := make(chan struct{})
	if other, isUnderWay := n.adopting.LoadOrStore(key, done); isUnderWay {
		return other.(chan struct{})
	}
	defer close(done)
	defer n.adopting.Delete(key)
	t := n.lease.term.Load()
	// In this order: a new world is reserving until it is loaded, and one that is handed over or deleted leaves the directory first.
	e := n.entry(key)
	if !n.owns(e, t) || e.Moves == 0 && n.host.IsReserving(e.ID) || n.isLoaded(e) || n.entry(key) != e {
		return done
	}
	found, err := n.open(t, e)
	switch {
	case err == nil && found != nil:
		err = found.Serve(t.ctx)
	case err == nil:
		_, err = n.putPatiently(t.ctx, e, e.deleted(store.Origin{}))
	}
	if err != nil && t.ctx.Err() == nil && !input.HasCode(err, host.Elsewhere) && !errors.Is(err, store.ErrFenced) {
		slog.Warn("a world was not taken over yet", "world", e.ID, "error", err)
	}
	return done
}

// servable is a world or an environment that has been opened.
type servable interface {
	Serve(term context.Context) error
}

// open returns nil for what is no more.
func (n *Node) open(t *term, e *Entry) (servable, error) {
	if e.Log == "" {
		return n.arrivals.take(e), nil
	}
	n.adoptions.Add(1)
	found, err := n.host.Claim(t.ctx, e.Identity, e.Log, func() error {
		if err := n.Lease(); err != nil {
			return err
		}
		if t.ctx.Err() != nil || n.entry(e.Key()) != e {
			return host.ErrElsewhere
		}
		return nil
	})
	if found == nil {
		return nil, err
	}
	return found, nil
}
