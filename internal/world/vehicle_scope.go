package world

import (
	"worldsim/internal/num"
	"worldsim/internal/sim/rigid"
	"worldsim/internal/sim/vehicle"
)

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}

func vehicleFamily() family[vehicle.Car] {
	type car = vehicle.Car
	chassis := func(w *World, c *car) *rigid.Body { return &w.rigid.Bodies[c.Chassis(w.rigid.Bodies)] }
	scalar := func(name string, read func(w *World, c *car) float64) attribute[car] {
		return attribute[car]{name: name, size: 1, read: func(w *World, c *car, into []float64) { into[0] = read(w, c) }}
	}
	vector := func(name string, read func(w *World, c *car) num.Vec3) attribute[car] {
		return attribute[car]{name: name, size: 3, read: func(w *World, c *car, into []float64) { put(into, read(w, c)) }}
	}
	perWheel := func(name string, read func(vehicle.Wheel) float64) attribute[car] {
		return attribute[car]{name: name, size: 4, read: func(w *World, c *car, into []float64) {
			for i, wheel := range w.vehicles.Wheels(w.carIndex(c.ID)) {
				into[i] = read(wheel)
			}
		}}
	}
	goal := func(w *World, c *car) num.Vec3 {
		if gate, _ := w.vehicles.Next(w.carIndex(c.ID)); gate != nil {
			return gate.Pos
		}
		return chassis(w, c).Pos
	}
	return family[car]{function: "vehicle", rows: (*World).cars, id: func(c *car) uint64 { return c.ID }, attributes: []attribute[car]{
		{"inputs", 5, 0, 1, readInputs, writeInputs},
		scalar("speed_kmh", func(w *World, c *car) float64 { return kmhPerMetreASecond * vehicle.Speed(chassis(w, c)) }),
		scalar("steering", func(_ *World, c *car) float64 { return c.Steering }),
		scalar("finished", func(_ *World, c *car) float64 { return oneIf(c.FinishTime > 0) }),
		scalar("finish_time", func(_ *World, c *car) float64 { return c.FinishTime }),
		scalar("next_checkpoint", func(_ *World, c *car) float64 { return float64(c.Passed) }),
		scalar("next_checkpoint_is_finish", func(_ *World, c *car) float64 { return oneIf(c.Passed == c.Gates-1) }),
		vector("next_checkpoint_position", goal),
		vector("to_checkpoint", func(w *World, c *car) num.Vec3 {
			b := chassis(w, c)
			return b.Rot.Inverse().Apply(goal(w, c).Sub(b.Pos))
		}),
		vector("local_vel", func(w *World, c *car) num.Vec3 { b := chassis(w, c); return b.Rot.Inverse().Apply(b.Vel) }),
		perWheel("wheel_contacts", func(wheel vehicle.Wheel) float64 { return oneIf(wheel.Touching) }),
		perWheel("suspension_lengths", func(wheel vehicle.Wheel) float64 { return wheel.Length }),
		perWheel("suspension_velocities", func(wheel vehicle.Wheel) float64 { return wheel.Rate }),
		perWheel("grip", func(wheel vehicle.Wheel) float64 { return wheel.Grip }),
	}}
}

func readInputs(_ *World, c *vehicle.Car, into []float64) {
	for i, held := range [...]bool{c.Up, c.Right, c.Down, c.Left, c.Reset} {
		into[i] = oneIf(held)
	}
}

func writeInputs(_ *World, c *vehicle.Car, _ int, from []float64) error {
	c.Press(vehicle.Inputs{Up: from[0] >= 0.5, Right: from[1] >= 0.5, Down: from[2] >= 0.5, Left: from[3] >= 0.5, Reset: from[4] >= 0.5})
	return nil
}
