package host

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"time"

	"worldsim/internal/sim/board"
	"worldsim/internal/world"
)

// Bench is a client's run of a world's board. It gathers what happens, for the client to take.
type Bench struct {
	*Live
	Every uint64 // ticks between samples; 0 takes none
	board.Journal
	// Samples has float64s: the time, and then each signal.
	Samples []byte
	// Pay is called before each tick, and may forbid it.
	Pay func() error

	wiring *board.Wiring // nil until the run begins
	now    uint64        // the tick that it has reached
	width  int           // bytes of a sample
}

// Exchange is some calls of a firmware, and how far they have got.
type Exchange struct {
	Calls []byte // those that are left
	Limit int    // the board's time, ns, at which to stop
	// Idle runs to the limit whether or not the board is ready for a call.
	Idle bool
	// IsDone says that the last call is over, or that Refusal is why the next cannot be made.
	IsDone  bool
	Refusal error
}

// Exchange makes calls and takes the ticks that they last, as one change. It may stop short, so that a reply stays
// small. It calls then before anything else can change the world.
func (b *Bench) Exchange(ctx context.Context, x *Exchange, then func(*world.World, *board.Board)) error {
	const mostTicks, mostBytes = 1000, 4 << 20
	if err := b.enter(ctx, b.changes); err != nil {
		return err
	}
	defer b.changes.release()
	var err error
	ticks := 0
	for isOver := false; err == nil && !isOver; {
		err = b.write(func(w *world.World) error {
			if ticks == 0 {
				if err := cmp.Or(b.checkUndisturbed(w), w.CheckTick(nil)); err != nil {
					return err
				}
				if err := b.beginFor(CallerOf(ctx), w, 1); err != nil {
					return err
				}
			}
			attached, _ := w.Board()
			attached.Journal = &b.Journal
			defer func() { attached.Journal = nil }()
			isOver = b.call(w, attached, x) || ticks == mostTicks || len(b.Edges)+len(b.Entries)+len(b.Samples) > mostBytes || ctx.Err() != nil
			if !isOver {
				ticks++
				return b.tick(w)
			}
			err := b.end(w, nil)
			if err == nil {
				then(w, attached)
			}
			return err
		})
	}
	b.host.ticks.Add(uint64(ticks))
	return b.commit(err)
}

// checkUndisturbed fails if the firmware, whose own state is with the client, no longer fits the world.
func (b *Bench) checkUndisturbed(w *world.World) error {
	switch attached, err := w.Board(); {
	case err != nil || b.wiring == nil:
		return err
	case w.Now() != b.now:
		return fmt.Errorf("the run left the world at tick %d, and it is at %d; do not step, resume or restore it during a run", b.now, w.Now())
	case !attached.Equals(b.wiring):
		return errors.New("the world's board was replaced during the run")
	}
	return nil
}

// call does what it can in this tick, and reports whether the exchange is over.
func (b *Bench) call(w *world.World, attached *board.Board, x *Exchange) bool {
	if b.wiring == nil {
		b.wiring, b.now = attached.Wiring, w.Now()
		b.sample(w)
	}
	if attached.Start >= x.Limit {
		return true
	}
	done, refusal := w.CallBoard(x.Calls)
	x.Calls, x.Refusal = x.Calls[done:], refusal
	x.IsDone = refusal != nil || !x.Idle && len(x.Calls) == 0 && attached.Ready()
	return x.IsDone
}

func (b *Bench) tick(w *world.World) error {
	if err := b.Pay(); err != nil {
		return cmp.Or(b.endOrDrop(w, true), err)
	}
	start := time.Now()
	if failure := w.Tick(); failure != nil {
		return cmp.Or(b.endOrDrop(w, true), failure)
	}
	keepAdjustments(w)
	b.now = w.Now()
	err := b.checkUndisturbed(w)
	if err == nil && b.Every > 0 && b.now%b.Every == 0 && !b.sample(w) {
		err = errors.New("the board's robot was removed during the run")
	}
	if err != nil {
		return cmp.Or(b.endOrDrop(w, true), err)
	}
	return b.note(w, time.Since(start))
}

// sample takes none, and reports false, if the signals are not those of the first.
func (b *Bench) sample(w *world.World) bool {
	before := len(b.Samples)
	add := func(_, _ string, value float64) {
		b.Samples = binary.LittleEndian.AppendUint64(b.Samples, math.Float64bits(value))
	}
	if attached, _ := w.Board(); b.Every > 0 {
		add("", "", float64(attached.Start)/1e9)
		w.BoardSignals(add)
	}
	if b.width = cmp.Or(b.width, len(b.Samples)-before); len(b.Samples) != before+b.width {
		b.Samples = b.Samples[:before]
		return false
	}
	return true
}
