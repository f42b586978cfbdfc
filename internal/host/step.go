package host

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"worldsim/internal/format/input"
	"worldsim/internal/world"
)

// Stepped is what came of a step.
type Stepped struct {
	Created  []uint64 `json:"created,omitempty"` // per event, the id of what it created, or 0
	Warnings []string `json:"warnings,omitempty"`
	TickMS   float64  `json:"tick_ms"` // mean wall time
}

// stepping is a step that is under way.
type stepping struct {
	*Live
	caller       *Caller
	events       world.Events
	ticks, taken int
	busy         time.Duration
	out          Stepped
}

// Step queues events, takes exactly that many ticks, and calls then before anything else can change
// the world. A step that is refused, that cannot be stored, or whose caller leaves, changes nothing.
func (l *Live) Step(ctx context.Context, events world.Events, ticks int, then func(*world.World, Stepped)) error {
	if err := l.acquire(ctx, l.changes); err != nil {
		return err
	}
	defer l.changes.release()
	s := stepping{Live: l, caller: callerOf(ctx), events: events, ticks: ticks}
	if receipt, err := l.answerAgain(s.caller, &s.out); receipt != nil {
		if err != nil {
			return err
		}
		_, err = l.ReadAt(ctx, &receipt.Until, func(w *world.World) error { then(w, s.out); return nil })
		return input.Prefix("the step was taken before, and its reply cannot be given again: ", err)
	}
	var err error
	for err == nil && s.taken < ticks {
		err = l.write(func(w *world.World) error {
			if err := s.advance(ctx, w); err != nil || s.taken < ticks {
				return err
			}
			s.out.finish(w, s.busy/time.Duration(ticks))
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
	err := w.CheckTick(s.events)
	if err == nil && s.caller.hasLeft(ctx) {
		err = ctx.Err()
	}
	if err == nil && w.Grows(s.events) {
		err = s.host.CheckMemory()
	}
	if err == nil {
		err = s.begin(w, s.caller.Origin, s.ticks)
	}
	if err != nil {
		return err
	}
	if s.out.Created, err = s.enqueue(s.caller, w, s.events); err != nil {
		s.journal.Drop()
	}
	return err
}

// advance takes one tick. If that fails, the change is over.
func (s *stepping) advance(ctx context.Context, w *world.World) error {
	if s.taken == 0 {
		if err := s.start(ctx, w); err != nil {
			return err
		}
	}
	start := time.Now()
	wasCutShort, failure := tickUnless(ctx, w)
	cost := time.Since(start)
	if wasCutShort || s.taken+1 < s.ticks && s.caller.hasLeft(ctx) {
		return s.undoOn(ctx.Err())
	}
	if failure == nil {
		s.taken, s.busy = s.taken+1, s.busy+cost
		return s.note(w, cost)
	}
	if keepAdjustments(w); s.taken > 0 {
		failure = input.Prefix(fmt.Sprintf("after %d of %d ticks: ", s.taken, s.ticks), failure)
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

func (s *Stepped) finish(w *world.World, perTick time.Duration) {
	notices := w.TakeNotices()
	s.Warnings, s.TickMS = notices.All.List(), perTick.Seconds()*1000
	slices.Sort(notices.Uncreated)
	for i, id := range s.Created {
		if _, failed := slices.BinarySearch(notices.Uncreated, id); failed {
			s.Created[i] = 0
		}
	}
}

// keepAdjustments puts warnings that no reply will carry among the event errors.
func keepAdjustments(w *world.World) {
	notices := w.TakeNotices()
	w.RecordErrors(notices.Adjustments.List()...)
}
