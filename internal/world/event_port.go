package world

import (
	"errors"
	"fmt"
	"math"

	"worldsim/internal/format/input"
	"worldsim/internal/num"
	"worldsim/internal/sim/fluid"
	"worldsim/internal/sim/heat"
)

type addDrain struct {
	eventHeader
	creation
	Pos    num.Vec3 `json:"pos" required:"true" limit:"1e9" doc:"m"`
	Radius float64  `json:"radius" required:"true" range:"[0.001, 20]" doc:"m"`
	Flow   float64  `json:"flow" required:"true" range:"[0, 1e4]" doc:"m³/s"`
}

type addEmitter struct {
	addDrain
	Direction   num.Vec3 `json:"direction" default:"[0,-1,0]" limit:"1e9"`
	Temperature *float64 `json:"temperature,omitempty" range:"[0, 1e6]" doc:"K; 293.15 if absent"`
}

func (*addDrain) wakes() systems { return usesFluid }

func (e *addDrain) apply(w *World, id uint64) error {
	return e.add(w, fluid.Port{ID: id, Drain: true})
}

// Validate wants a direction, and a jet no faster than water may be spawned.
func (e *addEmitter) Validate(r *input.Reader) error {
	if err := checkJet(e.Flow, e.Radius); err != nil {
		return r.Failf("flow", "%v", err)
	}
	return needsLength(r, "direction", e.Direction)
}

func checkJet(flow, radius float64) error {
	const fastest = 1000 // m/s
	if most := fastest * fluid.NozzleArea(radius); flow > most {
		return fmt.Errorf("is %g m³/s, a jet of over %d m/s; at a radius of %g m it must be at most %.3g", flow, fastest, radius, most)
	}
	return nil
}

func (e *addEmitter) apply(w *World, id uint64) error {
	direction, _ := e.Direction.Direction(e.Direction)
	return e.add(w, fluid.Port{ID: id, Direction: direction, Warmth: w.warmthOf(e.Type, e.Temperature)})
}

func (e *addDrain) add(w *World, port fluid.Port) error {
	water := w.FluidSettings()
	switch {
	case !w.config.Systems.Fluid.Enabled:
		return disabled("fluid")
	case len(w.fluid.Ports) >= MaxPorts:
		return fmt.Errorf("the world is full at %d emitters and drains", MaxPorts)
	case water.Container && !water.Bounds.Contains(e.Pos):
		return fmt.Errorf("pos is %v; it must be in the container, from %v to %v", e.Pos, water.Bounds.Min, water.Bounds.Max)
	}
	if err := water.CheckStart(num.Box{Min: e.Pos, Max: e.Pos}); err != nil {
		return err
	}
	port.Pos, port.Radius, port.Flow = e.Pos, e.Radius, e.Flow
	w.fluid.Ports = append(w.fluid.Ports, port)
	w.warnOfJet(e.Type, &port)
	return nil
}

func (w *World) warnOfJet(event string, p *fluid.Port) {
	// Water that strikes at a speed v is compressed by v²/2c².
	if speed, sound := p.Flow/fluid.NozzleArea(p.Radius), w.config.Systems.Fluid.C; !p.Drain && speed > sound/2 {
		w.warnf("%s: its jet of %.3g m/s is fast for a speed of sound of %g m/s, so the water will be springy; use a radius of %.3g m, or systems.fluid.c of %.3g",
			event, speed, sound, p.Radius*math.Sqrt(5*speed/sound), 5*speed)
	}
}

// warmthOf returns a temperature that an event gave to water, above ambient.
func (w *World) warmthOf(event string, kelvin *float64) float64 {
	if kelvin != nil && !w.config.Systems.Heat.Enabled {
		w.warnf("%s: its temperature was ignored, because %v", event, disabled("heat"))
		return 0
	}
	return or(kelvin, heat.Ambient) - heat.Ambient
}

type setSource struct {
	eventHeader
	Target      Target   `json:"target" required:"true"`
	Flow        *float64 `json:"flow,omitempty" range:"[0, 1e4]" doc:"Of an emitter or a drain, m³/s"`
	Temperature *float64 `json:"temperature,omitempty" range:"[0, 1e6]" doc:"Of an emitter, K"`
	PowerWatts  *float64 `json:"power_watts,omitempty" limit:"1e15" doc:"Of a heat source"`
}

// Validate wants something to set.
func (e *setSource) Validate(r *input.Reader) error {
	if e.Flow == nil && e.Temperature == nil && e.PowerWatts == nil {
		return r.Failf("", "sets nothing; it must have flow, temperature or power_watts")
	}
	return nil
}

func (e *setSource) apply(w *World, _ uint64) error {
	id, err := w.id(&e.Target)
	if err != nil {
		return err
	}
	switch heater, port := w.sourceIndex(id), w.portIndex(id); {
	case heater >= 0 && (e.Flow != nil || e.Temperature != nil):
		return errors.New("a heat source takes only power_watts")
	case heater >= 0:
		w.heat.Sources[heater].Power = *e.PowerWatts
		return nil
	case port >= 0:
		return e.adjust(w, &w.fluid.Ports[port])
	}
	return fmt.Errorf("no emitter, drain or heat source has id %d", id)
}

func (e *setSource) adjust(w *World, p *fluid.Port) error {
	if e.PowerWatts != nil || p.Drain && e.Temperature != nil {
		return errors.New("an emitter takes only flow and temperature, and a drain only flow")
	}
	if err := checkJet(or(e.Flow, 0), p.Radius); err != nil && !p.Drain {
		return fmt.Errorf("flow %w", err)
	}
	if e.Temperature != nil {
		p.Warmth = w.warmthOf(e.Type, e.Temperature)
	}
	if e.Flow != nil {
		p.Flow = *e.Flow
		w.warnOfJet(e.Type, p)
	}
	return nil
}
