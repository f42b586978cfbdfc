package rigid

import (
	"fmt"
	"math"
	"slices"

	"worldsim/internal/num"
	"worldsim/internal/sim/robot"
	"worldsim/internal/sim/state"
)

// Robot is a model that is mounted in the world. Each of its links but the first is a Body, whose place and
// velocity follow from the robot's.
type Robot struct {
	ID    uint64   `col:"id" required:"true"`
	Mount num.Pose `col:"px py pz qx qy qz qw" default:"0 0 0 0 0 0 1"`
	// Model is hashed and stored by the world.
	Model *robot.Model `col:"-"`
}

// Dof is the state of one of a robot's velocities.
type Dof struct {
	Vel   float64 `col:"qvel"`
	Accel float64 `col:"qacc"` // at the end of the last step
	// A motor takes the place of the actuators on its joint.
	Motor  MotorKind `col:"motor"`
	Target float64   `col:"target"`
	// The forces at the end of the last step. The next starts from them.
	MotorForce    float64 `col:"motor_force"`
	FrictionForce float64 `col:"friction_force"`
	LimitForce    float64 `col:"limit_force"`
	CouplingForce float64 `col:"coupling_force"`
}

// Control is the state of an actuator.
type Control struct {
	Value float64 `col:"control"`
	Force float64 `col:"force"` // at the end of the last step
}

var (
	robotSchema    = state.Declare[Robot]("rigid.robots")
	positionSchema = state.DeclareColumn[float64]("rigid.qpos", "qpos", 0)
	dofSchema      = state.Declare[Dof]("rigid.dofs")
	controlSchema  = state.Declare[Control]("rigid.actuators")
)

// RobotState is a robot and its rows, which are valid until one is added or removed.
type RobotState struct {
	*Robot
	Q        []float64
	Dofs     []Dof
	Controls []Control
}

// cursor is where a robot's rows start.
type cursor struct{ q, dof, control int }

func (s *System) next(at *cursor, index int) RobotState {
	r := &s.Robots[index]
	from := *at
	*at = cursor{at.q + len(r.Model.Rest), at.dof + len(r.Model.Dofs), at.control + len(r.Model.Actuators)}
	return RobotState{r, s.positions[from.q:at.q], s.dofs[from.dof:at.dof], s.controls[from.control:at.control]}
}

func (s *System) cursorOf(index int) (at cursor) {
	for i := range index {
		s.next(&at, i)
	}
	return at
}

// Robot returns the state of one.
func (s *System) Robot(index int) RobotState { return s.next(new(s.cursorOf(index)), index) }

// AddRobot adds one at rest, and a body for each link like the one given, with ids that follow the robot's.
func (s *System) AddRobot(r Robot, like Body) {
	m := r.Model
	s.Robots, s.positions = append(s.Robots, r), append(s.positions, m.Rest...)
	s.dofs, s.controls = append(s.dofs, make([]Dof, len(m.Dofs))...), append(s.controls, make([]Control, len(m.Actuators))...)
	m.Settle(s.Robot(len(s.Robots) - 1).Q)
	for i := 1; i < len(m.Links); i++ {
		l, b := &m.Links[i], like
		b.ID, b.Robot, b.Link, b.Mass, b.Shape, b.Ghost = r.ID+uint64(i), int32(len(s.Robots)), int32(i), l.Weight, l.Shape, l.IsGhost
		if l.Dof < 0 {
			b.Motion = Static
		}
		if l.Friction != nil && like.Friction == Unset {
			b.Friction = *l.Friction
		}
		s.Bodies = append(s.Bodies, b)
	}
	s.Repose(len(s.Robots) - 1)
}

// RemoveRobot deletes one whose bodies are gone.
func (s *System) RemoveRobot(index int) {
	from, to := s.cursorOf(index), s.cursorOf(index+1)
	s.positions, s.dofs, s.controls = slices.Delete(s.positions, from.q, to.q), slices.Delete(s.dofs, from.dof, to.dof), slices.Delete(s.controls, from.control, to.control)
	s.Robots = slices.Delete(s.Robots, index, index+1)
	for i := range s.Bodies {
		if b := &s.Bodies[i]; int(b.Robot) > index {
			b.Robot--
		}
	}
}

// Posed is a robot with its links placed and moving as its state says. Its Dofs are state, and Motion.Dofs the model's.
type Posed struct {
	RobotState
	robot.Motion
	Bodies []int32 // of each link but the first
	v      []float64
}

func (p *Posed) open(s RobotState) {
	p.RobotState, p.Bodies, p.v = s, num.Resize(p.Bodies, len(s.Model.Links)), num.Resize(p.v, len(s.Dofs))
	p.Reset(s.Model)
}

func (p *Posed) adopt(index int, b *Body) { p.Bodies[b.Link], p.Masses[b.Link] = int32(index), b.Mass }

func (p *Posed) place() {
	for i := range p.v {
		p.v[i] = p.Dofs[i].Vel
	}
	p.Place(p.Mount, p.Q)
	p.Move(p.v)
}

// carry brings the bodies to the frames.
func (p *Posed) carry(bodies []Body) {
	for i := 1; i < len(p.Frames); i++ {
		b, f := &bodies[p.Bodies[i]], &p.Frames[i]
		b.Pos, b.Rot, b.Vel, b.Spin = f.Middle, f.Rot, p.Velocity(i, f.Middle), f.Spin
	}
}

// Pose works a robot out between steps. The result is valid until the next call.
func (s *System) Pose(index int) *Posed {
	if s.workspace().posed == nil {
		s.solver.posed = &Posed{}
	}
	p := s.solver.posed
	p.open(s.Robot(index))
	for i := range s.Bodies {
		if b := &s.Bodies[i]; int(b.Robot) == index+1 {
			p.adopt(i, b)
		}
	}
	p.place()
	return p
}

// Acceleration returns that of a point which moves with a link, at the end of the last step.
func (p *Posed) Acceleration(link int, point num.Vec3) num.Vec3 {
	p.Weigh(p.v, num.Vec3{})
	for i := range p.v {
		p.v[i] = p.Dofs[i].Accel
	}
	p.Move(p.v)
	accel := p.Motion.Acceleration(link, point)
	p.place()
	return accel
}

// Repose follows a change to a robot's mount, positions or velocities. It forgets the forces of the last step.
func (s *System) Repose(index int) {
	p := s.Pose(index)
	p.carry(s.Bodies)
	for i, d := range p.Dofs {
		p.Dofs[i] = Dof{Vel: d.Vel, Motor: d.Motor, Target: d.Target}
	}
	s.loads = slices.DeleteFunc(s.loads, func(l load) bool {
		return int(s.Bodies[l.Body].Robot) == index+1 || l.Other >= 0 && int(s.Bodies[l.Other].Robot) == index+1
	})
	s.WakeAll()
}

func (s *System) strikeLink(b *Body, impulse, angularImpulse num.Vec3) {
	p := s.Pose(int(b.Robot) - 1)
	clear(p.v)
	p.Pushes = append(p.Pushes, robot.Push{Link: b.Link, Force: impulse, Torque: angularImpulse})
	p.Weigh(p.v, num.Vec3{})
	p.Factor(nil)
	p.WhitenForces(p.Bias)
	p.Unwhiten(p.v, p.Bias)
	for i, lost := range p.v {
		p.Dofs[i].Vel -= lost
	}
	p.place()
	p.carry(s.Bodies)
}

// MassFelt returns the least that a push on a dynamic body must move, kg.
func (s *System) MassFelt(b *Body) float64 {
	if b.Robot == 0 {
		return b.Mass
	}
	links := s.Robots[b.Robot-1].Model.Links
	return max(b.Mass, links[links[b.Link].Lump].LumpMass)
}

// ShapeLinks gives each link's body, in rows that came from outside, the shape of its robot's model.
func (s *System) ShapeLinks() error {
	for i := range s.Bodies {
		b := &s.Bodies[i]
		if b.Robot == 0 {
			continue
		}
		if b.Robot < 0 || int(b.Robot) > len(s.Robots) || b.Link < 1 || int(b.Link) >= len(s.Robots[b.Robot-1].Model.Links) {
			return fmt.Errorf("rigid: body %d is link %d of robot %d, and there is no such link", i, b.Link, b.Robot)
		}
		b.Shape = s.Robots[b.Robot-1].Model.Links[b.Link].Shape
	}
	return nil
}

func (s *System) checkRobots() error {
	var needed cursor
	links, seen := 0, map[[2]int32]bool{}
	for _, r := range s.Robots {
		m := r.Model
		needed, links = cursor{needed.q + len(m.Rest), needed.dof + len(m.Dofs), needed.control + len(m.Actuators)}, links+len(m.Links)-1
	}
	if has := (cursor{len(s.positions), len(s.dofs), len(s.controls)}); has != needed {
		return fmt.Errorf("rigid: qpos, dofs and actuators have %v rows; the robots need %v", has, needed)
	}
	for i := range s.Bodies {
		if b := &s.Bodies[i]; b.Robot != 0 {
			moves := s.Robots[b.Robot-1].Model.Links[b.Link].Dof >= 0
			if seen[[2]int32{b.Robot, b.Link}] || b.Island != 0 || b.Motion == Kinematic || moves != b.Jointed() {
				return fmt.Errorf("rigid: body %d repeats a link, sleeps, or has not the motion of its link", i)
			}
			seen[[2]int32{b.Robot, b.Link}] = true
		}
	}
	if len(seen) != links {
		return fmt.Errorf("rigid: %d bodies are links; the robots have %d", len(seen), links)
	}
	var at cursor
	for i := range s.Robots {
		r := s.next(&at, i)
		if r.Mount.Pos.Len() > farthest {
			return fmt.Errorf("rigid.robots: row %d is mounted at %v; it must be within %g of the origin", i, r.Mount.Pos, farthest)
		}
		normal := slices.Clone(r.Q)
		isWrong := r.Model.Normalize(normal) != nil || math.Abs(r.Mount.Rot.Len()-1) > 1e-6 || slices.ContainsFunc(r.Dofs, func(d Dof) bool { return d.Motor > PositionMotor })
		if isWrong || !slices.EqualFunc(normal, r.Q, func(a, b float64) bool { return math.Abs(a-b) < 1e-6 }) {
			return fmt.Errorf("rigid.robots: row %d: each quaternion must have length 1, and each motor must be at most %d", i, PositionMotor)
		}
	}
	return nil
}
