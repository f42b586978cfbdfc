package rigid

import (
	"math"

	"worldsim/internal/num"
)

const (
	// dampingRatio is far above 1, so that a contact spring never rings.
	dampingRatio = 7.0
	// fastestPush, m/s, keeps bodies that overlap deeply from being shot apart.
	fastestPush = 3.0
	// A face is solved again while a corner's speed changes by agreedSpeed, m/s.
	agreedSpeed = 0.01

	// phasePerSubstep is the largest ω·h. Beyond about 1.4 a heavy body on a light one rings.
	phasePerSubstep = 1.1
	// MostSubsteps bounds what a load can ask for in one step. A heavier load sags further.
	MostSubsteps = 64
	// The loads within a pile ask for no more than pileWork points times substeps, or else pileSubsteps.
	pileWork, pileSubsteps = 40_000, 5
	// With pilePoints or more, friction is solved only while relaxing. A new contact then slips by about 0.1 mm.
	pilePoints = 4000
	// jointSubsteps is the fewest in a step that has a joint.
	jointSubsteps = 4
	// A contact may sag by sagShare of the thinner body, and within these bounds in m.
	sagShare, leastSag, mostSag = 0.01, 0.0001, 0.001
	// demandDecay is the share of the frequency kept per step once a load is gone.
	demandDecay = 0.99
)

// spring is a damped spring of frequency ω, integrated implicitly over a substep h and written
// as a constraint. With m the point's mass, u its speed apart and λ the impulse so far:
//
//	Δλ = −m·massScale·(u + biasRate·gap) − leak·λ
//
// At rest the point carries m·ω²·|gap|, whatever h is.
type spring struct{ biasRate, massScale, leak float64 }

// rigidSpring stops motion into a contact, and does nothing about overlap.
var rigidSpring = spring{massScale: 1}

func springOf(frequency, h float64) spring {
	phase := float64(frequency * h)
	damping := 2*dampingRatio + phase
	leak := 1 / (1 + float64(phase*damping))
	return spring{frequency / damping, 1 - leak, leak}
}

// demandFor is the ω² that some contacts need.
type demandFor struct {
	load      float64 // for what they carry
	neighbour float64 // for more than the weight of either body: one may be about to land, and with less it would rock
	give      float64 // per newton, where that is most
}

func (v *solver) contactDemand(first, end int) (d demandFor) {
	for _, c := range v.slots[laneCount*first : laneCount*end] {
		if c == nil {
			continue
		}
		var force, mass float64
		points, lane := v.lanesOf(c)
		for j := range points {
			force, mass = force+points[j].push[lane], mass+points[j].normalMass[lane]
		}
		give := 1 / (mass * c.sag)
		d = demandFor{max(d.load, force*give), max(d.neighbour, 2.5*c.weight*give), max(d.give, give)}
	}
	return d
}

// chooseStiffness sets the contact frequency and returns the substeps that it needs.
//
// A contact sags by F/(m·ω²), and its mass m is that of the lighter body. A fixed ω would let
// a heavy body sink into a light one, so ω rises until every contact and joint holds its load.
func (s *System) chooseStiffness() int {
	v := s.solver
	var all demandFor
	for _, d := range v.demands {
		all = demandFor{max(all.load, d.load), max(all.neighbour, d.neighbour), max(all.give, d.give)}
	}
	// Blows and wedged bodies can press harder than everything weighs, but do not sag for long.
	touching, weight := s.touchDemand()
	for i := 0; i < len(s.Bodies) && len(v.batches) > 0; i++ {
		if v.movers[i].invMass != 0 {
			weight += float64(s.Bodies[i].Mass * v.movers[i].accel.Len())
		}
	}
	perSubstep, fewest := phasePerSubstep/v.duration, v.Substeps
	affordable := float64(max(pileWork/(laneCount*len(v.points)+1), pileSubsteps)) * perSubstep
	wanted := min(math.Sqrt(max(min(all.load, weight*all.give), touching)), affordable)
	if len(s.demand) > 0 {
		wanted = max(wanted, min(float64(demandDecay*s.demand[0].Frequency), affordable))
	}
	wanted = max(wanted, math.Sqrt(all.neighbour))
	for i := range v.links {
		wanted, fewest = max(wanted, math.Sqrt(s.jointDemand(&v.links[i]))), max(fewest, jointSubsteps)
	}
	least := float64(float64(fewest) * perSubstep)
	v.frequency = num.Clamp(wanted, least, MostSubsteps*perSubstep)
	s.demand = s.demand[:0]
	if v.frequency > least {
		s.demand = append(s.demand, demand{v.frequency})
	}
	substeps := num.Steps(v.frequency, perSubstep)
	if f := v.forest; len(s.dofs) > 0 {
		f.substeps = num.Chunks(substeps, f.strides)
		f.left, substeps = f.substeps, f.substeps*f.strides
	}
	return substeps
}
