package vehicle

import (
	"worldsim/internal/num"
	"worldsim/internal/sim/rigid"
)

// Next returns the gate that a car is making for, or nil if it has no course.
func (s *System) Next(car int) (gate *Gate, isFinish bool) {
	c := &s.Cars[car]
	if c.Gates == 0 {
		return nil, false
	}
	return &s.Course(car)[c.Passed], c.Passed == c.Gates-1
}

// Judge follows a step of h seconds. It counts the gates that the step's path went through.
func (s *System) Judge(bodies []rigid.Body, h float64) {
	for i := range s.Cars {
		c := &s.Cars[i]
		c.Time += h
		gate, isFinish := s.Next(i)
		if gate == nil || c.FinishTime > 0 {
			continue
		}
		chassis := &bodies[c.Chassis(bodies)]
		heading, speed := chassis.Vel.Direction(num.Vec3{})
		away := chassis.Pos.Sub(gate.Pos)
		if nearest := away.AddScaled(heading, -num.Clamp(away.Dot(heading), 0, speed*h)); nearest.Len() > gate.Radius {
			continue
		}
		if isFinish {
			c.FinishTime = c.Time
		} else {
			c.Passed++
		}
	}
}

// respawn stands a car on its last checkpoint, facing the next gate. Before the first, it stays where it is.
func (s *System) respawn(car int, bodies *rigid.System, body int) {
	c := &s.Cars[car]
	if c.ResetDue = false; c.Passed == 0 {
		return
	}
	course, chassis := s.Course(car), &bodies.Bodies[body]
	last := course[c.Passed-1].Pos
	ahead := course[c.Passed].Pos.Sub(last)
	chassis.Pos, chassis.Rot = last.Add(num.V(0, c.RestLength+c.WheelRadius, 0)), num.About(num.V(0, 1, 0), num.Atan2(ahead.X, ahead.Z))
	chassis.Vel, chassis.Spin, c.Steering = num.Vec3{}, num.Vec3{}, 0
	bodies.Disturb(body)
}
