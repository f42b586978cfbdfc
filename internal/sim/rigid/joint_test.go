package rigid

import (
	"math"
	"testing"

	"pgregory.net/rapid"

	"worldsim/internal/num"
	"worldsim/internal/sim/collide"
)

var alongX, alongY, alongZ = num.V(1, 0, 0), num.V(0, 1, 0), num.V(0, 0, 1)

func hanging() *scene {
	s := inSpace()
	s.Gravity = num.V(0, -g, 0)
	return s
}

func (s *scene) join(kind JointKind, child, parent int32, anchor, axis num.Vec3) *Joint {
	childAnchor := anchor
	if kind == Distance {
		childAnchor = s.Bodies[child].Pos
	}
	j := s.NewJoint(kind, child, parent, childAnchor, anchor, axis)
	if kind == Distance {
		j.Lower, j.Upper = j.Position, j.Position
	}
	s.Joints = append(s.Joints, j)
	return &s.Joints[len(s.Joints)-1]
}

func (s *scene) first() JointState { return s.Measure(&s.Joints[0]) }

func (s *scene) widestJointGap() (widest float64) {
	for i := range s.Joints {
		state := s.Measure(&s.Joints[i])
		widest = max(widest, state.ChildAnchor.Sub(state.ParentAnchor).Len())
	}
	return widest
}

func TestPendulumKeepsItsPeriodAndEnergyOnAnyJoint(t *testing.T) {
	for _, kind := range []JointKind{Revolute, Spherical, Distance} {
		s := hanging()
		s.add(collide.Sphere(0.02), 1, num.V(0.5, -math.Sqrt(0.75), 0))
		s.join(kind, 0, -1, num.Vec3{}, alongZ)
		var crossings []float64
		for tick := 0; len(crossings) < 11; tick++ {
			before := s.Bodies[0].Pos.X
			if s.run(t, 1); before > 0 && s.Bodies[0].Pos.X <= 0 {
				crossings = append(crossings, (float64(tick)+before/(before-s.Bodies[0].Pos.X))*dt)
			}
		}
		energy, _, _ := s.totals()
		near(t, "period", (crossings[10]-crossings[0])/10/(2*math.Pi/math.Sqrt(g)*1.01741), 1, 0.002)
		near(t, "energy", (energy+g)/(g*(1-math.Sqrt(0.75))), 1, 0.02)
	}
}

func TestFixedJointHoldsACantileverAndReportsItsLoad(t *testing.T) {
	s := hanging()
	s.add(cube(0.1), 2, num.V(1.5, 0, 0))
	s.join(Fixed, 0, -1, num.Vec3{}, alongY)
	s.run(t, 120)
	near(t, "sag", s.Bodies[0].Pos.Y, 0, 0.001)
	near(t, "force", s.first().Force.Y, 2*g, 1e-3)
	near(t, "torque", s.first().Torque.Z, 3*g, 1e-2)
}

func TestSliderFallsAlongItsAxisToItsLimit(t *testing.T) {
	s := hanging()
	s.add(cube(0.2), 3, num.V(0, 0, 0.4))
	s.join(Prismatic, 0, -1, num.Vec3{}, num.V(0.8, -0.6, 0)).Upper = 2
	s.run(t, 30)
	near(t, "speed", s.first().Velocity, 0.6*g/2, 1e-3)
	s.run(t, 90)
	near(t, "place", s.Bodies[0].Pos.Sub(num.V(1.6, -1.2, 0.4)).Len(), 0, 0.001)
	near(t, "the limit's force", s.Joints[0].LimitForce, -3*0.6*g, 1e-2)
}

func TestMotorsFeelTheInertiaAboutTheJoint(t *testing.T) {
	const inertia = 2 * (1 + 0.4*0.05*0.05)
	arm := func(motor MotorKind, target, most float64, gravity bool) *scene {
		s := inSpace()
		if gravity {
			s = hanging()
		}
		s.add(collide.Sphere(0.05), 2, alongX)
		j := s.join(Revolute, 0, -1, num.Vec3{}, alongZ)
		j.Motor, j.Target, j.MaxForce = motor, target, most
		s.run(t, 180)
		return s
	}
	near(t, "angle under a torque", arm(TorqueMotor, 4, Unlimited, false).first().Position, 4/inertia*4.5, 0.05)
	near(t, "speed of a weak motor", arm(VelocityMotor, 9, 1, false).first().Velocity, 3/inertia, 0.005)
	near(t, "speed of a strong one", arm(VelocityMotor, -9, Unlimited, true).first().Velocity, -9, 0.01)
	servo := arm(PositionMotor, 1, 60, true)
	near(t, "a servo's angle", servo.first().Position, 1, 1e-4)
	near(t, "its torque", servo.Joints[0].MotorForce, 2*g*math.Cos(1), 0.01)

	blocked := arm(VelocityMotor, 0, Unlimited, true)
	blocked.Joints[0].Target, blocked.Joints[0].Upper = 5, 0.5
	blocked.run(t, 60)
	near(t, "a motor at its limit", blocked.first().Position, 0.5, 1e-3)
}

func TestSpringRingsAndDecaysAsWritten(t *testing.T) {
	s := inSpace()
	s.add(cube(0.1), 2, num.Vec3{})
	j := s.join(Prismatic, 0, -1, num.Vec3{}, alongX)
	j.Stiffness, j.Damping, j.Rest = 50, 0.4, 0.1
	s.run(t, 300)
	omega := math.Sqrt(25 - 0.01)
	near(t, "place", s.Bodies[0].Pos.X, 0.1-0.1*math.Exp(-0.5)*(math.Cos(5*omega)+0.1/omega*math.Sin(5*omega)), 0.001)
	j.Stiffness, j.Rest = 1e12, 0.3
	s.run(t, 60)
	near(t, "a spring too stiff for the substep", s.Bodies[0].Pos.X, 0.3, 1e-6)
}

func TestRopeIsSlackUntilItsLengthAndAConeHoldsItsAngle(t *testing.T) {
	s := hanging()
	s.add(collide.Sphere(0.05), 1, num.V(0, -0.2, 0))
	s.add(collide.Sphere(0.05), 1, num.V(6, 0, 0))
	rope := s.join(Distance, 0, -1, num.Vec3{}, alongX)
	rope.Lower, rope.Upper = 0, 1
	s.join(Spherical, 1, -1, num.V(5, 0, 0), alongX).Upper = 0.5
	s.run(t, 15)
	near(t, "free fall", s.Bodies[0].Vel.Y, -g/4, 1e-9)
	s.run(t, 120)
	near(t, "the rope's end", s.Bodies[0].Pos.Y, -1, 0.001)
	near(t, "the cone's edge", s.Bodies[1].Pos.Y, -math.Sin(0.5), 0.001)
}

func TestChainWithAHeavyEndHoldsTogether(t *testing.T) {
	s := hanging()
	for i := range int32(20) {
		s.add(collide.Box(num.V(0.05, 0.015, 0.015)), 0.1+9.9*float64(i/19), num.V(0.1*float64(i)+0.05, 0, 0))
		s.join(Spherical, i, i-1, num.V(0.1*float64(i), 0, 0), alongX)
	}
	widest, most := 0.0, 0.0
	for range 300 {
		s.run(t, 1)
		energy, _, _ := s.totals()
		widest, most = max(widest, s.widestJointGap()), max(most, energy)
	}
	near(t, "the widest gap", widest, 0, 0.004)
	near(t, "the energy gained, of the 200 J that it falls by", most, 0, 4) // when it snaps taut
}

func TestJoinedBodiesInSpaceKeepTheirMomenta(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rng, s := num.NewRNG(rapid.Uint64().Draw(t, "seed")), inSpace()
		randomBodies(s, &rng, 4, num.Vec3{})
		for i := range int32(3) {
			s.Bodies[i].Ignores = 1 // pushing overlaps apart would move them with no momentum
			axis, _ := rng.InCube(1).Direction(alongX)
			j := s.join(JointKind(rng.Uint64()%5), i+1, i, s.Bodies[i].Pos.Add(rng.InCube(0.3)), axis)
			if j.Kind == Revolute {
				j.Motor, j.Target = VelocityMotor, rng.Uniform(-3, 3)
			}
		}
		s.run(t, 2) // they start as if they were not joined
		_, momentum, angular := s.totals()
		s.run(t, 60)
		spins := 0.0
		for _, b := range s.Bodies {
			spins += b.SpinMomentum().Len()
		}
		_, momentumAfter, angularAfter := s.totals()
		if momentumAfter.Sub(momentum).Len() > 1e-8 || angularAfter.Sub(angular).Len() > 0.05*(angular.Len()+spins) {
			t.Fatalf("momentum %v to %v, angular %v to %v", momentum, momentumAfter, angular, angularAfter)
		}
	})
}

func TestJointsFollowRemovalsAndSleep(t *testing.T) {
	s := hanging()
	s.Sleep = true
	for i := range int32(3) {
		s.add(cube(0.5), 1, num.V(0, -0.2*float64(i), 0)) // they overlap
		s.join(Spherical, i, i-1, num.V(0, 0.1-0.2*float64(i), 0), alongX)
		s.Bodies[i].Ignores = uint64(i / 2)
	}
	s.run(t, 120)
	if s.Bodies[2].Island == 0 {
		t.Errorf("it is still awake, at %v", s.Bodies[2].Vel)
	}
	s.Remove(0)
	s.run(t, 30)
	if j := s.Joints[0]; len(s.Joints) != 1 || j.Child != 0 || j.Parent != 1 || s.Check() != nil {
		t.Errorf("the joints are %+v", s.Joints)
	}
	near(t, "the fall of the rest", s.Bodies[0].Vel.Y, -g/2, 1e-3)
}
