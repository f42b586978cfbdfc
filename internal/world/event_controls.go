package world

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"worldsim/internal/format/input"
	"worldsim/internal/sim/rigid"
	"worldsim/internal/sim/robot"
	"worldsim/internal/sim/vehicle"
)

type setControls struct {
	eventHeader
	Target   Target  `json:"target" required:"true"`
	Controls *Values `json:"controls,omitempty" doc:"Of the actuators. Setting one switches off any motor on its joints"`
	Torque   *Values `json:"torque,omitempty" doc:"For a motor on each of these joints, which takes the place of its actuators: N·m or N"`
	Velocity *Values `json:"velocity,omitempty" doc:"Likewise, rad/s or m/s"`
	Position *Values `json:"position,omitempty" doc:"Likewise, rad or m"`

	Up    bool `json:"up,omitempty" doc:"Of a vehicle: accelerate"`
	Right bool `json:"right,omitempty"`
	Down  bool `json:"down,omitempty" doc:"Brake, and then reverse"`
	Left  bool `json:"left,omitempty"`
	Reset bool `json:"reset,omitempty" doc:"Go back to the last checkpoint, once for each press"`
}

func (e *setControls) keys() vehicle.Inputs {
	return vehicle.Inputs{Up: e.Up, Right: e.Right, Down: e.Down, Left: e.Left, Reset: e.Reset}
}

func (e *setControls) isForRobot() bool {
	return cmp.Or(e.Controls, e.Torque, e.Velocity, e.Position) != nil
}

// Validate refuses what neither a robot nor a vehicle has all of.
func (e *setControls) Validate(r *input.Reader) error {
	if e.isForRobot() && e.keys() != (vehicle.Inputs{}) {
		return r.Failf("", "has both a robot's controls and a vehicle's inputs; it must have those of its target")
	}
	return nil
}

// control sets an actuator, and gives it its joints back.
func control(r rigid.RobotState, actuator int, value float64) {
	r.Controls[actuator].Value = value
	for _, g := range r.Model.Actuators[actuator].Gears {
		r.Dofs[g.Dof].Motor, r.Dofs[g.Dof].Target = rigid.NoMotor, 0
	}
}

// boundsOf returns the targets that a motor can meet.
func boundsOf(d *robot.Dof, kind rigid.MotorKind) [2]float64 {
	most := map[rigid.MotorKind]float64{rigid.TorqueMotor: d.Strength, rigid.VelocityMotor: cmp.Or(d.Speed, math.Inf(1))}[kind]
	if kind == rigid.PositionMotor {
		return robot.Bounds(d.Range)
	}
	return [2]float64{-most, most}
}

// set may have changed the state by the time that it fails.
func (e *setControls) set(r rigid.RobotState, warn func(field, name string, x float64, bounds [2]float64)) (err error) {
	m := r.Model
	check := func(field, name string, x float64, bounds [2]float64) {
		if slack := float64(1e-6 * math.Abs(x)); x < bounds[0]-slack || x > bounds[1]+slack { // float32 overshoots
			warn(field, name, x, bounds)
		}
	}
	wrong := e.Controls.each("controls", actuatorLayout(m), func(i int, x float64) {
		control(r, i, x)
		check("controls", m.Actuators[i].Name, x, m.Actuators[i].Control)
	})
	for k, values := range []*Values{e.Torque, e.Velocity, e.Position} {
		field, kind := [...]string{"torque", "velocity", "position"}[k], rigid.MotorKind(k+1)
		wrong = cmp.Or(wrong, values.each(field, jointLayout(m, false), func(i int, x float64) {
			if d := &m.Dofs[i]; kind != rigid.TorqueMotor && !d.IsAxis() {
				err = fmt.Errorf("%s is given for the %s joint %q; only a hinge or a slide has such a motor, so give those by name", field, d.Kind, d.Name)
			}
			r.Dofs[i].Motor, r.Dofs[i].Target = kind, x
			check(field, m.Dofs[i].Name, x, boundsOf(&m.Dofs[i], kind))
		}))
	}
	return cmp.Or(wrong, err)
}

func (e *setControls) try(m *robot.Model) error {
	if !e.isForRobot() {
		return errors.New("it has none of controls, torque, velocity and position; for a robot it must have some")
	}
	return e.set(spareState(m), func(string, string, float64, [2]float64) {})
}

func (e *setControls) review(r *input.Reader, p *prospect) error {
	return p.tryOnRobot(r, &e.Target, e.try)
}

func (e *setControls) apply(w *World, _ uint64) error {
	if id, err := w.id(&e.Target); err == nil && !e.isForRobot() && w.robotIndex(id) < 0 {
		if w.carIndex(id) < 0 {
			return fmt.Errorf("no vehicle has id %d", id)
		}
		w.vehicles.Cars[w.carIndex(id)].Press(e.keys())
		return nil
	}
	i, err := w.robot(&e.Target)
	if err == nil {
		err = e.try(w.rigid.Robots[i].Model)
	}
	if err != nil {
		return err
	}
	return e.set(w.rigid.Robot(i), func(field, name string, x float64, bounds [2]float64) {
		w.warnf("%s: %s has %g for %q, which goes only from %g to %g", e.Type, field, x, name, bounds[0], bounds[1])
	})
}
