package mjcf

import (
	"cmp"
	"strings"

	"worldsim/internal/format/blueprint"
	"worldsim/internal/format/markup"
	"worldsim/internal/num"
)

func quatOf(e *markup.Element, name string) num.Quat {
	q := e.Numbers(name, 4, 1, 0, 0, 0)
	rot := num.Quat{X: q[1], Y: q[2], Z: q[3], W: q[0]}
	if rot.Len() < 1e-9 {
		e.Refuse(name, "a rotation, which is not all zeros")
		return num.NoRotation()
	}
	return rot.Unit()
}

// zAlong returns the least turn that takes z to a unit vector.
func zAlong(to num.Vec3) num.Quat {
	axis, sin := num.V(0, 0, 1).Cross(to).Direction(num.V(1, 0, 0))
	return num.About(axis, num.Atan2(sin, to.Z))
}

func (r *reader) poseOf(e *markup.Element) num.Pose {
	pose := num.Pose{Pos: e.Vector("pos", num.Vec3{}), Rot: num.NoRotation()}
	switch holder, form := e.Holder("axisangle", "euler", "xyaxes", "zaxis", "quat"); form {
	case "quat":
		pose.Rot = quatOf(holder, form)
	case "axisangle":
		v := holder.Numbers(form, 4, 0, 0, 1, 0)
		axis, _ := num.V(v[0], v[1], v[2]).Direction(num.V(0, 0, 1))
		pose.Rot = num.About(axis, v[3]*r.radians)
	case "euler":
		pose.Rot = r.eulerOf(holder.Vector(form, num.Vec3{}))
	case "xyaxes":
		v := holder.Numbers(form, 6, 1, 0, 0, 0, 1, 0)
		x, _ := num.V(v[0], v[1], v[2]).Direction(num.Vec3{})
		z, sine := x.Cross(num.V(v[3], v[4], v[5])).Direction(num.Vec3{})
		if pose.Rot = (&num.Mat3{x, z.Cross(x), z}).Quat(); sine < 1e-9 {
			holder.Refuse(form, "two directions that differ")
		}
	case "zaxis":
		pose.Rot = zAlong(holder.Direction(form, num.V(0, 0, 1)))
	}
	return pose
}

// eulerOf turns about axes that move with the frame, or for capital letters about fixed ones.
func (r *reader) eulerOf(angles num.Vec3) num.Quat {
	rot, order := num.NoRotation(), cmp.Or(r.compiler.Text("eulerseq"), "xyz")
	if len(order) != 3 || strings.Trim(order, "xyzXYZ") != "" {
		r.compiler.Refuse("eulerseq", "three of the letters x, y, z, X, Y and Z")
		return rot
	}
	for i, letter := range order {
		place := strings.IndexRune("xyzXYZ", letter)
		if turn := num.About(num.Along(place%3, 1), angles.At(i)*r.radians); place < 3 {
			rot = rot.Times(turn)
		} else {
			rot = turn.Times(rot)
		}
	}
	return rot
}

// scope is where an element stands: in a link, perhaps within <frame> elements.
type scope struct {
	link  int
	frame num.Pose
	class string
}

// contents is what a body has.
type contents struct {
	geoms  []geom
	bodies []func()
}

func (r *reader) readBodies() {
	var world contents
	r.Add(blueprint.NewLink(r.root, 0, num.Unmoved()))
	for _, e := range r.root.All("worldbody") {
		r.gather(e, scope{frame: num.Unmoved()}, &world)
	}
	for _, add := range world.bodies {
		add()
	}
	if len(r.Links[0].Joints) > 0 {
		r.Links[0].Joints[0].Source.Failf("is in the worldbody, which cannot move; it must be in a <body>")
	}
	r.scaleMass()
	for _, i := range r.Weightless() {
		r.Links[i].Source.Failf("has a joint, and neither it nor anything in it has mass; it needs an <inertial>, or a geom whose mesh is among the files%s", r.lostMesh)
	}
	for _, g := range world.geoms {
		scenery := blueprint.NewLink(g.Element, 0, g.solid.Pose)
		g.solid.Pose, scenery.Scenery = num.Unmoved(), true
		r.clothe(&scenery, []geom{g})
		r.Add(scenery)
	}
	if len(r.Links) == 1 {
		r.root.Failf("has no body and no geom; a <worldbody> must have some")
	}
}

func (r *reader) gather(e *markup.Element, at scope, into *contents) {
	for _, child := range e.All("body", "frame", "geom", "site", "joint", "freejoint") {
		if r.log.Err != nil {
			return
		}
		inner, link := at, &r.Links[at.link]
		switch inner.class = cmp.Or(child.Text("childclass"), at.class); child.Name {
		case "body":
			into.bodies = append(into.bodies, func() { r.addBody(child, inner) })
		case "frame":
			inner.frame = at.frame.Then(r.poseOf(child))
			r.gather(child, inner, into)
		case "geom":
			if g, exists := r.geomOf(r.classed(child, at.class), at.frame); exists {
				into.geoms = append(into.geoms, g)
			}
		case "site":
			pose, _ := r.spanOf(r.classed(child, at.class))
			r.sites[child.Text("name")] = blueprint.Sensor{Link: at.link, Pose: at.frame.Then(pose)}
		case "freejoint":
			link.Joints = append(link.Joints, blueprint.Joint{Name: child.Text("name"), Kind: blueprint.Free, Axis: num.V(0, 0, 1), Source: child})
		case "joint":
			link.Joints = append(link.Joints, r.jointOf(r.classed(child, at.class), at.frame))
		}
	}
}

func (r *reader) addBody(e *markup.Element, at scope) {
	var own contents
	index := r.Add(blueprint.NewLink(e, at.link, at.frame.Then(r.poseOf(e))))
	r.gather(e, scope{index, num.Unmoved(), at.class}, &own)
	link := &r.Links[index]
	link.Lift = e.Number("gravcomp", 0)
	r.clothe(link, own.geoms)
	r.weigh(link, e, own.geoms)
	for i := 0; i < len(own.bodies) && r.log.Err == nil; i++ {
		own.bodies[i]()
	}
}

func (r *reader) jointOf(e *markup.Element, frame num.Pose) blueprint.Joint {
	j := blueprint.Joint{
		Name: e.Text("name"), Kind: e.Choice("type", blueprint.Hinge, blueprint.Slide, blueprint.Ball, blueprint.Free), Source: e,
		Pos: frame.Apply(e.Vector("pos", num.Vec3{})), Axis: num.V(0, 0, 1),
		Damping: e.Size("damping", 0), Friction: e.Size("frictionloss", 0), Stiffness: e.Size("stiffness", 0), Armature: e.Size("armature", 0),
	}
	unit := r.radians
	if j.Kind == blueprint.Slide {
		unit = 1
	}
	if j.Kind == blueprint.Free {
		j.Pos = num.Vec3{}
		return j
	}
	if j.Range = r.limits(e, "range", "limited", unit); j.Kind != blueprint.Ball {
		j.Axis, j.Ref, j.Rest = frame.Rot.Apply(e.Direction("axis", j.Axis)), float64(e.Number("ref", 0)*unit), float64(e.Number("springref", 0)*unit)
	}
	if effort := r.limits(e, "actuatorfrcrange", "actuatorfrclimited", 1); effort != nil {
		j.Effort = max(-effort[0], effort[1])
	}
	return j
}

func (r *reader) weigh(link *blueprint.Link, e *markup.Element, geoms []geom) {
	var matter blueprint.Matter
	groups := r.compiler.Numbers("inertiagrouprange", 2, 0, 5)
	for _, g := range geoms {
		if group := g.Number("group", 0); group >= groups[0] && group <= groups[1] {
			matter = matter.Plus(g.matter)
		}
	}
	inertial, isGiven := e.First("inertial")
	switch choice := r.compiler.Choice("inertiafromgeom", "auto", "true", "false"); {
	case isGiven && (choice != "true" || matter.Mass == 0):
		inertial.Need("mass")
		tensor := inertial.Numbers("fullinertia", 6, append(inertial.Numbers("diaginertia", 3, 0, 0, 0), 0, 0, 0)...)
		matter = blueprint.MatterOf(inertial.Size("mass", 0), num.Vec3{}, [6]float64(tensor)).At(r.poseOf(inertial))
	case choice == "false":
		matter = blueprint.Matter{}
	}
	matter.Mass = max(matter.Mass, r.compiler.Size("boundmass", 0))
	if least := r.compiler.Size("boundinertia", 0); least > 0 {
		s, axes := matter.Spread.Principal()
		moments := num.V(s.Y+s.Z, s.X+s.Z, s.X+s.Y).Max(num.Splat(least))
		matter.Spread = axes.Tensor(num.Splat((moments.X + moments.Y + moments.Z) / 2).Sub(moments))
	}
	link.SetMatter(matter)
	link.CheckInertia(inertial, r.compiler.Flag("balanceinertia"))
}

func (r *reader) scaleMass() {
	wanted, total := r.compiler.Number("settotalmass", 0), 0.0
	for i := range r.Links {
		total += r.Links[i].Mass
	}
	for i := 0; wanted > 0 && total > 0 && i < len(r.Links); i++ {
		r.Links[i].SetMatter(r.Links[i].Matter().Times(wanted / total))
	}
}
