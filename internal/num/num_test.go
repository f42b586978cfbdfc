package num

import (
	"math"
	"sync"
	"sync/atomic"
	"testing"

	"pgregory.net/rapid"
)

func TestCbrtIsWithinTwoUlps(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		x := rapid.Float64Range(0, math.MaxFloat64).Draw(t, "x")
		got, want := math.Float64bits(Cbrt(x)), math.Float64bits(math.Cbrt(x))
		if max(got, want)-min(got, want) > 2 {
			t.Fatalf("Cbrt(%g) = %g, want %g", x, Cbrt(x), math.Cbrt(x))
		}
	})
}

func TestTurnFollowsRodriguesFormula(t *testing.T) {
	rng := NewRNG(1)
	for range 100 {
		angle, v := rng.InCube(0.15), rng.InCube(1)
		axis, theta := angle.Direction(Vec3{})
		sin, cos := math.Sincos(theta)
		want := v.Scale(cos).AddScaled(axis.Cross(v), sin).AddScaled(axis, axis.Dot(v)*(1-cos))
		m := NoRotation().Turn(angle).Mat()
		if got := m.Apply(v); got.Sub(want).Len() > 1e-7 || m.Unapply(got).Sub(v).Len() > 1e-12 {
			t.Fatalf("turning %v by %v gave %v, want %v", v, angle, got, want)
		}
		tensor := m.Tensor(V(1, 2, 3))
		if tensor.Apply(m[2]).Sub(m[2].Scale(3)).Len() > 1e-12 || tensor.Solve(tensor.Apply(v)).Sub(v).Len() > 1e-12 {
			t.Fatalf("the tensor %v has the wrong axes or inverse", tensor)
		}
	}
}

// The first outputs follow by hand from the generator's definition.
func TestRNGIsXoshiro(t *testing.T) {
	r := RNG{1, 2, 3, 4}
	for i, want := range []uint64{11520, 0, 1509978240, 1215971899390074240} {
		if got := r.Uint64(); got != want {
			t.Errorf("output %d = %d, want %d", i, got, want)
		}
	}
}

func TestConversionsNeverLeaveTheirRange(t *testing.T) {
	for x, want := range map[float64]int{-1e300: -5, 1e300: 5, -2.5: -3, 2.5: 2, math.NaN(): -5} {
		if got := FloorIn(x, -5, 5); got != want {
			t.Errorf("FloorIn(%g) = %d, want %d", x, got, want)
		}
	}
	if Steps(0.1, 0.02) != 5 || Steps(0.11, 0.02) != 6 || Steps(1, math.Inf(1)) != 1 || Steps(1, 0) != math.MaxInt32 {
		t.Error("Steps miscounts")
	}
}

type taskFunc func(chunk int)

func (f taskFunc) RunChunk(chunk int) { f(chunk) }

func TestPoolRunsEveryChunkOnceForManyNestedCallers(t *testing.T) {
	pool := NewPool(4, false)
	defer pool.Close()
	var callers sync.WaitGroup
	for range 2 * poolSlots {
		callers.Go(func() {
			outer := Runner{Pool: pool}
			for round := range 40 {
				counts := make([]int, 7*round)
				outer.Run(round, taskFunc(func(i int) {
					inner := Runner{Pool: pool}
					inner.Run(7, taskFunc(func(j int) { counts[7*i+j]++ }))
				}))
				for chunk, count := range counts {
					if count != 1 {
						t.Errorf("chunk %d ran %d times", chunk, count)
					}
				}
			}
		})
	}
	callers.Wait()
}

func TestHelpersShareTheWork(t *testing.T) {
	pool := NewPool(2, false)
	defer pool.Close()
	var both sync.WaitGroup
	var met atomic.Int32
	both.Add(2)
	(&Runner{Pool: pool}).Run(2, taskFunc(func(int) {
		both.Done()
		both.Wait() // never returns if one thread has both chunks
		met.Add(1)
	}))
	if met.Load() != 2 {
		t.Errorf("%d chunks met, want 2", met.Load())
	}
}

func TestPanicInAChunkReachesTheCaller(t *testing.T) {
	pool := NewPool(3, false)
	defer pool.Close()
	defer func() {
		if cause := recover(); cause != "boom" {
			t.Errorf("recovered %v, want boom", cause)
		}
	}()
	(&Runner{Pool: pool}).Run(50, taskFunc(func(chunk int) {
		if chunk == 49 {
			panic("boom")
		}
	}))
}
