package world

import (
	"errors"
	"fmt"
	"slices"

	"worldsim/internal/format/input"
	"worldsim/internal/num"
	"worldsim/internal/sim/rigid"
)

// jointKinds is in the order of rigid.JointKind.
var jointKinds = []string{"fixed", "revolute", "prismatic", "spherical", "distance"}

type addJoint struct {
	eventHeader
	creation
	Kind    string       `json:"kind" required:"true" enum:"fixed revolute prismatic spherical distance"`
	A       Target       `json:"a" required:"true" doc:"The body whose motion the joint's position measures"`
	B       *Target      `json:"b,omitempty" doc:"The other body; the world if absent"`
	Anchor  *num.Vec3    `json:"anchor,omitempty" limit:"1e9" doc:"Where they join, m; a's centre if absent. Of a distance joint, the end on b; its centre if absent"`
	AnchorA *num.Vec3    `json:"anchor_a,omitempty" limit:"1e9" doc:"Of a distance joint, the end on a; its centre if absent"`
	Axis    *num.Vec3    `json:"axis,omitempty" limit:"1e9" doc:"World frame. A spherical joint's swing is from it"`
	Limits  *[2]float64  `json:"limits,omitempty" limit:"1e30" doc:"The least and the greatest position, rad or m"`
	Motor   *jointMotor  `json:"motor,omitempty"`
	Spring  *jointSpring `json:"spring,omitempty"`
	Collide bool         `json:"collide,omitempty" doc:"Whether the two bodies still collide"`
}

type jointMotor struct {
	Torque   *float64 `json:"torque,omitempty" alias:"force" limit:"1e15" doc:"N·m, or N along a length"`
	Velocity *float64 `json:"velocity,omitempty" limit:"1e4" doc:"rad/s or m/s"`
	Position *float64 `json:"position,omitempty" limit:"1e9" doc:"rad or m"`
	MaxForce *float64 `json:"max_force,omitempty" alias:"max_torque" range:"[0, 1e15]" doc:"The most that it exerts, N·m or N"`
}

type jointSpring struct {
	Stiffness float64  `json:"stiffness" range:"[0, 1e15]" doc:"N·m/rad or N/m"`
	Damping   float64  `json:"damping" range:"[0, 1e15]" doc:"N·m·s/rad or N·s/m"`
	Rest      *float64 `json:"rest,omitempty" limit:"1e9" doc:"The position at which it is slack; the first if absent"`
}

// targets is in the order of rigid.MotorKind, from its second.
func (m *jointMotor) targets() []*float64 { return []*float64{m.Torque, m.Velocity, m.Position} }

// Validate wants one target.
func (m *jointMotor) Validate(r *input.Reader) error {
	if given := len(slices.DeleteFunc(m.targets(), func(t *float64) bool { return t == nil })); given != 1 {
		return r.Failf("", "has %d of torque, velocity and position; it must have exactly one", given)
	}
	return nil
}

func (m *jointMotor) drive(j *rigid.Joint) {
	for i, target := range m.targets() {
		if target != nil {
			j.Motor, j.Target = rigid.MotorKind(i+1), *target
		}
	}
	j.MaxForce = or(m.MaxForce, j.MaxForce)
}

// Validate refuses what the kind of joint has no use for.
func (e *addJoint) Validate(r *input.Reader) error {
	needsAxis := e.Kind == "revolute" || e.Kind == "prismatic" || e.Kind == "spherical" && (e.Limits != nil || e.Spring != nil)
	switch {
	case e.Axis != nil && e.Axis.Len() < 1e-9:
		return needsLength(r, "axis", *e.Axis)
	case e.Axis == nil && needsAxis:
		return r.Failf("axis", "is missing; this %s joint needs a direction", e.Kind)
	case e.Kind == "fixed" && (e.Limits != nil || e.Motor != nil || e.Spring != nil):
		return r.Failf("kind", `is "fixed", which takes no limits, motor or spring`)
	case e.Kind == "spherical" && e.Motor != nil:
		return r.Failf("motor", "is given, but a spherical joint takes none; a revolute, prismatic or distance joint does")
	case e.Kind != "distance" && e.AnchorA != nil:
		return r.Failf("anchor_a", "is given, but only a distance joint has two ends")
	case e.Kind == "distance" && e.B == nil && e.Anchor == nil:
		return r.Failf("anchor", "is missing; a distance joint to the world needs the point that it hangs from")
	case e.Limits == nil:
	case e.Limits[0] > e.Limits[1]:
		return r.Failf("limits", "is %v; the first must not exceed the second", *e.Limits)
	case (e.Kind == "distance" || e.Kind == "spherical") && e.Limits[1] <= 0:
		return r.Failf("limits", "is %v; a length or a swing is never negative, so the second must be above 0", *e.Limits)
	}
	return nil
}

func (e *addJoint) apply(w *World, id uint64) error {
	child, parent, err := e.bodies(w)
	if err != nil {
		return err
	}
	kind, bodies := rigid.JointKind(slices.Index(jointKinds, e.Kind)), w.rigid.Bodies
	anchor := or(e.Anchor, bodies[child].Pos)
	childAnchor := anchor
	if kind == rigid.Distance {
		if childAnchor = or(e.AnchorA, bodies[child].Pos); e.Anchor == nil {
			anchor = bodies[parent].Pos
		}
	}
	axis, _ := or(e.Axis, num.V(1, 0, 0)).Direction(num.Vec3{})
	j := w.rigid.NewJoint(kind, int32(child), int32(parent), childAnchor, anchor, axis)
	j.ID, j.Collide = id, e.Collide
	if e.Limits != nil {
		j.Lower, j.Upper = e.Limits[0], e.Limits[1]
	} else if kind == rigid.Distance && e.Motor == nil && e.Spring == nil {
		if j.Lower, j.Upper = j.Position, j.Position; j.Position < 1e-6 {
			return errors.New("the two ends are at one point, so it has no length; use a spherical joint")
		}
	}
	if j.Position < j.Lower || j.Position > j.Upper {
		w.warnf("%s: it starts at %g, outside its limits, which will push it in", e.Type, j.Position)
	}
	if e.Motor != nil {
		e.Motor.drive(&j)
	}
	if s := e.Spring; s != nil {
		j.Stiffness, j.Damping, j.Rest = s.Stiffness, s.Damping, or(s.Rest, j.Position)
	}
	w.rigid.Joints = append(w.rigid.Joints, j)
	w.rigid.Drive(len(w.rigid.Joints) - 1)
	return nil
}

// bodies returns the indices of a and b, which is −1 for the world.
func (e *addJoint) bodies(w *World) (child, parent int, err error) {
	if child, err = w.body(&e.A); err != nil {
		return 0, 0, fmt.Errorf("a: %w", err)
	}
	if parent = -1; e.B != nil {
		if parent, err = w.body(e.B); err != nil {
			return 0, 0, fmt.Errorf("b: %w", err)
		}
	}
	switch bodies := w.rigid.Bodies; {
	case child == parent:
		err = fmt.Errorf("a and b are both the body with id %d; they must differ", bodies[child].ID)
	case bodies[child].Motion != rigid.Dynamic && (parent < 0 || bodies[parent].Motion != rigid.Dynamic):
		err = errors.New("neither a nor b is dynamic; at least one must be")
	case bodies[child].Jointed() || parent >= 0 && bodies[parent].Jointed():
		err = errors.New("one of the bodies is a moving link of a robot; only its file's joints can hold that")
	case len(w.rigid.Joints) >= MaxJoints:
		err = fmt.Errorf("the world is full at %d joints", MaxJoints)
	}
	return child, parent, err
}

type setMotor struct {
	eventHeader
	Target Target `json:"target" required:"true"`
	jointMotor
}

func (e *setMotor) apply(w *World, _ uint64) error {
	id, err := w.id(&e.Target)
	if err != nil {
		return err
	}
	i := w.jointIndex(id)
	if i < 0 {
		return fmt.Errorf("no joint has id %d", id)
	}
	return w.driveJoint(i, e.drive)
}

func (w *World) driveJoint(index int, change func(*rigid.Joint)) error {
	j := &w.rigid.Joints[index]
	if j.Kind == rigid.Spherical || !j.IsFree() {
		return fmt.Errorf("the %s joint with id %d has no axis that a motor can move", jointKinds[j.Kind], j.ID)
	}
	change(j)
	w.rigid.Drive(index)
	return nil
}

func (w *World) jointIndex(id uint64) int {
	return slices.IndexFunc(w.rigid.Joints, func(j rigid.Joint) bool { return j.ID == id })
}

// removeBody frees the names of the body's joints too.
func (w *World) removeBody(index int) {
	for i := range w.rigid.Joints {
		if j := &w.rigid.Joints[i]; int(j.Child) == index || int(j.Parent) == index {
			w.names.release(j.ID)
		}
	}
	w.removeCar(w.rigid.Bodies[index].ID)
	w.rigid.Remove(index)
}

// jointOutline returns the event that would make a joint again, with the bodies as they are. The new
// joint's position starts from zero, so whatever is measured along it is shifted.
func (w *World) jointOutline(index int, name string, places []uint64) Event {
	j, now := w.rigid.Joints[index], w.rigid.Measure(&w.rigid.Joints[index])
	e := &addJoint{eventHeader: header("add_joint"), creation: creation{name}, Kind: jointKinds[j.Kind], A: Target{Body: &places[j.Child]}, Collide: j.Collide}
	if j.Parent >= 0 {
		e.B = &Target{Body: &places[j.Parent]}
	}
	shift := 0.0
	switch e.Anchor, e.Axis = &now.ChildAnchor, &now.Axis; j.Kind {
	case rigid.Distance:
		e.Anchor, e.AnchorA, e.Axis = &now.ParentAnchor, &now.ChildAnchor, nil
	case rigid.Revolute, rigid.Prismatic:
		shift = now.Position
	}
	if j.Lower != -rigid.Unlimited || j.Upper != rigid.Unlimited {
		e.Limits = &[2]float64{j.Lower - shift, j.Upper - shift}
	}
	if j.Stiffness+j.Damping > 0 {
		e.Spring = &jointSpring{j.Stiffness, j.Damping, new(j.Rest - shift)}
	}
	switch most := unless(j.MaxForce, rigid.Unlimited); j.Motor {
	case rigid.TorqueMotor:
		e.Motor = &jointMotor{Torque: &j.Target, MaxForce: most}
	case rigid.VelocityMotor:
		e.Motor = &jointMotor{Velocity: &j.Target, MaxForce: most}
	case rigid.PositionMotor:
		e.Motor = &jointMotor{Position: new(j.Target - shift), MaxForce: most}
	}
	return e
}
