// Package host keeps the live worlds: it names them, orders access to each, journals their changes,
// ticks the running ones in real time, and steps batches in parallel. No world ever waits for another.
package host

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"worldsim/internal/format/input"
	"worldsim/internal/num"
	"worldsim/internal/store"
)

// Limits of one host.
const (
	MaxSnapshots = 4096 // of one world
	MaxEnvs      = 4096 // each of any number of slots

	DefaultMaxWorlds = 65_536
	DefaultRetain    = 1024e6
)

// Host is a set of live worlds that share one pool. Its fields must be set before it is used.
type Host struct {
	Pool *num.Pool
	// MaxMemory is the bytes above which nothing may grow; 0 is no limit.
	MaxMemory uint64
	MaxWorlds int
	// Retain is the bytes of checkpoints and commands that a durable world keeps.
	Retain int
	// Yield, if it is set, is called between a running world's turns. It is for a runtime that does not preempt.
	Yield func()

	keeper  store.Keeper
	cluster Cluster         // nil for a server on its own
	life    context.Context // ends with Close
	stop    context.CancelFunc
	memory  memoryGuard
	gauge   gauge

	mu        sync.RWMutex // held only to read or change the maps
	worlds    map[string]*Live
	reserving map[string]*Live        // new worlds, until their ids are known not to be another node's
	byKey     map[store.Request]*Live // those whose making had an idempotency key
	owned     map[string]int          // by actor
	envs      map[string]*Env
	created   uint64
	lastMilli int64

	count, recovering, busy atomic.Int64
	snapshots, ticks        atomic.Uint64
}

// New returns a host with no worlds, and none durable unless Open is called.
func New(pool *num.Pool) *Host {
	h := &Host{
		Pool: pool, MaxWorlds: DefaultMaxWorlds, Retain: DefaultRetain,
		worlds: map[string]*Live{}, reserving: map[string]*Live{}, byKey: map[store.Request]*Live{}, owned: map[string]int{}, envs: map[string]*Env{},
	}
	h.keeper = store.Keeper{Pool: pool, Budget: h.budget}
	h.gauge.since = time.Now()
	h.life, h.stop = context.WithCancel(context.Background())
	return h
}

// Store returns where the durable worlds are, or nil.
func (h *Host) Store() *store.Store { return h.keeper.Store }

// Count returns how many worlds there are.
func (h *Host) Count() int { return int(h.count.Load()) }

// Ticks returns how many ticks the live worlds have taken since the start.
func (h *Host) Ticks() uint64 { return h.ticks.Load() }

const counterRange = 1 << 20

// nextID returns 13 hex digits of Unix milliseconds and 5 of a counter, so that ids sort by
// age. The caller holds mu.
func (h *Host) nextID() string {
	if h.created++; h.created%counterRange == 0 {
		h.lastMilli++
	}
	h.lastMilli = max(h.lastMilli, time.Now().UnixMilli())
	return fmt.Sprintf("%013x%05x", h.lastMilli, h.created%counterRange)
}

// list and unlist are called with mu held. in is worlds or reserving.
func (h *Host) list(l *Live, in map[string]*Live) {
	if in[l.ID] = l; l.Maker.Key != "" {
		h.byKey[l.Maker.Request()] = l
	}
	h.owned[l.Maker.Actor]++
	h.count.Add(1)
}

func (h *Host) unlist(l *Live, in map[string]*Live) (wasListed bool) {
	if in[l.ID] != l {
		return false
	}
	if delete(in, l.ID); h.byKey[l.Maker.Request()] == l {
		delete(h.byKey, l.Maker.Request())
	}
	h.owned[l.Maker.Actor]--
	h.count.Add(-1)
	return true
}

// NoSuchWorld returns the error for an id that no world has.
func NoSuchWorld(id string) error {
	return input.Errorf("world_not_found", "there is no world %q", input.Shorten(id))
}

// Find returns a world by id.
func (h *Host) Find(id string) (*Live, error) {
	h.mu.RLock()
	defer h.mu.RUnlock()
	if l := h.worlds[id]; l != nil {
		return l, nil
	}
	return nil, NoSuchWorld(id)
}

// Delete removes the world at once, even in the middle of a step, and even if it is damaged.
func (l *Live) Delete(ctx context.Context) error {
	err := cmp.Or(l.host.lease(), l.Await(ctx))
	switch {
	case err != nil && !input.HasCode(err, store.Damaged):
	case l.journal == nil:
		err = l.recovery.found.Destroy()
	default:
		err = l.journal.Destroy()
	}
	if err != nil {
		return err
	}
	if c := l.host.cluster; c != nil {
		// A durable world's heir may have found it dead, and been first.
		if err := c.Withdraw(CallerOf(ctx), l.Identity, l.Log()); err != nil && (l.Log() == "" || !input.HasCode(err, Elsewhere)) {
			l.Evict()
			return err
		}
	}
	if !l.discard() && l.host.cluster == nil {
		return NoSuchWorld(l.ID)
	}
	if l.IsDurable(ctx) {
		slog.Info("a world was deleted", "world", l.ID, "actor", CallerOf(ctx).Actor)
	}
	return nil
}

// discard forgets a world that is not in the store.
func (l *Live) discard() (wasListed bool) {
	l.host.mu.Lock()
	defer l.host.mu.Unlock()
	if !l.host.unlist(l, l.host.worlds) && !l.host.unlist(l, l.host.reserving) {
		return false
	}
	if l.close(); l.journal != nil && l.journal.Durable() {
		go func() {
			l.changes <- struct{}{}
			l.journal.Release()
		}()
	}
	return true
}

// Worlds returns every world, by id.
func (h *Host) Worlds() []*Live {
	h.mu.RLock()
	defer h.mu.RUnlock()
	lives := make([]*Live, 0, len(h.worlds))
	for _, id := range slices.Sorted(maps.Keys(h.worlds)) {
		lives = append(lives, h.worlds[id])
	}
	return lives
}

// Summaries returns worlds in brief, less any that have gone. One in the middle of a long tick is shown as it was last seen.
func Summaries(ctx context.Context, lives []*Live) ([]Summary, error) {
	for _, l := range lives {
		if err := l.Await(ctx); isCancellation(err) {
			return nil, err
		}
	}
	briefly, cancel := context.WithTimeout(ctx, 50*time.Millisecond)
	defer cancel()
	summaries := make([]Summary, 0, len(lives))
	for _, l := range lives {
		patience := briefly
		if l.seen.Load() == nil {
			patience = ctx
		}
		_, _ = l.Summary(patience) // on failure the last one stands
		switch damage, seen := l.Await(ctx), l.seen.Load(); {
		case input.HasCode(damage, Elsewhere):
		case damage != nil:
			closed := Closed(l.Identity, true, l.host.nodeName())
			closed.Damaged = damage.Error()
			summaries = append(summaries, closed)
		case seen != nil:
			summaries = append(summaries, *seen)
		}
	}
	return summaries, nil
}
