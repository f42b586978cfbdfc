package world

import (
	"runtime"
	"testing"

	"worldsim/internal/num"
)

func TestSteadyTickAllocatesNothing(t *testing.T) {
	for name, pool := range map[string]*num.Pool{"portable": nil, "fast": fastPool} {
		w := worldOf(t, `{"bounds": {"min": [-0.6, 0, -0.4], "max": [0.6, 1, 0.4]}, "systems": {"fluid": {"h": 0.1}, "nbody": {"enabled": true}}}`,
			`{"type": "spawn_sphere", "radius": 0.2, "pos": [0.3, 0.4, 0], "material": "wood"}, {"type": "spawn_box", "half_extents": [0.05, 0.05, 0.05], "pos": [-0.4, 0.05, 0]},
			 {"type": "spawn_fluid_box", "min": [-0.6, 0, -0.4], "max": [0.6, 0.4, 0.4]}, {"type": "heat_source", "pos": [0, 0.2, 0], "radius": 0.2, "power_watts": 1e4},
			 {"type": "spawn_nbody", "pos": [0, 0, 0], "mass": 1e9}, {"type": "apply_force", "target": {"body": 0}, "force": [0, 1, 0], "ticks": 1000}, %s`,
			ball(num.V(0, 0.5, 0), `, "tick": 5000`))
		w.ticks(t, 120)
		w.run.Pool = pool
		if allocations := testing.AllocsPerRun(1, func() { w.ticks(t, 10) }); allocations > 0 {
			t.Errorf("%s: %v allocations in 10 ticks", name, allocations)
		}
	}
}

func TestOneBallWorldIsAFewKilobytes(t *testing.T) {
	heap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc)
	}
	before, worlds := heap(), make([]*World, 1000)
	for i := range worlds {
		worlds[i] = worldOf(t, `{}`, "%s", ball(num.V(0, 0.1, 0), ""))
		worlds[i].ticks(t, 2)
	}
	if each := (heap() - before) / float64(len(worlds)); each > 7000 {
		t.Errorf("a world takes %.0f bytes", each)
	}
	runtime.KeepAlive(worlds)
}
