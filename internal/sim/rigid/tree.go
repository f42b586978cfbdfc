package rigid

import (
	"fmt"
	"math"

	"worldsim/internal/num"
	"worldsim/internal/sim/robot"
)

// A robot's dynamics are worked out once for each stride: a run of substeps in which no joint turns far.
// Within a stride it is a particle in white coordinates, under a steady force and its constraints.
const (
	// A stride may turn a joint this far, rad. One that nothing damps or holds must keep its energy, and gets less.
	widestStride, widestFreeStride = 0.2, 0.04
	// springPhase is the largest ω·t of a joint's spring in a stride.
	springPhase = 0.5
	mostStrides = 32
)

// forest is the robots of a step.
type forest struct {
	trees []tree
	// The white coordinates of all the trees: velocity, its steady rate, and the way gone in a substep and in the stride.
	z, accel, step, travel []float64
	strides                int     // in the step
	left                   int     // substeps of this stride
	substeps               int     // of a stride
	time                   float64 // s into this stride
	coarsest               float64 // m/s or rad/s: the most that the sweeps may leave unsettled
	stride, lead           float64 // s: its length, and that of a substep as it was foreseen
	touches                touches
}

// tree is a robot while it is solved.
type tree struct {
	Posed
	first   int  // of its white coordinates
	isHeld  bool // a constraint or a contact pushes on it
	isWet   bool // water does, in this substep
	bounds  num.Box
	mass    float64   // of the links that move
	ahead   []float64 // the positions at which the dynamics are taken
	forces  []float64
	drags   []float64 // what is added to the diagonal of the mass matrix
	accel   []float64 // that the forces alone would give
	rows    []row
	terms   []term
	scratch []float64
}

func (f *forest) own(list []float64, t *tree) []float64 { return list[t.first:][:len(t.v)] }

// plant opens the trees, and takes their dynamics for the first stride.
func (s *System) plant() {
	v, f := s.solver, s.solver.forest
	for len(f.trees) < len(s.Robots) {
		f.trees = append(f.trees, tree{})
	}
	n := len(s.dofs)
	f.trees, f.strides = f.trees[:len(s.Robots)], 1
	f.z, f.accel, f.step, f.travel = num.Resize(f.z, n), num.Resize(f.accel, n), num.Resize(f.step, n), num.Resize(f.travel, n)
	var at cursor
	for i := range f.trees {
		t := &f.trees[i]
		t.first, t.mass = at.dof, 0
		t.open(s.next(&at, i))
		dofs := len(t.v)
		t.ahead, t.forces, t.drags = num.Resize(t.ahead, len(t.Q)), num.Resize(t.forces, dofs), num.Resize(t.drags, dofs)
		t.accel, t.scratch, t.isHeld = num.Resize(t.accel, dofs), num.Resize(t.scratch, dofs), t.hasForces()
	}
	for i := range s.Bodies {
		if b := &s.Bodies[i]; b.Robot != 0 {
			t := &f.trees[b.Robot-1]
			if t.adopt(i, b); b.Motion == Dynamic {
				t.mass += b.Mass
			}
		}
	}
	for i := range s.loads {
		for _, body := range [2]int32{s.loads[i].Body, s.loads[i].Other} {
			if t := s.treeOf(body); t != nil {
				t.isHeld = true
			}
		}
	}
	slowest := math.Inf(1)
	for i := range f.trees {
		strides, turning := f.trees[i].pace(v.duration)
		f.strides, slowest = max(f.strides, strides), min(slowest, turning)
	}
	f.coarsest = max(agreedSpeed, slowest/20)
	stride, substeps := v.duration/float64(f.strides), v.Substeps
	if len(s.demand) > 0 { // the substeps are not chosen yet
		substeps = num.Steps(s.demand[0].Frequency, phasePerSubstep/v.duration)
	}
	s.beginStride(stride, stride/float64(num.Chunks(substeps, f.strides)))
}

// treeOf returns the one that moves a body, or nil.
func (s *System) treeOf(body int32) *tree {
	if body < 0 || int(body) >= len(s.Bodies) || !s.Bodies[body].Jointed() {
		return nil
	}
	return &s.solver.forest.trees[s.Bodies[body].Robot-1]
}

func (t *tree) hasForces() bool {
	for i := range t.Dofs {
		if d := &t.Dofs[i]; d.FrictionForce != 0 || d.LimitForce != 0 || d.CouplingForce != 0 || d.Motor > TorqueMotor {
			return true
		}
	}
	for i := range t.Actuators {
		if t.Actuators[i].IsServo() && t.Controls[i].Force != 0 {
			return true
		}
	}
	return false
}

// pace returns the strides that a step needs, and how fast the quickest joint turns, rad/s.
func (t *tree) pace(duration float64) (strides int, fastest float64) {
	widest := widestFreeStride
	for i := range t.v {
		d, now := &t.Motion.Dofs[i], &t.Dofs[i]
		if d.Turns && math.Abs(now.Vel) > fastest {
			fastest = math.Abs(now.Vel)
		}
		if t.isHeld || d.Damping > 0.1*d.Inertia {
			widest = widestStride
		}
	}
	return min(num.Steps(duration*max(fastest/widest, t.Frequency/springPhase), 1), mostStrides), fastest
}

// beginStride takes every tree's dynamics, for a stride of some seconds in substeps of h.
func (s *System) beginStride(stride, h float64) {
	f := s.solver.forest
	for i := range f.trees {
		f.trees[i].Pushes = f.trees[i].Pushes[:0]
	}
	for i := range s.Forces {
		push := &s.Forces[i]
		if t, b := s.treeOf(push.Body), &s.Bodies[push.Body]; t != nil {
			t.Pushes = append(t.Pushes, robot.Push{Link: b.Link, Force: push.Force, Torque: push.Torque.Add(b.Rot.Apply(push.Arm).Cross(push.Force))})
		}
	}
	f.stride, f.lead, f.time = stride, h, 0
	clear(f.travel)
	s.inChunks(0, len(f.trees), treesPerChunk, (*System).weighTrees)
}

const treesPerChunk = 4

func (s *System) weighTrees(_, first, end int) {
	f := s.solver.forest
	for i := first; i < end; i++ {
		f.trees[i].weigh(f, s.solver.Gravity)
		f.trees[i].listRows(f.stride)
	}
}

// weigh takes the forces where the stride's kicks fall on average. For a tree that is held those are at the start of
// each substep, which makes it leapfrog with its velocities half a substep behind. For one that is free they are in the middle.
func (t *tree) weigh(f *forest, gravity num.Vec3) {
	state, lead := t.Dofs, float64(f.stride/2)
	if t.isHeld {
		lead -= float64(f.lead / 2)
	}
	for i := range state {
		t.v[i], t.scratch[i] = state[i].Vel, state[i].Vel+float64(state[i].Accel*f.stride/2)
	}
	copy(t.ahead, t.Q)
	if lead > 0 {
		t.Advance(t.ahead, t.v, lead)
	}
	t.Place(t.Mount, t.ahead)
	t.drive()
	t.Weigh(t.scratch, gravity)
	for i := range state {
		// Damping is implicit. A spring is explicit, which keeps its energy, until it is too stiff for that.
		d := &t.Motion.Dofs[i]
		drag := d.Damping
		if stiffness := float64(d.Stiffness * f.stride); stiffness > 0 {
			drag += float64(stiffness * num.Clamp(stiffness*f.stride/d.Least-0.25, 0, 1))
		}
		t.forces[i], t.drags[i] = t.forces[i]-t.Bias[i]-float64(drag*t.v[i]), float64(drag*f.stride)
	}
	t.AddSprings(t.forces, t.ahead)
	t.Factor(t.drags)
	t.WhitenForces(t.forces)
	copy(f.own(f.accel, t), t.forces)
	t.Unwhiten(t.accel, t.forces)
	t.Whiten(f.own(f.z, t), t.v)
}

// isOn is false of an actuator on a joint that has a motor.
func (t *tree) isOn(a *robot.Actuator) bool {
	for _, g := range a.Gears {
		if t.Dofs[g.Dof].Motor != NoMotor {
			return false
		}
	}
	return true
}

// drive starts the forces with those of the actuators and motors that need no row.
func (t *tree) drive() {
	for i := range t.forces {
		d, most := &t.Dofs[i], t.Motion.Dofs[i].Strength
		switch t.forces[i] = 0; d.Motor {
		case NoMotor:
			d.MotorForce = 0
		case TorqueMotor:
			d.MotorForce = num.Clamp(d.Target, -most, most)
			t.forces[i] = d.MotorForce
		}
	}
	for i := range t.Actuators {
		a, c := &t.Actuators[i], &t.Controls[i]
		if !t.isOn(a) {
			c.Force = 0
			continue
		}
		if a.IsServo() {
			continue
		}
		c.Force = num.Clamp(a.Drive(c.Value), a.Force[0], a.Force[1])
		for _, g := range a.Gears {
			t.forces[g.Dof] += float64(g.Ratio * c.Force)
		}
		if a.Thrust != nil {
			frame, link := &t.Frames[a.Thrust.Link], &t.Links[a.Thrust.Link]
			torque := a.Thrust.Torque.Sub(link.Middle.Cross(a.Thrust.Force))
			t.Pushes = append(t.Pushes, robot.Push{Link: int32(a.Thrust.Link), Force: frame.Mat.Apply(a.Thrust.Force).Scale(c.Force), Torque: frame.Mat.Apply(torque).Scale(c.Force)})
		}
	}
}

// pushLink gives a link an impulse from the water, ahead of a substep.
func (s *System) pushLink(t *tree, link int32, impulse, angularImpulse num.Vec3) {
	chain, z := t.ChainOf(int(link)), s.solver.forest.own(s.solver.forest.z, t)
	forces, arm := t.scratch[:len(chain)], t.Frames[link].Middle.Sub(t.Origin)
	for k, dof := range chain {
		forces[k] = t.Axes[dof].At(arm).Dot(impulse) + t.Axes[dof].Spin.Dot(angularImpulse)
	}
	t.WhitenChain(chain, forces)
	for k, dof := range chain {
		z[dof] += forces[k]
	}
	t.isWet = true
}

// kickTrees starts a substep: it adds the forces, and repeats what the constraints last did.
func (s *System) kickTrees(h float64) {
	f := s.solver.forest
	for i, accel := range f.accel {
		f.z[i] += float64(accel * h)
	}
	for i := range f.trees {
		f.trees[i].warmRows(f.own(f.z, &f.trees[i]), h)
	}
	f.touches.warm(f.z, s.solver.frequency, h)
}

// solveTrees goes over the contacts and the joints until their speeds agree. Relaxing goes the other way round: if
// all sweeps went one way, forces that only oppose each other would circle and grow from substep to substep.
func (s *System) solveTrees(relaxing bool) {
	const mostSweeps, finest = 16, 1e-5 // m/s
	v, f := s.solver, s.solver.forest
	for i := range f.trees {
		f.trees[i].aimRows(v.substep, relaxing)
	}
	agreed := 0.0
	for sweep := 0; sweep < mostSweeps; sweep++ {
		change := 0.0
		if !relaxing {
			change = s.solveTouches(false)
		}
		for i := range f.trees {
			change = max(change, f.trees[i].solveRows(f.own(f.z, &f.trees[i]), v.substep, relaxing))
		}
		if relaxing {
			change = max(change, s.solveTouches(true))
		}
		if sweep == 0 { // near rest, an error that would pass in a blow would keep a heavy load ringing
			agreed = num.Clamp(change/10, finest, f.coarsest)
		}
		if change <= agreed {
			return
		}
	}
}

// driftTrees moves them. A free one follows a parabola, which drifting at the final velocity would overshoot by a·h²/2.
func (s *System) driftTrees(h float64) {
	f := s.solver.forest
	for i := range f.trees {
		f.trees[i].isHeld = f.trees[i].isWet || f.trees[i].hasForces()
	}
	s.markHeld()
	for i := range f.trees {
		t, overshoot := &f.trees[i], float64(h*h/2)
		if t.isWet = false; t.isHeld {
			overshoot = 0
		}
		for k := t.first; k < t.first+len(t.v); k++ {
			f.step[k] = float64(f.z[k]*h) - float64(f.accel[k]*overshoot)
			f.travel[k] += f.step[k]
		}
		t.followRows(f.own(f.step, t))
	}
	s.followTouches(h)
	f.time += h
}

// endSubstep ends the stride if it is due, and begins the next unless the step is over.
// Water needs the links' places after every substep, and its substeps have no set length, so then each is a stride.
func (s *System) endSubstep(h float64) {
	v, f := s.solver, s.solver.forest
	if f.left--; f.left > 0 && !v.Tracked {
		return
	}
	s.inChunks(0, len(f.trees), treesPerChunk, (*System).advanceTrees)
	if f.left, f.strides = f.substeps, f.strides-1; v.Tracked {
		s.inChunks(0, len(f.trees), treesPerChunk, (*System).carryLinks)
		s.beginStride(h, h)
	} else if f.strides > 0 {
		s.beginStride(f.stride, h)
	} else {
		return
	}
	s.aimTouches()
}

func (s *System) advanceTrees(_, first, end int) {
	f := s.solver.forest
	for i := first; i < end; i++ {
		t := &f.trees[i]
		t.Unwhiten(t.scratch, f.own(f.travel, t))
		t.Advance(t.Q, t.scratch, 1)
		t.Unwhiten(t.scratch, f.own(f.z, t))
		for k, vel := range t.scratch {
			d := &t.Dofs[k]
			d.Vel, d.Accel = vel, (vel-d.Vel)/f.time
		}
	}
}

func (s *System) carryLinks(_, first, end int) {
	v := s.solver
	for i := first; i < end; i++ {
		t := &v.forest.trees[i]
		t.place()
		t.carry(s.Bodies)
		for _, body := range t.Bodies[1:] {
			if b := &s.Bodies[body]; v.Tracked {
				v.movers[body].vel, v.movers[body].spin = b.Vel, b.Spin
			}
		}
	}
}

// endTrees fails if a robot has left the range of numbers.
func (s *System) endTrees() error {
	f := s.solver.forest
	s.inChunks(0, len(f.trees), treesPerChunk, (*System).carryLinks)
	for i := range f.trees {
		for k, vel := range f.trees[i].v {
			if !(math.Abs(vel) < fastestJoint) {
				return fmt.Errorf("rigid: the joint %q of the robot with id %d moves at %g, and the limit is %g; its forces are too large for its inertia",
					f.trees[i].Motion.Dofs[k].Name, f.trees[i].ID, vel, fastestJoint)
			}
		}
		for _, body := range f.trees[i].Bodies[1:] {
			if !s.Bodies[body].inRange() {
				return outOfRange(int(body))
			}
		}
	}
	s.rememberTouches()
	return nil
}

const fastestJoint = 1e7

// inTurn returns the place of the i-th of n things in a sweep.
func inTurn(i, n int, isBack bool) int {
	if isBack {
		return n - 1 - i
	}
	return i
}
