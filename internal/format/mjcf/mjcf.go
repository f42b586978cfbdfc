// Package mjcf reads MuJoCo's model format, as its XML reference describes it.
package mjcf

import (
	"math"
	"path"
	"slices"

	"worldsim/internal/format/blueprint"
	"worldsim/internal/format/input"
	"worldsim/internal/format/markup"
	"worldsim/internal/num"
)

const (
	turned = "pos quat axisangle euler xyaxes zaxis "
	driven = "class joint tendon site gear ctrlrange ctrllimited forcerange forcelimited "
	sensed = "cutoff site joint actuator objtype objname reftype refname"
)

var support = markup.Support{
	Attributes: map[string]string{
		"mujoco": "model", "default": "class", "option": "gravity timestep", "flag": "gravity", "material": "class rgba", "mesh": "class file scale vertex face inertia refpos refquat",
		"compiler": "angle eulerseq coordinate inertiafromgeom inertiagrouprange settotalmass boundmass boundinertia balanceinertia autolimits meshdir assetdir",
		"body":     turned + "childclass gravcomp", "frame": turned + "childclass", "inertial": turned + "mass diaginertia fullinertia", "site": turned + "class fromto",
		"joint": "class type pos axis ref range limited damping frictionloss stiffness springref armature actuatorfrcrange actuatorfrclimited joint coef joint1 joint2 polycoef active",
		"geom":  turned + "class type size fromto mesh mass density group contype conaffinity condim friction priority rgba material",
		"motor": driven, "position": driven + "kp kv dampratio inheritrange", "velocity": driven + "kv", "general": driven + "dyntype gaintype biastype gainprm biasprm",
		"exclude": "body1 body2", "key": "qpos qvel ctrl", "fixed": "class", "equality": "active",
		"jointpos": sensed, "jointvel": sensed, "actuatorfrc": sensed, "accelerometer": sensed, "gyro": sensed, "velocimeter": sensed,
		"touch": sensed, "rangefinder": sensed, "framepos": sensed, "framequat": sensed,
	},
	Harmless: "light camera texture visual statistic size custom skin group rgba material type user time texturedir strippath discardvisual fusestatic align " +
		"integrator solver iterations ls_iterations noslip_iterations tolerance cone jacobian impratio margin gap solmix solref solimp solreflimit solimplimit " +
		"solreffriction solimpfriction reflectance shininess specular emission metallic roughness texrepeat texuniform layer content_type maxhullvert smoothnormal",
}

type reader struct {
	blueprint.Robot
	log      *markup.Log
	root     *markup.Element
	meshes   blueprint.Meshes
	compiler *markup.Element
	radians  float64                      // in the file's unit of angle
	classes  map[string][]*markup.Element // what each default class holds, and then what its ancestors do
	assets   map[[2]string]*markup.Element
	sites    map[string]blueprint.Sensor // only their frames
	surfaces map[*markup.Element]*blueprint.Mesh

	toldOfRolling bool
	lostMesh      string // why the last one was left out, for an error that this may cause
}

// Read returns the robot of a <mujoco> element. The log has any error.
func Read(root *markup.Element, log *markup.Log, files blueprint.Files) *blueprint.Robot {
	r := &reader{
		log: log, root: root, meshes: blueprint.Meshes{Files: files}, radians: math.Pi / 180,
		classes: map[string][]*markup.Element{}, assets: map[[2]string]*markup.Element{}, sites: map[string]blueprint.Sensor{},
		surfaces: map[*markup.Element]*blueprint.Mesh{},
	}
	r.include(root, map[*byte]bool{}, "", 0)
	r.readSettings()
	for _, main := range root.All("default") {
		r.readClass(main, "main", r.classes["main"])
	}
	for _, asset := range r.within("asset", "mesh", "material") {
		r.assets[[2]string{asset.Name, assetName(r.classed(asset, ""))}] = asset
	}
	r.readBodies()
	if log.Err != nil {
		return nil
	}
	r.readActuators()
	r.readConstraints()
	r.readSensors()
	r.readKeyframes()
	root.WarnOfTheRest(support)
	return &r.Robot
}

// include puts the contents of other files in place of the elements that name them. As in MuJoCo, each may be named once.
func (r *reader) include(e *markup.Element, seen map[*byte]bool, folder string, depth int) {
	var children []*markup.Element
	for _, child := range e.Children {
		if depth > markup.MaxDepth {
			child.Failf("is nested more than %d deep, which is the limit", markup.MaxDepth)
		}
		if r.log.Err != nil {
			return
		}
		if child.Name != "include" {
			r.include(child, seen, folder, depth+1)
			children = append(children, child)
			continue
		}
		name := child.Need("file")
		text := r.meshes.Files(name)
		if text == nil {
			name = path.Join(folder, name)
			text = r.meshes.Files(name)
		}
		if text == nil {
			child.Failf("names %q, which was not among the files", input.Shorten(child.Text("file")))
		} else if len(text) == 0 {
			child.Failf("names %q, which is empty", input.Shorten(name))
		} else if seen[&text[0]] {
			child.Failf("names %q again; a file may be included once, so that it cannot expand without bound", input.Shorten(name))
		} else if included := r.log.Parse(name, text); included != nil {
			seen[&text[0]] = true
			r.include(included, seen, path.Dir(name), depth+1)
			children = append(children, included.Children...)
		}
	}
	e.Children = children
}

// within returns the children, of some names, of every section of a name.
func (r *reader) within(section string, names ...string) (found []*markup.Element) {
	for _, each := range r.root.All(section) {
		found = append(found, each.All(names...)...)
	}
	return found
}

// merged returns all the sections of a name as one, in which the last has the say.
func (r *reader) merged(section string) *markup.Element {
	all := r.root.All(section)
	if slices.Reverse(all); len(all) == 0 {
		return r.root.Child(section)
	}
	all[0].Defaults = all[1:]
	return all[0]
}

func (r *reader) readSettings() {
	option := r.merged("option")
	r.compiler, r.Name, r.SelfCollision = r.merged("compiler"), r.root.Text("model"), true
	r.Gravity, r.Timestep = new(option.Vector("gravity", num.V(0, 0, -9.81))), option.Size("timestep", 0.002)
	for _, flag := range r.within("option", "flag") {
		if flag.Choice("gravity", "enable", "disable") == "disable" {
			r.Gravity = &num.Vec3{}
		}
	}
	if r.compiler.Choice("angle", "degree", "radian") == "radian" {
		r.radians = 1
	}
	r.compiler.Choice("coordinate", "local")
}

var actuatorTags = []string{"motor", "position", "velocity", "general"}

func (r *reader) readClass(e *markup.Element, name string, inherited []*markup.Element) {
	const mostDefaults = 256
	own := e.All(append([]string{"joint", "geom", "site", "mesh", "material", "equality"}, actuatorTags...)...)
	slices.Reverse(own)
	all := append(own, inherited...)
	if len(all) > mostDefaults {
		e.Failf("has %d elements with those that it inherits; the limit is %d", len(all), mostDefaults)
		return
	}
	if r.classes[name] = all; name == "main" && e.Has("class") {
		r.classes[e.Text("class")] = all
	}
	for _, child := range e.All("default") {
		r.readClass(child, child.Need("class"), all)
	}
}

// classed gives an element the defaults of its class, or else of the one that it inherits.
func (r *reader) classed(e *markup.Element, inherited string, tags ...string) *markup.Element {
	class := "main"
	if e.Has("class") {
		class = e.Text("class")
	} else if inherited != "" {
		class = inherited
	}
	defaults, exists := r.classes[class]
	if !exists && class != "main" {
		e.Failf("is of the class %q, which no <default> has", input.Shorten(class))
	}
	if len(tags) == 0 {
		tags = []string{e.Name}
	}
	e.Defaults = slices.DeleteFunc(slices.Clone(defaults), func(d *markup.Element) bool { return !slices.Contains(tags, d.Name) })
	return e
}

// limits returns a range, unless it is absent or switched off.
func (r *reader) limits(e *markup.Element, name, flag string, unit float64) *[2]float64 {
	bounds, choice := e.Numbers(name, 2, 0, 0), e.Choice(flag, "auto", "true", "false")
	switch {
	case choice == "false" || choice == "auto" && bounds[0] == 0 && bounds[1] == 0:
		return nil
	case bounds[0] >= bounds[1]:
		e.Failf("has %s=%q; the first must be below the second, or %s must be false", name, input.Shorten(e.Text(name)), flag)
	}
	return &[2]float64{float64(bounds[0] * unit), float64(bounds[1] * unit)}
}
