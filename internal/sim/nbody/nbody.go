// Package nbody moves point masses under their own gravity.
package nbody

import (
	"fmt"
	"math"

	"worldsim/internal/num"
	"worldsim/internal/sim/state"
)

// G is the gravitational constant in SI, m³/(kg·s²) (CODATA 2018).
const G = 6.67430e-11

// farthest bounds positions and speeds, so that a distance cubed stays finite.
const farthest = 1e90

// Settings is what a world's config says about its point masses.
type Settings struct {
	G, Softening      float64
	FourthOrder, Tree bool
}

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

// Step advances the masses by dt. Both schemes are symplectic: while dt resolves the orbits, the
// error in energy oscillates and does not grow.
func (s *System) Step(run *num.Runner, dt float64, settings *Settings) error {
	switch {
	case len(s.Masses) == 0:
	case settings.FourthOrder:
		// PEFRL, of Omelyan, Mryglod and Folk, Comput. Phys. Commun. 146 (2002) 188.
		const xi, lambda, chi = 0.1786178958448091, -0.2123418310626054, -0.06626458266981849
		for _, stage := range [...][2]float64{{xi, 0.5 - lambda}, {chi, lambda}, {1 - 2*(chi+xi), lambda}, {chi, 0.5 - lambda}} {
			s.drift(stage[0] * dt)
			s.kick(run, stage[1]*dt, settings)
		}
		s.drift(xi * dt)
	default:
		s.kick(run, dt/2, settings)
		s.drift(dt)
		s.kick(run, dt/2, settings)
	}
	return s.Check()
}

func (s *System) drift(dt float64) {
	for i := range s.Masses {
		m := &s.Masses[i]
		m.Pos = m.Pos.AddScaled(m.Vel, dt)
	}
	s.Disturb()
}

func (s *System) kick(run *num.Runner, dt float64, settings *Settings) {
	if s.field == nil {
		s.field = &field{}
	}
	f := s.field
	if f.n != len(s.Masses) || f.settings != *settings {
		f.update(run, s.Masses, settings)
	}
	for i := range s.Masses {
		s.Masses[i].Vel = s.Masses[i].Vel.AddScaled(num.V(f.ax[i], f.ay[i], f.az[i]), dt)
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
func (s *System) PotentialEnergy(c *Settings) float64 {
	total := 0.0
	for i := range s.Masses {
		sum := 0.0
		for j := range i {
			sum += s.Masses[j].Mass / math.Sqrt(s.Masses[i].Pos.Sub(s.Masses[j].Pos).Len2()+float64(c.Softening*c.Softening))
		}
		total -= float64(c.G * s.Masses[i].Mass * sum)
	}
	return total
}
