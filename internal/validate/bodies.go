package validate

import (
	"fmt"
	"math"

	"worldsim/internal/num"
	"worldsim/internal/sim/nbody"
)

func projectile(t *trial) {
	w := t.world(`{"seed": 1, "quality": "low", "container": false, "systems": {"fluid": {"enabled": false}, "heat": {"enabled": false}}}`,
		`{"type": "spawn_sphere", "radius": 0.1, "pos": [0, 10, 0], "vel": [5, 10, 0]}`)
	run(w, 120)
	t.check("distance from the parabola at 2 s", w.Bodies()[0].Pos.Sub(num.V(10, 30-2*g, 0)).Len(), 1e-9, "m")
}

// force runs beside distant water, whose many substeps must not change the impulse.
func force(t *trial) {
	for _, tier := range []string{"low", "medium", "high"} {
		w := t.world(fmt.Sprintf(`{"quality": %q, "gravity": [0, 0, 0]}`, tier),
			`{"type": "spawn_sphere", "radius": 0.1, "mass": 1, "pos": [0, 3, 0]}, {"type": "spawn_fluid", "center": [0, 1, 0], "radius": 0.1},
			 {"type": "apply_force", "target": {"body": 0}, "force": [1, 0, 0], "ticks": 60}`)
		run(w, 70)
		t.check("1 N on 1 kg for 60 ticks gives 1 m/s, "+tier, w.Bodies()[0].Vel.X-1, 1e-9, "m/s")
	}
}

// rolling: friction keeps the angular momentum about the line of contact, so v → 5v₀/7.
func rolling(t *trial) {
	w := t.world(`{"bounds": {"min": [-2, 0, -2], "max": [20, 4, 20]}}`,
		`{"type": "spawn_sphere", "radius": 0.1, "pos": [0, 0.1, 0], "vel": [2.4, 0, 1.8]}`)
	run(w, 120)
	ball := w.Bodies()[0]
	t.percent("speed against 5/7 of the first", ball.Vel.Len(), 3*5.0/7, 1)
	t.percent("spin × radius against the same", ball.Spin.Len()*0.1, 3*5.0/7, 1)
}

func elasticBall(t *trial) {
	w := t.world(`{}`, `{"type": "spawn_sphere", "radius": 0.1, "pos": [0, 1.1, 0], "restitution": 1}`)
	worst, apexes, rising := 0.0, 0, false
	for tick := 0; tick < 6000 && apexes < 100; tick++ {
		run(w, 1)
		ball := w.Bodies()[0]
		if rising && ball.Vel.Y <= 0 { // the apex was less than a tick ago
			worst, apexes = max(worst, math.Abs(ball.Pos.Y+ball.Vel.Y*ball.Vel.Y/(2*g)-1.1)), apexes+1
		}
		rising = ball.Vel.Y > 0
	}
	t.check("worst of 100 apexes against the 1 m drop", 100*worst, 1, "%")
	_, time := w.Clock()
	t.percent("time of the 100th apex", time, 200*math.Sqrt(2/g), 0.1)
}

func heavyCube(t *trial) {
	w := t.world(`{"systems": {"rigid": {"sleep": false}}}`,
		`{"type": "spawn_box", "half_extents": [0.25, 0.25, 0.25], "mass": 1, "pos": [0, 0.25, 0]},
		 {"type": "spawn_box", "half_extents": [0.25, 0.25, 0.25], "mass": 100, "pos": [0, 0.85, 0]}`)
	run(w, 300)
	for i, name := range []string{"the 1 kg cube's", "the 100 kg cube's"} {
		t.check(name+" distance from rest", 1000*w.Bodies()[i].Pos.Sub(num.V(0, 0.25+0.5*float64(i), 0)).Len(), 5, "mm")
	}
	t.check("the 100 kg cube's speed", 1000*w.Bodies()[1].Vel.Len(), 1, "mm/s")
}

func orbit(t *trial) {
	const mass, ticks = 1e10, 5 * 1845
	speed := math.Sqrt(nbody.G * mass / 4)
	w := t.world(`{"seed": 7, "gravity": [0, 0, 0], "container": false, "dt": 0.008333333333333333, "systems": {"nbody": {"enabled": true, "softening": 0.001}}}`,
		`{"type": "spawn_nbody", "mass": %[1]v, "pos": [-1, 0, 0], "vel": [0, %[2]v, 0]}, {"type": "spawn_nbody", "mass": %[1]v, "pos": [1, 0, 0], "vel": [0, -%[2]v, 0]}`,
		mass, speed)
	before := w.Totals()
	run(w, ticks)
	after := w.Totals()
	t.check("relative change of energy in five periods", float64((after.KineticEnergy+after.PotentialEnergy)/(before.KineticEnergy+before.PotentialEnergy))-1, 5e-4, "")
	sin, cos := math.Sincos(speed * after.Time)
	masses := w.PointMasses()
	t.check("distance from the place on the 1 m circle", max(masses[0].Pos.Sub(num.V(-cos, sin, 0)).Len(), masses[1].Pos.Sub(num.V(cos, -sin, 0)).Len()), 1e-3, "m")
}
