package heat

import (
	"fmt"
	"slices"

	"worldsim/internal/num"
	"worldsim/internal/sim/state"
)

var (
	cellSchema   = state.DeclareColumn[float64]("heat", "t", Ambient)
	sourceSchema = state.Declare[Source]("heat_sources")
)

// System is the heat of one world. It needs its Grid set and nothing else.
type System struct {
	Field   // of the medium
	Sources []Source

	scratch *work
}

// CellTable returns the temperatures as a column.
func (f *Field) CellTable() state.Table { return cellSchema.Bind(&f.Kelvin) }

// FullCellTable is CellTable with a row for every cell, even in a field that is undisturbed.
func (f *Field) FullCellTable() state.Table {
	full := *f
	full.allocate()
	return full.CellTable()
}

// AppendTables appends everything that the next tick reads, but for the Grid.
func (s *System) AppendTables(tables []state.Table) []state.Table {
	return append(tables, s.CellTable(), s.SourceTable())
}

// SourceTable returns the sources as columns.
func (s *System) SourceTable() state.Table { return sourceSchema.Bind(&s.Sources) }

// Active reports whether the medium or a source gives a tick anything to do.
func (s *System) Active() bool { return len(s.Sources) > 0 || s.Disturbed() }

// Disturbed reports whether any cell is not at Ambient.
func (f *Field) Disturbed() bool {
	return slices.ContainsFunc(f.Kelvin, func(kelvin float64) bool { return kelvin != Ambient })
}

func (f *Field) allocate() {
	if len(f.Kelvin) == 0 {
		f.CellTable().Reset(f.Cells())
	}
}

// Set gives a temperature to what is in the cells whose centres are in a box, and returns how many
// there are. A body goes as far towards it as it lies in them.
func (s *System) Set(m *Matter, box num.Box, kelvin float64) (cells int) {
	chosen := make([]bool, s.Cells())
	s.eachCentre(box, func(cell int, centre num.Vec3) {
		if box.Contains(centre) {
			s.allocate()
			s.Kelvin[cell], chosen[cell] = kelvin, true
			cells++
		}
	})
	for i := range m.Warmth {
		if pos, _ := m.Water.Motion(i); s.Bounds.Contains(pos) && chosen[s.CellAt(pos)] {
			m.Warmth[i] = kelvin - Ambient
		}
	}
	if len(m.Bodies) == 0 {
		return cells
	}
	shares := make([]float64, len(m.Bodies))
	for _, p := range s.survey(m).portions {
		if chosen[p.cell] {
			shares[p.owner] += p.share
		}
	}
	for i, share := range shares {
		*m.Bodies[i].Kelvin += float64(min(share, 1) * (kelvin - *m.Bodies[i].Kelvin))
	}
	return cells
}

// Energy returns the heat above Ambient in the medium, the water and the bodies, J.
func (s *System) Energy(m *Matter) float64 {
	if m.isEmpty() {
		return s.MeanExcess() * s.Bounds.Size().Product() * m.Capacity
	}
	var medium, water, bodies float64
	for i, c := range s.survey(m).cells {
		medium += float64(c.medium * (s.of(i) - Ambient))
	}
	for _, warmth := range m.Warmth {
		water += warmth
	}
	for i := range m.Bodies {
		bodies += float64(m.Bodies[i].Capacity * (*m.Bodies[i].Kelvin - Ambient))
	}
	return float64(medium*m.Capacity*s.CellSize().Product()) + float64(water*m.particleCapacity()) + bodies
}

// hottest bounds temperatures, K, so that sums of them stay finite.
const hottest = 1e100

// Check reports the first value that cannot be stepped, in rows that came from outside.
func (s *System) Check() error {
	for cell, kelvin := range s.Kelvin {
		if !(kelvin >= 0 && kelvin <= hottest) {
			return fmt.Errorf("heat: cell %d is at %g K; it must be from 0 to %g", cell, kelvin, hottest)
		}
	}
	return nil
}
