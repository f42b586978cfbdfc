package fluid

import (
	"slices"

	"worldsim/internal/num"
)

// Warm gives every particle a row in Warmth, and returns them.
func (s *System) Warm() []float64 {
	s.Warmth = append(s.Warmth, make([]float64, max(len(s.Particles)-len(s.Warmth), 0))...)
	return s.Warmth
}

// WarmthOf returns one particle's temperature above ambient, K.
func (s *System) WarmthOf(particle int) float64 {
	if particle >= len(s.Warmth) {
		return 0
	}
	return s.Warmth[particle]
}

// IsWarm reports whether any particle is not at ambient.
func (s *System) IsWarm() bool {
	return slices.ContainsFunc(s.Warmth, func(warmth float64) bool { return warmth != 0 })
}

// HasHeat reports whether any water, present or to come, is not at ambient.
func (s *System) HasHeat() bool {
	return s.IsWarm() || slices.ContainsFunc(s.Ports, func(p Port) bool { return !p.Drain && p.Warmth != 0 })
}

func (s *System) add(p Particle, warmth float64) {
	if warmth != 0 || len(s.Warmth) > 0 {
		s.Warmth = append(s.Warm(), warmth)
	}
	s.Particles = append(s.Particles, p)
}

// Expansion is 1 − ρ/ρ(4 °C) for liquid water, by the formula of Tilton and Taylor (1937).
func Expansion(warmth float64) float64 {
	celsius := num.Clamp(20+warmth, 0, 100)
	return (celsius + 288.9414) * (celsius - 3.9863) * (celsius - 3.9863) / (508929.2 * (celsius + 68.12963))
}

// findLift follows Boussinesq: warm water keeps its volume and weighs less. The mean is taken
// out, so the water as a whole weighs what it did.
func (v *solver) findLift(warmth []float64) {
	v.lift = num.Resize(v.lift, len(warmth))
	mean, ambient := 0.0, Expansion(0)
	for i := range warmth {
		v.lift[i] = float32(Expansion(warmth[i]) - ambient)
		mean += float64(v.lift[i]) / float64(len(warmth))
	}
	for i := range v.lift {
		v.lift[i] = flush(float64(v.lift[i]) - mean)
	}
}
