package bench

import (
	"fmt"
	"math"
	"runtime"
	"testing"

	"worldsim/examples"
	"worldsim/internal/format/input"
	"worldsim/internal/num"
	"worldsim/internal/sim/fluid"
	"worldsim/internal/sim/heat"
	"worldsim/internal/sim/nbody"
	"worldsim/internal/wdl"
	"worldsim/internal/world"
)

type path struct {
	name    string
	threads int
	simd    bool
}

var paths = []path{{"portable-1thread", 1, false}, {"avx2-1thread", 1, true}, {"avx2-2threads", 2, true}}

func (p path) runner(b *testing.B) *num.Runner {
	pool := num.NewPool(p.threads, p.simd)
	b.Cleanup(pool.Close)
	if p.simd && !pool.SIMD() {
		b.Skip("this processor has no AVX2")
	}
	return &num.Runner{Pool: pool}
}

// eachPath runs a benchmark on every path, and reports each one's speed over the one before.
func eachPath(b *testing.B, paths []path, measure func(b *testing.B, run *num.Runner)) {
	previous := 0.0
	for _, p := range paths {
		b.Run(p.name, func(b *testing.B) {
			b.ReportAllocs()
			measure(b, p.runner(b))
			each := b.Elapsed().Seconds() / float64(b.N)
			if previous > 0 {
				b.ReportMetric(previous/each, "x-previous")
			}
			previous = each
		})
	}
}

func millionsPerSecond(b *testing.B, perLoop int, unit string) {
	b.ReportMetric(float64(perLoop)*float64(b.N)/b.Elapsed().Seconds()/1e6, "M"+unit+"/s")
}

func liveBytes() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

func check(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

// advance takes substeps for a time, s, and returns how many.
func advance(b *testing.B, water *fluid.System, run *num.Runner, settings *fluid.Settings, time float64) (substeps int) {
	water.Begin(run, settings)
	for ; time > 0; substeps++ {
		dt := time / float64(num.Steps(time, water.LongestSubstep(nil)))
		check(b, water.Substep(run, dt))
		time -= dt
	}
	water.End(run)
	return substeps
}

// BenchmarkDamBreak times one tick of a column 0.6 × 0.8 × 1 m, a quarter of a second into its
// collapse. Every loop starts from that same state.
func BenchmarkDamBreak(b *testing.B) {
	for _, size := range []struct {
		particles int
		paths     []path
	}{{30_000, paths}, {300_000, paths[1:]}} {
		b.Run(fmt.Sprint(size.particles), func(b *testing.B) {
			settings := fluid.Settings{
				H: fluid.SmoothingPerPitch * math.Cbrt(0.48/float64(size.particles)), Density: 1000, SoundSpeed: 25, Viscosity: 0.08,
				Gravity: num.V(0, -world.StandardGravity, 0), Bounds: num.Box{Max: num.V(3, 2, 1)}, Container: true,
			}
			var start fluid.System
			rng, fastest := num.NewRNG(1), path{threads: runtime.NumCPU(), simd: runtime.GOARCH == "amd64"}.runner(b)
			_, err := start.Add(fastest, settings, &fluid.Spawn{Region: fluid.Region{Box: num.Box{Max: num.V(0.6, 0.8, 1)}}, Capacity: 1e6}, &rng)
			check(b, err)
			advance(b, &start, fastest, &settings, 0.25)
			n := len(start.Particles)

			eachPath(b, size.paths, func(b *testing.B, run *num.Runner) {
				var water fluid.System
				before, substeps := liveBytes(), 0
				tick := func() {
					water.Particles = append(water.Particles[:0], start.Particles...)
					substeps = advance(b, &water, run, &settings, 1.0/60)
				}
				tick()
				bytes := liveBytes() - before
				for b.Loop() {
					tick()
				}
				millionsPerSecond(b, n*substeps, "particle-substeps")
				b.ReportMetric(bytes/float64(n), "B/particle")
				b.ReportMetric(float64(n), "particles")
			})
		})
	}
}

func BenchmarkPointMasses(b *testing.B) {
	const n = 4096
	eachPath(b, paths, func(b *testing.B, run *num.Runner) {
		var masses nbody.System
		rng := num.NewRNG(1)
		for range n {
			masses.Masses = append(masses.Masses, nbody.Mass{Pos: rng.InCube(10), Mass: 1e6})
		}
		check(b, masses.Step(run, 0.01, &nbody.Settings{G: nbody.G, Softening: 0.01}))
		for b.Loop() {
			check(b, masses.Step(run, 0.01, &nbody.Settings{G: nbody.G, Softening: 0.01}))
		}
		millionsPerSecond(b, n*n, "pairs")
	})
}

func BenchmarkTree(b *testing.B) {
	for _, n := range []int{100_000, 1_000_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			var masses nbody.System
			rng, run, settings := num.NewRNG(1), paths[2].runner(b), &nbody.Settings{G: nbody.G, Tree: true}
			for range n {
				masses.Masses = append(masses.Masses, nbody.Mass{Pos: rng.InCube(10), Mass: 1})
			}
			check(b, masses.Step(run, 0.01, settings))
			for b.Loop() {
				check(b, masses.Step(run, 0.01, settings))
			}
		})
	}
}

func BenchmarkConduction(b *testing.B) {
	eachPath(b, paths, func(b *testing.B, run *num.Runner) {
		var field heat.System
		medium := &heat.Matter{Alpha: 1e-2, Capacity: 1e6}
		field.Grid = heat.Grid{Bounds: num.Box{Max: num.Splat(1)}, Res: [3]int{64, 64, 64}}
		field.Set(medium, num.Box{Max: num.Splat(0.5)}, 350)
		for b.Loop() {
			_, err := field.Step(run, medium, heat.Tick{DT: 1.0 / 60})
			check(b, err)
		}
		millionsPerSecond(b, field.Cells()*field.Substeps(1.0/60, 1e-2), "cells")
	})
}

func build(b *testing.B, scene string, pool *num.Pool) *world.World {
	parsed, err := wdl.Parse(&input.Reader{}, []byte(scene))
	check(b, err)
	w, err := parsed.Build(pool)
	check(b, err)
	return w
}

func runScene(b *testing.B, scene string, ticks int, run *num.Runner) {
	for b.Loop() {
		w := build(b, scene, run.Pool)
		for range ticks {
			check(b, w.Tick())
		}
	}
	b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N*ticks), "ms/tick")
	b.ReportMetric(float64(b.N*ticks)/60/b.Elapsed().Seconds(), "x-realtime")
}

// BenchmarkDemo times the first five seconds of the demo, splashes included.
func BenchmarkDemo(b *testing.B) {
	demo, _ := examples.Find(examples.Demo)
	eachPath(b, paths[1:], func(b *testing.B, run *num.Runner) { runScene(b, demo.WDL, 300, run) })
}

// BenchmarkSheets runs the scenes in which most water touches a thin wall.
func BenchmarkSheets(b *testing.B) {
	for _, id := range []string{"pouring", "boat"} {
		example, _ := examples.Find(id)
		b.Run(id, func(b *testing.B) { runScene(b, example.WDL, 180, paths[2].runner(b)) })
	}
}
