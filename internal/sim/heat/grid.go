// Package heat is a temperature field on a grid of cells, with conduction, heaters, and
// transport by water. Every cell is the same medium, and the walls insulate.
package heat

import (
	"fmt"
	"math"

	"worldsim/internal/num"
	"worldsim/internal/sim/state"
)

// Ambient is the temperature at which every cell starts, K.
const Ambient = 293.15

// Grid divides a box into cells. Cell (i, j, k) is centred at min + (index + ½)·size/res and is
// element i + nx·(j + ny·k).
type Grid struct {
	Bounds num.Box
	Res    [3]int
}

// Cells returns the number of cells.
func (g *Grid) Cells() int { return g.Res[0] * g.Res[1] * g.Res[2] }

// CellSize returns the sides of one cell, m.
func (g *Grid) CellSize() num.Vec3 {
	return g.Bounds.Size().Div(num.V(float64(g.Res[0]), float64(g.Res[1]), float64(g.Res[2])))
}

// coordinates returns a point in cells from the lowest corner.
func (g *Grid) coordinates(p num.Vec3) num.Vec3 { return p.Sub(g.Bounds.Min).Div(g.CellSize()) }

// block is the cells from low to high on each axis, both included.
type block struct{ low, high [3]int }

// covering returns the cells that a box touches, or the nearest ones if it is outside the grid.
func (g *Grid) covering(box num.Box) (b block) {
	from, to := g.coordinates(box.Min), g.coordinates(box.Max)
	for axis, res := range g.Res {
		b.low[axis], b.high[axis] = num.FloorIn(from.At(axis), 0, res-1), num.FloorIn(to.At(axis), 0, res-1)
	}
	return b
}

// each visits the cells of a block in the order of their elements.
func (g *Grid) each(b block, visit func(cell int, at [3]int)) {
	for k := b.low[2]; k <= b.high[2]; k++ {
		for j := b.low[1]; j <= b.high[1]; j++ {
			for i := b.low[0]; i <= b.high[0]; i++ {
				visit(i+g.Res[0]*(j+g.Res[1]*k), [3]int{i, j, k})
			}
		}
	}
}

// eachCentre visits the cells that a box touches, with their centres.
func (g *Grid) eachCentre(box num.Box, visit func(cell int, centre num.Vec3)) {
	size := g.CellSize()
	g.each(g.covering(box), func(cell int, at [3]int) {
		visit(cell, g.Bounds.Min.Add(size.Mul(num.V(float64(at[0])+0.5, float64(at[1])+0.5, float64(at[2])+0.5))))
	})
}

var (
	cellSchema   = state.DeclareColumn[float64]("heat", "t", Ambient)
	sourceSchema = state.Declare[Source]("heat_sources")
)

// System is the heat of one world. It needs its Grid set and nothing else.
type System struct {
	Grid
	// Kelvin is the temperature of each cell. It is empty until something disturbs the field.
	Kelvin  []float64
	Sources []Source

	conduction *conduction // scratch
	flow       *flow       // scratch
}

// CellTable returns the temperatures as a column.
func (s *System) CellTable() state.Table { return cellSchema.Bind(&s.Kelvin) }

// FullCellTable is CellTable with a row for every cell, even in a field that is undisturbed.
func (s *System) FullCellTable() state.Table {
	full := System{Grid: s.Grid, Kelvin: s.Kelvin}
	full.allocate()
	return full.CellTable()
}

// AppendTables appends everything that the next tick reads, but for the Grid.
func (s *System) AppendTables(tables []state.Table) []state.Table {
	return append(tables, s.CellTable(), s.SourceTable())
}

// SourceTable returns the sources as columns.
func (s *System) SourceTable() state.Table { return sourceSchema.Bind(&s.Sources) }

// Active reports whether a tick has anything to do.
func (s *System) Active() bool { return len(s.Kelvin) > 0 || len(s.Sources) > 0 }

func (s *System) allocate() {
	if len(s.Kelvin) == 0 {
		s.CellTable().Reset(s.Cells())
	}
}

// Set gives a temperature to the cells whose centres are in a box, and returns how many there are.
func (s *System) Set(box num.Box, kelvin float64) (cells int) {
	s.eachCentre(box, func(cell int, centre num.Vec3) {
		if box.Contains(centre) {
			s.allocate()
			s.Kelvin[cell] = kelvin
			cells++
		}
	})
	return cells
}

// At returns the temperature at a point, trilinear between cell centres. A point outside them
// takes the nearest edge value.
func (s *System) At(p num.Vec3) float64 {
	if len(s.Kelvin) == 0 {
		return Ambient
	}
	var around block
	var fraction [3]float64
	position := s.coordinates(p)
	for axis, res := range s.Res {
		x := num.Clamp(position.At(axis)-0.5, 0, float64(res-1))
		around.low[axis] = num.FloorIn(x, 0, res-2)
		around.high[axis], fraction[axis] = around.low[axis]+1, x-float64(around.low[axis])
	}
	excess := 0.0
	s.each(around, func(cell int, at [3]int) {
		weight := 1.0
		for axis := range at {
			weight *= math.Abs(float64(around.high[axis]-at[axis]) - fraction[axis])
		}
		excess += float64(weight * (s.Kelvin[cell] - Ambient))
	})
	return Ambient + excess
}

// MeanExcess returns the mean temperature of the cells above Ambient, K.
func (s *System) MeanExcess() float64 {
	sum := 0.0
	for _, kelvin := range s.Kelvin {
		sum += kelvin - Ambient
	}
	return sum / float64(s.Cells())
}

// Extreme returns the centre of the cell that is furthest from Ambient, and its excess, K.
func (s *System) Extreme() (where num.Vec3, excess float64) {
	if len(s.Kelvin) > 0 {
		s.eachCentre(s.Bounds, func(cell int, centre num.Vec3) {
			if here := s.Kelvin[cell] - Ambient; math.Abs(here) > math.Abs(excess) {
				where, excess = centre, here
			}
		})
	}
	return where, excess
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
