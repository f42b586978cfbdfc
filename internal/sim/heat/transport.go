package heat

import (
	"fmt"
	"math"

	"worldsim/internal/num"
)

// flow is the water as the grid sees it.
type flow struct {
	cells  []wetCell
	change []float64
	wet    block // the cells that hold water, if any
	any    bool
}

type wetCell struct {
	fill     float64  // the share of the cell that is water
	momentum num.Vec3 // fill × velocity, m/s
}

// Water is a source of water particles: cubes with a side of one pitch.
type Water interface {
	Motion(particle int) (pos, vel num.Vec3)
}

// gather spreads particles [first, end) over the cells that they overlap.
func (s *System) gather(water Water, first, end int, pitch float64) *flow {
	if s.flow == nil || len(s.flow.cells) != s.Cells() {
		s.flow = &flow{cells: make([]wetCell, s.Cells()), change: make([]float64, s.Cells())}
	}
	f := s.flow
	if f.any {
		s.each(f.wet, func(cell int, _ [3]int) { f.cells[cell] = wetCell{} })
	}
	f.any, f.wet = false, block{low: s.Res}
	perMetre := num.Splat(1).Div(s.CellSize())
	half := perMetre.Scale(pitch / 2)
	for particle := first; particle < end; particle++ {
		pos, vel := water.Motion(particle)
		if !s.Bounds.Contains(pos) {
			continue
		}
		centre := pos.Sub(s.Bounds.Min).Mul(perMetre)
		from := [3]float64{centre.X - half.X, centre.Y - half.Y, centre.Z - half.Z}
		to := [3]float64{centre.X + half.X, centre.Y + half.Y, centre.Z + half.Z}
		var b block
		for axis, res := range s.Res {
			b.low[axis], b.high[axis] = num.FloorIn(from[axis], 0, res-1), num.FloorIn(to[axis], 0, res-1)
			f.wet.low[axis], f.wet.high[axis] = min(f.wet.low[axis], b.low[axis]), max(f.wet.high[axis], b.high[axis])
		}
		f.any = true
		s.each(b, func(cell int, at [3]int) {
			share := 1.0
			for axis, index := range at {
				share = float64(share * (min(to[axis], float64(index+1)) - max(from[axis], float64(index))))
			}
			c := &f.cells[cell]
			c.fill, c.momentum = c.fill+share, c.momentum.AddScaled(vel, share)
		})
	}
	return f
}

// Mix brings each cell towards the temperature of new water, by the share of it that the water fills.
func (s *System) Mix(water Water, first, end int, pitch, kelvin float64) {
	f := s.gather(water, first, end, pitch)
	if !f.any {
		return
	}
	s.allocate()
	s.each(f.wet, func(cell int, _ [3]int) {
		s.Kelvin[cell] += float64(min(f.cells[cell].fill, 1) * (kelvin - s.Kelvin[cell]))
	})
}

// Carry lets the first count particles move heat for dt seconds.
//
// Each cell moves towards the temperature of what flows into it (first-order upwind), which can
// never overshoot. At a free surface the flow is not free of divergence and gains do not match
// losses, so the larger of the two is scaled down to the smaller: the total is then exact.
func (s *System) Carry(water Water, count int, pitch, dt float64, mostSubsteps int) error {
	if len(s.Kelvin) == 0 || count == 0 {
		return nil
	}
	f := s.gather(water, 0, count, pitch)
	if !f.any {
		return nil
	}
	reach := f.wet
	for axis, res := range s.Res {
		reach.low[axis], reach.high[axis] = max(reach.low[axis]-1, 0), min(reach.high[axis]+1, res-1)
	}
	for substep, substeps := 0, 1; substep < substeps; substep++ {
		var gained, lost, fastest float64
		size := s.CellSize()
		s.each(reach, func(cell int, at [3]int) {
			warming, inflow := s.inflow(cell, at, size)
			f.change[cell], fastest = warming, max(fastest, inflow)
			gained, lost = gained+max(warming, 0), lost+max(-warming, 0)
		})
		if substeps = num.Steps(dt, 1/fastest); substeps > mostSubsteps {
			return fmt.Errorf("heat: the water crosses %d cells in a tick; at most %d are allowed, so use a shorter dt or larger cells", substeps, mostSubsteps)
		}
		moved := min(gained, lost) * dt / float64(substeps)
		if moved == 0 {
			return nil
		}
		s.each(reach, func(cell int, _ [3]int) {
			total := gained
			if f.change[cell] < 0 {
				total = lost
			}
			s.Kelvin[cell] = max(s.Kelvin[cell]+float64(f.change[cell]/total*moved), 0)
		})
	}
	return nil
}

// inflow returns how fast the flow warms a cell, K/s, and replaces its contents, 1/s.
func (s *System) inflow(cell int, at [3]int, size num.Vec3) (warming, inflow float64) {
	here, stride := &s.flow.cells[cell], 1
	for axis, res := range s.Res {
		for side := -1; side <= 1; side += 2 {
			if next := at[axis] + side; next < 0 || next >= res {
				continue
			}
			there := &s.flow.cells[cell+side*stride]
			if towards := here.momentum.At(axis) + there.momentum.At(axis); float64(side)*towards < 0 {
				// The mean speed of the water on both sides, through as much of the face as is wet.
				rate := math.Abs(towards) / (here.fill + there.fill) * min(max(here.fill, there.fill), 1) / size.At(axis)
				warming += float64(rate * (s.Kelvin[cell+side*stride] - s.Kelvin[cell]))
				inflow += rate
			}
		}
		stride *= res
	}
	return warming, inflow
}
