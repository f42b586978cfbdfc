package determinism

import (
	_ "embed"
	"flag"
	"fmt"
	"strings"
	"testing"

	"worldsim/internal/format/input"
	"worldsim/internal/num"
	"worldsim/internal/wdl"
	"worldsim/internal/world"
)

// goldenHashes is the scene's hash after 600 ticks, by world.Numerics. If a change moves the
// hash of a release, raise world.Numerics and add a line.
var goldenHashes = map[int]string{1: "512a6c385646ce94"}

//go:embed scene.wdl
var scene []byte

var onePath = flag.Bool("one-path", false, "leave out the runs that vary threads and kernels, for slow emulators")

func TestGoldenHash(t *testing.T) {
	paths := []struct {
		threads int
		simd    bool
	}{{1, true}, {2, true}, {8, true}, {1, false}}
	if *onePath {
		paths = paths[:1]
	}
	for _, path := range paths {
		pool := num.NewPool(path.threads, path.simd)
		w := build(t, pool)
		for range 600 {
			if err := w.Tick(); err != nil {
				t.Fatal(err)
			}
		}
		pool.Close()
		if len(w.EventErrors()) > 0 || len(w.Particles()) < 300 || w.Hash() != goldenHashes[world.Numerics] {
			t.Errorf("%d threads, SIMD %v: hash %s with %d particles and errors %v, want %s",
				path.threads, pool.SIMD(), w.Hash(), len(w.Particles()), w.EventErrors(), goldenHashes[world.Numerics])
		}
	}
}

func build(t *testing.T, pool *num.Pool) *world.World {
	var r input.Reader
	parsed, err := wdl.Parse(&r, scene)
	if err != nil || r.Warnings.List() != nil {
		t.Fatal(err, r.Warnings.List())
	}
	rng, masses := num.NewRNG(1), make([]string, 70)
	for i := range masses {
		masses[i] = fmt.Sprintf(`{"type": "spawn_nbody", "mass": 1e8, "pos": %v, "vel": %v}`, rng.InCube(1), rng.InCube(0.2))
	}
	cluster, err := world.ParseEvents("[" + strings.Join(masses, ",") + "]")
	if err != nil {
		t.Fatal(err)
	}
	parsed.Events = append(parsed.Events, cluster...)
	w, err := parsed.Build(pool)
	if err != nil {
		t.Fatal(err)
	}
	return w
}
