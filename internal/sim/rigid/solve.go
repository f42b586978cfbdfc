package rigid

import "math"

const (
	// dampingRatio is far above 1, so that a contact spring never rings.
	dampingRatio = 7.0
	// fastestPush, m/s, keeps bodies that overlap deeply from being shot apart.
	fastestPush = 3.0
	// A face is solved again, up to facePasses times, while a corner's speed changes by agreedSpeed, m/s.
	facePasses  = 8
	agreedSpeed = 0.01
)

// spring is a damped spring of frequency ω, integrated implicitly over a substep h and written
// as a constraint. With m the point's mass, u its speed apart and λ the impulse so far:
//
//	Δλ = −m·massScale·(u + biasRate·gap) − leak·λ
//
// At rest the point carries m·ω²·|gap|, whatever h is.
type spring struct{ biasRate, massScale, leak float64 }

// rigidSpring stops motion into a contact, and does nothing about overlap.
var rigidSpring = spring{massScale: 1}

func (v *solver) springFor(h float64) spring {
	phase := float64(v.frequency * h)
	damping := 2*dampingRatio + phase
	leak := 1 / (1 + float64(phase*damping))
	return spring{v.frequency / damping, 1 - leak, leak}
}

// speed returns how fast b moves away from a along one axis of a point, m/s.
func (c *contact) speed(p *point, axis int) float64 {
	r := &p.rows[axis]
	return c.b.vel.Sub(c.a.vel).Dot(c.axes[axis]) + c.b.spin.Dot(r.leverB) - c.a.spin.Dot(r.leverA)
}

// gapNow follows the gap to first order in the turn. Turning the point with the body instead
// would lift it off the ground under a rolling ball.
func (c *contact) gapNow(p *point) float64 {
	r := &p.rows[0]
	return p.gap + c.b.shift.Sub(c.a.shift).Dot(c.axes[0]) + c.b.turn.Dot(r.leverB) - c.a.turn.Dot(r.leverA)
}

// push applies an impulse to b, and its opposite to a, along one axis of a point.
func (c *contact) push(p *point, axis int, impulse float64) {
	r := &p.rows[axis]
	if a := c.a; a.invMass != 0 {
		a.vel, a.spin = a.vel.AddScaled(c.axes[axis], -impulse*a.invMass), a.spin.AddScaled(r.spinA, -impulse)
	}
	if b := c.b; b.invMass != 0 {
		b.vel, b.spin = b.vel.AddScaled(c.axes[axis], impulse*b.invMass), b.spin.AddScaled(r.spinB, impulse)
	}
}

// press changes a point's normal impulse by change, or as much of it as does not pull.
func (c *contact) press(p *point, change float64) {
	if total := max(p.impulse[0]+change, 0); total != p.impulse[0] {
		c.push(p, 0, total-p.impulse[0])
		p.impulse[0] = total
	}
}

// grip stops a point from slipping, as far as Coulomb's cone allows.
func (c *contact) grip(p *point) {
	limit := float64(c.friction * p.impulse[0])
	if limit == 0 && p.impulse[1] == 0 && p.impulse[2] == 0 {
		return
	}
	u := p.impulse[1] - float64(p.tangentMass*c.speed(p, 1))
	w := p.impulse[2] - float64(p.tangentMass*c.speed(p, 2))
	if size2 := float64(u*u) + float64(w*w); size2 > limit*limit {
		scale := limit / math.Sqrt(size2)
		u, w = float64(u*scale), float64(w*scale)
	}
	c.push(p, 1, u-p.impulse[1])
	c.push(p, 2, w-p.impulse[2])
	p.impulse[1], p.impulse[2] = u, w
}

func (c *contact) gripAll(points []point) {
	for j := range points {
		c.grip(&points[j])
	}
}

func (v *solver) rescaleImpulses(h float64) {
	if h == v.substep {
		return
	}
	scale := h / v.substep
	v.substep = h
	for i := range v.points {
		for axis := range 3 {
			v.points[i].impulse[axis] *= scale
		}
	}
}

func (v *solver) markSupported() {
	for i := range v.contacts {
		c := &v.contacts[i]
		c.loaded = false
		for j := c.first; j < c.end && !c.loaded; j++ {
			c.loaded = v.points[j].impulse[0] > 0
		}
		if c.loaded {
			c.a.supported, c.b.supported = true, true
		}
	}
}

// warmStart applies the last substep's impulses again: the first guess at this one's.
func (v *solver) warmStart() {
	for i := range v.contacts {
		c := &v.contacts[i]
		for j := c.first; j < c.end && c.loaded; j++ {
			for axis, impulse := range v.points[j].impulse {
				c.push(&v.points[j], axis, impulse)
			}
		}
	}
}

// solve is one Gauss-Seidel pass over the contacts.
func (v *solver) solve(h float64, overlap spring) {
	for i := range v.contacts {
		c := &v.contacts[i]
		points := v.points[c.first:c.end]
		// Serving a face's corners once each would tip it towards the last, so a face under a
		// blow is solved until they agree.
		for range facePasses {
			largest := c.solveNormals(points, h, overlap)
			c.gripAll(points)
			if len(points) == 1 || largest < agreedSpeed {
				break
			}
		}
	}
}

// solveNormals returns the largest change that it made to the speed of a point.
func (c *contact) solveNormals(points []point, h float64, overlap spring) (largest float64) {
	for j := range points {
		p := &points[j]
		before := p.impulse[0]
		switch gap := c.gapNow(p); {
		case gap <= 0:
			bias := max(float64(overlap.biasRate*gap), -fastestPush)
			c.press(p, -float64(p.normalMass*overlap.massScale*(c.speed(p, 0)+bias))-float64(overlap.leak*before))
		case before == 0 && overlap == rigidSpring:
			// Still apart. Slowing it now would rob the next substep's impact of its speed.
		default: // it may close the gap, and no more
			c.press(p, float64(-p.normalMass*(c.speed(p, 0)+gap/h)))
		}
		largest = max(largest, math.Abs(p.impulse[0]-before)/p.normalMass)
	}
	return largest
}
