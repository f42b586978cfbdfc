package robot

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"worldsim/internal/format/blueprint"
	"worldsim/internal/format/input"
	"worldsim/internal/num"
)

// Actuator exerts Gain·control + Bias·[1, length, rate], within Force.
type Actuator struct {
	Name           string
	Gears          []Gear
	Thrust         *blueprint.Thrust
	Gain           float64
	Bias           [3]float64
	Control, Force [2]float64
}

// Gear is what a unit of force along something does to one dof.
type Gear struct {
	Dof   int32
	Ratio float64
}

// IsServo reports whether its force depends on the joints' state.
func (a *Actuator) IsServo() bool { return a.Bias[1] != 0 || a.Bias[2] != 0 }

// Drive returns its force at no length and no rate, before Force bounds it.
func (a *Actuator) Drive(control float64) float64 {
	return float64(a.Gain*num.Clamp(control, a.Control[0], a.Control[1])) + a.Bias[0]
}

// Length returns the sum of its gears' positions.
func (m *Model) Length(gears []Gear, q []float64) (length float64) {
	for _, g := range gears {
		if at := m.Dofs[g.Dof].Q; at >= 0 {
			length += float64(g.Ratio * q[at])
		}
	}
	return length
}

// Coupling holds one dof at a polynomial of another, which may be −1.
type Coupling struct {
	Follower, Leader int32
	polynomial       [5]float64
}

// Follow returns where a coupling's follower should be, and how fast that changes with its leader.
func (m *Model) Follow(c *Coupling, q []float64) (position, slope float64) {
	x := 0.0
	if c.Leader >= 0 {
		x = q[m.Dofs[c.Leader].Q] - m.Dofs[c.Leader].Ref
	}
	for _, term := range slices.Backward(c.polynomial[:]) {
		position, slope = float64(position*x)+term, float64(slope*x)+position
	}
	return position + m.Dofs[c.Follower].Ref, slope
}

// Bounds returns a range, or else no bound either way.
func Bounds(given *[2]float64) [2]float64 {
	return *cmp.Or(given, &[2]float64{-Unlimited, Unlimited})
}

// connect resolves all that refers to links and joints.
func (m *Model) connect() error {
	b := m.Blueprint
	for i := range b.Actuators {
		if err := m.addActuator(&b.Actuators[i]); err != nil {
			return fmt.Errorf("actuator %d: %w", i, err)
		}
	}
	for i := range m.Dofs {
		d := &m.Dofs[i]
		d.Strength = min(cmp.Or(d.Strength, Unlimited), cmp.Or(d.Effort, Unlimited))
	}
	for i, c := range b.Couplings {
		follower, err := m.AxisNamed(c.Follower)
		leader := int32(-1)
		if err == nil && c.Leader != "" {
			leader, err = m.AxisNamed(c.Leader)
		}
		if err != nil || leader == follower {
			return fmt.Errorf("coupling %d: %w", i, cmp.Or(err, errors.New("a joint cannot follow itself")))
		}
		m.Couplings = append(m.Couplings, Coupling{follower, leader, c.Polynomial})
	}
	for _, s := range b.Sensors {
		if err := m.addSensor(s); err != nil {
			return fmt.Errorf("the sensor %q: %w", s.Name, err)
		}
	}
	for _, k := range b.Keyframes {
		for i, list := range [][]float64{k.QPos, k.QVel, k.Controls} {
			if n := [...]int{len(m.Rest), len(m.Dofs), len(m.Actuators)}[i]; len(list) != 0 && len(list) != n {
				return fmt.Errorf("the keyframe %q has a list of %d numbers where the robot has %d", k.Name, len(list), n)
			}
		}
	}
	return m.listPairs()
}

// AxisNamed returns the dof of a hinge or a slide.
func (m *Model) AxisNamed(name string) (int32, error) {
	switch j := m.JointNamed(name); {
	case j == nil:
		return 0, input.Unknown("joint", name, m.JointNames())
	case !m.Dofs[j.Dof].IsAxis():
		return 0, fmt.Errorf("%q is a %s joint; it must be a hinge or a slide", name, j.Kind)
	default:
		return int32(j.Dof), nil
	}
}

func (m *Model) addActuator(from *blueprint.Actuator) error {
	a := Actuator{from.Name, nil, from.Thrust, from.Gain, from.Bias, Bounds(from.ControlRange), Bounds(from.ForceRange)}
	switch {
	case a.Control[0] > a.Control[1] || a.Force[0] > a.Force[1]:
		return errors.New("each range must rise")
	case a.Thrust != nil && (a.Thrust.Link >= len(m.Links) || a.IsServo()):
		return fmt.Errorf("a thrust must be on one of the %d links, with no bias but a constant", len(m.Links))
	case m.ActuatorNamed(a.Name) >= 0:
		return fmt.Errorf("the name %q is taken", a.Name)
	}
	most, inertia := max(-a.Force[0], a.Force[1]), 0.0
	if !a.IsServo() {
		most = min(most, max(math.Abs(a.Drive(-Unlimited)), math.Abs(a.Drive(Unlimited))))
	}
	for _, g := range from.Gears {
		j := m.JointNamed(g.Joint)
		if j == nil {
			return input.Unknown("joint", g.Joint, m.JointNames())
		}
		if _, axes := j.Sizes(); g.Axis >= axes {
			return fmt.Errorf("the joint %q has %d axes, and no axis %d", g.Joint, axes, g.Axis)
		}
		if d := &m.Dofs[j.Dof+g.Axis]; g.Ratio != 0 {
			a.Gears, d.Strength = append(a.Gears, Gear{int32(j.Dof + g.Axis), g.Ratio}), d.Strength+float64(most*math.Abs(g.Ratio))
			inertia += d.Inertia / (g.Ratio * g.Ratio)
		}
	}
	if from.DampingRatio > 0 {
		a.Bias[2] = -2 * from.DampingRatio * math.Sqrt(math.Abs(a.Bias[1])*inertia)
	}
	if len(a.Gears) == 1 { // a joint's effort bounds its actuator too
		if g := a.Gears[0]; m.Dofs[g.Dof].Effort > 0 {
			effort := m.Dofs[g.Dof].Effort / math.Abs(g.Ratio)
			a.Force = [2]float64{num.Clamp(a.Force[0], -effort, effort), num.Clamp(a.Force[1], -effort, effort)}
		}
	}
	m.Actuators = append(m.Actuators, a)
	return nil
}

func (m *Model) addSensor(s blueprint.Sensor) (err error) {
	if s.Pose, err = unit(s.Pose); err != nil {
		return err
	}
	switch {
	case s.Name != "" && slices.ContainsFunc(m.Sensors, func(o blueprint.Sensor) bool { return o.Name == s.Name }):
		return errors.New("its name is taken; each must have its own")
	case strings.HasPrefix(s.Kind, "joint_"):
		var dof int32
		dof, err = m.AxisNamed(s.Of)
		s.Link = int(dof)
	case s.Kind == "actuator_force":
		if s.Link = m.ActuatorNamed(s.Of); s.Link < 0 {
			err = input.Unknown("actuator", s.Of, m.ActuatorNames())
		}
	case s.Of != "":
		if s.Link = m.LinkNamed(s.Of); s.Link < 0 {
			err = input.Unknown("link", s.Of, m.LinkNames())
		}
	case s.Link >= len(m.Links):
		err = fmt.Errorf("link is %d; it must be below %d", s.Link, len(m.Links))
	}
	m.Sensors = append(m.Sensors, s)
	return err
}

// listPairs leaves out links that are welded together, and those whose lumps a joint joins.
func (m *Model) listPairs() error {
	apart := map[[2]int]bool{}
	for _, pair := range m.Blueprint.Apart {
		if max(pair[0], pair[1]) >= len(m.Links) {
			return fmt.Errorf("apart has %v; each must be one of the %d links", pair, len(m.Links))
		}
		apart[[2]int{min(pair[0], pair[1]), max(pair[0], pair[1])}] = true
	}
	above := func(l *Link) int32 { return m.Links[m.Links[l.Lump].Parent].Lump }
	for j := range m.Links {
		for i := 1; i < j; i++ {
			a, b := &m.Links[i], &m.Links[j]
			isWanted := (m.Blueprint.SelfCollision || a.Scenery || b.Scenery) && (a.Kinds&b.Affinity != 0 || b.Kinds&a.Affinity != 0) && !apart[[2]int{i, j}]
			if isWanted && !a.IsGhost && !b.IsGhost && a.Dof != b.Dof && above(a) != b.Lump && above(b) != a.Lump {
				m.Pairs = append(m.Pairs, [2]int32{int32(i), int32(j)})
			}
		}
	}
	return nil
}

// Grip returns the friction between two links of the robot, as MuJoCo has it, unless the world's applies.
func (m *Model) Grip(i, j int32) (friction float64, isOwn bool) {
	a, b := &m.Links[i], &m.Links[j]
	if a.Priority > b.Priority {
		b = a
	} else if b.Priority > a.Priority {
		a = b
	}
	if a.Friction == nil || b.Friction == nil || a.Slippery && b.Slippery {
		return 0, a.Slippery && b.Slippery
	}
	return max(*a.Friction, *b.Friction), true
}
