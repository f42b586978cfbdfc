package host

import (
	"context"
	"fmt"
	"math"
	"time"

	"worldsim/internal/store"
	"worldsim/internal/world"
)

// WakeEvery is how often a running world is given time, and a stream a frame.
const WakeEvery = 16 * time.Millisecond

const (
	// longestCredit keeps a world from racing to make up for a stall.
	longestCredit = 50 * time.Millisecond
	// longestBacklog, in real seconds, is how far an overloaded world may owe before it just runs slow.
	longestBacklog = 0.2
	// rateWindow is the time over which the achieved rate is measured.
	rateWindow = 500 * time.Millisecond
	// newSampleWeight smooths the reported time per tick.
	newSampleWeight = 0.08
	// logEvery is how often a running world logs its tick, and so about what a crash can cost it.
	logEvery = 500 * time.Millisecond
	// retryAfter is how long a world waits when its ticks cannot be stored.
	retryAfter = time.Second
)

// clock is the real-time side of one world. It decides when ticks happen and nothing else.
type clock struct {
	running    bool // its goroutine is alive
	isUnlogged bool // it has taken ticks since its last record
	stalled    string
	quality    controller
	tickMS     float64

	windowStart time.Time
	windowTime  float64 // simulated seconds since then
	achieved    float64
}

func shouldRun(w *world.World) bool {
	return !w.Pacing.Paused && w.Pacing.Rate > 0 && !w.Halted() && !w.IsClientStepped()
}

func (c *clock) achievedRate(w *world.World) float64 {
	switch {
	case !shouldRun(w) || c.stalled != "":
		return 0
	case !c.running:
		return w.Pacing.Rate // nothing is measured yet
	}
	return c.achieved
}

// startClock gives a running world a goroutine. A paused world has none, and costs no time.
func (l *Live) startClock() {
	if w := l.current.Load(); shouldRun(w) && !l.clock.running {
		l.clock.running, l.clock.achieved = true, w.Pacing.Rate
		l.clock.windowStart, l.clock.windowTime = time.Now(), -min(w.Pacing.Backlog, w.DT())
		go l.keepTime()
	}
}

func (l *Live) keepTime() {
	wakes := time.NewTicker(WakeEvery)
	defer wakes.Stop()
	logged := time.Now()
	for last, running := logged, true; running; {
		<-wakes.C
		if l.acquire(context.Background(), l.changes) != nil {
			return
		}
		now := time.Now()
		mustLog := now.Sub(logged) >= logEvery
		if mustLog {
			logged = now
		}
		failure := l.commit(l.wake(min(now.Sub(last), longestCredit), mustLog))
		running, last = l.afterWake(failure), now
		if l.changes.release(); failure != nil && running {
			time.Sleep(retryAfter)
		}
		if l.host.Yield != nil {
			l.host.Yield()
		}
	}
}

// wake takes the ticks that are owed, but stops after one period so that requests get their turn.
// Those that a grid has worked out ahead get a period of their own, since a request could make it do them again.
func (l *Live) wake(credit time.Duration, mustLog bool) (err error) {
	start, ticks := time.Now(), 0
	var busy time.Duration
	var lookedAhead time.Time
	for more, isFirst := true, true; more && err == nil; isFirst = false {
		err = l.write(func(w *world.World) error {
			p, dt := &w.Pacing, w.DT()
			if isFirst {
				if more = shouldRun(w); !more {
					return nil
				}
				if err := l.checkRoomForHistory(w); err != nil {
					return err
				}
				if err := l.begin(w, store.Origin{Action: store.Ran}, 0); err != nil {
					return err
				}
				p.Backlog = min(p.Backlog+credit.Seconds()*p.Rate, longestBacklog*p.Rate+dt)
			}
			if p.Backlog >= dt {
				w.ExpectTicks(ticksOwed(w))
				began, wasAhead := time.Now(), w.IsAhead()
				tickUnattended(w)
				cost := time.Since(began)
				if !wasAhead && w.IsAhead() {
					lookedAhead = began.Add(cost)
				}
				p.Backlog, busy, ticks = p.Backlog-dt, busy+cost, ticks+1
				if err := l.note(w, cost); err != nil {
					return err
				}
			}
			hasTime := time.Since(start) < WakeEvery || w.IsAhead() && time.Since(lookedAhead) < WakeEvery
			if more = shouldRun(w) && p.Backlog >= dt && hasTime; more {
				return nil
			}
			l.clock.record(w, ticks, busy)
			isUnlogged := l.clock.isUnlogged || ticks > 0
			err := l.endOrDrop(w, mustLog && isUnlogged && l.journal.Durable())
			l.clock.isUnlogged = isUnlogged && !l.unsynced
			return err
		})
	}
	l.host.ticks.Add(uint64(ticks))
	return err
}

// ticksOwed returns how many the backlog pays for, up to the tick at which the world pauses.
func ticksOwed(w *world.World) int {
	owed := uint64(min(w.Pacing.Backlog/w.DT(), math.MaxInt32))
	if w.Pacing.Until > w.Now() {
		owed = min(owed, w.Pacing.Until-w.Now())
	}
	return int(owed)
}

// afterWake reports whether the world still runs.
func (l *Live) afterWake(failure error) (running bool) {
	if l.acquire(context.Background(), l.state) != nil {
		return false
	}
	defer l.state.release()
	stalled := ""
	if running = shouldRun(l.current.Load()); failure != nil && running {
		stalled = failure.Error()
	}
	if l.clock.running = running; stalled != l.clock.stalled {
		l.clock.stalled, l.revision = stalled, l.revision+1
	}
	return running
}

// tickUnattended has no reply to report in, so it uses the event errors.
func tickUnattended(w *world.World) {
	if err := w.Tick(); err != nil && !w.Halted() {
		tick, _ := w.Clock()
		w.RecordErrors(fmt.Sprintf("tick %d: the world was paused: %v", tick, err))
		w.Pacing.Paused = true
	}
	keepAdjustments(w)
}

func (c *clock) record(w *world.World, ticks int, busy time.Duration) {
	c.windowTime += float64(ticks) * w.DT()
	if elapsed := time.Since(c.windowStart); elapsed >= rateWindow && ticks > 0 {
		begun := min(w.Pacing.Backlog, w.DT()) // counting whole ticks alone would make the rate jump about
		c.achieved = (c.windowTime + begun) / elapsed.Seconds()
		c.windowStart, c.windowTime = time.Now(), -begun
	}
	if ticks == 0 {
		return
	}
	sample := busy.Seconds() * 1000 / float64(ticks)
	c.tickMS += newSampleWeight * (sample - c.tickMS)
	if w.Pacing.Locked {
		return
	}
	if tier := c.quality.sample(sample, w.CostAt(min(w.Tier()+1, world.High)), w.Pacing.BudgetMS, w.Tier()); tier != w.Tier() {
		w.SetTier(tier, false)
	}
}
