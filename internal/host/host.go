// Package host keeps the live worlds: it names them, orders access to each, ticks the running
// ones in real time, and steps batches in parallel. No world ever waits for another.
package host

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"worldsim/internal/format/input"
	"worldsim/internal/num"
	"worldsim/internal/world"
)

// Limits of one host.
const (
	MaxWorlds    = 65_536
	MaxSnapshots = 4096 // of one world
	MaxEnvs      = 4096 // each of any number of slots
)

// Host is a set of live worlds that share one pool.
type Host struct {
	Pool *num.Pool
	// MaxMemory is the bytes above which nothing may grow; 0 is no limit.
	MaxMemory uint64

	memory    memoryGuard
	mu        sync.RWMutex // held only to read or change the maps
	worlds    map[string]*Live
	envs      map[string]*Env
	created   uint64
	lastMilli int64
	snapshots atomic.Uint64
}

// New returns a host with no worlds.
func New(pool *num.Pool) *Host {
	return &Host{Pool: pool, worlds: map[string]*Live{}, envs: map[string]*Env{}}
}

// Close deletes every world, which ends their steps, clocks and streams.
func (h *Host) Close() {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, l := range h.worlds {
		l.close()
	}
	for _, e := range h.envs {
		e.close()
	}
	clear(h.worlds)
	clear(h.envs)
}

// Add makes a world live under a new id that starts with prefix, and starts its clock unless it
// is paused. It returns the world as it was before any tick.
func (h *Host) Add(w *world.World, name *string, prefix string) (Summary, error) {
	l := h.newLive(w, name)
	if err := h.register([]*Live{l}, func() string { return prefix + h.nextID() }); err != nil {
		return Summary{}, err
	}
	var summary Summary
	_, err := l.Change(context.Background(), func(w *world.World) error {
		summary = l.Summarise(w)
		return nil
	})
	return summary, err
}

// nextID returns 13 hex digits of Unix milliseconds and 5 of a counter, so that ids sort by
// age. The caller holds mu.
func (h *Host) nextID() string {
	const counterRange = 1 << 20
	if h.created++; h.created%counterRange == 0 {
		h.lastMilli++
	}
	h.lastMilli = max(h.lastMilli, time.Now().UnixMilli())
	return fmt.Sprintf("%013x%05x", h.lastMilli, h.created%counterRange)
}

// register adds all the worlds or none, each under the next id that is free.
func (h *Host) register(lives []*Live, nextID func() string) error {
	if err := h.CheckMemory(); err != nil {
		return err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if len(h.worlds)+len(lives) > MaxWorlds {
		return input.Errorf(world.LimitExceeded, "the server holds %d worlds, and %d more would pass its limit of %d; delete some", len(h.worlds), len(lives), MaxWorlds)
	}
	for _, l := range lives {
		for l.ID == "" || h.worlds[l.ID] != nil {
			l.ID = nextID()
		}
		h.worlds[l.ID] = l
	}
	return nil
}

var safeInURL = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9._~-]{0,63}$`)

// AddBatch makes count paused worlds from one config, each with a seed of its own. Their ids are
// prefix-0000 and so on, unless the prefix is unsafe in a URL.
func (h *Host) AddBatch(count int, config world.Config, prefix string) (ids []string, err error) {
	config.AutoStart = false
	lives := make([]*Live, count)
	for i := range lives {
		own, name := config, fmt.Sprintf("%s-%d", prefix, i)
		own.SetSeed(config.Seed + uint64(i)*num.GoldenGamma)
		lives[i] = h.newLive(world.New(own, h.Pool), &name)
	}
	nextID, number := h.nextID, -1
	if safeInURL.MatchString(prefix) {
		nextID = func() string {
			number++
			return fmt.Sprintf("%s-%04d", prefix, number)
		}
	}
	if err := h.register(lives, nextID); err != nil {
		return nil, err
	}
	for _, l := range lives {
		ids = append(ids, l.ID)
	}
	return ids, nil
}

func notFound(id string) error {
	return input.Errorf("world_not_found", "there is no world %q", input.Shorten(id))
}

// Find returns a world by id.
func (h *Host) Find(id string) (*Live, error) {
	h.mu.RLock()
	defer h.mu.RUnlock()
	if l := h.worlds[id]; l != nil {
		return l, nil
	}
	return nil, notFound(id)
}

// Delete removes a world at once, even in the middle of a step.
func (h *Host) Delete(id string) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	l := h.worlds[id]
	if l == nil {
		return notFound(id)
	}
	delete(h.worlds, id)
	l.close()
	return nil
}

// List returns every world, by id. A world in the middle of a long tick is shown as it was last seen.
func (h *Host) List(ctx context.Context) []Summary {
	h.mu.RLock()
	lives := make([]*Live, 0, len(h.worlds))
	for _, id := range slices.Sorted(maps.Keys(h.worlds)) {
		lives = append(lives, h.worlds[id])
	}
	h.mu.RUnlock()

	ctx, cancel := context.WithTimeout(ctx, 50*time.Millisecond)
	defer cancel()
	summaries := make([]Summary, len(lives))
	for i, l := range lives {
		_ = l.Read(ctx, func(w *world.World) error { // on failure the last summary stands
			l.Summarise(w)
			return nil
		})
		summaries[i] = l.lastSummary()
	}
	return summaries
}
