package host

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"worldsim/internal/format/input"
	"worldsim/internal/store"
	"worldsim/internal/task"
	"worldsim/internal/world"
)

// VectorEnv describes a vector environment.
type VectorEnv struct {
	ID              string         `json:"id"`
	Count           int            `json:"count" doc:"Slots"`
	Autoreset       task.Autoreset `json:"autoreset"`
	ActionSize      int            `json:"action_size"`
	ObservationSize int            `json:"observation_size"`
	StepTime        float64        `json:"step_time" doc:"Simulated seconds in a step"`
	Owner           string         `json:"owner,omitempty" doc:"The actor that made it"`
}

// Describe returns a vector environment with a new id.
func (h *Host) Describe(ctx context.Context, t *task.Task, count int, mode task.Autoreset) VectorEnv {
	h.mu.Lock()
	defer h.mu.Unlock()
	return VectorEnv{"env-" + h.nextID(), count, mode, len(t.ActionLow), t.ObservationSize(), t.StepTime(), CallerOf(ctx).Actor}
}

// Part is one of some equal runs of a vector environment's slots. Only a cluster makes more than one.
type Part struct {
	VectorEnv
	Index, Of int
}

// Sibling returns another part of the same environment.
func (p Part) Sibling(index int) Part { return Part{p.VectorEnv, index, p.Of} }

// Name is the environment's id for its first part.
func (p Part) Name() string {
	if p.Index == 0 {
		return p.ID
	}
	return fmt.Sprintf("%s/%d", p.ID, p.Index)
}

// Slots returns the first, and the one after the last.
func (p Part) Slots() (from, to int) { return p.Count * p.Index / p.Of, p.Count * (p.Index + 1) / p.Of }

// Lead is what only the first part of a cluster's vector environment knows. It is guarded as the slots are.
type Lead struct {
	Begun []bool // for each slot of several parts, whether it has an episode
	// Last is the newest request with a key, whose reply must move with the environment.
	Last  store.Origin
	Reply []byte
}

// Env is a part that clients share. Its worlds are not among the host's.
type Env struct {
	Part
	Lead

	host      *Host
	batch     *task.Batch
	busy      lock
	deleted   chan struct{}
	isEvicted atomic.Bool
}

// NewEnv makes the slots of a part, which nobody can find yet.
func (h *Host) NewEnv(t *task.Task, p Part) (*Env, error) {
	from, to := p.Slots()
	if err := h.CheckRoomFor(uint64(to-from) * uint64(t.Footprint())); err != nil {
		return nil, err
	}
	h.mu.RLock()
	count := len(h.envs)
	h.mu.RUnlock()
	if count >= MaxEnvs {
		return nil, input.Errorf(world.LimitExceeded, "the server holds %d vector environments, which is its limit; delete some", MaxEnvs)
	}
	return &Env{Part: p, host: h, batch: task.NewBatch(t, from, to-from, p.Autoreset, h.Pool), busy: make(lock, 1), deleted: make(chan struct{})}, nil
}

// Serve lists the part, unless the node's term has ended.
func (e *Env) Serve(term context.Context) error {
	e.host.mu.Lock()
	defer e.host.mu.Unlock()
	if term.Err() == nil {
		e.host.envs[e.Name()] = e
	}
	return term.Err()
}

// NoSuchEnv returns the error for an id that no vector environment has.
func NoSuchEnv(id string) error {
	return input.Errorf("env_not_found", "there is no vector environment %q", input.Shorten(id))
}

// FindEnv returns a part by name.
func (h *Host) FindEnv(name string) (*Env, error) {
	h.mu.RLock()
	defer h.mu.RUnlock()
	if e := h.envs[name]; e != nil {
		return e, nil
	}
	return nil, NoSuchEnv(name)
}

// Envs returns every part, by name.
func (h *Host) Envs() []*Env {
	h.mu.RLock()
	defer h.mu.RUnlock()
	envs := make([]*Env, 0, len(h.envs))
	for _, name := range slices.Sorted(maps.Keys(h.envs)) {
		envs = append(envs, h.envs[name])
	}
	return envs
}

// Delete removes the part at once, even in the middle of a step.
func (e *Env) Delete() error {
	e.host.mu.Lock()
	defer e.host.mu.Unlock()
	if e.host.envs[e.Name()] != e {
		return NoSuchEnv(e.ID)
	}
	delete(e.host.envs, e.Name())
	e.close()
	return nil
}

// Evict forgets a part that another node has, or may have.
func (e *Env) Evict() {
	e.isEvicted.Store(true)
	_ = e.Delete() // it may have gone already
}

func (e *Env) close() {
	close(e.deleted)
	e.batch.Abandon()
}

// Use runs a function that has the slots to itself.
func (e *Env) Use(ctx context.Context, use func(*task.Batch) error) error {
	err := e.busy.acquire(ctx, e.deleted)
	if err == nil {
		defer e.busy.release()
		defer e.host.CountBusy(time.Now())
		if err = e.host.lease(); err == nil && !isClosed(e.deleted) {
			err = use(e.batch)
		}
	}
	switch {
	case !errors.Is(err, errDeleted) && !isClosed(e.deleted): // or else its work may have been cut short
		return err
	case e.isEvicted.Load():
		return ErrElsewhere
	}
	return NoSuchEnv(e.ID)
}
