package world

import (
	"worldsim/internal/format/input"
	"worldsim/internal/num"
)

// QuantityOf returns the quantity that a word means, or "".
func QuantityOf(word string) string {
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

// Reading is what a probe finds.
type Reading struct {
	Value any     `json:"value" doc:"A number, or three for a velocity"`
	Unit  string  `json:"unit"`
	Speed float64 `json:"-"` // of a velocity
}

// Probe is a quantity at a point.
type Probe struct {
	Pos      num.Vec3 `json:"pos" required:"true" limit:"1e30"`
	Quantity string   `json:"quantity" default:"temperature" lenient:"true" code:"bad_quantity" enum:"temperature temp density rho pressure p velocity vel speed height surface"`
}

// Read gives every other fault the code bad_probe.
func (p *Probe) Read(r *input.Reader, v input.Value) error {
	return input.DefaultCode("bad_probe", r.DecodeFields(v, p))
}

// Measure takes the probes of each quantity together, since each needs a search or a survey.
func (w *World) Measure(probes []Probe) []Reading {
	readings := make([]Reading, len(probes))
	for _, quantity := range [...]string{"temperature", "height", "density", "pressure", "velocity"} {
		var places []int
		var points []num.Vec3
		for i, p := range probes {
			if QuantityOf(p.Quantity) == quantity {
				places, points = append(places, i), append(points, p.Pos)
			}
		}
		if len(points) == 0 {
			continue
		}
		read := w.instrument(quantity, points)
		for i, place := range places {
			readings[place] = read(i)
		}
	}
	return readings
}

func (w *World) instrument(quantity string, points []num.Vec3) func(point int) Reading {
	switch quantity {
	case "temperature":
		field := w.Temperatures()
		return func(i int) Reading { return Reading{Value: Number(field.At(points[i])), Unit: "K"} }
	case "height":
		heights := w.SurfaceHeights(points...)
		return func(i int) Reading { return Reading{Value: Number(heights[i]), Unit: "m"} }
	}
	water := w.ProbeWater(points...)
	return func(i int) Reading {
		switch quantity {
		case "density":
			return Reading{Value: Number(water[i].Density), Unit: "kg/m³"}
		case "pressure":
			return Reading{Value: Number(water[i].Pressure), Unit: "Pa"}
		}
		return Reading{Numbers(water[i].Velocity), "m/s", water[i].Velocity.Len()}
	}
}
