package world

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"worldsim/internal/format/blueprint"
	"worldsim/internal/format/input"
	"worldsim/internal/sim/expr"
	"worldsim/internal/sim/rigid"
	"worldsim/internal/sim/robot"
)

type robotAttribute = attribute[rigid.Robot]

var robots = family[rigid.Robot]{function: "robot", rows: func(w *World) []rigid.Robot { return w.rigid.Robots }, id: func(r *rigid.Robot) uint64 { return r.ID }}

// ofState makes an attribute from functions of a robot's index. write may be nil.
func ofState(name string, size int, limit float64, read func(w *World, i int, into []float64), write func(w *World, i int, from []float64) error) robotAttribute {
	a := robotAttribute{name: name, size: size, low: -limit, high: limit, read: func(w *World, r *rigid.Robot, into []float64) { read(w, w.robotIndex(r.ID), into) }}
	if write != nil {
		a.write = func(w *World, _ *rigid.Robot, i int, from []float64) error { return write(w, i, from) }
	}
	return a
}

func robotAttributes(m *robot.Model) []robotAttribute {
	own := slices.IndexFunc(append(slices.Clip(m.Links), robot.Link{Link: &blueprint.Link{Scenery: true}}), func(l robot.Link) bool { return l.Scenery }) - 1
	controls := func(pick func(rigid.Control) float64) func(*World, int, []float64) {
		return func(w *World, i int, into []float64) {
			for k, c := range w.rigid.Robot(i).Controls {
				into[k] = pick(c)
			}
		}
	}
	return []robotAttribute{
		ofState("qpos", len(m.Rest), farthestJoint, func(w *World, i int, into []float64) { copy(into, w.rigid.Robot(i).Q) }, func(w *World, i int, from []float64) error {
			if m.Normalize(from) != nil {
				return errors.New("a rotation is w, x, y and z with a length near 1")
			}
			copy(w.rigid.Robot(i).Q, from)
			w.rigid.Repose(i)
			return nil
		}),
		ofState("qvel", len(m.Dofs), fastestJoint, func(w *World, i int, into []float64) {
			for k, d := range w.rigid.Robot(i).Dofs {
				into[k] = d.Vel
			}
		}, func(w *World, i int, from []float64) error {
			for k, dofs := 0, w.rigid.Robot(i).Dofs; k < len(dofs); k++ {
				dofs[k].Vel = from[k]
			}
			w.rigid.Repose(i)
			return nil
		}),
		ofState("controls", len(m.Actuators), 1e15, controls(func(c rigid.Control) float64 { return c.Value }), func(w *World, i int, from []float64) error {
			for k, r := 0, w.rigid.Robot(i); k < len(from); k++ {
				control(r, k, from[k])
			}
			return nil
		}),
		ofState("actuator_forces", len(m.Actuators), 0, controls(func(c rigid.Control) float64 { return c.Force }), nil),
		ofState("qpos0", len(m.Rest), 0, func(_ *World, _ int, into []float64) { copy(into, m.Rest) }, nil),
		ofState("contact_wrenches", 6*own, 0, (*World).contactWrenches, nil),
	}
}

func axisAttributes(name string, dof, q int32) []robotAttribute {
	prefix := fmt.Sprintf("joint(%q).", name)
	state := func(name string, limit float64, field func(r rigid.RobotState) *float64) robotAttribute {
		return ofState(prefix+name, 1, limit, func(w *World, i int, into []float64) { into[0] = *field(w.rigid.Robot(i)) }, func(w *World, i int, from []float64) error {
			*field(w.rigid.Robot(i)) = from[0]
			w.rigid.Repose(i)
			return nil
		})
	}
	motor := func(name string, kind rigid.MotorKind) robotAttribute {
		return ofState(prefix+name, 1, 1e15, func(w *World, i int, into []float64) {
			if into[0] = 0; w.rigid.Robot(i).Dofs[dof].Motor == kind {
				into[0] = w.rigid.Robot(i).Dofs[dof].Target
			}
		}, func(w *World, i int, from []float64) error {
			d := &w.rigid.Robot(i).Dofs[dof]
			d.Motor, d.Target = kind, from[0]
			return nil
		})
	}
	return []robotAttribute{
		state("position", farthestJoint, func(r rigid.RobotState) *float64 { return &r.Q[q] }),
		state("velocity", fastestJoint, func(r rigid.RobotState) *float64 { return &r.Dofs[dof].Vel }),
		motor("torque", rigid.TorqueMotor), motor("target_velocity", rigid.VelocityMotor), motor("target_position", rigid.PositionMotor),
	}
}

var axisMembers = []string{"position", "velocity", "torque", "target_velocity", "target_position"}

// partNamed returns the function by which an expression names a thing.
func partNamed(function string, value func(name string) (expr.Value, error)) func() expr.Value {
	return expr.Callable(func(args []expr.Value) (expr.Value, error) {
		if len(args) != 1 || args[0].Kind != expr.Text {
			return expr.Value{}, fmt.Errorf(`it takes one name in quotes, as in %s("a")`, function)
		}
		return value(args[0].Text)
	})
}

func (w *World) addRobotsTo(scope expr.Scope, bind func(Property) expr.Value) {
	scope["robot"] = robots.callable(func(name string) (expr.Scope, error) {
		id := w.names.id(name)
		index := w.robotIndex(id)
		if index < 0 {
			return nil, input.Unknown("robot", name, robots.names(w))
		}
		m := w.rigid.Robots[index].Model
		valueOf := func(a robotAttribute) func() expr.Value {
			return func() expr.Value { return bind(robots.property(a, name, id, index)) }
		}
		members := expr.Scope{}
		for _, a := range robotAttributes(m) {
			if a.size > 0 {
				members[a.name] = valueOf(a)
			}
		}
		members["joint"] = partNamed("joint", func(joint string) (expr.Value, error) {
			dof, err := m.AxisNamed(joint)
			parts := expr.Scope{}
			for i := 0; err == nil && i < len(axisMembers); i++ {
				parts[axisMembers[i]] = valueOf(axisAttributes(joint, dof, m.Dofs[dof].Q)[i])
			}
			return expr.Value{Kind: expr.Thing, Text: "a joint", Members: parts}, err
		})
		members["sensor"] = partNamed("sensor", func(sensor string) (expr.Value, error) {
			var names []string
			for k := range m.Sensors {
				if s := &m.Sensors[k]; s.Name == sensor {
					read := func(w *World, i int, into []float64) { w.sense(w.rigid.Pose(i), s, into) }
					return valueOf(ofState(fmt.Sprintf("sensor(%q)", sensor), blueprint.SensorSizes[s.Kind], 0, read, nil))(), nil
				}
				names = append(names, m.Sensors[k].Name)
			}
			return expr.Value{}, input.Unknown("sensor", sensor, names)
		})
		return members, nil
	})
}

// addRobotsToLaw gives only joints, whose size is known without the robot. It may be gone, or another, in any tick.
func addRobotsToLaw(scope expr.Scope, l *rule, bind func(Property) expr.Value) {
	scope["robot"] = robots.callable(func(name string) (expr.Scope, error) {
		l.named = append(l.named, namedThing{"robot", name, func(w *World) bool { return w.robotIndex(w.names.id(name)) >= 0 }})
		return expr.Scope{"joint": partNamed("joint", func(joint string) (expr.Value, error) {
			l.robotJoints = append(l.robotJoints, [2]string{name, joint})
			member := func(isPosition bool) func() expr.Value {
				return func() expr.Value {
					return bind(Property{Size: 1, Read: func(w *World, into []float64) {
						r := w.rigid.Robot(w.robotIndex(w.names.id(name)))
						if dof, err := r.Model.AxisNamed(joint); err != nil {
							into[0] = math.NaN()
						} else if into[0] = r.Dofs[dof].Vel; isPosition {
							into[0] = r.Q[r.Model.Dofs[dof].Q]
						}
					}})
				}
			}
			return expr.Value{Kind: expr.Thing, Text: "a joint", Members: expr.Scope{"position": member(true), "velocity": member(false)}}, nil
		})}, nil
	})
}
