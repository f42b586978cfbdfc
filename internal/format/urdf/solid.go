package urdf

import (
	"errors"
	"path"
	"strconv"

	"worldsim/internal/format/blueprint"
	"worldsim/internal/format/input"
	"worldsim/internal/format/markup"
	"worldsim/internal/num"
)

// addSolids gives a link its collision shapes, or else its visual ones to be seen. It returns their matter at 1 kg/m³.
func (r *reader) addSolids(link *blueprint.Link, e *markup.Element) (fill blueprint.Matter) {
	for _, role := range []string{"collision", "visual"} {
		isWanted := len(link.Solids) == 0
		for _, shape := range e.All(role) {
			r.paint(link, shape.Child("material"))
			pose, geometry := originOf(shape), shape.Child("geometry").All("box", "sphere", "cylinder", "capsule", "mesh")
			if !isWanted || len(geometry) == 0 {
				continue
			}
			if solid, matter, exists := r.solidOf(geometry[0], pose, role); exists {
				link.Solids, link.Ghost, fill = append(link.Solids, solid), role == "visual", fill.Plus(matter.At(pose))
			}
		}
	}
	return fill
}

// paint keeps the link's first colour.
func (r *reader) paint(link *blueprint.Link, material *markup.Element) {
	colour, name := material.Child("color"), material.Text("name")
	if colour.Has("rgba") {
		r.materials[name] = colour
	}
	if colour = r.materials[name]; link.Colour == nil && colour != nil && colour.Has("rgba") && (name != "" || material.Child("color").Has("rgba")) {
		link.Colour = blueprint.ColourOf(colour)
	}
}

func (r *reader) solidOf(e *markup.Element, pose num.Pose, role string) (solid blueprint.Solid, matter blueprint.Matter, exists bool) {
	solid = blueprint.Solid{Kind: e.Name, Pose: pose}
	switch e.Name {
	case "mesh":
		return r.meshOf(e, pose, role)
	case blueprint.Box:
		e.Need("size")
		if solid.Size = e.Vector("size", num.Vec3{}).Scale(0.5); solid.Size != solid.Size.Abs() {
			e.Refuse("size", "three lengths of 0 or more")
		}
	case blueprint.Sphere:
		e.Need("radius")
		solid.Size.X = e.Size("radius", 0)
	default:
		e.Need("radius")
		e.Need("length")
		solid.Size = num.V(e.Size("radius", 0), float64(e.Size("length", 0)/2), 0)
	}
	return solid, blueprint.Primitive(solid.Kind, solid.Size), true
}

func (r *reader) meshOf(e *markup.Element, pose num.Pose, role string) (solid blueprint.Solid, matter blueprint.Matter, exists bool) {
	name, scale := e.Need("filename"), num.Splat(1)
	if len(e.List("scale")) == 1 {
		scale = num.Splat(e.Number("scale", 1))
	} else {
		scale = e.Vector("scale", scale)
	}
	mesh, err := r.meshes.Open(name)
	if folder := r.compiler.Text("meshdir"); folder != "" && errors.Is(err, blueprint.ErrMissing) {
		mesh, err = r.meshes.Open(path.Join(folder, path.Base(name)))
	}
	switch isAbsent := errors.Is(err, blueprint.ErrMissing) || errors.Is(err, blueprint.ErrFormat); {
	case err == nil:
		return blueprint.HullOf(mesh.Corners, scale, pose), mesh.Rough.Stretched(scale), true
	case !isAbsent:
		e.Failf("names %q, which cannot be read: %v", input.Shorten(path.Base(name)), err)
	case role == "visual":
		r.unseen = append(r.unseen, strconv.Quote(input.Shorten(path.Base(name))))
	default:
		e.Warnf("names %q, which %v, so nothing collides with it", input.Shorten(path.Base(name)), err)
	}
	return solid, matter, false
}
