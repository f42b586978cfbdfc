package world

import (
	"slices"

	"worldsim/internal/num"
	"worldsim/internal/sim/fluid"
	"worldsim/internal/sim/heat"
)

func (w *World) portIndex(id uint64) int {
	return slices.IndexFunc(w.fluid.Ports, func(p fluid.Port) bool { return p.ID == id })
}

// pump runs the emitters and drains, and returns the volume that came in, m³.
func (w *World) pump(duration float64) float64 {
	water := w.FluidSettings()
	room := fluid.Room{Capacity: w.particleCapacity(w.tier), Solids: w.placedBodies()}
	return w.fluid.Pump(&water, &room, duration, &w.rng, func(p *fluid.Port, isBlocked bool) {
		w.noteBlocked(p, isBlocked, "a solid is in its way, the container is full, or the particles are at their cap (raise the quality or systems.fluid.max_particles)")
	})
}

// noteBlocked warns the first time that an emitter gives less than its flow.
func (w *World) noteBlocked(p *fluid.Port, isBlocked bool, why string) {
	if isBlocked && !p.Blocked {
		p.Blocked = true
		w.warnf("the emitter with id %d gives less than its flow: %s", p.ID, why)
	}
}

func portOutline(p *fluid.Port, name string) Event {
	drain := addDrain{header("add_drain"), creation{name}, p.Pos, p.Radius, p.Flow}
	if p.Drain {
		return &drain
	}
	drain.Type = "add_emitter"
	return &addEmitter{drain, p.Direction, unless(heat.Ambient+p.Warmth, heat.Ambient)}
}

// SourceReport is an emitter, a drain or a heat source as it stands.
type SourceReport struct {
	ID          uint64    `json:"id"`
	Name        string    `json:"name,omitempty"`
	Kind        string    `json:"kind" enum:"emitter drain heat_source"`
	Pos         num.Vec3  `json:"pos"`
	Radius      float64   `json:"radius"`
	Direction   *num.Vec3 `json:"direction,omitempty"`
	PowerWatts  *float64  `json:"power_watts,omitempty"`
	Flow        *float64  `json:"flow,omitempty" doc:"m³/s, as set"`
	Temperature *Number   `json:"temperature,omitempty" doc:"K, of an emitter's water or of what a drain last took"`
	Volume      *Number   `json:"volume,omitempty" doc:"m³ that has passed"`
	Heat        *Number   `json:"heat,omitempty" doc:"J above 293.15 K that has passed"`
}

// Sources describes the emitters and drains, and then the heat sources.
func (w *World) Sources() []SourceReport {
	reports, labels := []SourceReport{}, w.names.byID()
	for _, p := range w.fluid.Ports {
		report := SourceReport{
			ID: p.ID, Name: labels[p.ID], Kind: "drain", Pos: p.Pos, Radius: p.Radius, Flow: &p.Flow, Temperature: new(Number(heat.Ambient + p.Warmth)),
			Volume: new(Number(p.Volume)), Heat: new(Number(p.Carried * heat.WaterHeat * w.config.Systems.Fluid.Rho0)),
		}
		if !p.Drain {
			report.Kind, report.Direction = "emitter", &p.Direction
		}
		reports = append(reports, report)
	}
	for _, s := range w.heat.Sources {
		reports = append(reports, SourceReport{ID: s.ID, Name: labels[s.ID], Kind: "heat_source", Pos: s.Pos, Radius: s.Radius, PowerWatts: &s.Power})
	}
	return reports
}

func portAttributes() []attribute[fluid.Port] {
	type port = fluid.Port
	return []attribute[port]{
		{"flow", 1, 0, 1e4, func(_ *World, p *port, into []float64) { into[0] = p.Flow }, func(w *World, p *port, _ int, from []float64) error {
			return (&setSource{eventHeader: header("flow"), Flow: &from[0]}).adjust(w, p)
		}},
		{"temperature", 1, 0, 1e6, func(_ *World, p *port, into []float64) { into[0] = heat.Ambient + p.Warmth }, func(w *World, p *port, _ int, from []float64) error {
			return (&setSource{eventHeader: header("temperature"), Temperature: &from[0]}).adjust(w, p)
		}},
	}
}
