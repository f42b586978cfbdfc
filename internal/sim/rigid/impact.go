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
	// settledSpeed, m/s, is the change below which a pass is the last.
	settledSpeed = 1e-9
	// Points within togetherGap, m, of touching share an impact.
	togetherGap = 1e-4
	// slowestBounce, m/s, is the rebound below which nothing bounces even without gravity.
	slowestBounce = 1e-3
)

func (v *solver) listBouncy() {
	v.bouncy = v.bouncy[:0]
	for i := range v.patches {
		for j := range v.patches[i].contacts {
			if c := &v.patches[i].contacts[j]; c.restitution > 0 {
				v.bouncy = append(v.bouncy, c)
			}
		}
	}
}

func (v *solver) isLoaded(c *contact) bool {
	points, lane := v.lanesOf(c)
	for j := range points {
		if points[j].push[lane] > 0 {
			return true
		}
	}
	return false
}

// resolveImpacts bounces the bodies that meet during the coming substep. A contact that already
// carries a load does not bounce. Each impact is resolved alone and none adds energy.
func (v *solver) resolveImpacts(h float64) {
	for range impactRounds {
		struck := false
		for _, c := range v.bouncy {
			if !v.isLoaded(c) && v.strike(c, h) {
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
	if m.invMass == 0 || m.supported() {
		return num.Vec3{}
	}
	return m.accel
}

// blow is one impact, worked out on copies of the velocities.
type blow struct {
	a, b                     *mover
	normal                   num.Vec3
	friction                 float64
	vel, spinA, spinB, total num.Vec3 // b's velocity is relative to a's; total is the impulse on b
	points                   [collide.MaxPoints]blowPoint
}

type blowPoint struct {
	armA, armB              num.Vec3
	normalMass, tangentMass float64
	push                    float64  // N·s
	grip                    num.Vec3 // N·s
	reported                *float64
}

// strike resolves a contact's first impact in the substep, and reports whether there was one.
//
// An impulse at time t changes the velocity by Δv and, by the end of the substep, the position
// by Δv·(h − t). So Δv is applied now and the bodies are set back by Δv·t: the drift then ends
// exactly where the true path does.
func (v *solver) strike(c *contact, h float64) bool {
	a, b, n := &v.movers[c.a], &v.movers[c.b], c.normal
	points := c.patch.points[c.first:][:c.count]
	// A rebound that gravity would end within two steps is dropped, so that bodies come to rest.
	pull := max(math.Abs(a.accel.Dot(n)), math.Abs(b.accel.Dot(n)))
	slowest := (slowestBounce + float64(pull*v.duration)) / c.restitution
	var gaps, speeds [collide.MaxPoints]float64
	closing, fastest := b.vel.Sub(a.vel).Dot(n), 0.0
	for j := range points {
		leverA, leverB := points[j].armA.Cross(n), points[j].armB.Cross(n)
		gaps[j] = points[j].gap + b.shift.Sub(a.shift).Dot(n) + b.turn.Dot(leverB) - a.turn.Dot(leverA)
		speeds[j] = closing + b.spin.Dot(leverB) - a.spin.Dot(leverA)
		fastest = max(fastest, -speeds[j])
	}
	if fastest+float64(2*pull*h) < slowest {
		return false
	}
	accel := b.freeAccel().Sub(a.freeAccel())
	normalAccel := accel.Dot(n)
	// The slack keeps rounding from handing an impact at the very end to the ordinary solver.
	t, found := float64(h*(1+1e-6)), false
	for j := range points {
		if when, speed := meeting(gaps[j], speeds[j], normalAccel); speed > slowest && when <= t {
			t, found = when, true
		}
	}
	if !found {
		return false
	}
	impact := blow{a: a, b: b, normal: n, friction: c.friction, vel: b.vel.Sub(a.vel).AddScaled(accel, t), spinA: a.spin, spinB: b.spin}
	touching := impact.points[:0]
	solved, lane := v.lanesOf(c)
	for j := range points {
		if gaps[j]+float64(t*(speeds[j]+float64(normalAccel*t/2))) <= togetherGap {
			touching = append(touching, blowPoint{
				armA: points[j].armA, armB: points[j].armB, normalMass: solved[j].normalMass[lane], tangentMass: solved[j].tangentMass[lane], reported: &solved[j].meanPush[lane],
			})
		}
	}
	impact.bounce(touching, c.restitution)
	for j := range touching {
		*touching[j].reported += touching[j].push / v.duration
	}
	a.joltAt(t, impact.total.Scale(-a.invMass), impact.spinA.Sub(a.spin))
	b.joltAt(t, impact.total.Scale(b.invMass), impact.spinB.Sub(b.spin))
	return true
}

func (m *mover) joltAt(t float64, vel, spin num.Vec3) {
	m.jolt(vel, spin)
	m.shift, m.turn = m.shift.AddScaled(vel, -t), m.turn.AddScaled(spin, -t)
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
func (b *blow) bounce(points []blowPoint, restitution float64) {
	var before [collide.MaxPoints]num.Vec3
	for j := range points {
		before[j] = b.velocity(&points[j])
	}
	for range impactPasses {
		changed := 0.0
		for j := range points {
			changed += b.press(&points[j], float64(-points[j].normalMass*b.velocity(&points[j]).Dot(b.normal)))
		}
		if changed+b.gripAll(points) < settledSpeed {
			break
		}
	}
	for j := range points {
		b.press(&points[j], float64(restitution*points[j].push))
	}
	for pass := 0; pass < impactPasses && b.gripAll(points) > settledSpeed; {
		pass++
	}

	// With friction that rule can add energy. A share α of the impulses P changes the energy by
	// α·P·u + α²·P·Δu/2, so keep no more than the share that makes this zero.
	var linear, quadratic float64
	for j := range points {
		impulse := points[j].grip.AddScaled(b.normal, points[j].push)
		linear += impulse.Dot(before[j])
		quadratic += impulse.Dot(b.velocity(&points[j]).Sub(before[j]))
	}
	if quadratic > -2*linear && quadratic > 0 {
		share := max(-2*linear/quadratic, 0)
		for j := range points {
			b.apply(&points[j], points[j].grip.AddScaled(b.normal, points[j].push).Scale(share-1))
			points[j].push *= share
		}
	}
}

// velocity returns b's velocity relative to a at a point.
func (b *blow) velocity(p *blowPoint) num.Vec3 {
	return b.vel.Add(b.spinB.Cross(p.armB)).Sub(b.spinA.Cross(p.armA))
}

func (b *blow) apply(p *blowPoint, impulse num.Vec3) {
	b.vel, b.total = b.vel.AddScaled(impulse, b.a.invMass+b.b.invMass), b.total.Add(impulse)
	b.spinA = b.spinA.Sub(b.a.invInertia.apply(p.armA.Cross(impulse)))
	b.spinB = b.spinB.Add(b.b.invInertia.apply(p.armB.Cross(impulse)))
}

// press changes a point's normal impulse by change, or as much of it as does not pull. Like
// gripAll, it returns by how much that changed the speed.
func (b *blow) press(p *blowPoint, change float64) float64 {
	change = max(change, -p.push)
	p.push += change
	b.apply(p, b.normal.Scale(change))
	return math.Abs(change) / p.normalMass
}

// gripAll stops each point from slipping, as far as Coulomb's cone allows.
func (b *blow) gripAll(points []blowPoint) (changed float64) {
	for j := range points {
		p := &points[j]
		velocity := b.velocity(p)
		wanted := p.grip.AddScaled(velocity.AddScaled(b.normal, -velocity.Dot(b.normal)), -p.tangentMass)
		if limit, size := float64(b.friction*p.push), wanted.Len(); size > limit {
			wanted = wanted.Scale(limit / size)
		}
		b.apply(p, wanted.Sub(p.grip))
		changed, p.grip = changed+wanted.Sub(p.grip).Len()/p.tangentMass, wanted
	}
	return changed
}
