package fluid

import (
	"math"

	"worldsim/internal/num"
	"worldsim/internal/sim/collide"
)

// Solid is a body as the water meets it.
type Solid struct {
	collide.Placed
	Vel, Spin num.Vec3
	Mass      float64 // kg, or 0 if nothing can move it

	// Impulse and AngularImpulse, about the centre, are what the last substep did to it.
	Impulse, AngularImpulse num.Vec3
	Wet                     bool

	reach num.Box // holds every particle that can feel it
	sheet bool    // it is one, or has one as a part
	small bool    // finer than the particles can resolve, so treated as a point
	// firmness is the share of its speed that a particle loses on hitting the solid. All the
	// particles on a light solid may hit at once, and must not give it more than their own speed.
	firmness float64
	wetting  wetting
}

// push is what one chunk of particles did to one solid.
type push struct {
	solid                   int32
	impulse, angularImpulse num.Vec3
	wetting                 wetting
}

// prepare reports whether the solid can touch water that lies within a box.
func (s *Solid) prepare(c *Settings, water *num.Box) bool {
	s.Impulse, s.AngularImpulse, s.Wet, s.wetting = num.Vec3{}, num.Vec3{}, false, wetting{}
	if s.reach = s.Bounds().Grow(c.H + c.H); !s.reach.Overlaps(water) {
		return false
	}
	s.small, s.sheet, s.firmness = false, isSheet(&s.Shape, c.Pitch()), 1
	if s.Mass > 0 {
		pitch := c.Pitch()
		smallest := collide.Sphere(2 * pitch)
		s.small = s.Volume() < smallest.Volume() && s.Bound < 4*pitch
		s.firmness = s.Mass / (s.Mass + float64(c.Density*s.Area()*pitch/2))
	}
	return true
}

// longestSubstep keeps a light solid from ringing on the water around it, which is a spring of
// about ρ₀c²/h per unit of area.
func (s *Solid) longestSubstep(c *Settings) float64 {
	if s.Mass == 0 || s.small {
		return math.Inf(1)
	}
	return math.Sqrt(s.Mass*c.H/(c.Density*s.Area())) / c.SoundSpeed
}

func (s *Solid) receive(impulse, angularImpulse num.Vec3) {
	s.Impulse, s.AngularImpulse = s.Impulse.Add(impulse), s.AngularImpulse.Add(angularImpulse)
	s.Wet = s.Wet || impulse != num.Vec3{}
}

// dragSmallSolids gives each small solid the lift and drag of a ball of its volume, in
// proportion to how much water is around its centre. Only the drag acts back on the water.
func (v *solver) dragSmallSolids() {
	const dragCoefficient, stillDrag = 0.47, 2 // of a ball; 1/s, so that a slow one comes to rest
	mass := v.ParticleMass()
	for _, i := range v.nearby {
		s := &v.solids[i]
		if !s.small {
			continue
		}
		var weights, squares, filled float64
		var flow num.Vec3
		v.eachNear(s.Pos, func(j int32, w float64) {
			weights, squares, flow = weights+w, squares+float64(w*w), flow.AddScaled(v.velocity(j), w)
			filled += float64(mass * w * float64(v.columns.invRho[j]))
		})
		if squares == 0 {
			continue
		}
		density := min(filled/v.openShare(s.Pos), 1) * v.Density
		volume := s.Volume()
		radius := num.Cbrt(volume * (3 / (4 * math.Pi)))
		lift := v.Gravity.Scale(-density * volume * v.dt)
		relative := s.Vel.AddScaled(v.Gravity, v.dt).AddScaled(lift, 1/s.Mass).AddScaled(flow, -1/weights)
		still := float64(float64(density*volume*v.dt) * stillDrag)
		drag := float64(density*dragCoefficient/2*math.Pi*radius*radius*relative.Len()*v.dt) + still // kg

		// Taken implicitly between the solid and the water it stirs, so it never reverses their motion.
		impulse := relative.Scale(-1 / (1/drag + 1/s.Mass + squares/(mass*weights*weights)))
		v.eachNear(s.Pos, func(j int32, w float64) {
			vel := Narrow(v.velocity(j).AddScaled(impulse, -w/(weights*mass)))
			v.columns.vx[j], v.columns.vy[j], v.columns.vz[j] = vel.X, vel.Y, vel.Z
		})
		axes := s.PrincipalAxes()
		spinMomentum := axes.Apply(axes.Unapply(s.Spin).Mul(s.Inertia(s.Mass)))
		s.receive(lift.Add(impulse), spinMomentum.Scale(-still/(s.Mass+still)))
	}
}
