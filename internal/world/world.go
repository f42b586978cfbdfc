// Package world is one simulated world: a state, and an ordered log of commands. A tick is a
// pure function of the two, so the same commands give the same bits on any processor.
//
// A World is not safe for concurrent use, and knows nothing of clocks, files or networks.
package world

import (
	"fmt"
	"math"
	"slices"

	"worldsim/internal/num"
	"worldsim/internal/sim/entity"
	"worldsim/internal/sim/fluid"
	"worldsim/internal/sim/grid"
	"worldsim/internal/sim/heat"
	"worldsim/internal/sim/law"
	"worldsim/internal/sim/nbody"
	"worldsim/internal/sim/rigid"
	"worldsim/internal/sim/state"
	"worldsim/internal/sim/vehicle"
)

// Numerics rises whenever a change makes the same commands give other bits.
const Numerics = 1

// Pacing says when a host should tick a world. It travels with snapshots and forks, and is no
// part of the hash.
type Pacing struct {
	Paused   bool    `json:"paused"`
	Locked   bool    `json:"locked"`          // the controller may not change the tier
	Rate     float64 `json:"rate"`            // simulated seconds per real second
	Backlog  float64 `json:"-"`               // simulated seconds owed
	BudgetMS float64 `json:"budget_ms"`       // wall time per tick that the quality controller aims under
	Until    uint64  `json:"until,omitempty"` // the tick at which it pauses, or 0
}

// FastestRate returns the highest Rate allowed. WorldSim 0.1 allows 16, and no tick over 0.1 s.
// A longer tick may run a thousand times a second, or an orbit could not be watched.
func (w *World) FastestRate() float64 {
	if w.config.DT <= 0.1 {
		return 16
	}
	return 1000 * w.config.DT
}

// SetRate holds a rate to what is allowed, and returns a warning if that changed it.
func (w *World) SetRate(rate float64) (warning string) {
	if w.Pacing.Rate = num.Clamp(rate, 0, w.FastestRate()); w.Pacing.Rate != rate {
		return fmt.Sprintf("is %g; it must be from 0 to %g, so %g was used", rate, w.FastestRate(), w.Pacing.Rate)
	}
	return ""
}

// Pace gives the world another's pacing, as far as its dt allows.
func (w *World) Pace(p Pacing) {
	w.Pacing, w.Pacing.Backlog = p, 0
	w.SetRate(p.Rate)
}

// scalars is the state that is not in a table. It is copied by assignment.
type scalars struct {
	Pacing   Pacing
	config   Config
	tier     Tier
	frozeOut bool // a cooler at absolute zero has been reported
	tick     uint64
	time     float64
	rng      num.RNG
	nextID   uint64 // the queue may have reserved those below it
	lastID   uint64 // the highest of a command that was applied
	// The same two for entities, which count from 1 by themselves: the highest id that is taken, and that is applied.
	entityIDs, lastEntity uint64
	library               law.Library
	halted                string // why the world cannot go on, if it cannot
}

// World is one simulation. Thousands share a process, so what few of them use is behind a pointer.
type World struct {
	scalars
	rigid rigid.System
	fluid fluid.System
	heat  heat.System
	nbody nbody.System
	grid  *grid.System  // nil unless the config has one
	board *mountedBoard // nil unless one is attached
	names names

	vehicles  *vehicle.System // nil unless there are some
	entities  entity.System
	reserved  []reservation
	laws      []lawInForce // by rank
	materials []ownMaterial

	queue queue
	log   commandLog
	// inputs is nil unless they are being recorded.
	inputs *[]Input

	eventErrors *[]string // nil while there are none
	notices     *Notices  // nil while there are none

	run     num.Runner
	wetted  *wetted  // scratch
	thermal *thermal // scratch
	court   *court   // scratch
}

// New returns an empty world that runs on pool, which may be nil. It leaves any grid to Create.
func New(config Config, pool *num.Pool) *World {
	w := &World{scalars: scalars{
		Pacing: Pacing{Paused: !config.AutoStart, Rate: 1, BudgetMS: num.Clamp(900*config.DT, 5, 30)},
		config: config, tier: config.Quality, rng: num.NewRNG(config.Seed), nextID: 1,
	}}
	w.run.Pool = pool
	w.heat.Grid = heat.Grid{Bounds: config.Bounds, Res: config.Systems.Heat.Res}
	return w
}

// tableCount is the number of tables, so that a list of them can live on the stack.
const tableCount = 22

// tables lists all of the state that has rows. A table named "a.b" is meaningless without "a".
func (w *World) tables(list *[tableCount]state.Table) []state.Table {
	tables := w.rigid.AppendTables(list[:0])
	tables = w.fluid.AppendTables(tables)
	tables = w.heat.AppendTables(tables)
	tables = append(tables, w.nbody.Table(), w.names.table(), materialSchema.Bind(&w.materials), reservationSchema.Bind(&w.reserved))
	if w.vehicles != nil { // last, so that the others have the same places in every world
		tables = w.vehicles.AppendTables(tables)
	}
	return tables
}

// Clone returns a world with the same state, queue and log, and no record of past failures.
// It is both a fork and a snapshot.
func (w *World) Clone() *World {
	c := &World{}
	c.run.Pool = w.run.Pool
	c.CopyFrom(w)
	return c
}

// CopyFrom makes w a Clone of source, and reuses its memory.
func (w *World) CopyFrom(source *World) {
	w.scalars, w.queue, w.log, w.heat.Grid = source.scalars, source.queue.clone(), source.log.share(), source.heat.Grid
	w.names.index, w.eventErrors, w.notices, w.frozeOut = nil, nil, nil, false
	w.nbody.Disturb()
	w.entities.CopyFrom(&source.entities)
	w.grid, w.board = source.grid.Copy(w.grid), source.board.clone()
	w.laws = append(w.laws[:0], source.laws...)
	w.takeOutputs()
	w.expectVehicles(source.vehicles != nil)
	var ours, theirs [tableCount]state.Table
	copies := w.tables(&ours)
	for i, table := range source.tables(&theirs) {
		copies[i].CopyFrom(table)
	}
}

// ShareMemory lets w work in the scratch memory of a world that never ticks at the same time.
func (w *World) ShareMemory(with *World) { w.rigid.ShareMemory(&with.rigid) }

// Footprint returns a rough count of the bytes that a copy takes once it is running.
func (w *World) Footprint() int {
	const perRobot = 8000
	const bare, perBody, perParticle, perMass, perCell, perCommand = 6000, 4000, 170, 120, 240, 32
	cells := 0
	if w.hasHeat() {
		cells = w.heat.Cells()
	}
	return bare + perRobot*len(w.rigid.Robots) + w.config.GridBytes() + w.geometryBytes() + w.board.bytes() + w.entities.Bytes() + perBody*(len(w.rigid.Bodies)+len(w.rigid.Joints)) + perParticle*len(w.fluid.Particles) + perMass*len(w.nbody.Masses) +
		perCell*cells + perCommand*len(w.queue.waiting)
}

// Hash digests everything that can change a later tick, and nothing else.
func (w *World) Hash() string {
	var h state.Hash
	h.AddWords("clock", w.tick, math.Float64bits(w.time))
	h.AddWords("last_id", w.lastID)
	h.AddWords("rng", w.rng[:]...)
	h.AddWords("tier", uint64(w.tier))
	h.AddWords("heat.res", uint64(w.heat.Res[0]), uint64(w.heat.Res[1]), uint64(w.heat.Res[2]))
	w.config.addTo(&h)
	w.hashGeometry(&h)
	w.hashModels(&h)
	w.hashLaws(&h)
	w.hashBoard(&h)
	if w.entities.AddTo(&h); w.lastEntity != 0 {
		h.AddWords("last_entity", w.lastEntity)
	}
	if w.grid != nil {
		w.grid.AddTo(&h)
	}
	var list [tableCount]state.Table
	for _, table := range w.tables(&list) {
		h.AddTable(table)
	}
	return hex64(uint64(h))
}

// Config returns the settings in force.
func (w *World) Config() Config { return w.config }

// SetDurable changes a setting that is the host's, and no part of the state.
func (w *World) SetDurable(durable bool) { w.config.Durable = durable }

// SetHistory does likewise.
func (w *World) SetHistory(history *History) { w.config.History = history }

// History returns which rows to keep, or nil.
func (w *World) History() *History { return w.config.History }

// DT returns the length of a tick, s.
func (w *World) DT() float64 { return w.config.DT }

// Halted reports whether a failure has stopped the world.
func (w *World) Halted() bool { return w.halted != "" }

// Tier returns the tier in force.
func (w *World) Tier() Tier { return w.tier }

// Now returns the number of ticks taken.
func (w *World) Now() uint64 { return w.tick }

// Clock returns the number of ticks taken and the simulated time, s.
func (w *World) Clock() (tick uint64, time float64) { return w.tick, w.time }

// Bodies returns the bodies, for reading only.
func (w *World) Bodies() []rigid.Body { return w.rigid.Bodies }

// Particles returns the water, for reading only.
func (w *World) Particles() []fluid.Particle { return w.fluid.Particles }

// PointMasses returns the point masses, for reading only.
func (w *World) PointMasses() []nbody.Mass { return w.nbody.Masses }

// HeatSources returns the heaters and coolers, for reading only.
func (w *World) HeatSources() []heat.Source { return w.heat.Sources }

// Ports returns the emitters and drains, for reading only.
func (w *World) Ports() []fluid.Port { return w.fluid.Ports }

// EventErrors returns the newest failures of commands, oldest first.
func (w *World) EventErrors() []string { return append([]string{}, or(w.eventErrors, nil)...) }

// Abandon cuts short a tick that is running, and leaves the world unusable. Unlike every other
// method, it may be called from another goroutine.
func (w *World) Abandon() { w.run.Abandon() }

// Status is a world in brief.
type Status struct {
	Tick        uint64  `json:"tick"`
	Time        float64 `json:"time" doc:"Simulated seconds"`
	Paused      bool    `json:"paused"`
	Rate        float64 `json:"rate" doc:"Simulated seconds asked for per real second"`
	Hash        string  `json:"hash" doc:"Equal states give equal hashes"`
	Bodies      int     `json:"bodies"`
	Fluid       int     `json:"fluid" doc:"Particles"`
	NBody       int     `json:"nbody" doc:"Point masses"`
	Entities    int     `json:"entities"`
	Laws        int     `json:"laws"`
	Quality     Tier    `json:"quality"`
	AutoQuality bool    `json:"auto_quality"`
	EventErrors int     `json:"event_errors" doc:"How many there are; the state route lists them"`
	Halted      string  `json:"halted,omitempty" doc:"Why the world cannot go on until it is restored"`
	Config      Config  `json:"config"`
}

// Status returns the world in brief.
func (w *World) Status() Status {
	return Status{
		Tick: w.tick, Time: w.time, Paused: w.Pacing.Paused, Rate: w.Pacing.Rate, Hash: w.Hash(),
		Bodies: len(w.rigid.Bodies), Fluid: len(w.fluid.Particles), NBody: len(w.nbody.Masses), Entities: w.entities.Len(), Laws: len(w.laws),
		Quality: w.tier, AutoQuality: !w.Pacing.Locked, EventErrors: len(or(w.eventErrors, nil)), Halted: w.halted, Config: w.config,
	}
}

func (w *World) rigidSettings() rigid.Settings {
	c := &w.config.Systems.Rigid
	return rigid.Settings{Gravity: w.config.Gravity, Walls: w.config.walls(), Friction: c.Friction, Restitution: c.Restitution, Substeps: c.Substeps, Sleep: c.Sleep}
}

// FluidSettings returns the settings of the water as it is, which may be coarser than the config's.
func (w *World) FluidSettings() fluid.Settings {
	c := &w.config.Systems.Fluid
	return fluid.Settings{
		H: w.fluid.Smoothing(c.H), Density: c.Rho0, SoundSpeed: c.C, Viscosity: c.ViscAlpha,
		Gravity: w.config.Gravity, Bounds: w.config.Bounds, Container: w.config.Container,
	}
}

// keepNewest drops the oldest items of a list that is longer than limit.
func keepNewest[T any](list []T, limit int) []T {
	return slices.Delete(list, 0, max(len(list)-limit, 0))
}
