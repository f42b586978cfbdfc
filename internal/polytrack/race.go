package polytrack

import (
	"context"
	"errors"
)

// Race is one car in a worker of its own, with the inputs that it has had.
type Race struct {
	State  State
	Inputs Recording

	worker  *Worker
	car     Car
	start   *Snapshot
	atStart State
}

// NewRace puts a car at the start. The module reports no state before a frame, so the first is borrowed from an idle one.
func NewRace(e *Engine, c *Course) (*Race, error) {
	w, err := e.NewWorker()
	if err != nil {
		return nil, err
	}
	r := &Race{worker: w}
	if r.car, err = w.AddCar(c); err == nil {
		r.start, err = w.Snapshot()
	}
	if err == nil {
		err = w.Step(r.car, 0, &r.atStart)
	}
	if r.atStart.Frame = 0; err != nil {
		return nil, errors.Join(err, w.Close())
	}
	return r, r.Restart()
}

// Restart goes back to frame 0.
func (r *Race) Restart() error {
	r.State, r.Inputs = r.atStart, r.Inputs[:0]
	return r.worker.Restore(r.start)
}

// Hold drives for some frames, or until the finish.
func (r *Race) Hold(ctx context.Context, inputs Inputs, frames int) error {
	for ; frames > 0 && !r.State.Finished && ctx.Err() == nil; frames-- {
		if err := r.worker.Step(r.car, inputs, &r.State); err != nil {
			return err
		}
		r.Inputs = append(r.Inputs, inputs)
	}
	return ctx.Err()
}

// Close frees its worker.
func (r *Race) Close() error { return r.worker.Close() }
