package rigid

import (
	"math"

	"worldsim/internal/num"
	"worldsim/internal/sim/collide"
)

const (
	// impactRounds is how often a blow may be handed on within one substep. What is left after
	// that meets the ordinary solver, which does not bounce.
	impactRounds = 8
	// impactPasses solves the points of a face that lands flat together, so that it leaves flat.
	impactPasses = 24
	// Points within togetherGap, m, of touching share an impact.
	togetherGap = 1e-4
	// slowestBounce, m/s, is the rebound below which nothing bounces even without gravity.
	slowestBounce = 1e-3
)

// resolveImpacts bounces the bodies that meet during the coming substep. A contact that already
// carries a load does not bounce. Each impact is resolved alone and none adds energy.
func (v *solver) resolveImpacts(h float64) {
	for range impactRounds {
		struck := false
		for i := range v.contacts {
			if c := &v.contacts[i]; c.restitution > 0 && !c.loaded && v.strike(c, h) {
				struck = true
			}
		}
		if !struck {
			return
		}
	}
}

// freeAccel returns the acceleration of a mover as far as it is known before the solve.
func (m *mover) freeAccel() num.Vec3 {
	if m.supported || m.invMass == 0 {
		return num.Vec3{}
	}
	return m.accel
}

// strike resolves a contact's first impact in the substep, and reports whether there was one.
//
// An impulse at time t changes the velocity by Δv and, by the end of the substep, the position
// by Δv·(h − t). So Δv is applied now and the bodies are set back by Δv·t: the drift then ends
// exactly where the true path does.
func (v *solver) strike(c *contact, h float64) bool {
	points := v.points[c.first:c.end]
	accel := c.b.freeAccel().Sub(c.a.freeAccel())
	normalAccel := accel.Dot(c.axes[0])
	// A rebound that gravity would end within two steps is dropped, so that bodies come to rest.
	pull := max(math.Abs(c.a.accel.Dot(c.axes[0])), math.Abs(c.b.accel.Dot(c.axes[0])))
	slowest := (slowestBounce + float64(pull*v.duration)) / c.restitution

	// The slack keeps rounding from handing an impact at the very end to the ordinary solver.
	t, found := float64(h*(1+1e-6)), false
	for j := range points {
		when, speed := meeting(c.gapNow(&points[j]), c.speed(&points[j], 0), normalAccel)
		if speed > slowest && when <= t {
			t, found = when, true
		}
	}
	if !found {
		return false
	}
	var touching [collide.MaxPoints]point
	n := 0
	for j := range points {
		p := &points[j]
		if c.gapNow(p)+float64(t*(c.speed(p, 0)+float64(normalAccel*t/2))) <= togetherGap {
			touching[n] = *p
			touching[n].impulse = [3]float64{}
			n++
		}
	}
	a, b := *c.a, *c.b
	// The impulses depend only on the relative velocity, so b stands in for both at time t.
	c.b.vel = c.b.vel.AddScaled(accel, t)
	c.bounce(touching[:n])
	c.b.vel = b.vel.Add(c.b.vel.Sub(b.vel.AddScaled(accel, t)))
	c.a.setBack(&a, t)
	c.b.setBack(&b, t)
	return true
}

func (m *mover) setBack(before *mover, t float64) {
	m.shift = m.shift.AddScaled(m.vel.Sub(before.vel), -t)
	m.turn = m.turn.AddScaled(m.spin.Sub(before.spin), -t)
}

// meeting returns when gap + speed·t + accel·t²/2 reaches zero, and the speed of approach then,
// which is not positive if it never does.
func meeting(gap, speed, accel float64) (t, approach float64) {
	if gap <= 0 {
		return 0, -speed
	}
	squared := float64(speed*speed) - float64(2*accel*gap)
	if squared <= 0 || math.Sqrt(squared) <= speed {
		return 0, 0
	}
	approach = math.Sqrt(squared)
	return 2 * gap / (approach - speed), approach
}

// bounce follows Poisson: find the impulse that stops the approach, and add restitution times
// as much, with friction acting throughout.
func (c *contact) bounce(points []point) {
	var before [collide.MaxPoints]num.Vec3
	for j := range points {
		before[j] = c.velocity(&points[j])
	}
	for range impactPasses {
		for j := range points {
			c.press(&points[j], float64(-points[j].normalMass*c.speed(&points[j], 0)))
		}
		c.gripAll(points)
	}
	for j := range points {
		c.press(&points[j], float64(c.restitution*points[j].impulse[0]))
	}
	for range impactPasses {
		c.gripAll(points)
	}

	// With friction that rule can add energy. A share α of the impulses P changes the energy by
	// α·P·u + α²·P·Δu/2, so keep no more than the share that makes this zero.
	var linear, quadratic float64
	for j := range points {
		impulse := num.V(points[j].impulse[0], points[j].impulse[1], points[j].impulse[2])
		linear += impulse.Dot(before[j])
		quadratic += impulse.Dot(c.velocity(&points[j]).Sub(before[j]))
	}
	if quadratic > -2*linear && quadratic > 0 {
		share := max(-2*linear/quadratic, 0)
		for j := range points {
			for axis, impulse := range points[j].impulse {
				c.push(&points[j], axis, (share-1)*impulse)
			}
		}
	}
}

// velocity returns b's velocity relative to a at a point, along the contact's three axes.
func (c *contact) velocity(p *point) num.Vec3 {
	return num.V(c.speed(p, 0), c.speed(p, 1), c.speed(p, 2))
}
