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

func waterVolume(w *world.World) (volume float64) {
	water := w.FluidSettings()
	for _, p := range w.Particles() {
		volume += water.ParticleMass() / max(float64(p.Rho), water.Density)
	}
	return volume
}

// checkDraught compares a floating ball with Archimedes. The surface is found from the volume
// of the water and of what the balls displace.
func (t *trial) checkDraught(what string, w *world.World, height, radius, density, sunk, pitches float64) {
	bounds, water := w.Config().Bounds, w.FluidSettings()
	surface := (waterVolume(w) + ballVolume(radius)*density/1000 + sunk) / (bounds.Size().X * bounds.Size().Z)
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
	t.check("the height probe against the same", 1000*(meanSurface(w, num.Vec3{})-depth), 500*water.Pitch(), "mm")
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

func meanSurface(w *world.World, points ...num.Vec3) (mean float64) {
	for _, height := range w.SurfaceHeights(points...) {
		mean += height / float64(len(points))
	}
	return mean
}

// floatingLog has half the water's density, so its axis lies in the surface.
func floatingLog(t *trial) {
	const radius, halfLength = 0.08, 0.2
	for _, heading := range []float64{0, 30, 45} {
		turn := heading * math.Pi / 180
		w := t.world(fineTank, `{"type": "spawn_cylinder", "radius": %v, "half_height": %v, "density": 500, "pos": [0, 0.42, 0], "quat": [%v, 0, %v, 1.1]}, `+fineWater,
			radius, halfLength, math.Sin(turn), math.Cos(turn))
		run(w, 240)
		height, log, water := meanHeights(w, 90)[0], w.Bodies()[0], w.FluidSettings()
		surface := (waterVolume(w) + math.Pi*radius*radius*halfLength) / 0.36
		t.check(fmt.Sprintf("draught at a heading of %v°", heading), 1000*(surface-height), 500*water.Pitch(), "mm")
		t.check("its tilt, from 5° at the start", math.Asin(log.Rot.Apply(num.V(0, 1, 0)).Y)*180/math.Pi, 2, "°")
	}
}

func droppedBlob(t *trial) {
	w := t.world(`{"bounds": {"min": [-0.45, 0, -0.45], "max": [0.45, 2.5, 0.45]}, "systems": {"fluid": {"c": 20}}}`,
		`{"type": "spawn_fluid", "center": [0, 1.9, 0], "radius": 0.4}`)
	run(w, 360)
	var points []num.Vec3
	for i := range 81 {
		points = append(points, num.V(float64(i%9-4), 0, float64(i/9-4)).Scale(0.1))
	}
	t.percent("the volume under its surface after 6 s", 0.81*meanSurface(w, points...), float64(w.Totals().FluidMass)/1000, 3)
}

// liftedCup has walls a tenth of a pitch thick, as one compound and as a mesh with no thickness.
func liftedCup(t *trial) {
	const wall = `{"kind": "box", "half_extents": [%v, %v, %v], "pos": [%v, %v, %v]}`
	const half, thin = 0.1215, 0.0015
	parts := fmt.Sprintf(wall, half+thin, thin, half+thin, 0, -thin, 0)
	for _, side := range []float64{half, -half} {
		parts += "," + fmt.Sprintf(wall, thin, 0.15, half+thin, side, 0.15, 0) + "," + fmt.Sprintf(wall, half+thin, 0.15, thin, 0, 0.15, side)
	}
	for _, cup := range [][2]string{{"3 mm walls", `"spawn_compound", "parts": [` + parts + `]`}, {"a mesh", `"spawn_mesh", "scale": 0.12,
		"vertices": [[-1,0,-1], [1,0,-1], [1,0,1], [-1,0,1], [-1,2.5,-1], [1,2.5,-1], [1,2.5,1], [-1,2.5,1]],
		"triangles": [[0,1,2], [0,2,3], [0,1,5], [0,5,4], [1,2,6], [1,6,5], [2,3,7], [2,7,6], [3,0,4], [3,4,7]]`}} {
		w := t.world(`{"systems": {"fluid": {"h": 0.039, "c": 20}}}`, `{"type": %s, "pos": [0, 0.1, 0], "motion": "kinematic"},
			{"type": "spawn_fluid_box", "min": [-0.12, 0.1, -0.12], "max": [0.12, 0.31, 0.12]}`, cup[1])
		start := w.Bodies()[0].Pos.Y
		for tick := range 120 {
			apply(w, `{"type": "set_body", "target": {"body": 0}, "vel": [0, %v, 0]}`, (float64(tick)+0.5)/60)
			run(w, 1)
		}
		floor, escaped, height := 0.1+w.Bodies()[0].Pos.Y-start, 0.0, 0.0
		for _, p := range w.Particles() {
			if height += (float64(p.Pos.Y) - floor) / float64(len(w.Particles())); !p.Pos.Wide().With(1, 0).Within(0.12) || float64(p.Pos.Y) < floor {
				escaped++
			}
		}
		t.check(fmt.Sprintf("particles lost from %s, lifted %.1f m", cup[0], floor-0.1), escaped, 0, "")
		t.check("the water's depth in it", 1000*(2*height-0.21), 15, "mm")
	}
}

// tiers takes warm, moving water down two tiers and up again.
func tiers(t *trial) {
	w := t.world(`{"quality": "high", "bounds": {"min": [0, 0, 0], "max": [1.6, 1, 0.8]}, "systems": {"fluid": {"h": 0.026, "c": 20}}}`,
		`{"type": "spawn_fluid_box", "min": [0, 0, 0], "max": [0.8, 0.3, 0.8], "vel": [0.2, 0, 0], "temperature": 330},
		 {"type": "spawn_fluid_box", "min": [0.8, 0, 0], "max": [1.6, 0.3, 0.8], "vel": [0.2, 0, 0]}`)
	for _, tier := range []world.Tier{world.Low, world.High} {
		run(w, 6)
		before := w.Totals()
		w.SetTier(tier, true)
		after, name := w.Totals(), tier.Limits().Name
		t.holds(fmt.Sprintf("%d particles on %s", tier.Limits().Particles, name), len(w.Particles()) == tier.Limits().Particles)
		t.check("relative change of mass", float64(after.FluidMass/before.FluidMass)-1, 1e-12, "")
		t.check("relative change of momentum", float64(after.Momentum[0]/before.Momentum[0])-1, 1e-6, "")
		t.check("relative change of heat", float64(after.ThermalEnergy/before.ThermalEnergy)-1, 1e-9, "")
		t.percent("potential energy", float64(after.PotentialEnergy), float64(before.PotentialEnergy), 5)
	}
}
