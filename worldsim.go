// Package worldsim embeds worlds in a Go program, with no server, and adds laws that are written in Go.
//
// Scenes, events and snapshots are the JSON of the HTTP API, and give the same bits here as there.
package worldsim

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"

	"worldsim/internal/format/input"
	"worldsim/internal/num"
	"worldsim/internal/sim/law"
	"worldsim/internal/wdl"
	"worldsim/internal/world"
)

// Engine is the threads that worlds run on, and the laws that they may use. It is safe for concurrent use.
type Engine struct {
	pool    *num.Pool
	stop    func()
	mu      sync.Mutex
	library law.Library // replaced, never changed
}

// NewEngine starts an engine with some threads, or with one for each processor if that is 0 or less.
func NewEngine(threads int) *Engine {
	if threads <= 0 {
		threads = runtime.GOMAXPROCS(0)
	}
	pool := num.NewPool(threads, true)
	return &Engine{pool: pool, stop: sync.OnceFunc(pool.Close)}
}

// Close ends the engine's threads. Its worlds go on working, on the thread that calls them.
func (e *Engine) Close() { e.stop() }

// Law is a law written in Go. An add_law event puts it in force, with its name as "compiled".
type Law struct {
	Name string
	// Kind is force, flux, constraint, event or update.
	Kind string
	// Reads are columns, parameters, or any expressions that give one number. Writes are columns.
	Reads, Writes []string
	// Cost is about how many arithmetic operations a row takes. It sets how the rows are shared among threads.
	Cost int
	// Run gets some rows as a slice for each of Reads, and fills one for each of Writes, which start as zeros.
	// Threads call it at the same time. Each row's result must depend on that row alone.
	Run func(in, out [][]float64)
	// Check tests the law against an answer that is known. Its engine has the law registered.
	Check func(e *Engine) error
}

// Register runs a law's Check, and then gives the law to the worlds that the engine makes or opens from now on.
func (e *Engine) Register(l Law) error {
	kinds := []string{law.Force, law.Flux, law.Constraint, law.Event, law.Update}
	switch {
	case l.Name == "" || len(l.Name) > 256:
		return fmt.Errorf("worldsim: the Name of a law is %q; it must have from 1 to 256 bytes", input.Shorten(l.Name))
	case !slices.Contains(kinds, l.Kind):
		return fmt.Errorf("worldsim: the Kind of the law %q is %q; it must be one of %s", l.Name, l.Kind, strings.Join(kinds, ", "))
	case l.Cost < 1 || l.Cost > 1e9:
		return fmt.Errorf("worldsim: the Cost of the law %q is %d; it must be from 1 to 1e9", l.Name, l.Cost)
	case l.Run == nil || l.Check == nil || len(l.Writes) == 0:
		return fmt.Errorf("worldsim: the law %q lacks Run, Check or Writes; it must have all three", l.Name)
	}
	native := &law.Native{Kind: l.Kind, Reads: slices.Clone(l.Reads), Writes: slices.Clone(l.Writes), Cost: l.Cost, Run: l.Run}
	trial := &Engine{pool: e.pool, stop: func() {}, library: e.laws()}
	if err := trial.add(l.Name, native); err != nil {
		return err
	}
	if err := l.Check(trial); err != nil {
		return fmt.Errorf("worldsim: the law %q failed its check: %w", l.Name, err)
	}
	return e.add(l.Name, native)
}

func (e *Engine) add(name string, native *law.Native) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.library[name] != nil {
		return fmt.Errorf("worldsim: a law named %q is already registered", name)
	}
	library := law.Library{name: native}
	maps.Copy(library, e.library)
	e.library = library
	return nil
}

func (e *Engine) laws() law.Library {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.library
}

// World is one simulation. It is not safe for concurrent use, but two worlds are independent.
type World struct{ w *world.World }

// strictly makes an error of what the HTTP API would warn of.
func strictly(r *input.Reader, err error) error {
	if warnings := r.Warnings.Slips(); err == nil && len(warnings) > 0 {
		return errors.New(strings.Join(warnings, "; "))
	}
	return err
}

// NewWorld builds a scene, written in WDL, with everything in it spawned. "{}" is an empty world.
func (e *Engine) NewWorld(scene string) (*World, error) {
	var r input.Reader
	parsed, err := wdl.ParseWith(&r, []byte(scene), e.laws())
	if err = strictly(&r, err); err != nil {
		return nil, err
	}
	w, err := parsed.Build(e.pool)
	if err == nil {
		err = w.Flush()
	}
	if err != nil {
		return nil, err
	}
	if failures := w.EventErrors(); len(failures) > 0 {
		return nil, errors.New(strings.Join(failures, "; "))
	}
	w.Warn(r.Warnings.List()...)
	return &World{w}, nil
}

// Open returns the world of a snapshot. It refuses one that needs a law which is not registered, and names the law.
func (e *Engine) Open(snapshot []byte) (*World, error) {
	var r input.Reader
	document, err := input.Parse(snapshot)
	if err != nil {
		return nil, err
	}
	empty := world.New(world.DefaultConfig(), e.pool)
	empty.SetLibrary(e.laws())
	w, err := empty.Load(&r, document)
	if err != nil {
		return nil, err
	}
	w.Warn(r.Warnings.List()...)
	return &World{w}, nil
}

// Apply applies a JSON list of events now: all of them, or none, and none may have a tick. It returns the id of what each creates, or 0.
func (w *World) Apply(events string) ([]uint64, error) {
	parsed, remarks, err := w.w.ParseEvents(events)
	if err != nil {
		return nil, err
	}
	changed := w.w.Clone()
	ids, _, err := changed.Apply(parsed)
	if err == nil {
		before := w.w.TakeNotices()
		changed.Warn(append(before.All.List(), remarks...)...)
		w.w = changed
	}
	return ids, err
}

// Step takes some ticks. If one fails, the world halts for good; a Fork from before it can go on.
func (w *World) Step(ticks int) (err error) {
	if ticks < 0 {
		return fmt.Errorf("worldsim: ticks is %d; it must be 0 or more", ticks)
	}
	for ; ticks > 0 && err == nil; ticks-- {
		err = w.w.Tick()
	}
	return err
}

// Warnings returns what was adjusted, and the events that failed in a tick, since the last call.
func (w *World) Warnings() []string {
	notices := w.w.TakeNotices()
	return notices.All.List()
}

// Clock returns the ticks that have been taken, and the simulated time in seconds.
func (w *World) Clock() (tick uint64, time float64) { return w.w.Clock() }

// Hash is equal for worlds that will go on alike.
func (w *World) Hash() string { return w.w.Hash() }

// Fork returns an exact copy, which goes on by itself.
func (w *World) Fork() *World { return &World{w.w.Clone()} }

// Snapshot returns the world as JSON, which Open and a server's restore route take.
func (w *World) Snapshot() ([]byte, error) { return json.Marshal(w.w.Document()) }

// Column returns a copy of the numbers in one column of bodies, nbody, fluid, totals, census, grid or entities, as history names them.
// For entities, "position__x" has those with a Position. Their ids are "entity_id" of the table "entities:Position".
func (w *World) Column(table, name string) ([]float64, error) { return w.w.Column(table, name) }
