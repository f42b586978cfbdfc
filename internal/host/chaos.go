package host

import (
	"context"
	"log/slog"
	"math/rand/v2"
	"time"

	"worldsim/internal/format/input"
	"worldsim/internal/store"
	"worldsim/internal/world"
)

// Chaos waits so long before it kills a worker, and half that before it heals. They are gridlife's times.
const chaosWait = 10 * time.Second

// Crew is a grid's workers after a change.
type Crew struct {
	Workers int    `json:"workers"`
	Killed  *int   `json:"killed,omitempty" doc:"The worker that was lost"`
	Tick    uint64 `json:"tick"`
	Hash    string `json:"hash"`
	Chaos   bool   `json:"chaos"`
}

// KillWorker wipes the strip of one of the grid's workers, or of any if that is nil, and shares the grid among the rest. The
// strip is rebuilt from the last checkpoint and the log, unless it is to leave a scar of zeros.
func (l *Live) KillWorker(ctx context.Context, worker *int, leavesScar bool) (crew Crew, err error) {
	var rebuilt *world.World
	rebuild := func() error {
		if leavesScar {
			return nil
		}
		return l.WithView(ctx, nil, func(v *store.View) (err error) { rebuilt, err = v.Rebuild(ctx); return err })
	}
	_, err = l.prepareAndChange(ctx, &crew, rebuild, func(w *world.World) error {
		g := w.Grid()
		switch {
		case g == nil:
			return world.ErrNoGrid
		case g.Workers() == 1:
			return input.Errorf("bad_request", "the grid has 1 worker, and the last cannot be killed; heal first")
		case worker == nil:
			worker = new(rand.IntN(g.Workers()))
		case *worker >= g.Workers():
			return input.Errorf("bad_request", "worker is %d; it must be from 0 to %d", *worker, g.Workers()-1)
		}
		var scar *[2]int
		if first, rows := g.StripAt(*worker); leavesScar {
			scar = &[2]int{first, rows}
		} else if err := w.LoseStrip(*worker, rebuilt); err != nil {
			return spoiling{err}
		}
		crew.Killed = worker
		return l.resplit(w, g.Workers()-1, scar, &crew)
	})
	return crew, err
}

// HealWorker shares the grid among one more.
func (l *Live) HealWorker(ctx context.Context) (crew Crew, err error) {
	_, err = l.Change(ctx, &crew, func(w *world.World) error {
		switch g := w.Grid(); {
		case g == nil:
			return world.ErrNoGrid
		case g.Workers() == g.MostWorkers():
			return input.Errorf("bad_request", "the grid has %d workers, which is the most for a height of %d and a halo of %d", g.Workers(), g.Height, g.Halo)
		default:
			return l.resplit(w, g.Workers()+1, nil, &crew)
		}
	})
	return crew, err
}

func (l *Live) resplit(w *world.World, workers int, scar *[2]int, crew *Crew) error {
	_, hasBegun, err := w.Apply(world.Events{world.GridWorkers(workers, scar)})
	if err != nil && hasBegun {
		return spoiling{err}
	}
	l.report(w, crew)
	return err
}

func (l *Live) report(w *world.World, crew *Crew) {
	crew.Workers, crew.Tick, crew.Hash, crew.Chaos = w.Grid().Workers(), w.Now(), w.Hash(), l.endChaos != nil
}

// SetChaos starts or stops killing and healing workers in turn. It does not outlast the process.
func (l *Live) SetChaos(ctx context.Context, isOn, leavesScars bool) (crew Crew, err error) {
	_, err = l.Change(ctx, &crew, func(w *world.World) error {
		if w.Grid() == nil {
			return world.ErrNoGrid
		}
		if l.endChaos != nil {
			l.endChaos()
		}
		if l.endChaos = nil; isOn {
			var chaos context.Context
			chaos, l.endChaos = context.WithCancel(WithCaller(l.host.life, &Caller{Origin: store.Origin{Actor: CallerOf(ctx).Actor, Action: "chaos"}}))
			go l.wreak(chaos, leavesScars)
		}
		l.report(w, &crew)
		return nil
	})
	return crew, err
}

// wreak heals what it has killed even when it is stopped, so that the grid ends with the workers that it had.
func (l *Live) wreak(ctx context.Context, leavesScars bool) {
	wait := func(d time.Duration) bool {
		select {
		case <-time.After(d):
			return true
		case <-ctx.Done():
		case <-l.deleted:
		}
		return false
	}
	for wait(chaosWait) {
		_, err := l.KillWorker(ctx, nil, leavesScars)
		if err == nil {
			wait(chaosWait / 2)
			_, err = l.HealWorker(WithCaller(l.host.life, CallerOf(ctx)))
		}
		if err != nil {
			slog.Debug("chaos missed a turn", "world", l.ID, "error", err)
		}
	}
}
