package world

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"worldsim/internal/format/input"
	"worldsim/internal/num"
	"worldsim/internal/sim/state"
)

// Section is a named part of a checkpoint. A reader passes over names that it does not know.
type Section struct {
	Name string
	// Key, if it is not nil, is equal for equal contents, so that they need not be encoded again.
	// If it is a Contents, what Encode returns never changes.
	Key    any
	Encode func() ([]byte, error)
}

// JSONSection returns the section of a value.
func JSONSection(name string, key, value any) Section {
	return Section{name, key, func() ([]byte, error) { return json.Marshal(value) }}
}

// checkpointState is all of a checkpoint that is not a column or a list.
type checkpointState struct {
	Config      Config      `json:"config" required:"true"`
	Tier        Tier        `json:"tier"`
	Tick        uint64      `json:"tick" limit:"9e15"`
	Time        float64     `json:"time" range:"[0, inf)"`
	RNG         [4]uint64   `json:"rng" required:"true"`
	NextID      uint64      `json:"next_id" limit:"9e15"`
	LastID      uint64      `json:"last_id" limit:"9e15"`
	Grid        gridSize    `json:"grid" required:"true"`
	Tables      []tableSize `json:"tables,omitempty"`
	Forgotten   uint64      `json:"log_forgotten"`
	EventErrors []string    `json:"event_errors,omitempty"`
}

type tableSize struct {
	Name string `json:"name"`
	Rows int    `json:"rows"`
}

// commandsPerPage cuts the log at fixed places, so that later checkpoints share its pages.
const commandsPerPage = 1024

// Checkpoint returns the world as sections, which are valid until it changes. They leave out the
// pacing. A halted world may hold what OpenCheckpoint refuses.
func (w *World) Checkpoint() []Section {
	log, forgotten := w.Log()
	s := &checkpointState{w.config, w.tier, w.tick, w.time, w.rng, w.nextID, w.lastID, w.gridSize(), nil, forgotten, or(w.eventErrors, nil)}
	sections := []Section{JSONSection("state", nil, s)}
	for _, table := range w.tables(new([tableCount]state.Table)) {
		if table.Len() > 0 {
			s.Tables, sections = append(s.Tables, tableSize{table.Name(), table.Len()}), appendColumns(sections, table)
		}
	}
	var geometry state.Hash
	if w.hashGeometry(&geometry); geometry != 0 {
		sections = append(sections, Section{"geometry", geometry, func() ([]byte, error) { return json.Marshal(w.geometryRows()) }})
	}
	var models state.Hash
	if w.hashModels(&models); models != 0 {
		sections = append(sections, Section{robotModels, models, func() ([]byte, error) { return json.Marshal(w.modelRows()) }})
	}
	if sections = slices.Concat(sections, w.entitySections(), w.gridSections()); len(w.laws) > 0 {
		sections = append(sections, JSONSection("laws", nil, w.lawRows()))
	}
	if w.board != nil {
		sections = append(sections, JSONSection("board", nil, w.storedBoard()))
	}
	if len(w.queue.waiting) > 0 {
		sections = append(sections, JSONSection("queue", nil, w.queue.waiting))
	}
	type pageKey struct {
		first, count uint64
		last         Command
	}
	for first := forgotten; len(log) > 0; {
		page := log[:min(len(log), commandsPerPage-int(first%commandsPerPage))]
		sections = append(sections, JSONSection("log", pageKey{first, uint64(len(page)), page[len(page)-1]}, page))
		log, first = log[len(page):], first+uint64(len(page))
	}
	return sections
}

func columnSectionName(table state.Table, c *state.Column) string { return table.Name() + "/" + c.Name }

func appendColumns(sections []Section, table state.Table) []Section {
	for _, c := range table.Columns() {
		if name := columnSectionName(table, &c); c.IsText() {
			sections = append(sections, JSONSection(name, nil, table.Text(&c)))
		} else if !table.IsDefault(&c) {
			sections = append(sections, Section{Name: name, Encode: func() ([]byte, error) { return table.Pack(&c, c.StoredWidth(), 1), nil }})
		}
	}
	return sections
}

// OpenCheckpoint rebuilds a world from the contents of its sections, listed by name.
func OpenCheckpoint(sections map[string][][]byte, pool *num.Pool) (*World, error) {
	one := func(name string) []byte { return bytes.Join(sections[name], nil) }
	var r input.Reader
	var s checkpointState
	v, err := input.Parse(one("state"))
	if err == nil {
		err = r.Decode(v, &s)
	}
	if err != nil {
		return nil, err
	}
	w := New(s.Config, pool)
	w.tier, w.tick, w.time, w.rng, w.nextID, w.lastID = s.Tier, s.Tick, s.Time, s.RNG, s.NextID, s.LastID
	w.heat.Res, w.eventErrors = [3]int{s.Grid.NX, s.Grid.NY, s.Grid.NZ}, new(keepNewest(s.EventErrors, MaxEventErrors))
	w.expectVehicles(slices.ContainsFunc(s.Tables, func(size tableSize) bool { return size.Name == vehicleTable }))
	tables := w.tables(new([tableCount]state.Table))
	for _, size := range s.Tables {
		i := slices.IndexFunc(tables, func(table state.Table) bool { return table.Name() == size.Name })
		if i < 0 {
			return nil, fmt.Errorf("it has a table %q, which this release does not know", input.Shorten(size.Name))
		}
		if err := w.openTable(tables[i], size.Rows, one); err != nil {
			return nil, fmt.Errorf("%s: %w", size.Name, err)
		}
	}
	geometry, geometryErr := input.Parse(one("geometry"))
	queue, queueErr := input.Parse(one("queue"))
	entities, entitiesErr := input.Parse(one("entities"))
	laws, lawsErr := input.Parse(one("laws"))
	cells, gridErr := input.Parse(one("grid"))
	models, modelsErr := input.Parse(one(robotModels))
	attached, boardErr := input.Parse(one("board"))
	if err := errors.Join(boardErr, geometryErr, queueErr, entitiesErr, lawsErr, gridErr, modelsErr, w.loadModels(&r, models), w.openLog(sections["log"], s.Forgotten)); err != nil {
		return nil, err
	}
	if err := errors.Join(w.loadGeometry(&r, geometry), w.loadQueue(&r, queue), w.loadEntities(&r, entities, one), w.loadLaws(&r, laws), w.loadGrid(&r, cells, sections[gridCells])); err != nil {
		return nil, err
	}
	return w, errors.Join(w.loadBoard(&r, attached, true), w.checkState())
}

func (w *World) openTable(table state.Table, rows int, section func(name string) []byte) error {
	most := mostRows(table.Name(), MaxBodies, MaxParticles)
	if table.Name() == "heat" {
		if most = w.heat.Cells(); rows < most {
			return fmt.Errorf("it has %d rows for %d cells", rows, most)
		}
	}
	if rows > most {
		return fmt.Errorf("it has %d rows, and the limit is %d", rows, most)
	}
	table.Reset(rows)
	for _, c := range table.Columns() {
		var err error
		switch packed := section(columnSectionName(table, &c)); {
		case len(packed) == 0:
		case c.IsText():
			var texts []string
			if err = json.Unmarshal(packed, &texts); err == nil && len(texts) != rows {
				err = fmt.Errorf("has %d strings for %d rows", len(texts), rows)
			} else if err == nil {
				table.SetText(&c, texts)
			}
		default:
			err = table.Unpack(&c, packed, c.StoredWidth())
		}
		if err != nil {
			return fmt.Errorf("%s %w", c.Name, err)
		}
	}
	return nil
}

// loggedEvent is an event of the log as it was stored. The log is only ever shown, and reading
// its thousands of events would take longer than the rest of a checkpoint.
type loggedEvent struct{ json.RawMessage }

func (*loggedEvent) header() *eventHeader { return &eventHeader{} }

func (*loggedEvent) apply(*World, uint64) error {
	return errors.New("an event of a stored log cannot be applied")
}

func (w *World) openLog(pages [][]byte, forgotten uint64) error {
	w.log.total = forgotten
	for _, page := range pages {
		var entries []struct {
			Tick, ID uint64
			Event    loggedEvent
		}
		if err := json.Unmarshal(page, &entries); err != nil {
			return fmt.Errorf("log: %w", err)
		}
		for i := range entries {
			w.log.append(Command{entries[i].Tick, entries[i].ID, &entries[i].Event})
		}
	}
	return nil
}
