package heat

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"worldsim/internal/num"
)

func randomField(rng *num.RNG, res [3]int) *System {
	s := &System{Grid: Grid{num.Box{Max: num.V(1, 2, 1.5)}, res}}
	for range s.Cells() {
		s.Kelvin = append(s.Kelvin, rng.Uniform(300, 400))
	}
	return s
}

func TestConductionKeepsHeatAndGivesTheSameBitsOnEveryPath(t *testing.T) {
	pool := num.NewPool(3, true)
	defer pool.Close()
	for _, res := range [][3]int{{4, 4, 4}, {5, 7, 9}, {33, 31, 40}} {
		rng := num.NewRNG(1)
		fast := randomField(&rng, res)
		portable, before := &System{Grid: fast.Grid, Kelvin: slices.Clone(fast.Kelvin)}, fast.MeanExcess()
		spread := slices.Max(fast.Kelvin) - slices.Min(fast.Kelvin)
		fast.Conduct(&num.Runner{Pool: pool}, 1, 0.01)
		portable.Conduct(&num.Runner{}, 1, 0.01)
		if !slices.Equal(fast.Kelvin, portable.Kelvin) {
			t.Errorf("%v: the paths differ", res)
		}
		if after := slices.Max(fast.Kelvin) - slices.Min(fast.Kelvin); math.Abs(fast.MeanExcess()-before) > 1e-10 || after > 0.95*spread {
			t.Errorf("%v: the mean went from %v to %v and the spread from %v to %v", res, before, fast.MeanExcess(), spread, after)
		}
	}
}

func TestModeDecaysAtTheSameRateAlongEachAxis(t *testing.T) {
	for axis := range 3 {
		s := &System{Grid: Grid{num.Box{Max: num.V(1, 2, 1.5)}, [3]int{20, 24, 22}}}
		s.allocate()
		k := math.Pi / s.Bounds.Max.At(axis)
		s.eachCentre(s.Bounds, func(cell int, centre num.Vec3) { s.Kelvin[cell] = 300 + 10*math.Cos(k*centre.At(axis)) })
		start := s.Kelvin[0] - 300
		s.Conduct(&num.Runner{}, 2, 0.01)
		if got, want := start-(s.Kelvin[0]-300), start*(1-math.Exp(-0.01*k*k*2)); math.Abs(got/want-1) > 0.01 {
			t.Errorf("axis %d: decayed by %g K, want %g", axis, got, want)
		}
	}
}

func TestProbeIsTrilinearAndHoldsTheEdgeValue(t *testing.T) {
	s := &System{Grid: Grid{num.Box{Max: num.Splat(4)}, [3]int{4, 4, 4}}}
	s.allocate()
	slope := num.V(1, 10, 100)
	s.eachCentre(s.Bounds, func(cell int, centre num.Vec3) { s.Kelvin[cell] = centre.Dot(slope) })
	for point, want := range map[num.Vec3]float64{num.V(1.2, 2.7, 3.1): 338.2, num.V(-9, 99, 0.5): 85.5} {
		if got := s.At(point); math.Abs(got-want) > 1e-9 {
			t.Errorf("At(%v) = %v, want %v", point, got, want)
		}
	}
}

type parcels [][2]num.Vec3

func (p parcels) Motion(i int) (pos, vel num.Vec3) { return p[i][0], p[i][1] }

func TestFlowCarriesHeatAtItsOwnSpeed(t *testing.T) {
	s := &System{Grid: Grid{num.Box{Max: num.V(4, 0.4, 0.4)}, [3]int{40, 4, 4}}}
	var water parcels
	s.eachCentre(s.Bounds, func(_ int, centre num.Vec3) { water = append(water, [2]num.Vec3{centre, num.V(1.5, 0, 0)}) })
	s.Set(num.Box{Min: num.V(0.5, 0, 0), Max: num.V(1, 1, 1)}, 350)
	for range 10 {
		if err := s.Carry(water, len(water), 0.1, 0.1, 10); err != nil {
			t.Fatal(err)
		}
	}
	var heat, moment float64
	s.eachCentre(s.Bounds, func(cell int, centre num.Vec3) {
		heat, moment = heat+s.Kelvin[cell]-Ambient, moment+(s.Kelvin[cell]-Ambient)*centre.X
	})
	if math.Abs(moment/heat-2.25) > 0.01 {
		t.Errorf("the heat is centred at %g m, want 0.75 + 1.5", moment/heat)
	}
}

func TestAnyFlowKeepsHeatAndNeverOvershoots(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rng := num.NewRNG(rapid.Uint64().Draw(t, "seed"))
		s := randomField(&rng, [3]int{5, 6, 7})
		water := make(parcels, 200)
		for i := range water {
			water[i] = [2]num.Vec3{rng.InCube(1).Add(num.Splat(0.8)), rng.InCube(5)}
		}
		before, start := s.MeanExcess(), slices.Clone(s.Kelvin)
		if err := s.Carry(water, len(water), rng.Uniform(0.05, 0.5), 0.1, 1000); err != nil || slices.Equal(start, s.Kelvin) {
			t.Fatalf("nothing moved: %v", err)
		}
		if math.Abs(s.MeanExcess()-before) > 1e-10 || slices.Min(s.Kelvin) < 300 || slices.Max(s.Kelvin) > 400 {
			t.Fatalf("the mean went from %v to %v; the range is %v to %v", before, s.MeanExcess(), slices.Min(s.Kelvin), slices.Max(s.Kelvin))
		}
	})
}
