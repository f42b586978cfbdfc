package host

import (
	"context"
	"errors"
	"sync/atomic"

	"worldsim/internal/world"
)

// Live is a world that clients share.
//
// It has two locks. Whatever changes the world holds changes from start to end, so that no two
// changes interleave. The state lock is released between ticks, so readers and streams get in
// during a long step.
type Live struct {
	ID   string
	Name *string

	host           *Host
	changes, state lock
	deleted        chan struct{}
	current        atomic.Pointer[world.World] // replaced by a restore
	seen           atomic.Pointer[Summary]
	frame          atomic.Pointer[Frame]

	// The rest is guarded by state.
	revision  uint64 // rises with every change
	clock     clock
	snapshots []snapshot
	// sheet is the newest binary frame, which streams with the same options share.
	sheet        *SheetFrame
	sheetOptions world.SheetOptions
}

func (h *Host) newLive(w *world.World, name *string) *Live {
	l := &Live{Name: name, host: h, changes: make(lock, 1), state: make(lock, 1), deleted: make(chan struct{})}
	l.current.Store(w)
	l.clock.tickMS = w.Pacing.BudgetMS
	l.Summarise(w)
	return l
}

func (l *Live) close() {
	close(l.deleted)
	l.current.Load().Abandon()
}

// Deleted is closed when the world is deleted.
func (l *Live) Deleted() <-chan struct{} { return l.deleted }

func (l *Live) acquire(ctx context.Context, k lock) error {
	err := k.acquire(ctx, l.deleted)
	if errors.Is(err, errDeleted) {
		return notFound(l.ID)
	}
	return err
}

// Read runs a function that only looks at the world.
func (l *Live) Read(ctx context.Context, read func(w *world.World) error) error {
	if err := l.acquire(ctx, l.state); err != nil {
		return err
	}
	defer l.state.release()
	var err error
	if !isClosed(l.deleted) {
		err = read(l.current.Load())
	}
	if isClosed(l.deleted) { // its work may have been cut short
		return notFound(l.ID)
	}
	return err
}

// write is Read for a caller that holds changes. Once a change has begun it is seen through.
func (l *Live) write(change func(w *world.World) error) error {
	return l.Read(context.Background(), func(w *world.World) error {
		l.revision++
		return change(w)
	})
}

// Change runs a function that changes the world, and returns the warnings that arose. Afterwards
// the clock runs if the world's pacing says so.
func (l *Live) Change(ctx context.Context, change func(w *world.World) error) (warnings []string, err error) {
	if err := l.acquire(ctx, l.changes); err != nil {
		return nil, err
	}
	defer l.changes.release()
	err = l.write(func(w *world.World) error {
		defer l.startClock()
		err := change(w)
		notices := w.TakeNotices()
		warnings = notices.All.List()
		return err
	})
	return warnings, err
}

// Summary is a world in brief.
type Summary struct {
	ID   string  `json:"id"`
	Name *string `json:"name"`
	world.Status
	AchievedRate float64 `json:"achieved_rate" doc:"Simulated seconds per real second of late; under rate when the world is overloaded"`
}

// Summarise returns the world in brief. It must be called within Read, Change or Step.
func (l *Live) Summarise(w *world.World) Summary {
	summary := Summary{l.ID, l.Name, w.Status(), l.clock.achievedRate(w)}
	l.seen.Store(&summary)
	return summary
}

func (l *Live) lastSummary() Summary {
	summary := *l.seen.Load()
	summary.ID = l.ID // the first was made before the world had one
	return summary
}
