package cluster

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"worldsim/internal/format/input"
	"worldsim/internal/host"
	"worldsim/internal/store"
)

// patience is how long a request waits for a world that is between nodes, before it is told to come back.
const patience = 3 * time.Second

// pursuit paces the tries of one request.
type pursuit struct {
	node  *Node
	since time.Time
	pause time.Duration
}

// next reports whether to try again.
func (p *pursuit) next(ctx context.Context) bool {
	if p.since.IsZero() {
		p.since = time.Now()
	}
	if ctx.Err() != nil || time.Since(p.since) > patience {
		return false
	}
	time.Sleep(p.pause)
	p.pause = min(2*p.pause+2*time.Millisecond, 100*time.Millisecond)
	return p.node.Sync(ctx) == nil
}

// Find returns an entry, or nil if it surely does not exist.
func (n *Node) Find(ctx context.Context, key Key) (*Entry, error) {
	const longestID = 256
	if err := n.Await(ctx); err != nil || len(key.ID) > longestID {
		return nil, err
	}
	if e := n.entry(key); e.exists() {
		return e, nil
	}
	err := n.Sync(ctx)
	if e := n.entry(key); e.exists() {
		return e, nil
	}
	return nil, err
}

// Known returns an entry as this node last heard of it, or nil.
func (n *Node) Known(key Key) *Entry {
	if e := n.entry(key); e.exists() {
		return e
	}
	return nil
}

// Entries returns every world, or else every vector environment, by id.
func (n *Node) Entries(ctx context.Context, ofEnvs bool) ([]*Entry, error) {
	err := n.Sync(ctx)
	found := slices.DeleteFunc(n.all(), func(e *Entry) bool { return !e.exists() || e.Key().IsEnv != ofEnvs || ofEnvs && e.Part.Index > 0 })
	slices.SortFunc(found, func(a, b *Entry) int { return strings.Compare(a.ID, b.ID) })
	return found, err
}

// CheckQuota refuses more worlds to a caller who has enough on all the nodes.
func (n *Node) CheckQuota(caller *host.Caller, added int) error {
	return n.checkQuota(caller, added, 0)
}

// WasDeletedBy reports whether a request repeats the one that deleted something.
func (n *Node) WasDeletedBy(key Key, origin store.Origin) bool {
	e := n.entry(key)
	return origin.Key != "" && e != nil && e.DeletedBy != nil && *e.DeletedBy == origin
}

// Unserved says why no node answers for an entry.
func (n *Node) Unserved(e *Entry) error {
	if n.isOrphan(e) && len(n.up(e.Numerics)) == 0 {
		return input.Errorf(host.Unreachable, "%q has numerics %d, and no node that is up has the same; start one that has", e.ID, e.Numerics)
	}
	return input.Errorf(host.Unreachable, "%q is on its way from node %q, or to it; nothing was changed, so try again", e.ID, e.Node)
}

// Owner returns the node that serves an entry, if any does.
func (n *Node) Owner(e *Entry) (Peer, bool) {
	if m := n.owner(e); m != nil {
		return n.peer(m), true
	}
	return Peer{}, false
}

// Expect opens what this node has been given out of turn, and waits a while for that.
func (n *Node) Expect(ctx context.Context, key Key) {
	if e := n.entry(key); !e.exists() || e.Node != n.Name() || n.isLoaded(e) {
		return
	}
	opened := make(chan struct{})
	go func() {
		defer close(opened)
		<-n.adopt(key)
	}()
	select {
	case <-opened:
	case <-ctx.Done():
	case <-time.After(patience):
	}
}

// Follow calls try with an owner, and again for as long as that says host.Elsewhere. With no node, all is here.
func (n *Node) Follow(ctx context.Context, key Key, try func(Peer) error) error {
	if n == nil {
		return try(Peer{})
	}
	for p := (pursuit{node: n}); ; {
		e, err := n.Find(ctx, key)
		if e == nil {
			return cmp.Or(err, key.missing())
		}
		if owner, isUp := n.Owner(e); isUp {
			if err := try(owner); !input.HasCode(err, host.Elsewhere) {
				return err
			}
		}
		if !p.next(ctx) {
			return cmp.Or(ctx.Err(), n.Lease(), n.Unserved(e))
		}
	}
}

// Persist is Follow for what is yet to be made, where try chooses the node.
func (n *Node) Persist(ctx context.Context, try func() error) error {
	for p := (pursuit{node: n}); ; {
		if err := n.Await(ctx); err != nil {
			return err
		}
		if err := try(); !input.HasCode(err, host.Elsewhere) {
			return err
		}
		if !p.next(ctx) {
			return cmp.Or(ctx.Err(), error(input.Errorf(host.Unreachable, "no node takes new worlds now; nothing was made, so try again")))
		}
	}
}

// Pick returns the node for one new world: of those with this one's numerics, that which has least to do.
func (n *Node) Pick() Peer {
	if m := n.leastLoaded(n.up(n.self.Numerics)); m != nil {
		return n.peer(m)
	}
	return Peer{Name: n.Name()}
}

// Leader returns the first node that is up and has this one's numerics.
func (n *Node) Leader() Peer {
	if able := n.up(n.self.Numerics); len(able) > 0 {
		return n.peer(able[0])
	}
	return Peer{Name: n.Name()}
}

// Everyone returns the nodes that are not down.
func (n *Node) Everyone() (peers []Peer) {
	for _, m := range n.roll() {
		if m.State != Down {
			peers = append(peers, n.peer(m))
		}
	}
	return peers
}

// Named returns a node that is not down.
func (n *Node) Named(name string) (Peer, bool) {
	if m := n.member(name); m != nil && m.State != Down {
		return n.peer(m), true
	}
	return Peer{}, false
}

// Scatter is Follow for many at once. It calls try for each owner, in parallel, with the indexes of
// its keys, and again for any that try leaves. An error of try with the code host.Elsewhere leaves them all.
// A key that is no more goes to missing, which may end all with an error.
func (n *Node) Scatter(ctx context.Context, keys []Key, try func(on Peer, indexes []int) (left []int, err error), missing func(index int, why error) error) error {
	left := make([]int, len(keys))
	for i := range left {
		left[i] = i
	}
	if n == nil {
		_, err := try(Peer{}, left)
		return err
	}
	for p := (pursuit{node: n}); ; {
		shares, unserved, err := n.sort(ctx, keys, left, missing)
		if err == nil {
			left, err = tryAll(shares, try)
		}
		if left = append(left, unserved...); err != nil || len(left) == 0 {
			return err
		}
		if slices.Sort(left); !p.next(ctx) {
			return cmp.Or(ctx.Err(), host.InDoubt(fmt.Sprintf("%q is between nodes", keys[left[0]].ID)))
		}
	}
}

type share struct {
	on      Peer
	indexes []int
}

// sort returns the shares in the order of their first indexes.
func (n *Node) sort(ctx context.Context, keys []Key, indexes []int, missing func(int, error) error) (shares []share, unserved []int, err error) {
	for _, i := range indexes {
		e, err := n.Find(ctx, keys[i])
		if e == nil && err == nil {
			err = missing(i, keys[i].missing())
		}
		if err != nil {
			return nil, nil, err
		}
		if e == nil {
			continue
		}
		owner, isUp := n.Owner(e)
		if !isUp {
			unserved = append(unserved, i)
			continue
		}
		at := slices.IndexFunc(shares, func(s share) bool { return s.on == owner })
		if at < 0 {
			at, shares = len(shares), append(shares, share{on: owner})
		}
		shares[at].indexes = append(shares[at].indexes, i)
	}
	return shares, unserved, nil
}

func tryAll(shares []share, try func(Peer, []int) ([]int, error)) ([]int, error) {
	lefts, failures := make([][]int, len(shares)), make([]error, len(shares))
	var group sync.WaitGroup
	for i, s := range shares {
		group.Go(func() {
			if lefts[i], failures[i] = try(s.on, s.indexes); input.HasCode(failures[i], host.Elsewhere) {
				lefts[i], failures[i] = s.indexes, nil
			}
		})
	}
	group.Wait()
	return slices.Concat(lefts...), cmp.Or(failures...)
}

// Repeatable makes a doubt a reason to try again, for work that does no harm if it is done twice.
func Repeatable(err error) error {
	if input.HasCode(err, host.Unreachable, store.Unavailable) {
		return host.ErrElsewhere
	}
	return err
}
