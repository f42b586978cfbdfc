package world

import (
	"fmt"

	"worldsim/internal/format/input"
)

// Input is something from outside that changed a world. From a checkpoint, the inputs and the
// ticks between them give every later state.
type Input struct {
	Tick   uint64 `json:"tick"`
	Events Events `json:"events,omitempty"` // they joined the queue, unless Then says otherwise
	Then   string `json:"then,omitempty" enum:"applied flush failed_tick"`
}

const (
	jumpedQueue = "applied"
	flushed     = "flush"
	tickFailed  = "failed_tick"
)

// UnmarshalJSON validates the events as a request's are.
func (in *Input) UnmarshalJSON(text []byte) error {
	v, err := input.Parse(text)
	if err != nil {
		return err
	}
	return new(input.Reader).Decode(v, in)
}

// TakeInputs returns the inputs since the last call. A world records none before the first.
func (w *World) TakeInputs() []Input {
	inputs := w.inputs
	w.inputs = []Input{}
	return inputs
}

func (w *World) record(in Input) {
	if in.Tick = w.tick; w.inputs != nil {
		w.inputs = append(w.inputs, in)
	}
}

// Repeat applies an input again, to a world that is at its tick.
func (w *World) Repeat(in Input) error {
	if in.Tick != w.tick {
		return fmt.Errorf("an input of tick %d comes at tick %d", in.Tick, w.tick)
	}
	switch in.Then {
	case jumpedQueue:
		for _, event := range in.Events {
			if _, isTier := event.(*setQuality); !isTier {
				return fmt.Errorf("%s cannot be applied ahead of the queue", event.header().Type)
			}
			w.execute(Command{Event: event})
		}
	case flushed:
		_ = w.flush() // if it halts the world, it did so then
	case tickFailed:
		if w.Tick() == nil {
			return fmt.Errorf("tick %d failed when it was first taken, and now does not", in.Tick)
		}
	default:
		_, err := w.Enqueue(in.Events)
		return err
	}
	return nil
}
