package world

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"worldsim/internal/format/input"
	"worldsim/internal/num"
	"worldsim/internal/sim/heat"
)

func basin(t failer, fluid, heat, events string, args ...any) *World {
	t.Helper()
	config := fmt.Sprintf(`{"bounds": {"min": [0, 0, 0], "max": [0.6, 0.6, 0.36]}, "systems": {"fluid": {%s}, "heat": {"res": [10, 10, 6] %s}}}`, fluid, heat)
	return worldOf(t, config, events, args...)
}

const (
	inAir      = `, "alpha": 2.2e-5, "volumetric_capacity": 1200`
	basinWater = `{"type": "spawn_fluid_box", "min": [0, 0, 0], "max": [0.6, 0.3, 0.36]}`
)

func (w *World) said() string {
	notices := w.TakeNotices()
	return strings.Join(notices.All.List(), "\n")
}

func TestAnEvenlyWarmTankStaysSoAsItSplashes(t *testing.T) {
	for _, medium := range []string{"", inAir} {
		w := basin(t, "", medium, `{"type": "spawn_fluid_box", "min": [0, 0, 0], "max": [0.3, 0.45, 0.36]}, %s,
			{"type": "set_temperature", "min": [0, 0, 0], "max": [1, 1, 1], "kelvin": 350}`, ball(num.V(0.45, 0.4, 0.2), ""))
		before := w.Totals().ThermalEnergy
		w.ticks(t, 60)
		field := w.Temperatures()
		near(t, "the coldest cell", slices.Min(field.Kelvin), 350, 1e-6)
		near(t, "the hottest cell", slices.Max(field.Kelvin), 350, 1e-6)
		near(t, "heat kept", float64(w.Totals().ThermalEnergy/before), 1, 1e-10)
	}
}

func TestAFullTankKeepsAHeatersJoules(t *testing.T) {
	w := basin(t, "", "", `{"type": "spawn_box", "pos": [0.3, 0.5, 0.18], "half_extents": [0.12, 0.3, 0.03], "motion": "kinematic", "angvel": [0, 5, 0]},
		{"type": "spawn_fluid_box", "min": [0, 0, 0], "max": [0.6, 0.6, 0.36]}, {"type": "heat_source", "pos": [0.2, 0.3, 0.2], "radius": 0.1, "power_watts": 1e5}`)
	w.ticks(t, 60)
	near(t, "heat in the world", float64(w.Totals().ThermalEnergy), 1e5, 1e-3)
}

func TestATankCoolsThroughItsWallsByNewtonsLaw(t *testing.T) {
	w := basin(t, "", inAir+`, "walls": {"-y": {"h": 10, "ambient": 280}, "+y": "insulating"}`,
		`{"type": "spawn_box", "pos": [0.3, 0.16, 0.18], "half_extents": [0.12, 0.1, 0.03], "mass": 1e-3, "motion": "kinematic", "angvel": [0, 5, 0]},
		 {"type": "spawn_fluid_box", "min": [0, 0, 0], "max": [0.6, 0.3, 0.36], "temperature": 340}`)
	w.ticks(t, 120)
	w.send(t, `{"type": "freeze_flow", "dt": 10}`)
	w.ticks(t, 360)
	want := 60 * (1 - math.Exp(-10*0.6*0.36*3600/(float64(w.Totals().FluidMass)*heat.WaterHeat)))
	near(t, "the fall in an hour", 340-w.Temperature(num.V(0.1, 0.15, 0.18)), want, 0.05*want)
}

func TestMetalGivesUpHeatFasterThanWood(t *testing.T) {
	kept := func(material string) float64 {
		w := basin(t, "", inAir, `{"type": "spawn_sphere", "radius": 0.05, "pos": [0.3, 0.15, 0.18], "material": %q, "motion": "static", "temperature": 393.15}, `+basinWater, material)
		if slices.Max(w.fluid.Warm()) != 0 {
			t.Error("water beside a hot body started hot")
		}
		w.ticks(t, 120)
		return (w.Bodies()[0].Temperature - heat.Ambient) / 100
	}
	if copper, wood := 1-kept("copper"), 1-kept("wood"); !(wood > 0 && copper > 3*wood) {
		t.Errorf("copper lost %g of its heat and wood %g", copper, wood)
	}
}

func TestHeatRisesFromAHeaterAndDoesNotSinkFromOne(t *testing.T) {
	across := func(from, to float64) float64 {
		w := basin(t, "", inAir, basinWater+`, {"type": "heat_source", "pos": [0.3, %v, 0.18], "radius": 0.06, "power_watts": 5000}`, from)
		w.ticks(t, 900)
		return w.Temperature(num.V(0.3, to, 0.18)) - heat.Ambient
	}
	if up, down := across(0.03, 0.25), across(0.25, 0.03); up < 0.5 || down > up/20 {
		t.Errorf("the top warmed by %g K, and the floor by %g K", up, down)
	}
}

func TestAFrozenFlowRefusesATickThatItCannotTake(t *testing.T) {
	w := basin(t, "", "", `{"type": "spawn_fluid_box", "min": [0, 0, 0], "max": [0.6, 0.3, 0.36], "temperature": 300}, %s, {"type": "freeze_flow", "dt": 1e4}`, ball(num.V(0.3, 0.45, 0.18), ""))
	start := slices.Clone(w.Particles())
	if w.ticks(t, 2); !slices.Equal(start, w.Particles()) || w.Bodies()[0].Pos.Y != 0.45 || w.time != 2e4 {
		t.Error("something moved, or the clock did not")
	}
	w.send(t, `{"type": "freeze_flow", "frozen": false}, {"type": "add_emitter", "pos": [0.1, 0.1, 0.1], "radius": 0.1, "flow": 0.01}, {"type": "add_drain", "pos": [0.5, 0.1, 0.1], "radius": 0.1, "flow": 0.01}`)
	if err := w.Tick(); !strings.Contains(fmt.Sprint(err), "heat system") || w.Halted() || !strings.Contains(w.said(), "freeze_flow failed") {
		t.Errorf("got %v", err)
	}
	w.send(t, `{"type": "freeze_flow", "dt": 1}`)
	w.ticks(t, 60)
	near(t, "the outlet, after nine changes of the water", float64(*w.Sources()[1].Temperature), heat.Ambient, 0.1)
}

func TestCellsOfAnOldSnapshotSetTheWater(t *testing.T) {
	w, hot := basin(t, "", "", basinWater), basin(t, "", "", `{"type": "set_temperature", "min": [0, 0, 0], "max": [0.3, 1, 1], "kelvin": 330}`)
	document := w.Document()
	document["heat"] = hot.Document()["heat"]
	loaded, err := w.Load(&input.Reader{}, parse(t, encode(t, document)))
	check(t, err)
	near(t, "the hot end", loaded.Temperature(num.V(0.1, 0.1, 0.1)), 330, 1e-9)
	near(t, "the cold end", loaded.Temperature(num.V(0.5, 0.1, 0.1)), heat.Ambient, 1e-9)
}
