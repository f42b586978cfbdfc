package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"worldsim/internal/host"
	"worldsim/internal/store"
)

// directory is a copy of one stream, which has the last word on each node and each thing that a node
// owns. Every write names the revision that it replaces. The values in the maps are never changed.
type directory struct {
	stream  store.Stream
	reading chan struct{} // has a token while the stream is being read

	mu      sync.RWMutex
	cursor  uint64 // all up to this sequence has been read
	members map[string]*member
	entries map[Key]*Entry
	madeBy  map[store.Request][]Key // more than one only while a twin withdraws
	owned   map[string]int          // worlds by actor
	held    map[string]int          // and by node
	changed chan struct{}           // has a token when an entry has changed hands
}

func newDirectory(stream store.Stream) *directory {
	d := &directory{stream: stream, reading: make(chan struct{}, 1), changed: make(chan struct{}, 1)}
	d.forget()
	return d
}

// forget is for a node that has been out, and may have missed what was since purged.
func (d *directory) forget() {
	d.reading <- struct{}{}
	defer func() { <-d.reading }()
	d.mu.Lock()
	defer d.mu.Unlock()
	d.cursor, d.members, d.entries = 0, map[string]*member{}, map[Key]*Entry{}
	d.madeBy, d.owned, d.held = map[store.Request][]Key{}, map[string]int{}, map[string]int{}
}

const memberPrefix = "node."

// catchUp reads at least up to a sequence.
func (d *directory) catchUp(ctx context.Context, reach uint64) error {
	const fewerThanAFullBatch = 256
	select {
	case d.reading <- struct{}{}:
		defer func() { <-d.reading }()
	case <-ctx.Done():
		return errNoLease
	}
	for {
		found, err := d.stream.After(ctx, d.reached())
		if err != nil {
			return err
		}
		d.mu.Lock()
		for _, m := range found {
			d.apply(m.Name, m.Message)
			d.cursor = m.Sequence
		}
		d.mu.Unlock()
		if d.reached() >= reach && len(found) < fewerThanAFullBatch {
			return nil
		}
		if len(found) == 0 { // a replica that is behind has answered
			time.Sleep(time.Millisecond)
		}
	}
}

func (d *directory) reached() uint64 {
	d.mu.RLock()
	defer d.mu.RUnlock()
	return d.cursor
}

// apply is called with mu held.
func (d *directory) apply(subject string, m store.Message) {
	var err error
	if name, isMember := strings.CutPrefix(subject, memberPrefix); isMember {
		fresh := &member{stamp: stamp{m.Sequence, time.Now()}}
		if err = json.Unmarshal(m.Data, fresh); err == nil && m.Sequence > d.members[name].lastRevision() {
			d.members[name] = fresh
		}
	} else {
		fresh := &Entry{stamp: stamp{m.Sequence, time.Now()}}
		if err = json.Unmarshal(m.Data, fresh); err == nil && m.Sequence > d.entries[fresh.Key()].lastRevision() {
			d.replace(fresh.Key(), fresh)
		}
	}
	if err != nil {
		slog.Error("a message of the cluster's directory cannot be read", "subject", subject, "error", err)
	}
}

// replace is called with mu held. fresh may be nil.
func (d *directory) replace(key Key, fresh *Entry) {
	count := func(e *Entry, by int) {
		if e.exists() && e.Part == nil {
			d.owned[e.Maker.Actor] += by
			d.held[e.Node] += by
		}
	}
	old := d.entries[key]
	if count(old, -1); old.exists() && old.Maker.Key != "" {
		request := old.Maker.Request()
		if d.madeBy[request] = slices.DeleteFunc(d.madeBy[request], func(k Key) bool { return k == key }); len(d.madeBy[request]) == 0 {
			delete(d.madeBy, request)
		}
	}
	if delete(d.entries, key); fresh == nil {
		return
	}
	d.entries[key] = fresh
	if count(fresh, 1); fresh.exists() && fresh.Maker.Key != "" {
		d.madeBy[fresh.Maker.Request()] = append(d.madeBy[fresh.Maker.Request()], key)
	}
	if fresh.Moves > 0 || fresh.Part != nil || !fresh.exists() {
		select {
		case d.changed <- struct{}{}:
		default:
		}
	}
}

// put replaces a revision, which is 0 for none, or fails with store.ErrFenced.
func (d *directory) put(ctx context.Context, subject string, revision uint64, value any) (uint64, error) {
	data, _ := json.Marshal(value) // members and entries always encode
	sequence, err := d.stream.Put(ctx, subject, &revision, data)
	if err == nil {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.apply(subject, store.Message{Sequence: sequence, Data: data})
	}
	return sequence, err
}

// putEntry replaces old, which may be nil. If that is fenced, the copy then has what fenced it.
func (d *directory) putEntry(ctx context.Context, old *Entry, fresh Entry) (revision uint64, err error) {
	key := fresh.Key()
	if revision, err = d.put(ctx, key.subject(), old.lastRevision(), fresh); !errors.Is(err, store.ErrFenced) {
		return revision, err
	}
	last, unread := d.stream.Last(ctx, key.subject())
	d.mu.Lock()
	defer d.mu.Unlock()
	switch {
	case unread == nil:
		d.apply(key.subject(), last)
	case !errors.Is(unread, store.ErrMissing):
		return 0, unread
	case d.entries[key] == old && !old.exists(): // it has been purged
		d.replace(key, nil)
	}
	return 0, err
}

// entry may return a tombstone, or nil.
func (d *directory) entry(key Key) *Entry {
	d.mu.RLock()
	defer d.mu.RUnlock()
	return d.entries[key]
}

// all has the tombstones too.
func (d *directory) all() []*Entry {
	d.mu.RLock()
	defer d.mu.RUnlock()
	return slices.Collect(maps.Values(d.entries))
}

func (d *directory) member(name string) *member {
	d.mu.RLock()
	defer d.mu.RUnlock()
	return d.members[name]
}

// roll returns the members by name.
func (d *directory) roll() []*member {
	d.mu.RLock()
	defer d.mu.RUnlock()
	return slices.SortedFunc(maps.Values(d.members), func(a, b *member) int { return strings.Compare(a.Name, b.Name) })
}

// up returns by name those that take work, and have some numerics.
func (d *directory) up(numerics int) []*member {
	return slices.DeleteFunc(d.roll(), func(m *member) bool { return m.State != Up || m.Numerics != numerics })
}

// owner returns the member that serves an entry, or nil.
func (d *directory) owner(e *Entry) *member {
	if m := d.member(e.Node); m != nil && m.Term == e.Term && m.State != Down {
		return m
	}
	return nil
}

// isOrphan is not just the lack of an owner, since the copy may have an entry and not yet its node's latest term.
func (d *directory) isOrphan(e *Entry) bool {
	m := d.member(e.Node)
	return e.exists() && (e.Term == 0 || m != nil && (m.Term > e.Term || m.Term == e.Term && m.State == Down))
}

func (d *directory) worldsOn(node string) int {
	d.mu.RLock()
	defer d.mu.RUnlock()
	return d.held[node]
}

// checkQuota is for some worlds, of which some have been entered already.
func (d *directory) checkQuota(caller *host.Caller, added, entered int) error {
	d.mu.RLock()
	defer d.mu.RUnlock()
	return caller.CheckQuota(d.owned[caller.Actor]-entered, added)
}

// Made returns a world that a request with the same key is known to have made, or nil.
func (d *directory) Made(origin store.Origin) *Entry {
	d.mu.RLock()
	defer d.mu.RUnlock()
	if keys := d.madeBy[origin.Request()]; keys != nil {
		return d.entries[keys[0]]
	}
	return nil
}

// hasTwin reports whether a keyed request has made two worlds, as it may if it was sent to two nodes.
func (d *directory) hasTwin(origin store.Origin) bool {
	d.mu.RLock()
	defer d.mu.RUnlock()
	return len(d.madeBy[origin.Request()]) > 1
}
