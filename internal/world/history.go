package world

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"math"
	"slices"
	"strings"

	"worldsim/internal/format/input"
	"worldsim/internal/num"
	"worldsim/internal/sim/state"
)

// History says which rows to keep of a world's ticks.
type History struct {
	Every     uint64         `json:"every" default:"1" range:"[1, 1e15]" doc:"Keep the ticks that are multiples of this"`
	Tables    []string       `json:"tables" range:"[1, 64]" doc:"Of bodies, nbody, fluid, totals, probes, census, grid and entities; all but fluid and grid if absent"`
	KeepTicks *uint64        `json:"keep_ticks" range:"[1, 1e15]" doc:"Forget the rows of ticks before the newest so many; null keeps all"`
	Probes    []HistoryProbe `json:"probes,omitempty" range:"[0, 1024]" doc:"The rows of the probes table"`
}

// HistoryProbe is a point that history follows.
type HistoryProbe struct {
	Name     string   `json:"name" range:"[0, 256]"`
	Pos      num.Vec3 `json:"pos" required:"true" limit:"1e30"`
	Quantity string   `json:"quantity" default:"temperature" enum:"temperature density pressure velocity height"`
}

// Validate names the tables, if they are not named.
func (h *History) Validate(r *input.Reader) error {
	if h.Tables == nil {
		h.Tables = slices.DeleteFunc(HistoryTables(), func(name string) bool { return name == "fluid" || name == "grid" })
	}
	for i, name := range h.Tables {
		if !slices.Contains(HistoryTables(), name) || slices.Contains(h.Tables[:i], name) {
			return r.Failf("tables", "has %q; it must list some of %s, each once", input.Shorten(name), strings.Join(HistoryTables(), ", "))
		}
	}
	if len(h.Probes) > 0 && !slices.Contains(h.Tables, "probes") {
		return r.Failf("tables", "is %q; it must have probes, since some are listed", h.Tables)
	}
	return nil
}

// Field is a column of a history table.
type Field struct {
	Name     string `json:"name"`
	Kind     string `json:"kind"`
	Optional bool   `json:"-"` // a row may have no value
}

// The kinds of field, beside the types of entities' fields. Numbers of either kind are packed as float64, and text as a JSON list.
const (
	FloatField = "float"
	WholeField = "whole"
	TextField  = "text"
)

type historyTable struct {
	name   string
	fields []Field
	// sample appends to each column, and returns the number of rows.
	sample func(w *World, fields []Field, columns [][]byte) int
}

func fieldsNamed(names string) (fields []Field) {
	kinds := map[string]string{"id": WholeField, "mat_id": WholeField, "name": TextField, "quantity": TextField,
		"row": WholeField, "col": WholeField, "channel": WholeField, "population": WholeField}
	for name := range strings.FieldsSeq(names) {
		fields = append(fields, Field{Name: name, Kind: cmp.Or(kinds[name], FloatField)})
	}
	return fields
}

var historyTables = []historyTable{
	{"bodies", fieldsNamed("id px py pz vx vy vz qx qy qz qw wx wy wz r m mat_id temperature"), func(w *World, fields []Field, columns [][]byte) int {
		return sampleTable(w.rigid.BodyTable(), fields, columns)
	}},
	{"nbody", fieldsNamed("id px py pz vx vy vz m"), func(w *World, fields []Field, columns [][]byte) int {
		return sampleTable(w.nbody.Table(), fields, columns)
	}},
	{"fluid", fieldsNamed("px py pz vx vy vz rho temperature"), func(w *World, fields []Field, columns [][]byte) int {
		last := len(fields) - 1
		columns[last] = computeF64(len(w.fluid.Particles), 1, w.particleKelvin)
		return sampleTable(w.fluid.Table(), fields[:last], columns)
	}},
	{"totals", fieldsNamed(`kinetic_energy potential_energy thermal_energy momentum_x momentum_y momentum_z
		angular_momentum_x angular_momentum_y angular_momentum_z fluid_mass`), sampleTotals},
	{"probes", fieldsNamed("name quantity px py pz value vx vy vz"), sampleProbes},
	{"census", fieldsNamed("population mass"), sampleCensus},
	{"grid", fieldsNamed("row col channel value"), sampleGrid},
}

// HistoryTables returns the name of every table.
func HistoryTables() (names []string) {
	for _, table := range historyTables {
		names = append(names, table.name)
	}
	return append(names, Entities)
}

func findHistoryTable(name string) historyTable {
	for _, table := range historyTables {
		if table.name == name {
			return table
		}
	}
	return historyTable{}
}

// HistoryFields returns a table's columns but for tick and time. Those of entities come from a Selection.
func HistoryFields(table string) []Field { return findHistoryTable(table).fields }

// Rows is one table at one tick.
type Rows struct {
	Tick    uint64
	Time    float64
	N       int
	Fields  []Field
	Columns [][]byte // one for each field
	// Contents has one for each column if they are large, and they then never change.
	Contents []Contents
}

// Sample visits a table as it is now, with the name of its stream. Entities have one for each archetype.
// The rows are valid during the call, and reuse the memory of scratch.
func (w *World) Sample(name string, scratch *Rows, visit func(stream string, rows *Rows)) {
	if name == Entities {
		for _, t := range w.entities.Tables {
			var rows Rows
			w.sampleEntities(t, &rows)
			visit(streamOf(t.Archetype), &rows)
		}
		return
	}
	table, rows := findHistoryTable(name), scratch
	rows.Fields, rows.Columns = table.fields, num.Resize(rows.Columns, len(table.fields))
	for i := range rows.Columns {
		rows.Columns[i] = rows.Columns[i][:0]
	}
	rows.Tick, rows.Time, rows.N = w.tick, w.time, table.sample(w, table.fields, rows.Columns)
	visit(name, rows)
}

func sampleTable(table state.Table, fields []Field, columns [][]byte) int {
	for i, field := range fields {
		columns[i] = table.AppendColumn(columns[i], table.Column(field.Name), 8)
	}
	return table.Len()
}

func appendRow(columns [][]byte, values ...Number) {
	for i, value := range values {
		columns[i] = binary.LittleEndian.AppendUint64(columns[i], math.Float64bits(float64(value)))
	}
}

func sampleTotals(w *World, _ []Field, columns [][]byte) int {
	t := w.Totals()
	p, l := t.Momentum, t.AngularMomentum
	appendRow(columns, t.KineticEnergy, t.PotentialEnergy, t.ThermalEnergy, p[0], p[1], p[2], l[0], l[1], l[2], t.FluidMass)
	return 1
}

func sampleProbes(w *World, _ []Field, columns [][]byte) int {
	if w.config.History == nil || len(w.config.History.Probes) == 0 {
		return 0
	}
	var probes []Probe
	var names, quantities []string
	for _, p := range w.config.History.Probes {
		probes, names, quantities = append(probes, Probe{p.Pos, p.Quantity}), append(names, p.Name), append(quantities, p.Quantity)
	}
	columns[0], _ = json.Marshal(names) // strings always encode
	columns[1], _ = json.Marshal(quantities)
	for i, reading := range w.Measure(probes) {
		pos, value, vel := Numbers(probes[i].Pos), Number(reading.Speed), Numbers(num.Splat(math.NaN()))
		switch found := reading.Value.(type) {
		case Number:
			value = found
		case [3]Number:
			vel = found
		}
		appendRow(columns[2:], pos[0], pos[1], pos[2], value, vel[0], vel[1], vel[2])
	}
	return len(probes)
}
