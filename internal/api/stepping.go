package api

import (
	"cmp"
	"errors"
	"reflect"
	"strings"

	"worldsim/internal/format/input"
	"worldsim/internal/host"
	"worldsim/internal/world"
)

const maxTicks = 10_000

// eventList is events on a route where too many of them is bad_events.
type eventList struct{ world.Events }

func (l *eventList) Read(r *input.Reader, v input.Value) error {
	err := l.Events.Read(r, v)
	if refusal, ok := errors.AsType[*input.Error](err); ok && refusal.Code != world.LimitExceeded {
		return input.Recode("bad_events", err)
	}
	return err
}

type eventsRequest struct {
	Events eventList `json:"events" required:"true" code:"bad_events"`
	Now    bool      `json:"now" default:"false" doc:"Apply them at once, ahead of the queue: all, or none if one fails"`
}

// Read also takes a bare list.
func (e *eventsRequest) Read(r *input.Reader, v input.Value) error {
	if v.IsList() {
		return r.DecodeKey("events", v, &e.Events)
	}
	return input.DefaultCode("bad_events", r.DecodeFields(v, e))
}

// Schema allows both forms.
func (eventsRequest) Schema(s input.Schemas) input.Schema {
	return input.Schema{"oneOf": []input.Schema{s.Object(reflect.TypeFor[eventsRequest]()), world.Events{}.Schema(s)}}
}

type creations struct {
	Created []*uint64 `json:"created" doc:"Per event, the permanent id of what it creates, or null"`
}

func creationsOf(ids []uint64) creations {
	created := make([]*uint64, len(ids))
	for i := range ids {
		if ids[i] != 0 {
			created[i] = &ids[i]
		}
	}
	return creations{created}
}

type eventsReply struct {
	Accepted int `json:"accepted"`
	creations
}

func queueEvents(c *call, request *eventsRequest) (reply eventsReply, err error) {
	live, err := c.world()
	if err == nil {
		err = c.charge(len(request.Events.Events))
	}
	if err != nil {
		return reply, err
	}
	var ids []uint64
	var warnings []string
	if request.Now {
		ids, warnings, err = live.Apply(c.context(), request.Events.Events)
	} else {
		ids, err = live.Enqueue(c.context(), request.Events.Events)
	}
	c.Warnings.Add(warnings...)
	return eventsReply{len(ids), creationsOf(ids)}, err
}

type stepRequest struct {
	Ticks  int          `json:"ticks" default:"1" lenient:"true" range:"[1, 10000]" code:"bad_ticks"`
	Events world.Events `json:"events" lenient:"true"`
	Atomic bool         `json:"atomic" default:"false" doc:"If a tick fails, undo the whole step, so that the world does not halt"`
	IfHash string       `json:"if_hash" doc:"Refuse the step with 409 unless the world still has this hash"`
	world.View
}

type stepped struct {
	ID      string       `json:"id"`
	Stepped int          `json:"stepped"`
	Applied uint64       `json:"applied" doc:"How many commands were applied"`
	State   host.Summary `json:"state"`
}

type stepReply struct {
	stepped
	Observation *world.Observation `json:"observation"`
	creations
}

// step takes ticks on the world of the path, and calls then before anything else can change it.
func (c *call) step(order host.Order, then func(*host.Live, *world.World, host.Stepped)) error {
	live, err := c.world()
	if err == nil {
		err = c.charge(len(order.Events) + order.Ticks)
	}
	if err != nil {
		return err
	}
	return live.Step(c.context(), order, func(w *world.World, out host.Stepped) {
		c.Warnings.Add(out.Warnings...)
		then(live, w, out)
	})
}

func step(c *call, request *stepRequest) (reply stepReply, err error) {
	err = c.step(host.Order{Events: request.Events, Ticks: request.Ticks, Atomic: request.Atomic, IfHash: request.IfHash}, func(live *host.Live, w *world.World, out host.Stepped) {
		summary := live.Summarise(w)
		reply = stepReply{stepped{live.ID, request.Ticks, out.Applied, summary}, w.Observe(request.View, summary.Hash), creationsOf(out.Created)}
	})
	return reply, err
}

type controlRequest struct {
	Action string   `json:"action" required:"true" enum:"pause resume step flush set_rate reset_time archive claim" code:"bad_action"`
	Rate   *float64 `json:"rate" lenient:"true" doc:"For set_rate: simulated seconds per real second, 1 if absent. It is clamped to 0 to 16, or if dt is over 0.1 to 1000·dt"`
	Ticks  uint64   `json:"ticks" range:"[0, 1e15]" doc:"For resume: pause again after so many; 0 is never"`
}

// Validate warns of what has no effect.
func (c *controlRequest) Validate(r *input.Reader) error {
	if c.Rate != nil && c.Action != "set_rate" {
		r.Warnf("rate", "was ignored, because only set_rate reads it")
	}
	if c.Ticks != 0 && c.Action != "resume" {
		r.Warnf("ticks", "was ignored, because only resume reads it")
	}
	if c.Action == "reset_time" {
		r.Warnf("action", "is reset_time, which does nothing; restore a snapshot to go back")
	}
	return nil
}

type controlReply struct {
	ID     string  `json:"id"`
	Paused bool    `json:"paused"`
	Rate   float64 `json:"rate"`
	Tick   uint64  `json:"tick"`
}

func control(c *call, request *controlRequest) (reply controlReply, err error) {
	report := func(live *host.Live, w *world.World, _ host.Stepped) {
		tick, _ := w.Clock()
		reply = controlReply{live.ID, w.Pacing.Paused, w.Pacing.Rate, tick}
	}
	if c.caller.Action = request.Action; request.Action == "step" {
		err = c.step(host.Order{Ticks: 1}, report)
		return reply, err
	}
	err = c.change(&reply, func(live *host.Live, w *world.World) error {
		defer report(live, w, host.Stepped{})
		switch standing := live.Standing(); request.Action {
		case "archive":
			standing.Archived, w.Pacing.Paused = true, true
			live.Stand(standing)
		case host.Claim:
			if standing.Writer = c.caller.Writer; standing.Writer == "" {
				return input.Errorf("bad_action", "the header %s is missing; a claim needs the name of the writer", writerHeader)
			}
			live.Stand(standing)
		case "pause", "resume":
			if w.Pacing.Paused, w.Pacing.Until = request.Action == "pause", 0; request.Action == "resume" && request.Ticks > 0 {
				w.Pacing.Until = w.Now() + request.Ticks
			}
		case "flush":
			if err := c.host.CheckMemory(); err != nil && w.Grows(nil) {
				return err
			}
			return w.Flush()
		case "set_rate":
			return c.setRate(w, *cmp.Or(request.Rate, new(1.0)))
		}
		return nil
	})
	return reply, err
}

func (c *call) setRate(w *world.World, rate float64) error {
	before := w.Pacing
	if warning := w.SetRate(rate); warning != "" {
		c.Warnf("rate", "%s", warning)
	}
	err := c.enforceStrict()
	if err != nil {
		w.Pacing = before
	}
	return err
}

type precisionRequest struct {
	Quality  *string  `json:"quality" lenient:"true" doc:"low, medium or high to lock a tier, or auto"`
	BudgetMS *float64 `json:"budget_ms" lenient:"true" range:"[1, 500]" clamp:"true" doc:"Wall time per tick that the controller aims under"`
}

// Validate refuses an unknown word.
func (p *precisionRequest) Validate(r *input.Reader) error {
	if p.Quality == nil || strings.EqualFold(*p.Quality, "auto") {
		return nil
	}
	if _, known := world.ParseTier(*p.Quality); !known {
		return input.Recode("bad_quality", r.Failf("quality", "is %q; it must be low, medium, high or auto", input.Shorten(*p.Quality)))
	}
	return nil
}

type precisionReply struct {
	Quality  world.Tier `json:"quality" doc:"The tier in force"`
	Auto     bool       `json:"auto"`
	BudgetMS float64    `json:"budget_ms"`
}

func setPrecision(c *call, request *precisionRequest) (reply precisionReply, err error) {
	err = c.change(&reply, func(live *host.Live, w *world.World) error {
		if request.BudgetMS != nil {
			w.Pacing.BudgetMS = *request.BudgetMS
		}
		if request.Quality != nil {
			tier, lock := world.ParseTier(*request.Quality)
			if !lock {
				tier = w.Config().Quality
			}
			live.SetTier(w, tier, lock)
		}
		reply = precisionReply{w.Tier(), !w.Pacing.Locked, w.Pacing.BudgetMS}
		return nil
	})
	return reply, err
}
