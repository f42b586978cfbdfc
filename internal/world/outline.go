package world

import (
	"fmt"
	"math"

	"worldsim/internal/num"
	"worldsim/internal/sim/collide"
	"worldsim/internal/sim/heat"
	"worldsim/internal/sim/rigid"
)

// Outline is a config and the events that would set a new world up like this one.
type Outline struct {
	Config Config
	Events Events
	Losses []string // what events cannot express
}

// Outline describes the world as it is now. Unlike a snapshot it is for people to edit, and is not exact.
func (w *World) Outline() Outline {
	o, labels := Outline{Config: w.config}, w.names.byID()
	o.Config.AutoStart = true
	for i := range w.materials {
		o.Events = append(o.Events, w.materials[i].event())
	}
	var places []uint64 // that the bodies will have, since robots come after the others
	for i, next := 0, uint64(0); i < len(w.rigid.Bodies); i++ {
		if places = append(places, next); w.rigid.Bodies[i].Robot == 0 {
			o.Events, next = append(o.Events, w.spawnOf(&w.rigid.Bodies[i], labels[w.rigid.Bodies[i].ID])), next+1
		}
	}
	if w.vehicles != nil {
		o.Losses = append(o.Losses, "the inputs, spin and progress of vehicles are left out")
	}
	for i, j := range w.rigid.Joints {
		if w.rigid.Bodies[j.Child].Robot != 0 || j.Parent >= 0 && w.rigid.Bodies[j.Parent].Robot != 0 {
			o.Losses = append(o.Losses, fmt.Sprintf("the joint with id %d is left out, as it holds a part of a robot", j.ID))
			continue
		}
		o.Events = append(o.Events, w.jointOutline(i, labels[j.ID], places))
	}
	for i, r := range w.rigid.Robots {
		o.Events = append(o.Events, w.robotOutline(i, labels[r.ID])...)
	}
	if len(w.rigid.Robots) > 0 {
		o.Losses = append(o.Losses, "changes to the links of robots are left out, and so are the controls of one with no name")
	}
	if len(w.fluid.Particles) > 0 {
		o.Events = append(o.Events, &spawnFluidBox{fluidSpawn{eventHeader: header("spawn_fluid_box")}, region{w.waterAsBox()}})
		o.Losses = append(o.Losses, "the water is written as one box at rest, of about its volume")
	}
	for _, m := range w.nbody.Masses {
		o.Events = append(o.Events, &spawnNBody{header("spawn_nbody"), creation{labels[m.ID]}, m.Pos, m.Mass, m.Vel})
	}
	for _, s := range w.heat.Sources {
		o.Events = append(o.Events, &heatSource{header("heat_source"), creation{labels[s.ID]}, s.Pos, s.Radius, s.Power, s.TTL})
	}
	for i := range w.fluid.Ports {
		o.Events = append(o.Events, portOutline(&w.fluid.Ports[i], labels[w.fluid.Ports[i].ID]))
	}
	for _, c := range w.entities.Components {
		o.Events = append(o.Events, &defineComponent{header("define_component"), *c})
	}
	for _, l := range w.laws {
		if gone := l.lacks(w); gone != "" {
			o.Losses = append(o.Losses, fmt.Sprintf("%s is left out, as there is no %s", l.rule, gone))
			continue
		}
		o.Events = append(o.Events, &addLaw{header("add_law"), creation{l.name}, l.Definition})
	}
	if n := w.entities.Len(); n > 0 {
		o.Losses = append(o.Losses, fmt.Sprintf("%d entities are left out", n))
	}
	if w.grid != nil {
		o.Losses = append(o.Losses, "the grid's cells are left out")
	}
	if w.board != nil {
		o.Losses = append(o.Losses, "the board is left out, with its parts and firmware")
	}
	if w.heat.Disturbed() || w.fluid.IsWarm() {
		o.Losses = append(o.Losses, "the temperatures of the cells and the water are left out")
	}
	if n := len(w.rigid.Forces) + len(w.queue.waiting); n > 0 {
		o.Losses = append(o.Losses, fmt.Sprintf("%d running forces and waiting events are left out", n))
	}
	return o
}

func (w *World) spawnOf(b *rigid.Body, name string) Event {
	if car := w.carIndex(b.ID); car >= 0 {
		return w.vehicleOutline(car, b, name)
	}
	spawn := bodySpawn{
		creation: creation{name}, Group: int(b.Group), Pos: b.Pos, Material: w.material(b.Material).Name, Vel: b.Vel,
		Quat: unless(b.Rot, num.NoRotation()), AngVel: unless(b.Spin, num.Vec3{}), Motion: [...]string{"", "static", "kinematic"}[b.Motion],
		Mass:     unless(b.Mass, w.material(b.Material).Density*b.Shape.Volume()),
		Friction: unless(b.Friction, rigid.Unset), Restitution: unless(b.Restitution, rigid.Unset), Temperature: unless(b.Temperature, heat.Ambient),
	}
	for group := range rigid.Groups {
		if b.Ignores>>group&1 != 0 {
			spawn.IgnoreGroups = append(spawn.IgnoreGroups, group)
		}
	}
	radius, halfHeight := b.Shape.Core()
	placed, g := b.Placed(), b.Shape.Geometry
	if g != nil {
		spawn.Pos = placed.World(g.Centre.Neg())
	}
	spawn.Type = "spawn_" + kindNames[b.Shape.Kind]
	switch b.Shape.Kind {
	case collide.KindCylinder:
		return &spawnCylinder{spawn, radius, halfHeight}
	case collide.KindHull:
		return &spawnHull{geometrySpawn{bodySpawn: spawn}, g.Points}
	case collide.KindMesh:
		return &spawnMesh{geometrySpawn: geometrySpawn{bodySpawn: spawn}, Vertices: g.Points, Triangles: listTriangles(g.Triangles)}
	case collide.KindCompound:
		return &spawnCompound{geometrySpawn{bodySpawn: spawn}, listParts(g.Parts)}
	case collide.KindSphere:
		return &spawnSphere{roundSpawn{spawn, spawn.Material, spawn.Vel, radius}}
	case collide.KindCapsule:
		return &spawnCapsule{roundSpawn{spawn, spawn.Material, spawn.Vel, radius}, halfHeight}
	default:
		return &spawnBox{spawn, b.Shape.Size}
	}
}

// waterAsBox returns a box that stands where the water does, as high as its volume needs.
func (w *World) waterAsBox() num.Box {
	water := w.FluidSettings()
	box := num.Box{Min: num.Splat(math.Inf(1)), Max: num.Splat(math.Inf(-1))}
	for _, p := range w.fluid.Particles {
		box = box.Union(num.BoxAround(p.Pos.Wide(), num.Splat(water.Pitch()/2)))
	}
	if inside := box.Intersect(w.config.Bounds); inside.HasVolume() {
		box = inside
	}
	volume := float64(float64(len(w.fluid.Particles)) * water.ParticleMass() / water.Density)
	box.Max.Y = box.Min.Y + max(volume/(box.Size().X*box.Size().Z), water.Pitch())
	return box
}
