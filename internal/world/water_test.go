package world

import (
	"math"
	"strings"
	"testing"

	"worldsim/internal/num"
)

func TestAnEmitterGivesItsFlowInAnyNozzleAndStaysCalm(t *testing.T) {
	for _, c := range []struct{ radius, height, flow float64 }{{0.02, 0.5, 0.002}, {0.06, 0.5, 0.01}, {0.15, 0.5, 0.01}, {0.06, 0.15, 0.01}, {0.06, 0.01, 0.01}} {
		w := basin(t, "", "", basinWater+`, {"type": "add_emitter", "pos": [0.2, %v, 0.18], "direction": [1, 0, 0], "radius": %v, "flow": %v}`, c.height, c.radius, c.flow)
		before, fastest := w.Totals().FluidMass, 0.0
		for range 120 {
			w.ticks(t, 1)
			for _, p := range w.Particles() {
				fastest = max(fastest, p.Vel.Wide().Len())
			}
		}
		near(t, "mass added", float64(w.Totals().FluidMass-before), 2000*c.flow, 0.1)
		if said := w.said(); fastest > 3.5 || said != "" {
			t.Errorf("%+v: the fastest particle had %g m/s; %s", c, fastest, said)
		}
	}
}

func TestADrainEmptiesWhatItReaches(t *testing.T) {
	w := basin(t, "", "", basinWater+`, {"type": "add_drain", "name": "hole", "pos": [0.3, 0.22, 0.18], "radius": 0.07, "flow": 0.02}`)
	before := w.Totals().FluidMass
	w.ticks(t, 360)
	near(t, "the level", w.SurfaceHeights(num.V(0.1, 0, 0.1))[0], 0.16, 0.03)
	near(t, "the volume counted", 1000*float64(*w.Sources()[0].Volume), float64(before-w.Totals().FluidMass), 1e-9)
	w.send(t, `{"type": "remove", "target": {"name": "hole"}}`)
	if w.ticks(t, 1); len(w.Sources()) != 0 {
		t.Error("the drain is still there")
	}
}

func TestWaterSettingsThatWillNotWorkAreNamed(t *testing.T) {
	const emitter = `{"type": "add_emitter", "pos": [0.3, 0.5, 0.18], "radius": 0.06, "flow": `
	for _, c := range [][3]string{
		{`"c": 5`, basinWater, "c = 18 would"},
		{``, emitter + `0.1}`, "use a radius of 0.115 m, or systems.fluid.c of 44.2"},
		{`"max_particles": 9`, emitter + `0.01}`, "gives less than its flow"},
		{`"frozen": true`, basinWater + "," + emitter + `0.01}`, "no more than its drains"},
		{``, `{"type": "add_drain", "pos": [9, 0, 0], "radius": 1, "flow": 1}`, "must be in the container"},
		{``, emitter + `0}, {"type": "set_source", "target": {"id": 1}, "power_watts": 1}`, "takes only flow and temperature"},
	} {
		w := basin(t, c[0], "", "%s", c[1])
		if w.ticks(t, 20); strings.Count(w.said(), c[2]) != 1 {
			t.Errorf("%s with {%s} does not say %q once", c[1], c[0], c[2])
		}
	}
}

func TestASheetKeepsTwoLevelsApartAndSinksByItsOwnWeight(t *testing.T) {
	w := basin(t, "", "", `{"type": "spawn_box", "pos": [0.3, 0.3, 0.18], "half_extents": [0.001, 0.5, 0.5], "motion": "static"},
		{"type": "spawn_fluid_box", "min": [0, 0, 0], "max": [0.3, 0.42, 0.36]}, {"type": "spawn_fluid_box", "min": [0.3, 0, 0], "max": [0.6, 0.19, 0.36]}`)
	side := func() (n int, height float64) {
		for _, p := range w.Particles() {
			if p.Pos.X > 0.3 {
				n, height = n+1, height+float64(p.Pos.Y)
			}
		}
		return n, 2 * height / float64(n)
	}
	before, depth := side()
	w.ticks(t, 120)
	after, level := side()
	near(t, "particles on the low side", float64(after), float64(before), 0)
	near(t, "the low side's level", level, depth, 0.012)

	for density, rises := range map[float64]bool{7850: false, 500: true} {
		w = basin(t, "", "", `{"type": "spawn_box", "pos": [0.3, 0.14, 0.18], "half_extents": [0.12, 0.005, 0.09], "density": %v}, `+basinWater, density)
		if w.ticks(t, 300); rises && w.Bodies()[0].Pos.Y < 0.2 || !rises && w.Bodies()[0].Pos.Y > 0.08 {
			t.Errorf("a plate of %g kg/m³ is at %g m", density, w.Bodies()[0].Pos.Y)
		}
	}
}

func TestATierChangeKeepsTheWaterWhereItWas(t *testing.T) {
	for seed := range uint64(6) {
		rng := num.NewRNG(seed)
		config := `{"quality": "low", "container": ` + map[bool]string{true: "true", false: "false"}[seed > 0] + `,
			"bounds": {"min": [0, 0, 0], "max": [1, 0.8, 0.7]}, "systems": {"fluid": {"h": 0.03, "c": 15}}}`
		w := worldOf(t, config, `{"type": "spawn_sphere", "radius": 0.15, "pos": %v, "motion": "static"},
			{"type": "spawn_fluid_box", "min": [0, 0, 0], "max": [%v, %v, 0.7], "vel": %v},
			{"type": "set_temperature", "min": [0, 0, 0], "max": [0.3, 1, 1], "kelvin": 340}`,
			rng.InCube(0.1).Add(num.Splat(0.3)), min(rng.Uniform(0.5, 1.5), 1), min(rng.Uniform(0.4, 1.2), 0.8), rng.InCube(0.5))
		for _, tier := range []Tier{Medium, Low} {
			w.ticks(t, 4)
			before := w.Totals()
			w.SetTier(tier, false)
			after := w.Totals()
			changes := []float64{float64(after.FluidMass/before.FluidMass - 1), float64(after.ThermalEnergy/before.ThermalEnergy - 1), float64((after.Momentum[1] - before.Momentum[1]) / after.FluidMass)}
			if !num.V(changes[0], changes[1], changes[2]).Within(1e-7) || math.Abs(float64(after.PotentialEnergy/before.PotentialEnergy-1)) > 0.05 || len(w.Particles()) < tier.Limits().Particles/2 {
				t.Fatalf("%d particles; %+v became %+v", len(w.Particles()), before, after)
			}
			for _, p := range w.Particles() {
				if p.Pos.Wide().Sub(w.Bodies()[0].Pos).Len() < 0.15 {
					t.Fatal("a particle is inside the ball")
				}
			}
		}
		log, _ := w.Log()
		replayed, err := Replay(configOf(t, config), log, w.tick, fastPool)
		if check(t, err); replayed.Hash() != w.Hash() || throughJSON(t, w).Hash() != w.Hash() {
			t.Fatal("the replay or the snapshot has another hash")
		}
	}
}
