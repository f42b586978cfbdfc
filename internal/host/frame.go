package host

import (
	"context"
	"encoding/json"
	"errors"
	"sync"
	"time"

	"worldsim/internal/world"
)

// Frame is one message of a stream. All the streams of a world share it.
type Frame struct {
	T string `json:"t" enum:"frame"`
	world.Picture
	Stats FrameStats `json:"stats"`

	Revision uint64 `json:"-"` // differs once the world has changed
	// JSON returns the frame's encoding, made once however many streams ask.
	JSON func() ([]byte, error) `json:"-"`
}

// FrameStats is the readout of a viewer.
type FrameStats struct {
	Tick         uint64       `json:"tick"`
	Time         float64      `json:"time"`
	TPS          world.Number `json:"tps" doc:"Ticks achieved per real second"`
	TickMS       float64      `json:"tick_ms" doc:"Moving average of the wall time per tick"`
	Bodies       int          `json:"bodies"`
	Fluid        int          `json:"fluid" doc:"All particles, not only those sent"`
	Quality      world.Tier   `json:"quality"`
	Auto         bool         `json:"auto"`
	Paused       bool         `json:"paused"`
	Rate         float64      `json:"rate"`
	EarliestTick uint64       `json:"earliest_tick" doc:"The first that at_tick can reopen"`
	Stalled      string       `json:"stalled,omitempty" doc:"Why a running world waits"`
	Chaos        bool         `json:"chaos,omitempty" doc:"The grid's workers are being killed and healed"`
}

// SheetFrame is one message of a binary stream.
type SheetFrame struct {
	*world.Sheet
	Stats FrameStats `json:"stats"`

	Revision uint64 `json:"-"` // differs once the world has changed
	options  world.SheetOptions
}

// readBriefly is Read that, if the caller has an older frame to repeat, gives up after a second.
// Clients then do not take a very long tick for a dead server.
func (l *Live) readBriefly(ctx context.Context, canRepeat bool, read func(w *world.World)) error {
	if canRepeat {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Second)
		defer cancel()
	}
	err := l.Read(ctx, func(w *world.World) error { read(w); return nil })
	if canRepeat && errors.Is(err, context.DeadlineExceeded) {
		return nil
	}
	return err
}

// Frame returns the world as it is now.
func (l *Live) Frame(ctx context.Context) (*Frame, error) {
	err := l.readBriefly(ctx, l.frame.Load() != nil, func(w *world.World) {
		if last := l.frame.Load(); last == nil || last.Revision != l.revision {
			f := &Frame{T: "frame", Picture: w.Picture(), Stats: l.stats(w), Revision: l.revision}
			f.JSON = sync.OnceValues(func() ([]byte, error) { return json.Marshal(f) })
			l.frame.Store(f)
		}
	})
	return l.frame.Load(), err
}

// SheetFrame returns the world as it is now, or nil if the caller has seen that revision. 0 is none.
func (l *Live) SheetFrame(ctx context.Context, options world.SheetOptions, seen uint64) (frame *SheetFrame, err error) {
	err = l.readBriefly(ctx, seen != 0, func(w *world.World) {
		if seen == l.revision {
			return
		}
		if l.sheet == nil || l.sheet.Revision != l.revision || l.sheet.options != options {
			l.sheet = l.SheetOf(w, options)
		}
		frame = l.sheet
	})
	return frame, err
}

// SheetOf returns a frame of the world or its past. It must be called within Read.
func (l *Live) SheetOf(w *world.World, options world.SheetOptions) *SheetFrame {
	return &SheetFrame{w.Sheet(options), l.stats(w), l.revision, options}
}

func (l *Live) stats(w *world.World) FrameStats {
	tick, time := w.Clock()
	return FrameStats{
		Tick: tick, Time: time, TPS: world.Number(l.clock.achievedRate(w) / w.DT()), TickMS: l.clock.tickMS,
		Bodies: len(w.Bodies()), Fluid: len(w.Particles()),
		Quality: w.Tier(), Auto: !w.Pacing.Locked, Paused: w.Pacing.Paused, Rate: w.Pacing.Rate, EarliestTick: l.journal.Earliest(), Stalled: l.clock.stalled,
		Chaos: l.endChaos != nil,
	}
}
