package fluid

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"worldsim/internal/num"
	"worldsim/internal/sim/collide"
)

func settingsWith(h float64) Settings {
	return Settings{
		H: h, Density: 1000, SoundSpeed: 12, Viscosity: 0.08, Gravity: num.V(0, -9.80665, 0),
		Bounds: num.Box{Min: num.V(-2, 0, -2), Max: num.V(2, 4, 2)}, Container: true,
	}
}

type failer interface{ Fatal(...any) }

func (s *System) spawn(t failer, c Settings, region Region, capacity int, solids ...collide.Placed) Outcome {
	rng := num.NewRNG(1)
	out, err := s.Add(&num.Runner{}, c, &Spawn{Region: region, Capacity: capacity, Solids: solids}, &rng)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func (s *System) substeps(t failer, run *num.Runner, c Settings, n int) {
	s.Begin(run, &c)
	for range n {
		if err := s.Substep(run, s.LongestSubstep(nil)); err != nil {
			t.Fatal(err)
		}
	}
	s.End(run)
}

func cloud(rng *num.RNG, n int, half float64) []Particle {
	particles := make([]Particle, n)
	for i := range particles {
		particles[i] = Particle{Narrow(rng.InCube(half).Add(num.V(0, 2, 0))), Narrow(rng.InCube(1)), float32(rng.Uniform(950, 1050)), 0}
	}
	return particles
}

// The clouds run from a scatter of strays to a crush that overflows the list of candidates.
func TestEveryPathAndEveryEarlierOrderGiveTheSameBits(t *testing.T) {
	pool := num.NewPool(3, true)
	defer pool.Close()
	var reused System
	for _, half := range []float64{0.08, 0.3, 1.9, 1e6} {
		rng := num.NewRNG(7)
		c := settingsWith(0.06)
		c.Container = half < 2
		fresh := System{Particles: cloud(&rng, 2101, half)}
		reused.Particles = slices.Clone(fresh.Particles)
		fresh.substeps(t, &num.Runner{}, c, 3)
		reused.substeps(t, &num.Runner{Pool: pool}, c, 3)
		if !slices.Equal(fresh.Particles, reused.Particles) {
			t.Errorf("a cloud of ±%g m: the paths differ", half)
		}
	}
}

// reference is one substep as docs/physics.md states it, over all pairs and in float64.
func reference(particles []Particle, i int, c Settings, dt float64) (accel num.Vec3, rate, rho float64) {
	h, m, sum := c.H, c.ParticleMass(), 0.0
	pi := particles[i]
	hat := func(p Particle) float64 { return max(float64(p.Rho), c.Density) }
	for _, pj := range particles {
		x, v := pi.Pos.Wide().Sub(pj.Pos.Wide()), pi.Vel.Wide().Sub(pj.Vel.Wide())
		r := x.Len()
		q, held := r/h, max(r/h, 2.0/3)
		sum += m * (math.Pow(max(2-q, 0), 3)/4 - math.Pow(max(1-q, 0), 3)) / (math.Pi * h * h * h)
		r2 := max(r*r, 0.01*h*h)
		f := (0.75*math.Pow(max(2-held, 0), 2) - 3*math.Pow(max(1-held, 0), 2)) / (math.Pi * h * h * h * h) * r / r2
		rate += m*f*-v.Dot(x) + 0.2*h*c.SoundSpeed*m/hat(pj)*(hat(pj)-hat(pi))*f
		pressure := c.Pressure(float64(pi.Rho)) + c.Pressure(float64(pj.Rho)) - c.Viscosity*c.SoundSpeed*h*c.Density*min(v.Dot(x), 0)/r2
		accel = accel.AddScaled(x, m*pressure/(hat(pi)*hat(pj))*f)
	}
	rho = float64(pi.Rho) + dt*rate
	return accel.Add(c.Gravity), rate, rho + (sum-rho)*20*dt/(1+20*dt)
}

func TestSubstepMatchesASumOverAllPairs(t *testing.T) {
	pool := num.NewPool(1, true)
	defer pool.Close()
	run, rng, c := &num.Runner{Pool: pool}, num.NewRNG(2), settingsWith(0.06)
	start := cloud(&rng, 1200, 0.25)
	s := System{Particles: slices.Clone(start)}
	s.Begin(run, &c)
	dt := s.LongestSubstep(nil)
	s.substeps(t, run, c, 1)
	for i, p := range s.Particles {
		accel, rate, rho := reference(start, i, c, dt)
		if got := p.Vel.Wide().Sub(start[i].Vel.Wide()).Scale(1 / dt); got.Sub(accel).Len() > 0.01 ||
			math.Abs(float64(p.Rate)-rate) > 0.5 || math.Abs(float64(p.Rho)-rho) > 0.01 {
			t.Fatalf("particle %d: a = %v, rate %v, ρ = %v; want %v, %v, %v", i, got, p.Rate, p.Rho, accel, rate, rho)
		}
	}
}

func TestPlaneShareIsTheKernelsIntegral(t *testing.T) {
	for _, d := range []float64{-1.5, 0, 0.3, 1, 1.7} {
		const n = 4000
		want := 0.0
		for i := range n { // a shell of radius q has (1 − d/q)/2 of its area beyond the plane
			q := 2 * (float64(i) + 0.5) / n
			w := ((2-q)*(2-q)*(2-q)/4 - math.Pow(max(1-q, 0), 3)) / math.Pi
			want += w * 4 * math.Pi * q * q * num.Clamp((1-d/q)/2, 0, 1) * 2 / n
		}
		share, slope := beyondPlane(d)
		ahead, _ := beyondPlane(d + 1e-6)
		if math.Abs(share-want) > 1e-5 || math.Abs((share-ahead)/1e-6-slope) > 1e-4 {
			t.Errorf("at %g h: λ = %g with slope %g, want %g and %g", d, share, slope, want, (share-ahead)/1e-6)
		}
	}
}

func TestBallHasTheParticlesOfWorldSim01(t *testing.T) {
	for _, c := range []struct {
		h, radius float64
		want      int
	}{{0.1, 0.62, 2109}, {0.06, 0.7, 14771}} {
		var s System
		if out := s.spawn(t, settingsWith(c.h), Ball(num.V(0, 1, 0), c.radius), 48000); out != (Outcome{Added: c.want, H: c.h}) {
			t.Errorf("h %g, radius %g: %+v, want %d particles", c.h, c.radius, out, c.want)
		}
	}
}

func TestBoxHoldsItsVolumeToWithinALayer(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rng := num.NewRNG(rapid.Uint64().Draw(t, "seed"))
		c := settingsWith(rng.Uniform(0.05, 0.15))
		box := num.Box{Min: c.Bounds.Min, Max: c.Bounds.Min.Add(rng.InCube(0.4).Add(num.Splat(0.6)))}
		if rng.Uint64()%2 == 0 {
			c.Bounds = box // filled to the lid
		}
		var s System
		out := s.spawn(t, c, Region{Box: box}, 48000)
		if depth := float64(out.Added) * c.ParticleMass() / c.Density / (box.Size().X * box.Size().Z); math.Abs(depth-box.Size().Y) > 1.3*c.Pitch() || out.Clipped {
			t.Fatalf("%+v is %g m deep, want %g", out, depth, box.Size().Y)
		}
	})
}

func TestSpawnOverTheCapIsCoarsenedAndKeepsItsShape(t *testing.T) {
	var s System
	c, centre := settingsWith(0.06), num.V(0, 1, 0)
	out := s.spawn(t, c, Ball(centre, 0.7), 4000)
	c.H = s.Smoothing(c.H)
	bounds := extentOf(s.Particles).box
	volume := float64(out.Added) * c.ParticleMass() / c.Density
	if out.Added > 4000 || out.Added < 3700 || out.H != c.H || math.Abs(volume/(4.0/3*math.Pi*0.343)-1) > 0.03 ||
		bounds.Centre().Sub(centre).Len() > 0.01 || !bounds.Size().Sub(num.Splat(1.4)).Within(2*c.Pitch()) {
		t.Errorf("%+v holds %g m³ in %v", out, volume, bounds)
	}
	second := s.spawn(t, c, Ball(num.V(0, 3, 0), 0.5), 4000)
	if want := 4.0/3*math.Pi*0.125 - float64(second.Added)*c.ParticleMass()/c.Density; second.H != c.H || math.Abs(second.OverBudget/want-1) > 0.05 {
		t.Errorf("the second spawn gave %+v, want %g m³ left out", second, want)
	}
}

func TestSpawnLeavesOutSolidsAndWater(t *testing.T) {
	var s System
	c := settingsWith(0.06)
	lower, upper := num.Box{Min: num.V(0, 0, 0), Max: num.V(0.6, 0.6, 0.6)}, num.Box{Min: num.V(0, 0.3, 0), Max: num.V(0.6, 0.9, 0.6)}
	ball := collide.Placed{Shape: collide.Sphere(0.2), Pos: lower.Centre(), Rot: num.NoRotation().Mat()}
	if out := s.spawn(t, c, Region{Box: lower}, 48000, ball); math.Abs(out.Displaced/ball.Volume()-1) > 0.25 {
		t.Errorf("%+v, want about %g m³ displaced", out, ball.Volume())
	}
	if out := s.spawn(t, c, Region{Box: upper}, 48000, ball); math.Abs(out.Displaced/0.108-1) > 0.15 {
		t.Errorf("%+v, want about 0.108 m³ displaced", out)
	}
}

func TestVastSpawnIsBoundedByTheCap(t *testing.T) {
	c := settingsWith(0.01)
	c.Bounds = num.BoxAround(num.Vec3{}, num.Splat(30))
	var empty, wet System
	wet.spawn(t, c, Ball(num.Vec3{}, 0.02), 4000)
	if out := empty.spawn(t, c, Ball(num.Vec3{}, 19.9), 4000); out.Added > 4000 || out.Added < 3500 || out.OverBudget > 0 {
		t.Errorf("into an empty world: %+v", out)
	}
	if out := wet.spawn(t, c, Ball(num.Vec3{}, 19.9), 4000); len(wet.Particles) != 4000 || math.Abs(out.OverBudget/33010-1) > 0.01 {
		t.Errorf("beside other water: %+v", out)
	}
}

func TestExtremeSettingsStayStable(t *testing.T) {
	pool := num.NewPool(2, true)
	defer pool.Close()
	for name, change := range map[string]func(*Settings){
		"treacle": func(c *Settings) { c.Viscosity = 2 }, "inviscid": func(c *Settings) { c.Viscosity = 0 },
		"soft": func(c *Settings) { c.SoundSpeed = 1 }, "light": func(c *Settings) { c.Density = 1 },
	} {
		c := settingsWith(0.1)
		c.Bounds = num.Box{Max: num.V(1, 2, 0.5)}
		change(&c)
		var s System
		s.spawn(t, c, Region{Box: num.Box{Max: num.Splat(0.5)}}, 4000)
		energy := func() (sum float64) {
			for _, p := range s.Particles {
				sum += p.Vel.Wide().Len2()/2 - c.Gravity.Dot(p.Pos.Wide())
			}
			return sum
		}
		before := energy()
		s.substeps(t, &num.Runner{Pool: pool}, c, 600)
		if box := extentOf(s.Particles).box; energy() > 0.9*before || box.Max.X < 0.8 {
			t.Errorf("%s: the water lies in %v with %.2f of its energy", name, box, energy()/before)
		}
	}
}
