package api

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"worldsim/internal/cluster"
	"worldsim/internal/format/input"
	"worldsim/internal/host"
	"worldsim/internal/task"
	"worldsim/internal/world"
)

type rollout struct {
	Events world.Events `json:"events" doc:"One with a tick waits for it"`
}

type rolloutsRequest struct {
	Rollouts []rollout `json:"rollouts" required:"true" range:"[1, 4096]" code:"bad_rollouts"`
	task.Plan
	atTick
	IncludeObservation bool `json:"include_observation" default:"false"`
}

// RolloutResult is where one rollout ended.
type RolloutResult struct {
	Tick uint64  `json:"tick"`
	Time float64 `json:"time"`
	Hash string  `json:"hash"`
	task.Outcome
	Observation *world.Observation `json:"observation,omitempty"`
	Warned
}

type rolloutsReply struct {
	From    uint64                `json:"from" doc:"The tick that they started at"`
	Results listOf[RolloutResult] `json:"results"`
}

func runRollouts(c *call, request *rolloutsRequest) (reply rolloutsReply, err error) {
	count, cost := len(request.Rollouts), 0
	for _, r := range request.Rollouts {
		cost += request.Ticks + len(r.Events)
	}
	live, err := c.world()
	if err != nil {
		return reply, err
	}
	start, err := live.Copy(c.context(), request.AtTick)
	if err != nil {
		return reply, err
	}
	if rows := count * (len(start.Bodies()) + len(start.PointMasses())); request.IncludeObservation && rows > maxBatchRows {
		return reply, input.Errorf(world.LimitExceeded, "the observations would hold %d rows, and the limit is %d; use measure, or fewer rollouts", rows, maxBatchRows)
	}
	if err := c.host.CheckMemory(); err != nil {
		return reply, err
	}
	if err := c.charge(cost); err != nil {
		return reply, err
	}
	c.Warnings.Add(start.Warnings...)
	results := make([]rolled, count)
	packed := sync.OnceValues(func() ([]byte, error) { return start.Clone().Pack() })
	err = cluster.Share(c.context(), c.cluster.Helpers(), count, func(ctx context.Context, on cluster.Peer, jobs []int) (err error) {
		ask := &rollAsk{start: start.World, Plan: request.Plan, IncludeObservation: request.IncludeObservation, Indexes: jobs}
		for _, i := range jobs {
			ask.Events = append(ask.Events, checked[world.Events]{append(world.Events{}, request.Rollouts[i].Events...)})
		}
		if !on.IsHere() {
			if ask.World, err = packed(); err != nil {
				return err
			}
		}
		done, err := c.errands.roll.Run(ctx, on, ask)
		for k := range done {
			results[jobs[k]] = done[k]
		}
		return err
	})
	reply = rolloutsReply{start.Now(), make(listOf[RolloutResult], count)}
	for i, r := range results {
		reply.Results[i] = r.Result.value
		for _, warning := range r.Warnings {
			c.Warnings.Add(fmt.Sprintf("rollouts[%d]: %s", i, warning))
		}
	}
	return reply, err
}

// rollAsk is some of a request's rollouts.
type rollAsk struct {
	start              *world.World
	World              []byte // the same, for another node
	Plan               task.Plan
	IncludeObservation bool
	Indexes            []int
	Events             []checked[world.Events]
}

type rolled struct {
	Result   relayed
	Warnings []string
}

func (s *Server) rollHere(ctx context.Context, ask *rollAsk) (_ []rolled, err error) {
	if ask.start == nil {
		if ask.start, err = world.Unpack(ask.World, s.host.Pool); cmp.Or(err, s.host.CheckMemory()) != nil {
			return nil, host.ErrElsewhere
		}
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	done := make([]rolled, len(ask.Indexes))
	s.host.EachInParallel(len(done), func(k int) {
		if ctx.Err() != nil {
			return
		}
		defer s.host.CountBusy(time.Now())
		result := &RolloutResult{}
		if err := ask.roll(ctx, ask.start.Clone(), ask.Events[k].value, result); err != nil {
			stop(input.Prefix(fmt.Sprintf("rollouts[%d]: ", ask.Indexes[k]), err))
		}
		done[k] = rolled{relayed{result}, result.Warnings}
	})
	return done, context.Cause(ctx)
}

func (r *rollAsk) roll(ctx context.Context, w *world.World, events world.Events, into *RolloutResult) (err error) {
	defer context.AfterFunc(ctx, w.Abandon)()
	into.Outcome, err = r.Plan.Roll(w, events)
	if err != nil || ctx.Err() != nil {
		return err
	}
	notices := w.TakeNotices()
	into.Tick, into.Time = w.Clock()
	if into.Hash, into.Warnings = w.Hash(), notices.All.List(); into.Failed != "" {
		into.Warnings = append(into.Warnings, into.Failed)
	}
	if r.IncludeObservation {
		into.Observation = w.Observe(world.View{FluidStride: 1}, into.Hash)
	}
	return nil
}
