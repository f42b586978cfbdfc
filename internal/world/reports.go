package world

import (
	"worldsim/internal/num"
	"worldsim/internal/sim/rigid"
)

// Contact is a point at which two things pressed on each other in the last tick.
type Contact struct {
	A           uint64    `json:"a" doc:"A body's id"`
	B           *uint64   `json:"b" doc:"The other's, or null for a wall"`
	Wall        string    `json:"wall,omitempty" enum:"-x +x -y +y -z +z"`
	Point       [3]Number `json:"point" doc:"m"`
	Normal      [3]Number `json:"normal" doc:"From b towards a"`
	NormalForce Number    `json:"normal_force" doc:"N: the mean over the tick, blows included"`
	Force       [3]Number `json:"force" doc:"On a, N: the normal force, and the friction at the end of the tick"`
}

// Contacts returns the contacts that carried a force.
func (w *World) Contacts() []Contact {
	contacts := []Contact{}
	for c := range w.rigid.Contacts {
		report := Contact{A: w.rigid.Bodies[c.Body].ID, Point: Numbers(c.Point), Normal: Numbers(c.Normal), NormalForce: Number(c.Push), Force: Numbers(c.Force())}
		if c.Other >= 0 {
			report.B = new(w.rigid.Bodies[c.Other].ID)
		} else {
			report.Wall = [...]string{"-x", "+x", "-y", "+y", "-z", "+z"}[-1-c.Other]
		}
		contacts = append(contacts, report)
	}
	return contacts
}

// JointReport is a joint as it stands.
type JointReport struct {
	ID         uint64    `json:"id"`
	Name       string    `json:"name,omitempty"`
	Kind       string    `json:"kind" enum:"fixed revolute prismatic spherical distance"`
	A          uint64    `json:"a" doc:"A body's id"`
	B          *uint64   `json:"b" doc:"The other's, or null for the world"`
	Position   Number    `json:"position" doc:"rad or m"`
	Velocity   Number    `json:"velocity"`
	AnchorA    [3]Number `json:"anchor_a" doc:"m"`
	AnchorB    [3]Number `json:"anchor_b"`
	Axis       [3]Number `json:"axis"`
	Force      [3]Number `json:"force" doc:"On a, N"`
	Torque     [3]Number `json:"torque" doc:"On a about its anchor, N·m"`
	MotorForce Number    `json:"motor_force" doc:"N·m or N"`
}

// Joints describes each joint, oldest first.
func (w *World) Joints() []JointReport {
	reports, labels := make([]JointReport, len(w.rigid.Joints)), w.names.byID()
	for i := range reports {
		j, now := &w.rigid.Joints[i], w.rigid.Measure(&w.rigid.Joints[i])
		reports[i] = JointReport{
			j.ID, labels[j.ID], jointKinds[j.Kind], w.rigid.Bodies[j.Child].ID, nil, Number(now.Position), Number(now.Velocity),
			Numbers(now.ChildAnchor), Numbers(now.ParentAnchor), Numbers(now.Axis), Numbers(now.Force), Numbers(now.Torque), Number(j.MotorForce),
		}
		if j.Parent >= 0 {
			reports[i].B = new(w.rigid.Bodies[j.Parent].ID)
		}
	}
	return reports
}

// JointPaths returns four points to draw each joint through: a's centre, its anchor, b's anchor,
// and b's centre, which for the world is that anchor again.
func (w *World) JointPaths() [][4]num.Vec3 {
	paths := make([][4]num.Vec3, len(w.rigid.Joints))
	for i := range paths {
		j, now := &w.rigid.Joints[i], w.rigid.Measure(&w.rigid.Joints[i])
		paths[i] = [4]num.Vec3{w.rigid.Bodies[j.Child].Pos, now.ChildAnchor, now.ParentAnchor, now.ParentAnchor}
		if j.Parent >= 0 && w.rigid.Bodies[j.Parent].Motion != rigid.Static {
			paths[i][3] = w.rigid.Bodies[j.Parent].Pos
		}
	}
	for i := range w.rigid.Robots {
		p := w.rigid.Pose(i)
		for k := 2; k < len(p.Links); k++ { // a link with no shape is drawn as the way from its parent
			l, own, parent := &p.Links[k], &p.Frames[k], &p.Frames[p.Links[k].Parent]
			if l.Parent > 0 && (len(l.Solids) == 0 && l.Mass > 0 || len(p.Links[l.Parent].Solids) == 0) {
				paths = append(paths, [4]num.Vec3{own.Middle, own.Pos, own.Pos, parent.Pos})
			}
		}
	}
	return paths
}

func jointAttributes() []attribute[rigid.Joint] {
	type joint = rigid.Joint
	measured := func(name string, pick func(rigid.JointState) float64) attribute[joint] {
		return attribute[joint]{name: name, size: 1, read: func(w *World, j *joint, into []float64) { into[0] = pick(w.rigid.Measure(j)) }}
	}
	motor := func(name string, limit float64, kind rigid.MotorKind) attribute[joint] {
		read := func(_ *World, j *joint, into []float64) {
			if into[0] = 0; j.Motor == kind {
				into[0] = j.Target
			}
		}
		return attribute[joint]{name, 1, -limit, limit, read, func(w *World, _ *joint, index int, from []float64) error {
			return w.driveJoint(index, func(j *joint) { j.Motor, j.Target = kind, from[0] })
		}}
	}
	return []attribute[joint]{
		measured("position", func(s rigid.JointState) float64 { return s.Position }),
		measured("velocity", func(s rigid.JointState) float64 { return s.Velocity }),
		motor("torque", 1e15, rigid.TorqueMotor), motor("target_velocity", 1e4, rigid.VelocityMotor), motor("target_position", 1e9, rigid.PositionMotor),
	}
}

func readContactForce(w *World, b *rigid.Body, into []float64) {
	var total num.Vec3
	for c := range w.rigid.Contacts {
		if &w.rigid.Bodies[c.Body] == b {
			total = total.Add(c.Force())
		} else if c.Other >= 0 && &w.rigid.Bodies[c.Other] == b {
			total = total.Sub(c.Force())
		}
	}
	put(into, total)
}
