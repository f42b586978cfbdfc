package nbody

import (
	"math"
	"slices"
	"testing"

	"worldsim/internal/num"
)

func TestEveryPathGivesTheSameBits(t *testing.T) {
	pool := num.NewPool(3, true)
	defer pool.Close()
	for i, n := range []int{1, 3, 5, 64, 203, 1, 7, 65, 3000} {
		settings := &Settings{G: G, Softening: 0.01 * float64(n%2), FourthOrder: i%3 == 0, Tree: i >= 5}
		var fast, portable System
		rng := num.NewRNG(uint64(n))
		for range n {
			fast.Masses = append(fast.Masses, Mass{Pos: rng.InCube(5), Vel: rng.InCube(1), Mass: rng.Uniform(1e8, 1e10)})
		}
		portable.Masses = slices.Clone(fast.Masses)
		for range 5 {
			portable.field = nil // as after a restore
			if fast.Step(&num.Runner{Pool: pool}, 0.01, settings) != nil || portable.Step(&num.Runner{}, 0.01, settings) != nil {
				t.Fatal("a step failed")
			}
		}
		if !slices.Equal(fast.Masses, portable.Masses) {
			t.Errorf("%d masses: the paths differ", n)
		}
	}
}

// The figure-eight orbit of Chenciner and Montgomery, Annals of Mathematics 152 (2000), with G·m = 1.
func TestFigureEightClosesAtTheOrderOfEachScheme(t *testing.T) {
	const period = 6.32591398
	miss := func(steps int, fourthOrder bool) float64 {
		pos, vel := num.V(0.97000436, -0.24308753, 0), num.V(-0.93240737, -0.86473146, 0)
		s := System{Masses: []Mass{
			{Pos: pos, Vel: vel.Scale(-0.5), Mass: 1}, {Pos: pos.Neg(), Vel: vel.Scale(-0.5), Mass: 1}, {Vel: vel, Mass: 1},
		}}
		for range steps {
			if err := s.Step(&num.Runner{}, period/float64(steps), &Settings{G: 1, FourthOrder: fourthOrder}); err != nil {
				t.Fatal(err)
			}
		}
		return s.Masses[0].Pos.Sub(pos).Len()
	}
	if coarse, fine := miss(1000, false), miss(2000, false); fine > 1e-4 || coarse/fine < 3.8 || coarse/fine > 4.2 {
		t.Errorf("it misses by %g, and by %g at half the step; want a quarter", coarse, fine)
	}
	if coarse, fine := miss(50, true), miss(100, true); fine > 1e-4 || coarse/fine < 14 || coarse/fine > 19 {
		t.Errorf("at fourth order it misses by %g, and by %g at half the step; want a sixteenth", coarse, fine)
	}
}

func TestTreeAgreesWithTheDirectSum(t *testing.T) {
	for name, place := range map[string]func(rng *num.RNG, i int) num.Vec3{
		"a cube":       func(rng *num.RNG, _ int) num.Vec3 { return rng.InCube(1) },
		"a plane":      func(rng *num.RNG, _ int) num.Vec3 { return rng.InCube(1).With(1, 0) },
		"many scales":  func(rng *num.RNG, i int) num.Vec3 { return rng.InCube(num.Exp(float64(i % 150))) },
		"three points": func(_ *num.RNG, i int) num.Vec3 { return num.Along(i%3, 1) },
	} {
		rng, masses := num.NewRNG(3), make([]Mass, 3000)
		for i := range masses {
			masses[i] = Mass{Pos: place(&rng, i), Mass: rng.Uniform(1, 10)}
		}
		var direct, tree field
		direct.update(&num.Runner{}, masses, &Settings{G: 1})
		tree.update(&num.Runner{}, masses, &Settings{G: 1, Tree: true})
		squares := 0.0
		for i := range masses {
			want := num.V(direct.ax[i], direct.ay[i], direct.az[i])
			squares += num.V(tree.ax[i], tree.ay[i], tree.az[i]).Sub(want).Len2() / want.Len2() / float64(len(masses))
		}
		if rms := math.Sqrt(squares); !(rms < 0.01) {
			t.Errorf("%s: the RMS error is %g", name, rms)
		}
	}
}

func TestADiscKeepsItsSizeAndPlace(t *testing.T) {
	var s System
	rng, settings := num.NewRNG(1), &Settings{G: 1, Softening: 0.03}
	s.AddDisc(&Disc{Axis: num.V(0, 1, 0), Radius: 1, Mass: 0.1, CoreMass: 1, Stars: 200}, 1, settings, &rng)
	size := func() (mean float64) {
		for _, m := range s.Masses {
			mean += m.Pos.Len()
		}
		return mean
	}
	before, start := size(), s.Masses[1].Pos
	for range 400 {
		if err := s.Step(&num.Runner{}, 0.005, settings); err != nil {
			t.Fatal(err)
		}
	}
	if math.Abs(size()/before-1) > 0.05 || s.Masses[0].Pos.Len() > 1e-6 || s.Masses[1].Pos.Sub(start).Len() < 0.01 {
		t.Errorf("its size went from %g to %g, and its core to %v", before, size(), s.Masses[0].Pos)
	}
}
