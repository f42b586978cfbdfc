package heat

import (
	"math"

	"worldsim/internal/num"
)

// Field is a temperature for each cell.
type Field struct {
	Grid
	Kelvin []float64 // empty if all are Ambient
}

// Read returns the temperature of all that each cell holds, weighted by heat capacity. It is valid
// until the system is next used.
func (s *System) Read(m *Matter) Field {
	if m.isEmpty() {
		return s.Field
	}
	x := s.survey(m)
	s.blend(m, x)
	for _, p := range x.portions {
		b, c := &m.Bodies[p.owner], &x.cells[p.cell]
		capacity := float64(p.share * b.Capacity)
		c.capacity += capacity
		x.kelvin[p.cell] += (*b.Kelvin - x.kelvin[p.cell]) * capacity / c.capacity
	}
	return Field{s.Grid, x.kelvin}
}

// Describe visits each cell with what Read gives, and the heat capacity of all that it holds, J/K.
func (s *System) Describe(m *Matter, visit func(cell int, centre num.Vec3, kelvin, capacity float64)) {
	field, capacity := s.Read(m), m.Capacity*s.CellSize().Product()
	s.eachCentre(s.Bounds, func(cell int, centre num.Vec3) {
		if !m.isEmpty() {
			capacity = s.work().mixture.cells[cell].capacity
		}
		visit(cell, centre, field.of(cell), capacity)
	})
}

// Raise changes the temperature of all that each cell holds, K, down to 0 at the least.
func (s *System) Raise(m *Matter, rise func(cell int) float64) {
	for cell := range s.Cells() {
		if rise(cell) != 0 {
			s.allocate()
			s.Kelvin[cell] = max(s.Kelvin[cell]+rise(cell), 0)
		}
	}
	if m.isEmpty() {
		return
	}
	x := s.survey(m)
	for _, d := range x.drops {
		m.Warmth[d.owner] = max(m.Warmth[d.owner]+float64(d.share*rise(int(d.cell))), -Ambient)
	}
	for _, p := range x.portions {
		kelvin := m.Bodies[p.owner].Kelvin
		*kelvin = max(*kelvin+float64(p.share*rise(int(p.cell))), 0)
	}
}

// InCell returns the temperature of the cell that holds a point, K.
func (f *Field) InCell(p num.Vec3) float64 { return f.of(f.CellAt(p)) }

func (f *Field) of(cell int) float64 {
	if len(f.Kelvin) == 0 {
		return Ambient
	}
	return f.Kelvin[cell]
}

// At returns the temperature at a point, trilinear between cell centres. A point outside them
// takes the nearest edge value.
func (f *Field) At(p num.Vec3) float64 {
	if len(f.Kelvin) == 0 {
		return Ambient
	}
	var around block
	var fraction [3]float64
	position := f.coordinates(p)
	for axis, res := range f.Res {
		x := num.Clamp(position.At(axis)-0.5, 0, float64(res-1))
		around.low[axis] = num.FloorIn(x, 0, res-2)
		around.high[axis], fraction[axis] = around.low[axis]+1, x-float64(around.low[axis])
	}
	excess := 0.0
	f.each(around, func(cell int, at [3]int) {
		weight := 1.0
		for axis := range at {
			weight *= math.Abs(float64(around.high[axis]-at[axis]) - fraction[axis])
		}
		excess += float64(weight * (f.Kelvin[cell] - Ambient))
	})
	return Ambient + excess
}

// MeanExcess returns the mean temperature of the cells above Ambient, K.
func (f *Field) MeanExcess() float64 {
	sum := 0.0
	for _, kelvin := range f.Kelvin {
		sum += kelvin - Ambient
	}
	return sum / float64(f.Cells())
}

// Extreme returns the centre of the cell that is furthest from Ambient, and its excess, K.
func (f *Field) Extreme() (where num.Vec3, excess float64) {
	if len(f.Kelvin) > 0 {
		f.eachCentre(f.Bounds, func(cell int, centre num.Vec3) {
			if here := f.Kelvin[cell] - Ambient; math.Abs(here) > math.Abs(excess) {
				where, excess = centre, here
			}
		})
	}
	return where, excess
}
