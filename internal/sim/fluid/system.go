// Package fluid is water as weakly compressible SPH particles, coupled both ways to solids.
//
// A substep sorts the particles into rows, then makes one pass in which each particle sums its
// neighbours, meets walls and solids, and moves. The equations are in docs/physics.md.
package fluid

import (
	"fmt"
	"math"

	"worldsim/internal/num"
	"worldsim/internal/sim/state"
)

// SmoothingPerPitch is the smoothing length h in units of the spacing between particles.
const SmoothingPerPitch = 1.3

// Vec is a vector at the precision of the particles.
type Vec struct{ X, Y, Z float32 }

// Wide returns the vector as float64.
func (v Vec) Wide() num.Vec3 { return num.V(float64(v.X), float64(v.Y), float64(v.Z)) }

// narrow rounds to float32, and keeps denormals, which are slow on some processors, out of the state.
func narrow(v num.Vec3) Vec { return Vec{flush(v.X), flush(v.Y), flush(v.Z)} }

func flush(x float64) float32 {
	if math.Abs(x) < 1e-15 {
		return 0
	}
	return float32(x)
}

// Particle is a parcel of water. All particles of a world have the same mass.
type Particle struct {
	Pos  Vec     `col:"px py pz" required:"true"` // m
	Vel  Vec     `col:"vx vy vz" required:"true"` // m/s
	Rho  float32 `col:"rho"`                      // kg/m³; below the rest density at a free surface
	Rate float32 `col:"rho_rate"`                 // kg/(m³·s), in the last substep
}

// coarsening is the smoothing length, m, of water that was spawned coarser than the config's.
type coarsening struct {
	H float64 `col:"h"`
}

var (
	particleSchema   = state.Declare[Particle]("fluid")
	coarseningSchema = state.Declare[coarsening]("fluid.coarsening")
)

// Settings is what a world's config says about its water.
type Settings struct {
	H          float64  // smoothing length, m
	Density    float64  // at rest, kg/m³
	SoundSpeed float64  // m/s
	Viscosity  float64  // Monaghan's α
	Gravity    num.Vec3 // m/s²
	Bounds     num.Box
	Container  bool // the faces of Bounds are walls
}

// Pitch returns the spacing of particles at rest, m.
func (c *Settings) Pitch() float64 { return c.H / SmoothingPerPitch }

// ParticleMass returns the mass of one particle, kg.
func (c *Settings) ParticleMass() float64 { return float64(c.Density * num.Splat(c.Pitch()).Product()) }

// Pressure returns the gauge pressure, Pa, by Tait's law: p = (ρ₀c²/7)·((ρ/ρ₀)⁷ − 1). Tension
// is cut to zero: a particle at the surface reads a low density and would pull the rest into clumps.
func (c *Settings) Pressure(rho float64) float64 {
	return tait(rho/c.Density, c.stiffness())
}

func (c *Settings) stiffness() float64 { return c.Density * c.SoundSpeed * c.SoundSpeed / 7 }

func tait(compression, stiffness float64) float64 {
	compression = max(compression, 1)
	cubed := compression * compression * compression
	return float64(stiffness * (float64(cubed*cubed*compression) - 1))
}

// System is the water of one world. The zero value is empty and ready.
type System struct {
	// Particles stay in the order in which they were spawned.
	Particles []Particle
	coarse    []coarsening // at most one row

	solver *solver // scratch: nothing in it changes a result
}

// Table returns the particles as columns.
func (s *System) Table() state.Table { return particleSchema.Bind(&s.Particles) }

// AppendTables appends everything that the next tick reads.
func (s *System) AppendTables(tables []state.Table) []state.Table {
	return append(tables, s.Table(), coarseningSchema.Bind(&s.coarse))
}

// Smoothing returns the smoothing length in force, given the config's.
func (s *System) Smoothing(configured float64) float64 {
	if len(s.coarse) > 0 && len(s.Particles) > 0 {
		return s.coarse[0].H
	}
	return configured
}

// Motion returns the position and velocity of one particle.
func (s *System) Motion(particle int) (pos, vel num.Vec3) {
	return s.Particles[particle].Pos.Wide(), s.Particles[particle].Vel.Wide()
}

// farthest bounds every value of a particle, so that float32 products of two stay finite.
const farthest = 1e15

// Check reports the first row that cannot be stepped, in rows that came from outside.
func (s *System) Check() error {
	if len(s.coarse) > 1 || len(s.coarse) == 1 && !(s.coarse[0].H >= 0.01 && s.coarse[0].H <= largestSmoothing) {
		return fmt.Errorf("fluid.coarsening: h is %v; it must be one value from 0.01 to %g", s.coarse, largestSmoothing)
	}
	for i := range s.Particles {
		if p := &s.Particles[i]; !p.Pos.Wide().Within(farthest) || !p.Vel.Wide().Within(farthest) ||
			!num.V(float64(p.Rho), float64(p.Rate), 0).Within(farthest) {
			return fmt.Errorf("fluid: particle %d is %+v; every value must be within %g", i, *p, farthest)
		}
	}
	return nil
}
