package urdf

import (
	"worldsim/internal/format/blueprint"
	"worldsim/internal/format/markup"
	"worldsim/internal/num"
)

func jointsOf(e *markup.Element) []blueprint.Joint {
	e.Need("type")
	kind := e.Choice("type", "fixed", "revolute", "continuous", "prismatic", "floating", "planar", "spherical")
	axis, dynamics := e.Child("axis"), e.Child("dynamics")
	limit, isLimited := e.First("limit")
	if kind == "fixed" {
		return nil
	}
	j := blueprint.Joint{
		Name: e.Text("name"), Kind: blueprint.Hinge, Axis: num.V(1, 0, 0), Source: e, Damping: dynamics.Size("damping", 0), Friction: dynamics.Size("friction", 0),
		Effort: max(limit.Number("effort", 0), 0), Speed: max(limit.Number("velocity", 0), 0), // files say "no limit" with 0 or −1
	}
	switch kind {
	case "floating":
		j.Kind = blueprint.Free
		return []blueprint.Joint{j}
	case "spherical":
		j.Kind = blueprint.Ball
		return []blueprint.Joint{j}
	case "prismatic":
		j.Kind = blueprint.Slide
	}
	switch j.Axis = axis.Direction("xyz", j.Axis); kind {
	case "planar":
		first, second := j, j
		first.Name, first.Kind, second.Name, second.Kind = j.Name+"_1", blueprint.Slide, j.Name+"_2", blueprint.Slide
		first.Axis, second.Axis = j.Axis.Tangents()
		return []blueprint.Joint{first, second, j}
	case "continuous":
		return []blueprint.Joint{j}
	}
	if lower, upper := limit.Number("lower", 0), limit.Number("upper", 0); isLimited && lower < upper {
		j.Range = &[2]float64{lower, upper}
	} else {
		e.Warnf("has no range, as its lower limit is %g and its upper %g, so it moves freely", lower, upper)
	}
	return []blueprint.Joint{j}
}

// addDrive gives a joint of one axis a torque actuator of its own name, unless it mimics another.
func (r *reader) addDrive(e *markup.Element) {
	j := r.Joint(e.Text("name"))
	if j == nil || j.Kind == blueprint.Free || j.Kind == blueprint.Ball {
		return
	}
	mimic, mimics := e.First("mimic")
	if !mimics {
		drive := blueprint.Actuator{Name: j.Name, Gears: []blueprint.Gear{{Joint: j.Name, Ratio: 1}}, Gain: 1}
		if j.Effort > 0 {
			drive.ControlRange = &[2]float64{-j.Effort, j.Effort}
		}
		r.Actuators = append(r.Actuators, drive)
		return
	}
	if leader := r.Joint(mimic.Need("joint")); leader == nil || leader == j || leader.Kind == blueprint.Free || leader.Kind == blueprint.Ball {
		mimic.Refuse("joint", "the name of another revolute, continuous or prismatic joint")
	}
	r.Couplings = append(r.Couplings, blueprint.Coupling{Follower: j.Name, Leader: mimic.Text("joint"), Polynomial: [5]float64{mimic.Number("offset", 0), mimic.Number("multiplier", 1)}})
}
