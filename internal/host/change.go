package host

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"time"

	"worldsim/internal/format/input"
	"worldsim/internal/store"
	"worldsim/internal/world"
)

// A change holds the changes lock throughout. It calls begin, note and end with the state lock
// too, and then commit without it, so that readers do not wait for the disk. In a cluster they do
// wait, or they could see a change that the next owner never has.

// write is Read for a caller that holds changes.
func (l *Live) write(change func(w *world.World) error) error {
	if err := l.acquire(context.Background(), l.state); err != nil {
		return err
	}
	defer l.state.release()
	l.revision++
	err := change(l.current.Load())
	if l.host.cluster != nil && l.unsynced {
		return cmp.Or(l.syncInCluster(), err)
	}
	if isClosed(l.deleted) { // its work may have been cut short
		return l.gone()
	}
	return err
}

func (l *Live) syncInCluster() error {
	if l.unsynced = false; isClosed(l.deleted) {
		return l.gone()
	}
	failure := l.journal.Sync()
	switch {
	case failure == nil && !l.journal.Durable() && l.host.lease() != nil: // it has no log to fence it
		return InDoubt("the node lost its lease")
	case failure == nil:
	case l.journal.IsFenced():
		l.Evict()
	default:
		defer l.startClock()
		return l.undoOn(failure)
	}
	return failure
}

// beginFor is begin for a change that a client asks for.
func (l *Live) beginFor(caller *Caller, w *world.World, ticks int) error {
	switch s := &l.journal.Standing; {
	case s.Archived:
		return input.Errorf(Archived, "world %q is archived; it can be read, forked and deleted", l.ID)
	case s.Writer != "" && caller.Writer != "" && caller.Writer != s.Writer && caller.Action != Claim:
		return input.Errorf(LockedOut, "world %q has been claimed by another writer; claim it back to change it", l.ID)
	}
	err := l.begin(w, caller.Origin, ticks)
	if err == nil && caller.Note != "" {
		l.journal.Describe("note", caller.Note)
	}
	return err
}

func (l *Live) begin(w *world.World, origin store.Origin, ticks int) error {
	if ticks > 0 {
		if err := l.checkRoomForHistory(w); err != nil {
			return err
		}
	}
	return l.journal.Begin(w, origin, ticks)
}

func (l *Live) checkRoomForHistory(w *world.World) error {
	if w.History() == nil || l.journal.Durable() {
		return nil
	}
	return l.host.CheckMemory()
}

// note takes in a tick. If that fails, the whole change has been undone.
func (l *Live) note(w *world.World, cost time.Duration) error {
	l.host.busy.Add(int64(cost))
	err := l.journal.Note(w, cost)
	if err == nil && w.Now()%16 == 0 {
		err = l.checkRoomForHistory(w)
	}
	return l.undoOn(err)
}

// end makes the change's record. If that fails, the change has been undone.
func (l *Live) end(w *world.World, result any) error {
	err := l.journal.Note(w, 0)
	if err == nil {
		err = l.journal.End(w, result)
	}
	l.unsynced = err == nil
	return l.undoOn(err)
}

// endOrDrop makes a record only if the change did more than take ticks, or if it must.
func (l *Live) endOrDrop(w *world.World, must bool) error {
	if err := l.undoOn(l.journal.Note(w, 0)); err != nil {
		return err
	}
	if must || l.journal.IsEventful(w) {
		return l.end(w, nil)
	}
	l.journal.Drop()
	return nil
}

// undoOn puts the world back as it was at begin, if there is a cause.
func (l *Live) undoOn(cause error) error {
	if cause == nil || isClosed(l.deleted) {
		return cause
	}
	w, err := l.journal.Undo(l.current.Load())
	if l.current.Store(w); err != nil {
		l.markDamaged(err)
	}
	return cause
}

// commit returns outcome once the record that end made, if any, is stored.
func (l *Live) commit(outcome error) error {
	if !l.unsynced {
		return outcome
	}
	l.unsynced = false
	if failure := l.journal.Sync(); failure != nil {
		return l.write(func(*world.World) error {
			defer l.startClock()
			return l.undoOn(failure)
		})
	}
	return outcome
}

// answerAgain reports whether the caller's request has been applied before, and then fills result as it was.
func (l *Live) answerAgain(caller *Caller, result any) (receipt *store.Record, err error) {
	if receipt, err = l.journal.Receipt(caller.Origin); receipt != nil && err == nil {
		err = json.Unmarshal(receipt.Result, result)
	}
	return receipt, err
}

// changed is what a receipt keeps of a change.
type changed struct {
	Result   any      `json:"result"`
	Warnings []string `json:"warnings,omitempty"`
}

// Change runs a function that changes the world and fills result, which is a pointer or nil. It
// returns the warnings that arose, once the change is stored. A request that repeats an
// idempotency key gets the same result, and the function is not run.
func (l *Live) Change(ctx context.Context, result any, change func(w *world.World) error) (warnings []string, err error) {
	return l.prepareAndChange(ctx, result, nil, change)
}

// prepareAndChange first runs prepare, during which the world can be read and does not change.
func (l *Live) prepareAndChange(ctx context.Context, result any, prepare func() error, change func(w *world.World) error) ([]string, error) {
	if err := l.enter(ctx, l.changes); err != nil {
		return nil, err
	}
	defer l.changes.release()
	caller, out := CallerOf(ctx), changed{Result: result}
	if receipt, err := l.answerAgain(caller, &out); receipt != nil {
		return out.Warnings, err
	}
	if prepare != nil {
		if err := prepare(); err != nil {
			return nil, err
		}
	}
	err := l.commit(l.write(func(w *world.World) error {
		if err := l.beginFor(caller, w, 0); err != nil {
			return err
		}
		defer l.startClock()
		since, refusal := w.Now(), change(w)
		if spoilt, ok := errors.AsType[spoiling](refusal); ok {
			return l.undoOn(spoilt.error)
		}
		w = l.current.Load() // a restore replaces it
		notices := w.TakeNotices()
		if out.Warnings = notices.All.List(); refusal != nil {
			l.journal.Undescribe("note")
			return cmp.Or(l.endOrDrop(w, w.Now() != since), refusal)
		}
		return l.end(w, out)
	}))
	return out.Warnings, err
}

// Enqueue queues events, and returns for each the id of what it will create, or 0.
func (l *Live) Enqueue(ctx context.Context, events world.Events) (ids []uint64, err error) {
	_, err = l.Change(ctx, &ids, func(w *world.World) (err error) {
		ids, err = l.admit(CallerOf(ctx), w, events, w.Enqueue)
		return err
	})
	return ids, err
}

// spoiling is the failure of a change that has gone half way, and must be undone.
type spoiling struct{ error }

// Apply is Enqueue for events that apply at once, all or none.
func (l *Live) Apply(ctx context.Context, events world.Events) (ids []uint64, warnings []string, err error) {
	warnings, err = l.Change(ctx, &ids, func(w *world.World) (err error) {
		if w.Grows(events) {
			if err := l.host.CheckMemory(); err != nil {
				return err
			}
		}
		ids, err = l.admit(CallerOf(ctx), w, events, func(events world.Events) ([]uint64, error) {
			ids, hasBegun, err := w.Apply(events)
			if err != nil && hasBegun {
				return nil, spoiling{err}
			}
			return ids, err
		})
		return err
	})
	return ids, warnings, err
}

// Claim is the action that makes a caller a world's writer.
const Claim = "claim"

// Standing and Stand must be called within Change; Standing within Read too.
func (l *Live) Standing() store.Standing { return l.journal.Standing }

// Stand replaces the standing.
func (l *Live) Stand(s store.Standing) { l.journal.Stand(s) }

// checkpoint leaves a restart nothing to replay. The caller holds changes.
func (l *Live) checkpoint() error {
	return l.commit(l.write(func(w *world.World) error {
		if l.journal.IsCheckpointed(w) {
			return nil
		}
		if err := l.begin(w, store.Origin{Action: store.Ran}, 0); err != nil {
			return err
		}
		l.journal.Checkpoint()
		return l.end(w, nil)
	}))
}

func isCancellation(err error) bool {
	return errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
}
