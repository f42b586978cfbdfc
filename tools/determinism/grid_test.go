package determinism

import (
	"fmt"
	"testing"

	"worldsim/internal/format/input"
	"worldsim/internal/num"
	"worldsim/internal/wdl"
)

const ownRule = `{"channels": ["a"], "init": {"a": "uniform(0, 1)"}, "set": {"a": "0.5 + 0.4*sin(9*u) + normal(0, 0.01)"},
	"convolutions": {"u": {"radius": 7, "profile": "exp(-3*r)", "normalize": true}}}`

var goldenGrids = []struct{ rule, hash string }{
	{`"game_of_life"`, "02687c792059ab03"},
	{`"B3678/S34678", "boundary": "dead"`, "80ba29a86cd04ed2"},
	{`"gray_scott"`, "3245741adea7dc12"},
	{`"lenia", "preset": "orbium_swarm"`, "e997e700358a06bb"},
	{`"lenia", "params": {"R": 3, "b": "1/2,1", "kn": 1, "gn": 1, "mu": 0.3, "sigma": 0.1}`, "1708bf0dc65b6ec2"},
	{`"asymptotic_lenia"`, "a0467e7501e3784c"},
	{`"smoothlife"`, "7fa2acec97a5f911"},
	{`"smoothlife_rafler"`, "a3ad80890b9bee90"},
	{ownRule, "0a7ad2409915b7ce"},
}

func TestGoldenGrids(t *testing.T) {
	paths := []struct {
		workers int
		simd    bool
	}{{3, true}, {1, true}, {2, true}, {7, true}, {16, true}, {1, false}}
	if *onePath {
		paths = paths[:1]
	}
	for _, path := range paths {
		pool := num.NewPool(2, path.simd)
		for _, golden := range goldenGrids {
			scene, err := wdl.Parse(&input.Reader{}, fmt.Appendf(nil, `{"systems": {"grid": {"width": 101, "height": 337, "workers": %d, "rule": %s}}}`, path.workers, golden.rule))
			if err != nil {
				t.Fatal(err)
			}
			w, err := scene.Build(pool)
			for err == nil && w.Now() < 8 {
				err = w.Tick()
			}
			if err != nil {
				t.Fatal(err)
			}
			if _, mass := w.Grid().Census(); w.Hash() != golden.hash || mass < 10 {
				t.Errorf("%s, %+v: hash %s with a mass of %g, want %s", golden.rule, path, w.Hash(), mass, golden.hash)
			}
		}
		pool.Close()
	}
}
