package host

import (
	"context"
	"errors"
	"maps"
	"slices"

	"worldsim/internal/format/input"
	"worldsim/internal/task"
	"worldsim/internal/world"
)

// Env is a vector environment that clients share. Its worlds are not among the host's.
type Env struct {
	ID              string         `json:"id"`
	Count           int            `json:"count" doc:"Slots"`
	Autoreset       task.Autoreset `json:"autoreset"`
	ActionSize      int            `json:"action_size"`
	ObservationSize int            `json:"observation_size"`
	StepTime        float64        `json:"step_time" doc:"Simulated seconds in a step"`
	Owner           string         `json:"owner,omitempty" doc:"The actor that made it"`

	batch   *task.Batch
	busy    lock
	deleted chan struct{}
}

// AddEnv makes count environments of a task.
func (h *Host) AddEnv(ctx context.Context, t *task.Task, count int, mode task.Autoreset) (*Env, error) {
	if err := h.CheckRoomFor(uint64(count) * uint64(t.Footprint())); err != nil {
		return nil, err
	}
	e := &Env{
		Count: count, Autoreset: mode, ActionSize: len(t.ActionLow), ObservationSize: t.ObservationSize(), StepTime: t.StepTime(),
		Owner: callerOf(ctx).Actor, batch: task.NewBatch(t, 0, count, mode, h.Pool), busy: make(lock, 1), deleted: make(chan struct{}),
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if len(h.envs) >= MaxEnvs {
		return nil, input.Errorf(world.LimitExceeded, "the server holds %d vector environments, which is its limit; delete some", MaxEnvs)
	}
	e.ID = "env-" + h.nextID()
	h.envs[e.ID] = e
	return e, nil
}

// NoSuchEnv returns the error for an id that no vector environment has.
func NoSuchEnv(id string) error {
	return input.Errorf("env_not_found", "there is no vector environment %q", input.Shorten(id))
}

// FindEnv returns a vector environment by id.
func (h *Host) FindEnv(id string) (*Env, error) {
	h.mu.RLock()
	defer h.mu.RUnlock()
	if e := h.envs[id]; e != nil {
		return e, nil
	}
	return nil, NoSuchEnv(id)
}

// Envs returns every vector environment, by id.
func (h *Host) Envs() []*Env {
	h.mu.RLock()
	defer h.mu.RUnlock()
	envs := make([]*Env, 0, len(h.envs))
	for _, id := range slices.Sorted(maps.Keys(h.envs)) {
		envs = append(envs, h.envs[id])
	}
	return envs
}

// DeleteEnv removes a vector environment at once, even in the middle of a step.
func (h *Host) DeleteEnv(id string) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	e := h.envs[id]
	if e == nil {
		return NoSuchEnv(id)
	}
	delete(h.envs, id)
	e.close()
	return nil
}

func (e *Env) close() {
	close(e.deleted)
	e.batch.Abandon()
}

// Use runs a function that has the environments to itself.
func (e *Env) Use(ctx context.Context, use func(*task.Batch) error) error {
	err := e.busy.acquire(ctx, e.deleted)
	if err == nil {
		defer e.busy.release()
		err = use(e.batch)
	}
	if errors.Is(err, errDeleted) || isClosed(e.deleted) { // its work may have been cut short
		return NoSuchEnv(e.ID)
	}
	return err
}
