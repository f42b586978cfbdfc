package api

import (
	"context"

	"worldsim/internal/format/input"
	"worldsim/internal/host"
	"worldsim/internal/num"
	"worldsim/internal/world"
)

// A batch multiplies whatever one world may ask for, so the products have limits of their own.
const (
	maxBatch       = 4096
	maxBatchEvents = 1 << 21
	maxBatchCells  = 1 << 26
	maxBatchRows   = 1 << 22 // bodies, point masses and particles in the observations
)

type batchIDs struct {
	IDs []string `json:"ids" required:"true" range:"[1, 4096]" code:"bad_ids"`
}

type batchOptions struct {
	Ticks              int  `json:"ticks_per_world" required:"true" range:"[1, 10000]" code:"bad_ticks"`
	IncludeObservation bool `json:"include_observation" default:"true" lenient:"true"`
	IncludeFluid       bool `json:"include_fluid" default:"false" lenient:"true"`
	FluidStride        int  `json:"fluid_stride" default:"1" lenient:"true" range:"[1, 256]" clamp:"true"`
}

type batchStepRequest struct {
	batchIDs
	batchOptions
}

type transition struct {
	ID     string       `json:"id" required:"true"`
	Events world.Events `json:"events" lenient:"true"`
}

type batchTransitionRequest struct {
	Transitions []transition `json:"transitions" alias:"environments" required:"true" range:"[1, 4096]" code:"bad_transitions"`
	batchOptions
}

// Result is one world's part of a batch step.
type Result struct {
	ID          string             `json:"id"`
	Tick        uint64             `json:"tick"`
	Time        float64            `json:"time"`
	Hash        string             `json:"hash"`
	TickMS      float64            `json:"tick_ms" doc:"Wall time per tick"`
	Bodies      int                `json:"bodies"`
	Fluid       int                `json:"fluid"`
	EventErrors int                `json:"event_errors" doc:"How many the world holds"`
	Observation *world.Observation `json:"observation,omitempty"`
	Failed      string             `json:"failed,omitempty" doc:"Why this world stopped short, while the others went on"`
	creations
	Warned
}

type batchReply struct {
	Count   int            `json:"count"`
	Results listOf[Result] `json:"results"`
}

func stepBatch(c *call, request *batchStepRequest) (batchReply, error) {
	transitions := make([]transition, len(request.IDs))
	for i, id := range request.IDs {
		transitions[i].ID = id
	}
	return c.runBatch(transitions, &request.batchOptions, "ids")
}

func transitionBatch(c *call, request *batchTransitionRequest) (batchReply, error) {
	return c.runBatch(request.Transitions, &request.batchOptions, "transitions")
}

// runBatch checks every world before it touches any.
func (c *call) runBatch(transitions []transition, options *batchOptions, field string) (batchReply, error) {
	seen := make(map[string]bool, len(transitions))
	for i, t := range transitions {
		if seen[t.ID] {
			return batchReply{}, input.Errorf("bad_"+field, "%s[%d] repeats the id %q; each world may appear once", field, i, input.Shorten(t.ID))
		}
		seen[t.ID] = true
	}
	all := &batchAsk{Members: make([]batchMember, len(transitions)), Options: *options}
	for i, t := range transitions {
		if all.Members[i].ID = t.ID; len(t.Events) > 0 {
			all.Members[i].Events.value = t.Events
		}
	}
	size, err := c.checkBatch(all)
	if err == nil && size.Rows > maxBatchRows {
		err = input.Errorf(world.LimitExceeded, "the observations would hold %d rows, and the limit is %d; raise fluid_stride or step fewer worlds at once", size.Rows, maxBatchRows)
	}
	if err == nil {
		err = c.charge(size.Cost)
	}
	if err != nil {
		return batchReply{}, err
	}
	outcomes, err := c.changeBatch(all, c.errands.step)
	if err != nil {
		return batchReply{}, err
	}
	reply := batchReply{len(outcomes), make(listOf[Result], len(outcomes))}
	for i, outcome := range outcomes {
		reply.Results[i] = outcome.Result.value
		for _, warning := range outcome.Warnings {
			c.Warnings.Add("world " + transitions[i].ID + ": " + warning)
		}
	}
	return reply, nil
}

func (s *Server) stepHere(ctx context.Context, ask *batchAsk) ([]memberOutcome, error) {
	return s.eachHere(ctx, ask, func(m host.Member) (memberOutcome, error) {
		result, err := stepMember(ctx, m, &ask.Options)
		return memberOutcome{Result: relayed{result}, Warnings: result.Warnings}, err
	})
}

func (o *batchOptions) rows(w *world.World) (rows int) {
	if o.IncludeObservation {
		rows = len(w.Bodies()) + len(w.PointMasses())
	}
	if o.IncludeObservation && o.IncludeFluid {
		rows += num.Chunks(len(w.Particles()), o.FluidStride)
	}
	return rows
}

func stepMember(ctx context.Context, m host.Member, options *batchOptions) (*Result, error) {
	result := Result{ID: m.ID}
	fill := func(w *world.World, out host.Stepped) {
		s := w.Status()
		result = Result{
			ID: m.ID, Tick: s.Tick, Time: s.Time, Hash: s.Hash, TickMS: out.TickMS, Bodies: s.Bodies, Fluid: s.Fluid,
			EventErrors: s.EventErrors, creations: creationsOf(out.Created), Warned: Warned{out.Warnings},
		}
		if options.IncludeObservation {
			result.Observation = w.Observe(world.View{IncludeFluid: options.IncludeFluid, FluidStride: options.FluidStride}, s.Hash)
		}
	}
	err := m.Step(ctx, host.Order{Events: m.Events, Ticks: options.Ticks}, fill)
	if err != nil {
		_ = m.Read(ctx, func(w *world.World) error { // a world that was deleted has only its id to show
			fill(w, host.Stepped{})
			return nil
		})
		result.Failed, result.Warnings = err.Error(), []string{err.Error()}
	}
	return &result, err
}

type injectRequest struct {
	batchIDs
	Events eventList `json:"events" required:"true" code:"bad_events"`
}

type injectReply struct {
	AcceptedWorlds int `json:"accepted_worlds"`
	TotalEvents    int `json:"total_events"`
}

func injectBatch(c *call, request *injectRequest) (reply injectReply, err error) {
	events := request.Events.Events
	if len(events) == 0 {
		return reply, input.Errorf("bad_events", "events is empty; it must have from 1 to %d events", world.MaxEvents)
	}
	if total := len(events) * len(request.IDs); total > maxBatchEvents {
		return reply, input.Errorf(world.LimitExceeded, "%d ids times %d events is %d; the limit for a batch is %d", len(request.IDs), len(events), total, maxBatchEvents)
	}
	all, places := &batchAsk{Injected: checked[world.Events]{events}}, map[string]int{}
	for _, id := range request.IDs { // a world that is listed twice takes the events twice
		if _, isListed := places[id]; !isListed {
			places[id], all.Members = len(all.Members), append(all.Members, batchMember{ID: id})
		}
		all.Members[places[id]].Injections++
	}
	if _, err = c.checkBatch(all); err == nil {
		err = c.charge(len(events) * len(request.IDs))
	}
	if err != nil {
		return reply, err
	}
	outcomes, err := c.changeBatch(all, c.errands.inject)
	for i, outcome := range outcomes {
		if c.Warnings.Add(outcome.Warnings...); outcome.Warnings == nil {
			reply.AcceptedWorlds += all.Members[i].Injections
		}
	}
	reply.TotalEvents = reply.AcceptedWorlds * len(events)
	return reply, err
}

func (s *Server) injectHere(ctx context.Context, ask *batchAsk) ([]memberOutcome, error) {
	return s.eachHere(ctx, ask, func(m host.Member) (outcome memberOutcome, err error) {
		if _, err = m.Enqueue(ctx, m.Events); err != nil { // it changed since it was checked
			outcome.Warnings = []string{"world " + m.ID + " took no events: " + err.Error()}
		}
		return outcome, err
	})
}
