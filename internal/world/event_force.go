package world

import (
	"fmt"

	"worldsim/internal/format/input"
	"worldsim/internal/num"
	"worldsim/internal/sim/rigid"
)

// pushing is the fields of the events that push a body.
type pushing struct {
	eventHeader
	Target Target    `json:"target" required:"true"`
	Torque *num.Vec3 `json:"torque,omitempty" limit:"1e15" doc:"N·m, or of an impulse N·m·s"`
	At     *num.Vec3 `json:"at,omitempty" limit:"1e9" doc:"Where it acts, in the world; the centre if absent. The point moves with the body"`
}

// find returns the body, and the way from its centre to where the push acts.
func (e *pushing) find(w *World) (index int, arm num.Vec3, err error) {
	if index, err = w.body(&e.Target); err != nil {
		return 0, arm, err
	}
	b := &w.rigid.Bodies[index]
	if b.Motion != rigid.Dynamic {
		return 0, arm, fmt.Errorf("body %d is not dynamic, so no force moves it", index)
	}
	return index, or(e.At, b.Pos).Sub(b.Pos), nil
}

func (e *pushing) needs(r *input.Reader, name string, given *num.Vec3) error {
	if given == nil && e.Torque == nil {
		return r.Failf(name, "is missing, and so is torque; one must be an array of 3 numbers")
	}
	return nil
}

type applyForce struct {
	pushing
	Force *num.Vec3 `json:"force,omitempty" limit:"1e15" doc:"N"`
	Ticks uint64    `json:"ticks" default:"1" lenient:"true" limit:"9e15" doc:"How long it lasts; 0 acts as 1"`
}

// Validate wants a force or a torque.
func (e *applyForce) Validate(r *input.Reader) error { return e.needs(r, "force", e.Force) }

func (e *applyForce) apply(w *World, _ uint64) error {
	i, arm, err := e.find(w)
	if err != nil {
		return err
	}
	if len(w.rigid.Forces) >= MaxForces {
		return fmt.Errorf("%d forces are running, which is the limit", MaxForces)
	}
	force := rigid.Force{Body: int32(i), Force: or(e.Force, num.Vec3{}), Remaining: max(e.Ticks, 1), Torque: or(e.Torque, num.Vec3{})}
	if e.At != nil {
		force.Arm = w.rigid.Bodies[i].Rot.Inverse().Apply(arm)
	}
	w.rigid.Forces = append(w.rigid.Forces, force)
	return nil
}

type applyImpulse struct {
	pushing
	Impulse *num.Vec3 `json:"impulse,omitempty" limit:"1e15" doc:"N·s"`
}

// Validate wants an impulse or a torque.
func (e *applyImpulse) Validate(r *input.Reader) error { return e.needs(r, "impulse", e.Impulse) }

func (e *applyImpulse) apply(w *World, _ uint64) error {
	i, arm, err := e.find(w)
	if impulse := or(e.Impulse, num.Vec3{}); err == nil {
		w.rigid.Strike(i, impulse, or(e.Torque, num.Vec3{}).Add(arm.Cross(impulse)))
	}
	return err
}
