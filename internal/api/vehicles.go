package api

import (
	"worldsim/internal/host"
	"worldsim/internal/world"
)

type vehiclesReply struct {
	Tick     uint64                `json:"tick"`
	Vehicles []world.VehicleReport `json:"vehicles"`
}

func getVehicles(c *call) (reply vehiclesReply, err error) {
	err = c.read(func(_ *host.Live, w *world.World) { reply = vehiclesReply{w.Now(), w.Vehicles()} })
	return reply, err
}
