package heat

import (
	"math"
	"slices"

	"worldsim/internal/num"
)

// flowingFill is the least water in a cell that a frozen flow passes through.
const flowingFill = 0.3

// Port is where water enters or leaves a frozen flow.
type Port struct {
	Pos    num.Vec3
	Radius float64
	Flow   float64 // m³/s, negative for a drain. Freeze cuts it to what the other side can match.
	Warmth float64 // K above Ambient, of what enters. Step sets a drain's to the mean of what left.
}

// channel is the face between two cells of water.
type channel struct {
	from, to int32
	ease     float64 // m: its wet area over the distance between the cells
	flow     float64 // m³/s
}

// tap is a port's flow in one cell.
type tap struct {
	port, cell int32
	flow       float64
}

// current is a flow, as volumes that cross the faces of cells. As much enters a cell as
// leaves it, so carrying heat upwind keeps the total and makes no new extreme.
type current struct {
	ports            []Port
	taps, lastTaps   []tap
	found, lastFound []channel // as the particles give them
	channels         []channel
	outflow, change  []float64 // by cell
	pool             []int32   // by cell: another of the same body of water
	capacity         float64   // of water, J/(m³·K)
}

// Freeze readies a Step in which the water stays put and its velocities carry heat. It returns the longest stable substep, s.
func (s *System) Freeze(m *Matter, ports []Port) float64 {
	x, c := s.survey(m), &s.work().frozen
	s.blend(m, x)
	c.ports, c.capacity = ports, WaterHeat*m.Density
	s.findChannels(x, c)
	s.findTaps(c)
	if len(c.outflow) != len(x.cells) || !slices.Equal(c.found, c.lastFound) || !slices.Equal(c.taps, c.lastTaps) {
		c.lastFound, c.lastTaps = append(c.lastFound[:0], c.found...), append(c.lastTaps[:0], c.taps...)
		c.balance(len(x.cells))
	}
	return c.longestSubstep(x)
}

func (c *current) longestSubstep(x *mixture) float64 {
	longest := math.Inf(1)
	for i, outflow := range c.outflow {
		if outflow > 0 {
			longest = min(longest, x.cells[i].capacity/(c.capacity*outflow))
		}
	}
	return longest
}

func (s *System) findChannels(x *mixture, c *current) {
	size, strides := s.CellSize(), s.strides()
	c.found, c.pool = c.found[:0], num.Resize(c.pool, len(x.cells))
	for i := range c.pool {
		c.pool[i] = int32(i)
	}
	s.each(s.covering(s.Bounds), func(cell int, at [3]int) {
		for axis, here := 0, &x.cells[cell]; axis < 3 && here.water >= flowingFill; axis++ {
			if next := cell + strides[axis]; at[axis]+1 < s.Res[axis] && x.cells[next].water >= flowingFill {
				area := min(here.water, x.cells[next].water, 1) * size.Product() / size.At(axis)
				c.found = append(c.found, channel{int32(cell), int32(next), area / size.At(axis), area * here.vel.Add(x.cells[next].vel).At(axis) / 2})
				c.pool[c.poolOf(int32(next))] = c.poolOf(int32(cell))
			}
		}
	})
}

func (c *current) poolOf(cell int32) int32 {
	for c.pool[cell] != cell {
		c.pool[cell] = c.pool[c.pool[cell]]
		cell = c.pool[cell]
	}
	return cell
}

// findTaps gives each port the cells nearest to it in the largest body of water, since a jet through the air is not joined to that.
func (s *System) findTaps(c *current) {
	var in, out float64
	for _, p := range c.ports {
		in, out = in+max(p.Flow, 0), out+max(-p.Flow, 0)
	}
	through := min(in, out)
	if c.taps = c.taps[:0]; through == 0 || len(c.found) == 0 {
		for i := range c.ports {
			c.ports[i].Flow = 0
		}
		return
	}
	sizes := num.Resize(c.change, len(c.pool))
	clear(sizes)
	for _, link := range c.found {
		sizes[c.poolOf(link.from)]++
	}
	largest := int32(slices.Index(sizes, slices.Max(sizes)))
	for i := range c.ports {
		p, nearest, first := &c.ports[i], math.Inf(1), len(c.taps)
		if p.Flow > 0 {
			p.Flow *= through / in
		} else {
			p.Flow *= through / out
		}
		eachWet := func(visit func(cell int, distance float64)) {
			s.eachCentre(s.Bounds, func(cell int, centre num.Vec3) {
				if c.poolOf(int32(cell)) == largest {
					visit(cell, centre.Sub(p.Pos).Len())
				}
			})
		}
		eachWet(func(_ int, distance float64) { nearest = min(nearest, distance) })
		eachWet(func(cell int, distance float64) {
			if distance <= max(nearest, p.Radius) {
				c.taps = append(c.taps, tap{int32(i), int32(cell), 0})
			}
		})
		for j := first; j < len(c.taps); j++ {
			c.taps[j].flow = p.Flow / float64(len(c.taps)-first)
		}
	}
}

// balance adds the potential flow that makes each cell's inflow equal its outflow, by conjugate gradients.
func (c *current) balance(cells int) {
	c.channels, c.change = append(c.channels[:0], c.found...), num.Resize(c.change, cells)
	surplus, search, response := make([]float64, cells), make([]float64, cells), make([]float64, cells)
	largest := 0.0
	for _, t := range c.taps {
		surplus[t.cell], largest = surplus[t.cell]+t.flow, max(largest, math.Abs(t.flow))
	}
	for _, link := range c.channels {
		surplus[link.from], surplus[link.to], largest = surplus[link.from]-link.flow, surplus[link.to]+link.flow, max(largest, math.Abs(link.flow))
	}
	for left, last, rounds := dot(surplus, surplus), math.Inf(1), 0; math.Sqrt(left) > 1e-11*largest && rounds < 10_000; rounds++ {
		for i := range search {
			search[i], response[i] = surplus[i]+float64(left/last*search[i]), 0
		}
		for _, link := range c.channels {
			flow := float64(link.ease * (search[link.from] - search[link.to]))
			response[link.from], response[link.to] = response[link.from]+flow, response[link.to]-flow
		}
		length := left / dot(search, response)
		for i, link := range c.channels {
			c.channels[i].flow += float64(length * link.ease * (search[link.from] - search[link.to]))
		}
		for i := range surplus {
			surplus[i] -= float64(length * response[i])
		}
		left, last = dot(surplus, surplus), left
	}
	c.orient(cells)
}

// orient turns each channel the way it flows, and adds up what leaves each cell.
func (c *current) orient(cells int) {
	zeroed(&c.outflow, cells)
	for i, link := range c.channels {
		if link.flow < 0 {
			c.channels[i] = channel{link.to, link.from, link.ease, -link.flow}
		}
		c.outflow[c.channels[i].from] += c.channels[i].flow
	}
	for _, t := range c.taps {
		c.outflow[t.cell] += max(-t.flow, 0)
	}
}

func dot(a, b []float64) (sum float64) {
	for i := range a {
		sum += float64(a[i] * b[i])
	}
	return sum
}

// carry takes one of a tick's substeps, of h seconds.
func (c *current) carry(x *mixture, h float64, substeps int) {
	kelvin, change := x.kelvin, c.change
	clear(change)
	for _, link := range c.channels {
		moved := float64(link.flow * (kelvin[link.from] - Ambient))
		change[link.from] -= moved
		change[link.to] += moved
	}
	for _, t := range c.taps {
		p := &c.ports[t.port]
		warmth := p.Warmth
		if t.flow < 0 {
			warmth = kelvin[t.cell] - Ambient
			p.Warmth += float64(warmth * t.flow / (p.Flow * float64(substeps)))
		}
		change[t.cell] += float64(t.flow * warmth)
	}
	for i, moved := range change {
		if moved != 0 {
			kelvin[i] += moved * h * c.capacity / x.cells[i].capacity
		}
	}
}
