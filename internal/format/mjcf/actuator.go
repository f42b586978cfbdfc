package mjcf

import (
	"slices"

	"worldsim/internal/format/blueprint"
	"worldsim/internal/format/markup"
	"worldsim/internal/num"
)

// readActuators keeps one that it cannot support, doing nothing, so that the controls keep their places.
func (r *reader) readActuators() {
	tendons := map[string]*markup.Element{}
	for _, tendon := range r.within("tendon", "fixed") {
		tendons[tendon.Text("name")] = tendon
		tendon.All("joint")
	}
	for _, section := range r.root.All("actuator") {
		for _, e := range section.Children {
			a := blueprint.Actuator{Name: e.Text("name"), ControlRange: r.limits(r.classed(e, "", actuatorTags...), "ctrlrange", "ctrllimited", 1)}
			if slices.Contains(actuatorTags, e.Name) && r.transmit(&a, e.Use(), tendons[e.Text("tendon")]) && r.setLaw(&a, e) {
				a.ForceRange = r.limits(e, "forcerange", "forcelimited", 1)
			} else {
				a = blueprint.Actuator{Name: a.Name, ControlRange: a.ControlRange}
				e.Warnf("is not supported, so its control does nothing; an actuator must be a motor, a servo or an affine general, on a joint or a fixed tendon, or a motor on a site")
			}
			if len(r.Actuators) == blueprint.MaxLinks {
				e.Failf("is beyond the limit of %d actuators", blueprint.MaxLinks)
				return
			}
			r.Actuators = append(r.Actuators, a)
		}
	}
}

// jointNamed returns the one that an attribute names.
func (r *reader) jointNamed(e *markup.Element, attribute string) *blueprint.Joint {
	if j := r.Joint(e.Need(attribute)); j != nil {
		return j
	}
	e.Refuse(attribute, "the name of a joint")
	return &blueprint.Joint{}
}

// axisNamed is jointNamed for one that must have a single axis.
func (r *reader) axisNamed(e *markup.Element, attribute string) string {
	j := r.jointNamed(e, attribute)
	if j.Kind == blueprint.Free || j.Kind == blueprint.Ball {
		e.Refuse(attribute, "the name of a hinge or a slide")
	}
	return j.Name
}

func (r *reader) siteNamed(e *markup.Element, attribute string) blueprint.Sensor {
	site, exists := r.sites[e.Need(attribute)]
	if !exists {
		e.Refuse(attribute, "the name of a site")
	}
	return site
}

func (r *reader) transmit(a *blueprint.Actuator, e, tendon *markup.Element) (isSupported bool) {
	gear := e.Numbers("gear", 1, 1, 0, 0, 0, 0, 0)
	switch {
	case e.Has("joint"):
		j := r.jointNamed(e, "joint")
		_, axes := j.Sizes()
		for axis, ratio := range gear[:axes] {
			a.Gears = append(a.Gears, blueprint.Gear{Joint: j.Name, Axis: axis, Ratio: ratio})
		}
		return axes == 1 || e.Name == "motor"
	case e.Has("tendon") && tendon != nil:
		for _, part := range tendon.All("joint") {
			a.Gears = append(a.Gears, blueprint.Gear{Joint: r.axisNamed(part, "joint"), Ratio: float64(gear[0] * part.Number("coef", 1))})
		}
		return true
	case e.Has("site") && !e.Has("refsite"):
		site := r.siteNamed(e, "site")
		force := site.Rot.Apply(num.V(gear[0], gear[1], gear[2]))
		a.Thrust = &blueprint.Thrust{Link: site.Link, Force: force, Torque: site.Rot.Apply(num.V(gear[3], gear[4], gear[5])).Add(site.Pos.Cross(force))}
		return true
	}
	return false
}

func (r *reader) setLaw(a *blueprint.Actuator, e *markup.Element) (isSupported bool) {
	switch a.Gain = 1; e.Name {
	case "position":
		a.Gain, a.DampingRatio = e.Size("kp", 1), e.Size("dampratio", 0)
		if a.Bias = [3]float64{0, -a.Gain, -e.Size("kv", 0)}; e.Size("inheritrange", 0) > 0 && e.Has("joint") {
			a.ControlRange = widened(r.jointNamed(e, "joint").Range, e.Size("inheritrange", 0))
		}
	case "velocity":
		a.Gain = e.Size("kv", 1)
		a.Bias[2] = -a.Gain
	case "general":
		const mostParameters = 10
		a.Gain = e.Numbers("gainprm", 1, append([]float64{1}, make([]float64, mostParameters-1)...)...)[0]
		bias := e.Choice("biastype", "none", "affine", "muscle", "dcmotor", "user")
		if bias == "affine" {
			a.Bias = [3]float64(e.Numbers("biasprm", 1, make([]float64, mostParameters)...))
		}
		if a.Bias[2] > 0 && a.Bias[1] == -a.Gain {
			a.DampingRatio, a.Bias[2] = a.Bias[2], 0
		}
		isPlain := slices.Contains([]string{"", "none"}, e.Word("dyntype")) && slices.Contains([]string{"", "fixed"}, e.Word("gaintype"))
		if !isPlain || bias != "none" && bias != "affine" {
			return false
		}
	}
	return a.Thrust == nil || a.Bias[1] == 0 && a.Bias[2] == 0
}

func widened(bounds *[2]float64, factor float64) *[2]float64 {
	if bounds == nil {
		return nil
	}
	middle, half := float64((bounds[0]+bounds[1])/2), float64((bounds[1]-bounds[0])/2*factor)
	return &[2]float64{middle - half, middle + half}
}
