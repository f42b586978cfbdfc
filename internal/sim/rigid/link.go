package rigid

import (
	"math"

	"worldsim/internal/num"
)

// servoRate, 1/s, is how fast a position motor closes the last of its error.
const servoRate = 20

// link is a joint while it is solved. Its rows are made independent of each other by Gram and
// Schmidt's process, so one pass solves the joint exactly, and a motor or a limit feels the true
// inertia about the joint, however far the body is from it.
type link struct {
	*Joint
	parent, child int32         // movers
	apart         num.Vec3      // from the parent's centre to the child's
	measurement                 // with the rows made independent
	rates         [7]wrench     // the rows as they were measured
	parts         [7][7]float64 // row i had parts[i][k] of row k taken out of it
	masses        [7]float64
	biases        [6]float64 // the speed that each locked row must make up for
	forces        [6]float64 // along the locked rows
}

// loadLinks lists the joints that have a body to move, and applies their last forces for the step.
func (s *System) loadLinks() {
	v := s.solver
	v.links = v.links[:0]
	for i := range s.Joints {
		j := &s.Joints[i]
		parent := j.Parent
		if parent < 0 {
			parent = int32(len(s.Bodies))
		}
		if v.movers[parent].invMass+v.movers[j.Child].invMass == 0 {
			continue
		}
		v.links = append(v.links, link{Joint: j, parent: parent, child: j.Child})
		l := &v.links[len(v.links)-1]
		v.movers[parent].tracked, v.movers[j.Child].tracked = true, true
		s.aim(l)
		v.push(l, l.Held, v.substep)
	}
}

// velocity returns the child's motion relative to the parent.
func (v *solver) velocity(l *link) wrench {
	p, c := &v.movers[l.parent], &v.movers[l.child]
	return wrench{c.vel.Sub(p.vel).Sub(p.spin.Cross(l.apart)), c.spin.Sub(p.spin)}
}

// response returns the change of velocity that a unit impulse of a wrench would cause.
func (v *solver) response(l *link, w wrench) wrench {
	p, c := &v.movers[l.parent], &v.movers[l.child]
	recoil := p.invInertia.apply(l.recoil(w))
	return wrench{w.Force.Scale(p.invMass + c.invMass).Add(recoil.Cross(l.apart)), c.invInertia.apply(w.Torque).Add(recoil)}
}

// push applies a wrench to the child, and its opposite to the parent, for a time.
func (v *solver) push(l *link, w wrench, time float64) {
	p, c := &v.movers[l.parent], &v.movers[l.child]
	c.vel, c.spin = c.vel.AddScaled(w.Force, time*c.invMass), c.spin.AddScaled(c.invInertia.apply(w.Torque), time)
	p.vel, p.spin = p.vel.AddScaled(w.Force, -time*p.invMass), p.spin.AddScaled(p.invInertia.apply(l.recoil(w)), -time)
}

// aim turns a link's rows to where its bodies are now, and with them the force that it holds.
func (s *System) aim(l *link) {
	v, parent, child := s.solver, s.poseOf(l.Parent), s.poseOf(l.Child)
	if l.apart = child.pos.Sub(parent.pos); l.Parent < 0 {
		l.apart = num.Vec3{}
	}
	l.take(l.Joint, parent, child)
	l.Position, l.rates = l.errors[l.locked], l.rows
	var responses [7]wrench
	var held wrench
	for i := range l.locked + 1 {
		for k := range i {
			l.parts[i][k] = float64(l.rows[i].dot(responses[k]) * l.masses[k])
			l.rows[i] = l.rows[i].plus(l.rows[k], -l.parts[i][k])
		}
		if responses[i], l.masses[i] = v.response(l, l.rows[i]), 0; i < l.locked || l.IsFree() {
			l.masses[i] = 1 / max(l.rows[i].dot(responses[i]), 1e-100)
		}
		if i < l.locked {
			l.forces[i] = float64(l.Held.dot(responses[i]) * l.masses[i])
			held = held.plus(l.rows[i], l.forces[i])
		}
	}
	l.Held = held.plus(l.rows[l.locked], l.MotorForce+l.SpringForce+l.LimitForce)
}

// IsFree reports whether the position can change.
func (j *Joint) IsFree() bool { return j.Kind != Fixed && j.Lower != j.Upper }

// solveJoints aims at where each joint will be at the end of the substep. Holding only its
// velocity to the tangent would drain a pendulum's energy (Ryckaert, Ciccotti and Berendsen, 1977).
func (s *System) solveJoints(soft spring) {
	v, h := s.solver, s.solver.substep
	for i := range v.links {
		l := &v.links[i]
		velocity := v.velocity(l)
		var ahead measurement
		ahead.take(l.Joint, s.poseAfter(l.Parent, h), s.poseAfter(l.Child, h))
		biases := &l.biases
		for row := range l.locked {
			curve := (ahead.errors[row]-l.errors[row])/h - l.rates[row].dot(velocity)
			biases[row] = curve + num.Clamp(soft.biasRate*l.errors[row], -fastestPush, fastestPush)
			for k := range row {
				biases[row] -= float64(l.parts[row][k] * biases[k])
			}
		}
	}
	v.sweepLinks(soft, false)
}

func (s *System) poseAfter(body int32, h float64) pose {
	now := s.poseOf(body)
	if body < 0 {
		return now
	}
	m := &s.solver.movers[body]
	return pose{now.pos.AddScaled(m.vel, h), now.rot.Turn(m.spin.Scale(h))}
}

func (s *System) relaxJoints() {
	v := s.solver
	for i := range v.links {
		v.guess(&v.links[i], -v.substep)
	}
	for i := range v.links {
		l := &v.links[i]
		for _, body := range [2]int32{l.Parent, l.Child} {
			if body >= 0 && v.movers[body].precesses {
				s.loadMass(int(body))
			}
		}
		s.aim(l)
		l.biases = [6]float64{}
		v.guess(l, v.substep)
	}
	v.sweepLinks(rigidSpring, true)
}

// sweepLinks goes there and back, so that news travels both ways along a chain.
func (v *solver) sweepLinks(soft spring, relaxing bool) {
	for i := range v.links {
		v.solveLink(&v.links[i], soft, relaxing)
	}
	for i := len(v.links) - 2; i >= 0; i-- {
		v.solveLink(&v.links[i], soft, relaxing)
	}
}

// guess is push for what the next substep will start from. It leaves what this one has done.
func (v *solver) guess(l *link, time float64) {
	p, c, w := &v.movers[l.parent], &v.movers[l.child], l.Held
	c.kickedVel, c.kickedSpin = c.kickedVel.AddScaled(w.Force, -time*c.invMass), c.kickedSpin.AddScaled(c.invInertia.apply(w.Torque), -time)
	p.kickedVel, p.kickedSpin = p.kickedVel.AddScaled(w.Force, time*p.invMass), p.kickedSpin.AddScaled(p.invInertia.apply(l.recoil(w)), time)
}

// recoil returns a wrench's torque about the parent's centre.
func (l *link) recoil(w wrench) num.Vec3 { return w.Torque.Add(l.apart.Cross(w.Force)) }

func (v *solver) solveLink(l *link, soft spring, relaxing bool) {
	velocity, h := v.velocity(l), v.substep
	var change wrench
	for row := range l.locked {
		more := -float64(l.masses[row]/h*soft.massScale*(l.rows[row].dot(velocity)+l.biases[row])) - float64(soft.leak*l.forces[row])
		l.forces[row] += more
		change = change.plus(l.rows[row], more)
	}
	if l.IsFree() {
		change = change.plus(l.rows[l.locked], l.driveAxis(l.rows[l.locked].dot(velocity), h, soft, relaxing))
	}
	l.Held = l.Held.plus(change, 1)
	v.push(l, change, h)
}

// driveAxis updates the spring, the motor and the limits, and returns the change in their force.
func (l *link) driveAxis(speed, h float64, soft spring, relaxing bool) (change float64) {
	gain := l.masses[l.locked] / h // force per change of speed
	set := func(force *float64, to float64) {
		change, speed, *force = change+to-*force, speed+(to-*force)/gain, to
	}
	if !relaxing {
		// The spring is explicit, which keeps its energy, until it is too stiff for that.
		drag := l.Damping + float64(l.Stiffness*h*num.Clamp(l.Stiffness*h/gain-0.25, 0, 1))
		set(&l.SpringForce, l.SpringForce-(float64(l.Stiffness*(l.Position-l.Rest))+float64(drag*speed)+l.SpringForce)/(1+drag/gain))
	}
	wanted := l.Target
	if l.Motor == PositionMotor { // no faster than it can brake
		miss := l.Target - l.Position
		wanted = math.Copysign(min(servoRate*math.Abs(miss), math.Sqrt(l.MaxForce/(gain*h)*math.Abs(miss))), miss)
	}
	switch l.Motor {
	case NoMotor:
		set(&l.MotorForce, 0)
	case TorqueMotor:
		set(&l.MotorForce, num.Clamp(l.Target, -l.MaxForce, l.MaxForce))
	default: // it does not drive into a limit, which would be a contest of two unbounded forces
		wanted = num.Clamp(wanted, min((l.Lower-l.Position)/h, 0), max((l.Upper-l.Position)/h, 0))
		set(&l.MotorForce, num.Clamp(l.MotorForce+float64(gain*(wanted-speed)), -l.MaxForce, l.MaxForce))
	}

	side, gap := 1.0, l.Position-l.Lower // the limit that it will be nearer to pushes as a contact does
	if next := l.Position + float64((speed-l.LimitForce/gain)*h); l.Upper-next < next-l.Lower {
		side, gap = -1, l.Upper-l.Position
	}
	push, apart := float64(side*l.LimitForce), float64(side*speed)
	if gap > 0 {
		push -= float64(gain * (apart + gap/h))
	} else {
		push -= float64(gain*soft.massScale*(apart+max(float64(soft.biasRate*gap), -fastestPush))) + float64(soft.leak*push)
	}
	set(&l.LimitForce, float64(side*max(push, 0)))
	return change
}

// jointDemand returns the ω² at which a joint gives by no more than a contact may.
func (s *System) jointDemand(l *link) float64 {
	v := s.solver
	give := v.response(l, l.Held.plus(l.rows[l.locked], -l.MotorForce-l.SpringForce))
	give.Force = give.Force.Add(give.Torque.Cross(s.Bodies[l.Child].Rot.Apply(l.ChildAnchor)))
	heaviest := s.Bodies[l.Child].Mass * v.movers[l.child].accel.Len() * v.movers[l.parent].invMass
	if l.Parent >= 0 {
		heaviest = max(heaviest, s.Bodies[l.Parent].Mass*v.movers[l.parent].accel.Len()*v.movers[l.child].invMass)
	}
	return max(give.Force.Len(), heaviest) / mostSag
}
