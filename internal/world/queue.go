package world

import (
	"fmt"
	"math"
	"slices"

	"worldsim/internal/format/input"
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
	if named {
		return w.checkNames(events)
	}
	return nil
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
		if _, creates := event.(creator); creates {
			ids[i], w.nextID = w.nextID, lastIDOf(Command{ID: w.nextID, Event: event})+1
		}
		w.queue.push(Command{or(event.header().Tick, 0), ids[i], event})
	}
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
	for _, c := range due {
		if c.Tick > w.tick {
			w.queue.push(c)
		} else if !w.run.Abandoned() {
			w.execute(c)
		}
	}
	return nil
}

func (w *World) execute(c Command) {
	c.Tick, w.lastID = w.tick, max(w.lastID, lastIDOf(c))
	w.log.append(c)
	var err error
	if name := nameOf(c.Event); name != "" && w.names.id(name) != 0 {
		err = fmt.Errorf("the name %q is taken", name)
	} else if err = c.Event.apply(w, c.ID); err == nil && name != "" {
		w.names.add(c.ID, name)
	}
	if err != nil {
		text := fmt.Sprintf("tick %d: %s failed: %v", w.tick, c.Event.header().Type, err)
		w.RecordErrors(text)
		w.notices.All.Add(text)
		if c.ID != 0 {
			w.notices.Uncreated = append(w.notices.Uncreated, c.ID)
		}
	}
}

// Notices is what applying commands and ticking had to say.
type Notices struct {
	All         input.Warnings
	Adjustments input.Warnings // those that are not failures, and so are not in the event errors
	Uncreated   []uint64       // the ids of spawns that failed
}

// HasNotices reports whether TakeNotices would return any.
func (w *World) HasNotices() bool { return w.notices.All.List() != nil }

// TakeNotices returns the notices since the last call.
func (w *World) TakeNotices() Notices {
	notices := w.notices
	w.notices = Notices{}
	return notices
}

func (w *World) warnf(format string, args ...any) {
	text := fmt.Sprintf("tick %d: ", w.tick) + fmt.Sprintf(format, args...)
	w.notices.All.Add(text)
	w.notices.Adjustments.Add(text)
}

// ForgetErrors empties the event errors.
func (w *World) ForgetErrors() { w.eventErrors = nil }

// RecordErrors adds to the event errors.
func (w *World) RecordErrors(texts ...string) {
	w.eventErrors = keepNewest(append(w.eventErrors, texts...), MaxEventErrors)
}
