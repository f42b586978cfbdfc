// Package nbody moves point masses under their own gravity, by direct summation.
package nbody

import (
	"fmt"
	"math"

	"worldsim/internal/num"
	"worldsim/internal/sim/state"
)

// G is the gravitational constant, m³/(kg·s²) (CODATA 2018).
const G = 6.67430e-11

const (
	chunkSize = 64
	// Assembly cannot be preempted, so each call is kept to milliseconds even at a million masses.
	callSize = 2 * attractLanes
	// farthest bounds positions and speeds, so that a distance cubed stays finite.
	farthest = 1e90
)

// Mass is one point mass.
type Mass struct {
	ID   uint64   `col:"id"`
	Pos  num.Vec3 `col:"px py pz" required:"true"` // m
	Vel  num.Vec3 `col:"vx vy vz" required:"true"` // m/s
	Mass float64  `col:"m" required:"true"`        // kg
}

var massSchema = state.Declare[Mass]("nbody")

// System is the point masses of one world. The zero value is empty and ready.
type System struct {
	// Masses may be appended to. Any other change needs Remove or Disturb.
	Masses []Mass

	field *field // scratch: a function of the positions alone
}

// field is the gravity at every mass, in the columns that the kernel wants.
type field struct {
	attractArgs
	n    int // the masses it was computed for
	simd bool
}

// Table returns the masses as columns.
func (s *System) Table() state.Table { return massSchema.Bind(&s.Masses) }

// Remove deletes a mass and moves the last one into its place.
func (s *System) Remove(index int) {
	last := len(s.Masses) - 1
	s.Masses[index] = s.Masses[last]
	s.Masses, s.field = s.Masses[:last], nil
}

// Disturb must be called when a position or a mass has been changed from outside.
func (s *System) Disturb() {
	if s.field != nil {
		s.field.n = 0
	}
}

// Step advances the masses by dt seconds with kick-drift-kick leapfrog, which is second order
// and symplectic: while dt resolves the orbits, the energy error oscillates and does not grow.
func (s *System) Step(run *num.Runner, dt, softening float64) error {
	if len(s.Masses) == 0 {
		return nil
	}
	if s.field == nil || s.field.n != len(s.Masses) || s.field.softening2 != softening*softening {
		s.updateField(run, softening)
	}
	s.kick(dt / 2)
	for i := range s.Masses {
		m := &s.Masses[i]
		m.Pos = m.Pos.AddScaled(m.Vel, dt)
	}
	s.updateField(run, softening)
	s.kick(dt / 2)
	return s.Check()
}

func (s *System) kick(dt float64) {
	f := s.field
	for i := range s.Masses {
		s.Masses[i].Vel = s.Masses[i].Vel.AddScaled(num.V(f.ax[i], f.ay[i], f.az[i]), dt)
	}
}

func (s *System) updateField(run *num.Runner, softening float64) {
	if s.field == nil {
		s.field = &field{}
	}
	f := s.field
	f.n, f.simd, f.softening2 = len(s.Masses), run.Pool.SIMD(), softening*softening
	for _, column := range [...]*[]float64{&f.x, &f.y, &f.z, &f.gm, &f.ax, &f.ay, &f.az} {
		*column = num.Resize(*column, f.n+attractLanes)
		clear(*column)
	}
	for i := range s.Masses {
		m := &s.Masses[i]
		f.x[i], f.y[i], f.z[i], f.gm[i] = m.Pos.X, m.Pos.Y, m.Pos.Z, G*m.Mass
	}
	run.Run(num.Chunks(f.n, chunkSize), f)
}

// RunChunk sums the pull on one chunk of masses. A mass is at distance zero from itself, where
// the softened pull is zero.
func (f *field) RunChunk(chunk int) {
	args := f.attractArgs
	for first, end := num.ChunkRange(chunk, f.n, chunkSize); first < end; first += callSize {
		args.ax, args.ay, args.az = f.ax[first:], f.ay[first:], f.az[first:]
		attract(f.simd, &args, first, min(callSize, end-first), f.n)
	}
}

// Check reports the first mass that cannot be stepped.
func (s *System) Check() error {
	for i := range s.Masses {
		if m := &s.Masses[i]; !m.Pos.Within(farthest) || !m.Vel.Within(farthest) || m.Mass <= 0 {
			return fmt.Errorf("nbody: mass %d is %g kg at %v moving %v; it must be above 0 and the rest finite and within %g",
				i, m.Mass, m.Pos, m.Vel, farthest)
		}
	}
	return nil
}

// PotentialEnergy returns −Σ G·mᵢ·mⱼ/√(r² + ε²) over all pairs, J. It takes n²/2 steps.
func (s *System) PotentialEnergy(softening float64) float64 {
	total := 0.0
	for i := range s.Masses {
		sum := 0.0
		for j := range i {
			sum += s.Masses[j].Mass / math.Sqrt(s.Masses[i].Pos.Sub(s.Masses[j].Pos).Len2()+float64(softening*softening))
		}
		total -= float64(G * s.Masses[i].Mass * sum)
	}
	return total
}
