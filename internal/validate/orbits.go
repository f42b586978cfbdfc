package validate

import (
	"math"

	"worldsim/internal/num"
	"worldsim/internal/sim/nbody"
)

const pointMass = `{"type": "spawn_nbody", "mass": %v, "pos": [%v, %v, %v], "vel": [%v, %v, %v]}`

// figureEight is the orbit of Chenciner and Montgomery, Annals of Mathematics 152 (2000), as computed by Simó.
func figureEight(t *trial) {
	w := t.world(`{"dt": 0.00632591398, "systems": {"nbody": {"enabled": true, "G": 1, "softening": 0, "integrator": "fourth_order"}}}`,
		pointMass, 1, 0, 0, 0, -0.93240737, -0.86473146, 0)
	for _, side := range []float64{1, -1} {
		apply(w, pointMass, 1, side*0.97000436, side*-0.24308753, 0, 0.466203685, 0.43236573, 0)
	}
	start, worst := w.Clone().PointMasses(), 0.0
	run(w, 500)
	t.holds("it is elsewhere after half a period", w.PointMasses()[1].Pos.Sub(start[1].Pos).Len() > 0.4)
	run(w, 500)
	for i, m := range w.PointMasses() {
		worst = max(worst, m.Pos.Sub(start[i].Pos).Len())
	}
	t.check("distance from the start after one period", worst, 1e-6, "")
}

// outerPlanets runs the gallery's scene. The ends are from REBOUND 5.0.1 with IAS15.
func outerPlanets(t *trial) {
	w, worst := t.example("outer-planets"), 0.0
	run(w, 200_000/5)
	for i, end := range []num.Vec3{
		num.V(1.23584254, -0.48994382, -0.24610536), num.V(2.61107957, -5.07952550, -2.24472068), num.V(-7.66913625, -4.05205225, -1.33111567),
		num.V(-5.82474395, 15.33717375, 6.78246341), num.V(20.66398025, 20.58295604, 7.89479541), num.V(36.56695070, -13.76768440, -15.04346922),
	} {
		worst = max(worst, w.PointMasses()[i].Pos.Sub(end).Len())
	}
	t.check("the worst body after 200,000 days in 5-day steps", worst, 1e-4, "au")
}

// treeForces reads each acceleration from one very short step, and sums a sample of them directly.
func treeForces(t *trial) {
	const n, sampled, dt = 100_000, 1000, 1e-9
	rng := num.NewRNG(1)
	for _, cloud := range []struct {
		name  string
		place func() num.Vec3
	}{
		{"a cube", func() num.Vec3 { return rng.InCube(1) }},
		{"a Plummer sphere", func() num.Vec3 {
			direction, _ := rng.InCube(1).Direction(num.Vec3{})
			inner := num.Cbrt(rng.Uniform(0, 0.999))
			return direction.Scale(inner / math.Sqrt(1-inner*inner))
		}},
	} {
		s := nbody.System{Masses: make([]nbody.Mass, n)}
		for i := range s.Masses {
			s.Masses[i] = nbody.Mass{Pos: cloud.place(), Mass: 1.0 / n}
		}
		must(0, s.Step(&num.Runner{Pool: t.pool}, dt, &nbody.Settings{G: 1, Tree: true}))
		squares := 0.0
		for i, m := range s.Masses[:sampled] {
			var want num.Vec3
			for j := range s.Masses {
				if apart := s.Masses[j].Pos.Sub(m.Pos); j != i {
					want = want.AddScaled(apart, s.Masses[j].Mass/(apart.Len2()*apart.Len()))
				}
			}
			squares += m.Vel.Scale(1/dt).Sub(want).Len2() / want.Len2() / sampled
		}
		t.check("RMS error, 100,000 masses in "+cloud.name, 100*math.Sqrt(squares), 0.5, "%")
	}
}
