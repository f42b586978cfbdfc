package world

import (
	"encoding/base64"
	"strings"

	"worldsim/internal/format/input"
	"worldsim/internal/sim/state"
	"worldsim/internal/sim/vehicle"
)

// loadTables reads every table of columns. A section that is present replaces its table and
// the tables nested in it; one that is absent keeps them.
func (w *World) loadTables(r *input.Reader, document input.Value) error {
	tables := w.columnTables()
	for _, table := range tables {
		parent, name, nested := strings.Cut(table.Name(), ".")
		section := document.Get(parent)
		if section.Absent() {
			continue
		}
		if nested {
			section = section.Get(name)
		}
		if section.Absent() {
			table.Reset(0)
			continue
		}
		if err := r.Key(table.Name(), func() error { return w.loadTable(r, table, section, keysOf(table, tables)) }); err != nil {
			return err
		}
	}
	if water := document.Get("fluid"); !water.Absent() && water.Get("rho").Absent() {
		for i := range w.fluid.Particles {
			w.fluid.Particles[i].Rho = float32(w.config.Systems.Fluid.Rho0)
		}
	}
	return nil
}

// keysOf returns the keys that a table's section may have beside n.
func keysOf(table state.Table, all []state.Table) (keys []string) {
	for _, c := range table.Columns() {
		keys = append(keys, c.Name)
	}
	for _, other := range all {
		if name, nested := strings.CutPrefix(other.Name(), table.Name()+"."); nested {
			keys = append(keys, name)
		}
	}
	if table.Name() == "fluid" {
		keys = append(keys, "p")
	}
	return keys
}

func (w *World) loadTable(r *input.Reader, table state.Table, section input.Value, keys []string) error {
	var size struct {
		N int `json:"n" required:"true"`
	}
	if err := r.DecodeFields(section, &size, keys...); err != nil {
		return err
	}
	// Lowering the tier deletes nothing, so a world may hold as much as the highest tier allows.
	c, high := &w.config.Systems, High.Limits()
	most := mostRows(table.Name(), max(or(c.Rigid.MaxBodies, 0), high.Bodies), max(or(c.Fluid.MaxParticles, 0), high.Particles))
	if size.N > most {
		return r.Failf("n", "is %d; this config allows at most %d", size.N, most)
	}
	return loadColumns(r, table, section, size.N)
}

func mostRows(table string, bodies, particles int) int {
	switch table {
	case "rigid":
		return bodies
	case "rigid.contacts":
		return 1 << 24
	case "fluid.ports":
		return MaxPorts
	case "fluid", "fluid.heat":
		return particles
	case "rigid.robots":
		return MaxRobots
	case "rigid.joints":
		return MaxJoints
	case vehicleTable:
		return vehicle.MaxCars
	case "vehicles.gates":
		return vehicle.MaxCars * (vehicle.MaxCheckpoints + 1)
	case "nbody":
		return MaxPointMasses
	}
	return MaxBodies + MaxJoints + MaxPointMasses + MaxHeatSources + MaxPorts
}

// loadColumns replaces a table with n rows. A column that is missing takes its default, which
// is how a document of an older release opens.
func loadColumns(r *input.Reader, table state.Table, section input.Value, n int) error {
	if len(section.Raw()) < n { // checked first, so that a small document cannot claim much memory
		return r.Failf("", "is too short for its %d rows; each column must have that many values", n)
	}
	table.Reset(n)
	for _, c := range table.Columns() {
		v := section.Get(c.Name)
		if v.Absent() && c.Required {
			return r.Failf(c.Name, "is missing; it must be a column of %d values", n)
		}
		if v.Absent() {
			continue
		}
		if err := loadColumn(r, table, &c, v); err != nil {
			return err
		}
	}
	return nil
}

func loadColumn(r *input.Reader, table state.Table, c *state.Column, v input.Value) error {
	if c.IsText() {
		var texts []string
		if v.Len() != table.Len() {
			return r.Failf(c.Name, "has %d strings; it must have %d", v.Len(), table.Len())
		}
		err := r.DecodeKey(c.Name, v, &texts)
		if err == nil {
			table.SetText(c, texts)
		}
		return err
	}
	text, isText := v.Text()
	packed, err := base64.StdEncoding.DecodeString(text)
	if err != nil || !isText {
		return r.Failf(c.Name, "is %s; it must be a padded base64 string", v)
	}
	if err := table.Unpack(c, packed, c.Width()); err != nil {
		return r.Failf(c.Name, "%v", err)
	}
	return nil
}
