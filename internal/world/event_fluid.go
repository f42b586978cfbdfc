package world

import (
	"fmt"
	"math"

	"worldsim/internal/format/input"
	"worldsim/internal/num"
	"worldsim/internal/sim/fluid"
	"worldsim/internal/sim/heat"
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
	spawn := fluid.Spawn{Region: where, Vel: or(e.Vel, num.Vec3{}), Solids: w.placedBodies(), Capacity: w.particleCapacity(w.tier)}
	if given := w.warmthOf(e.Type, e.Temperature); e.Temperature != nil {
		spawn.Warmth = func(num.Vec3) float64 { return given }
	} else if w.hasHeat() {
		m := w.matter()
		m.Bodies = m.Bodies[:0] // water beside a hot body does not start hot
		field := w.heat.Read(m)
		spawn.Warmth = func(pos num.Vec3) float64 { return field.InCell(pos) - heat.Ambient }
	}
	w.fluid.Refine()
	before := w.FluidSettings()
	out, err := w.fluid.Add(&w.run, before, &spawn, &w.rng)
	if err != nil {
		return err
	}
	if e.explain(w, &out, before.H, spawn.Capacity); out.Added > 0 && !w.config.Systems.Fluid.Frozen {
		e.warnOfDepth(w, &where)
	}
	return nil
}

// warnOfDepth takes the greater of a box's own height and the depth of all the water once it settles.
func (e *fluidSpawn) warnOfDepth(w *World, where *fluid.Region) {
	const mostCompression = 0.05
	water, head := w.FluidSettings(), 0.0 // g·depth
	if !water.Container {
		return
	}
	if where.Radius == 0 {
		head = where.Box.Intersect(water.Bounds).Size().Dot(water.Gravity.Abs())
	}
	filled := float64(len(w.fluid.Particles)) * water.ParticleVolume() / water.Bounds.Size().Product()
	head = max(head, filled*water.Bounds.Size().Dot(water.Gravity.Abs()))
	if compression := head / (water.SoundSpeed * water.SoundSpeed); compression > mostCompression {
		w.warnf("%s: systems.fluid.c is %g m/s, too low for water %.3g m deep, which it lets compress by about %.0f%%; c = %.0f would hold that to 1%%",
			e.Type, water.SoundSpeed, head/water.Gravity.Len(), 100*(1-num.Pow(1+float64(7*compression), -1.0/7)), math.Ceil(10*math.Sqrt(head)))
	}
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

type freezeFlow struct {
	eventHeader
	Frozen bool     `json:"frozen" default:"true"`
	DT     *float64 `json:"dt,omitempty" range:"(0, 1e20]" doc:"The new length of a tick, s"`
}

func (e *freezeFlow) apply(w *World, _ uint64) error {
	before := w.config
	w.config.Systems.Fluid.Frozen, w.config.DT = e.Frozen, or(e.DT, before.DT)
	err := w.checkSystems(w.inUse())
	if err == nil {
		_, err = w.beginHeat()
	}
	if err != nil {
		w.config = before
		return err
	}
	if warning := w.SetRate(w.Pacing.Rate); warning != "" {
		w.warnf("%s: the rate %s", e.Type, warning)
	}
	w.Pacing.Backlog = min(w.Pacing.Backlog, w.config.DT)
	return nil
}

func disabled(system string) error { return fmt.Errorf("systems.%s.enabled is false", system) }
