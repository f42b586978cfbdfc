// Package blueprint is a robot as a file describes it, in terms that are neither URDF's nor MJCF's. It is
// what worlds store, so that they outlive any change to the importers. Units are SI, and z is up.
package blueprint

import (
	"worldsim/internal/format/markup"
	"worldsim/internal/num"
)

// The most that one robot may have.
const (
	MaxLinks  = 512
	MaxDofs   = 256
	MaxSolids = 4096
)

// Robot is some trees of links. Link 0 is the frame that they all stand in.
type Robot struct {
	Name      string     `json:"name,omitempty" range:"[0, 256]"`
	Gravity   *num.Vec3  `json:"gravity,omitempty" limit:"1e6" doc:"That the file expects, m/s². A world's own is what acts"`
	Timestep  float64    `json:"timestep,omitempty" range:"[0, 1e3]" doc:"Likewise, s"`
	Links     []Link     `json:"links" required:"true" range:"[2, 512]" doc:"Each after its parent. The first is the fixed frame"`
	Actuators []Actuator `json:"actuators,omitempty" range:"[0, 512]"`
	Couplings []Coupling `json:"couplings,omitempty" range:"[0, 256]"`
	Sensors   []Sensor   `json:"sensors,omitempty" range:"[0, 512]"`
	Keyframes []Keyframe `json:"keyframes,omitempty" range:"[0, 256]"`
	Apart     [][2]int   `json:"apart,omitempty" range:"[0, 16384]" doc:"Pairs of links that never collide"`
	// SelfCollision never covers a link and its parent.
	SelfCollision bool `json:"self_collision,omitempty"`
}

// Link is one rigid part.
type Link struct {
	Name   string `json:"name,omitempty" range:"[0, 200]"`
	Parent int    `json:"parent,omitempty"`
	num.Pose
	Joints  []Joint    `json:"joints,omitempty" range:"[0, 6]" doc:"That move it from that pose in its parent, in order"`
	Mass    float64    `json:"mass,omitempty" range:"[0, 1e15]" doc:"kg"`
	Centre  num.Vec3   `json:"center,omitzero" limit:"1e5" doc:"Of mass, m"`
	Inertia [6]float64 `json:"inertia,omitzero" limit:"1e25" doc:"xx, yy, zz, xy, xz and yz about the centre, kg·m²"`
	Lift    float64    `json:"lift,omitempty" limit:"1e3" doc:"The share of its weight that is cancelled"`

	Solids   []Solid   `json:"solids,omitempty" range:"[0, 256]"`
	Ghost    bool      `json:"ghost,omitempty" doc:"Its solids are only to be seen"`
	Scenery  bool      `json:"scenery,omitempty" doc:"It is a geom of MJCF's worldbody"`
	Colour   *num.Vec3 `json:"color,omitempty" range:"[0, 1]"`
	Friction *float64  `json:"friction,omitempty" range:"[0, 1e3]" doc:"The world's if absent. Two links of one robot have the larger"`
	Slippery bool      `json:"slippery,omitempty" doc:"Two such links of one robot have no friction"`
	Priority float64   `json:"priority,omitempty" doc:"Of two links of one robot, a higher one's friction is used"`
	Kinds    uint64    `json:"kinds" default:"1" doc:"Two links of one robot collide if either's kinds share a bit with the other's affinity"`
	Affinity uint64    `json:"affinity" default:"1"`

	Source *markup.Element `json:"-"`
}

// The kinds of joint.
const (
	Hinge = "hinge"
	Slide = "slide"
	Ball  = "ball" // w x y z; its velocity is in the link's frame
	Free  = "free" // x y z in the parent, and then a ball's
)

// Joint is some freedom of a link. Its forces are torques where its position is an angle.
type Joint struct {
	Name      string      `json:"name,omitempty" range:"[0, 200]"`
	Kind      string      `json:"kind" required:"true" enum:"hinge slide ball free"`
	Pos       num.Vec3    `json:"pos,omitzero" limit:"1e5" doc:"m"`
	Axis      num.Vec3    `json:"axis" default:"[0,0,1]" limit:"1e6"`
	Ref       float64     `json:"ref,omitempty" limit:"1e6" doc:"The position at which it has not moved the link"`
	Range     *[2]float64 `json:"range,omitempty" limit:"1e30" doc:"Of a ball, the second is the largest angle"`
	Damping   float64     `json:"damping,omitempty" range:"[0, 1e15]"`
	Friction  float64     `json:"friction,omitempty" range:"[0, 1e15]" doc:"Dry"`
	Stiffness float64     `json:"stiffness,omitempty" range:"[0, 1e15]"`
	Rest      float64     `json:"rest,omitempty" limit:"1e6" doc:"Where its spring is slack"`
	Armature  float64     `json:"armature,omitempty" range:"[0, 1e15]" doc:"The inertia of its drive"`
	Effort    float64     `json:"effort,omitempty" range:"[0, 1e30]" doc:"The most that its motor exerts; 0 is no limit"`
	Speed     float64     `json:"speed,omitempty" range:"[0, 1e30]" doc:"The fastest that its motor drives it; 0 is no limit"`

	Source *markup.Element `json:"-"`
}

// Sizes returns how many positions and velocities the joint has.
func (j *Joint) Sizes() (positions, velocities int) {
	switch j.Kind {
	case Free:
		return 7, 6
	case Ball:
		return 4, 3
	}
	return 1, 1
}

// The kinds of solid. Those that are long lie along z.
const (
	Sphere   = "sphere"
	Capsule  = "capsule"
	Cylinder = "cylinder"
	Box      = "box"
	Hull     = "hull"
	Plane    = "plane" // all that is under z = 0
)

// Solid is a convex shape in a link.
type Solid struct {
	Kind string `json:"kind" required:"true" enum:"sphere capsule cylinder box hull plane"`
	num.Pose
	Size   num.Vec3   `json:"size,omitzero" range:"[0, 1e4]" doc:"Half extents, or a radius and half a length, m"`
	Points []num.Vec3 `json:"points,omitempty" range:"[0, 256]" doc:"Of a hull, m"`
}

// Actuator exerts gain·control + bias·[1, length, rate], where its length is the sum of gear·position over its gears.
type Actuator struct {
	Name         string      `json:"name,omitempty" range:"[0, 200]"`
	Gears        []Gear      `json:"gears,omitempty" range:"[0, 64]"`
	Thrust       *Thrust     `json:"thrust,omitempty"`
	Gain         float64     `json:"gain" limit:"1e15"`
	Bias         [3]float64  `json:"bias,omitzero" limit:"1e15"`
	DampingRatio float64     `json:"damping_ratio,omitempty" range:"[0, 1e3]" doc:"Sets the last of bias"`
	ControlRange *[2]float64 `json:"control_range,omitempty" limit:"1e30"`
	ForceRange   *[2]float64 `json:"force_range,omitempty" limit:"1e30"`
}

// Gear ties an actuator to one velocity of a joint.
type Gear struct {
	Joint string  `json:"joint" required:"true"`
	Axis  int     `json:"axis,omitempty" range:"[0, 5]" doc:"Which of a ball's or a free joint's"`
	Ratio float64 `json:"ratio" default:"1" limit:"1e9"`
}

// Thrust is what a unit of an actuator's force does to a link, in its frame and about its origin.
type Thrust struct {
	Link   int      `json:"link" required:"true"`
	Force  num.Vec3 `json:"force" limit:"1e9"`
	Torque num.Vec3 `json:"torque" limit:"1e15"`
}

// Coupling holds a joint at a polynomial of another. Both count from their refs.
type Coupling struct {
	Follower   string     `json:"follower" required:"true"`
	Leader     string     `json:"leader,omitempty"`
	Polynomial [5]float64 `json:"polynomial" limit:"1e9" doc:"The constant comes first"`
}

// SensorSizes is how many numbers each kind gives.
var SensorSizes = map[string]int{
	"joint_position": 1, "joint_velocity": 1, "actuator_force": 1, "contact": 1, "range": 1,
	"accelerometer": 3, "gyro": 3, "velocimeter": 3, "position": 3, "orientation": 4, "imu": 10,
}

// Sensor reads a joint, an actuator, or a frame in a link.
type Sensor struct {
	Name string `json:"name,omitempty" range:"[0, 200]"`
	Kind string `json:"kind" required:"true" enum:"imu contact range accelerometer gyro velocimeter position orientation joint_position joint_velocity actuator_force"`
	Of   string `json:"of,omitempty" range:"[0, 200]" doc:"The name of the link, joint or actuator"`
	Link int    `json:"link,omitempty" doc:"The place of a link that has no name"`
	num.Pose
	Cutoff float64 `json:"cutoff,omitempty" range:"[0, 1e30]" doc:"The largest reading; 0 is no limit"`
}

// Keyframe is a state that has a name.
type Keyframe struct {
	Name     string    `json:"name" range:"[0, 200]"`
	QPos     []float64 `json:"qpos,omitempty" range:"[0, 512]"`
	QVel     []float64 `json:"qvel,omitempty" range:"[0, 256]"`
	Controls []float64 `json:"controls,omitempty" range:"[0, 512]"`
}

// NewLink returns an empty one.
func NewLink(source *markup.Element, parent int, pose num.Pose) Link {
	return Link{Name: source.Text("name"), Parent: parent, Pose: pose, Kinds: 1, Affinity: 1, Source: source}
}

// Add appends a link, and returns its place.
func (r *Robot) Add(link Link) int {
	if r.Links = append(r.Links, link); len(r.Links) > MaxLinks {
		link.Source.Failf("is beyond the limit of %d links", MaxLinks)
	}
	return len(r.Links) - 1
}

// Joint returns the one of a name, or nil.
func (r *Robot) Joint(name string) *Joint {
	for i := range r.Links {
		for j := range r.Links[i].Joints {
			if joint := &r.Links[i].Joints[j]; joint.Name == name && name != "" {
				return joint
			}
		}
	}
	return nil
}

// ColourOf returns an element's rgba, without the opacity.
func ColourOf(e *markup.Element) *num.Vec3 {
	rgba := e.Numbers("rgba", 3, 0.5, 0.5, 0.5, 1)
	colour := num.V(rgba[0], rgba[1], rgba[2])
	if !colour.Within(1) { // some files count to 255
		colour = colour.Scale(1.0 / 255)
	}
	return new(colour.Max(num.Vec3{}).Min(num.Splat(1)))
}
