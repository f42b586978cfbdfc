package world

import (
	"fmt"
	"math"
	"slices"

	"worldsim/internal/format/input"
	"worldsim/internal/sim/entity"
)

// Command is an event with what is needed to apply it again.
type Command struct {
	Tick  uint64 `json:"tick"`         // in the queue, the first tick it may be applied at; in the log, when it was
	ID    uint64 `json:"id,omitempty"` // of what it creates
	Event Event  `json:"event"`
}

// queue is the commands that wait, in the order they came.
type queue struct {
	waiting []Command
	soonest uint64 // no command is due before this tick
}

func (q *queue) clone() queue { return queue{slices.Clone(q.waiting), q.soonest} }

func (q *queue) push(c Command) { q.waiting, q.soonest = append(q.waiting, c), min(q.soonest, c.Tick) }

// due returns the commands among which any that are due must be.
func (q *queue) due(tick uint64) []Command {
	if tick < q.soonest {
		return nil
	}
	return q.waiting
}

// Admit returns why Enqueue would refuse the events, or nil.
func (w *World) Admit(events Events) error {
	if err := w.haltError(); err != nil {
		return err
	}
	if waiting := len(w.queue.waiting); waiting+len(events) > MaxQueue {
		return input.Errorf(LimitExceeded, "%d events are waiting and %d more would pass the queue's limit of %d; step or flush first", waiting, len(events), MaxQueue)
	}
	named := false
	for i, event := range events {
		if tick := event.header().Tick; tick != nil && *tick < w.tick {
			return input.Errorf("bad_events", "events[%d].tick is %d, which has passed; it must be at least %d", i, *tick, w.tick)
		}
		named = named || nameOf(event) != ""
	}
	if err := w.review(events); err != nil || !named {
		return err
	}
	return w.checkNames(events)
}

func nameOf(event Event) string {
	if c, ok := event.(creator); ok {
		return c.label()
	}
	return ""
}

// checkNames refuses a name that is sure to be taken when its event is applied. Where a removal
// or a wait leaves that open, it is found out then.
func (w *World) checkNames(events Events) error {
	claimed := map[string]bool{}
	for i := -len(w.queue.waiting); i < len(events); i++ {
		var event Event
		if i < 0 {
			event = w.queue.waiting[len(w.queue.waiting)+i].Event
		} else {
			event = events[i]
		}
		if _, removes := event.(interface{ removes() }); removes {
			return nil
		}
		name := nameOf(event)
		if name == "" || event.header().Tick != nil {
			continue
		}
		if i >= 0 && (claimed[name] || w.names.id(name) != 0) {
			return input.Errorf("bad_events", "events[%d].name is %q, which is taken; a name must be unique in its world", i, name)
		}
		claimed[name] = true
	}
	return nil
}

// Enqueue puts events in the queue, all or none. It returns, for each, the id of what it will
// create, or 0. Neither the state nor its hash changes until they are applied.
func (w *World) Enqueue(events Events) ([]uint64, error) {
	if err := w.Admit(events); err != nil {
		return nil, err
	}
	if len(events) > 0 {
		w.record(Input{Events: events})
	}
	ids := make([]uint64, len(events))
	for i, event := range events {
		ids[i] = w.reserve(event)
		w.queue.push(Command{or(event.header().Tick, 0), ids[i], event})
	}
	return ids, nil
}

// reserve returns the first id of what an event will create, or 0.
func (w *World) reserve(event Event) (id uint64) {
	if _, creates := event.(creator); creates {
		id, w.nextID = w.nextID, lastIDOf(Command{ID: w.nextID, Event: event})+1
	}
	if e, makes := event.(entityMaker); makes && e.newEntities() > 0 && w.entityIDs+e.newEntities() <= entity.MaxID {
		id, w.entityIDs = w.entityIDs+1, w.entityIDs+e.newEntities()
	}
	return id
}

// Apply applies events now, ahead of the queue, and returns what Enqueue would. If it fails once
// it has begun, it says so, and the caller must throw the world away.
func (w *World) Apply(events Events) (ids []uint64, hasBegun bool, err error) {
	if i := slices.IndexFunc(events, func(event Event) bool { return event.header().Tick != nil }); i >= 0 {
		return nil, false, input.Errorf("bad_events", "events[%d].tick is given; an event that applies now cannot wait", i)
	}
	if err := w.Admit(events); err != nil || len(events) == 0 {
		return nil, false, err
	}
	w.record(Input{Events: events, Then: jumpedQueue})
	ids, err = w.applyAll(events)
	return ids, true, err
}

func (w *World) applyAll(events Events) (ids []uint64, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error: %v", cause)
		}
	}()
	for i, event := range events {
		c := Command{w.tick, w.reserve(event), event}
		w.log.append(c)
		if err := w.perform(c); err != nil {
			return nil, input.Prefix(fmt.Sprintf("events[%d]: %s failed: ", i, event.header().Type), input.DefaultCode("event_failed", err))
		}
		ids = append(ids, c.ID)
	}
	w.refreshLinks()
	return ids, nil
}

// Flush applies the commands that are due, in order. One that fails is recorded, and the rest still run.
func (w *World) Flush() error {
	if len(w.queue.due(w.tick)) > 0 && w.halted == "" {
		w.record(Input{Then: flushed})
	}
	return w.flush()
}

func (w *World) flush() (err error) {
	defer w.haltOn(&err)
	due := w.queue.due(w.tick)
	if len(due) == 0 || w.halted != "" {
		return w.haltError()
	}
	w.queue = queue{due[:0], math.MaxUint64}
	if len(due) > MaxEvents {
		w.queue.waiting = nil // let a long queue's memory go
	}
	logged := w.log.total
	for _, c := range due {
		if c.Tick > w.tick {
			w.queue.push(c)
		} else if !w.run.Abandoned() {
			w.execute(c)
		}
	}
	if w.log.total > logged {
		w.refreshLinks()
	}
	return nil
}

func (w *World) execute(c Command) {
	c.Tick = w.tick
	w.log.append(c)
	if err := w.perform(c); err != nil {
		if w.reportFailure(c.Event.header().Type, err); c.ID != 0 {
			w.note().Uncreated = append(w.note().Uncreated, c.Event)
		}
	}
}

func (w *World) perform(c Command) error {
	w.lastID = max(w.lastID, lastIDOf(c))
	if e, makes := c.Event.(entityMaker); makes && e.newEntities() > 0 {
		if c.ID == 0 {
			return fmt.Errorf("entity ids would pass the limit of %d", entity.MaxID)
		}
		w.lastEntity = max(w.lastEntity, c.ID+e.newEntities()-1)
	}
	name := nameOf(c.Event)
	if name != "" && w.names.id(name) != 0 {
		return fmt.Errorf("the name %q is taken", name)
	}
	err := c.Event.apply(w, c.ID)
	if err == nil && name != "" {
		w.names.add(c.ID, name)
	}
	return err
}

func (w *World) reportFailure(what string, err error) {
	text := fmt.Sprintf("tick %d: %s failed: %v", w.tick, what, err)
	w.RecordErrors(text)
	w.note().All.Add(text)
}
