package api

import (
	"context"
	"errors"
	"reflect"
	"slices"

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

type batchCreateRequest struct {
	Count      int           `json:"count" required:"true" range:"[1, 4096]" code:"bad_count"`
	Config     *world.Config `json:"template_config" alias:"config"`
	NamePrefix string        `json:"name_prefix" default:"env" lenient:"true" range:"[0, 1000]"`
}

// Read makes the worlds durable only if the config says so.
func (b *batchCreateRequest) Read(r *input.Reader, v input.Value) error {
	if !v.IsObject() { // it then lacks count, as in WorldSim 0.1
		v = input.Value{}
	}
	err := r.DecodeFields(v, b)
	b.Config = new(configOrDefault(b.Config))
	if v.Get("template_config").Get("durable").Absent() && v.Get("config").Get("durable").Absent() {
		b.Config.Durable = false
	}
	return err
}

// Schema is that of its fields.
func (batchCreateRequest) Schema(s input.Schemas) input.Schema {
	return s.Object(reflect.TypeFor[batchCreateRequest]())
}

type batchCreateReply struct {
	Count int      `json:"count"`
	IDs   []string `json:"ids"`
}

func createBatch(c *call, request *batchCreateRequest) (batchCreateReply, error) {
	config := *request.Config
	res := config.Systems.Heat.Res
	if cells := request.Count * res[0] * res[1] * res[2]; cells > maxBatchCells {
		return batchCreateReply{}, input.Errorf(world.LimitExceeded,
			"count %d times systems.heat.res %v is %d cells; the limit for a batch is %d", request.Count, res, cells, maxBatchCells)
	}
	ids, err := c.host.AddBatch(c.context(), request.Count, config, request.NamePrefix)
	return batchCreateReply{len(ids), ids}, err
}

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
	Count   int      `json:"count"`
	Results []Result `json:"results"`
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
	members, err := c.findAll(len(transitions), func(i int) transition { return transitions[i] })
	if err != nil {
		return batchReply{}, err
	}
	rows, cost := 0, 0
	err = host.CheckAll(c.context(), members, func(w *world.World, events world.Events) error {
		rows, cost = rows+options.rows(w), cost+len(events)+options.Ticks
		return errors.Join(w.CheckTick(events), w.Admit(events))
	})
	if err == nil && rows > maxBatchRows {
		err = input.Errorf(world.LimitExceeded, "the observations would hold %d rows, and the limit is %d; raise fluid_stride or step fewer worlds at once", rows, maxBatchRows)
	}
	if err == nil {
		err = c.charge(cost)
	}
	if err != nil {
		return batchReply{}, err
	}

	results := make([]Result, len(members))
	c.host.EachMember(c.context(), members, func(i int) { results[i] = c.stepMember(members[i], options) })
	if c.context().Err() != nil && slices.ContainsFunc(results, func(r Result) bool { return r.Failed == context.Canceled.Error() }) {
		return batchReply{}, c.context().Err()
	}
	for _, result := range results {
		for _, warning := range result.Warnings {
			c.Warnings.Add("world " + result.ID + ": " + warning)
		}
	}
	return batchReply{len(results), results}, nil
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

func (c *call) stepMember(m host.Member, options *batchOptions) Result {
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
	if err := m.Step(c.context(), host.Order{Events: m.Events, Ticks: options.Ticks}, fill); err != nil {
		_ = m.Read(c.context(), func(w *world.World) error { // a world that was deleted has only its id to show
			fill(w, host.Stepped{})
			return nil
		})
		result.Failed, result.Warnings = err.Error(), []string{err.Error()}
	}
	return result
}

func (c *call) findAll(n int, member func(i int) transition) ([]host.Member, error) {
	members := make([]host.Member, n)
	for i := range members {
		live, err := c.find(member(i).ID)
		if err != nil {
			return nil, err
		}
		members[i] = host.Member{Live: live, Events: member(i).Events}
	}
	return members, nil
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
	members, err := c.findAll(len(request.IDs), func(i int) transition { return transition{request.IDs[i], events} })
	repeats := map[*host.Live]int{} // a world that is listed twice takes the events twice
	for _, m := range members {
		repeats[m.Live]++
	}
	var whole []host.Member
	for _, m := range members {
		if n := repeats[m.Live]; n > 0 {
			whole, repeats[m.Live] = append(whole, host.Member{Live: m.Live, Events: slices.Repeat(events, n)}), 0
		}
	}
	if err == nil {
		err = host.CheckAll(c.context(), whole, (*world.World).Admit)
	}
	if err == nil {
		err = c.charge(len(events) * len(members))
	}
	if err != nil {
		return reply, err
	}
	failures := make([]error, len(whole))
	c.host.EachMember(c.context(), whole, func(i int) { _, failures[i] = whole[i].Enqueue(c.context(), whole[i].Events) })
	for i, m := range whole {
		if failures[i] != nil { // it changed since it was checked
			c.Warnings.Add("world " + m.ID + " took no events: " + failures[i].Error())
			continue
		}
		reply.AcceptedWorlds, reply.TotalEvents = reply.AcceptedWorlds+len(m.Events)/len(events), reply.TotalEvents+len(m.Events)
	}
	return reply, nil
}
