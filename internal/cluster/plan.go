package cluster

import (
	"cmp"
	"log/slog"
	"slices"
	"sync"
	"time"

	"worldsim/internal/host"
	"worldsim/internal/store"
)

// concurrentWrites is how many entries are changed at once, and so share the disk's syncs.
const concurrentWrites = 64

// plan marks the silent nodes down, and if this node leads, finds owners for the orphans.
// Each of its writes names the revision that it replaces, so two that lead at once do no harm.
func (n *Node) plan(t *term) {
	if n.Lease() != nil {
		return
	}
	for _, m := range n.roll() {
		if m.State != Down && m.Name != n.Name() && time.Since(m.seen) > expelAfter && n.lease.isSettled() {
			down := *m
			down.State, down.Busy, down.MemoryMB = Down, 0, 0
			if _, err := n.put(t.ctx, memberPrefix+m.Name, m.revision, down); err == nil {
				slog.Warn("a node is silent, and its worlds fail over", "node", m.Name)
			}
		}
	}
	const gathering = 1500 * time.Millisecond // in which the rest of a cluster that starts may join, and take its own back
	if !n.leads() {
		return
	}
	orphans := slices.DeleteFunc(n.all(), func(e *Entry) bool { return !n.isOrphan(e) })
	host.EachAtOnce(len(orphans), concurrentWrites, func(i int) {
		switch e := orphans[i]; {
		case e.Log == "":
			_, _ = n.putEntry(t.ctx, e, e.deleted(store.Origin{})) // the next round tries again
		case time.Since(t.began) > gathering || n.member(e.Node) != nil && n.member(e.Node).State == Up:
			if heir := n.heirOf(e); heir != nil {
				_, _ = n.putEntry(t.ctx, e, e.movedTo(heir)) // likewise
			}
		}
	})
}

// leads reports whether this is the first node that is up.
func (n *Node) leads() bool {
	roll := n.roll()
	first := slices.IndexFunc(roll, func(m *member) bool { return m.State == Up })
	return first >= 0 && roll[first].Name == n.Name()
}

// heirOf gives a world newer numerics only if it has no tail to replay, and no node has its own.
func (n *Node) heirOf(e *Entry) *member {
	able := n.up(e.Numerics)
	if len(able) == 0 && e.Term == 0 {
		able = slices.DeleteFunc(n.roll(), func(m *member) bool { return m.State != Up || m.Numerics < e.Numerics })
	}
	if own := slices.IndexFunc(able, func(m *member) bool { return m.Name == e.Node }); own >= 0 {
		return able[own]
	}
	return n.leastLoaded(able)
}

// placed is the worlds that this node has sent to each of late, which the directory may not show yet.
type placed struct {
	sync.Mutex
	worlds map[string]int
	since  time.Time
}

// leastLoaded counts a world on the one that it returns, which is nil if there are none.
func (n *Node) leastLoaded(among []*member) *member {
	const idleWorld = 0.02 // threads
	if len(among) == 0 {
		return nil
	}
	p := &n.placed
	p.Lock()
	defer p.Unlock()
	if time.Since(p.since) > beatEvery/4 {
		p.worlds, p.since = map[string]int{}, time.Now()
	}
	worlds := func(m *member) int { return max(p.worlds[m.Name], n.worldsOn(m.Name)) }
	load := func(m *member) (load float64) {
		if load = m.Busy + idleWorld*float64(worlds(m))/float64(m.Threads); m.IsFull {
			return load + 1e9
		}
		return load
	}
	isAfar := func(m *member) int { return map[bool]int{true: 1}[m.Name != n.Name()] }
	least := slices.MinFunc(among, func(a, b *member) int { return cmp.Or(cmp.Compare(load(a), load(b)), isAfar(a)-isAfar(b)) })
	p.worlds[least.Name] = worlds(least) + 1
	return least
}
