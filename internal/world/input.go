package world

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"worldsim/internal/format/input"
)

// Input is something from outside that changed a world. From a checkpoint, the inputs and the
// ticks between them give every later state.
type Input struct {
	Tick    uint64     `json:"tick"`
	Events  Events     `json:"events,omitempty"` // they joined the queue, unless Then says otherwise
	Then    string     `json:"then,omitempty" enum:"applied flush failed_tick processed"`
	Outputs outputList `json:"outputs,omitempty"` // of the tick that follows
}

type outputList []Output

// Read leaves the checks to the tick.
func (list *outputList) Read(_ *input.Reader, v input.Value) error {
	return json.Unmarshal([]byte(v.Raw()), (*[]Output)(list))
}

// Bulk returns the bytes of entities' and grids' values that the input carries.
func (in *Input) Bulk() (bytes int) {
	for _, event := range in.Events {
		bytes += bulkOf(event)
	}
	for _, o := range in.Outputs {
		for _, c := range o.Columns {
			bytes += len(c.Inline) + c.Size
		}
	}
	return bytes
}

// Attachments yields the columns whose bytes are not in the JSON.
func (in *Input) Attachments(yield func(*Written) bool) {
	for _, o := range in.Outputs {
		for i := range o.Columns {
			if o.Columns[i].Size != 0 && !yield(&o.Columns[i]) {
				return
			}
		}
	}
}

// Summary says what the input is, without its values.
func (in *Input) Summary() string {
	if in.Outputs != nil {
		return fmt.Sprintf("%d bytes of output from processors", in.Bulk())
	}
	var types []string
	for _, event := range in.Events {
		types = append(types, event.header().Type)
	}
	slices.Sort(types)
	return fmt.Sprintf("%d events (%s) with %d bytes of values", len(in.Events), strings.Join(slices.Compact(types), ", "), in.Bulk())
}

const (
	jumpedQueue = "applied"
	flushed     = "flush"
	tickFailed  = "failed_tick"
	processed   = "processed"
)

// UnmarshalJSON validates the events as a request's are.
func (in *Input) UnmarshalJSON(text []byte) error {
	v, err := input.Parse(text)
	if err != nil {
		return err
	}
	return input.Trusting().Decode(v, in)
}

// TakeInputs returns the inputs since the last call. A world records none before the first.
func (w *World) TakeInputs() []Input {
	if w.inputs == nil {
		w.inputs = new([]Input)
	}
	inputs := *w.inputs
	*w.inputs = []Input{}
	return inputs
}

func (w *World) record(in Input) {
	if in.Tick = w.tick; w.inputs != nil {
		*w.inputs = append(*w.inputs, in)
	}
}

// Repeat applies an input again, to a world that is at its tick.
func (w *World) Repeat(in Input) error {
	if in.Tick != w.tick {
		return fmt.Errorf("an input of tick %d comes at tick %d", in.Tick, w.tick)
	}
	switch in.Then {
	case jumpedQueue:
		_, err := w.applyAll(in.Events)
		return err
	case processed:
		w.convene(0).outputs = in.Outputs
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
