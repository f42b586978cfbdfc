package cluster

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"worldsim/internal/host"
	"worldsim/internal/store"
)

const (
	collectEvery = 10 * time.Second
	// tombstoneLasts is how long a deleted world's entry and a dead node's record stay.
	tombstoneLasts = 10 * time.Minute
)

// holding is the chunks that a node needs.
type holding struct {
	Chunks          []store.Hash
	Term, Adoptions uint64
}

var errUnsettled = errors.New("worlds are on the move")

// reportHolding lists the chunks only if that is asked for.
func (n *Node) reportHolding(ctx context.Context, wantsChunks *bool) (h holding, err error) {
	if err := n.Sync(ctx); err != nil {
		return h, err
	}
	t := n.lease.term.Load()
	h.Term, h.Adoptions = t.number, n.adoptions.Load()
	for _, e := range n.all() {
		if !n.owns(e, t) || e.Log == "" {
			continue
		}
		// What a damaged world needs is not known, and an operator may yet mend it.
		if live, err := n.host.Find(e.ID); err != nil || live.Log() != e.Log || !live.IsDurable(ctx) {
			return h, errUnsettled
		}
	}
	if *wantsChunks {
		h.Chunks = n.host.Store().Kept()
	}
	return h, t.ctx.Err()
}

// collect frees what nothing refers to. Every node forgets old tombstones, and the one that leads does the rest.
func (n *Node) collect(t *term) {
	ctx, cancel := context.WithTimeout(t.ctx, 6*collectEvery)
	defer cancel()
	leads := n.Lease() == nil && n.leads()
	if n.purgeDirectory(ctx, leads); !leads {
		return
	}
	if err := errors.Join(n.collectChunks(ctx), n.collectLogs(ctx)); err != nil {
		slog.Debug("no disk was freed this time", "error", err)
	}
}

func (n *Node) purgeDirectory(ctx context.Context, leads bool) {
	purge := func(subject string, s stamp) bool {
		age := time.Since(s.seen)
		if leads && age > tombstoneLasts {
			return n.stream.Purge(ctx, subject, s.revision+1) == nil
		}
		return age > 2*tombstoneLasts
	}
	hasEntries := map[string]bool{}
	for _, e := range n.all() {
		if hasEntries[e.Node] = hasEntries[e.Node] || e.exists(); !e.exists() && purge(e.Key().subject(), e.stamp) {
			n.mu.Lock()
			if n.entries[e.Key()] == e {
				n.replace(e.Key(), nil)
			}
			n.mu.Unlock()
		}
	}
	for _, m := range n.roll() {
		if m.State == Down && !hasEntries[m.Name] && purge(memberPrefix+m.Name, m.stamp) {
			n.mu.Lock()
			if n.members[m.Name] == m {
				delete(n.members, m.Name)
			}
			n.mu.Unlock()
		}
	}
}

// collectChunks deletes those that no node keeps, provided that no world changed hands while the nodes
// were asked. A node writes again any chunk that it did not keep, and that copy is newer than the purge's bound.
func (n *Node) collectChunks(ctx context.Context) error {
	names, bound, err := n.backend.Chunk.Names(ctx)
	if err == nil {
		err = n.Sync(ctx)
	}
	if err != nil || len(names) == 0 {
		return err
	}
	since, nodes := n.reached(), slices.DeleteFunc(n.roll(), func(m *member) bool { return m.State == Down })
	before, err := n.askHoldings(ctx, nodes, true)
	if err != nil {
		return err
	}
	after, err := n.askHoldings(ctx, nodes, false)
	if err == nil {
		err = n.Sync(ctx)
	}
	if err != nil {
		return err
	}
	if !isAccountedFor(n.all(), since, nodes, before, after) {
		return errUnsettled
	}
	isKept := map[string]bool{}
	for _, h := range before {
		for _, hash := range h.Chunks {
			isKept[hash.String()] = true
		}
	}
	names = slices.DeleteFunc(names, func(name string) bool { return isKept[name] })
	return eachUntilFailure(len(names), func(i int) error { return n.backend.Chunk.Purge(ctx, names[i], bound+1) })
}

// isAccountedFor reports whether each durable world was in the hands of a node that answered, from a sequence of the directory on.
func isAccountedFor(entries []*Entry, since uint64, nodes []*member, before, after []holding) bool {
	answeredIn := map[string]uint64{} // a node that has joined again answers for none of its last term's
	for i, m := range nodes {
		if before[i].Term != after[i].Term || before[i].Adoptions != after[i].Adoptions {
			return false
		}
		answeredIn[m.Name] = before[i].Term
	}
	return !slices.ContainsFunc(entries, func(e *Entry) bool {
		return e.exists() && e.Log != "" && (e.Term == 0 || answeredIn[e.Node] != e.Term || e.Moves > 0 && e.revision > since)
	})
}

func (n *Node) askHoldings(ctx context.Context, nodes []*member, wantsChunks bool) ([]holding, error) {
	holdings := make([]holding, len(nodes))
	return holdings, eachUntilFailure(len(nodes), func(i int) (err error) {
		holdings[i], err = n.chores.kept.Run(ctx, n.peer(nodes[i]), &wantsChunks)
		return err
	})
}

// collectLogs trims those of deleted worlds whose nodes died before they could.
func (n *Node) collectLogs(ctx context.Context) error {
	keys, _, err := n.backend.Log.Names(ctx)
	if err != nil {
		return err
	}
	isInUse := map[string]bool{}
	for _, e := range n.all() {
		isInUse[e.Log] = isInUse[e.Log] || e.exists()
	}
	keys = slices.DeleteFunc(keys, func(key string) bool { return isInUse[key] })
	return eachUntilFailure(len(keys), func(i int) error {
		if last, err := n.backend.Log.Last(ctx, keys[i]); err != nil || !store.IsTombstone(last) {
			return nil
		}
		return n.backend.Log.Purge(ctx, keys[i], 0)
	})
}

func eachUntilFailure(count int, work func(i int) error) error {
	const atOnce = 8
	ctx, stop := context.WithCancelCause(context.Background())
	defer stop(nil)
	host.EachAtOnce(count, atOnce, func(i int) {
		if ctx.Err() == nil {
			if err := work(i); err != nil {
				stop(err)
			}
		}
	})
	return context.Cause(ctx)
}
