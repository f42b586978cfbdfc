package api

import (
	"worldsim/internal/host"
	"worldsim/internal/world"
)

type raycastRequest struct {
	Rays world.Rays `json:"rays" required:"true" code:"bad_rays"`
}

type raycastReply struct {
	Tick uint64       `json:"tick"`
	Hits []*world.Hit `json:"hits" doc:"One for each ray; null for a miss"`
}

func raycast(c *call, request *raycastRequest) (reply raycastReply, err error) {
	var targets world.RayTargets
	err = c.read(func(_ *host.Live, w *world.World) {
		reply.Tick, _ = w.Clock()
		targets = w.RayTargets()
	})
	if err == nil {
		reply.Hits = targets.Cast(request.Rays)
	}
	return reply, err
}
