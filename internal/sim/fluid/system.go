// Package fluid is water as weakly compressible SPH particles, coupled both ways to solids.
//
// A substep sorts the particles into rows, then makes one pass in which each particle sums its
// neighbours, meets walls and solids, and moves. The equations are in docs/physics.md.
package fluid

import (
	"fmt"
	"math"
	"slices"

	"worldsim/internal/num"
	"worldsim/internal/sim/state"
)

// SmoothingPerPitch is the smoothing length h in units of the spacing between particles.
const SmoothingPerPitch = 1.3

// Vec is a vector at the precision of the particles.
type Vec struct{ X, Y, Z float32 }

// Wide returns the vector as float64.
func (v Vec) Wide() num.Vec3 { return num.V(float64(v.X), float64(v.Y), float64(v.Z)) }

// Narrow rounds to float32, and keeps denormals, which are slow on some processors, out of the state.
func Narrow(v num.Vec3) Vec { return Vec{flush(v.X), flush(v.Y), flush(v.Z)} }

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

// coarsening is the smoothing length, m, of water that is coarser than the config's.
type coarsening struct {
	H float64 `col:"h"`
}

var (
	particleSchema   = state.Declare[Particle]("fluid")
	warmthSchema     = state.DeclareColumn[float64]("fluid.heat", "warmth", 0)
	portSchema       = state.Declare[Port]("fluid.ports")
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
	Container  bool       // the faces of Bounds are walls
	Pulls      []num.Vec3 // each particle's acceleration beside gravity, m/s², or none
}

// Pitch returns the spacing of particles at rest, m.
func (c *Settings) Pitch() float64 { return c.H / SmoothingPerPitch }

// ParticleMass returns the mass of one particle, kg.
func (c *Settings) ParticleMass() float64 { return float64(c.Density * num.Splat(c.Pitch()).Product()) }

// ParticleVolume returns the volume of one particle at rest, m³.
func (c *Settings) ParticleVolume() float64 { return num.Splat(c.Pitch()).Product() }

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
	// Warmth is each particle's temperature above ambient, K. It may be empty if all are zero.
	Warmth []float64
	Ports  []Port
	coarse []coarsening // at most one row

	solver *solver // scratch: nothing in it changes a result
	near   *[]int  // likewise
}

// Table returns the particles as columns.
func (s *System) Table() state.Table { return particleSchema.Bind(&s.Particles) }

// PortTable returns the emitters and drains as columns.
func (s *System) PortTable() state.Table { return portSchema.Bind(&s.Ports) }

// AppendTables appends everything that the next tick reads.
func (s *System) AppendTables(tables []state.Table) []state.Table {
	return append(tables, s.Table(), warmthSchema.Bind(&s.Warmth), s.PortTable(), coarseningSchema.Bind(&s.coarse))
}

// Smoothing returns the smoothing length in force, given the config's.
func (s *System) Smoothing(configured float64) float64 {
	if len(s.coarse) > 0 {
		return s.coarse[0].H
	}
	return configured
}

func (s *System) setSmoothing(h, configured float64) {
	if s.coarse = nil; h != configured {
		s.coarse = []coarsening{{h}}
	}
}

// Refine lets the next water of an empty system start at the config's smoothing length.
func (s *System) Refine() {
	if len(s.Particles) == 0 {
		s.coarse = nil
	}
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
	if n := len(s.Warmth); n != 0 && n != len(s.Particles) {
		return fmt.Errorf("fluid.heat: n is %d; it must be 0 or the number of particles, %d", n, len(s.Particles))
	}
	if i := slices.IndexFunc(s.Warmth, func(warmth float64) bool { return warmth < -293.16 || warmth > 1e100 }); i >= 0 {
		return fmt.Errorf("fluid.heat: warmth is %g in row %d; it must be from -293.15 to 1e100", s.Warmth[i], i)
	}
	for i, p := range s.Ports {
		isAimed := p.Drain || math.Abs(p.Direction.Len()-1) < 1e-6
		if !isAimed || !(p.Radius >= 1e-3 && p.Flow >= 0 && p.Owed >= 0 && p.Warmth >= -293.16) || !p.Pos.Within(farthest) || !num.V(p.Radius, p.Flow, p.Owed).Within(farthest) {
			return fmt.Errorf("fluid.ports: row %d is %+v; it needs a radius from 0.001, no negative flow, a unit direction, and values within %g", i, p, farthest)
		}
	}
	for i := range s.Particles {
		if p := &s.Particles[i]; !p.Pos.Wide().Within(farthest) || !p.Vel.Wide().Within(farthest) ||
			!num.V(float64(p.Rho), float64(p.Rate), 0).Within(farthest) {
			return fmt.Errorf("fluid: particle %d is %+v; every value must be within %g", i, *p, farthest)
		}
	}
	return nil
}
