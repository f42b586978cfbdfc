package mjcf

import (
	"maps"
	"slices"

	"worldsim/internal/format/blueprint"
	"worldsim/internal/format/markup"
	"worldsim/internal/num"
)

func (r *reader) bodyNamed(e *markup.Element, attribute string) int {
	name := e.Need(attribute)
	i := slices.IndexFunc(r.Links, func(l blueprint.Link) bool { return l.Name == name && !l.Scenery })
	if i < 0 && name != "world" {
		e.Refuse(attribute, "the name of a body")
	}
	return max(i, 0)
}

func (r *reader) isMocap(name string) bool {
	return slices.ContainsFunc(r.Links, func(l blueprint.Link) bool { return l.Name == name && l.Source.Flag("mocap") })
}

func (r *reader) readConstraints() {
	for _, e := range r.within("contact", "exclude") {
		r.Apart = append(r.Apart, [2]int{r.bodyNamed(e, "body1"), r.bodyNamed(e, "body2")})
	}
	for _, e := range r.within("equality", "joint", "connect", "weld") {
		switch {
		case r.classed(e, "", "equality").Choice("active", "true", "false") == "false":
			e.Warnf("is not active, and nothing can switch it on, so it was left out")
		case e.Name != "joint" && (r.isMocap(e.Text("body1")) || r.isMocap(e.Text("body2"))):
			e.Warnf("ties the robot to a mocap body, which is not supported, so it was left out; drive the joints instead")
		case e.Name != "joint":
			e.Failf("closes a kinematic loop, which is not supported; the bodies must make a tree, and an equality may only tie one joint to another")
		default:
			c := blueprint.Coupling{Follower: r.axisNamed(e, "joint1"), Polynomial: [5]float64(e.Numbers("polycoef", 1, 0, 1, 0, 0, 0))}
			if e.Has("joint2") {
				c.Leader = r.axisNamed(e, "joint2")
			}
			r.Couplings = append(r.Couplings, c)
		}
	}
}

var sensorKinds = map[string]string{
	"jointpos": "joint_position", "jointvel": "joint_velocity", "actuatorfrc": "actuator_force", "touch": "contact", "rangefinder": "range",
	"accelerometer": "accelerometer", "gyro": "gyro", "velocimeter": "velocimeter", "framepos": "position", "framequat": "orientation",
}

func (r *reader) readSensors() {
	for _, e := range r.within("sensor", slices.Collect(maps.Keys(sensorKinds))...) {
		s := blueprint.Sensor{Pose: num.Unmoved()}
		switch kind := e.Word("objtype"); {
		case e.Has("joint"):
			s.Of = r.axisNamed(e, "joint")
		case e.Has("actuator"):
			s.Of = e.Text("actuator")
		case e.Has("site"):
			s = r.siteNamed(e, "site")
		case e.Has("reftype") || kind != "site" && kind != "xbody" && kind != "body":
			e.Warnf("was left out; it must read a site or a body, in the world's frame")
			continue
		case kind == "site":
			s = r.siteNamed(e, "objname")
		default:
			if s.Link = r.bodyNamed(e, "objname"); kind == "body" {
				s.Pos = r.Links[s.Link].Centre
			}
		}
		s.Name, s.Kind, s.Cutoff = e.Text("name"), sensorKinds[e.Name], e.Size("cutoff", 0)
		r.Sensors = append(r.Sensors, s)
	}
}

func (r *reader) readKeyframes() {
	positions, velocities := 0, 0
	for i := range r.Links {
		for _, j := range r.Links[i].Joints {
			p, v := j.Sizes()
			positions, velocities = positions+p, velocities+v
		}
	}
	for _, e := range r.within("keyframe", "key") {
		list := func(name string, n int) []float64 {
			numbers := e.List(name)
			if len(numbers) > 0 && len(numbers) != n {
				e.Warnf("has %d numbers in %s and the model has %d, so they were left out", len(numbers), name, n)
				return nil
			}
			return numbers
		}
		r.Keyframes = append(r.Keyframes, blueprint.Keyframe{Name: e.Text("name"), QPos: list("qpos", positions), QVel: list("qvel", velocities), Controls: list("ctrl", len(r.Actuators))})
	}
}
