package world

import (
	"strings"

	"worldsim/internal/num"
	"worldsim/internal/sim/state"
)

// documentVersion is that of WorldSim 0.1, whose documents load here. We only add keys.
const documentVersion = 1

// Document is a snapshot, ready to be written as JSON.
type Document map[string]any

// sourceRow and forceRow are the two tables that a document holds as lists of objects.
type sourceRow struct {
	ID     uint64   `json:"id" limit:"9e15"`
	Pos    num.Vec3 `json:"pos" required:"true" limit:"1e30"`
	Radius float64  `json:"radius" required:"true" range:"(0, 1e30]"`
	Power  float64  `json:"power_w" required:"true" limit:"1e15"`
	TTL    uint64   `json:"ttl" limit:"9e15"`
}

type forceRow struct {
	Body      uint64   `json:"body" required:"true"`
	Force     num.Vec3 `json:"force" required:"true" limit:"1e15"`
	Remaining uint64   `json:"remaining" required:"true" limit:"9e15"`
	Torque    num.Vec3 `json:"torque" limit:"1e15"`
	Arm       num.Vec3 `json:"arm" limit:"1e31"`
}

// columnTables returns the tables that a document holds as n and columns. Any table that a
// system declares is one, but for the three whose form WorldSim 0.1 fixed.
func (w *World) columnTables() (tables []state.Table) {
	var list [tableCount]state.Table
	for _, table := range w.tables(&list) {
		if name := table.Name(); name != "heat" && name != "heat_sources" && name != "active_forces" {
			tables = append(tables, table)
		}
	}
	return tables
}

// Document returns everything that Load needs to rebuild the world.
func (w *World) Document() Document {
	rng := make([]string, len(w.rng))
	for i, word := range w.rng {
		rng[i] = hex64(word)
	}
	sources, forces := make([]sourceRow, len(w.heat.Sources)), make([]forceRow, len(w.rigid.Forces))
	for i, s := range w.heat.Sources {
		sources[i] = sourceRow(s)
	}
	for i, f := range w.rigid.Forces {
		forces[i] = forceRow{uint64(f.Body), f.Force, f.Remaining, f.Torque, f.Arm}
	}
	log, forgotten := w.Log()
	d := Document{
		"version": documentVersion, "numerics": Numerics, "tick": w.tick, "time": w.time,
		"seed": w.config.Seed, "seed_hex": w.config.SeedHex, "config": w.config, "rng_state_hex": rng, "rng_state": rng,
		"heat":         w.heatSection(),
		"heat_sources": sources, "active_forces": forces, "next_id": w.nextID, "last_id": w.lastID,
		"replay_log": append([]Command{}, log...), "replay_log_forgotten": forgotten, "queue": append([]Command{}, w.queue.waiting...),
		"entities": w.entityState(true), "laws": w.lawRows(),
		"paused": w.Pacing.Paused, "rate": w.Pacing.Rate, "pending_steps": 0, "scheduler_accum": w.Pacing.Backlog,
		"qos_effective": w.tier, "qos_locked": w.Pacing.Locked, "qos_budget_ms": w.Pacing.BudgetMS,
	}
	for _, table := range w.columnTables() {
		if parent, name, nested := strings.Cut(table.Name(), "."); nested {
			d[parent].(Document)[name] = columnSection(table)
		} else {
			d[parent] = columnSection(table)
		}
	}
	if rows := w.geometryRows(); rows != nil {
		d["geometry"] = rows
	}
	if rows := w.modelRows(); rows != nil {
		d[robotModels] = rows
	}
	if w.board != nil {
		d["board"] = w.storedBoard()
	}
	if w.grid != nil {
		d["grid"] = storedGrid{w.grid.Copy(nil)}
	}
	water := w.FluidSettings() // pressure is for readers only: it follows from density
	d["fluid"].(Document)["p"] = computeF64(len(w.fluid.Particles), 1, func(i int) float64 { return water.Pressure(float64(w.fluid.Particles[i].Rho)) })
	return d
}

func columnSection(table state.Table) Document {
	section := Document{"n": table.Len()}
	for _, c := range table.Columns() {
		if c.IsText() {
			section[c.Name] = table.Text(&c)
		} else {
			section[c.Name] = table.Pack(&c, c.Width(), 1)
		}
	}
	return section
}

// heatSection has the cells as they are observed, and apart from those the medium, if matter makes the two differ.
func (w *World) heatSection() Document {
	size := w.gridSize()
	section := Document{"nx": size.NX, "ny": size.NY, "nz": size.NZ, "t": packField(&w.heat.Field)}
	if w.hasHeat() && len(w.fluid.Particles)+len(w.rigid.Bodies) > 0 {
		field := w.Clone().Temperatures() // a snapshot has many readers, so it cannot lend its scratch
		section["t"], section["medium"] = packField(&field), section["t"]
	}
	return section
}
