package world

import (
	"encoding/json"
	"math"

	"worldsim/internal/format/input"
	"worldsim/internal/num"
	"worldsim/internal/sim/fluid"
	"worldsim/internal/sim/rigid"
)

// Number is a measurement that may not be finite, in which case its JSON is null.
type Number float64

// MarshalJSON writes the number, or null.
func (n Number) MarshalJSON() ([]byte, error) {
	if !num.Finite(float64(n)) {
		return []byte("null"), nil
	}
	return json.Marshal(float64(n))
}

// Schema allows null.
func (Number) Schema(input.Schemas) input.Schema {
	return input.Schema{"type": []string{"number", "null"}}
}

// Numbers returns a vector as measurements.
func Numbers(v num.Vec3) [3]Number { return [3]Number{Number(v.X), Number(v.Y), Number(v.Z)} }

// AsNumbers copies a list.
func AsNumbers(list []float64) []Number {
	out := make([]Number, len(list))
	for i, x := range list {
		out[i] = Number(x)
	}
	return out
}

// Totals is sums over dynamic bodies, water and point masses.
type Totals struct {
	Tick            uint64    `json:"tick"`
	Time            float64   `json:"time"`
	KineticEnergy   Number    `json:"kinetic_energy" doc:"Spin included, J"`
	PotentialEnergy Number    `json:"potential_energy" doc:"In gravity from the origin, and between point masses, J"`
	ThermalEnergy   Number    `json:"thermal_energy" doc:"In the medium, the water and all bodies, above 293.15 K, J"`
	Momentum        [3]Number `json:"momentum" doc:"kg·m/s"`
	AngularMomentum [3]Number `json:"angular_momentum" doc:"About the origin, kg·m²/s"`
	FluidMass       Number    `json:"fluid_mass" doc:"kg"`
}

// Totals adds up the world. With over MaxMassesForEnergy point masses the potential energy is NaN.
func (w *World) Totals() Totals {
	var kinetic, potential float64
	var momentum, angular num.Vec3
	add := func(mass float64, pos, vel, gravity num.Vec3) {
		kinetic, potential = kinetic+float64(mass*vel.Len2()/2), potential-float64(mass*gravity.Dot(pos))
		momentum, angular = momentum.AddScaled(vel, mass), angular.AddScaled(pos.Cross(vel), mass)
	}
	for i := range w.rigid.Bodies {
		if b := &w.rigid.Bodies[i]; b.Motion == rigid.Dynamic {
			add(b.Mass, b.Pos, b.Vel, w.config.Gravity)
			spin := b.SpinMomentum()
			kinetic, angular = kinetic+float64(spin.Dot(b.Spin)/2), angular.Add(spin)
		}
	}
	water := w.FluidSettings()
	particleMass := water.ParticleMass()
	for _, p := range w.fluid.Particles {
		add(particleMass, p.Pos.Wide(), p.Vel.Wide(), w.config.Gravity)
	}
	for _, m := range w.nbody.Masses {
		add(m.Mass, m.Pos, m.Vel, num.Vec3{})
	}
	if len(w.nbody.Masses) > MaxMassesForEnergy {
		potential = math.NaN()
	} else {
		potential += w.nbody.PotentialEnergy(w.config.Systems.NBody.settings())
	}
	thermal := 0.0
	if w.hasHeat() {
		thermal = w.heat.Energy(w.matter())
	}
	return Totals{
		w.tick, w.time, Number(kinetic), Number(potential), Number(thermal),
		Numbers(momentum), Numbers(angular), Number(particleMass * float64(len(w.fluid.Particles))),
	}
}

// SurfaceHeights returns the y of the water's surface over or under some points.
func (w *World) SurfaceHeights(points ...num.Vec3) []float64 {
	water := w.FluidSettings()
	return w.fluid.SurfaceHeights(&w.run, &water, points)
}

// ProbeWater reads the water at some points.
func (w *World) ProbeWater(points ...num.Vec3) []fluid.Reading {
	water := w.FluidSettings()
	return w.fluid.Probe(&w.run, &water, points)
}
