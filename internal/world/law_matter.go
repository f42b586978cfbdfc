package world

import (
	"fmt"
	"slices"
	"strings"

	"worldsim/internal/num"
	"worldsim/internal/sim/heat"
	"worldsim/internal/sim/law"
	"worldsim/internal/sim/rigid"
	"worldsim/internal/sim/state"
)

// matter is one of the physical systems, as its laws see it.
type matter struct {
	noun    string
	table   func(w *World) state.Table
	columns []matterColumn
}

// matterColumn is the table's column of its name, unless it has a get.
type matterColumn struct {
	law.Column
	get func(w *World, row int) float64
	set func(w *World, row int, x float64)
}

func stored(names string, low, high float64) (columns []matterColumn) {
	for name := range strings.FieldsSeq(names) {
		columns = append(columns, matterColumn{Column: law.Column{Name: name, Low: low, High: high}})
	}
	return columns
}

func derived(name string, get func(w *World, row int) float64) []matterColumn {
	return []matterColumn{{Column: law.Column{Name: name}, get: get}}
}

const hottestSet = 1e6 // K

// cell is what one of the heat grid's holds, all together.
type cell struct {
	Pos      num.Vec3 `col:"px py pz"`
	Kelvin   float64  `col:"temperature"`
	Capacity float64  `col:"heat_capacity"`
}

var cellSchema = state.Declare[cell]("cells")

var matters = map[string]*matter{
	law.Bodies: {"the body with id", func(w *World) state.Table { return w.rigid.BodyTable() }, slices.Concat(
		stored("px py pz", -1e9, 1e9), stored("vx vy vz qx qy qz qw", -1e6, 1e6), stored("wx wy wz", -1e4, 1e4),
		stored("m", lightestBody, 1e15), stored("temperature", 0, hottestSet), stored("id r mat_id group", 0, 0),
		derived("volume", func(w *World, row int) float64 { return w.rigid.Bodies[row].Shape.Volume() }),
		derived("area", func(w *World, row int) float64 { return w.rigid.Bodies[row].Shape.Area() }),
		derived("heat_capacity", func(w *World, row int) float64 { return w.bodyCapacity(&w.rigid.Bodies[row]) }),
	)},
	law.Fluid: {"particle", func(w *World) state.Table { return w.fluid.Table() }, slices.Concat(
		stored("px py pz vx vy vz", -1e6, 1e6), stored("rho", 0, 0),
		[]matterColumn{{
			law.Column{Name: "temperature", High: hottestSet}, (*World).particleKelvin,
			func(w *World, row int, kelvin float64) { w.fluid.Warmth[row] = kelvin - heat.Ambient },
		}},
		derived("m", func(w *World, _ int) float64 { return w.court.water.ParticleMass() }),
		derived("volume", func(w *World, _ int) float64 { return w.court.water.ParticleVolume() }),
		derived("heat_capacity", func(w *World, _ int) float64 { return heat.WaterHeat * w.court.water.ParticleMass() }),
	)},
	law.NBody: {"the point mass with id", func(w *World) state.Table { return w.nbody.Table() }, slices.Concat(
		stored("px py pz", -1e30, 1e30), stored("vx vy vz", -1e12, 1e12), stored("m", 1e-30, 1e60), stored("id", 0, 0),
	)},
	law.Heat: {"cell", func(w *World) state.Table { return cellSchema.Bind(&w.court.cells) }, slices.Concat(
		stored("px py pz heat_capacity", 0, 0), stored("temperature", 0, hottestSet),
		derived("volume", func(w *World, _ int) float64 { return w.heat.CellSize().Product() }),
	)},
	law.World: {noun: "the world"},
}

func (w *World) bodyCapacity(b *rigid.Body) float64 {
	return b.Mass * w.material(b.Material).SpecificHeat
}

var vectorNames = [...][2]string{{"pos", "px py pz"}, {"vel", "vx vy vz"}, {"quat", "qx qy qz qw"}, {"angvel", "wx wy wz"}, {"force", "fx fy fz"}, {"torque", "tx ty tz"}}

// sumsPerRow is room for a force and a torque.
const sumsPerRow = 6

// subject has the matter's columns, and then those that a force or a flux adds to, which is all that they may set.
func (m *matter) subject(kind string) (s law.Subject) {
	sums := map[string]string{law.Force: "fx fy fz", law.Flux: "power"}[kind]
	if kind == law.Force && m == matters[law.Bodies] {
		sums += " tx ty tz"
	}
	for _, c := range m.columns {
		if sums != "" {
			c.Low, c.High = 0, 0
		}
		s.Columns = append(s.Columns, c.Column)
	}
	for name := range strings.FieldsSeq(sums) {
		s.Columns = append(s.Columns, law.Column{Name: name, Low: -1e100, High: 1e100, Sum: true})
	}
	for _, vector := range vectorNames {
		alias := law.Alias{Name: vector[0]}
		for name := range strings.FieldsSeq(vector[1]) {
			alias.Columns = append(alias.Columns, slices.IndexFunc(s.Columns, func(c law.Column) bool { return c.Name == name }))
		}
		if alias.Columns[0] >= 0 {
			s.Aliases = append(s.Aliases, alias)
		}
	}
	return s
}

// matterRows is some matter during one pass.
type matterRows struct {
	*court
	*matter
	rows    state.Table
	ids     *state.Column // nil where a row's place stands for it
	skipped func(b *rigid.Body) bool
}

func (c *court) matterRowsOf(l *rule) *matterRows {
	rows := &c.matterRows
	if *rows = (matterRows{court: c, matter: l.matter}); l.matter.table != nil {
		rows.rows = l.matter.table(c.w)
		rows.ids = rows.rows.Column("id")
	}
	switch {
	case l.On.System != law.Bodies:
	case l.Kind == law.Force:
		rows.skipped = func(b *rigid.Body) bool { return b.Motion != rigid.Dynamic }
	case l.Kind == law.Flux:
		rows.skipped = func(b *rigid.Body) bool { return !holdsHeat(b) }
	case l.sets("px", "py", "pz", "vx", "vy", "vz", "qx", "qy", "qz", "qw", "wx", "wy", "wz"):
		rows.skipped = func(b *rigid.Body) bool { return b.Motion == rigid.Static || b.Robot != 0 }
	}
	return rows
}

func (r *matterRows) Len() int {
	if r.table == nil {
		return 1
	}
	return r.rows.Len()
}

func (r *matterRows) ID(row int) uint64 {
	if r.ids == nil {
		return uint64(row)
	}
	return uint64(r.rows.Value(r.ids, row))
}

func (r *matterRows) Describe(row int) string {
	if r.table == nil {
		return r.noun
	}
	return fmt.Sprint(r.noun, " ", r.ID(row))
}

func (r *matterRows) Choose(first int, into []float64) bool {
	for i := 0; r.skipped != nil && i < len(into); i++ {
		if into[i] = 1; r.skipped(&r.w.rigid.Bodies[first+i]) {
			into[i] = 0
		}
	}
	return r.skipped != nil
}

func (r *matterRows) Read(column, first int, into []float64) {
	c := &r.columns[column]
	if c.get == nil {
		r.rows.Read(r.rows.Column(c.Name), first, into)
		return
	}
	for i := range into {
		into[i] = c.get(r.w, first+i)
	}
}

func (r *matterRows) Write(column, first int, values, chosen []float64) {
	var own *state.Column
	if column < len(r.columns) {
		own = r.rows.Column(r.columns[column].Name)
	}
	for i, x := range values {
		switch {
		case chosen != nil && chosen[i] == 0:
		case own != nil:
			r.rows.Set(own, first+i, x)
		case column < len(r.columns):
			r.columns[column].set(r.w, first+i, x)
		default:
			r.sums[first+i][column-len(r.columns)] += x
		}
	}
}
