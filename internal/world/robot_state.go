package world

import (
	"slices"

	"worldsim/internal/format/blueprint"
	"worldsim/internal/format/input"
	"worldsim/internal/num"
	"worldsim/internal/sim/rigid"
	"worldsim/internal/sim/robot"
	"worldsim/internal/sim/state"
)

const robotModels = "robot_models"

// modelRow is a model as a document holds it.
type modelRow struct {
	Robots []int            `json:"robots" required:"true"` // the rows of rigid.robots that have it
	Model  *blueprint.Robot `json:"model" required:"true"`
}

func (w *World) modelRows() (rows []modelRow) {
	var digests []uint64
	for i, r := range w.rigid.Robots {
		if !slices.Contains(digests, r.Model.Digest) {
			digests, rows = append(digests, r.Model.Digest), append(rows, modelRow{Model: r.Model.Blueprint})
		}
		row := &rows[slices.Index(digests, r.Model.Digest)]
		row.Robots = append(row.Robots, i)
	}
	return rows
}

// loadModels gives the robots that a document brought their models, and their links their shapes.
func (w *World) loadModels(r *input.Reader, list input.Value) error {
	var rows []modelRow
	if list.Len() > len(w.rigid.Robots) {
		return r.Failf(robotModels, "has %d models for %d robots", list.Len(), len(w.rigid.Robots))
	}
	if !list.Absent() {
		if err := r.DecodeKey(robotModels, list, &rows); err != nil {
			return err
		}
	}
	for _, row := range rows {
		model, err := robot.Compile(row.Model, &input.Warnings{})
		if err != nil {
			return r.Failf(robotModels, "has one that cannot be used: %v", err)
		}
		for _, i := range row.Robots {
			if i >= len(w.rigid.Robots) || w.rigid.Robots[i].Model != nil {
				return r.Failf(robotModels, "names robot %d; each must be one of the %d in a rigid section beside it, listed once", i, len(w.rigid.Robots))
			}
			w.rigid.Robots[i].Model = model
		}
	}
	if i := slices.IndexFunc(w.rigid.Robots, func(r rigid.Robot) bool { return r.Model == nil }); i >= 0 {
		return r.Failf(robotModels, "has nothing for robot %d", i)
	}
	return w.rigid.ShapeLinks()
}

func (w *World) hashModels(h *state.Hash) {
	for i := range w.rigid.Robots {
		h.AddWords("robot", uint64(i), w.rigid.Robots[i].Model.Digest)
	}
}

// robotOutline returns the events that would make a robot again as it is now.
func (w *World) robotOutline(index int, name string) Events {
	p := w.rigid.Pose(index)
	spawn := &spawnRobot{eventHeader: header("spawn_robot"), creation: creation{name}, RobotSource: RobotSource{Model: p.Blueprint}, model: p.Robot.Model}
	spawn.Material, spawn.Pos, spawn.QPos = w.material(w.rigid.Bodies[p.Bodies[1]].Material).Name, new(p.Mount.Pos), &Values{all: append(numbers{}, p.Q...)}
	spawn.Quat, spawn.QVel = unless(p.Mount.Rot.Times(zUp.Inverse()).Unit(), num.NoRotation()), &Values{all: numbers{}}
	drive := &setControls{eventHeader: header("set_controls"), Target: Target{Name: &name}, Controls: &Values{all: numbers{}}}
	for _, c := range p.Controls {
		drive.Controls.all = append(drive.Controls.all, c.Value)
	}
	for i, d := range p.Dofs {
		spawn.QVel.all = append(spawn.QVel.all, d.Vel)
		if joint := &p.Motion.Dofs[i]; d.Motor != rigid.NoMotor && joint.IsAxis() && joint.Name != "" {
			field := [...]**Values{&drive.Torque, &drive.Velocity, &drive.Position}[d.Motor-1]
			*field = &Values{named: append(or(*field, Values{}).named, input.Member[numbers]{Key: joint.Name, Value: numbers{d.Target}})}
		}
	}
	if name == "" {
		return Events{spawn}
	}
	return Events{spawn, drive}
}
