package rigid

import (
	"fmt"
	"math"
	"slices"

	"worldsim/internal/num"
	"worldsim/internal/sim/collide"
)

// JointKind is what a joint leaves free. The numbers are stored in snapshots.
type JointKind uint8

// The kinds of joint, and what their position is.
const (
	Fixed     JointKind = iota // none
	Revolute                   // the angle about the axis, rad; it counts whole turns
	Prismatic                  // the travel along the axis, m
	Spherical                  // the angle by which the axis has swung, rad
	Distance                   // the length between the anchors, m
)

// MotorKind is what a motor's target is. The numbers are stored in snapshots.
type MotorKind uint8

// The kinds of motor.
const (
	NoMotor MotorKind = iota
	TorqueMotor
	VelocityMotor
	PositionMotor
)

// Unlimited stands for no limit, of a position or of a motor's force.
const Unlimited = 1e30

// Joint ties a child body to a parent, which may be the world. Each has a frame fixed in it, whose x is the
// joint's axis. A force along the position is a torque where that is an angle.
type Joint struct {
	ID           uint64    `col:"id"`
	Kind         JointKind `col:"kind"`
	Collide      bool      `col:"collide"`
	Child        int32     `col:"child"`
	Parent       int32     `col:"parent"` // or −1
	ChildAnchor  num.Vec3  `col:"cx cy cz"`
	ParentAnchor num.Vec3  `col:"px py pz"`
	ChildFrame   num.Quat  `col:"cqx cqy cqz cqw" default:"0 0 0 1"`
	ParentFrame  num.Quat  `col:"pqx pqy pqz pqw" default:"0 0 0 1"`

	Lower     float64   `col:"lower" default:"-1e30"`
	Upper     float64   `col:"upper" default:"1e30"`
	Motor     MotorKind `col:"motor"`
	Target    float64   `col:"target"`
	MaxForce  float64   `col:"max_force" default:"1e30"`
	Stiffness float64   `col:"stiffness"`
	Damping   float64   `col:"damping"`
	Rest      float64   `col:"rest"`

	Position float64 `col:"position"` // at the last substep, which tells the next how many turns there have been
	// What the joint did to the child in the last substep. The next starts from it.
	Held        wrench
	MotorForce  float64 `col:"motor_force"`
	SpringForce float64 `col:"spring_force"`
	LimitForce  float64 `col:"limit_force"`
}

// wrench is a force, and a torque about the child's centre.
type wrench struct {
	Force  num.Vec3 `col:"fx fy fz"`
	Torque num.Vec3 `col:"tx ty tz"`
}

func (w wrench) plus(o wrench, scale float64) wrench {
	return wrench{w.Force.AddScaled(o.Force, scale), w.Torque.AddScaled(o.Torque, scale)}
}

func (w wrench) dot(o wrench) float64 { return w.Force.Dot(o.Force) + w.Torque.Dot(o.Torque) }

func (j *Joint) problem(bodies int32) string {
	switch {
	case j.Kind > Distance || j.Motor > PositionMotor:
		return fmt.Sprintf("kind is %d and motor %d; they must be at most %d and %d", j.Kind, j.Motor, Distance, PositionMotor)
	case j.Child < 0 || j.Child >= bodies || j.Parent < -1 || j.Parent >= bodies || j.Parent == j.Child:
		return fmt.Sprintf("it joins %d and %d; they must be two of the %d bodies, or the parent -1", j.Child, j.Parent, bodies)
	case math.Abs(j.ChildFrame.Len()-1) > 1e-6 || math.Abs(j.ParentFrame.Len()-1) > 1e-6:
		return "a frame's quaternion must have length 1"
	case j.Lower > j.Upper || min(j.MaxForce, j.Stiffness, j.Damping) < 0:
		return "lower must not exceed upper, and max_force, stiffness and damping must be 0 or more"
	}
	return ""
}

// pose is where a body is.
type pose struct {
	pos num.Vec3
	rot num.Quat
}

func (s *System) poseOf(body int32) pose {
	if body < 0 {
		return pose{rot: num.NoRotation()}
	}
	return pose{s.Bodies[body].Pos, s.Bodies[body].Rot}
}

// NewJoint returns a joint that is at rest with the bodies as they are. The anchors and the unit
// axis are in the world frame.
func (s *System) NewJoint(kind JointKind, child, parent int32, childAnchor, parentAnchor, axis num.Vec3) Joint {
	half, _ := axis.Add(num.V(1, 0, 0)).Direction(num.V(0, 1, 0)) // half a turn about this takes x to the axis
	frame, c, p := num.Quat{X: half.X, Y: half.Y, Z: half.Z}, s.poseOf(child), s.poseOf(parent)
	j := Joint{
		Kind: kind, Child: child, Parent: parent, Lower: -Unlimited, Upper: Unlimited, MaxForce: Unlimited,
		ChildAnchor: c.rot.Inverse().Apply(childAnchor.Sub(c.pos)), ParentAnchor: p.rot.Inverse().Apply(parentAnchor.Sub(p.pos)),
		ChildFrame: c.rot.Inverse().Times(frame), ParentFrame: p.rot.Inverse().Times(frame),
	}
	if kind == Distance {
		j.Position = childAnchor.Sub(parentAnchor).Len()
	}
	return j
}

// Drive wakes a joint's bodies, for a change to the joint.
func (s *System) Drive(joint int) {
	j := &s.Joints[joint]
	if s.wake(int(j.Child)); j.Parent >= 0 {
		s.wake(int(j.Parent))
	}
}

// JointState is a joint as it stands.
type JointState struct {
	Position, Velocity        float64
	ChildAnchor, ParentAnchor num.Vec3 // m, in the world
	Axis                      num.Vec3
	Force, Torque             num.Vec3 // on the child, about its anchor
}

// Measure reads a joint between steps.
func (s *System) Measure(j *Joint) JointState {
	child, parent := s.poseOf(j.Child), s.poseOf(j.Parent)
	var m measurement
	m.take(j, parent, child)
	state := JointState{
		ChildAnchor: child.pos.Add(child.rot.Apply(j.ChildAnchor)), ParentAnchor: parent.pos.Add(parent.rot.Apply(j.ParentAnchor)),
		Axis: parent.rot.Times(j.ParentFrame).Apply(num.V(1, 0, 0)), Position: m.errors[m.locked], Force: j.Held.Force,
	}
	state.Torque = j.Held.Torque.Sub(state.ChildAnchor.Sub(child.pos).Cross(j.Held.Force))
	relative := wrench{s.Bodies[j.Child].Vel, s.Bodies[j.Child].Spin}
	if j.Parent >= 0 {
		p := &s.Bodies[j.Parent]
		relative = relative.plus(wrench{p.Vel.Add(p.Spin.Cross(child.pos.Sub(p.Pos))), p.Spin}, -1)
	}
	state.Velocity = m.rows[m.locked].dot(relative)
	return state
}

// measurement is a joint's coordinates: those that it locks at zero, and then its position. Each
// row is the wrench that pushes along one, and so also its rate per velocity of the child.
type measurement struct {
	locked int
	errors [7]float64
	rows   [7]wrench
}

func (m *measurement) lock(err float64, row wrench) {
	m.errors[m.locked], m.rows[m.locked] = err, row
	m.locked++
}

func (m *measurement) take(j *Joint, parent, child pose) {
	frame, own := parent.rot.Times(j.ParentFrame), child.rot.Times(j.ChildFrame)
	axes, arm := frame.Mat(), child.rot.Apply(j.ChildAnchor)
	apart := child.pos.Add(arm).Sub(parent.pos).Sub(parent.rot.Apply(j.ParentAnchor))
	along := func(direction num.Vec3) wrench { return wrench{direction, arm.Cross(direction)} }
	twist := frame.Inverse().Times(own)
	if twist.W < 0 {
		twist = num.Quat{X: -twist.X, Y: -twist.Y, Z: -twist.Z, W: -twist.W}
	}
	m.locked = 0
	for axis := range 3 {
		if j.Kind != Distance && (j.Kind != Prismatic || axis > 0) {
			m.lock(apart.Dot(axes[axis]), along(axes[axis]))
		}
	}
	var position float64
	var free wrench
	switch ownAxis := own.Apply(num.V(1, 0, 0)); j.Kind {
	case Fixed, Prismatic:
		for axis, sine := range [3]float64{twist.X, twist.Y, twist.Z} {
			m.lock(sine+sine, wrench{Torque: axes[axis]})
		}
		if j.Kind == Prismatic {
			position, free = apart.Dot(axes[0]), along(axes[0])
		}
	case Revolute:
		m.lock(ownAxis.Dot(axes[1]), wrench{Torque: ownAxis.Cross(axes[1])})
		m.lock(ownAxis.Dot(axes[2]), wrench{Torque: ownAxis.Cross(axes[2])})
		position, free = float64(2*num.Atan2(twist.X, twist.W)), wrench{Torque: axes[0]}
		position += float64(2 * math.Pi * math.Round((j.Position-position)/(2*math.Pi)))
	case Spherical:
		swing, sine := axes[0].Cross(ownAxis).Direction(axes[1])
		position, free = num.Atan2(sine, axes[0].Dot(ownAxis)), wrench{Torque: swing}
	case Distance:
		direction, length := apart.Direction(axes[0])
		position, free = length, along(direction)
	}
	if j.Lower == j.Upper && j.Kind != Fixed {
		m.lock(position-j.Lower, free)
	}
	m.errors[m.locked], m.rows[m.locked] = position, free
}

func (s *System) listJoined() {
	v := s.solver
	v.joined = v.joined[:0]
	for i := range s.Joints {
		if j := &s.Joints[i]; j.Parent >= 0 && !j.Collide {
			v.joined = append(v.joined, collide.PairOf(min(j.Child, j.Parent), max(j.Child, j.Parent)))
		}
	}
	slices.Sort(v.joined)
}
