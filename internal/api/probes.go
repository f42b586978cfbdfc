package api

import (
	"math"

	"worldsim/internal/format/input"
	"worldsim/internal/host"
	"worldsim/internal/num"
	"worldsim/internal/world"
)

const maxProbes = 1024

type observeRequest struct {
	Probes []world.Probe `json:"probes" lenient:"true" range:"[0, 1024]" code:"too_many_probes"`
	world.View
}

type probeResult struct {
	world.Probe
	Reading world.Reading `json:"reading"`
}

type observeReply struct {
	Observation *world.Observation `json:"observation"`
	Probes      []probeResult      `json:"probes"`
}

func observe(c *call, request *observeRequest) (reply observeReply, err error) {
	err = c.read(func(_ *host.Live, w *world.World) {
		reply = observeReply{w.Observe(request.View, w.Hash()), make([]probeResult, len(request.Probes))}
		for i, value := range w.Measure(request.Probes) {
			reply.Probes[i] = probeResult{request.Probes[i], value}
		}
	})
	return reply, err
}

var probeParameters = []parameter{
	{"x", "number", "m; 0 if absent"}, {"y", "number", "m; 0 if absent"}, {"z", "number", "m; 0 if absent"},
	{"quantity", "string", "temperature (the default), density, pressure, velocity or height"},
	{"q", "string", "Short for quantity"}, {"r", "number", "Has no effect"},
}

type probeReply struct {
	Quantity string `json:"quantity"`
	world.Reading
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
	spec := world.Probe{Quantity: reply.Quantity}
	if spec.Quantity == "T" {
		spec.Quantity = "temperature"
	}
	if world.QuantityOf(spec.Quantity) == "" {
		return reply, input.Errorf("bad_quantity", "quantity is %q; it must be temperature, density, pressure, velocity or height", input.Shorten(spec.Quantity))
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
		reply.Pos, reply.Reading = spec.Pos, w.Measure([]world.Probe{spec})[0]
		reply.Tick, reply.Time = w.Clock()
	})
	if world.QuantityOf(spec.Quantity) == "velocity" {
		reply.Quantity, reply.Speed = "velocity", new(world.Number(reply.Reading.Speed))
	}
	return reply, err
}
