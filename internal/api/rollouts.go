package api

import (
	"context"
	"fmt"

	"worldsim/internal/format/input"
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
	From    uint64          `json:"from" doc:"The tick that they started at"`
	Results []RolloutResult `json:"results"`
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
	ctx, stop := context.WithCancelCause(c.context())
	defer stop(nil)
	reply = rolloutsReply{start.Now(), make([]RolloutResult, count)}
	c.host.EachInParallel(count, func(i int) {
		if ctx.Err() == nil {
			if err := request.roll(ctx, start.Clone(), i, &reply.Results[i]); err != nil {
				stop(input.Prefix(fmt.Sprintf("rollouts[%d]: ", i), err))
			}
		}
	})
	for i, result := range reply.Results {
		for _, warning := range result.Warnings {
			c.Warnings.Add(fmt.Sprintf("rollouts[%d]: %s", i, warning))
		}
	}
	return reply, context.Cause(ctx)
}

func (r *rolloutsRequest) roll(ctx context.Context, w *world.World, i int, into *RolloutResult) (err error) {
	defer context.AfterFunc(ctx, w.Abandon)()
	into.Outcome, err = r.Roll(w, r.Rollouts[i].Events)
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
