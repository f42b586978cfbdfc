package api

import (
	"worldsim/internal/host"
	"worldsim/internal/num"
	"worldsim/internal/world"
)

type stateReply struct {
	ID           string       `json:"id"`
	Tick         uint64       `json:"tick"`
	Time         float64      `json:"time"`
	Hash         string       `json:"hash"`
	Bodies       int          `json:"bodies"`
	Fluid        int          `json:"fluid"`
	Config       world.Config `json:"config"`
	Paused       bool         `json:"paused"`
	Rate         float64      `json:"rate"`
	ReplayLogLen int          `json:"replay_log_len"`
	EventErrors  []string     `json:"event_errors" doc:"The newest, each starting with its tick"`
}

func getState(c *call) (reply stateReply, err error) {
	err = c.read(func(live *host.Live, w *world.World) {
		s := live.Summarise(w)
		log, _ := w.Log()
		reply = stateReply{s.ID, s.Tick, s.Time, s.Hash, s.Bodies, s.Fluid, s.Config, s.Paused, s.Rate, len(log), w.EventErrors()}
	})
	return reply, err
}

var viewParameters = []parameter{
	{"include_fluid", "boolean", "Add the water's columns"},
	{"include_fields", "boolean", "Add the temperature of every cell"},
	{"fluid_stride", "integer", "Send every stride-th particle, from 1 to 256"},
}

func getObservation(c *call) (reply *world.Observation, err error) {
	view := world.View{IncludeFluid: c.queryFlag("include_fluid"), IncludeFields: c.queryFlag("include_fields")}
	stride := c.queryNumber("fluid_stride", 1)
	if view.FluidStride = num.FloorIn(stride, 1, 256); float64(view.FluidStride) != stride {
		c.Warnf("?fluid_stride", "is %g; it must be a whole number from 1 to 256, so %d was used", stride, view.FluidStride)
	}
	if err := c.enforceStrict(); err != nil {
		return nil, err
	}
	err = c.read(func(_ *host.Live, w *world.World) { reply = w.Observe(view, w.Hash()) })
	return reply, err
}

func getTotals(c *call) (totals world.Totals, err error) {
	err = c.read(func(_ *host.Live, w *world.World) {
		totals = w.Totals()
		if n := len(w.PointMasses()); n > world.MaxMassesForEnergy {
			c.Warnf("potential_energy", "is null, because the world has %d point masses; it is summed for at most %d", n, world.MaxMassesForEnergy)
		}
	})
	return totals, err
}

type shapesReply struct {
	Shapes []world.BodyShape `json:"shapes"`
}

func getShapes(c *call) (reply shapesReply, err error) {
	err = c.read(func(_ *host.Live, w *world.World) { reply.Shapes = w.Shapes() })
	return reply, err
}

type sourcesReply struct {
	Sources []world.SourceReport `json:"sources"`
}

func getSources(c *call) (reply sourcesReply, err error) {
	err = c.read(func(_ *host.Live, w *world.World) { reply.Sources = w.Sources() })
	return reply, err
}

type jointsReply struct {
	Joints []world.JointReport `json:"joints"`
}

func getJoints(c *call) (reply jointsReply, err error) {
	err = c.read(func(_ *host.Live, w *world.World) { reply.Joints = w.Joints() })
	return reply, err
}

type contactsReply struct {
	Tick     uint64          `json:"tick"`
	Contacts []world.Contact `json:"contacts"`
}

func getContacts(c *call) (reply contactsReply, err error) {
	err = c.read(func(_ *host.Live, w *world.World) {
		reply.Tick, _ = w.Clock()
		reply.Contacts = w.Contacts()
	})
	return reply, err
}
