package validate

import (
	"fmt"
	"math"

	"worldsim/internal/num"
	"worldsim/internal/sim/heat"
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

const (
	air       = `"alpha": 2.2e-5, "volumetric_capacity": 1200`
	airyTank  = `{"bounds": {"min": [-0.3, 0, -0.3], "max": [0.3, 0.6, 0.3]}, "systems": {"heat": {"res": [10, 10, 10], ` + air + `}}}`
	tankWater = `{"type": "spawn_fluid_box", "min": [-0.3, 0, -0.3], "max": [0.3, 0.37, 0.3]}`
	paddle    = `{"type": "spawn_box", "material": "wood", "mass": 1e-3, "motion": "kinematic", "pos": [0, 0.25, 0], "half_extents": [0.18, 0.05, 0.03], "angvel": [0, 3, 0]}`
)

func waterCapacity(w *world.World) float64 { return float64(w.Totals().FluidMass) * heat.WaterHeat }

func meanWaterKelvin(w *world.World) (mean float64) {
	kelvins := w.Observe(world.View{IncludeFluid: true}, "").Fluid.Temperature.Values()
	for _, kelvin := range kelvins {
		mean += kelvin / float64(len(kelvins))
	}
	return mean
}

// stirredTank heats for 10 s with the water moving, and for an hour with its flow frozen.
func stirredTank(t *trial) {
	const watts = 2000
	w := t.world(airyTank, paddle+","+tankWater+`, {"type": "heat_source", "pos": [0.2, 0.08, 0], "radius": 0.08, "power_watts": %v}`, watts)
	for _, stage := range []struct {
		name  string
		ticks int
	}{{"10 s", 600}, {"an hour", 359}} {
		run(w, stage.ticks)
		t.percent("heat in the world after "+stage.name, float64(w.Totals().ThermalEnergy), watts*now(w), 0.1)
		t.percent("the water's rise against P·t/(m·c)", meanWaterKelvin(w)-heat.Ambient, watts*now(w)/waterCapacity(w), 0.5)
		apply(w, `{"type": "freeze_flow", "dt": 10}`)
	}
	t.percent("the rise in the corner furthest from the heater", w.Temperature(num.V(-0.25, 0.3, 0.25))-heat.Ambient, watts*now(w)/waterCapacity(w), 5)
}

func quench(t *trial) {
	const hot, steelHeat = 600, 490
	w := t.world(airyTank, `{"type": "spawn_sphere", "radius": 0.08, "pos": [0.15, 0.08, 0], "temperature": %v}, `+paddle+","+tankWater, hot)
	steel := w.Bodies()[0].Mass * steelHeat
	mixed := (steel*hot + waterCapacity(w)*heat.Ambient) / (steel + waterCapacity(w))
	run(w, 180)
	apply(w, `{"type": "freeze_flow", "dt": 10}`)
	run(w, 180)
	t.percent("the water's rise after half an hour", meanWaterKelvin(w)-heat.Ambient, mixed-heat.Ambient, 2)
	t.check("the steel against the mixture, of the water's rise", 100*(w.Bodies()[0].Temperature-mixed)/(mixed-heat.Ambient), 2, "%")
}

// pumpedTank reads the outlet's mean temperature from what has passed the drain.
func pumpedTank(t *trial) {
	const watts, flow = 50_000, 0.004
	w := t.world(`{"bounds": {"min": [0, 0, -0.15], "max": [0.7, 0.6, 0.15]}, "systems": {"heat": {"res": [12, 10, 5], `+air+`}}}`,
		`{"type": "spawn_fluid_box", "min": [0, 0, -0.15], "max": [0.7, 0.28, 0.15]},
		 {"type": "add_drain", "pos": [0.62, 0.08, 0], "radius": 0.08, "flow": %[1]v},
		 {"type": "add_emitter", "pos": [0.08, 0.4, 0], "radius": 0.05, "flow": %[1]v},
		 {"type": "heat_source", "pos": [0.3, 0.1, 0], "radius": 0.1, "power_watts": %v}`, flow, watts)
	mass, want := float64(w.Totals().FluidMass), watts/(1000*flow*heat.WaterHeat)
	run(w, 60*60)
	before := w.Sources()[0]
	run(w, 30*60)
	after := w.Sources()[0]
	t.percent("the outlet's rise against P/(ṁ·c)", float64((*after.Heat-*before.Heat)/(*after.Volume-*before.Volume))/(1000*heat.WaterHeat), want, 5)
	t.percent("the volume drained", float64(*after.Volume), 90*flow, 1)
	t.percent("the mass in the tank", float64(w.Totals().FluidMass), mass, 1)
	t.percent("heat kept and drained", float64(w.Totals().ThermalEnergy+*after.Heat), 90*watts, 0.1)
	apply(w, `{"type": "freeze_flow", "dt": 5}`)
	run(w, 120)
	t.percent("the outlet's rise, with the flow frozen", float64(*w.Sources()[0].Temperature)-heat.Ambient, want, 5)
}

// walls finds the steady flow through a slab, whose resistances L/k and 1/h are in series.
func walls(t *trial) {
	const conductivity, h, length = 100, 500, 0.2
	w := t.world(`{"dt": 10, "bounds": {"min": [0, 0, 0], "max": [0.2, 0.1, 0.1]}, "systems": {"heat": {"res": [20, 4, 4], "alpha": 1e-4, "volumetric_capacity": 1e6,
		"walls": {"-x": {"kelvin": 400}, "+x": {"h": 500, "ambient": 300}, "-y": "insulating"}}}}`, "")
	run(w, 300)
	flux := 100 / (length/conductivity + 1.0/h)
	for _, x := range []float64{0.05, 0.15} {
		t.check(fmt.Sprintf("a slab at %v m, of the 100 K across it", x), w.Temperature(num.V(x, 0, 0))-(400-flux*x/conductivity), 0.5, "K")
	}
}

// convection is a lock exchange: warm water runs over cold at √(g′·depth)/2, by Benjamin, J. Fluid Mech. 31 (1968) 209.
func convection(t *trial) {
	const warm, cold, depth = 313.15, 283.15, 0.3
	w := t.world(`{"bounds": {"min": [-0.6, 0, 0], "max": [0.6, 0.6, 0.18]}, "systems": {"fluid": {"h": 0.039}, "heat": {"res": [30, 15, 4], `+air+`}}}`,
		`{"type": "spawn_fluid_box", "min": [-0.6, 0, 0], "max": [0, 0.3, 0.18], "temperature": %v},
		 {"type": "spawn_fluid_box", "min": [0, 0, 0], "max": [0.6, 0.3, 0.18], "temperature": %v}`, warm, cold)
	run(w, 180)
	field, front := w.Temperatures(), 0.0
	for front < 0.6 && field.At(num.V(front, 0.27, 0.09)) > cold+(warm-cold)/4 {
		front += 0.002
	}
	reduced := g * (999.70 - 992.22) / 1000 // from the densities at 10 and 40 °C
	t.percent("the warm front after 3 s, against Benjamin's", front, 3*math.Sqrt(reduced*depth)/2, 35)
	t.check("the floor under it, of the 30 K between them", field.At(num.V(front/2, 0.02, 0.09))-cold, 1, "K")
}
