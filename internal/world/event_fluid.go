package world

import (
	"fmt"

	"worldsim/internal/format/input"
	"worldsim/internal/num"
	"worldsim/internal/sim/collide"
	"worldsim/internal/sim/fluid"
)

// fluidSpawn is the fields of every event that adds water. Water has no id.
type fluidSpawn struct {
	eventHeader
	Name        string    `json:"name,omitempty" range:"[1, 256]" doc:"Labels the spawn in the log; water cannot be a target"`
	Vel         *num.Vec3 `json:"vel,omitempty" limit:"1000" doc:"m/s"`
	Temperature *float64  `json:"temperature,omitempty" range:"[0, 1e6]" doc:"K; without it the water takes that of its cells"`
}

type spawnFluid struct {
	fluidSpawn
	Center num.Vec3 `json:"center" required:"true" limit:"1e9" doc:"m"`
	Radius float64  `json:"radius" required:"true" range:"[0.02, 20)" doc:"m"`
}

type spawnFluidBox struct {
	fluidSpawn
	region
}

// region is the min and max of an event that acts on a box.
type region struct{ num.Box }

// Validate refuses a box with no inside.
func (b *region) Validate(r *input.Reader) error {
	if !b.HasVolume() {
		return r.Failf("max", "is %v; it must exceed min, %v, on each axis", b.Max, b.Min)
	}
	return nil
}

func (e *spawnFluid) apply(w *World, _ uint64) error { return e.add(w, fluid.Ball(e.Center, e.Radius)) }

func (e *spawnFluidBox) apply(w *World, _ uint64) error { return e.add(w, fluid.Region{Box: e.Box}) }

func (e *fluidSpawn) wakes() systems {
	if e.Temperature != nil {
		return usesFluid | usesHeat
	}
	return usesFluid
}

func (e *fluidSpawn) add(w *World, where fluid.Region) error {
	if !w.config.Systems.Fluid.Enabled {
		return disabled("fluid")
	}
	spawn := fluid.Spawn{
		Region: where, Vel: or(e.Vel, num.Vec3{}), Solids: make([]collide.Placed, len(w.rigid.Bodies)),
		Capacity: capacity(w.config.Systems.Fluid.MaxParticles, w.tier.Limits().Particles),
	}
	for i := range w.rigid.Bodies {
		spawn.Solids[i] = w.rigid.Bodies[i].Placed()
	}
	before, first := w.FluidSettings(), len(w.fluid.Particles)
	out, err := w.fluid.Add(&w.run, before, &spawn, &w.rng)
	if err != nil {
		return err
	}
	e.explain(w, &out, before.H, spawn.Capacity)
	if after := w.FluidSettings(); e.Temperature != nil && w.config.Systems.Heat.Enabled {
		w.heat.Mix(&w.fluid, first, first+out.Added, after.Pitch(), *e.Temperature)
	} else if e.Temperature != nil {
		w.warnf("%s: its temperature was ignored, because %v", e.Type, disabled("heat"))
	}
	return nil
}

// explain warns of every way in which the water differs from what was asked for.
func (e *fluidSpawn) explain(w *World, out *fluid.Outcome, h float64, most int) {
	const remedy = "raise the quality or systems.fluid.max_particles"
	if out.H != h {
		w.warnf("%s: the water was coarsened from h = %.4g to %.4g m to fit the cap of %d particles; for finer water, %s", e.Type, h, out.H, most, remedy)
	}
	if out.OverBudget > 0 {
		w.warnf("%s: the top %.3g m³ was left out, because the cap is %d particles; %s", e.Type, out.OverBudget, most, remedy)
	}
	if out.Displaced > 0 {
		w.warnf("%s: %.3g m³ was left out, because bodies or other water are there", e.Type, out.Displaced)
	}
	if out.Clipped {
		w.warnf("%s: the part outside the bounds, or too close to them, was left out", e.Type)
	}
	if *out == (fluid.Outcome{H: h}) {
		w.warnf("%s: no water was added, because the region is thinner than a particle, %.3g m", e.Type, h/fluid.SmoothingPerPitch)
	}
}

func disabled(system string) error { return fmt.Errorf("systems.%s.enabled is false", system) }
