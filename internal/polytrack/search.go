package polytrack

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"worldsim/internal/num"
)

// Round is how many attempts are made on one recording before the best is kept. It is fixed, so that the number of workers changes no result.
const Round = 16

// Grace is how many frames a recording is played for after its last change of keys.
const Grace = 60_000

// Search makes a recording faster. Each attempt changes its inputs in one place, and is driven from the snapshot before that.
type Search struct {
	// Best ends on its finish frame. With Seed, From and Attempts, it is all that decides what comes next.
	Best     Recording
	Seed     uint64
	From     int // the first step that may change; a negative one counts back from the finish
	Attempts int

	workers []*Worker
	car     Car
	gap     int         // frames between snapshots
	marks   []*Snapshot // of Best
	passed  []int       // how many checkpoints Best has passed at each step
}

// Start plays Best, which must finish, and readies some workers.
func (s *Search) Start(ctx context.Context, e *Engine, c *Course, workers int) error {
	const leastGap, mostMarks = 250, 256
	for range workers {
		w, err := e.NewWorker()
		if err != nil {
			return err
		}
		s.workers = append(s.workers, w)
	}
	w := s.workers[0]
	last, err := w.Play(ctx, c, s.Best, min(len(s.Best)+Grace, MaxFrames), nil)
	switch {
	case err != nil:
		return err
	case !last.Finished:
		return fmt.Errorf("the recording has passed %d of %d checkpoints at frame %d; a search needs one that finishes", last.NextCheckpoint, c.Checkpoints(), last.Frame)
	case s.From >= last.Frame:
		return fmt.Errorf("the search is from frame %d; that must be before the finish, at %d", s.From, last.Frame)
	}
	s.Best, s.gap = s.Best.through(last.Frame), max(leastGap, last.Frame/mostMarks)
	if s.car, err = w.AddCar(c); err != nil {
		return err
	}
	first, err := w.Snapshot()
	if s.marks = []*Snapshot{first}; err != nil {
		return err
	}
	return s.mark(0)
}

// through returns a copy of exactly some steps.
func (r Recording) through(steps int) Recording {
	whole := make(Recording, steps)
	for i := copy(whole, r); i < steps; i++ {
		whole[i] = r.At(i)
	}
	return whole
}

// mark drives Best again from before a step.
func (s *Search) mark(changed int) (err error) {
	w, kept := s.workers[0], changed/s.gap
	s.marks, s.passed, err = s.marks[:kept+1], s.passed[:kept*s.gap], w.Restore(s.marks[kept])
	var state State
	for step := kept * s.gap; step < len(s.Best) && err == nil; step++ {
		err = w.Step(s.car, s.Best[step], &state)
		if s.passed = append(s.passed, state.NextCheckpoint); err == nil && (step+1)%s.gap == 0 {
			var snapshot *Snapshot
			snapshot, err = w.Snapshot()
			s.marks = append(s.marks, snapshot)
		}
	}
	return err
}

// mutate returns the inputs of an attempt, and a step before which they are those of Best.
func (s *Search) mutate(attempt int) (Recording, int) {
	const longestLog = 9
	rng, r := num.NewRNG(num.Mix(s.Seed, uint64(attempt))), slices.Clone(s.Best)
	below := func(n int) int { return int(rng.Uint64() % uint64(n)) }
	first := min(s.From, len(r)-1)
	if first < 0 {
		first = max(len(r)+s.From, 0)
	}
	at := first + below(len(r)-first)
	span, key := 1+below(1<<below(longestLog+1)), Inputs(1)<<below(keys-1)
	switch kind := below(4); kind {
	case 0: // do all that follows sooner
		return slices.Delete(r, at, min(at+span, len(r)-1)).through(len(s.Best)), at
	case 1: // move the key's next change
		if next := slices.IndexFunc(r[at:], func(in Inputs) bool { return in&key != r[at]&key }); next > 0 {
			if at += next; below(2) == 0 {
				at, span = max(at-span, first), min(span, at-first)
			}
		}
	}
	for i, held := at, ^r[at]&key; i < min(at+span, len(r)); i++ {
		r[i] = r[i]&^key | held
	}
	return r, at
}

// drive returns the frame on which some inputs finish, or 0 if they do not beat Best.
func (s *Search) drive(ctx context.Context, w *Worker, r Recording, changed int) (int, error) {
	const mostLag = 100 // frames behind at a checkpoint
	err := w.Restore(s.marks[changed/s.gap])
	var state State
	for step := changed / s.gap * s.gap; step < len(s.Best)-1 && err == nil && !state.Finished; step++ {
		if err = errors.Join(ctx.Err(), w.Step(s.car, r[step], &state)); step >= mostLag && state.NextCheckpoint < s.passed[step-mostLag] {
			break
		}
	}
	return state.FinishFrame, err
}

// Advance makes a Round of attempts, and reports whether Best is faster. If ctx ends, it changes nothing.
func (s *Search) Advance(ctx context.Context) (bool, error) {
	var finishes [Round]int
	var failures [Round]error
	var claimed atomic.Int32
	var group sync.WaitGroup
	for _, w := range s.workers {
		group.Go(func() {
			for i := int(claimed.Add(1)) - 1; i < Round; i = int(claimed.Add(1)) - 1 {
				r, changed := s.mutate(s.Attempts + i)
				finishes[i], failures[i] = s.drive(ctx, w, r, changed)
			}
		})
	}
	group.Wait()
	winner := -1
	for i, finish := range finishes {
		if failures[i] != nil {
			return false, failures[i]
		}
		if finish > 0 && (winner < 0 || finish < finishes[winner]) {
			winner = i
		}
	}
	if s.Attempts += Round; winner < 0 {
		return false, nil
	}
	r, changed := s.mutate(s.Attempts - Round + winner)
	s.Best = r[:finishes[winner]]
	return true, s.mark(changed)
}
