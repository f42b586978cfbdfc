package world

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"slices"

	"worldsim/internal/format/blueprint"
	"worldsim/internal/format/input"
	"worldsim/internal/format/markup"
	"worldsim/internal/format/mjcf"
	"worldsim/internal/format/urdf"
	"worldsim/internal/sim/robot"
)

// RobotSource is the fields of whatever takes a robot. Reading it leaves only Model, so a log holds no file and replays without the importers.
type RobotSource struct {
	Format      string               `json:"format,omitempty" enum:"urdf mjcf" doc:"Told from the text if absent"`
	XML         *string              `json:"xml,omitempty" doc:"The text of the file"`
	Files       input.Object[string] `json:"files,omitempty" doc:"The text of each file that it names, by its path or any ending of that"`
	FilesBase64 input.Object[string] `json:"files_base64,omitempty" doc:"Likewise, in base64"`
	Model       *blueprint.Robot     `json:"model,omitempty" doc:"In place of a file: a robot as a snapshot or a saved scene holds it"`

	Base                string             `json:"base,omitempty" enum:"fixed floating" doc:"As the file has it if absent, which for URDF is fixed"`
	SelfCollision       *bool              `json:"self_collision,omitempty" doc:"True for MJCF and false for URDF if absent"`
	Scenery             *bool              `json:"scenery,omitempty" doc:"False leaves out the geoms of MJCF's worldbody, such as its floor"`
	GravityCompensation bool               `json:"gravity_compensation,omitempty" doc:"Cancel the weight of every link"`
	Sensors             []blueprint.Sensor `json:"sensors,omitempty" range:"[0, 256]" doc:"Beside the file's"`
	IgnoreWarnings      bool               `json:"ignore_warnings,omitempty" doc:"Say nothing of what the import leaves out"`
}

// Compile imports the robot, and leaves the source as its model alone.
func (s *RobotSource) Compile(r *input.Reader) (*robot.Model, error) {
	var log markup.Log
	field := "model"
	if (s.XML == nil) == (s.Model == nil) {
		return nil, r.Failf("xml", "must be the text of a URDF or MJCF file, unless model is given in its place")
	}
	if s.XML != nil {
		files, err := s.uploaded(r)
		if err != nil {
			return nil, err
		}
		if field, s.Model = "xml", ImportRobot(&log, []byte(*s.XML), s.Format, files); log.Err != nil {
			return nil, r.Failf(field, "cannot be used: %v", log.Err)
		}
	}
	s.adapt(&log.Warnings)
	// What is run must be what a snapshot gives back, within the limits that reading one sets.
	text, err := json.Marshal(s.Model)
	if err != nil {
		return nil, r.Failf(field, "cannot be used: its sizes or masses are beyond the range of numbers")
	}
	quiet := s.IgnoreWarnings
	*s = RobotSource{}
	if err := r.DecodeKey("model", input.Raw(text).Value(), &s.Model); err != nil {
		return nil, err
	}
	model, err := robot.Compile(s.Model, &log.Warnings)
	if err != nil {
		return nil, r.Failf(field, "cannot be used: %v", err)
	}
	for _, warning := range log.Warnings.List() {
		if !quiet {
			r.Warnings.Remark(r.Path(field) + ": " + warning)
		}
	}
	return model, nil
}

func (s *RobotSource) uploaded(r *input.Reader) (blueprint.Files, error) {
	var files input.Object[[]byte]
	for _, file := range s.Files {
		files = append(files, input.Member[[]byte]{Key: file.Key, Value: []byte(file.Value)})
	}
	for _, file := range s.FilesBase64 {
		data, err := base64.StdEncoding.DecodeString(file.Value)
		if err != nil {
			return nil, r.Failf("files_base64", "has %q, which is not padded base64: %v", input.Shorten(file.Key), err)
		}
		files = append(files, input.Member[[]byte]{Key: file.Key, Value: data})
	}
	return blueprint.Uploaded(files), nil
}

// ImportRobot reads a file of either format, or of the one that is named. The log has any error.
func ImportRobot(log *markup.Log, text []byte, format string, files blueprint.Files) *blueprint.Robot {
	root := log.Parse("", text)
	if root == nil {
		return nil
	}
	switch found := map[string]string{"robot": "urdf", "mujoco": "mjcf"}[root.Name]; {
	case found == "":
		root.Failf("is the outermost element; URDF has <robot> there, and MJCF <mujoco>")
	case found != cmp.Or(format, found):
		root.Failf("starts a file of %s, and format is %q", found, format)
	case found == "urdf":
		return urdf.Read(root, files)
	default:
		return mjcf.Read(root, log, files)
	}
	return nil
}

// adapt applies the options to the model.
func (s *RobotSource) adapt(warnings *input.Warnings) {
	b := s.Model
	b.SelfCollision, b.Sensors = or(s.SelfCollision, b.SelfCollision), append(b.Sensors, s.Sensors...)
	for i := range b.Links {
		if l := &b.Links[i]; l.Scenery && !or(s.Scenery, true) {
			l.Solids = nil
		} else if s.GravityCompensation {
			l.Lift = 1
		}
	}
	isFree := func(j blueprint.Joint) bool { return j.Kind == blueprint.Free }
	floats := slices.ContainsFunc(b.Links, func(l blueprint.Link) bool { return slices.ContainsFunc(l.Joints, isFree) })
	if s.Base == "" || floats == (s.Base == "floating") {
		return
	}
	for i := range b.Links {
		b.Links[i].Joints = slices.DeleteFunc(b.Links[i].Joints, isFree)
	}
	if root := &b.Links[1]; !floats {
		root.Joints = append(root.Joints, blueprint.Joint{Name: "floating_base", Kind: blueprint.Free, Axis: upright})
	}
	if len(b.Keyframes) > 0 {
		b.Keyframes = nil
		warnings.Add("its keyframes were left out, since base changes its joints")
	}
}
