package world

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"worldsim/internal/format/input"
	"worldsim/internal/num"
	"worldsim/internal/sim/heat"
	"worldsim/internal/sim/rigid"
)

// documentKeys is the keys of a document, but for its tables of columns.
type documentKeys struct {
	Version uint64  `json:"version" required:"true" range:"[1, 1]"`
	Tick    uint64  `json:"tick" required:"true" limit:"9e15"`
	Time    float64 `json:"time" required:"true" range:"[0, 1e40]"`
	seedKeys
	RNG      []string `json:"rng_state_hex" required:"true" range:"[4, 4]"`
	Config   *Config  `json:"config"`
	Numerics *uint64  `json:"numerics"`
	NextID   uint64   `json:"next_id" limit:"9e15"`
	LastID   uint64   `json:"last_id" limit:"9e15"`

	Heat    input.Value  `json:"heat"`
	Sources *[]sourceRow `json:"heat_sources" range:"[0, 4096]"`
	Forces  *[]forceRow  `json:"active_forces" range:"[0, 65536]"`

	Log       input.Value `json:"replay_log"`
	Forgotten uint64      `json:"replay_log_forgotten" limit:"9e15"`
	Queue     input.Value `json:"queue"`

	Paused   *bool       `json:"paused"`
	Rate     *float64    `json:"rate"`
	Backlog  *float64    `json:"scheduler_accum" range:"[0, 1e23]" clamp:"true"`
	Tier     *Tier       `json:"qos_effective"`
	Locked   input.Value `json:"qos_locked"`
	BudgetMS *float64    `json:"qos_budget_ms" range:"[1, 500]" clamp:"true"`
}

// Load returns the world that a snapshot document describes. A section that the document leaves
// out keeps its contents in w, which is not changed.
func (w *World) Load(r *input.Reader, document input.Value) (*World, error) {
	loaded := w.Clone()
	r.Library = w.library
	if err := loaded.load(r, document); err != nil {
		return nil, input.Recode("restore_failed", err)
	}
	return loaded, nil
}

func (w *World) load(r *input.Reader, document input.Value) error {
	if brought := !document.Get(vehicleTable).Absent(); brought || !document.Get("rigid").Absent() {
		w.expectVehicles(brought) // any that it had were of other bodies
	}
	others := []string{"rng_state", "pending_steps", "geometry", "entities", "laws", "grid", "board", robotModels, vehicleTable}
	for _, table := range w.columnTables() {
		others = append(others, table.Name())
	}
	var d documentKeys
	if err := r.DecodeFields(document, &d, others...); err != nil {
		return err
	}
	if numerics := or(d.Numerics, Numerics); numerics != Numerics {
		r.Warnf("numerics", "is %d and this server's is %d, so the world will not go on to the same bits", numerics, Numerics)
	}
	if err := w.loadScalars(r, &d); err != nil {
		return err
	}
	if document.Get("names").Absent() && !document.Get("rigid").Absent() {
		w.names = names{} // they were of other bodies
	}
	if err := w.loadTables(r, document); err != nil {
		return err
	}
	if list := document.Get("geometry"); !list.Absent() && (!list.IsList() || document.Get("rigid").Absent()) {
		return r.Failf("geometry", "is %s; it must be a list, beside a rigid section", list)
	}
	if err := w.loadModels(r, document.Get(robotModels)); err != nil {
		return err
	}
	if err := w.loadGeometry(r, document.Get("geometry")); err != nil {
		return err
	}
	if err := r.Key("heat", func() error { return w.loadHeat(r, d.Heat) }); err != nil {
		return err
	}
	w.loadLists(r, &d)
	if err := w.loadEntities(r, document.Get("entities"), nil); err != nil {
		return err
	}
	if err := cmp.Or(w.loadLaws(r, document.Get("laws")), w.loadGrid(r, document.Get("grid"), nil), w.loadCommands(r, &d)); err != nil {
		return err
	}
	if err := w.loadBoard(r, document.Get("board"), !document.Get("rigid").Absent()); err != nil {
		return err
	}
	return errors.Join(w.settleIDs(r, document), w.checkHeadroom(r), w.checkState())
}

// checkHeadroom leaves the counters room to rise, since what is stored with one over 9e15 would not open.
func (w *World) checkHeadroom(r *input.Reader) error {
	const most uint64 = 8e15
	if w.tick > most {
		return r.Failf("tick", "is %d; it must be at most %d", w.tick, most)
	}
	if w.log.total > most {
		return r.Failf("replay_log_forgotten", "makes %d commands in all; there must be at most %d", w.log.total, most)
	}
	if w.nextID > most {
		return r.Failf("next_id", "would be %d, after the ids in use; it must be at most %d", w.nextID, most)
	}
	return nil
}

func (w *World) checkState() error {
	return errors.Join(w.checkMaterials(), w.checkEntityIDs(), w.rigid.Check(), w.checkVehicles(), w.fluid.Check(), w.heat.Check(), w.nbody.Check())
}

func (w *World) loadScalars(r *input.Reader, d *documentKeys) error {
	if d.Seed.Absent() && d.SeedHex == nil {
		return r.Failf("seed_hex", "is missing, and so is seed; one must be given")
	}
	seed, err := d.resolve(r, 0)
	if err != nil {
		return err
	}
	for i, text := range d.RNG {
		if w.rng[i], err = parseHex64(text); err != nil {
			return r.Failf("rng_state_hex", "has %q; each item must be at most 16 hex digits", input.Shorten(text))
		}
	}
	if w.rng == (num.RNG{}) {
		return r.Failf("rng_state_hex", "is all zeros; at least one item must not be")
	}
	w.config, w.tick, w.time, w.halted = or(d.Config, w.config), d.Tick, d.Time, ""
	w.nextID, w.lastID = max(d.NextID, d.LastID+1), d.LastID
	w.config.SetSeed(seed)
	w.tier = or(d.Tier, w.config.Quality)
	p := &w.Pacing
	if warning := w.SetRate(or(d.Rate, p.Rate)); warning != "" {
		r.Warnf("rate", "%s", warning)
	}
	p.Paused, p.Backlog, p.BudgetMS = or(d.Paused, p.Paused), or(d.Backlog, 0), or(d.BudgetMS, p.BudgetMS)
	if _, named := d.Locked.Text(); named || d.Locked.Absent() { // a lock may be written as its tier
		if p.Locked = named; named {
			return r.DecodeKey("qos_locked", d.Locked, new(Tier))
		}
		return nil
	}
	return r.DecodeKey("qos_locked", d.Locked, &p.Locked)
}

func (w *World) loadHeat(r *input.Reader, section input.Value) error {
	w.heat.Bounds = w.config.Bounds
	if section.Absent() {
		if len(w.heat.Kelvin) == 0 {
			w.heat.Res = w.config.Systems.Heat.Res
		}
		return nil
	}
	var size gridSize
	if err := r.DecodeFields(section, &size, "t", "medium"); err != nil {
		return err
	}
	w.heat.Res = [3]int{size.NX, size.NY, size.NZ}
	cells := w.heat.CellTable()
	if err := loadColumns(r, cells, section, w.heat.Cells()); err != nil {
		return err
	}
	if medium := section.Get("medium"); !medium.Absent() {
		column := *cells.Column("t")
		column.Name = "medium"
		if err := loadColumn(r, cells, &column, medium); err != nil {
			return err
		}
	} else if !cells.AllDefault() && w.config.Systems.Heat.Enabled && !w.fluid.IsWarm() {
		for i, warmth := 0, w.fluid.Warm(); i < len(w.fluid.Particles); i++ {
			warmth[i] = w.heat.InCell(w.fluid.Particles[i].Pos.Wide()) - heat.Ambient
		}
	}
	if cells.AllDefault() {
		w.heat.Kelvin = nil
	}
	return nil
}

func (w *World) loadLists(r *input.Reader, d *documentKeys) {
	if d.Sources != nil {
		w.heat.Sources = nil
		for _, row := range *d.Sources {
			w.heat.Sources = append(w.heat.Sources, heat.Source(row))
		}
	}
	if d.Forces != nil {
		w.rigid.Forces = nil
		for _, row := range *d.Forces {
			w.rigid.Forces = append(w.rigid.Forces, rigid.Force{Body: int32(min(row.Body, MaxBodies)), Force: row.Force, Remaining: max(row.Remaining, 1), Torque: row.Torque, Arm: row.Arm})
		}
	}
	before := len(w.rigid.Forces)
	w.rigid.Forces = slices.DeleteFunc(w.rigid.Forces, func(f rigid.Force) bool { return int(f.Body) >= len(w.rigid.Bodies) })
	if dropped := before - len(w.rigid.Forces); dropped > 0 {
		r.Warnf("active_forces", "had %d forces on bodies that do not exist, which were dropped", dropped)
	}
}

func (w *World) loadQueue(r *input.Reader, list input.Value) error {
	w.queue = queue{}
	if !list.Absent() && !list.IsList() {
		return r.Failf("queue", "is %s; it must be a list", list)
	}
	if n := list.Len(); n > MaxQueue {
		return r.Failf("queue", "has %d events; the limit is %d", n, MaxQueue)
	}
	for i, item := range list.Items {
		c, err := w.readCommand(item)
		if err != nil {
			return r.Failf(fmt.Sprintf("queue[%d]", i), "cannot be read: %v", err)
		}
		w.queue.push(c)
	}
	return nil
}

// loadCommands refuses a queue that it cannot read. The log changes no tick, so an entry that
// cannot be read is only warned of.
func (w *World) loadCommands(r *input.Reader, d *documentKeys) error {
	if err := w.loadQueue(r, d.Queue); err != nil {
		return err
	}
	if !d.Log.Absent() && !d.Log.IsList() {
		return r.Failf("replay_log", "is %s; it must be a list", d.Log)
	}
	if d.Log.Absent() {
		return nil
	}
	w.log = commandLog{total: d.Forgotten}
	for i, item := range d.Log.Items {
		if c, err := w.readCommand(item); err == nil {
			w.log.append(c)
		} else {
			w.log.total++
			r.Warnf(fmt.Sprintf("replay_log[%d]", i), "was left out of the log: %v", err)
		}
	}
	return nil
}

// readCommand keeps no warnings: they were given when the event first came.
func (w *World) readCommand(v input.Value) (Command, error) {
	r := input.Trusting()
	r.Library = w.library
	var entry struct {
		Tick  uint64      `json:"tick"`
		ID    uint64      `json:"id" limit:"9e15"`
		Event input.Value `json:"event" required:"true"`
	}
	if err := r.Decode(v, &entry); err != nil {
		return Command{}, err
	}
	c := Command{Tick: entry.Tick, ID: entry.ID}
	err := r.Key("event", func() (err error) {
		c.Event, err = ReadEvent(r, entry.Event)
		return err
	})
	return c, err
}

// settleIDs checks that ids and names are unique, and gives an id to whatever has none.
// What the document left out was kept, and yields its id to whatever the document brought.
func (w *World) settleIDs(r *input.Reader, document input.Value) error {
	var ids, kept []*uint64
	list := func(section string, n int, id func(i int) *uint64) {
		into := &ids
		if document.Get(section).Absent() {
			into = &kept
		}
		for i := range n {
			*into = append(*into, id(i))
		}
	}
	list("rigid", len(w.rigid.Bodies), func(i int) *uint64 { return &w.rigid.Bodies[i].ID })
	list("rigid", len(w.rigid.Joints), func(i int) *uint64 { return &w.rigid.Joints[i].ID })
	list("rigid", len(w.rigid.Robots), func(i int) *uint64 { return &w.rigid.Robots[i].ID })
	list("fluid", len(w.fluid.Ports), func(i int) *uint64 { return &w.fluid.Ports[i].ID })
	list("nbody", len(w.nbody.Masses), func(i int) *uint64 { return &w.nbody.Masses[i].ID })
	list("heat_sources", len(w.heat.Sources), func(i int) *uint64 { return &w.heat.Sources[i].ID })
	for _, l := range w.laws { // a law is shared with other worlds, so it cannot yield its id
		ids = append(ids, new(l.id))
	}
	for i := range w.queue.waiting {
		if _, creates := w.queue.waiting[i].Event.(creator); creates {
			ids, w.nextID = append(ids, &w.queue.waiting[i].ID), max(w.nextID, lastIDOf(w.queue.waiting[i])+1)
		}
	}
	brought := len(ids)
	ids = append(ids, kept...)
	for _, id := range ids {
		w.nextID = max(w.nextID, *id+1)
	}
	seen := make(map[uint64]bool, len(ids))
	for i, id := range ids {
		if seen[*id] && i >= brought {
			r.Warnf("", "uses the id %d, so what was kept under that id is now %d", *id, w.nextID)
			*id = 0
		}
		if *id == 0 {
			*id = w.nextID
			w.nextID++
		}
		if seen[*id] {
			return fmt.Errorf("the id %d is used twice; each body, joint, point mass, source and law needs its own", *id)
		}
		seen[*id] = true
	}
	w.names = names{labels: slices.DeleteFunc(w.names.labels, func(l label) bool { return !seen[l.ID] })}
	for _, l := range w.names.labels {
		if w.names.id(l.Name) != l.ID {
			return fmt.Errorf("names: %q is used twice; each must be unique", input.Shorten(l.Name))
		}
	}
	return nil
}
