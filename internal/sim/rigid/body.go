// Package rigid moves solid bodies that collide.
//
// A step finds contacts once and then takes substeps. Each substep resolves impacts at their own
// instant, solves the joints and contacts as soft constraints, moves the bodies, and solves again to remove
// the speed that pushing bodies apart added. The scheme follows Erin Catto's "Solver2D" (2024),
// with exact free flight, timed impacts, and a stiffness that follows the load.
package rigid

import (
	"fmt"
	"math"
	"slices"

	"worldsim/internal/num"
	"worldsim/internal/sim/collide"
	"worldsim/internal/sim/state"
)

// Motion is what moves a body. The numbers are stored in snapshots.
type Motion uint8

// The kinds of motion.
const (
	Dynamic   Motion = iota // forces and contacts
	Static                  // nothing
	Kinematic               // its own velocity, whatever is in the way
)

// Groups is how many collision groups there are.
const Groups = 32

// Unset is the friction or restitution of a body that takes the world's.
const Unset = -1

// Body is one rigid body. Its origin is its centre of mass.
type Body struct {
	ID          uint64   `col:"id"`
	Pos         num.Vec3 `col:"px py pz" required:"true"`      // m
	Vel         num.Vec3 `col:"vx vy vz" required:"true"`      // m/s
	Rot         num.Quat `col:"qx qy qz qw" default:"0 0 0 1"` // body to world
	Spin        num.Vec3 `col:"wx wy wz"`                      // rad/s, world frame
	Mass        float64  `col:"m" required:"true"`             // kg
	Temperature float64  `col:"temperature" default:"293.15"`  // K
	Friction    float64  `col:"friction" default:"-1"`         // or Unset
	Restitution float64  `col:"restitution" default:"-1"`      // or Unset
	Still       float64  `col:"still_time"`                    // s spent nearly at rest
	Island      int32    `col:"sleep_island"`                  // 0 if awake; shared by bodies that wake together
	Material    uint8    `col:"mat_id" required:"true"`
	Motion      Motion   `col:"motion"`
	Group       uint8    `col:"group"`
	Ignores     uint64   `col:"ignores"` // bit k is set if it passes through the bodies of group k
	Ghost       bool     `col:"ghost"`   // nothing touches it
	Robot       int32    `col:"robot"`   // 1 more than the index of the one that it is a link of, or 0
	Link        int32    `col:"link"`
	Shape       collide.Shape
}

// Jointed reports whether a robot's joints move the body.
func (b *Body) Jointed() bool { return b.Robot != 0 && b.Motion == Dynamic }

// Solid is Placed for all that touches the body. A ghost's is a speck that is out of reach.
func (b *Body) Solid() collide.Placed {
	if b.Ghost {
		return collide.Placed{Shape: collide.Sphere(1e-9), Pos: num.Splat(-1e12), Rot: num.NoRotation().Mat()}
	}
	return b.Placed()
}

// Placed returns the body's shape where the body is.
func (b *Body) Placed() collide.Placed {
	return collide.Placed{Shape: b.Shape, Pos: b.Pos, Rot: b.Rot.Mat()}
}

// SpinMomentum returns the angular momentum about the body's own centre, kg·m²/s.
func (b *Body) SpinMomentum() num.Vec3 {
	axes := b.inertiaAxes()
	return axes.Apply(axes.Unapply(b.Spin).Mul(b.Shape.Inertia(b.Mass)))
}

// inertiaAxes returns the principal axes in the world frame.
func (b *Body) inertiaAxes() num.Mat3 {
	rot := b.Rot.Mat()
	if own := b.Shape.InertiaAxes(); own != nil {
		return num.Mat3{rot.Apply(own[0]), rot.Apply(own[1]), rot.Apply(own[2])}
	}
	return rot
}

// Strike gives a dynamic body an impulse through its centre, N·s, and an angular one, N·m·s.
func (s *System) Strike(body int, impulse, angularImpulse num.Vec3) {
	b := &s.Bodies[body]
	if b.Jointed() {
		s.strikeLink(b, impulse, angularImpulse)
		return
	}
	b.Vel, b.Spin = b.Vel.AddScaled(impulse, 1/b.Mass), b.Spin.Add(b.SpinFrom(angularImpulse))
	s.wake(body)
}

// SpinFrom returns the spin that an angular impulse adds, rad/s.
func (b *Body) SpinFrom(angularImpulse num.Vec3) num.Vec3 {
	inertia := b.Inertia()
	return inertia.SpinFrom(angularImpulse)
}

// Inertia is a body's in the world frame. It holds until the body turns.
type Inertia struct {
	axes    num.Mat3
	moments num.Vec3 // kg·m²
}

// Inertia serves a caller with many impulses for one body.
func (b *Body) Inertia() Inertia { return Inertia{b.inertiaAxes(), b.Shape.Inertia(b.Mass)} }

// SpinFrom returns the spin that an angular impulse adds, rad/s.
func (i *Inertia) SpinFrom(angularImpulse num.Vec3) num.Vec3 {
	return i.axes.Apply(i.axes.Unapply(angularImpulse).Div(i.moments))
}

// awake reports whether the solver moves the body by itself.
func (b *Body) awake() bool { return b.Motion == Dynamic && b.Island == 0 && b.Robot == 0 }

// moving reports whether the body may change place in this step.
func (b *Body) moving() bool {
	return b.Motion == Dynamic && b.Island == 0 || b.Motion == Kinematic && (b.Vel != num.Vec3{} || b.Spin != num.Vec3{})
}

// Force is a push that lasts a number of ticks.
type Force struct {
	Body      int32    `col:"body"`
	Force     num.Vec3 `col:"fx fy fz"` // N
	Remaining uint64   `col:"remaining"`
	Torque    num.Vec3 `col:"tx ty tz"` // N·m
	Arm       num.Vec3 `col:"rx ry rz"` // m, from the centre to where it acts, in the body's frame
}

// load is what one contact point carried at the end of the last step. The next step starts from it.
type load struct {
	Other    int32    `col:"other"` // a body of lower index, or a wall: see wallIndex
	Body     int32    `col:"body"`
	Arm      num.Vec3 `col:"rx ry rz"`  // m, from Body's centre to the point
	Normal   num.Vec3 `col:"nx ny nz"`  // towards Body
	Push     float64  `col:"push"`      // N
	Grip     num.Vec3 `col:"fx fy fz"`  // N of friction, on Body
	MeanPush float64  `col:"mean_push"` // N over the step, for reports
}

func (l *load) pair() collide.Pair { return collide.PairOf(l.Other, l.Body) }

// demand is the contact frequency, rad/s, that recent loads have called for.
type demand struct {
	Frequency float64 `col:"frequency"`
}

var (
	bodySchema   = state.Declare[Body]("rigid")
	forceSchema  = state.Declare[Force]("active_forces")
	loadSchema   = state.Declare[load]("rigid.contacts")
	jointSchema  = state.Declare[Joint]("rigid.joints")
	demandSchema = state.Declare[demand]("rigid.stiffness")
)

// Settings is what a world's config says about its bodies.
type Settings struct {
	Gravity     num.Vec3 // m/s²
	Walls       *num.Box // the container, or nil
	Friction    float64  // of the walls, and of bodies that set none
	Restitution float64  // likewise
	Substeps    int      // the fewest in a step
	Sleep       bool
	Tracked     bool // the bodies' places and velocities are read between substeps
}

// System is the bodies of one world. The zero value is empty and ready.
type System struct {
	Bodies []Body
	Forces []Force
	Joints []Joint
	loads  []load   // sorted by pair
	demand []demand // at most one row

	// Each robot has a run of each of the other three, in order.
	Robots    []Robot
	positions []float64
	dofs      []Dof
	controls  []Control

	solver *solver // scratch: rebuilt by Begin from the rows above
}

// BodyTable returns the bodies as columns.
func (s *System) BodyTable() state.Table { return bodySchema.Bind(&s.Bodies) }

// AppendTables appends everything that the next tick reads.
func (s *System) AppendTables(tables []state.Table) []state.Table {
	tables = append(tables, s.BodyTable(), forceSchema.Bind(&s.Forces), loadSchema.Bind(&s.loads), demandSchema.Bind(&s.demand), jointSchema.Bind(&s.Joints))
	return append(tables, robotSchema.Bind(&s.Robots), positionSchema.Bind(&s.positions), dofSchema.Bind(&s.dofs), controlSchema.Bind(&s.controls))
}

// Remove deletes a body with its forces and joints, and moves the last body into its place.
func (s *System) Remove(index int) {
	gone, last := int32(index), int32(len(s.Bodies)-1)
	s.Bodies[gone] = s.Bodies[last]
	s.Bodies = s.Bodies[:last]
	s.Forces = slices.DeleteFunc(s.Forces, func(f Force) bool { return f.Body == gone })
	for i := range s.Forces {
		if s.Forces[i].Body == last {
			s.Forces[i].Body = gone
		}
	}
	s.Joints = slices.DeleteFunc(s.Joints, func(j Joint) bool { return j.Child == gone || j.Parent == gone })
	for i := range s.Joints {
		for _, end := range []*int32{&s.Joints[i].Child, &s.Joints[i].Parent} {
			if *end == last {
				*end = gone
			}
		}
	}
	s.forgetLoads(gone)
	s.forgetLoads(last)
	s.WakeAll()
}

// Disturb wakes whatever a change to this body's place or speed could affect.
func (s *System) Disturb(index int) {
	s.forgetLoads(int32(index))
	s.Nudge(index)
}

// Nudge is Disturb for a change that may come in every tick. The contacts keep their loads.
func (s *System) Nudge(index int) {
	if s.Bodies[index].Motion == Dynamic {
		s.wake(index)
	} else {
		s.WakeAll()
	}
}

// Supported reports of each body whether it sleeps or has a contact that bore a load, and reuses some memory.
func (s *System) Supported(supported []bool) []bool {
	supported = num.Resize(supported, len(s.Bodies))
	for i := range s.Bodies {
		supported[i] = s.Bodies[i].Island != 0
	}
	for i := range s.loads {
		if l := &s.loads[i]; l.Push > 0 {
			if supported[l.Body] = true; l.Other >= 0 {
				supported[l.Other] = true
			}
		}
	}
	return supported
}

func (s *System) forgetLoads(body int32) {
	s.loads = slices.DeleteFunc(s.loads, func(l load) bool { return l.Body == body || l.Other == body })
}

// AgeForces counts one tick off every force, and drops those that are spent.
func (s *System) AgeForces() {
	for i := range s.Forces {
		s.Forces[i].Remaining--
	}
	s.Forces = slices.DeleteFunc(s.Forces, func(f Force) bool { return f.Remaining == 0 })
}

// Check reports the first row that the solver could not step, in rows that came from outside.
func (s *System) Check() error {
	for i := range s.Bodies {
		if problem := s.Bodies[i].problem(); problem != "" {
			return fmt.Errorf("rigid: body %d: %s", i, problem)
		}
	}
	n := int32(len(s.Bodies))
	for i, f := range s.Forces {
		if f.Body < 0 || f.Body >= n || f.Remaining == 0 {
			return fmt.Errorf("active_forces[%d]: body %d with %d ticks remaining; it needs one of the %d bodies and at least 1 tick", i, f.Body, f.Remaining, n)
		}
	}
	for i := range s.loads {
		l := &s.loads[i]
		if l.Body < 0 || l.Body >= n || l.Other >= l.Body || l.Other < wallIndex(5) || l.Push < 0 || i > 0 && l.pair() < s.loads[i-1].pair() {
			return fmt.Errorf("rigid.contacts: row %d joins %d and %d with %g N; rows must be in order, between bodies that exist, and not pull", i, l.Other, l.Body, l.Push)
		}
	}
	for i := range s.Joints {
		j := &s.Joints[i]
		if problem := j.problem(n); problem != "" {
			return fmt.Errorf("rigid.joints: row %d: %s", i, problem)
		}
		if s.Bodies[j.Child].Jointed() || j.Parent >= 0 && s.Bodies[j.Parent].Jointed() {
			return fmt.Errorf("rigid.joints: row %d joins a moving link of a robot, which only its own joints may", i)
		}
	}
	if len(s.demand) > 1 {
		return fmt.Errorf("rigid.stiffness: has %d rows; at most 1 is allowed", len(s.demand))
	}
	return s.checkRobots()
}

func (b *Body) problem() string {
	switch {
	case !b.Shape.Valid():
		return fmt.Sprintf("shape %d with r = %g and size %v is not a solid", b.Shape.Kind, b.Shape.Bound, b.Shape.Size)
	case b.Mass < 1/farthest || b.Mass > farthest:
		return fmt.Sprintf("m is %g; it must be from %g to %g", b.Mass, 1/farthest, farthest)
	case math.Abs(b.Rot.Len()-1) > 1e-6:
		return fmt.Sprintf("the quaternion has length %g; it must be 1", b.Rot.Len())
	case b.Motion > Kinematic:
		return fmt.Sprintf("motion is %d; it must be 0, 1 or 2", b.Motion)
	case b.Friction < 0 && b.Friction != Unset || b.Restitution < 0 && b.Restitution != Unset || b.Restitution > 1:
		return fmt.Sprintf("friction is %g and restitution %g; each must be -1 or from 0, restitution up to 1", b.Friction, b.Restitution)
	case b.Temperature < -0.01 || b.Temperature > 1e100: // as for water, with room for rounding
		return fmt.Sprintf("temperature is %g; it must be from 0 to 1e100", b.Temperature)
	case b.Group >= Groups:
		return fmt.Sprintf("group is %d; it must be below %d", b.Group, Groups)
	case b.Island < 0:
		return fmt.Sprintf("sleep_island is %d; it must be 0 or more", b.Island)
	case !b.inRange():
		return fmt.Sprintf("a position or speed is beyond %g", farthest)
	}
	return ""
}

// farthest bounds positions and speeds, so that their squares and cubes stay finite.
const farthest = 1e30

func (b *Body) inRange() bool {
	return b.Pos.Within(farthest) && b.Vel.Within(farthest) && b.Spin.Within(farthest) && math.Abs(b.Rot.W) < 2
}
