package validate

import (
	"fmt"
	"math"

	"worldsim/internal/num"
	"worldsim/internal/world"
)

func tank(t *trial) {
	w := t.world(`{"seed": 99, "quality": "low", "systems": {"fluid": {"h": 0.12}, "heat": {"enabled": false}}}`,
		`{"type": "spawn_fluid", "center": [0, 0.85, 0], "radius": 0.62}`)
	mass := float64(w.Totals().FluidMass)
	run(w, 180)
	fastest, highest := 0.0, 0.0
	for _, p := range w.Particles() {
		fastest, highest = max(fastest, p.Vel.Wide().Len()), max(highest, float64(p.Pos.Y))
	}
	t.holds("over 80 particles", len(w.Particles()) > 80)
	t.check("relative change of mass", float64(w.Totals().FluidMass)/mass-1, 1e-9, "")
	t.check("top speed at 3 s", fastest, 1.2, "m/s")
	t.check("highest particle, of water 0.06 m deep", highest, 0.25, "m")
}

func ballVolume(radius float64) float64 { return 4 * math.Pi * radius * radius * radius / 3 }

// draught returns how deep a floating ball lies: its cap, πd²(3r − d)/3, weighs what it does.
func draught(radius, density float64) float64 {
	return radius * (1 + 2*math.Cos((math.Acos(1-2*density/1000)+4*math.Pi)/3))
}

// meanHeights runs a world and returns each body's mean height, which evens out bobbing.
func meanHeights(w *world.World, ticks int) []float64 {
	heights := make([]float64, len(w.Bodies()))
	for range ticks {
		run(w, 1)
		for i, b := range w.Bodies() {
			heights[i] += b.Pos.Y / float64(ticks)
		}
	}
	return heights
}

// checkDraught compares a floating ball with Archimedes. The surface is found from the volume
// of the water and of what the balls displace.
func (t *trial) checkDraught(what string, w *world.World, height, radius, density, sunk, pitches float64) {
	bounds, water := w.Config().Bounds, w.FluidSettings()
	volume := ballVolume(radius)*density/1000 + sunk
	for _, p := range w.Particles() {
		volume += water.ParticleMass() / max(float64(p.Rho), water.Density)
	}
	surface := volume / (bounds.Size().X * bounds.Size().Z)
	t.check(fmt.Sprintf("%s against Archimedes' %.0f mm", what, 1000*draught(radius, density)),
		1000*(surface-(height-radius)-draught(radius, density)), 1000*pitches*water.Pitch(), "mm")
}

func buoyancy(t *trial) {
	w := t.world(`{"bounds": {"min": [-0.5, 0, -0.35], "max": [0.5, 1.2, 0.35]}}`,
		`{"type": "spawn_fluid_box", "min": [-0.5, 0, -0.35], "max": [0.5, 0.45, 0.35]},
		 {"type": "spawn_sphere", "material": "wood", "radius": 0.17, "pos": [0.2, 0.65, 0]},
		 {"type": "spawn_sphere", "material": "steel", "radius": 0.1, "pos": [-0.25, 0.65, 0]}`)
	run(w, 150)
	heights := meanHeights(w, 90)
	t.checkDraught("wood's draught", w, heights[0], 0.17, 700, ballVolume(0.1), 0.5)
	t.check("steel's height above the floor", 1000*(heights[1]-0.1), 5, "mm")
}

// splash throws a ball into a blob, far from walls and gravity.
func splash(t *trial) {
	w := t.world(`{"gravity": [0, 0, 0], "container": false}`,
		`{"type": "spawn_fluid", "center": [0, 2, 0], "radius": 0.3},
		 {"type": "spawn_sphere", "material": "wood", "radius": 0.12, "pos": [-0.6, 2.05, 0], "vel": [2, 0, 0]}`)
	before := float64(w.Totals().Momentum[0])
	run(w, 45)
	after := w.Totals().Momentum
	t.check("relative change of momentum", num.V(float64(after[0])-before, float64(after[1]), float64(after[2])).Len()/before, 1e-4, "")
	t.check("share of its speed that the ball keeps", w.Bodies()[0].Vel.X/2, 0.5, "")
}

const (
	fineTank  = `{"bounds": {"min": [-0.3, 0, -0.3], "max": [0.3, 1, 0.3]}, "systems": {"fluid": {"h": 0.039, "c": 25}}}`
	fineWater = `{"type": "spawn_fluid_box", "min": [-0.3, 0, -0.3], "max": [0.3, 0.4, 0.3]}`
)

func stillTank(t *trial) {
	w := t.world(fineTank, fineWater)
	run(w, 180)
	height, squares, n := 0.0, 0.0, float64(len(w.Particles()))
	for _, p := range w.Particles() {
		height, squares = height+float64(p.Pos.Y)/n, squares+p.Vel.Wide().Len2()/n
	}
	water := w.FluidSettings()
	depth := n * water.ParticleMass() / water.Density / 0.36
	t.check("surface against the volume's", 1000*(2*height-depth), 500*water.Pitch(), "mm")
	t.percent("pressure 0.1 m above the floor against ρgh", w.ProbeWater(num.V(0, 0.1, 0))[0].Pressure, 1000*g*(depth-0.1), 5)
	t.check("RMS speed", math.Sqrt(squares), 0.01, "m/s")
}

func draughts(t *trial) {
	const ball = `{"type": "spawn_sphere", "radius": 0.1, "density": %v, "pos": [0, %v, 0]}, ` + fineWater
	for _, c := range []struct{ density, pitches float64 }{{100, 0.5}, {500, 0.5}, {700, 0.5}, {900, 1}} {
		w := t.world(fineTank, ball, c.density, 0.5-draught(0.1, c.density))
		run(w, 180)
		t.checkDraught(fmt.Sprintf("a ball of %v kg/m³", c.density), w, meanHeights(w, 90)[0], 0.1, c.density, 0, c.pitches)
	}
	w := t.world(fineTank, ball, 1100, 0.3)
	run(w, 270)
	t.check("a ball of 1100 kg/m³ above the floor", 1000*(w.Bodies()[0].Pos.Y-0.1), 15, "mm")
}
