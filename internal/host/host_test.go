package host

import (
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"worldsim/internal/world"
)

// inVirtualTime runs a test on a clock that only moves while everything sleeps, so that its
// counts are exact on any machine.
func inVirtualTime(t *testing.T, dt float64, test func(t *testing.T, l *Live)) {
	synctest.Test(t, func(t *testing.T) {
		h, config := New(nil), world.DefaultConfig()
		config.DT = dt
		summary, err := h.Add(t.Context(), world.New(config, nil), Naming{}, "")
		if err != nil {
			t.Fatal(err)
		}
		l, _ := h.Find(summary.ID)
		test(t, l)
		_ = h.Close()
		time.Sleep(time.Second)
	})
}

func change(t *testing.T, l *Live, f func(w *world.World)) (summary Summary) {
	if _, err := l.Change(t.Context(), nil, func(w *world.World) error { f(w); summary = l.Summarise(w); return nil }); err != nil {
		t.Fatal(err)
	}
	return summary
}

func after(t *testing.T, l *Live, wait time.Duration) Summary {
	time.Sleep(wait)
	return change(t, l, func(*world.World) {})
}

func enqueue(t *testing.T, l *Live, text string) {
	events, err := world.ParseEvents(text)
	if err != nil {
		t.Fatal(err)
	}
	change(t, l, func(w *world.World) { _, _ = w.Enqueue(events) })
}

func TestClockKeepsTheRateAskedFor(t *testing.T) {
	for _, dt := range []float64{1.0 / 60, 0.001, 0.5} {
		inVirtualTime(t, dt, func(t *testing.T, l *Live) {
			for _, rate := range []float64{1, 16, 0.25, 0, 2} {
				before := change(t, l, func(w *world.World) { w.Pacing.Rate = rate })
				now := after(t, l, 8*time.Second)
				if math.Abs(now.Time-before.Time-8*rate) > dt+0.032*rate || math.Abs(now.AchievedRate-rate) > 0.02*rate {
					t.Errorf("dt %g at rate %g: %g s passed in 8, and it reports %g", dt, rate, now.Time-before.Time, now.AchievedRate)
				}
			}
		})
	}
}

func TestPausedWorldHasNoClock(t *testing.T) {
	inVirtualTime(t, 1.0/60, func(t *testing.T, l *Live) {
		paused := change(t, l, func(w *world.World) { w.Pacing.Paused = true })
		if now := after(t, l, time.Minute); now.Tick != paused.Tick || l.clock.running {
			t.Errorf("a paused world reached tick %d", now.Tick)
		}
		change(t, l, func(w *world.World) { w.Pacing.Paused = false })
		if now := after(t, l, time.Second); now.Tick < 58 || now.Tick > 60 {
			t.Errorf("a second after resuming it is at tick %d", now.Tick)
		}
	})
}

func TestControllerRaisesAnIdleWorldAndTheLogReplays(t *testing.T) {
	inVirtualTime(t, 1.0/60, func(t *testing.T, l *Live) {
		now := after(t, l, 12*time.Second)
		change(t, l, func(w *world.World) {
			log, _ := w.Log()
			replayed, err := world.Replay(w.Config(), log, now.Tick, nil)
			if now.Quality != world.High || !now.AutoQuality || len(log) != 1 || err != nil || replayed.Hash() != now.Hash {
				t.Errorf("the tier is %v, the log %v, the replay %v", now.Quality, log, err)
			}
			l.SetTier(w, world.Low, true)
		})
		if now := after(t, l, 30*time.Second); now.Quality != world.Low {
			t.Errorf("a locked tier became %v", now.Quality)
		}
	})
}

func TestControllerCounts(t *testing.T) {
	var c controller
	tier, growth := world.High, 1.0
	feed := func(n int, ms float64, want world.Tier) {
		t.Helper()
		for range n {
			tier = c.sample(ms, growth, 10, tier)
		}
		if tier != want {
			t.Errorf("after %d samples of %g ms the tier is %d, want %d", n, ms, tier, want)
		}
	}
	feed(59, 11, world.High)
	feed(9, 8, world.High) // in between, the count falls
	feed(9, 11, world.High)
	feed(1, 11, world.Medium)
	feed(600, 11, world.Low)
	feed(599, 5, world.Low)
	feed(1, 11, world.Low) // one slow sample starts the climb again
	feed(599, 5, world.Low)
	feed(1, 5, world.Medium)
	growth = 4.3 // three times the particles would be over the budget
	feed(2000, 5, world.Medium)
	feed(600, 1, world.High)
}

func TestWhatTheClockMeetsGoesToTheEventErrors(t *testing.T) {
	for dt, want := range map[float64]string{0.01: "left out", 10: "was paused"} {
		inVirtualTime(t, dt, func(t *testing.T, l *Live) {
			enqueue(t, l, `[{"type": "spawn_fluid", "center": [0, 0, 0], "radius": 0.1}]`)
			time.Sleep(time.Duration(3 * dt * float64(time.Second)))
			change(t, l, func(w *world.World) {
				if errors := w.EventErrors(); len(errors) != 1 || !strings.Contains(errors[0], want) {
					t.Errorf("dt %g: the event errors are %q, want %q", dt, errors, want)
				}
			})
		})
	}
}

func TestIDsSortByAge(t *testing.T) {
	h := New(nil)
	h.created = 1<<20 - 50 // across the counter's wrap
	var ids []string
	for range 100 {
		ids = append(ids, h.nextID())
	}
	if !slices.IsSorted(ids) || len(slices.Compact(ids)) != 100 {
		t.Errorf("the ids are %v", ids)
	}
}

func TestBatchOfOneBallWorldsFitsIn100MB(t *testing.T) {
	h := New(nil)
	ids, err := h.AddBatch(t.Context(), make([]Seat, 4096), world.DefaultConfig(), "env")
	events, _ := world.ParseEvents(`[{"type": "spawn_sphere", "pos": [0, 0.1, 0], "radius": 0.1}]`)
	for i := 0; i < len(ids) && err == nil; i++ {
		l, _ := h.Find(ids[i])
		err = l.Step(t.Context(), Order{Events: events, Ticks: 2}, func(*world.World, Stepped) {})
	}
	var stats runtime.MemStats
	runtime.GC()
	if runtime.ReadMemStats(&stats); err != nil || stats.HeapAlloc > 40e6 { // the collector may double it
		t.Errorf("the heap is %d bytes; %v", stats.HeapAlloc, err)
	}
	_ = h.Close()
}

func TestNothingGrowsOverTheMemoryLimit(t *testing.T) {
	inVirtualTime(t, 0.01, func(t *testing.T, l *Live) {
		spawn, _ := world.ParseEvents(`[{"type": "spawn_sphere", "pos": [0, 1, 0], "radius": 0.1}]`)
		ignore := func(*world.World, Stepped) {}
		l.host.MaxMemory = 1
		_, _, forking := l.Fork(t.Context(), Naming{}, nil)
		_, storing := l.TakeSnapshot(t.Context())
		for _, err := range []error{forking, storing, l.Step(t.Context(), Order{Events: spawn, Ticks: 1}, ignore)} {
			if err == nil || !strings.Contains(err.Error(), "--max-memory") {
				t.Errorf("got %v", err)
			}
		}
		if err := l.Step(t.Context(), Order{Ticks: 1}, ignore); err != nil {
			t.Errorf("a plain step was refused: %v", err)
		}
	})
}

func TestChaosKillsAndHealsARunningGridAndChangesNoBit(t *testing.T) {
	const start = `[{"type": "reset_grid", "width": 70, "height": 40, "workers": 4}]`
	inVirtualTime(t, 0.1, func(t *testing.T, l *Live) {
		enqueue(t, l, start)
		change(t, l, func(w *world.World) { w.Pacing.Locked = true })
		time.Sleep(time.Second)
		if _, err := l.SetChaos(t.Context(), true, false); err != nil {
			t.Fatal(err)
		}
		var workers []int
		for _, seconds := range []time.Duration{9, 2, 5, 10} {
			workers = append(workers, after(t, l, seconds*time.Second).Config.Systems.Grid.Workers)
		}
		_, _ = l.SetChaos(t.Context(), false, false)
		end := after(t, l, 12*time.Second)
		if workers = append(workers, end.Config.Systems.Grid.Workers); !slices.Equal(workers, []int{4, 3, 4, 3, 4}) {
			t.Errorf("the workers were %v", workers)
		}
		events, _ := world.ParseEvents(start)
		config := end.Config
		config.Systems.Grid = nil
		calm, err := world.Replay(config, []world.Command{{Event: events[0]}}, end.Tick, nil)
		if err != nil || calm.Hash() != end.Hash || end.Tick < 300 {
			t.Errorf("at tick %d the hash is %s, and without chaos %s: %v", end.Tick, end.Hash, calm.Hash(), err)
		}
	})
}
