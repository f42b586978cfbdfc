package vehicle

import (
	"math"

	"worldsim/internal/num"
	"worldsim/internal/sim/rigid"
)

// tyre is one wheel's patch of road, for one step.
type tyre struct {
	ground                          int // a body, or −1
	point, groundVel, forward, side num.Vec3
	load                            float64  // N
	force                           num.Vec3 // N along the road, on the car
	// yield is the m/s that each newton adds. One value serves both directions, so that a locked tyre opposes its slide.
	yield float64
}

// forecast is a chassis as it will move at the end of the step.
type forecast struct {
	rigid.Body
	inertia rigid.Inertia
}

func (b *forecast) strike(point, impulse num.Vec3) {
	b.Vel, b.Spin = b.Vel.AddScaled(impulse, 1/b.Mass), b.Spin.Add(b.inertia.SpinFrom(point.Sub(b.Pos).Cross(impulse)))
}

// mobility returns the speed that a point gains along a direction for each N·s there.
func (b *forecast) mobility(point, direction num.Vec3) float64 {
	lever := point.Sub(b.Pos).Cross(direction)
	return 1/b.Mass + lever.Dot(b.inertia.SpinFrom(lever))
}

// solve improves the tyre's force against the speeds at the end of the step, which keeps it stable
// down to rest, and returns its grip. The side force is −cornering·load·tan(slip angle), the brake
// holds the wheel with what it has, and the two together stay within a circle of friction·load.
func (t *tyre) solve(b *Build, chassis *forecast, engine, brake, h float64) (grip float64) {
	vel := velocityAt(&chassis.Body, t.point).Sub(t.groundVel)
	rolling, sliding := vel.Dot(t.forward), vel.Dot(t.side)
	softness := math.Abs(rolling) / (b.Cornering * t.load)
	along := num.Clamp(t.force.Dot(t.forward)-rolling/t.yield, engine-brake, engine+brake)
	across := (float64(t.force.Dot(t.side)*t.yield) - sliding) / (t.yield + softness)
	force := t.forward.Scale(along).AddScaled(t.side, across)
	grip = 1
	if asked, most := force.Len(), b.Friction*t.load; asked > most {
		grip = most / asked
	}
	force = force.Scale(grip)
	chassis.strike(t.point, force.Sub(t.force).Scale(h))
	t.force = force
	return grip
}
