package heat

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"worldsim/internal/num"
	"worldsim/internal/sim/collide"
)

func gridOf(size num.Vec3, res [3]int) *System {
	return &System{Field: Field{Grid: Grid{num.Box{Max: size}, res}}}
}

func (s *System) step(t interface{ Fatal(...any) }, pool *num.Pool, m *Matter, tick Tick) {
	if _, err := s.Step(&num.Runner{Pool: pool}, m, tick); err != nil {
		t.Fatal(err)
	}
}

func randomField(rng *num.RNG, res [3]int) *System {
	s := gridOf(num.V(1, 2, 1.5), res)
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
		portable, before := &System{Field: Field{fast.Grid, slices.Clone(fast.Kelvin)}}, fast.MeanExcess()
		spread := slices.Max(fast.Kelvin) - slices.Min(fast.Kelvin)
		fast.step(t, pool, &Matter{Alpha: 0.01, Capacity: 1e6}, Tick{DT: 1})
		portable.step(t, nil, &Matter{Alpha: 0.01, Capacity: 1e6}, Tick{DT: 1})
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
		s := gridOf(num.V(1, 2, 1.5), [3]int{20, 24, 22})
		s.allocate()
		k := math.Pi / s.Bounds.Max.At(axis)
		s.eachCentre(s.Bounds, func(cell int, centre num.Vec3) { s.Kelvin[cell] = 300 + 10*math.Cos(k*centre.At(axis)) })
		start := s.Kelvin[0] - 300
		s.step(t, nil, &Matter{Alpha: 0.01, Capacity: 1e6}, Tick{DT: 2})
		if got, want := start-(s.Kelvin[0]-300), start*(1-math.Exp(-0.01*k*k*2)); math.Abs(got/want-1) > 0.01 {
			t.Errorf("axis %d: decayed by %g K, want %g", axis, got, want)
		}
	}
}

func TestProbeIsTrilinearAndHoldsTheEdgeValue(t *testing.T) {
	s := gridOf(num.Splat(4), [3]int{4, 4, 4})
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

// filled returns still water on a lattice that fills the grid, in air.
func filled(s *System, pitch float64) (*Matter, parcels) {
	var water parcels
	size := s.Bounds.Size().Scale(1.0001 / pitch)
	lattice := Grid{s.Bounds, [3]int{int(size.X), int(size.Y), int(size.Z)}}
	lattice.eachCentre(s.Bounds, func(_ int, centre num.Vec3) { water = append(water, [2]num.Vec3{centre}) })
	return &Matter{
		Alpha: 2e-5, Capacity: 1200, Water: water, Warmth: make([]float64, len(water)), Pitch: pitch, Density: 1000,
		Expansion: func(warmth float64) float64 { return 2e-4 * warmth },
	}, water
}

func TestStillWaterConductsAtItsOwnRate(t *testing.T) {
	for _, pitch := range []float64{0.0125, 0.02, 0.04} {
		s := gridOf(num.V(0.6, 0.12, 0.12), [3]int{20, 4, 4})
		m, water := filled(s, pitch)
		k, weights := math.Pi/0.6, 0.0
		for i := range water {
			m.Warmth[i] = math.Cos(k * water[i][0].X)
			weights += m.Warmth[i] * m.Warmth[i]
		}
		for range 200 {
			s.step(t, nil, m, Tick{DT: 500, Frozen: s.Freeze(m, nil)})
		}
		left := 0.0
		for i := range water {
			left += m.Warmth[i] * math.Cos(k*water[i][0].X) / weights
		}
		if alpha := -math.Log(left) / (k * k * 1e5); math.Abs(alpha/1.43e-7-1) > 0.25 {
			t.Errorf("at a pitch of %g the diffusivity is %g", pitch, alpha)
		}
	}
}

func TestFrozenFlowCarriesHeatAtThePumpsSpeed(t *testing.T) {
	s := gridOf(num.V(4, 0.4, 0.4), [3]int{40, 4, 4})
	m, water := filled(s, 0.1)
	s.Set(m, num.Box{Min: num.V(0.5, 0, 0), Max: num.V(1, 1, 1)}, 350)
	for range 10 {
		ports := []Port{{Pos: num.V(0, 0.2, 0.2), Radius: 0.25, Flow: 0.24}, {Pos: num.V(4, 0.2, 0.2), Radius: 0.25, Flow: -1}}
		if s.step(t, nil, m, Tick{DT: 0.1, Frozen: s.Freeze(m, ports)}); ports[1].Flow != -0.24 {
			t.Fatalf("the drain takes %g m³/s of the 0.24 that come in", -ports[1].Flow)
		}
	}
	var heat, moment float64
	for i, warmth := range m.Warmth {
		heat, moment = heat+warmth, moment+warmth*water[i][0].X
	}
	if math.Abs(moment/heat-2.25) > 0.01 {
		t.Errorf("the heat is centred at %g m, want 0.75 + 1.5", moment/heat)
	}
}

func TestAnyMatterKeepsHeatAndNeverOvershoots(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rng := num.NewRNG(rapid.Uint64().Draw(t, "seed"))
		s, water, kelvin := randomField(&rng, [3]int{5, 6, 7}), make(parcels, 200), rng.Uniform(300, 400)
		m, _ := filled(s, 1)
		m.Water, m.Warmth, m.Pitch, m.Gravity = water, make([]float64, len(water)), rng.Uniform(0.05, 0.15), rng.InCube(9)
		m.Capacity, m.Alpha = num.Exp(rng.Uniform(7, 16)), num.Exp(rng.Uniform(-14, -5))
		m.Bodies = []Body{{Placed: collide.Placed{Shape: collide.Sphere(rng.Uniform(0.01, 0.3)), Rot: num.NoRotation().Mat()}, Capacity: 1e4, Conductivity: 50, Kelvin: &kelvin}}
		scatter := func() {
			for i := range water {
				water[i] = [2]num.Vec3{rng.InCube(0.45).Add(num.Splat(0.5)), rng.InCube(1)}
			}
			m.Bodies[0].Pos = rng.InCube(0.2).Add(num.V(0.5, 1.3, 1))
		}
		for i := range water {
			m.Warmth[i] = rng.Uniform(300, 400) - Ambient
		}
		scatter()
		before, start, tick := s.Energy(m), slices.Clone(m.Warmth), Tick{DT: rng.Uniform(0.01, 20), Marked: rng.Uint64()%2 == 0}
		if tick.Marked {
			s.Mark(m)
			scatter()
		} else {
			tick.Frozen = s.Freeze(m, nil)
		}
		s.step(t, nil, m, tick)
		all := append([]float64{kelvin, Ambient + slices.Min(m.Warmth), Ambient + slices.Max(m.Warmth)}, s.Kelvin...)
		if after := s.Energy(m); math.Abs(after/before-1) > 1e-11 || slices.Min(all) < 299.999 || slices.Max(all) > 400.001 || slices.Equal(start, m.Warmth) {
			t.Fatalf("the heat went from %v to %v; the range is %v to %v", before, after, slices.Min(all), slices.Max(all))
		}
	})
}
