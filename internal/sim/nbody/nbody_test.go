package nbody

import (
	"slices"
	"testing"

	"worldsim/internal/num"
)

func TestEveryPathGivesTheSameBits(t *testing.T) {
	pool := num.NewPool(3, true)
	defer pool.Close()
	for _, n := range []int{1, 3, 5, 64, 203} {
		var fast, portable System
		rng := num.NewRNG(uint64(n))
		for range n {
			fast.Masses = append(fast.Masses, Mass{Pos: rng.InCube(5), Vel: rng.InCube(1), Mass: rng.Uniform(1e8, 1e10)})
		}
		portable.Masses = slices.Clone(fast.Masses)
		for range 5 {
			portable.field = nil // as after a restore
			if fast.Step(&num.Runner{Pool: pool}, 0.01, 0.01) != nil || portable.Step(&num.Runner{}, 0.01, 0.01) != nil {
				t.Fatal("a step failed")
			}
		}
		if !slices.Equal(fast.Masses, portable.Masses) {
			t.Errorf("%d masses: the paths differ", n)
		}
	}
}

// The figure-eight orbit of Chenciner and Montgomery, Annals of Mathematics 152 (2000), with G·m = 1.
func TestFigureEightClosesAtSecondOrder(t *testing.T) {
	const period = 6.32591398
	miss := func(steps int) float64 {
		pos, vel := num.V(0.97000436, -0.24308753, 0), num.V(-0.93240737, -0.86473146, 0)
		s := System{Masses: []Mass{
			{Pos: pos, Vel: vel.Scale(-0.5), Mass: 1 / G}, {Pos: pos.Neg(), Vel: vel.Scale(-0.5), Mass: 1 / G}, {Vel: vel, Mass: 1 / G},
		}}
		for range steps {
			if err := s.Step(&num.Runner{}, period/float64(steps), 1e-6); err != nil {
				t.Fatal(err)
			}
		}
		return s.Masses[0].Pos.Sub(pos).Len()
	}
	if coarse, fine := miss(1000), miss(2000); fine > 1e-4 || coarse/fine < 3.8 || coarse/fine > 4.2 {
		t.Errorf("it misses by %g, and by %g at half the step; want a quarter", coarse, fine)
	}
}
