package api

import (
	"math"

	"worldsim/internal/format/input"
	"worldsim/internal/host"
	"worldsim/internal/num"
	"worldsim/internal/world"
)

const maxProbes = 1024

// quantityOf returns the quantity that a word means, or "".
func quantityOf(word string) string {
	switch word {
	case "temperature", "temp":
		return "temperature"
	case "density", "rho":
		return "density"
	case "pressure", "p":
		return "pressure"
	case "velocity", "vel", "speed":
		return "velocity"
	}
	return ""
}

type reading struct {
	Value any    `json:"value" doc:"A number, or three for a velocity"`
	Unit  string `json:"unit"`

	speed float64
}

type probeSpec struct {
	Pos      num.Vec3 `json:"pos" required:"true" limit:"1e30"`
	Quantity string   `json:"quantity" default:"temperature" lenient:"true" code:"bad_quantity" enum:"temperature temp density rho pressure p velocity vel speed"`
}

// Read gives every other fault the code bad_probe.
func (p *probeSpec) Read(r *input.Reader, v input.Value) error {
	return input.DefaultCode("bad_probe", r.DecodeFields(v, p))
}

// measure reads all the probes of the water in one search.
func measure(w *world.World, probes []probeSpec) []reading {
	var wet []num.Vec3
	for _, p := range probes {
		if quantityOf(p.Quantity) != "temperature" {
			wet = append(wet, p.Pos)
		}
	}
	water, readings := w.ProbeWater(wet...), make([]reading, len(probes))
	for i, p := range probes {
		switch quantityOf(p.Quantity) {
		case "temperature":
			readings[i] = reading{Value: world.Number(w.Temperature(p.Pos)), Unit: "K"}
			continue
		case "density":
			readings[i] = reading{Value: world.Number(water[0].Density), Unit: "kg/m³"}
		case "pressure":
			readings[i] = reading{Value: world.Number(water[0].Pressure), Unit: "Pa"}
		default:
			readings[i] = reading{world.Numbers(water[0].Velocity), "m/s", water[0].Velocity.Len()}
		}
		water = water[1:]
	}
	return readings
}

type observeRequest struct {
	Probes []probeSpec `json:"probes" lenient:"true" range:"[0, 1024]" code:"too_many_probes"`
	world.View
}

type probeResult struct {
	probeSpec
	Reading reading `json:"reading"`
}

type observeReply struct {
	Observation *world.Observation `json:"observation"`
	Probes      []probeResult      `json:"probes"`
}

func observe(c *call, request *observeRequest) (reply observeReply, err error) {
	err = c.read(func(_ *host.Live, w *world.World) {
		reply = observeReply{w.Observe(request.View, w.Hash()), make([]probeResult, len(request.Probes))}
		for i, value := range measure(w, request.Probes) {
			reply.Probes[i] = probeResult{request.Probes[i], value}
		}
	})
	return reply, err
}

var probeParameters = []parameter{
	{"x", "number", "m; 0 if absent"}, {"y", "number", "m; 0 if absent"}, {"z", "number", "m; 0 if absent"},
	{"quantity", "string", "temperature (the default), density, pressure or velocity"},
	{"q", "string", "Short for quantity"}, {"r", "number", "Has no effect"},
}

type probeReply struct {
	Quantity string `json:"quantity"`
	reading
	Tick  uint64        `json:"tick"`
	Time  float64       `json:"time"`
	Pos   num.Vec3      `json:"pos"`
	Speed *world.Number `json:"speed,omitempty" doc:"For a velocity"`
}

func probe(c *call) (reply probeReply, err error) {
	if _, err := c.world(); err != nil {
		return reply, err
	}
	reply.Quantity = "temperature"
	for _, name := range []string{"q", "quantity"} {
		if word, given := c.query[name]; given {
			reply.Quantity = word
		}
	}
	spec := probeSpec{Quantity: reply.Quantity}
	if spec.Quantity == "T" {
		spec.Quantity = "temperature"
	}
	if quantityOf(spec.Quantity) == "" {
		return reply, input.Errorf("bad_quantity", "quantity is %q; it must be temperature, density, pressure or velocity", input.Shorten(spec.Quantity))
	}
	for axis, name := range []string{"x", "y", "z"} {
		x := c.queryNumber(name, 0)
		if !(math.Abs(x) <= 1e30) {
			return reply, input.Errorf("bad_probe", "%s is %g; it must be a number whose magnitude is at most 1e30", name, x)
		}
		spec.Pos = spec.Pos.With(axis, x)
	}
	if err := c.enforceStrict(); err != nil {
		return reply, err
	}
	err = c.read(func(_ *host.Live, w *world.World) {
		reply.Pos, reply.reading = spec.Pos, measure(w, []probeSpec{spec})[0]
		reply.Tick, reply.Time = w.Clock()
	})
	if quantityOf(spec.Quantity) == "velocity" {
		reply.Quantity, reply.Speed = "velocity", new(world.Number(reply.speed))
	}
	return reply, err
}
