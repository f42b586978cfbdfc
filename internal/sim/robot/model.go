// Package robot is the mechanics of a tree of links in joint coordinates: where the links are, and the terms of
//
//	M(q)·q̈ + bias(q, q̇) = τ + passive(q, q̇)
//
// The algorithms are those of Featherstone's "Rigid Body Dynamics Algorithms" (2008), with every spatial
// vector along the world's axes. Package rigid steps robots among other bodies.
package robot

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"github.com/zeebo/xxh3"

	"worldsim/internal/format/blueprint"
	"worldsim/internal/format/input"
	"worldsim/internal/num"
	"worldsim/internal/sim/collide"
)

// Unlimited stands for no bound.
const Unlimited = 1e30

// Weightless is the mass of a link that has none, kg.
const Weightless = 1e-12

// Model is a blueprint made ready to run. It never changes, so worlds share it.
type Model struct {
	Blueprint *blueprint.Robot
	Digest    uint64
	Bytes     int

	Links     []Link
	Joints    []Joint
	Dofs      []Dof
	Actuators []Actuator
	Couplings []Coupling
	Sensors   []blueprint.Sensor // where Link is the place of whatever it reads: a link, a dof or an actuator
	Rest      []float64          // the positions that the file draws it in
	Pairs     [][2]int32         // of links that may collide
	// Frequency, rad/s, is that of the stiffest joint's spring.
	Frequency float64

	moves   []move
	entries int // of the mass matrix
	shift   int // the place among the positions of the first free joint, or −1
}

// Link is one rigid part. Link 0 is the frame that the robot is mounted in.
type Link struct {
	*blueprint.Link
	Shape   collide.Shape // about its centre of mass
	Middle  num.Vec3      // that centre, or the shape's if it has no mass
	IsGhost bool          // nothing touches it
	// Dof is the last that moves it, or −1. Lump is the first of the links that are welded to it.
	Dof, Lump int32
	Weight    float64 // its mass, or Weightless
	LumpMass  float64

	offset     num.Pose
	isTurned   bool
	first, end int32 // its moves
	perKg      tensor
}

// Joint is where one is among the positions and the velocities.
type Joint struct {
	*blueprint.Joint
	Q, Dof int
}

// Dof is one velocity.
type Dof struct {
	*blueprint.Joint
	Link  int32
	Turns bool  // it does not slide
	Q     int32 // its position, or −1 for a ball's
	// Chain is the dofs that carry it, from the root, and then itself.
	Chain []int32
	// Inertia is what it has at Rest with all the others locked, and Least with them all free.
	Inertia, Least float64
	// Strength is the most that its actuators, or else its effort, can exert.
	Strength float64
	row      int32
}

// IsAxis reports whether the dof is a whole joint.
func (d *Dof) IsAxis() bool { return d.Kind == blueprint.Hinge || d.Kind == blueprint.Slide }

type moveKind uint8

const (
	hinge moveKind = iota
	slide
	shift // along the three axes of the frame
	swivel
)

// move is a joint, or half of a free one.
type move struct {
	*blueprint.Joint
	kind     moveKind
	isOffset bool // its anchor is not the link's origin
	q, dof   int32
	axis     num.Vec3
}

// Compile checks what a blueprint's tags cannot. It warns of each solid that it must leave out.
func Compile(b *blueprint.Robot, warnings *input.Warnings) (*Model, error) {
	text, err := json.Marshal(b)
	if err != nil {
		return nil, err
	}
	m := &Model{Blueprint: b, Digest: xxh3.Hash(text), Bytes: 2 * len(text), shift: -1}
	solids := 0
	for i := range b.Links {
		if solids += len(b.Links[i].Solids); solids > blueprint.MaxSolids {
			return nil, fmt.Errorf("it has over %d solids, which is the limit", blueprint.MaxSolids)
		}
		if err := m.addLink(&b.Links[i], warnings); err != nil {
			return nil, fmt.Errorf("%s %w", m.describe(i), err)
		}
	}
	for i := range m.Links {
		m.Links[m.Links[i].Lump].LumpMass += m.Links[i].Weight
	}
	if err := m.weighDofs(); err != nil {
		return nil, err
	}
	return m, m.connect()
}

func (m *Model) describe(link int) string {
	if l := &m.Blueprint.Links[link]; l.Name != "" {
		return fmt.Sprintf("the link %q", l.Name)
	}
	return fmt.Sprint("link ", link)
}

func unit(pose num.Pose) (num.Pose, error) {
	if pose.Rot.Len() < 1e-6 {
		return pose, fmt.Errorf("has a quat of length %g; it must be near 1", pose.Rot.Len())
	}
	return num.Pose{Pos: pose.Pos, Rot: pose.Rot.Unit()}, nil
}

func (m *Model) addLink(from *blueprint.Link, warnings *input.Warnings) (err error) {
	index := len(m.Links)
	l := Link{Link: from, Dof: -1, Lump: int32(index), Weight: max(from.Mass, Weightless), first: int32(len(m.moves))}
	switch {
	case index == 0 && len(from.Joints)+len(from.Solids) > 0:
		return fmt.Errorf("is the fixed frame, so it may have no joint and no solid")
	case index > 0 && from.Parent >= index:
		return fmt.Errorf("has the parent %d; it must be a link before it", from.Parent)
	case from.Name != "" && m.LinkNamed(from.Name) >= 0 && !from.Scenery:
		return fmt.Errorf("is named twice; each link must have its own name")
	case index > 0:
		if l.Dof = m.Links[from.Parent].Dof; len(from.Joints) == 0 && from.Parent > 0 {
			l.Lump = m.Links[from.Parent].Lump
		}
	}
	if l.offset, err = unit(from.Pose); err != nil {
		return err
	}
	for i := range from.Joints {
		if err := m.addJoint(&l, &from.Joints[i]); err != nil {
			return err
		}
	}
	l.end, l.isTurned, l.perKg = int32(len(m.moves)), l.offset.Rot != num.NoRotation(), tensorOf(from.Inertia, 1/l.Weight)
	if err := l.buildShape(func(text string) { warnings.Add(m.describe(index) + " " + text) }); err != nil {
		return err
	}
	if g := l.Shape.Geometry; g != nil {
		m.Bytes += g.Bytes()
	}
	m.Links = append(m.Links, l)
	return nil
}

func (m *Model) addJoint(l *Link, j *blueprint.Joint) error {
	axis, length := j.Axis.Direction(num.Vec3{})
	_, velocities := j.Sizes()
	switch name := input.Shorten(j.Name); {
	case j.Name != "" && m.JointNamed(j.Name) != nil:
		return fmt.Errorf("has the joint %q, whose name is taken; each must have its own", name)
	case length < 1e-9 || j.Range != nil && j.Range[0] >= j.Range[1]:
		return fmt.Errorf("has the joint %q, which needs an axis that is not zero, and a range that rises", name)
	case j.Kind == blueprint.Free && len(l.Joints) > 1:
		return fmt.Errorf("has the free joint %q beside others; it must be alone", name)
	case len(m.Dofs)+velocities > blueprint.MaxDofs:
		return fmt.Errorf("has the joint %q, which is beyond the limit of %d degrees of freedom", name, blueprint.MaxDofs)
	}
	m.Joints = append(m.Joints, Joint{j, len(m.Rest), len(m.Dofs)})
	add := func(kind moveKind, dofs int, rest ...float64) {
		m.moves = append(m.moves, move{j, kind, j.Pos != num.Vec3{} && j.Kind != blueprint.Free, int32(len(m.Rest)), int32(len(m.Dofs)), axis})
		for k := range dofs {
			d := Dof{Joint: j, Link: int32(len(m.Links)), Turns: kind == hinge || kind == swivel, Q: int32(len(m.Rest) + k), row: int32(m.entries)}
			if kind == swivel {
				d.Q = -1
			}
			if l.Dof >= 0 {
				d.Chain = slices.Clone(m.Dofs[l.Dof].Chain)
			}
			l.Dof = int32(len(m.Dofs))
			d.Chain = append(d.Chain, l.Dof)
			m.Dofs, m.entries = append(m.Dofs, d), m.entries+len(d.Chain)
		}
		m.Rest = append(m.Rest, rest...)
	}
	switch p := l.offset; j.Kind {
	case blueprint.Hinge:
		add(hinge, 1, j.Ref)
	case blueprint.Slide:
		add(slide, 1, j.Ref)
	case blueprint.Ball:
		add(swivel, 3, 1, 0, 0, 0)
	default: // its positions are the link's whole pose
		if l.offset = num.Unmoved(); m.shift < 0 {
			m.shift = len(m.Rest)
		}
		add(shift, 3, p.Pos.X, p.Pos.Y, p.Pos.Z)
		add(swivel, 3, p.Rot.W, p.Rot.X, p.Rot.Y, p.Rot.Z)
	}
	return nil
}

// weighDofs refuses a joint that could move with no effort.
func (m *Model) weighDofs() error {
	var motion Motion
	motion.Reset(m)
	motion.Place(num.Unmoved(), m.Rest)
	motion.Weigh(make([]float64, len(m.Dofs)), num.Vec3{})
	for i := range m.Dofs {
		m.Dofs[i].Inertia = motion.Entry(i, i)
	}
	if idle := motion.Factor(nil); idle >= 0 {
		d := &m.Dofs[idle]
		return fmt.Errorf("%s has an impossible inertia: the joint %q can move, alone or with others, without moving any mass", m.describe(int(d.Link)), input.Shorten(d.Name))
	}
	for i := range m.Dofs {
		d, softness := &m.Dofs[i], 0.0
		row := make([]float64, len(d.Chain))
		row[len(row)-1] = 1
		motion.WhitenChain(d.Chain, row)
		for _, y := range row {
			softness += float64(y * y)
		}
		d.Least = 1 / softness
		m.Frequency = max(m.Frequency, math.Sqrt(d.Stiffness*softness))
	}
	return nil
}

// LinkNamed returns the place of a link, or −1.
func (m *Model) LinkNamed(name string) int {
	return slices.IndexFunc(m.Links, func(l Link) bool { return l.Name == name && name != "" })
}

// JointNamed returns a joint, or nil.
func (m *Model) JointNamed(name string) *Joint {
	if i := slices.IndexFunc(m.Joints, func(j Joint) bool { return j.Name == name && name != "" }); i >= 0 {
		return &m.Joints[i]
	}
	return nil
}

// ActuatorNamed returns the place of an actuator, or −1.
func (m *Model) ActuatorNamed(name string) int {
	return slices.IndexFunc(m.Actuators, func(a Actuator) bool { return a.Name == name && name != "" })
}

// LinkNames leaves out those that have none, as JointNames and ActuatorNames do.
func (m *Model) LinkNames() []string { return namesOf(m.Links, func(l Link) string { return l.Name }) }

// JointNames returns them in order.
func (m *Model) JointNames() []string {
	return namesOf(m.Joints, func(j Joint) string { return j.Name })
}

// ActuatorNames returns them in order.
func (m *Model) ActuatorNames() []string {
	return namesOf(m.Actuators, func(a Actuator) string { return a.Name })
}

func namesOf[T any](items []T, name func(T) string) (names []string) {
	for _, item := range items {
		if name(item) != "" {
			names = append(names, name(item))
		}
	}
	return names
}
