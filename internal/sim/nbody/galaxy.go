package nbody

import (
	"math"

	"worldsim/internal/num"
)

// Disc is a galaxy: a central mass, and stars of equal mass in an exponential disc around it.
type Disc struct {
	Pos, Vel, Axis num.Vec3 // the axis has unit length
	Radius         float64
	Mass           float64 // of all the stars
	CoreMass       float64
	Stars          int
}

// AddDisc appends the core, with the first id, and then the stars. Each is on the circular orbit
// that the mass inside it would give as a sphere. Stars come in opposite pairs, so the disc does not drift.
func (s *System) AddDisc(d *Disc, firstID uint64, settings *Settings, rng *num.RNG) {
	const scaleLengths, thickness = 4, 0.02
	within := func(x float64) float64 { return 1 - float64((1+x)*num.Exp(-x)) }
	u, w := d.Axis.Tangents()
	s.Masses = append(s.Masses, Mass{firstID, d.Pos, d.Vel, d.CoreMass})
	var offset, vel num.Vec3
	for star := range d.Stars {
		if offset, vel = offset.Neg(), vel.Neg(); star%2 == 0 {
			x := 0.0
			for x < 0.2 || x > scaleLengths { // a sum of two exponentials has the density x·exp(−x)
				x = -num.Log(rng.Uniform(1e-9, 1) * rng.Uniform(1e-9, 1))
			}
			angle, r := rng.Uniform(0, 2*math.Pi), x*d.Radius/scaleLengths
			out := u.Scale(num.Cos(angle)).AddScaled(w, num.Sin(angle))
			inside, soft2 := d.CoreMass+d.Mass*within(x)/within(scaleLengths), float64(r*r)+float64(settings.Softening*settings.Softening)
			offset = out.Scale(r).AddScaled(d.Axis, rng.Uniform(-thickness, thickness)*r)
			vel = d.Axis.Cross(out).Scale(r * math.Sqrt(settings.G*inside/(soft2*math.Sqrt(soft2))))
		}
		s.Masses = append(s.Masses, Mass{firstID + 1 + uint64(star), d.Pos.Add(offset), d.Vel.Add(vel), d.Mass / float64(d.Stars)})
	}
}
