package host

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"worldsim/internal/format/input"
	"worldsim/internal/world"
)

// Stepped is what came of a step.
type Stepped struct {
	Created  []uint64 `json:"created,omitempty"` // per event, the id of what it created, or 0
	Applied  uint64   `json:"applied,omitempty"` // commands
	Warnings []string `json:"warnings,omitempty"`
	TickMS   float64  `json:"tick_ms"` // mean wall time
}

// Order is a step that is asked for.
type Order struct {
	Events world.Events
	Ticks  int
	// Atomic undoes the whole step if a tick fails, so that the world does not halt.
	Atomic bool
	// Hash, if it is set, is what a stage gave, and Outputs are for the first tick. It needs Atomic.
	Hash    string
	Outputs []world.Output
	// IfHash, if it is set, refuses the step unless the world has that hash.
	IfHash string
}

// stepping is a step that is under way.
type stepping struct {
	*Live
	caller *Caller
	Order
	taken  int
	logged uint64 // commands, before the step
	busy   time.Duration
	out    Stepped
}

// Step queues events, takes exactly that many ticks, and calls then before anything else can change
// the world. A step that is refused, that cannot be stored, or whose caller leaves, changes nothing.
func (l *Live) Step(ctx context.Context, order Order, then func(*world.World, Stepped)) error {
	if err := l.enter(ctx, l.changes); err != nil {
		return err
	}
	defer l.changes.release()
	s := stepping{Live: l, caller: CallerOf(ctx), Order: order}
	if receipt, err := l.answerAgain(s.caller, &s.out); receipt != nil {
		if err != nil {
			return err
		}
		_, err = l.ReadAt(ctx, &receipt.Until, func(w *world.World) error { then(w, s.out); return nil })
		return input.Prefix("the step was taken before, and its reply cannot be given again: ", err)
	}
	var err error
	for err == nil && s.taken < s.Ticks {
		err = l.write(func(w *world.World) error {
			if err := s.advance(ctx, w); err != nil || s.taken < s.Ticks {
				return err
			}
			s.finish(w)
			err := l.end(w, &s.out)
			if err == nil {
				then(w, s.out)
			}
			return err
		})
	}
	l.host.ticks.Add(uint64(s.taken))
	return l.commit(err)
}

func (s *stepping) start(ctx context.Context, w *world.World) error {
	err := w.CheckTick(s.Events)
	if err == nil && s.IfHash != "" && s.IfHash != w.Hash() {
		err = input.Errorf(world.Moved, "if_hash is %q, and the world has moved on to %s; read it again", input.Shorten(s.IfHash), w.Hash())
	}
	if err == nil && s.caller.hasLeft(ctx) {
		err = ctx.Err()
	}
	if err == nil && w.Grows(s.Events) {
		err = s.host.CheckMemory()
	}
	if err == nil {
		err = s.beginFor(s.caller, w, s.Ticks)
	}
	if err != nil {
		return err
	}
	s.logged = w.Logged()
	if s.out.Created, err = s.admit(s.caller, w, s.Events, w.Enqueue); err != nil {
		s.journal.Drop()
		return err
	}
	if s.Hash == "" {
		return nil
	}
	return s.undoOn(w.AsUndone(w.Supply(s.Hash, s.Outputs)))
}

// advance takes one tick. If that fails, the change is over.
func (s *stepping) advance(ctx context.Context, w *world.World) error {
	if s.taken == 0 {
		if err := s.start(ctx, w); err != nil {
			return err
		}
	}
	w.ExpectTicks(s.Ticks - s.taken)
	start := time.Now()
	wasCutShort, failure := tickUnless(ctx, w)
	cost := time.Since(start)
	if wasCutShort || s.taken+1 < s.Ticks && s.caller.hasLeft(ctx) {
		return s.undoOn(ctx.Err())
	}
	if failure == nil {
		s.taken, s.busy = s.taken+1, s.busy+cost
		return s.note(w, cost)
	}
	if s.Atomic {
		return s.undoOn(w.AsUndone(failure))
	}
	if keepAdjustments(w); s.taken > 0 {
		failure = input.Prefix(fmt.Sprintf("after %d of %d ticks: ", s.taken, s.Ticks), failure)
	}
	return cmp.Or(s.endOrDrop(w, s.taken > 0), failure)
}

// tickUnless abandons the tick of a large world when ctx ends, which leaves that world unusable.
func tickUnless(ctx context.Context, w *world.World) (wasCutShort bool, err error) {
	const large = 8 << 20 // bytes
	if w.Footprint() < large {
		return false, w.Tick()
	}
	stop := context.AfterFunc(ctx, w.Abandon)
	err = w.Tick()
	return !stop(), err
}

func (s *stepping) finish(w *world.World) {
	notices, failed := w.TakeNotices(), map[world.Event]bool{}
	s.out.Warnings, s.out.Applied, s.out.TickMS = notices.All.List(), w.Logged()-s.logged, s.busy.Seconds()*1000/float64(s.Ticks)
	for _, event := range notices.Uncreated {
		failed[event] = true
	}
	for i, event := range s.Events {
		if failed[event] {
			s.out.Created[i] = 0
		}
	}
}

// keepAdjustments puts warnings that no reply will carry among the event errors.
func keepAdjustments(w *world.World) {
	notices := w.TakeNotices()
	w.RecordErrors(notices.Adjustments.List()...)
}
