package heat

import (
	"worldsim/internal/num"
)

// flow is the water as the grid sees it.
type flow struct {
	cells  []wetCell
	change []float64
	wet    block // holds every cell that is not zero
	any    bool
}

type wetCell struct {
	fill float64  // the share of the cell that is water
	vel  num.Vec3 // m/s; gather leaves it multiplied by fill
	hops int      // how many cells away the water is whose velocity it has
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
			c.fill, c.vel = c.fill+share, c.vel.AddScaled(vel, share)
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
