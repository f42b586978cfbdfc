package heat

import (
	"fmt"
	"math"
	"slices"

	"worldsim/internal/num"
)

// work is the memory of a tick. Nothing in it changes a result.
type work struct {
	mixture                                     mixture
	conduction                                  conduction
	frozen, eddies                              current
	contacts                                    []contact
	doses                                       []dose
	loops                                       []eddy
	marked                                      []float64 // the medium's share of each cell, before matter moved
	start                                       []float64 // the mixture's temperatures before the tick
	stirred, rises, solid, lightness, faceFlows []float64
}

func (s *System) work() *work {
	if s.scratch == nil {
		s.scratch = &work{}
	}
	return s.scratch
}

// Tick says what came before a Step.
type Tick struct {
	DT     float64
	Marked bool    // Mark was called, and matter has moved since
	Inflow float64 // m³ of water that came in meanwhile
	Frozen float64 // what Freeze returned, or 0 if the flow is not frozen
}

// Diffusivity returns the highest of the medium and any water, m²/s.
func (m *Matter) Diffusivity() float64 {
	if m.Density == 0 {
		return m.Alpha
	}
	return max(m.Alpha, waterConductivity/(WaterHeat*m.Density))
}

// Step advances all temperatures by a tick, and drops the sources that expire. It reports whether
// a cooler reached absolute zero, and so took less than its power.
func (s *System) Step(run *num.Runner, m *Matter, tick Tick) (frozeOut bool, err error) {
	s.allocate()
	w, kelvin := s.work(), s.Kelvin
	var x *mixture
	if !m.isEmpty() || tick.Marked {
		if x = &w.mixture; tick.Frozen == 0 {
			if s.survey(m); tick.Marked {
				s.displace(m, x, tick.Inflow)
			}
			s.blend(m, x)
		}
		kelvin, w.start = x.kelvin, append(w.start[:0], x.kelvin...)
	}
	conductions := s.Substeps(tick.DT, m.Diffusivity())
	substeps, flow := conductions, (*current)(nil)
	if tick.Frozen > 0 {
		flow = &w.frozen
	} else if len(m.Warmth) > 0 {
		flow = &w.eddies
		s.overturn(m, x, flow)
	}
	if flow != nil {
		substeps = max(substeps, num.Steps(tick.DT, flow.longestSubstep(x)))
	}
	h := tick.DT / float64(substeps)
	w.conduction.prepare(&s.Grid, m, x, tick.DT/float64(conductions))
	s.planDoses(m, x, h)
	w.contacts = w.contacts[:0]
	if s.joinWalls(m, x, h); x != nil {
		s.joinBodies(m, x, h)
	}
	for i := 0; i < substeps && !run.Abandoned(); i++ {
		if frozeOut = w.deliver() || frozeOut; flow != nil {
			flow.carry(x, h, substeps)
		}
		if (i+1)*conductions/substeps > i*conductions/substeps {
			w.conduction.step(run, kelvin)
		}
		w.exchange()
	}
	if x != nil {
		s.handBack(m, x, flow, tick.DT)
	}
	s.ageSources()
	if slices.ContainsFunc(w.doses, func(d dose) bool { return !(*d.kelvin <= hottest) }) {
		return frozeOut, fmt.Errorf("heat: a source took a cell beyond %g K", hottest)
	}
	return frozeOut, nil
}

// handBack gives each cell's change to the particles and the medium in it. They keep their
// differences, but for what conduction and eddies within the cell even out, or what would overshoot.
func (s *System) handBack(m *Matter, x *mixture, flow *current, dt float64) {
	w, coldest, warmest := s.work(), math.Inf(1), math.Inf(-1)
	for i := range x.cells {
		if c := &x.cells[i]; c.capacity > 0 {
			coldest, warmest = min(coldest, c.coldest, x.kelvin[i]-Ambient), max(warmest, c.warmest, x.kelvin[i]-Ambient)
		}
	}
	width := max(num.Cbrt(s.CellSize().Product()), m.Pitch)
	w.stirred = num.Resize(w.stirred, len(x.cells))
	for i := range x.cells {
		c, before, after, kept := &x.cells[i], w.start[i]-Ambient, x.kelvin[i]-Ambient, 0.0
		if c.water > 0 {
			rate := c.conductivity(m)*s.CellSize().Product()/(c.capacity*width*width) + math.Sqrt(c.unrest2)/(2*width)
			rate += flow.outflow[i] * flow.capacity / c.capacity
			if kept = 1 / (1 + float64(rate*dt)); c.warmest > before {
				kept = min(kept, (warmest-after)/(c.warmest-before))
			}
			if c.coldest < before {
				kept = min(kept, (after-coldest)/(before-c.coldest))
			}
		}
		if w.stirred[i] = 1 - kept; c.medium > 0 {
			s.Kelvin[i] = max(x.kelvin[i]+float64(kept*(s.Kelvin[i]-w.start[i])), 0)
		} else {
			s.Kelvin[i] = x.kelvin[i]
		}
	}
	for drops := x.drops; len(drops) > 0; {
		particle, change := drops[0].owner, 0.0
		for ; len(drops) > 0 && drops[0].owner == particle; drops = drops[1:] {
			cell := drops[0].cell
			apart := m.Warmth[particle] - (w.start[cell] - Ambient)
			change += float64(drops[0].share * (x.kelvin[cell] - w.start[cell] - float64(w.stirred[cell]*apart)))
		}
		m.Warmth[particle] = max(m.Warmth[particle]+change, -Ambient)
	}
}
