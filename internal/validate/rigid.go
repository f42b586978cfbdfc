package validate

import (
	"fmt"
	"math"
	"strings"

	"worldsim/internal/num"
)

// The configs of these scenes set no solver option but that nothing sleeps.
const (
	hall  = `{"bounds": {"min": [-50, 0, -50], "max": [50, 50, 50]}, "systems": {"rigid": {"sleep": false}}}`
	open  = `{"container": false, "systems": {"rigid": {"sleep": false}}}`
	space = `{"container": false, "gravity": [0, 0, 0], "systems": {"rigid": {"sleep": false}}}`
	cube  = `{"type": "spawn_box", "half_extents": [0.5, 0.5, 0.5], "pos": [0, %v, 0], "mass": %v}`
)

func stack(t *trial) {
	var cubes []string
	for i := range 10 {
		cubes = append(cubes, fmt.Sprintf(cube, float64(i)+0.5, 1000))
	}
	w := t.world(hall, "%s", strings.Join(cubes, ","))
	run(w, 3600)
	top := w.Bodies()[9].Pos
	t.check("the top of ten cubes against its height, 60 s", 1000*(top.Y-9.5), 20, "mm")
	t.check("its sideways drift", 1000*math.Hypot(top.X, top.Z), 10, "mm")
}

func tonne(t *trial) {
	w := t.world(hall, cube+","+cube, 0.5, 1, 1.6, 1000)
	run(w, 300)
	for i, name := range []string{"the 1 kg cube's", "the 1,000 kg cube's"} {
		t.check(name+" distance from rest", 1000*w.Bodies()[i].Pos.Sub(num.V(0, 0.5+float64(i), 0)).Len(), 20, "mm")
	}
	load := 0.0
	for _, c := range w.Contacts() {
		if c.Wall == "-y" {
			load += float64(c.Force[1])
		}
	}
	t.percent("the reported floor load", load, 1001*g, 1)
}

// ramp: a box holds while tan θ < μ, and otherwise gains g·(sin θ − μ·cos θ).
func ramp(t *trial) {
	for _, degrees := range []float64{20, 30} {
		sin, cos := math.Sincos(degrees * math.Pi / 180)
		const slab = `{"type": "spawn_box", "half_extents": %v, "pos": [%v, %v, 0], "quat": [0, 0, %v, %v], "friction": 0.5, "motion": %q}`
		w := t.world(open, slab+","+slab, "[20, 0.5, 2]", 0.5*sin, -0.5*cos, sin, 1+cos, "static", "[0.25, 0.1, 0.25]", -0.1*sin, 0.1*cos, sin, 1+cos, "dynamic")
		start := w.Bodies()[1].Pos
		if degrees == 20 {
			run(w, 3600)
			t.check("slip in 60 s at 20°", 1000*w.Bodies()[1].Pos.Sub(start).Dot(num.V(cos, sin, 0)), 0.1, "mm")
			continue
		}
		run(w, 120)
		t.percent("acceleration at 30°", w.Bodies()[1].Vel.Len()/2, g*(sin-0.5*cos), 2)
	}
}

func bounces(t *trial) {
	w := t.world(hall, `{"type": "spawn_sphere", "radius": 0.1, "pos": [0, 1.1, 0], "restitution": 0.8}`)
	for _, want := range []float64{0.64, 0.4096, 0.262144} {
		for _, sign := range []float64{-1, 1} { // down, and then up
			for ticks := 0; ticks == 0 || sign*w.Bodies()[0].Vel.Y > 0 && ticks < 100; ticks++ {
				run(w, 1)
			}
		}
		ball := w.Bodies()[0]
		t.percent(fmt.Sprintf("apex against %.3g m", want), ball.Pos.Y-0.1+ball.Vel.Y*ball.Vel.Y/(2*g), want, 2)
	}
}

func bullets(t *trial) {
	const ball = `{"type": "spawn_sphere", "radius": 0.05, "pos": [%v, 0, 0], "vel": [%v, 0, 0]}`
	w := t.world(space, ball+","+ball, -4.3, 100, 3.1, -100)
	run(w, 10)
	t.percent("rebound of two balls at ±100 m/s", w.Bodies()[1].Vel.X-w.Bodies()[0].Vel.X, 120, 1)
	w = t.world(space, ball+`, {"type": "spawn_box", "half_extents": [0.005, 1, 1], "pos": [0, 0, 0], "motion": "static"}`, -7, 300)
	run(w, 10)
	t.percent("rebound at 300 m/s from a 1 cm wall", w.Bodies()[0].Vel.X, -180, 1)
	t.holds("it is on the near side", w.Bodies()[0].Pos.X < 0)
}

// freeSpin: a box of 3 kg with these half extents has the inertia diag(1, 2, 2.5). It flips when its
// own ω_y changes sign.
func freeSpin(t *trial) {
	w := t.world(space, `{"type": "spawn_box", "half_extents": [%v, %v, 0.5], "mass": 3, "pos": [0, 0, 0], "angvel": [0.01, 5, 0.01]}`, math.Sqrt(1.75), math.Sqrt(0.75))
	start := w.Bodies()[0]
	energy, flip, before := start.Spin.Dot(start.SpinMomentum()), math.NaN(), 5.0
	var momentumError, energyError float64
	for tick := range 1200 {
		run(w, 1)
		b := w.Bodies()[0]
		own := b.Rot.Inverse().Apply(b.Spin).Y
		if own < 0 && math.IsNaN(flip) {
			flip = (float64(tick) + before/(before-own)) / 60
		}
		before, momentumError = own, max(momentumError, b.SpinMomentum().Sub(start.SpinMomentum()).Len())
		energyError = max(energyError, math.Abs(b.Spin.Dot(b.SpinMomentum())/energy-1))
	}
	t.percent("time of the flip against 4.26 s", flip, 4.26, 3)
	t.check("angular momentum over 20 s", 100*momentumError/start.SpinMomentum().Len(), 1, "%")
	t.check("energy over 20 s", 100*energyError, 1, "%")
}

// pendulum: the period is 2π·√(I/mgl) over the arithmetic-geometric mean of 1 and cos(θ₀/2).
func pendulum(t *trial) {
	const radius = 0.05
	w := t.world(open, `{"type": "spawn_sphere", "radius": %v, "mass": 1, "pos": [0.5, %v, 0]},
		{"type": "add_joint", "kind": "revolute", "a": {"body": 0}, "anchor": [0, 0, 0], "axis": [0, 0, 1]}`, radius, -math.Sqrt(0.75))
	energy := func() float64 { return float64(w.Totals().KineticEnergy+w.Totals().PotentialEnergy) + g }
	start, crossings := energy(), []float64{}
	for tick := 0; len(crossings) < 11 && tick < 2000; tick++ {
		before := w.Bodies()[0].Pos.X
		if run(w, 1); before > 0 && w.Bodies()[0].Pos.X <= 0 {
			crossings = append(crossings, (float64(tick)+before/(before-w.Bodies()[0].Pos.X))/60)
		}
	}
	mean, other := 1.0, math.Cos(math.Pi/12)
	for range 5 {
		mean, other = (mean+other)/2, math.Sqrt(mean*other)
	}
	t.percent("period from 30°", (crossings[10]-crossings[0])/10, 2*math.Pi*math.Sqrt((1+0.4*radius*radius)/g)/mean, 0.5)
	t.percent("energy after ten swings", energy(), start, 5)
}

// meshFloor: with no friction a box crosses some 80 inner edges, and should feel none.
func meshFloor(t *trial) {
	const side = 41
	var vertices, triangles []string
	for i := range side * side {
		if vertices = append(vertices, fmt.Sprintf("[%v, 0, %v]", 0.25*float64(i%side), 0.25*float64(i/side))); i%side > 0 && i >= side {
			triangles = append(triangles, fmt.Sprintf("[%[1]d, %[2]d, %[3]d], [%[1]d, %[3]d, %[4]d]", i, i-side, i-side-1, i-1))
		}
	}
	w := t.world(open, `{"type": "spawn_box", "half_extents": [0.2, 0.1, 0.2], "pos": [1, 0.1, 1], "vel": [4, 0, 2.5], "friction": 0},
		{"type": "spawn_mesh", "pos": [0, 0, 0], "motion": "static", "vertices": [%s], "triangles": [%s]}`, strings.Join(vertices, ","), strings.Join(triangles, ","))
	run(w, 15)
	var lift, jolt float64
	for range 105 {
		run(w, 1)
		box := w.Bodies()[0]
		lift, jolt = max(lift, math.Abs(box.Pos.Y-0.1)), max(jolt, box.Vel.Sub(num.V(4, 0, 2.5)).Len()+0.3*box.Spin.Len())
	}
	t.check("a sliding box's distance from the floor", 1000*lift, 1, "mm")
	t.check("the greatest change of its speed", 1000*jolt, 5, "mm/s")
}
