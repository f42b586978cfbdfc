package host

import (
	"math"
	"sync"
	"time"
)

// gauge turns the time that ticks have taken into a share.
type gauge struct {
	sync.Mutex
	since time.Time
	spent int64
	share float64
}

// CountBusy adds the time since a start to the load.
func (h *Host) CountBusy(start time.Time) { h.busy.Add(int64(time.Since(start))) }

// Load returns the share of the threads' time that ticks took since it was last measured, a second or more ago.
func (h *Host) Load() float64 {
	const steps = 100 // so that noise does not decide between idle nodes
	g := &h.gauge
	g.Lock()
	defer g.Unlock()
	if elapsed, spent := time.Since(g.since), h.busy.Load(); elapsed >= time.Second {
		share := float64(spent-g.spent) / float64(elapsed) / float64(h.Pool.Threads())
		g.since, g.spent, g.share = time.Now(), spent, math.Floor(min(share, 1)*steps)/steps
	}
	return g.share
}
