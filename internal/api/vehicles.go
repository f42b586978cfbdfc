package api

import (
	"encoding/json"

	"worldsim/internal/format/input"
	"worldsim/internal/host"
	"worldsim/internal/world"
)

type vehiclesReply struct {
	Tick     uint64                `json:"tick"`
	Vehicles []world.VehicleReport `json:"vehicles"`
}

func getVehicles(c *call) (reply vehiclesReply, err error) {
	var isHalted bool
	err = c.read(func(_ *host.Live, w *world.World) { reply, isHalted = vehiclesReply{w.Now(), w.Vehicles()}, w.Halted() })
	if isHalted {
		if _, unfit := json.Marshal(reply); unfit != nil {
			err = input.Errorf(world.Halted, "the world halted with a car whose state is not finite. Read an earlier tick with at_tick, or restore a snapshot")
		}
	}
	return reply, err
}
