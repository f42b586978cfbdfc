package world

import (
	"slices"

	"worldsim/internal/num"
	"worldsim/internal/sim/rigid"
	"worldsim/internal/sim/vehicle"
)

// vehicleTable is the key of the cars in a document or a checkpoint.
const vehicleTable = "vehicles"

func (w *World) cars() []vehicle.Car {
	if w.vehicles == nil {
		return nil
	}
	return w.vehicles.Cars
}

func (w *World) carIndex(id uint64) int {
	if w.vehicles == nil {
		return -1
	}
	return w.vehicles.Index(id)
}

// expectVehicles gives the world the vehicles' tables, ahead of filling them, or takes them away.
func (w *World) expectVehicles(expected bool) {
	if !expected {
		w.vehicles = nil
	} else if w.vehicles == nil {
		w.vehicles = &vehicle.System{}
	}
}

// removeCar is for a body that is going, which may be a chassis.
func (w *World) removeCar(id uint64) {
	if i := w.carIndex(id); i >= 0 {
		w.vehicles.Remove(i)
		w.expectVehicles(len(w.vehicles.Cars) > 0)
	}
}

func (w *World) checkVehicles() error {
	if w.vehicles == nil {
		return nil
	}
	return w.vehicles.Check(w.rigid.Bodies)
}

// road is a world as its wheels feel it.
type road World

// Under passes through the bodies that the chassis would.
func (r *road) Under(chassis int, origin, direction num.Vec3, reach float64) (body int, distance float64, normal num.Vec3) {
	wall, car := wallHit(r.config.walls(), origin, direction), &r.rigid.Bodies[chassis]
	body, distance, normal = -1, wall.Distance, wall.Normal
	for i := range r.rigid.Bodies {
		b := &r.rigid.Bodies[i]
		if i == chassis || b.Ghost || b.Ignores>>car.Group&1 != 0 || b.Pos.Sub(origin).Len() > b.Shape.Bound+reach {
			continue
		}
		placed := b.Placed()
		if d := placed.Ray(origin, direction); d < distance && d <= reach {
			body, distance, normal = i, d, placed.NormalAtHit(origin, direction, d)
		}
	}
	return body, distance, normal
}

// VehicleReport is the state of one car.
type VehicleReport struct {
	ID             uint64         `json:"id" doc:"Also that of its chassis"`
	Name           string         `json:"name,omitempty"`
	Time           float64        `json:"time" doc:"s since it was spawned"`
	SpeedKMH       float64        `json:"speed_kmh" doc:"Along its nose, so negative in reverse"`
	Finished       bool           `json:"finished"`
	FinishTime     *float64       `json:"finish_time" doc:"s, or null until then"`
	NextCheckpoint int            `json:"next_checkpoint" doc:"How many it has passed"`
	NextPosition   *num.Vec3      `json:"next_checkpoint_position" doc:"m, or null with no course"`
	NextIsFinish   bool           `json:"next_checkpoint_is_finish"`
	CanRespawn     bool           `json:"can_respawn"`
	Position       num.Vec3       `json:"position" doc:"m"`
	Quaternion     num.Quat       `json:"quaternion" doc:"[x, y, z, w]"`
	Wheels         []WheelReport  `json:"wheels" doc:"Front left, front right, rear left, rear right"`
	Steering       float64        `json:"steering" doc:"rad, positive to the left"`
	Inputs         vehicle.Inputs `json:"inputs"`
	BrakeLight     bool           `json:"brake_light"`
	Collisions     []float64      `json:"collisions" doc:"N at each point where the chassis was pressed in the last step"`
	Course         []vehicle.Gate `json:"course" doc:"Its checkpoints, and then its finish"`
}

// WheelReport is what a wheel met in the last step.
type WheelReport struct {
	Contact            *WheelContact `json:"contact" doc:"null in the air"`
	SuspensionLength   float64       `json:"suspension_length" doc:"m"`
	SuspensionVelocity float64       `json:"suspension_velocity" doc:"m/s, positive as it lengthens"`
	Turn               float64       `json:"turn" doc:"rad that it would roll in a tick at the car's speed, or 0 in the air"`
	Grip               float64       `json:"grip" doc:"1 is no skid"`
}

// WheelContact is where a wheel touches.
type WheelContact struct {
	Point  num.Vec3 `json:"point" doc:"m"`
	Normal num.Vec3 `json:"normal"`
}

const kmhPerMetreASecond = 3.6

// Vehicles returns the state of every car.
func (w *World) Vehicles() []VehicleReport {
	reports, labels := make([]VehicleReport, len(w.cars())), w.names.byID()
	for i, c := range w.cars() {
		chassis := &w.rigid.Bodies[c.Chassis(w.rigid.Bodies)]
		r := VehicleReport{
			ID: c.ID, Name: labels[c.ID], Time: c.Time, SpeedKMH: kmhPerMetreASecond * vehicle.Speed(chassis),
			Finished: c.FinishTime > 0, NextCheckpoint: int(c.Passed), CanRespawn: c.Passed > 0,
			Position: chassis.Pos, Quaternion: chassis.Rot, Steering: c.Steering, Inputs: c.Inputs,
			Course: append([]vehicle.Gate{}, w.vehicles.Course(i)...), BrakeLight: c.IsBraking(vehicle.Speed(chassis)), Collisions: []float64{},
		}
		for contact := range w.rigid.Contacts {
			if contact.Push > 0 && (w.rigid.Bodies[contact.Body].ID == c.ID || contact.Other >= 0 && w.rigid.Bodies[contact.Other].ID == c.ID) {
				r.Collisions = append(r.Collisions, contact.Push)
			}
		}
		if r.Finished {
			r.FinishTime = new(c.FinishTime)
		}
		if gate, isFinish := w.vehicles.Next(i); gate != nil {
			r.NextPosition, r.NextIsFinish = new(gate.Pos), isFinish
		}
		for _, wheel := range w.vehicles.Wheels(i) {
			report := WheelReport{SuspensionLength: wheel.Length, SuspensionVelocity: wheel.Rate, Grip: wheel.Grip}
			if wheel.Touching {
				report.Contact, report.Turn = &WheelContact{wheel.Point, wheel.Normal}, vehicle.Speed(chassis)*w.config.DT/c.WheelRadius
			}
			r.Wheels = append(r.Wheels, report)
		}
		reports[i] = r
	}
	return reports
}

// vehicleOutline returns the event that would spawn a car where it is, at the start of its course.
func (w *World) vehicleOutline(car int, chassis *rigid.Body, name string) Event {
	e := &spawnVehicle{
		eventHeader: header("spawn_vehicle"), creation: creation{name}, Pos: chassis.Pos, Quat: unless(chassis.Rot, num.NoRotation()), Vel: chassis.Vel,
		Material: w.material(chassis.Material).Name, Mass: chassis.Mass, HalfExtents: chassis.Shape.Size, Build: w.vehicles.Cars[car].Build,
	}
	if course := slices.Clone(w.vehicles.Course(car)); len(course) > 0 {
		e.Checkpoints, e.Finish = course[:len(course)-1], &course[len(course)-1]
	}
	return e
}
