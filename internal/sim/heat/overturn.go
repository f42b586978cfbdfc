package heat

import (
	"math"

	"worldsim/internal/num"
)

// Particles at rest jam, and need about 1% of their weight to slide past each other, which is some
// 40 K. So buoyancy also drives a flow on the grid, which carries heat and moves no particle. It obeys
// Darcy's law, u = τ·(buoyancy − ∇p), with τ = √(depth/g′). That gives the front of a lock exchange
// Benjamin's speed, √(g′·depth)/2. It is a sum of eddies, so as much enters a cell as leaves it.
const (
	mostSweeps     = 40
	overRelaxation = 1.6
	// faintest is the difference in density, about 0.5 K, under which the flow is in proportion to it.
	faintest = 1e-4
)

// eddy runs round four cells: along axis a, along the next axis, and back.
type eddy struct {
	faces [4]int32 // as three times the lower cell, plus the axis
	axis  int32
	work  float64 // J/kg that buoyancy does round it
}

// overturn finds the flow of this tick.
func (s *System) overturn(m *Matter, x *mixture, c *current) {
	w, size, strides := s.work(), s.CellSize(), s.strides()
	contrast, depth := s.findEddies(m, x)
	c.channels, c.capacity, c.change = c.channels[:0], WaterHeat*m.Density, num.Resize(c.change, len(x.cells))
	if len(w.loops) > 0 && contrast > 0 && depth > 0 {
		tau := math.Sqrt(depth / (m.Gravity.Len() * (contrast + faintest)))
		sweeps := min(num.Steps(2*depth, min(size.X, size.Y, size.Z)), mostSweeps)
		for face, flow := range w.relax(zeroed(&w.faceFlows, 3*len(x.cells)), size, tau, sweeps) {
			if flow != 0 {
				c.channels = append(c.channels, channel{from: int32(face / 3), to: int32(face/3 + strides[face%3]), flow: flow})
			}
		}
	}
	c.orient(len(x.cells))
}

// findEddies also returns the greatest relative difference of density, and the water's depth, m.
func (s *System) findEddies(m *Matter, x *mixture) (contrast, depth float64) {
	w, size, strides := s.work(), s.CellSize(), s.strides()
	light, fall := zeroed(&w.lightness, len(x.cells)), m.Gravity.Mul(size)
	least, most, wet := math.Inf(1), math.Inf(-1), block{low: s.Res}
	isWet := func(cell int) bool { return x.cells[cell].water >= flowingFill }
	s.each(s.covering(s.Bounds), func(cell int, at [3]int) {
		if isWet(cell) {
			light[cell] = m.Expansion(x.kelvin[cell] - Ambient)
			least, most = min(least, light[cell]), max(most, light[cell])
			for axis, index := range at {
				wet.low[axis], wet.high[axis] = min(wet.low[axis], index), max(wet.high[axis], index)
			}
		}
	})
	w.loops = w.loops[:0]
	s.each(wet, func(cell int, at [3]int) {
		for a := 0; a < 3 && isWet(cell); a++ {
			b := (a + 1) % 3
			next, side, far := cell+strides[a], cell+strides[b], cell+strides[a]+strides[b]
			if at[a] < wet.high[a] && at[b] < wet.high[b] && isWet(next) && isWet(side) && isWet(far) {
				work := float64(fall.At(a)*(light[side]-light[cell]+light[far]-light[next])) - float64(fall.At(b)*(light[next]-light[cell]+light[far]-light[side]))
				w.loops = append(w.loops, eddy{[4]int32{int32(3*cell + a), int32(3*next + b), int32(3*side + a), int32(3*cell + b)}, int32(a), work / 2})
			}
		}
	})
	down, _ := m.Gravity.Direction(num.Vec3{})
	for axis := range 3 {
		depth += float64(math.Abs(down.At(axis)) * size.At(axis) * float64(wet.high[axis]-wet.low[axis]+1))
	}
	return most - least, depth
}

// relax sets each eddy in turn so that drag round it matches buoyancy. The flows are in m³/s.
func (w *work) relax(flows []float64, size num.Vec3, tau float64, sweeps int) []float64 {
	var drags [3][3]float64 // by an eddy's axis: along that, along the next, and its step per unit of work
	for a := range drags {
		drag := size.Mul(size).Scale(1 / (tau * size.Product()))
		along, across := drag.At(a), drag.At((a+1)%3)
		drags[a] = [3]float64{along, across, overRelaxation / 2 / (along + across)}
	}
	for range sweeps {
		for i := range w.loops {
			e := &w.loops[i]
			f, drag := &e.faces, &drags[e.axis]
			more := float64(drag[2] * (e.work - float64(drag[0]*(flows[f[0]]-flows[f[2]])) - float64(drag[1]*(flows[f[1]]-flows[f[3]]))))
			flows[f[0]], flows[f[1]], flows[f[2]], flows[f[3]] = flows[f[0]]+more, flows[f[1]]+more, flows[f[2]]-more, flows[f[3]]-more
		}
	}
	return flows
}
