package host

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"worldsim/internal/format/input"
	"worldsim/internal/store"
	"worldsim/internal/world"
)

// recovery is a world on its way out of the store.
type recovery struct {
	found *store.Found
	start sync.Once
	done  chan struct{}
}

// Open takes up the worlds of a store, which it then owns. It returns once they are listed: each is
// loaded in the background, or at once when a request asks for it.
func (h *Host) Open(s *store.Store) error {
	h.keeper.Store = s
	found, err := h.keeper.Worlds()
	if err != nil {
		return err
	}
	lives := make([]*Live, len(found))
	for i, f := range found {
		lives[i] = h.newLive(f.Identity)
		lives[i].recovery = &recovery{found: f, done: make(chan struct{})}
		h.list(lives[i], h.worlds)
	}
	h.recovering.Store(int64(len(lives)))
	go func() {
		start := time.Now()
		EachAtOnce(len(lives), 2*h.Pool.Threads(), func(i int) { lives[i].recovery.start.Do(lives[i].recover) })
		if len(lives) > 0 && h.life.Err() == nil {
			slog.Info("the worlds are recovered", "worlds", len(lives), "seconds", time.Since(start).Seconds())
		}
	}()
	return nil
}

// Recovering returns how many worlds are still to be loaded.
func (h *Host) Recovering() int { return int(h.recovering.Load()) }

// Damaged returns how many worlds cannot be opened.
func (h *Host) Damaged() (count int) {
	h.mu.RLock()
	defer h.mu.RUnlock()
	for _, l := range h.worlds {
		if l.damage.Load() != nil {
			count++
		}
	}
	return count
}

func (l *Live) recover() {
	defer close(l.recovery.done)
	defer l.host.recovering.Add(-1)
	journal, w, err := (*store.Journal)(nil), (*world.World)(nil), l.host.life.Err()
	if err == nil {
		journal, w, err = l.recovery.found.Load(l.host.life)
	}
	if err != nil {
		l.markDamaged(err)
		return
	}
	l.recovery.found = nil
	l.hold(journal, w)
	l.Summarise(w)
	l.startClock()
}

func (l *Live) markDamaged(cause error) {
	if !isCancellation(cause) {
		slog.Error("a world cannot be opened", "world", l.ID, "error", cause)
		cause = input.Errorf(store.Damaged, "world %q cannot be opened: %v. Delete it, or restore a backup", l.ID, cause)
	}
	l.damage.Store(&cause)
}

// Await returns once the world is loaded, with the reason if it cannot be.
func (l *Live) Await(ctx context.Context) error {
	if r := l.recovery; r != nil && !isClosed(r.done) {
		go r.start.Do(l.recover)
		select {
		case <-r.done:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	if damage := l.damage.Load(); damage != nil {
		return *damage
	}
	return nil
}

// Close checkpoints the durable worlds, ends every clock and stream, and closes the store.
func (h *Host) Close() error {
	h.stop()
	h.mu.Lock()
	worlds, envs := h.worlds, h.envs
	h.worlds, h.envs = map[string]*Live{}, map[string]*Env{}
	h.mu.Unlock()
	for _, e := range envs {
		e.close()
	}
	lives := slices.Collect(maps.Values(worlds))
	EachAtOnce(len(lives), concurrentSyncs, func(i int) { lives[i].retire() })
	return h.Store().Close()
}

func (l *Live) retire() {
	defer l.close()
	if !l.IsDurable(context.Background()) || l.acquire(context.Background(), l.changes) != nil {
		return
	}
	if err := l.checkpoint(); err != nil { // its log still has everything
		slog.Warn("a world was not checkpointed", "world", l.ID, "error", err)
	}
}

// IsDurable reports whether the world is in the store, and whole.
func (l *Live) IsDurable(ctx context.Context) bool {
	return l.Await(ctx) == nil && l.journal.Durable()
}
