package heat

import (
	"fmt"
	"math"

	"worldsim/internal/num"
)

const (
	// fullFlow is the fill from which a cell's contents move at the full speed of its water.
	fullFlow = 0.25
	// dragged is how many cells of the medium around the water move with it. Without them, heat
	// would stay behind in every cell that the water leaves.
	dragged = 2
)

// Carry lets the first count particles move heat for dt seconds.
//
// Each cell moves towards the temperature of what flows into it: upwind, sharpened by a limiter
// that never overshoots. The flow is not free of divergence, so gains do not match losses; the
// larger of the two is scaled down to the smaller, and the total is then exact.
func (s *System) Carry(water Water, count int, pitch, dt float64, mostSubsteps int) error {
	if len(s.Kelvin) == 0 || count == 0 {
		return nil
	}
	f := s.gather(water, 0, count, pitch)
	if !f.any {
		return nil
	}
	// At most half of a cell may be replaced in a substep, through its six faces.
	substeps := num.Steps(dt, 0.25/s.spreadVelocity())
	if substeps > mostSubsteps {
		return fmt.Errorf("heat: the water is so fast that a tick needs %d substeps; at most %d are allowed, so use a shorter dt or larger cells", substeps, mostSubsteps)
	}
	cellsPerSpeed := num.Splat(dt / float64(substeps)).Div(s.CellSize())
	for range substeps {
		s.each(f.wet, func(cell int, _ [3]int) { f.change[cell] = 0 })
		s.each(f.wet, func(cell int, at [3]int) { s.crossFaces(cell, at, cellsPerSpeed) })
		var gained, lost float64
		s.each(f.wet, func(cell int, _ [3]int) {
			gained, lost = gained+max(f.change[cell], 0), lost+max(-f.change[cell], 0)
		})
		moved := min(gained, lost)
		if moved == 0 {
			return nil
		}
		s.each(f.wet, func(cell int, _ [3]int) {
			total := gained
			if f.change[cell] < 0 {
				total = lost
			}
			s.Kelvin[cell] = max(s.Kelvin[cell]+float64(f.change[cell]/total*moved), 0)
		})
	}
	return nil
}

// spreadVelocity gives each cell in or near the water a velocity. It returns the most cells that
// are crossed in a second, summed over the axes.
func (s *System) spreadVelocity() (fastest float64) {
	f, peak := s.flow, num.Vec3{}
	s.each(f.wet, func(cell int, _ [3]int) {
		if c := &f.cells[cell]; c.fill > 0 {
			c.vel, c.fill = c.vel.Scale(1/max(c.fill, fullFlow)), min(c.fill, fullFlow)
			peak = peak.Max(c.vel.Abs())
		}
	})
	for axis, res := range s.Res {
		f.wet.low[axis], f.wet.high[axis] = max(f.wet.low[axis]-dragged-1, 0), min(f.wet.high[axis]+dragged+1, res-1)
	}
	for hops := 1; hops <= dragged; hops++ {
		s.each(f.wet, func(cell int, at [3]int) {
			here := &f.cells[cell]
			for axis := 0; axis < 3 && here.fill < fullFlow; axis++ {
				for side := -1; side <= 1; side += 2 {
					if there := &f.cells[s.neighbour(cell, at, axis, side)]; there.hops < hops && there.fill > here.fill {
						*here = wetCell{there.fill, there.vel, hops}
					}
				}
			}
		})
	}
	return peak.Dot(num.Splat(1).Div(s.CellSize()))
}

// neighbour returns the cell some steps along an axis, or the last one before a wall.
func (g *Grid) neighbour(cell int, at [3]int, axis, steps int) int {
	stride := [3]int{1, g.Res[0], g.Res[0] * g.Res[1]}[axis]
	return cell + stride*(min(max(at[axis]+steps, 0), g.Res[axis]-1)-at[axis])
}

// crossFaces adds what flows through a cell's three upper faces to the change on both sides.
func (s *System) crossFaces(cell int, at [3]int, cellsPerSpeed num.Vec3) {
	f, t := s.flow, s.Kelvin
	for axis := range 3 {
		if at[axis] == f.wet.high[axis] {
			continue
		}
		from, to, behind := cell, s.neighbour(cell, at, axis, 1), -1
		share := float64((f.cells[from].vel.At(axis) + f.cells[to].vel.At(axis)) / 2 * cellsPerSpeed.At(axis))
		if share == 0 {
			continue
		}
		if share < 0 {
			from, to, behind, share = to, from, 2, -share
		}
		// What crosses is not at the mean of the cell it leaves, but further along its slope.
		ahead := float64((1 - share) / 2 * superbee(t[from]-t[s.neighbour(cell, at, axis, behind)], t[to]-t[from]))
		f.change[from] -= float64(share * ahead)
		f.change[to] += float64(share * (t[from] + ahead - t[to]))
	}
}

// superbee is Roe's limiter: the steepest slope between two differences that makes no new extreme.
func superbee(a, b float64) float64 {
	if a*b <= 0 {
		return 0
	}
	return math.Copysign(min(max(math.Abs(a), math.Abs(b)), 2*min(math.Abs(a), math.Abs(b))), a)
}
