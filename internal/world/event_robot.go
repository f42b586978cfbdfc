package world

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"worldsim/internal/format/blueprint"
	"worldsim/internal/format/input"
	"worldsim/internal/num"
	"worldsim/internal/sim/heat"
	"worldsim/internal/sim/rigid"
	"worldsim/internal/sim/robot"
)

// A robot's file has upright as its up, and zUp turns that to the world's +y.
var (
	upright = num.V(0, 0, 1)
	zUp     = num.Quat{X: -math.Sqrt(0.5), W: math.Sqrt(0.5)}
)

// posture is the fields that place a robot.
type posture struct {
	Pos      *num.Vec3 `json:"pos,omitempty" limit:"1e9" doc:"Of the file's origin, m"`
	Quat     *num.Quat `json:"quat,omitempty" limit:"1e6" doc:"[x, y, z, w], after the file's z is turned to y"`
	Keyframe *string   `json:"keyframe,omitempty" doc:"One of the file's, which qpos and qvel then change"`
	QPos     *Values   `json:"qpos,omitempty" doc:"rad or m. A ball joint has w, x, y and z, and a free one x, y and z before those"`
	QVel     *Values   `json:"qvel,omitempty"`
}

// take changes a state, or fails and does not.
func (p *posture) take(r rigid.RobotState) error {
	var key blueprint.Keyframe
	if m := r.Model; p.Keyframe != nil {
		var names []string
		for _, k := range m.Blueprint.Keyframes {
			names = append(names, k.Name)
		}
		if !slices.Contains(names, *p.Keyframe) {
			return input.Unknown("keyframe", *p.Keyframe, names)
		}
		key = m.Blueprint.Keyframes[slices.Index(names, *p.Keyframe)]
		key.QPos, key.QVel = append(slices.Clip(key.QPos), m.Rest[len(key.QPos):]...), append(slices.Clip(key.QVel), make([]float64, len(m.Dofs)-len(key.QVel))...)
	} else {
		key.QPos = r.Q
		for _, d := range r.Dofs {
			key.QVel = append(key.QVel, d.Vel)
		}
	}
	q, err := p.QPos.Positions("qpos", r.Model, key.QPos)
	v := slices.Clone(key.QVel)
	if err = cmp.Or(err, p.QVel.each("qvel", jointLayout(r.Model, false), func(i int, x float64) { v[i] = x })); err != nil {
		return err
	}
	if slices.ContainsFunc(q, func(x float64) bool { return math.Abs(x) > farthestJoint }) || slices.ContainsFunc(v, func(x float64) bool { return math.Abs(x) > fastestJoint }) {
		return fmt.Errorf("each of qpos must be within %g, and each of qvel within %g", farthestJoint, fastestJoint)
	}
	copy(r.Q, q)
	for i := range r.Dofs {
		r.Dofs[i].Vel = v[i]
	}
	for i, control := range key.Controls {
		r.Controls[i].Value = control
	}
	if r.Mount.Pos = or(p.Pos, r.Mount.Pos); p.Quat != nil {
		r.Mount.Rot = p.Quat.Unit().Times(zUp)
	}
	return nil
}

const farthestJoint, fastestJoint = 1e9, 1e6

// spareState returns one to try a change on.
func spareState(m *robot.Model) rigid.RobotState {
	return rigid.RobotState{Robot: &rigid.Robot{Model: m}, Q: slices.Clone(m.Rest), Dofs: make([]rigid.Dof, len(m.Dofs)), Controls: make([]rigid.Control, len(m.Actuators))}
}

type spawnRobot struct {
	eventHeader
	creation
	RobotSource
	posture
	Material string   `json:"material" default:"aluminum" range:"[0, 256]" doc:"For its heat, and the colour of links that have none"`
	Friction *float64 `json:"friction,omitempty" range:"[0, 10]" doc:"Of every link, in place of the file's"`

	model *robot.Model
}

// Validate imports the robot.
func (e *spawnRobot) Validate(r *input.Reader) (err error) {
	if err := validateMaterial(r, e.Material); err != nil {
		return err
	}
	if e.model, err = e.Compile(r); err != nil {
		return err
	}
	const longestName = 256
	if i := slices.IndexFunc(e.linkNames(), func(name string) bool { return len(name) > longestName }); i >= 0 {
		return r.Failf("name", "is too long: with a slash and the name of a link it must have at most %d bytes", longestName)
	}
	if err := e.take(spareState(e.model)); err != nil {
		return r.Failf("", "cannot be posed: %v", err)
	}
	return validateQuat(r, e.Quat)
}

func (e *spawnRobot) moreIDs() uint64 { return uint64(len(e.model.Links) - 1) }
func (e *spawnRobot) wakes() systems  { return usesRigid }
func (e *spawnRobot) bulk() int       { return e.model.Bytes }

// linkNames returns what each link's body is called, or "". A geom of the scenery yields to a link of its name.
func (e *spawnRobot) linkNames() []string {
	names := make([]string, len(e.model.Links))
	for i, l := range e.model.Links {
		if e.Name != "" && i > 0 && e.model.LinkNamed(l.Name) == i {
			names[i] = e.Name + "/" + l.Name
		}
	}
	return names
}

func (e *spawnRobot) apply(w *World, id uint64) error {
	material, names := w.findMaterial(e.Material), e.linkNames()
	taken := slices.IndexFunc(names, func(name string) bool { return w.names.id(name) != 0 })
	switch most := w.bodyLimit(); {
	case material < 0:
		return unknownMaterial(e.Material)
	case len(w.rigid.Bodies)+len(names)-1 > most:
		return fmt.Errorf("its %d links would pass the world's %d bodies; raise the quality or systems.rigid.max_bodies", len(names)-1, most)
	case len(w.rigid.Robots) >= MaxRobots:
		return fmt.Errorf("the world is full at %d robots", MaxRobots)
	case taken >= 0:
		return fmt.Errorf("the name %q is taken", names[taken])
	}
	mount := num.Pose{Pos: or(e.Pos, num.Vec3{}), Rot: or(e.Quat, num.NoRotation()).Unit().Times(zUp)}
	model, err := w.withoutSecondFloor(e.model, mount)
	if err != nil {
		return err
	}
	w.rigid.AddRobot(rigid.Robot{ID: id, Mount: mount, Model: model}, rigid.Body{Material: uint8(material), Temperature: heat.Ambient, Friction: or(e.Friction, rigid.Unset)})
	for i, name := range names {
		if name != "" {
			w.names.add(id+uint64(i), name)
		}
	}
	if own := model.Blueprint.Gravity; own != nil && math.Abs(own.Len()-w.config.Gravity.Len()) > 0.01*own.Len() {
		w.warnf("%s: its file expects a gravity of %.4g m/s², and the world has %.4g", e.Type, own.Len(), w.config.Gravity.Len())
	}
	return w.poseRobot(len(w.rigid.Robots)-1, &e.posture)
}

// withoutSecondFloor leaves out a plane that lies just where the container's floor does.
func (w *World) withoutSecondFloor(m *robot.Model, mount num.Pose) (*robot.Model, error) {
	for i, l := range m.Links {
		plane := mount.Then(l.Pose)
		if w.config.Container && l.IsFloor() && l.Parent == 0 && plane.Rot.Apply(upright).Y > 1-1e-12 && math.Abs(plane.Pos.Y-w.config.Bounds.Min.Y) < 1e-6 {
			b := *m.Blueprint
			b.Links = slices.Clone(b.Links)
			b.Links[i].Solids = nil
			return robot.Compile(&b, &input.Warnings{})
		}
	}
	return m, nil
}

func (w *World) poseRobot(index int, p *posture) error {
	err := p.take(w.rigid.Robot(index))
	if err == nil {
		w.rigid.Repose(index)
	}
	return err
}

func (w *World) robotIndex(id uint64) int {
	return slices.IndexFunc(w.rigid.Robots, func(r rigid.Robot) bool { return r.ID == id })
}

// robot returns the index of a target that must be a robot.
func (w *World) robot(t *Target) (int, error) {
	id, err := w.id(t)
	if err == nil && w.robotIndex(id) < 0 {
		err = fmt.Errorf("no robot has id %d", id)
	}
	return w.robotIndex(id), err
}

// tryOnRobot checks an event against the model of a robot that is there or on its way, if it can tell which that is.
func (p *prospect) tryOnRobot(r *input.Reader, t *Target, try func(*robot.Model) error) error {
	var model *robot.Model
	if i, err := p.robot(t); err == nil {
		model = p.rigid.Robots[i].Model
	}
	for event := range p.coming {
		if e, spawns := event.(*spawnRobot); spawns && t.Name != nil && e.Name == *t.Name {
			if model != nil {
				return nil
			}
			model = e.model
		}
	}
	if model == nil {
		return nil
	}
	if err := try(model); err != nil {
		return r.Failf("", "does not fit its robot: %v", err)
	}
	return nil
}

func (w *World) removeRobot(index int) {
	for i := len(w.rigid.Bodies) - 1; i >= 0; i-- {
		if b := &w.rigid.Bodies[i]; int(b.Robot) == index+1 {
			w.names.release(b.ID)
			w.removeBody(i)
		}
	}
	w.rigid.RemoveRobot(index)
}

var errLink = errors.New("the body is a link of a robot, so its place and velocity follow from the joints; set the robot's qpos and qvel")

type setRobot struct {
	eventHeader
	Target Target `json:"target" required:"true"`
	posture
}

// Validate refuses a zero quaternion.
func (e *setRobot) Validate(r *input.Reader) error { return validateQuat(r, e.Quat) }

func (e *setRobot) review(r *input.Reader, p *prospect) error {
	return p.tryOnRobot(r, &e.Target, func(m *robot.Model) error { return e.take(spareState(m)) })
}

func (e *setRobot) apply(w *World, _ uint64) error {
	i, err := w.robot(&e.Target)
	if err != nil {
		return err
	}
	return w.poseRobot(i, &e.posture)
}
