package rigid

import (
	"math"

	"worldsim/internal/num"
)

const (
	// phasePerSubstep is the largest ω·h. Beyond about 1.4 a heavy body on a light one rings.
	phasePerSubstep = 1.0
	// MostSubsteps bounds what a load can ask for in one step. A heavier load sags further.
	MostSubsteps = 64
	// A contact may sag by sagShare of the thinner body, and within these bounds in m.
	sagShare, leastSag, mostSag = 0.01, 0.0001, 0.001
	// demandDecay is the share of the frequency kept per step once a load is gone.
	demandDecay = 0.99
)

// chooseStiffness sets the contact frequency and returns the substeps that it needs.
//
// A contact sags by F/(m·ω²), and its mass m is that of the lighter body. A fixed ω would let
// a heavy body sink into a light one, so ω rises until every contact holds its load.
func (s *System) chooseStiffness() int {
	v := s.solver
	// Blows and wedged bodies can press harder than everything weighs, but do not sag for long.
	weight := 0.0
	for i := range s.Bodies {
		if v.movers[i].invMass != 0 {
			weight += float64(s.Bodies[i].Mass * v.movers[i].accel.Len())
		}
	}
	squared := 0.0
	for i := range v.contacts {
		squared = max(squared, s.frequencySquared(&v.contacts[i], weight))
	}
	wanted := math.Sqrt(squared)
	if len(s.demand) > 0 {
		wanted = max(wanted, float64(demandDecay*s.demand[0].Frequency))
	}
	perSubstep := phasePerSubstep / v.duration
	least := float64(float64(v.Substeps) * perSubstep)
	v.frequency = num.Clamp(wanted, least, MostSubsteps*perSubstep)
	s.demand = s.demand[:0]
	if v.frequency > least {
		s.demand = append(s.demand, demand{v.frequency})
	}
	return num.Steps(v.frequency, perSubstep)
}

func (s *System) frequencySquared(c *contact, weight float64) float64 {
	v := s.solver
	var force, mass float64
	for j := c.first; j < c.end; j++ {
		force += v.points[j].impulse[0] / v.substep
		mass += v.points[j].normalMass
	}
	// A body that is about to land will press with at least its own weight.
	if c.b.invMass != 0 {
		force = max(force, -c.b.accel.Dot(c.axes[0])/c.b.invMass)
	}
	if c.a.invMass != 0 {
		force = max(force, c.a.accel.Dot(c.axes[0])/c.a.invMass)
	}
	a, b := c.pair.Split()
	thickness := s.Bodies[b].Shape.Thickness()
	if a >= 0 {
		thickness = min(thickness, s.Bodies[a].Shape.Thickness())
	}
	return min(force, weight) / (mass * num.Clamp(sagShare*thickness, leastSag, mostSag))
}
