package world

import (
	"math"

	"worldsim/internal/format/blueprint"
	"worldsim/internal/num"
	"worldsim/internal/sim/rigid"
	"worldsim/internal/sim/robot"
)

// RobotReport is a robot as it stands.
type RobotReport struct {
	ID        uint64           `json:"id"`
	Name      string           `json:"name,omitempty"`
	Model     string           `json:"model,omitempty" doc:"Its name in its file"`
	QPos      []Number         `json:"qpos"`
	QVel      []Number         `json:"qvel"`
	Joints    []robotJoint     `json:"joints"`
	Actuators []actuatorReport `json:"actuators"`
	Links     []linkReport     `json:"links"`
	Sensors   []sensorReport   `json:"sensors"`
	Keyframes []string         `json:"keyframes,omitempty"`
}

type robotJoint struct {
	Name       string      `json:"name"`
	Kind       string      `json:"kind" enum:"hinge slide ball free"`
	QPosIndex  int         `json:"qpos_index"`
	QVelIndex  int         `json:"qvel_index"`
	Range      *[2]float64 `json:"range"`
	Strength   *float64    `json:"max_force" doc:"Of its motor, or null for no limit"`
	Follows    bool        `json:"follows,omitempty" doc:"It mimics another"`
	Motor      string      `json:"motor,omitempty" enum:"torque velocity position"`
	Target     float64     `json:"target,omitempty"`
	MotorForce Number      `json:"motor_force"`
}

type actuatorReport struct {
	Name    string      `json:"name"`
	Joints  []string    `json:"joints"`
	Range   *[2]float64 `json:"range" doc:"Of its control"`
	Control float64     `json:"control"`
	Force   Number      `json:"force" doc:"Before its gear"`
}

type linkReport struct {
	Name string    `json:"name"`
	ID   uint64    `json:"id" doc:"Of its body"`
	Pos  [3]Number `json:"pos" doc:"Of its own frame in the world, m. Its body's pos is its centre of mass"`
	Quat [4]Number `json:"quat" doc:"[x, y, z, w]"`
}

type sensorReport struct {
	Name  string   `json:"name"`
	Kind  string   `json:"kind"`
	Value []Number `json:"value"`
}

// Robots describes each one, oldest first.
func (w *World) Robots() []RobotReport {
	reports, labels := make([]RobotReport, len(w.rigid.Robots)), w.names.byID()
	for i := range reports {
		p := w.rigid.Pose(i)
		reports[i] = RobotReport{ID: p.ID, Name: labels[p.ID], Model: p.Blueprint.Name, QPos: AsNumbers(p.Q), QVel: []Number{}, Joints: describeJoints(p), Actuators: describeActuators(p), Sensors: []sensorReport{}}
		r := &reports[i]
		for _, d := range p.Dofs {
			r.QVel = append(r.QVel, Number(d.Vel))
		}
		for k := 1; k < len(p.Links); k++ {
			f := &p.Frames[k]
			r.Links = append(r.Links, linkReport{p.Links[k].Name, w.rigid.Bodies[p.Bodies[k]].ID, Numbers(f.Pos), [4]Number(AsNumbers([]float64{f.Rot.X, f.Rot.Y, f.Rot.Z, f.Rot.W}))})
		}
		for k := range p.Sensors {
			s := &p.Sensors[k]
			value := make([]float64, blueprint.SensorSizes[s.Kind])
			w.sense(p, s, value)
			r.Sensors = append(r.Sensors, sensorReport{s.Name, s.Kind, AsNumbers(value)})
		}
		for _, k := range p.Blueprint.Keyframes {
			r.Keyframes = append(r.Keyframes, k.Name)
		}
	}
	return reports
}

func describeJoints(p *rigid.Posed) []robotJoint {
	joints := make([]robotJoint, len(p.Joints))
	for i, j := range p.Joints {
		now := &p.Dofs[j.Dof]
		joints[i] = robotJoint{
			j.Name, j.Kind, j.Q, j.Dof, j.Range, unless(p.Motion.Dofs[j.Dof].Strength, robot.Unlimited), false,
			[...]string{"", "torque", "velocity", "position"}[now.Motor], now.Target, Number(now.MotorForce),
		}
		for _, c := range p.Couplings {
			joints[i].Follows = joints[i].Follows || int(c.Follower) == j.Dof
		}
	}
	return joints
}

func describeActuators(p *rigid.Posed) []actuatorReport {
	actuators := make([]actuatorReport, len(p.Actuators))
	for i, a := range p.Actuators {
		actuators[i] = actuatorReport{a.Name, []string{}, p.Blueprint.Actuators[i].ControlRange, p.Controls[i].Value, Number(p.Controls[i].Force)}
		for _, g := range a.Gears {
			actuators[i].Joints = append(actuators[i].Joints, p.Motion.Dofs[g.Dof].Name)
		}
	}
	return actuators
}

// sense reads a sensor as MuJoCo defines it. A position and an orientation are in the frame of the robot's file.
func (w *World) sense(p *rigid.Posed, s *blueprint.Sensor, into []float64) {
	switch s.Kind {
	case "joint_position":
		into[0] = p.Q[p.Motion.Dofs[s.Link].Q]
	case "joint_velocity":
		into[0] = p.Dofs[s.Link].Vel
	case "actuator_force":
		into[0] = p.Controls[s.Link].Force
	case "imu":
		w.senseFrame(p, s, "accelerometer", into)
		w.senseFrame(p, s, "gyro", into[3:])
		w.senseFrame(p, s, "orientation", into[6:])
	default:
		w.senseFrame(p, s, s.Kind, into)
	}
	for i := 0; s.Cutoff > 0 && s.Kind != "orientation" && i < min(len(into), 6); i++ {
		into[i] = num.Clamp(into[i], -s.Cutoff, s.Cutoff)
	}
}

func (w *World) senseFrame(p *rigid.Posed, s *blueprint.Sensor, kind string, into []float64) {
	site := p.Frames[s.Link].Then(s.Pose)
	switch back := site.Rot.Inverse(); kind {
	case "accelerometer":
		put(into, back.Apply(p.Acceleration(s.Link, site.Pos).Sub(w.config.Gravity)))
	case "gyro":
		put(into, back.Apply(p.Frames[s.Link].Spin))
	case "velocimeter":
		put(into, back.Apply(p.Velocity(s.Link, site.Pos)))
	case "position":
		put(into, p.Mount.Inverse().Then(site).Pos)
	case "orientation":
		robot.PutQuat(into, 0, p.Mount.Inverse().Then(site).Rot)
	case "contact":
		into[0] = 0
		for c := range w.rigid.Contacts {
			if s.Link > 0 && (c.Body == p.Bodies[s.Link] || c.Other == p.Bodies[s.Link]) {
				into[0] += c.Push
			}
		}
	default:
		into[0] = w.rangeFrom(site.Pos, site.Rot.Apply(upright), p.Bodies[s.Link], s.Link > 0)
	}
}

// rangeFrom returns how far a ray goes, or −1. It passes through the body that it comes from, if there is one.
func (w *World) rangeFrom(origin, direction num.Vec3, own int32, isOnBody bool) float64 {
	nearest := wallHit(w.config.walls(), origin, direction).Distance
	for i := range w.rigid.Bodies {
		if b := &w.rigid.Bodies[i]; !b.Ghost && (int32(i) != own || !isOnBody) && b.Pos.Sub(origin).Cross(direction).Len() <= b.Shape.Bound {
			placed := b.Placed()
			nearest = min(nearest, placed.Ray(origin, direction))
		}
	}
	if math.IsInf(nearest, 1) {
		return -1
	}
	return nearest
}

// contactWrenches gives each link that is not scenery the torque, about the robot's centre of mass, and then the force
// of its contacts, along the axes of the robot's file. That is MuJoCo's cfrc_ext.
func (w *World) contactWrenches(index int, into []float64) {
	var centre num.Vec3
	mass, back := 0.0, w.rigid.Robots[index].Mount.Rot.Inverse()
	for i := range w.rigid.Bodies {
		if b := &w.rigid.Bodies[i]; int(b.Robot) == index+1 && b.Jointed() {
			centre, mass = centre.AddScaled(b.Pos, b.Mass), mass+b.Mass
		}
	}
	clear(into)
	add := func(body int32, point, force num.Vec3) {
		if body >= 0 && int(w.rigid.Bodies[body].Robot) == index+1 && w.rigid.Bodies[body].Jointed() {
			if at := 6 * int(w.rigid.Bodies[body].Link-1); at < len(into) {
				put(into[at:], vec(into[at:]).Add(back.Apply(point.AddScaled(centre, -1/mass).Cross(force))))
				put(into[at+3:], vec(into[at+3:]).Add(back.Apply(force)))
			}
		}
	}
	for c := range w.rigid.Contacts {
		add(c.Body, c.Point, c.Force())
		add(c.Other, c.Point, c.Force().Neg())
	}
}
