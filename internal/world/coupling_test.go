package world

import (
	"fmt"
	"math"
	"testing"

	"worldsim/internal/num"
)

const (
	smallTank = `{"bounds": {"min": [-0.4, 0, -0.3], "max": [0.4, 1.2, 0.3]}}`
	tankWater = `{"type": "spawn_fluid_box", "min": [-0.4, 0, -0.3], "max": [0.4, 0.35, 0.3]}`
	pitch     = 0.06 / 1.3
)

// surface returns the level of still water around one floating body.
func (w *World) surface() float64 {
	water, volume := w.FluidSettings(), w.Bodies()[0].Mass/1000
	for _, p := range w.Particles() {
		volume += water.ParticleMass() / max(float64(p.Rho), 1000)
	}
	return volume / (0.8 * 0.6)
}

func TestEveryShapeFloatsAtItsDraught(t *testing.T) {
	const turned = `"quat": [0, 0, 0.7071, 0.7071]`
	for _, c := range []struct {
		name, body      string
		above, vertical float64 // the centre's height over the surface; the upward part of its own y
	}{
		{"raft", `"spawn_box", "half_extents": [0.2, 0.06, 0.15], "density": 700, "angvel": [0, 0, 1]`, -0.024, 1},
		{"log", `"spawn_capsule", "radius": 0.1, "half_height": 0.15, "density": 500, ` + turned, 0, 0},
		{"beach ball", `"spawn_sphere", "radius": 0.15, "density": 20`, 0.125, math.NaN()},
		{"cork", `"spawn_sphere", "radius": 0.02, "density": 500`, 0, math.NaN()},
	} {
		w := worldOf(t, smallTank, `%s, {"type": %s, "pos": [0, 0.55, 0]}`, tankWater, c.body)
		w.ticks(t, 150)
		above := 0.0
		for range 60 {
			w.ticks(t, 1)
			above += (w.Bodies()[0].Pos.Y - w.surface()) / 60
		}
		near(t, c.name+"'s height", above, c.above, pitch/2)
		if !math.IsNaN(c.vertical) {
			near(t, c.name+"'s trim", w.Bodies()[0].Rot.Mat()[1].Y, c.vertical, 0.05)
		}
	}
}

func TestStaticWallHoldsWaterBack(t *testing.T) {
	w := worldOf(t, smallTank, `{"type": "spawn_box", "half_extents": [0.03, 1, 1], "pos": [0, 0.5, 0], "motion": "static"},
		{"type": "spawn_fluid_box", "min": [-0.4, 0.3, -0.3], "max": [-0.05, 0.7, 0.3]}`)
	w.ticks(t, 120)
	for _, p := range w.Particles() {
		if p.Pos.X > -0.03 {
			t.Fatalf("a particle is at %v", p.Pos)
		}
	}
}

func TestWaterWakesASleeperAndLiftsIt(t *testing.T) {
	w := worldOf(t, smallTank, `{"type": "spawn_sphere", "radius": 0.12, "density": 400, "pos": [0, 0.12, 0]}`)
	if w.ticks(t, 90); w.Bodies()[0].Island == 0 {
		t.Fatal("the ball did not fall asleep")
	}
	w.send(t, tankWater)
	w.ticks(t, 150)
	near(t, "height", w.Bodies()[0].Pos.Y, w.surface()+0.016, pitch)
}

func TestProbesAreHydrostaticInsideAndZeroOutside(t *testing.T) {
	w := worldOf(t, smallTank, tankWater)
	w.ticks(t, 90)
	depth := float64(w.Totals().FluidMass) / 1000 / (0.8 * 0.6)
	readings := w.ProbeWater(num.V(0, 0.15, 0), num.V(0, 1, 0))
	near(t, "pressure", readings[0].Pressure/(1000*StandardGravity*(depth-0.15)), 1, 0.06)
	near(t, "density", readings[0].Density, 1010, 20)
	if fmt.Sprint(readings[1]) != "{0 0 [0, 0, 0]}" {
		t.Errorf("in the air: %v", readings[1])
	}
}

func TestHotWaterTakesItsHeatAlong(t *testing.T) {
	w := worldOf(t, `{"gravity": [0, 0, 0], "systems": {"heat": {"res": [32, 32, 32]}}}`,
		`{"type": "spawn_fluid_box", "min": [-1.5, 1.75, -0.25], "max": [-1, 2.25, 0.25], "vel": [1, 0, 0], "temperature": 353.15}`)
	before := float64(w.Totals().ThermalEnergy)
	near(t, "heat brought in", before/(4.186e6*0.125*60), 1, 0.06)
	w.ticks(t, 45)
	near(t, "heat kept", float64(w.Totals().ThermalEnergy)/before, 1, 1e-9)
	if there, behind := w.Temperature(num.V(-0.5, 2, 0)), w.Temperature(num.V(-1.25, 2, 0)); there < 342 || behind > 296 {
		t.Errorf("%g K in the water and %g K where it was", there, behind)
	}
}

func TestOnlyWhatIsLighterThanWaterLeavesTheFloor(t *testing.T) {
	for _, shape := range []string{
		`"spawn_sphere", "radius": 0.1`, `"spawn_box", "half_extents": [0.15, 0.1, 0.12]`, `"spawn_capsule", "radius": 0.1, "half_height": 0.1, "quat": [0, 0, 1, 1]`,
	} {
		for density, rises := range map[int]bool{700: true, 1200: false} {
			w := worldOf(t, smallTank, `{"type": %s, "density": %d, "pos": [0, 0.1, 0]}, %s`, shape, density, tankWater)
			w.ticks(t, 150)
			if height := w.Bodies()[0].Pos.Y; rises && height < 0.25 || !rises && height > 0.11 {
				t.Errorf("%s of %d kg/m³ is at %g m", shape, density, height)
			}
		}
	}
}
