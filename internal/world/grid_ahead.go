package world

import (
	"math"
	"slices"
)

// ExpectTicks says that n ticks are about to be taken, so that a grid can send its strips to other
// nodes for many generations at once. It is cheap enough to call before each tick, and changes no result.
func (w *World) ExpectTicks(n int) {
	if w.grid != nil {
		w.grid.ExpectUntil(w.tick + uint64(max(n, 0)))
	}
}

// IsAhead reports whether the grid's next generation is among some that are already worked out.
func (w *World) IsAhead() bool { return w.grid != nil && w.grid.IsAhead() }

func (w *World) stepGrid() error {
	if w.grid.MayLookAhead(w.run.Pool, w.tick) {
		w.grid.LookAhead(&w.run, w.tick, w.nextUseOfGrid())
	}
	return w.grid.Step(&w.run, w.tick)
}

// nextUseOfGrid returns the first later tick at which the cells are known to be read, or may be written.
func (w *World) nextUseOfGrid() uint64 {
	tick := uint64(math.MaxUint64)
	if len(w.queue.waiting) > 0 {
		tick = max(w.queue.soonest, w.tick+1)
	}
	if h := w.config.History; h != nil && (slices.Contains(h.Tables, "census") || slices.Contains(h.Tables, "grid")) {
		tick = min(tick, (w.tick/h.Every+1)*h.Every)
	}
	return tick
}
