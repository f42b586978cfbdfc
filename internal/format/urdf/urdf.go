// Package urdf reads ROS's Unified Robot Description Format.
package urdf

import (
	"maps"
	"slices"
	"strings"

	"worldsim/internal/format/blueprint"
	"worldsim/internal/format/input"
	"worldsim/internal/format/markup"
	"worldsim/internal/num"
)

var support = markup.Support{
	Attributes: map[string]string{
		"robot": "version", "joint": "type", "origin": "xyz rpy", "parent": "link", "child": "link", "axis": "xyz", "mass": "value",
		"inertia": "ixx iyy izz ixy ixz iyz", "limit": "lower upper effort velocity", "dynamics": "damping friction", "mimic": "joint multiplier offset",
		"box": "size", "sphere": "radius", "cylinder": "radius length", "capsule": "radius length", "mesh": "filename scale", "color": "rgba",
		"lateral_friction": "value", "compiler": "balanceinertia meshdir",
	},
	Harmless: "gazebo transmission ros2_control texture calibration safety_controller discardvisual strippath fusestatic",
}

type reader struct {
	blueprint.Robot
	meshes    blueprint.Meshes
	compiler  *markup.Element
	links     map[string]*markup.Element
	children  map[string][]*markup.Element // the joints of each parent
	materials map[string]*markup.Element
	fills     []blueprint.Matter // of each link's solids, at 1 kg/m³
	unseen    []string           // the meshes of visuals that were wanted and could not be had
}

// Read returns the robot of a <robot> element, with its root fixed. Its log has any error.
func Read(root *markup.Element, files blueprint.Files) *blueprint.Robot {
	r := &reader{meshes: blueprint.Meshes{Files: files}, compiler: root.Child("mujoco").Child("compiler")}
	r.Name, r.Links, r.fills = root.Text("name"), []blueprint.Link{blueprint.NewLink(root, 0, num.Unmoved())}, []blueprint.Matter{{}}
	r.Links[0].Name, r.links, r.materials = "", byName(root.All("link")), map[string]*markup.Element{}
	for _, material := range root.All("material") {
		r.materials[material.Text("name")] = material.Child("color")
	}
	joints := root.All("joint")
	byName(joints)
	if base := r.findRoot(root, joints); base != nil {
		r.addLink(base, 0, nil)
	}
	r.weighTheWeightless()
	for _, joint := range joints {
		r.addDrive(joint)
	}
	if len(r.unseen) > 0 {
		root.Warnf("has links with no collision shape, whose visual meshes are missing or neither STL nor OBJ: %s", strings.Join(r.unseen[:min(len(r.unseen), 16)], ", "))
	}
	root.WarnOfTheRest(support)
	return &r.Robot
}

func byName(elements []*markup.Element) map[string]*markup.Element {
	named := map[string]*markup.Element{}
	for _, e := range elements {
		if twin := named[e.Need("name")]; twin != nil {
			e.Failf("has the name of %s; each must have its own", twin)
		}
		named[e.Text("name")] = e
	}
	return named
}

func end(joint *markup.Element, which string) string { return joint.Child(which).Text("link") }

// findRoot returns the link that is no joint's child, or nil if the joints do not make one tree.
func (r *reader) findRoot(root *markup.Element, joints []*markup.Element) *markup.Element {
	r.children = map[string][]*markup.Element{}
	if len(r.links) == 0 || len(r.links) >= blueprint.MaxLinks {
		root.Failf("has %d links; it must have from 1 to %d", len(r.links), blueprint.MaxLinks-1)
		return nil
	}
	above := map[string]*markup.Element{}
	for _, joint := range joints {
		for _, which := range []string{"parent", "child"} {
			if name := end(joint, which); r.links[name] == nil {
				joint.Failf("has the %s %q, which is no link; the nearest is %q", which, input.Shorten(name), input.Nearest(name, slices.Sorted(maps.Keys(r.links))))
				return nil
			}
		}
		parent, child := end(joint, "parent"), end(joint, "child")
		closes := above[child] != nil || parent == child
		for at := above[parent]; at != nil && !closes; at = above[end(at, "parent")] {
			closes = end(at, "parent") == child
		}
		if closes {
			joint.Failf("closes a kinematic loop through the link %q; the joints must make a tree, where each link has one parent", input.Shorten(child))
			return nil
		}
		above[child], r.children[parent] = joint, append(r.children[parent], joint)
	}
	roots := slices.DeleteFunc(root.All("link"), func(link *markup.Element) bool { return above[link.Text("name")] != nil })
	if len(roots) > 1 {
		roots[1].Failf("is the child of no joint, and neither is %s; a robot has one root", roots[0])
	}
	return roots[0]
}

func originOf(e *markup.Element) num.Pose {
	origin := e.Child("origin")
	rpy := origin.Vector("rpy", num.Vec3{})
	rot := num.About(num.V(0, 0, 1), rpy.Z).Times(num.About(num.V(0, 1, 0), rpy.Y)).Times(num.About(num.V(1, 0, 0), rpy.X))
	return num.Pose{Pos: origin.Vector("xyz", num.Vec3{}), Rot: rot}
}

func (r *reader) addLink(e *markup.Element, parent int, joint *markup.Element) {
	link := blueprint.NewLink(e, parent, num.Unmoved())
	if joint != nil {
		link.Pose, link.Joints = originOf(joint), jointsOf(joint)
	}
	if inertial, has := e.First("inertial"); has {
		var tensor [6]float64
		for i, name := range strings.Fields("ixx iyy izz ixy ixz iyz") {
			tensor[i] = inertial.Child("inertia").Number(name, 0)
		}
		link.SetMatter(blueprint.MatterOf(inertial.Child("mass").Size("value", 0), num.Vec3{}, tensor).At(originOf(inertial)))
		link.CheckInertia(inertial.Child("inertia"), r.compiler.Flag("balanceinertia"))
	}
	if friction := e.Child("contact").Child("lateral_friction"); friction.Has("value") { // PyBullet's
		link.Friction = new(friction.Size("value", 0))
	}
	r.fills = append(r.fills, r.addSolids(&link, e))
	index := r.Add(link)
	for _, below := range r.children[link.Name] {
		r.addLink(r.links[end(below, "child")], index, below)
	}
}

// weighTheWeightless gives a mass to each link whose joint would have nothing to move.
func (r *reader) weighTheWeightless() {
	const density, speck = 1000, 0.006 // kg/m³; the radius of a ball of about a gram, m
	for _, i := range r.Weightless() {
		link, fill, basis := &r.Links[i], r.fills[i], "its shapes"
		if fill.Mass == 0 {
			fill, basis = blueprint.Primitive(blueprint.Sphere, num.Splat(speck)), "a speck"
		}
		link.SetMatter(fill.Times(density))
		link.Source.Warnf("moves, and neither it nor anything beyond it has mass, so it was given that of %s at %d kg/m³: %.3g kg", basis, density, link.Mass)
	}
}
