package mjcf

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"path"
	"slices"
	"strings"

	"worldsim/internal/format/blueprint"
	"worldsim/internal/format/input"
	"worldsim/internal/format/markup"
	"worldsim/internal/format/mesh"
	"worldsim/internal/num"
)

// geom is a shape and its matter, in the frame of its body.
type geom struct {
	*markup.Element
	solid  blueprint.Solid
	matter blueprint.Matter
}

func (g *geom) bits(name string) uint64 {
	return uint64(num.FloorIn(g.Size(name, 1), 0, math.MaxInt32))
}

func (g geom) isOnlySeen() bool { return g.bits("contype")|g.bits("conaffinity") == 0 }

// spanOf returns an element's pose, and half its length if it has fromto.
func (r *reader) spanOf(e *markup.Element) (pose num.Pose, half float64) {
	if !e.Has("fromto") {
		return r.poseOf(e), 0
	}
	v := e.Numbers("fromto", 6, 0, 0, 0, 0, 0, 1)
	from, to := num.V(v[0], v[1], v[2]), num.V(v[3], v[4], v[5])
	direction, length := from.Sub(to).Direction(num.V(0, 0, 1))
	if length < 1e-12 {
		e.Refuse("fromto", "two points that differ")
	}
	return num.Pose{Pos: from.Add(to).Scale(0.5), Rot: zAlong(direction)}, float64(length / 2)
}

func (r *reader) geomOf(e *markup.Element, frame num.Pose) (g geom, exists bool) {
	kind := e.Choice("type", blueprint.Sphere, blueprint.Capsule, blueprint.Cylinder, blueprint.Box, blueprint.Plane, "ellipsoid", "mesh", "hfield", "sdf")
	pose, half := r.spanOf(e)
	g = geom{Element: e, solid: blueprint.Solid{Kind: kind, Pose: frame.Then(pose)}}
	switch {
	case kind == "hfield" || kind == "sdf":
		e.Warnf("is of the type %s, which is not supported, so it was left out", kind)
		return g, false
	case kind == "mesh" || e.Has("mesh"):
		if !r.shapeAsMesh(&g) {
			return g, false
		}
	case kind != blueprint.Plane:
		g.shape(half)
	}
	density := e.Size("density", 1000)
	if e.Has("mass") && g.matter.Mass > 0 {
		density = e.Size("mass", 0) / g.matter.Mass
	}
	g.matter = g.matter.Times(density).At(g.solid.Pose)
	return g, true
}

func (g *geom) shape(half float64) {
	v, kind := g.Numbers("size", 1, 0, 0, 0), g.solid.Kind
	needed, wanted := 3, "three half extents above 0"
	switch {
	case kind == blueprint.Sphere:
		needed, wanted = 1, "a radius above 0"
	case kind == blueprint.Capsule || kind == blueprint.Cylinder:
		v[1], needed, wanted = cmp.Or(half, v[1]), 2, "a radius and half a length above 0, or a radius beside fromto"
	case half > 0:
		v[1], v[2] = v[0], half
	}
	if clear(v[needed:]); slices.Min(v[:needed]) <= 0 {
		g.Refuse("size", wanted)
	}
	size := num.V(v[0], v[1], v[2])
	if g.solid.Size, g.matter = size, blueprint.Primitive(kind, size); kind == "ellipsoid" {
		g.solid, g.matter = blueprint.HullOf(blueprint.Directions(), size, g.solid.Pose), blueprint.Primitive(blueprint.Sphere, num.Splat(1)).Stretched(size)
	}
}

func assetName(e *markup.Element) string {
	file := path.Base(strings.ReplaceAll(e.Text("file"), `\`, "/"))
	return cmp.Or(e.Text("name"), strings.TrimSuffix(file, path.Ext(file)))
}

func (r *reader) shapeAsMesh(g *geom) (exists bool) {
	asset := r.assets[[2]string{"mesh", g.Need("mesh")}]
	if asset == nil {
		g.Refuse("mesh", "the name of a <mesh> in <asset>")
		return false
	}
	surface := r.open(asset)
	if surface == nil {
		return false
	}
	if g.solid.Kind != "mesh" {
		g.Warnf("would fit a %s to its mesh, which is not supported, so the mesh's hull was used", g.solid.Kind)
	}
	back := num.Pose{Pos: asset.Vector("refpos", num.Vec3{}), Rot: quatOf(asset, "refquat")}.Inverse()
	corners, scale := slices.Clone(surface.Corners), asset.Vector("scale", num.Splat(1))
	for i := range corners {
		corners[i] = back.Apply(corners[i])
	}
	if g.matter = surface.Rough; asset.Word("inertia") == "exact" {
		g.matter = surface.Exact
	}
	g.solid, g.matter = blueprint.HullOf(corners, scale, g.solid.Pose), g.matter.At(back).Stretched(scale)
	return true
}

// open returns nil for a mesh that cannot be had.
func (r *reader) open(asset *markup.Element) *blueprint.Mesh {
	surface, isKnown := r.surfaces[asset]
	if isKnown {
		return surface
	}
	defer func() { r.surfaces[asset] = surface }()
	if !asset.Has("file") {
		surface = inlineMesh(asset)
		return surface
	}
	name := asset.Text("file")
	surface, err := r.meshes.Open(path.Join(cmp.Or(r.compiler.Text("meshdir"), r.compiler.Text("assetdir")), name))
	if errors.Is(err, blueprint.ErrMissing) || errors.Is(err, blueprint.ErrFormat) {
		r.lostMesh = fmt.Sprintf(", and %q %v", input.Shorten(name), err)
		asset.Warnf("names %q, which %v, so its geoms were left out, with any mass that they give", input.Shorten(name), err)
	} else if err != nil {
		asset.Failf("names %q, which cannot be read: %v", input.Shorten(name), err)
	}
	return surface
}

func inlineMesh(asset *markup.Element) *blueprint.Mesh {
	var surface mesh.Mesh
	numbers, corners := asset.List("vertex"), asset.List("face")
	if len(numbers) < 12 || len(numbers)%3 != 0 {
		asset.Failf("has no file, and %d numbers in vertex; it needs one or the other, for at least 4 points", len(numbers))
		return nil
	}
	for v := range slices.Chunk(numbers, 3) {
		surface.Vertices = append(surface.Vertices, num.V(v[0], v[1], v[2]))
	}
	n := len(surface.Vertices)
	if len(corners)%3 != 0 || slices.ContainsFunc(corners, func(x float64) bool { return x != float64(num.FloorIn(x, 0, n-1)) }) {
		asset.Refuse("face", "three indices of vertices for each triangle")
		return nil
	}
	for t := range slices.Chunk(corners, 3) {
		surface.Triangles = append(surface.Triangles, [3]int32{int32(t[0]), int32(t[1]), int32(t[2])})
	}
	return blueprint.MeshOf(surface)
}

// clothe gives a link the geoms that collide, or else all of them to be seen. Their surfaces become one, with the most friction.
func (r *reader) clothe(link *blueprint.Link, geoms []geom) {
	for _, g := range geoms {
		if material := r.assets[[2]string{"material", g.Text("material")}]; link.Colour == nil && g.Has("rgba") {
			link.Colour = blueprint.ColourOf(g.Element)
		} else if link.Colour == nil && material != nil && material.Has("rgba") {
			link.Colour = blueprint.ColourOf(material)
		}
	}
	solid := slices.DeleteFunc(slices.Clone(geoms), geom.isOnlySeen)
	if link.Ghost = len(solid) == 0; link.Ghost {
		solid = geoms
	}
	friction := 0.0
	link.Kinds, link.Affinity, link.Slippery = 0, 0, true
	for i, g := range solid {
		if g.solid.Kind == blueprint.Plane && !link.Scenery {
			g.Warnf("is a plane outside the worldbody, so it was left out")
			continue
		}
		if link.Solids = append(link.Solids, g.solid); i == 0 || g.Number("priority", 0) > link.Priority {
			link.Priority = g.Number("priority", 0)
		}
		link.Kinds, link.Affinity = link.Kinds|g.bits("contype"), link.Affinity|g.bits("conaffinity")
		dimensions := g.Choice("condim", "3", "1", "4", "6")
		if friction, link.Slippery = max(friction, g.Numbers("friction", 1, 1, 0, 0)[0]), link.Slippery && dimensions == "1"; dimensions > "3" && !r.toldOfRolling {
			g.Warnf("has condim=%s; friction against spinning and rolling is not supported, here or in any other geom", dimensions)
			r.toldOfRolling = true
		}
	}
	link.Friction = &friction
}
