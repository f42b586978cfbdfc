package world

import (
	"math"
	"reflect"
	"slices"

	"worldsim/internal/format/input"
	"worldsim/internal/num"
	"worldsim/internal/sim/collide"
	"worldsim/internal/sim/fluid"
	"worldsim/internal/sim/heat"
	"worldsim/internal/sim/rigid"
	"worldsim/internal/sim/robot"
)

// Walls is the thermal condition of each face of the bounds. Null insulates.
type Walls struct {
	LowX  *Wall `json:"-x,omitempty"`
	HighX *Wall `json:"+x,omitempty"`
	LowY  *Wall `json:"-y,omitempty"`
	HighY *Wall `json:"+y,omitempty"`
	LowZ  *Wall `json:"-z,omitempty"`
	HighZ *Wall `json:"+z,omitempty"`
}

// Wall is held at a temperature, or loses heat to its surroundings. With neither, it insulates.
type Wall struct {
	Kelvin  *float64 `json:"kelvin,omitempty" range:"[0, 1e6]" doc:"The face is held at this"`
	H       *float64 `json:"h,omitempty" range:"[0, 1e9]" doc:"W/(m²·K), to the ambient"`
	Ambient *float64 `json:"ambient,omitempty" range:"[0, 1e6]" doc:"K; 293.15 if absent"`
}

// Read also takes the word "insulating".
func (w *Wall) Read(r *input.Reader, v input.Value) error {
	if word, _ := v.Text(); word == "insulating" {
		return nil
	}
	if !v.IsObject() {
		return r.Failf("", `is %s; it must be "insulating", {"kelvin": …} or {"h": …, "ambient": …}`, v)
	}
	switch err := r.DecodeFields(v, w); {
	case err != nil:
		return err
	case w.Kelvin != nil && (w.H != nil || w.Ambient != nil):
		return r.Failf("kelvin", "is given with h or ambient; a wall takes either kelvin, or h and ambient")
	case w.Ambient != nil && w.H == nil:
		return r.Failf("h", "is missing; a wall with an ambient needs its coefficient, W/(m²·K)")
	}
	return nil
}

// Schema has the word too.
func (Wall) Schema(s input.Schemas) input.Schema {
	return input.Schema{"oneOf": []input.Schema{{"const": "insulating"}, s.Object(reflect.TypeFor[Wall]())}}
}

func (w *Walls) faces() (faces [6]heat.Wall) {
	for i, wall := range [...]*Wall{w.LowX, w.HighX, w.LowY, w.HighY, w.LowZ, w.HighZ} {
		switch {
		case wall == nil:
		case wall.Kelvin != nil:
			faces[i] = heat.Wall{H: math.Inf(1), Kelvin: *wall.Kelvin}
		case or(wall.H, 0) > 0:
			faces[i] = heat.Wall{H: *wall.H, Kelvin: or(wall.Ambient, heat.Ambient)}
		}
	}
	return faces
}

// holdsHeat is false for a mesh, which has no inside, and for a robot's link that has no shape or no mass.
func holdsHeat(b *rigid.Body) bool {
	return b.Shape.Kind != collide.KindMesh && !b.Ghost && (b.Robot == 0 || b.Mass > robot.Weightless)
}

// hasHeat reports whether anything is, or is about to be, away from ambient.
func (w *World) hasHeat() bool {
	if !w.config.Systems.Heat.Enabled {
		return false
	}
	for i := range w.rigid.Bodies {
		if b := &w.rigid.Bodies[i]; b.Temperature != heat.Ambient && holdsHeat(b) {
			return true
		}
	}
	if walls := &w.config.Systems.Heat.Walls; *walls != (Walls{}) {
		if faces := walls.faces(); slices.ContainsFunc(faces[:], func(wall heat.Wall) bool { return wall.H > 0 && wall.Kelvin != heat.Ambient }) {
			return true
		}
	}
	return w.heat.Active() || w.fluid.HasHeat() || w.isFrozen() && len(w.fluid.Ports) > 0
}

// thermal is scratch for describing the world to the heat system.
type thermal struct {
	heat.Matter
	ports []heat.Port
	tick  heat.Tick
}

// matter is valid until a body or a particle is added, moved or removed.
func (w *World) matter() *heat.Matter {
	if w.thermal == nil {
		w.thermal = &thermal{}
	}
	c, m := &w.config.Systems.Heat, &w.thermal.Matter
	*m = heat.Matter{Alpha: c.Alpha, Capacity: c.VolumetricCapacity, Walls: c.Walls.faces(), Bodies: m.Bodies[:0]}
	if !c.Enabled {
		return m
	}
	if water := w.FluidSettings(); w.hasWater() {
		m.Water, m.Warmth, m.Pitch, m.Density = &w.fluid, w.fluid.Warm(), water.Pitch(), water.Density
		m.Gravity, m.Expansion = water.Gravity, fluid.Expansion
	}
	for i := range w.rigid.Bodies {
		if b := &w.rigid.Bodies[i]; holdsHeat(b) {
			m.Bodies = append(m.Bodies, heat.Body{Placed: b.Placed(), Vel: b.Vel, Capacity: w.bodyCapacity(b), Conductivity: w.material(b.Material).Conductivity, Kelvin: &b.Temperature})
		}
	}
	return m
}

// Temperatures returns that of all that each cell holds. It is valid until the world is next used.
func (w *World) Temperatures() heat.Field {
	if !w.hasHeat() {
		return w.heat.Field
	}
	return w.heat.Read(w.matter())
}

// Temperature returns the temperature at a point, K. For many points, use Temperatures.
func (w *World) Temperature(point num.Vec3) float64 {
	field := w.Temperatures()
	return field.At(point)
}

// beginHeat comes before matter moves. It refuses a tick that a frozen flow is too fast for.
func (w *World) beginHeat() (*heat.Tick, error) {
	if !w.hasHeat() {
		return nil, nil
	}
	m := w.matter()
	tick := &w.thermal.tick
	if *tick = (heat.Tick{DT: w.config.DT}); !w.isFrozen() {
		if tick.Marked = len(m.Warmth)+len(m.Bodies)+len(w.fluid.Ports) > 0; tick.Marked {
			w.heat.Mark(m)
		}
		return tick, nil
	}
	ports := w.thermal.ports[:0]
	for _, p := range w.fluid.Ports {
		port := heat.Port{Pos: p.Pos, Radius: p.Radius, Flow: p.Flow, Warmth: p.Warmth}
		if p.Drain {
			port.Flow, port.Warmth = -p.Flow, 0
		}
		ports = append(ports, port)
	}
	w.thermal.ports, tick.Frozen = ports, w.heat.Freeze(m, ports)
	return tick, checkSubsteps("heat", tick.DT, num.Steps(tick.DT, tick.Frozen))
}

func (w *World) moveHeat(tick *heat.Tick) error {
	for i := range w.heat.Sources {
		if source := &w.heat.Sources[i]; source.TTL == 1 {
			w.names.release(source.ID)
		}
	}
	frozeOut, err := w.heat.Step(&w.run, w.matter(), *tick)
	if frozeOut && !w.frozeOut {
		w.frozeOut = true
		w.warnf("a cooler brought cells to 0 K, and takes no more heat from them")
	}
	for i := 0; tick.Frozen > 0 && i < len(w.fluid.Ports); i++ {
		p, passed := &w.fluid.Ports[i], &w.thermal.ports[i]
		if passed.Flow != 0 {
			p.Count(float64(math.Abs(passed.Flow)*tick.DT), passed.Warmth)
		}
		w.noteBlocked(p, !p.Drain && passed.Flow < 0.999*p.Flow, "frozen water takes in no more than its drains take out")
	}
	return err
}
