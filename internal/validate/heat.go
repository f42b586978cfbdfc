package validate

import (
	"math"

	"worldsim/internal/num"
	"worldsim/internal/world"
)

// heatMode: between insulating walls a cosine decays as exp(−απ²t/L²).
func heatMode(t *trial) {
	const alpha, cells, amplitude = 0.02, 32, 40.0
	config := parseConfig(`{"bounds": {"min": [-1, -1, -1], "max": [1, 1, 1]}, "systems": {"heat": {"res": [32, 4, 4]}}}`)
	config.Systems.Heat.Alpha = alpha // above what a request may set
	w := world.New(config, t.pool)
	centre := func(i int) float64 { return -1 + (float64(i)+0.5)*2/cells }
	mode := func(i int) float64 { return amplitude * math.Cos(math.Pi*(centre(i)+1)/2) }
	for i := range cells {
		apply(w, `{"type": "set_temperature", "min": [%v, -1, -1], "max": [%v, 1, 1], "kelvin": %v}`, centre(i)-0.01, centre(i)+0.01, 300+mode(i))
	}
	run(w, 60)
	kept, worst := math.Exp(-alpha*math.Pi*math.Pi/4), 0.0
	for cell, kelvin := range w.Observe(world.View{IncludeFields: true}, "").Fields.Temperature.Values() {
		start := mode(cell % cells)
		worst = max(worst, math.Abs((kelvin-300-start*kept)/(start*(1-kept))))
	}
	t.check("worst cell's error, against its own decay", 100*worst, 1, "%")
	t.check("the centre against 300 K", w.Temperature(num.Vec3{})-300, 1e-9, "K")
}

// heater is too small to hold a cell's centre, and stands in water that is splashing.
func heater(t *trial) {
	w := t.world(`{"bounds": {"min": [0, 0, 0], "max": [1, 1, 0.5]}, "systems": {"fluid": {"h": 0.09}}}`,
		`{"type": "spawn_fluid_box", "min": [0, 0, 0], "max": [0.5, 0.6, 0.5]},
		 {"type": "heat_source", "pos": [0.25, 0.125, 0.25], "radius": 0.01, "power_watts": 500, "duration_ticks": 60}`)
	run(w, 90)
	t.percent("heat in the world against 500 W for 1 s", float64(w.Totals().ThermalEnergy), 500, 1e-3)
}
