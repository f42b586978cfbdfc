package rigid

import (
	"fmt"

	"worldsim/internal/num"
	"worldsim/internal/sim/collide"
)

// LongestStep is the most time, in s, that one search for contacts may cover.
const LongestStep = 0.02

// mover is a body as the solver sees it. Shift and turn are counted from the start of the step.
type mover struct {
	vel, spin   num.Vec3
	shift, turn num.Vec3
	invMass     float64 // 0 for whatever the solver does not move
	invInertia  num.Mat3

	accel     num.Vec3 // from gravity and applied forces
	turned    num.Vec3 // the part of turn already in the body's orientation
	margin    float64  // m that it may move beyond what its velocity says
	supported bool     // a contact or water pushes on it in this substep
	wet       bool     // water pushed on it in this step
}

// solver is the working memory of one step.
type solver struct {
	Settings
	duration  float64 // s, of the step
	substep   float64 // s, for which the impulses of the points are scaled
	frequency float64 // rad/s, of the contact springs

	placed   []collide.Placed // at the start of the step
	movers   []mover          // one per body, then one for all the walls
	proxies  []collide.Proxy
	pairs    []collide.Pair
	contacts []contact // sorted by pair
	points   []point
	loads    []load
	islands  []island
}

// Begin starts a step of the given duration: it finds the contacts and returns how many
// substeps they need. The caller then takes at least that many, in any lengths that add up to
// the duration, and calls End. Zero means that nothing moves.
func (s *System) Begin(settings *Settings, duration float64) (substeps int, err error) {
	if s.solver == nil {
		s.solver = &solver{}
	}
	v := s.solver
	v.Settings, v.duration, v.substep = *settings, duration, duration
	v.contacts, v.points = v.contacts[:0], v.points[:0]
	for _, f := range s.Forces {
		s.wake(int(f.Body))
	}
	if !s.loadMovers() {
		return 0, nil
	}
	if err := s.findContacts(); err != nil {
		return 0, err
	}
	return s.chooseStiffness(), nil
}

// loadMovers reports whether any body moves.
func (s *System) loadMovers() (moving bool) {
	v := s.solver
	v.placed, v.movers = num.Resize(v.placed, len(s.Bodies)), num.Resize(v.movers, len(s.Bodies)+1)
	clear(v.movers)
	for _, f := range s.Forces {
		v.movers[f.Body].accel = v.movers[f.Body].accel.AddScaled(f.Force, 1/s.Bodies[f.Body].Mass)
	}
	for i := range s.Bodies {
		b, m := &s.Bodies[i], &v.movers[i]
		v.placed[i] = b.Placed()
		m.vel, m.spin, m.accel = b.Vel, b.Spin, m.accel.Add(v.Gravity)
		if b.Motion != Dynamic {
			m.accel = num.Vec3{}
		}
		corner := b.Shape.Bound - b.Shape.Thickness() // all that turning can add to its reach
		m.margin = float64(0.1*min(b.Shape.Bound, 0.1)) + float64(m.accel.Len()*v.duration*v.duration) +
			min(corner, float64(m.spin.Len()*v.duration*b.Shape.Bound))
		s.loadMass(i)
		moving = moving || b.moving()
	}
	return moving
}

func (s *System) loadMass(i int) {
	if b, v := &s.Bodies[i], s.solver; b.awake() {
		v.movers[i].invMass = 1 / b.Mass
		v.movers[i].invInertia = v.placed[i].Rot.Tensor(num.Splat(1).Div(b.Shape.Inertia(b.Mass)))
	}
}

// Velocity returns a body's velocity and spin in the middle of a step.
func (s *System) Velocity(body int) (vel, spin num.Vec3) {
	return s.solver.movers[body].vel, s.solver.movers[body].spin
}

// Push gives a body an impulse from the water, ahead of a substep. A sleeper wakes for the next step.
func (s *System) Push(body int, impulse, angularImpulse num.Vec3) {
	m := &s.solver.movers[body]
	m.vel = m.vel.AddScaled(impulse, m.invMass)
	m.spin = m.spin.Add(m.invInertia.Apply(angularImpulse))
	m.supported, m.wet = true, true
}

// Substep advances the bodies by h seconds.
func (s *System) Substep(h float64) {
	v := s.solver
	v.rescaleImpulses(h)
	v.markSupported()
	v.resolveImpacts(h)
	s.kick(h)
	v.warmStart()
	v.solve(h, v.springFor(h))
	s.drift(h)
	v.solve(h, rigidSpring)
}

func (s *System) kick(h float64) {
	for i := range s.Bodies {
		m := &s.solver.movers[i]
		if m.invMass == 0 {
			continue
		}
		m.vel = m.vel.AddScaled(m.accel, h)
		if !m.supported {
			// Drifting at the final velocity overshoots a parabola by a·h²/2.
			m.shift = m.shift.AddScaled(m.accel, -h*h/2)
		}
		if b := &s.Bodies[i]; b.Shape.Kind != collide.KindSphere && m.spin != (num.Vec3{}) {
			m.spin = precess(b, m.spin, h)
		}
	}
}

func (s *System) drift(h float64) {
	v := s.solver
	for i := range s.Bodies {
		b, m := &s.Bodies[i], &v.movers[i]
		m.supported = false
		if !b.moving() {
			continue
		}
		m.shift, m.turn = m.shift.AddScaled(m.vel, h), m.turn.AddScaled(m.spin, h)
		b.Pos = v.placed[i].Pos.Add(m.shift)
		if m.turn != m.turned {
			b.Rot, m.turned = b.Rot.Turn(m.turn.Sub(m.turned)), m.turn
		}
	}
}

// precess advances Euler's equations, I·ω̇ = −ω × Iω in the body's frame, by the implicit
// midpoint rule, which keeps both the energy and the size of the angular momentum.
func precess(b *Body, spin num.Vec3, h float64) num.Vec3 {
	inertia := b.Shape.Inertia(1)
	if inertia.X == inertia.Y && inertia.Y == inertia.Z {
		return spin
	}
	rot := b.Rot.Mat()
	start := rot.Unapply(spin)
	k := num.V(inertia.Z-inertia.Y, inertia.X-inertia.Z, inertia.Y-inertia.X).Div(inertia).Scale(h / 2)
	w := start
	for range 2 { // Newton's method on w − start + k·(wy·wz, wz·wx, wx·wy) = 0
		residual := w.Sub(start).Add(k.Mul(num.V(w.Y, w.Z, w.X)).Mul(num.V(w.Z, w.X, w.Y)))
		slope := num.Mat3{
			k.Mul(num.V(0, w.Z, w.Y)).With(0, 1), k.Mul(num.V(w.Z, 0, w.X)).With(1, 1), k.Mul(num.V(w.Y, w.X, 0)).With(2, 1),
		}
		w = w.Sub(slope.Solve(residual))
	}
	end := w.Add(w).Sub(start)
	if end.Mul(end).Dot(inertia) > 1.001*start.Mul(start).Dot(inertia) {
		return spin // several turns in one substep: Newton's method did not converge
	}
	return rot.Apply(end)
}

// End finishes the step. It fails if a body has left the range of numbers.
func (s *System) End() error {
	v := s.solver
	for i := range s.Bodies {
		if b := &s.Bodies[i]; b.awake() {
			b.Vel, b.Spin = v.movers[i].vel, v.movers[i].spin
		}
		if !s.Bodies[i].inRange() {
			return fmt.Errorf("rigid: the position or speed of body %d is not finite or is beyond %g", i, farthest)
		}
	}
	s.rememberLoads()
	if v.Sleep {
		s.updateSleep()
	}
	return nil
}
