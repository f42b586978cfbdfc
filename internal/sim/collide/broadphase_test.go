package collide

import (
	"slices"
	"testing"

	"worldsim/internal/num"
)

func TestTreeFindsTheSamePairsAsTestingAll(t *testing.T) {
	rng, proxies := num.NewRNG(5), make([]Proxy, 300)
	pool := num.NewPool(2, true)
	defer pool.Close()
	var b Broadphase
	for step := range 60 {
		live := proxies[:[]int{300, 290, 5}[step/7%3]]
		var want []Pair
		for j := range live {
			if p := &live[j]; step == 0 || rng.Uniform(0, 1) < 0.02 {
				*p = Proxy{num.BoxAround(rng.InCube(3), rng.InCube(0.5+float64(j/299*50)).Abs()), rng.InCube(0.05), rng.Uniform(0, 1) < 0.2}
			} else if j%2 == 0 {
				p.Bounds = num.Box{Min: p.Bounds.Min.Add(p.Travel), Max: p.Bounds.Max.Add(p.Travel)}
			}
			for i := range j {
				if live[i].Meets(&live[j]) {
					want = append(want, PairOf(int32(i), int32(j)))
				}
			}
		}
		// The limit is met exactly, so the loose pairs pass it in every other step.
		ok := b.Update(&num.Runner{Pool: pool}, live, len(want)*(1+step%2*9))
		got := slices.DeleteFunc(slices.Clone(b.PairsOf(0, len(live))), func(p Pair) bool { i, j := p.Split(); return !live[i].Meets(&live[j]) })
		if !ok || !slices.Equal(got, want) || len(live) > 5 && len(want) < 50 {
			t.Fatalf("step %d: %v, found %d pairs, want %d", step, ok, len(got), len(want))
		}
	}
}
