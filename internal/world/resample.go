package world

import (
	"slices"

	"worldsim/internal/num"
	"worldsim/internal/sim/fluid"
)

// particlesAt returns how many particles the water would be after a change to a tier: no more
// than that allows, and no finer than the config's h.
func (w *World) particlesAt(tier Tier) int {
	now, water, most := len(w.fluid.Particles), w.FluidSettings(), w.particleCapacity(tier)
	if tier == w.tier || w.config.Systems.Fluid.MaxParticles != nil || tier < w.tier && now <= most {
		return now
	}
	if slices.ContainsFunc(w.fluid.Ports, func(p fluid.Port) bool { return !p.Drain }) {
		most = most * 9 / 10 // room for the emitters
	}
	count := w.fluid.CountFor(&water, w.config.Systems.Fluid.H, most)
	if tier > w.tier {
		return max(count, now)
	}
	return count
}

// CostAt returns about how many times as long a tick would take at a tier. Finer water has more
// particles, and shorter substeps.
func (w *World) CostAt(tier Tier) float64 {
	growth := float64(max(w.particlesAt(tier), 1)) / float64(max(len(w.fluid.Particles), 1))
	return growth * num.Cbrt(growth)
}

// resample merges or splits the water for a tier. It keeps the water as it is if finer water
// would need more substeps than a tick may have.
func (w *World) resample(tier Tier) {
	count, water := w.particlesAt(tier), w.FluidSettings()
	if w.fluid.Refine(); count == len(w.fluid.Particles) {
		return
	}
	finer := water
	finer.H *= num.Cbrt(float64(len(w.fluid.Particles)) / float64(count))
	if err := checkSubsteps("fluid", w.config.DT, num.Steps(w.config.DT, finer.RestingSubstep())); err != nil && finer.H < water.H && !w.isFrozen() {
		w.warnf("set_quality: the water was not made finer, because %v", err)
		return
	}
	hasHeat := w.hasHeat()
	if hasHeat {
		w.heat.Mark(w.matter())
	}
	w.fluid.Resample(&water, w.config.Systems.Fluid.H, count, w.placedBodies(), &w.rng)
	if hasHeat {
		w.heat.Displace(w.matter(), 0)
	}
}
