package vehicle

import (
	"fmt"
	"math"

	"worldsim/internal/num"
	"worldsim/internal/sim/rigid"
)

const (
	longestStep  = 0.005 // s
	shortestStep = 1e-4  // s
	crawl        = 0.5   // m/s, below which a pedal stops braking and drives the other way
	tyreSweeps   = 8
)

// Road is what wheels roll on.
type Road interface {
	// Under returns what a ray from a chassis first meets: a body, or −1 for a wall. distance is beyond reach if nothing is.
	Under(chassis int, origin, direction num.Vec3, reach float64) (body int, distance float64, normal num.Vec3)
}

// LongestStep returns the time, s, for which a wheel's force may be held while the springs stay stable.
func (b *Build) LongestStep(mass float64, inertia num.Vec3) (float64, error) {
	// The acceleration at the wheels for 1 N at each, in the quickest of heave, pitch and roll.
	mobility := max(4/mass, b.Wheelbase*b.Wheelbase/inertia.X, b.Track*b.Track/inertia.Z)
	step := min(longestStep, 0.5/(mobility*b.Damping), 0.2/math.Sqrt(mobility*b.Stiffness), 0.5*b.Damping/b.Stiffness)
	if !(step >= shortestStep) {
		return 0, fmt.Errorf("stiffness %g and damping %g on %g kg need steps of %.2g s, and the shortest is %g; bring the three nearer to a real car's proportions", b.Stiffness, b.Damping, mass, step, shortestStep)
	}
	return step, nil
}

// LongestStep returns the least of its cars'.
func (s *System) LongestStep(bodies []rigid.Body) (float64, error) {
	least := rigid.LongestStep
	for i := range s.Cars {
		c := &s.Cars[i]
		chassis := &bodies[c.Chassis(bodies)]
		step, err := c.LongestStep(chassis.Mass, chassis.Shape.Inertia(chassis.Mass))
		if err != nil {
			return 0, fmt.Errorf("vehicle %d: %w", c.ID, err)
		}
		least = min(least, step)
	}
	return least, nil
}

// Drive adds the forces of every car for a step of h seconds. The caller drops them afterwards.
func (s *System) Drive(bodies *rigid.System, road Road, gravity num.Vec3, h float64) {
	for i := range s.Cars {
		c := &s.Cars[i]
		body := c.Chassis(bodies.Bodies)
		if c.ResetDue {
			s.respawn(i, bodies, body)
		}
		c.steer(h)
		c.push(s.Wheels(i), bodies, body, road, gravity, h)
	}
}

func (c *Car) steer(h float64) {
	target, most := 0.0, float64(c.SteerRate*h)
	if c.Left && !c.Right {
		target = c.MaxSteering
	} else if c.Right && !c.Left {
		target = -c.MaxSteering
	}
	c.Steering = num.Clamp(target, c.Steering-most, c.Steering+most)
}

// IsBraking reports whether the keys oppose a speed, or each other.
func (c *Car) IsBraking(speed float64) bool {
	return c.Down && (c.Up || speed > crawl) || c.Up && speed < -crawl
}

// pedals returns the engine's force and the brakes' most, N.
func (c *Car) pedals(speed float64) (engine, brake float64) {
	most := min(c.EngineForce, c.EnginePower/math.Abs(speed))
	switch {
	case c.IsBraking(speed):
		return 0, c.BrakeForce
	case c.Up:
		return most, 0
	case c.Down:
		return -most, 0
	}
	return 0, 0
}

// mount returns where a wheel's spring meets the chassis, and the way that the wheel points, in the car's frame.
// Ackermann steering: the four axles meet at one point, wheelbase/tan(steering) beside the rear one.
func (c *Car) mount(wheel int) (at, heading num.Vec3) {
	at = num.V(c.Track, 0, c.Wheelbase).Mul([4]num.Vec3{{X: 0.5, Z: 0.5}, {X: -0.5, Z: 0.5}, {X: 0.5, Z: -0.5}, {X: -0.5, Z: -0.5}}[wheel])
	if at.Z < 0 {
		return at, num.V(0, 0, 1)
	}
	tan := num.Tan(c.Steering)
	return at, num.V(float64(c.Wheelbase*tan), 0, c.Wheelbase-float64(at.X*tan))
}

func velocityAt(b *rigid.Body, point num.Vec3) num.Vec3 {
	return b.Vel.Add(b.Spin.Cross(point.Sub(b.Pos)))
}

// suspend casts one wheel's ray, and returns its tyre with the spring's load.
func (c *Car) suspend(index int, wheel *Wheel, bodies []rigid.Body, body int, road Road) (t tyre) {
	chassis, reach := &bodies[body], c.RestLength+c.WheelRadius
	at, heading := c.mount(index)
	origin, up := chassis.Pos.Add(chassis.Rot.Apply(at)), chassis.Rot.Apply(num.V(0, 1, 0))
	ground, distance, normal := road.Under(body, origin, up.Neg(), reach)
	const glancing = 0.1 // the cosine below which a surface is a wall to the wheel
	if *wheel = (Wheel{Length: c.RestLength, Grip: 1}); distance > reach || normal.Dot(up) < glancing {
		return t
	}
	t.point, t.ground = origin.AddScaled(up, -distance), ground
	if ground >= 0 {
		t.groundVel = velocityAt(&bodies[ground], t.point)
	}
	rate := velocityAt(chassis, t.point).Sub(t.groundVel).Dot(normal) / normal.Dot(up)
	*wheel = Wheel{Touching: true, Point: t.point, Normal: normal, Length: distance - c.WheelRadius, Rate: rate, Grip: 1}
	t.load = max(0, float64(c.Stiffness*(reach-distance))-float64(c.Damping*rate))
	t.side, _ = normal.Cross(chassis.Rot.Apply(heading)).Direction(num.Vec3{})
	t.forward = t.side.Cross(normal)
	return t
}

func (c *Car) push(wheels []Wheel, bodies *rigid.System, body int, road Road, gravity num.Vec3, h float64) {
	chassis := &bodies.Bodies[body]
	ahead := forecast{*chassis, chassis.Inertia()}
	speed := chassis.Vel.Len()
	drag := chassis.Vel.Scale(-c.Drag * speed / (1 + c.Drag*speed*h/chassis.Mass)) // exact over the step
	ahead.Vel = ahead.Vel.AddScaled(gravity, h).AddScaled(drag, h/chassis.Mass)
	var tyres [4]tyre
	for i := range tyres {
		t := &tyres[i]
		*t = c.suspend(i, &wheels[i], bodies.Bodies, body, road)
		t.yield = float64(h * max(ahead.mobility(t.point, t.forward), ahead.mobility(t.point, t.side)))
		ahead.strike(t.point, wheels[i].Normal.Scale(t.load*h))
	}
	engine, brake := c.pedals(Speed(chassis))
	for range tyreSweeps {
		for i := range tyres {
			if tyres[i].load > 0 {
				wheels[i].Grip = tyres[i].solve(&c.Build, &ahead, float64(engine/4), float64(brake/4), h)
			}
		}
	}
	total := rigid.Force{Body: int32(body), Force: drag, Remaining: 1}
	for i := range tyres {
		t := &tyres[i]
		if t.load == 0 {
			continue
		}
		force := t.force.AddScaled(wheels[i].Normal, t.load)
		total.Force, total.Torque = total.Force.Add(force), total.Torque.Add(t.point.Sub(chassis.Pos).Cross(force))
		if t.ground >= 0 && bodies.Bodies[t.ground].Motion == rigid.Dynamic {
			torque := force.Cross(t.point.Sub(bodies.Bodies[t.ground].Pos))
			bodies.Forces = append(bodies.Forces, rigid.Force{Body: int32(t.ground), Force: force.Neg(), Torque: torque, Remaining: 1})
		}
	}
	bodies.Forces = append(bodies.Forces, total)
}
