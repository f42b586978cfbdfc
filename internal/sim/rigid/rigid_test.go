package rigid

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"worldsim/internal/num"
	"worldsim/internal/sim/collide"
)

const (
	g  = 9.80665
	dt = 1.0 / 60
)

type scene struct {
	System
	Settings
	runner   num.Runner
	portable bool
}

var fastPool = num.NewPool(2, true)

func onFloor() *scene {
	walls := num.Box{Min: num.V(-50, 0, -50), Max: num.V(50, 50, 50)}
	return &scene{Settings: Settings{Gravity: num.V(0, -g, 0), Walls: &walls, Friction: 0.35, Restitution: 0.6, Substeps: 2}}
}

func inSpace() *scene {
	return &scene{Settings: Settings{Friction: 0.35, Restitution: 0.6, Substeps: 2}}
}

func (s *scene) add(shape collide.Shape, mass float64, pos num.Vec3) *Body {
	s.Bodies = append(s.Bodies, Body{Shape: shape, Mass: mass, Pos: pos, Rot: num.NoRotation(), Friction: Unset, Restitution: Unset})
	return &s.Bodies[len(s.Bodies)-1]
}

type failer interface{ Fatal(...any) }

func (s *scene) run(t failer, ticks int) {
	if s.runner.Pool == nil && !s.portable {
		s.runner.Pool = fastPool
	}
	for range ticks {
		n, err := s.Begin(&s.runner, &s.Settings, dt)
		if err != nil {
			t.Fatal(err)
		}
		for range n {
			s.Substep(dt / float64(n))
		}
		if err := s.End(); err != nil {
			t.Fatal(err)
		}
		s.AgeForces()
	}
}

func (s *scene) totals() (energy float64, momentum, angular num.Vec3) {
	for i := range s.Bodies {
		b := &s.Bodies[i]
		energy += b.Mass*(b.Vel.Len2()/2-s.Gravity.Dot(b.Pos)) + b.Spin.Dot(b.SpinMomentum())/2
		momentum = momentum.AddScaled(b.Vel, b.Mass)
		angular = angular.Add(b.SpinMomentum()).AddScaled(b.Pos.Cross(b.Vel), b.Mass)
	}
	return energy, momentum, angular
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s = %.6g, want %.6g ± %g", what, got, want, tolerance)
	}
}

func cube(side float64) collide.Shape { return collide.Box(num.Splat(side / 2)) }

func TestBounceFollowsTheExactPath(t *testing.T) {
	s := onFloor()
	s.add(collide.Sphere(0.1), 1, num.V(0, 1.1, 0)).Restitution = 0.8
	s.run(t, 45)
	landing := math.Sqrt(2 / g)
	since := 45*dt - landing
	near(t, "height", s.Bodies[0].Pos.Y, 0.1+0.8*g*landing*since-g*since*since/2, 1e-9)
}

func TestGlancingBlowLeavesAlongTheLineOfCentres(t *testing.T) {
	s := inSpace()
	s.Friction, s.Restitution = 0, 1
	s.add(collide.Sphere(0.05), 1, num.V(-1.03, 0.05, 0)).Vel = num.V(8, 0, 0)
	s.add(collide.Sphere(0.05), 1, num.Vec3{})
	s.run(t, 20)
	struck := s.Bodies[1].Vel
	near(t, "angle", math.Atan2(-struck.Y, struck.X), math.Pi/6, 0.01)
	near(t, "speed", struck.Len(), 8*math.Cos(math.Pi/6), 0.05)
}

func TestNearMissIsNoCollision(t *testing.T) {
	s := inSpace()
	s.add(collide.Sphere(0.05), 1, num.V(-1.1, 0.105, 0)).Vel = num.V(20, 0, 0)
	s.add(collide.Sphere(0.05), 1, num.Vec3{})
	s.run(t, 10)
	near(t, "speed of the ball passed", s.Bodies[1].Vel.Len(), 0, 0)
}

func TestFastBallDoesNotPassThroughAThinWall(t *testing.T) {
	s := inSpace()
	s.add(collide.Box(num.V(0.005, 1, 1)), 1, num.Vec3{}).Motion = Static
	s.add(collide.Sphere(0.05), 1, num.V(-7, 0, 0)).Vel = num.V(300, 0, 0)
	s.run(t, 5)
	near(t, "rebound", s.Bodies[1].Vel.X, -180, 1e-6)
}

func TestBoxHoldsOrSlidesOnARampByCoulombsLaw(t *testing.T) {
	for _, degrees := range []float64{20, 30} {
		sin, cos := math.Sincos(degrees * math.Pi / 180)
		s := onFloor()
		s.Friction, s.Gravity = 0.5, num.V(0.6*g*sin, -g*cos, 0.8*g*sin)
		s.add(collide.Box(num.V(0.5, 0.2, 0.5)), 3, num.V(0, 0.2, 0))
		s.run(t, 120)
		before := s.Bodies[0].Vel
		s.run(t, 60)
		want := max(0, g*(sin-0.5*cos))
		gained := s.Bodies[0].Vel.Sub(before)
		near(t, "acceleration along x", gained.X, 0.6*want, 0.01*want+1e-6)
		near(t, "acceleration along z", gained.Z, 0.8*want, 0.01*want+1e-6)
	}
}

func TestStackOfTenStandsAndSleeps(t *testing.T) {
	for _, side := range []float64{0.1, 1} {
		s := onFloor()
		s.Sleep = true
		for i := range 10 {
			s.add(cube(side), 1, num.V(0.01*side*float64(i%2), side*(float64(i)+0.5), 0))
		}
		s.run(t, 900)
		top := s.Bodies[9]
		near(t, "height of the top", top.Pos.Y, 9.5*side, 0.05*min(side, 0.2))
		near(t, "drift of the top", math.Hypot(top.Pos.X-0.01*side, top.Pos.Z), 0, 0.01)
		if top.Island == 0 {
			t.Errorf("side %g: still awake at %g m/s", side, top.Vel.Len())
		}
	}
}

func TestHeavyCubeRestsOnALightOne(t *testing.T) {
	for _, side := range []float64{0.1, 0.2, 0.5, 1} {
		for _, ratio := range []float64{100, 1000} {
			s := onFloor()
			s.add(cube(side), 1, num.V(0, side/2, 0))
			s.add(cube(side), ratio, num.V(0, 1.5*side+0.1, 0))
			s.run(t, 300)
			near(t, "distance of the heavy cube from rest", s.Bodies[1].Pos.Sub(num.V(0, 1.5*side, 0)).Len(), 0, 0.005)
			near(t, "its speed", s.Bodies[1].Vel.Len(), 0, 0.005)
		}
	}
}

func TestCapsuleComesToRestLyingOnABox(t *testing.T) {
	s := onFloor()
	s.add(collide.Box(num.V(2, 0.25, 2)), 1, num.V(0, 0.25, 0)).Motion = Static
	s.add(collide.Capsule(0.1, 0.3), 2, num.V(0, 1.2, 0)).Rot = num.NoRotation().Turn(num.V(0, 0, 0.6))
	s.run(t, 400)
	near(t, "height", s.Bodies[1].Pos.Y, 0.6, 0.002)
	near(t, "tilt", s.Bodies[1].Rot.Mat()[1].Y, 0, 0.005)
}

func TestKinematicPlatformCarriesABox(t *testing.T) {
	s := onFloor()
	platform := s.add(collide.Box(num.V(2, 0.1, 2)), 1, num.V(0, 1, 0))
	platform.Motion, platform.Vel = Kinematic, num.V(0.5, 0.2, 0)
	s.add(cube(0.4), 1, num.V(0, 1.3, 0))
	s.run(t, 120)
	near(t, "platform", s.Bodies[0].Pos.X, 1, 1e-9)
	near(t, "speed of the box", s.Bodies[1].Vel.Sub(s.Bodies[0].Vel).Len(), 0, 1e-3)
}

func TestTumblingBoxKeepsItsEnergyAndAngularMomentum(t *testing.T) {
	s := inSpace()
	s.add(collide.Box(num.V(0.5, 0.3, 0.1)), 2, num.Vec3{}).Spin = num.V(0.01, 5, 0.01)
	energy, _, angular := s.totals()
	flipped := false
	for range 600 {
		s.run(t, 1)
		flipped = flipped || s.Bodies[0].Rot.Mat()[1].Y < -0.9
	}
	energyAfter, _, angularAfter := s.totals()
	near(t, "energy", energyAfter/energy, 1, 0.01)
	near(t, "angular momentum", angularAfter.Sub(angular).Len()/angular.Len(), 0, 0.02)
	if !flipped {
		t.Error("a spin about the middle axis must flip")
	}
}

func TestSleepersWake(t *testing.T) {
	wakers := map[string]func(s *scene){
		"support removed": func(s *scene) { s.Remove(0) },
		"force":           func(s *scene) { s.Forces = append(s.Forces, Force{Force: num.V(100, 0, 0), Remaining: 30}) },
		"blow":            func(s *scene) { s.add(collide.Sphere(0.2), 5, num.V(-2, 1.5, 0)).Vel = num.V(10, 0, 0) },
	}
	for name, disturb := range wakers {
		s := onFloor()
		s.Sleep = true
		s.add(cube(1), 1, num.V(0, 0.5, 0))
		s.add(cube(1), 1, num.V(0, 1.5, 0)).ID = 7
		s.run(t, 200)
		before := s.Bodies[1]
		if before.Island == 0 {
			t.Fatal("the stack did not fall asleep")
		}
		disturb(s)
		s.run(t, 60)
		for _, b := range s.Bodies {
			if b.ID == 7 && b.Pos.Sub(before.Pos).Len() < 0.1 {
				t.Errorf("%s: the top cube stayed at %v", name, b.Pos)
			}
		}
	}
}

func TestSlowDrifterNeverSleeps(t *testing.T) {
	s := inSpace()
	s.Sleep = true
	s.add(collide.Sphere(0.1), 1, num.Vec3{}).Vel = num.V(1e-4, 0, 0)
	s.run(t, 600)
	near(t, "distance", s.Bodies[0].Pos.X, 1e-3, 1e-12)
}

func randomBodies(s *scene, rng *num.RNG, n int, centre num.Vec3) {
	for i := range n {
		shape := []collide.Shape{
			collide.Sphere(rng.Uniform(0.1, 0.25)),
			collide.Capsule(rng.Uniform(0.05, 0.12), rng.Uniform(0.02, 0.17)),
			collide.Box(rng.InCube(0.06).Add(num.Splat(0.12))),
		}[rng.Uint64()%3]
		offset := num.V(float64(i%2)-0.5, float64(i/4), float64(i/2%2)-0.5).Scale(0.65)
		b := s.add(shape, 700*shape.Volume(), centre.Add(offset))
		b.Rot, b.Vel, b.Spin = b.Rot.Turn(rng.InCube(1)), rng.InCube(0.5).AddScaled(offset, -3), rng.InCube(3)
	}
}

func TestCollisionsKeepMomentumAndAddNoEnergy(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rng := num.NewRNG(rapid.Uint64().Draw(t, "seed"))
		s := inSpace()
		s.Restitution, s.Friction = rng.Uniform(0, 1), rng.Uniform(0, 1)
		randomBodies(s, &rng, 8, num.Vec3{})
		energy, momentum, _ := s.totals()
		s.run(t, 40)
		energyAfter, momentumAfter, _ := s.totals()
		if drift := momentumAfter.Sub(momentum).Len(); drift > 1e-9 {
			t.Fatalf("momentum changed by %g", drift)
		}
		if energyAfter > energy*1.001 {
			t.Fatalf("energy rose from %g to %g", energy, energyAfter)
		}
	})
}

func TestMixedPileSettlesWithoutOverlap(t *testing.T) {
	for seed := range uint64(6) {
		rng := num.NewRNG(seed)
		s := onFloor()
		*s.Walls = num.Box{Min: num.V(-0.65, 0, -0.65), Max: num.V(0.65, 20, 0.65)}
		randomBodies(s, &rng, 40, num.V(0, 0.4, 0))
		s.run(t, 900)
		deepest, fastest := 0.0, 0.0
		for _, p := range s.solver.points {
			deepest = min(deepest, slices.Min(p.gap[:]))
		}
		for _, b := range s.Bodies {
			fastest = max(fastest, b.Vel.Len())
		}
		near(t, "deepest overlap", deepest, 0, 0.003)
		near(t, "fastest body", fastest, 0, 0.1)
	}
}

// The plate touches more balls than there are colours.
func TestVectorLanesAndThreadsChangeNoBit(t *testing.T) {
	var ends [2][]Body
	for i := range ends {
		rng, s := num.NewRNG(1), onFloor()
		s.portable = i == 1
		randomBodies(s, &rng, 40, num.V(20, 0.4, 0))
		s.add(collide.Box(num.V(2, 0.05, 2)), 500, num.V(0, 0.25, 0))
		for k := range 400 {
			s.add(collide.Sphere(0.1), 1, num.V(0.2*float64(k%20)-1.9, 0.1, 0.2*float64(k/20)-1.9))
		}
		s.run(t, 20)
		if ends[i] = s.Bodies; len(s.solver.colours) <= overflow {
			t.Errorf("only %d colours were used", len(s.solver.colours))
		}
		near(t, "the plate", s.Bodies[40].Pos.Y, 0.25, 0.002)
	}
	if !slices.Equal(ends[0], ends[1]) {
		t.Error("the two paths differ")
	}
}

func TestReportedForcesAddUpToTheWeightAndIncludeBlows(t *testing.T) {
	s := onFloor()
	s.add(collide.Sphere(0.1), 2, num.V(0, 1, 0))
	impulse := 0.0
	for range 300 {
		s.run(t, 1)
		for c := range s.Contacts {
			impulse += c.Push * c.Normal.Y * dt
		}
	}
	near(t, "the floor's impulse", impulse, 2*g*300*dt, 1e-3)
}

func TestOffCentreForceAndImpulseTurnABody(t *testing.T) {
	s := inSpace()
	s.add(collide.Sphere(0.5), 10, num.Vec3{}) // I = 1
	s.Forces = append(s.Forces, Force{Force: alongY, Arm: alongX, Torque: alongZ, Remaining: 3})
	s.run(t, 6)
	near(t, "spin", s.Bodies[0].Spin.Z, 0.1, 1e-6)
	s.Strike(0, alongX, alongX)
	near(t, "after the impulse", s.Bodies[0].Spin.X+s.Bodies[0].Vel.X, 1.1, 1e-12)
}
