package world

import (
	"fmt"
	"slices"

	"worldsim/internal/format/input"
	"worldsim/internal/num"
	"worldsim/internal/sim/collide"
	"worldsim/internal/sim/vehicle"
)

type spawnVehicle struct {
	eventHeader
	creation
	Pos         num.Vec3  `json:"pos" required:"true" limit:"1e9" doc:"Of the centre of the chassis, m"`
	Quat        *num.Quat `json:"quat,omitempty" limit:"1e6" doc:"[x, y, z, w]. The nose is the car's +z, and its roof +y"`
	Vel         num.Vec3  `json:"vel" default:"[0,0,0]" limit:"1e6" doc:"m/s"`
	Material    string    `json:"material" default:"copper" range:"[0, 256]"`
	Mass        float64   `json:"mass" default:"800" range:"[0.001, 1e9]" doc:"kg"`
	HalfExtents num.Vec3  `json:"half_extents" default:"[0.85,0.25,1.9]" range:"[0.001, 100]" doc:"Of the chassis, m"`
	vehicle.Build
	Checkpoints []vehicle.Gate `json:"checkpoints,omitempty" range:"[0, 256]" doc:"To pass in this order"`
	Finish      *vehicle.Gate  `json:"finish,omitempty" doc:"It counts once every checkpoint is passed"`
}

func (e *spawnVehicle) chassis() *bodySpawn {
	return &bodySpawn{eventHeader: e.eventHeader, Pos: e.Pos, Quat: e.Quat, Vel: e.Vel, Material: e.Material, Mass: &e.Mass, Restitution: new(0.0)}
}

// Validate refuses a course with no end, and springs that no step could follow.
func (e *spawnVehicle) Validate(r *input.Reader) error {
	if len(e.Checkpoints) > 0 && e.Finish == nil {
		return r.Failf("finish", "is missing; with checkpoints it must be an object with a pos")
	}
	shape := collide.Box(e.HalfExtents)
	if _, err := e.LongestStep(e.Mass, shape.Inertia(e.Mass)); err != nil {
		return r.Failf("", "cannot be simulated: %v", err)
	}
	return e.chassis().validateStrictly(r)
}

func (*spawnVehicle) wakes() systems { return usesRigid }

func (e *spawnVehicle) apply(w *World, id uint64) error {
	if len(w.cars()) >= vehicle.MaxCars {
		return fmt.Errorf("the world has %d vehicles, which is the limit", vehicle.MaxCars)
	}
	if err := e.chassis().add(w, id, collide.Box(e.HalfExtents)); err != nil {
		return err
	}
	if w.vehicles == nil {
		w.vehicles = &vehicle.System{}
	}
	course := e.Checkpoints
	if e.Finish != nil {
		course = append(slices.Clip(course), *e.Finish)
	}
	w.vehicles.Add(id, e.Build, course)
	return nil
}
