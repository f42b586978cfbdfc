package rigid

import (
	"worldsim/internal/num"
	"worldsim/internal/sim/collide"
)

// mover is a body as the solver sees it. Shift and turn are counted from the start of the step.
type mover struct {
	vel, spin, shift, turn num.Vec3 // the assembly relies on these coming first

	// kickedVel and kickedSpin are what the last substep would have left with no contact or joint.
	// The difference is what those did, which is the first guess at what they will do next.
	kickedVel, kickedSpin num.Vec3
	accel, spinAccel      num.Vec3 // from gravity and applied forces
	turned                num.Vec3 // the part of turn already in the body's orientation

	moving     bool
	jointed    bool // its robot moves it
	tracked    bool // its place is needed in every substep
	precesses  bool
	pushed     bool    // by water, in this substep
	wet        bool    // in this step
	invMass    float64 // 0 for whatever the solver does not move
	invInertia symmetric
	margin     float64  // m that it may move beyond what its velocity says
	midSpin    num.Vec3 // of precession in this substep, in the world frame
	endSpin    num.Vec3 // and at its end, in the body's frame
}

// symmetric is a 3×3 matrix by its diagonal, and its yz, zx and xy.
type symmetric struct{ diagonal, mixed num.Vec3 }

func (m *symmetric) apply(v num.Vec3) num.Vec3 {
	return num.V(num.V(m.diagonal.X, m.mixed.Z, m.mixed.Y).Dot(v), num.V(m.mixed.Z, m.diagonal.Y, m.mixed.X).Dot(v), num.V(m.mixed.Y, m.mixed.X, m.diagonal.Z).Dot(v))
}

// supported reports whether anything but gravity and applied forces acts on the mover.
func (m *mover) supported() bool {
	const rounding = 1e-9 // m/s
	return m.pushed || m.vel.Sub(m.kickedVel).Len2() > rounding*rounding
}

// jolt changes the velocity by something that will not be repeated.
func (m *mover) jolt(vel, spin num.Vec3) {
	m.vel, m.spin, m.kickedVel, m.kickedSpin = m.vel.Add(vel), m.spin.Add(spin), m.kickedVel.Add(vel), m.kickedSpin.Add(spin)
}

const bodiesPerChunk = 128

func (s *System) loadMovers(_, first, end int) {
	v := s.solver
	for i := first; i < end; i++ {
		b, m := &s.Bodies[i], &v.movers[i]
		if b.Jointed() {
			s.loadLink(i)
			continue
		}
		v.placed[i] = b.Placed()
		*m = mover{vel: b.Vel, spin: b.Spin, kickedVel: b.Vel, kickedSpin: b.Spin, tracked: v.Tracked}
		if b.Motion == Dynamic {
			m.accel = v.Gravity
		}
		s.loadMass(i)
		s.loadProxy(i)
	}
}

// loadLink leaves the margin and the proxy's bounds to widen.
func (s *System) loadLink(i int) {
	b, m, p := &s.Bodies[i], &s.solver.movers[i], &s.solver.placed[i]
	p.Shape, p.Pos = b.Shape, b.Pos
	p.Rot.SetRotation(b.Rot)
	if !m.jointed { // nothing writes the rest of a link's
		*m = mover{}
	}
	m.vel, m.spin, m.moving, m.jointed = b.Vel, b.Spin, true, true
	proxy := &s.solver.proxies[i]
	proxy.Bounds.Min, proxy.Bounds.Max, proxy.Travel, proxy.Static = b.Pos, b.Pos, num.Vec3{}, true
}

func (s *System) loadMass(i int) {
	b, m := &s.Bodies[i], &s.solver.movers[i]
	if m.moving = b.moving(); !b.awake() {
		return
	}
	inertia := b.Shape.Inertia(b.Mass)
	m.invMass, m.precesses = 1/b.Mass, inertia.X != inertia.Y || inertia.Y != inertia.Z
	if !m.precesses {
		m.invInertia.diagonal = num.Splat(1 / inertia.X)
		return
	}
	axes := b.inertiaAxes()
	tensor := axes.Tensor(num.Splat(1).Div(inertia))
	m.tracked, m.invInertia = true, symmetric{num.V(tensor[0].X, tensor[1].Y, tensor[2].Z), num.V(tensor[1].Z, tensor[2].X, tensor[0].Y)}
}

func (s *System) loadProxy(i int) {
	b, v := &s.Bodies[i], s.solver
	m, corner := &v.movers[i], b.Shape.Bound-b.Shape.Thickness() // all that turning can add to its reach
	m.margin = float64(0.05*min(b.Shape.Bound, 0.1)) + float64(m.accel.Len()*v.duration*v.duration)
	if corner > 0 {
		m.margin += min(corner, float64(m.spin.AddScaled(m.spinAccel, v.duration).Len()*v.duration*b.Shape.Bound))
	}
	bounds, travel := v.placed[i].Bounds().Grow(m.margin), m.vel.Scale(v.duration)
	swept := num.Box{Min: bounds.Min.Add(travel.Min(num.Vec3{})), Max: bounds.Max.Add(travel.Max(num.Vec3{}))}
	v.proxies[i] = collide.Proxy{Bounds: swept, Travel: travel, Static: b.Motion != Dynamic || b.Robot != 0}
}

// loadForces holds each force's torque fixed for the step.
func (s *System) loadForces() {
	v := s.solver
	for i := range s.Forces {
		f := &s.Forces[i]
		m := &v.movers[f.Body]
		if m.jointed {
			continue
		}
		m.accel = m.accel.AddScaled(f.Force, m.invMass)
		if f.Torque != (num.Vec3{}) || f.Arm != (num.Vec3{}) {
			m.spinAccel = m.spinAccel.Add(m.invInertia.apply(f.Torque.Add(v.placed[f.Body].Rot.Apply(f.Arm).Cross(f.Force))))
		}
		s.loadProxy(int(f.Body))
	}
}

// guessFromWarmth follows the warm start, whose change of velocity becomes the first guess and is taken back.
func (s *System) guessFromWarmth(_, first, end int) {
	for i := first; i < end; i++ {
		m := &s.solver.movers[i]
		m.vel, m.kickedVel = m.kickedVel, m.kickedVel.Sub(m.vel.Sub(m.kickedVel))
		m.spin, m.kickedSpin = m.kickedSpin, m.kickedSpin.Sub(m.spin.Sub(m.kickedSpin))
	}
}

// kick adds the forces, and repeats what the contacts and joints did in the last substep.
func (s *System) kick(_, first, end int) {
	v := s.solver
	h, repeat := v.substep, v.substep/v.lastSubstep
	for i := first; i < end; i++ {
		m := &v.movers[i]
		if m.invMass == 0 {
			continue
		}
		if !m.supported() {
			// Drifting at the final velocity overshoots a parabola by a·h²/2.
			m.shift = m.shift.AddScaled(m.accel, -h*h/2)
		}
		guessVel, guessSpin := m.vel.Sub(m.kickedVel), m.spin.Sub(m.kickedSpin)
		m.kickedVel, m.kickedSpin, m.pushed = m.vel.AddScaled(m.accel, h), m.spin.AddScaled(m.spinAccel, h), false
		m.vel, m.spin = m.kickedVel.AddScaled(guessVel, repeat), m.kickedSpin.AddScaled(guessSpin, repeat)
		if m.precesses {
			m.midSpin, m.endSpin = precess(&s.Bodies[i], m.spin, h)
			m.jolt(num.Vec3{}, m.midSpin.Sub(m.spin))
		}
	}
}

func (s *System) drift(_, first, end int) {
	const widestTurn = 0.1 // rad, for which Quat.Turn is exact enough
	v := s.solver
	for i := first; i < end; i++ {
		m := &v.movers[i]
		if !m.moving || m.jointed {
			continue
		}
		m.shift, m.turn = m.shift.AddScaled(m.vel, v.substep), m.turn.AddScaled(m.spin, v.substep)
		if m.tracked || m.turn.Sub(m.turned).Len2() > widestTurn*widestTurn {
			s.place(i)
		}
		if m.precesses {
			m.jolt(num.Vec3{}, s.Bodies[i].Rot.Apply(m.endSpin).Sub(m.midSpin))
		}
	}
}

// place brings a body to where its mover is.
func (s *System) place(i int) {
	b, m := &s.Bodies[i], &s.solver.movers[i]
	b.Pos = s.solver.placed[i].Pos.Add(m.shift)
	if m.turn != m.turned {
		b.Rot, m.turned = b.Rot.Turn(m.turn.Sub(m.turned)), m.turn
	}
}

// precess advances Euler's equations, I·ω̇ = −ω × Iω along the principal axes, by the implicit
// midpoint rule, which keeps both the energy and the size of the angular momentum. It returns the
// spin to turn by, in the world frame, and that at the end, in the body's.
func precess(b *Body, spin num.Vec3, h float64) (middle, end num.Vec3) {
	inertia, axes := b.Shape.Inertia(1), b.inertiaAxes()
	start := axes.Unapply(spin)
	k := num.V(inertia.Z-inertia.Y, inertia.X-inertia.Z, inertia.Y-inertia.X).Div(inertia).Scale(h / 2)
	w := start
	for range 2 { // Newton's method on w − start + k·(wy·wz, wz·wx, wx·wy) = 0
		residual := w.Sub(start).Add(k.Mul(num.V(w.Y, w.Z, w.X)).Mul(num.V(w.Z, w.X, w.Y)))
		if residual.Within(1e-12) {
			break
		}
		slope := num.Mat3{
			k.Mul(num.V(0, w.Z, w.Y)).With(0, 1), k.Mul(num.V(w.Z, 0, w.X)).With(1, 1), k.Mul(num.V(w.Y, w.X, 0)).With(2, 1),
		}
		w = w.Sub(slope.Solve(residual))
	}
	if end = w.Add(w).Sub(start); end.Mul(end).Dot(inertia) > 1.001*start.Mul(start).Dot(inertia) {
		w, end = start, start // several turns in one substep: Newton's method did not converge
	}
	if own := b.Shape.InertiaAxes(); own != nil {
		end = own.Apply(end)
	}
	return axes.Apply(w), end
}
