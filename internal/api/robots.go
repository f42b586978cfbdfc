package api

import (
	"cmp"

	"worldsim/internal/format/blueprint"
	"worldsim/internal/format/input"
	"worldsim/internal/host"
	"worldsim/internal/num"
	"worldsim/internal/sim/robot"
	"worldsim/internal/world"
)

type robotsReply struct {
	Tick   uint64              `json:"tick"`
	Robots []world.RobotReport `json:"robots"`
}

func getRobots(c *call) (reply robotsReply, err error) {
	err = c.read(func(_ *host.Live, w *world.World) { reply = robotsReply{w.Now(), w.Robots()} })
	return reply, err
}

// study is the fields of the routes that take a robot and no world. All is in the frame of its file.
type study struct {
	world.RobotSource
	QPos    *world.Values `json:"qpos,omitempty" doc:"As the file draws it if absent"`
	Gravity *num.Vec3     `json:"gravity,omitempty" limit:"1e6" doc:"m/s²; the file's, or else [0, 0, -9.81]"`

	motion robot.Motion
	q      []float64
}

// open imports the robot, and finds the links of some spots.
func (s *study) open(r *input.Reader, spots ...*spot) error {
	model, err := s.Compile(r)
	if err != nil {
		return input.DefaultCode("bad_robot", err)
	}
	s.motion.Reset(model)
	s.Gravity = cmp.Or(s.Gravity, model.Blueprint.Gravity, &num.Vec3{Z: -9.81})
	for _, each := range spots {
		if each.link = model.LinkNamed(each.Body); each.link < 0 {
			return asBadRequest(input.Unknown("body", each.Body, model.LinkNames()))
		}
	}
	s.q, err = s.QPos.Positions("qpos", model, model.Rest)
	return asBadRequest(err)
}

func asBadRequest(err error) error {
	if err == nil {
		return nil
	}
	return input.Errorf("bad_request", "%v", err)
}

// spot is a point of a link.
type spot struct {
	Body  string   `json:"body" required:"true" doc:"The name of a link"`
	Point num.Vec3 `json:"point" default:"[0,0,0]" limit:"1e5" doc:"In its frame, m"`
	link  int
}

type dynamicsRequest struct {
	study
	QVel      *world.Values `json:"qvel,omitempty"`
	Torque    *world.Values `json:"torque,omitempty" doc:"On each degree of freedom, with no gear or bound"`
	Jacobians []spot        `json:"jacobians,omitempty" range:"[0, 64]" doc:"The points to give them for"`
	WithModel bool          `json:"with_model,omitempty" doc:"Add the model, which later requests can send in place of the files"`
}

// Validate imports the robot.
func (d *dynamicsRequest) Validate(r *input.Reader) error {
	var spots []*spot
	for i := range d.Jacobians {
		spots = append(spots, &d.Jacobians[i])
	}
	return d.open(r, spots...)
}

type numberList = []world.Number

type dynamicsReply struct {
	Gravity     num.Vec3          `json:"gravity"`
	NQ          int               `json:"nq"`
	NV          int               `json:"nv"`
	Joints      []string          `json:"joints" doc:"Depth first from the root, with siblings in the order of the file"`
	JointTypes  []string          `json:"joint_types"`
	JointRanges []*[2]float64     `json:"joint_ranges"`
	Actuators   []string          `json:"actuators"`
	Bodies      []string          `json:"bodies"`
	BodyMass    []float64         `json:"body_mass" doc:"kg"`
	TotalMass   float64           `json:"total_mass" doc:"kg"`
	QPos        []float64         `json:"qpos"`
	BodyPos     [][3]world.Number `json:"body_pos" doc:"Of each one's own frame, m"`
	BodyQuat    []numberList      `json:"body_quat" doc:"[w, x, y, z]"`

	GravityTorque  numberList   `json:"gravity_torque" doc:"That would hold the pose still"`
	BiasTorque     numberList   `json:"bias_torque" doc:"That, with the Coriolis and centrifugal terms"`
	PassiveTorque  numberList   `json:"passive_torque" doc:"Of the joints' damping and springs"`
	MassMatrix     []numberList `json:"mass_matrix" doc:"With armature"`
	MassMatrixDiag numberList   `json:"mass_matrix_diag"`
	QAcc           numberList   `json:"qacc" doc:"Solves M·qacc + bias_torque = torque + passive_torque, with no contact, limit, dry friction or mimic"`
	Jacobians      []jacobian   `json:"jacobians"`

	Model *blueprint.Robot `json:"model,omitempty"`
}

type jacobian struct {
	Pos     [3]world.Number `json:"pos" doc:"Of the point, m"`
	Linear  [3]numberList   `json:"linear" doc:"Its velocity for a unit of each of qvel"`
	Angular [3]numberList   `json:"angular"`
}

func robotDynamics(_ *call, request *dynamicsRequest) (dynamicsReply, error) {
	m, q := &request.motion, request.q
	v, velocityErr := request.QVel.PerDof("qvel", m.Model)
	forces, err := request.Torque.PerDof("torque", m.Model)
	if err = cmp.Or(velocityErr, err); err != nil {
		return dynamicsReply{}, asBadRequest(err)
	}
	reply := dynamicsReply{Gravity: *request.Gravity, NQ: len(q), NV: len(v), QPos: append([]float64{}, q...), GravityTorque: world.AsNumbers(m.Holding(q, *request.Gravity))}
	if reply.describe(m); request.WithModel {
		reply.Model = m.Blueprint
	}
	m.Weigh(v, *request.Gravity)
	passive, diagonal := make([]float64, len(v)), make([]float64, len(v))
	m.AddSprings(passive, q)
	reply.MassMatrix = make([]numberList, len(v))
	for i := range v {
		passive[i] -= m.Dofs[i].Damping * v[i]
		forces[i], diagonal[i] = forces[i]+passive[i]-m.Bias[i], m.Entry(i, i)
		for j := range v {
			reply.MassMatrix[i] = append(reply.MassMatrix[i], world.Number(m.Entry(i, j)))
		}
	}
	m.Factor(nil)
	m.WhitenForces(forces)
	m.Unwhiten(forces, forces)
	reply.BiasTorque, reply.PassiveTorque, reply.MassMatrixDiag, reply.QAcc = world.AsNumbers(m.Bias), world.AsNumbers(passive), world.AsNumbers(diagonal), world.AsNumbers(forces)
	reply.Jacobians = make([]jacobian, len(request.Jacobians))
	for i, at := range request.Jacobians {
		reply.Jacobians[i] = jacobianAt(m, at)
	}
	return reply, nil
}

func (d *dynamicsReply) describe(m *robot.Motion) {
	d.Joints, d.JointTypes, d.JointRanges, d.Actuators = []string{}, []string{}, []*[2]float64{}, []string{}
	d.Bodies, d.BodyMass, d.BodyPos, d.BodyQuat = []string{}, []float64{}, [][3]world.Number{}, []numberList{}
	for _, j := range m.Joints {
		d.Joints, d.JointTypes, d.JointRanges = append(d.Joints, j.Name), append(d.JointTypes, j.Kind), append(d.JointRanges, j.Range)
	}
	for _, a := range m.Actuators {
		d.Actuators = append(d.Actuators, a.Name)
	}
	for i := 1; i < len(m.Links); i++ {
		if l, f := &m.Links[i], &m.Frames[i]; !l.Scenery {
			d.Bodies, d.BodyMass, d.TotalMass = append(d.Bodies, l.Name), append(d.BodyMass, l.Mass), d.TotalMass+l.Mass
			d.BodyPos, d.BodyQuat = append(d.BodyPos, world.Numbers(f.Pos)), append(d.BodyQuat, world.AsNumbers([]float64{f.Rot.W, f.Rot.X, f.Rot.Y, f.Rot.Z}))
		}
	}
}

func jacobianAt(m *robot.Motion, at spot) (j jacobian) {
	point := m.Frames[at.link].Apply(at.Point)
	j.Pos = world.Numbers(point)
	for axis := range 3 {
		j.Linear[axis], j.Angular[axis] = make(numberList, len(m.Dofs)), make(numberList, len(m.Dofs))
		for _, dof := range m.ChainOf(at.link) {
			j.Linear[axis][dof], j.Angular[axis][dof] = world.Number(m.Axes[dof].At(point.Sub(m.Origin)).At(axis)), world.Number(m.Axes[dof].Spin.At(axis))
		}
	}
	return j
}

type reachRequest struct {
	study
	spot
	Position    num.Vec3    `json:"position" required:"true" limit:"1e9" doc:"Where the point should be, m"`
	Orientation *[4]float64 `json:"orientation,omitempty" limit:"1e6" doc:"Of the link, as [w, x, y, z]; any if absent"`
	Tolerance   float64     `json:"tolerance" default:"1e-6" range:"[1e-9, 1e3]" doc:"m, and rad"`
	Seed        uint64      `json:"seed" doc:"Of the poses that are tried if none is found from qpos"`
}

// Validate imports the robot.
func (e *reachRequest) Validate(r *input.Reader) error {
	if e.Orientation != nil && robot.QuatAt(e.Orientation[:], 0).Len() < 1e-6 {
		return r.Failf("orientation", "is %v; it must be [w, x, y, z] with a length near 1", *e.Orientation)
	}
	return e.open(r, &e.spot)
}

type reachReply struct {
	Reached  bool         `json:"reached"`
	Joints   []string     `json:"joints"`
	QPos     numberList   `json:"qpos" doc:"The nearest that was found, within the joints' ranges"`
	Distance world.Number `json:"distance" doc:"m that it is short by"`
	Angle    world.Number `json:"angle" doc:"rad"`
}

func robotReach(_ *call, request *reachRequest) (reachReply, error) {
	goal := robot.Goal{Link: request.link, Point: request.Point, Position: request.Position}
	if request.Orientation != nil {
		goal.Rot = new(robot.QuatAt(request.Orientation[:], 0).Unit())
	}
	found := request.motion.Reach(goal, request.q, request.Tolerance, request.Seed)
	reply := reachReply{max(found.Distance, found.Angle) <= request.Tolerance, []string{}, world.AsNumbers(found.Q), world.Number(found.Distance), world.Number(found.Angle)}
	for _, j := range request.motion.Joints {
		reply.Joints = append(reply.Joints, j.Name)
	}
	return reply, nil
}

type loadsRequest struct {
	study
	Payload *spot `json:"payload,omitempty" doc:"Where a load would hang"`
}

// Validate imports the robot.
func (e *loadsRequest) Validate(r *input.Reader) error {
	if e.Payload == nil {
		return e.open(r)
	}
	return e.open(r, e.Payload)
}

type jointLoad struct {
	Name      string       `json:"name"`
	Needed    world.Number `json:"needed" doc:"In the worst pose that was found, N·m or N"`
	Available *float64     `json:"available" doc:"From its actuators or its effort; null for no limit"`
	QPos      numberList   `json:"qpos"`
}

type loadsReply struct {
	Joints  []jointLoad `json:"joints" doc:"The hinges and slides"`
	Payload *float64    `json:"payload" doc:"kg that can be held in every pose; null if none was asked for, or no limit applies"`
}

func limitOf(x float64) *float64 {
	if x < robot.Unlimited {
		return &x
	}
	return nil
}

func robotLoads(c *call, request *loadsRequest) (loadsReply, error) {
	m, reply := &request.motion, loadsReply{Joints: []jointLoad{}}
	for i := 0; i < len(m.Dofs) && c.context().Err() == nil; i++ {
		if d := &m.Dofs[i]; d.IsAxis() {
			q, needed := m.Heaviest(request.q, i, *request.Gravity)
			reply.Joints = append(reply.Joints, jointLoad{d.Name, world.Number(needed), limitOf(d.Strength), world.AsNumbers(q)})
		}
	}
	if at := request.Payload; at != nil {
		reply.Payload = limitOf(m.Capacity(request.q, at.link, at.Point, *request.Gravity))
	}
	return reply, c.context().Err()
}
