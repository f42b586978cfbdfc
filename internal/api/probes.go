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
	case "height", "surface":
		return "height"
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
	Quantity string   `json:"quantity" default:"temperature" lenient:"true" code:"bad_quantity" enum:"temperature temp density rho pressure p velocity vel speed height surface"`
}

// Read gives every other fault the code bad_probe.
func (p *probeSpec) Read(r *input.Reader, v input.Value) error {
	return input.DefaultCode("bad_probe", r.DecodeFields(v, p))
}

// measure takes the probes of each quantity together, since each needs a search or a survey.
func measure(w *world.World, probes []probeSpec) []reading {
	readings := make([]reading, len(probes))
	for _, quantity := range [...]string{"temperature", "height", "density", "pressure", "velocity"} {
		var places []int
		var points []num.Vec3
		for i, p := range probes {
			if quantityOf(p.Quantity) == quantity {
				places, points = append(places, i), append(points, p.Pos)
			}
		}
		if len(points) == 0 {
			continue
		}
		read := instrument(w, quantity, points)
		for i, place := range places {
			readings[place] = read(i)
		}
	}
	return readings
}

func instrument(w *world.World, quantity string, points []num.Vec3) func(point int) reading {
	switch quantity {
	case "temperature":
		field := w.Temperatures()
		return func(i int) reading { return reading{Value: world.Number(field.At(points[i])), Unit: "K"} }
	case "height":
		heights := w.SurfaceHeights(points...)
		return func(i int) reading { return reading{Value: world.Number(heights[i]), Unit: "m"} }
	}
	water := w.ProbeWater(points...)
	return func(i int) reading {
		switch quantity {
		case "density":
			return reading{Value: world.Number(water[i].Density), Unit: "kg/m³"}
		case "pressure":
			return reading{Value: world.Number(water[i].Pressure), Unit: "Pa"}
		}
		return reading{world.Numbers(water[i].Velocity), "m/s", water[i].Velocity.Len()}
	}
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
	{"quantity", "string", "temperature (the default), density, pressure, velocity or height"},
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
		reply.Pos, reply.reading = spec.Pos, measure(w, []probeSpec{spec})[0]
		reply.Tick, reply.Time = w.Clock()
	})
	if quantityOf(spec.Quantity) == "velocity" {
		reply.Quantity, reply.Speed = "velocity", new(world.Number(reply.speed))
	}
	return reply, err
}
