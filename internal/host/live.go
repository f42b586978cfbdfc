package host

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync/atomic"

	"worldsim/internal/store"
	"worldsim/internal/world"
)

// Live is a world that clients share.
//
// It has two locks. Whatever changes the world holds changes from start to end, so that no two
// changes interleave. The state lock is released between ticks, so readers and streams get in
// during a long step.
type Live struct {
	store.Identity

	host           *Host
	changes, state lock
	deleted        chan struct{}
	recovery       *recovery // nil unless the world was in the store at the start
	damage         atomic.Pointer[error]
	current        atomic.Pointer[world.World] // replaced by a restore
	seen           atomic.Pointer[Summary]
	frame          atomic.Pointer[Frame]
	journal        *store.Journal
	unsynced       bool // guarded by changes

	// The rest is guarded by state.
	revision uint64 // rises with every change
	clock    clock
	commands commandCounts
	endChaos context.CancelFunc // nil unless workers are being killed and healed
	// sheet is the newest binary frame, which streams with the same options share.
	sheet *SheetFrame
}

func (h *Host) newLive(identity store.Identity) *Live {
	first := rand.Uint64()>>1 + 1 // so that a stream that follows a world to another node does not take it for unchanged
	return &Live{Identity: identity, host: h, changes: make(lock, 1), state: make(lock, 1), deleted: make(chan struct{}), revision: first}
}

// hold gives a new Live its world, before anything can read it.
func (l *Live) hold(journal *store.Journal, w *world.World) {
	l.journal, l.clock.tickMS = journal, w.Pacing.BudgetMS
	l.current.Store(w)
}

func (l *Live) close() {
	close(l.deleted)
	if w := l.current.Load(); w != nil {
		w.Abandon()
	}
}

// gone returns the error of a world that has been deleted or evicted.
func (l *Live) gone() error {
	if l.damage.Load() == &ErrElsewhere {
		return ErrElsewhere
	}
	return NoSuchWorld(l.ID)
}

// acquire first waits for a world that is being recovered.
func (l *Live) acquire(ctx context.Context, k lock) error {
	if err := l.Await(ctx); err != nil {
		return err
	}
	err := k.acquire(ctx, l.deleted)
	if err == nil && isClosed(l.deleted) {
		k.release()
		err = errDeleted
	}
	if errors.Is(err, errDeleted) {
		return l.gone()
	}
	return err
}

// enter is acquire for a client, whom a node may answer only while it has its lease.
func (l *Live) enter(ctx context.Context, k lock) error {
	if err := l.host.lease(); err != nil {
		return err
	}
	if err := l.acquire(ctx, k); err != nil {
		return err
	}
	err := l.host.lease()
	if err != nil {
		k.release()
	}
	return err
}

// Read runs a function that only looks at the world.
func (l *Live) Read(ctx context.Context, read func(w *world.World) error) error {
	if err := l.enter(ctx, l.state); err != nil {
		return err
	}
	defer l.state.release()
	err := read(l.current.Load())
	if isClosed(l.deleted) { // its work may have been cut short
		return l.gone()
	}
	return err
}

// Summary is a world in brief.
type Summary struct {
	ID   string  `json:"id"`
	Name *string `json:"name"`
	world.Status
	AchievedRate float64 `json:"achieved_rate" doc:"Simulated seconds per real second of late; under rate when the world is overloaded"`
	Durable      bool    `json:"durable" doc:"Whether it outlives the process; never on a server with --memory"`
	EarliestTick uint64  `json:"earliest_tick" doc:"The first that at_tick can reopen"`
	Archived     bool    `json:"archived,omitempty" doc:"It can be read, forked and deleted, and never changes"`
	Owner        string  `json:"owner,omitempty" doc:"The actor that made it"`
	Node         string  `json:"node,omitempty" doc:"The node of a cluster that has it"`
	Stalled      string  `json:"stalled,omitempty" doc:"Why a running world waits, such as a full disk, or why no node serves a world"`
	Damaged      string  `json:"damaged,omitempty" doc:"Why it cannot be opened. The rest then means nothing"`
}

// Closed returns what is known of a world that cannot be read.
func Closed(identity store.Identity, durable bool, node string) Summary {
	return Summary{ID: identity.ID, Name: identity.Name, Status: world.Status{Paused: true}, Durable: durable, Owner: identity.Maker.Actor, Node: node}
}

// Summarise returns the world, or its past, in brief. It must be called within Read, Change or Step.
func (l *Live) Summarise(w *world.World) Summary {
	summary := Summary{
		ID: l.ID, Name: l.Name, Status: w.Status(), AchievedRate: l.clock.achievedRate(w),
		Durable: l.journal.Durable(), EarliestTick: l.journal.Earliest(), Archived: l.journal.Archived, Owner: l.Maker.Actor, Stalled: l.clock.stalled,
		Node: l.host.nodeName(),
	}
	if w == l.current.Load() {
		l.seen.Store(&summary)
	}
	return summary
}

// Summary returns the world in brief.
func (l *Live) Summary(ctx context.Context) (summary Summary, err error) {
	err = l.Read(ctx, func(w *world.World) error {
		summary = l.Summarise(w)
		return nil
	})
	return summary, err
}
