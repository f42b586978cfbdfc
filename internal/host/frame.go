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

	revision uint64
	// JSON returns the frame's encoding, made once however many streams ask.
	JSON func() ([]byte, error) `json:"-"`
}

// FrameStats is the readout of a viewer.
type FrameStats struct {
	Tick    uint64       `json:"tick"`
	Time    float64      `json:"time"`
	TPS     world.Number `json:"tps" doc:"Ticks achieved per real second"`
	TickMS  float64      `json:"tick_ms" doc:"Moving average of the wall time per tick"`
	Bodies  int          `json:"bodies"`
	Fluid   int          `json:"fluid" doc:"All particles, not only those sent"`
	Quality world.Tier   `json:"quality"`
	Auto    bool         `json:"auto"`
	Paused  bool         `json:"paused"`
	Rate    float64      `json:"rate"`
}

// Frame returns the world as it is now. During a very long tick it repeats the last frame once
// a second, so that clients do not take the silence for a dead server.
func (l *Live) Frame(ctx context.Context) (*Frame, error) {
	if l.frame.Load() != nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Second)
		defer cancel()
	}
	err := l.Read(ctx, func(w *world.World) error {
		if last := l.frame.Load(); last == nil || last.revision != l.revision {
			l.frame.Store(l.newFrame(w))
		}
		return nil
	})
	if last := l.frame.Load(); last != nil && (err == nil || errors.Is(err, context.DeadlineExceeded)) {
		return last, nil
	}
	return nil, err
}

func (l *Live) newFrame(w *world.World) *Frame {
	f := &Frame{T: "frame", Picture: w.Picture(), revision: l.revision}
	f.Stats = FrameStats{
		Tick: f.Tick, Time: f.Time, TPS: world.Number(l.clock.achievedRate(w) / w.DT()), TickMS: l.clock.tickMS,
		Bodies: len(w.Bodies()), Fluid: len(w.Particles()),
		Quality: w.Tier(), Auto: !w.Pacing.Locked, Paused: w.Pacing.Paused, Rate: w.Pacing.Rate,
	}
	f.JSON = sync.OnceValues(func() ([]byte, error) { return json.Marshal(f) })
	return f
}
