package task

import (
	"fmt"
	"math"

	"worldsim/internal/format/input"
	"worldsim/internal/num"
	"worldsim/internal/world"
)

// Autoreset is when a finished episode gives way to the next. The names are Gymnasium's.
type Autoreset string

// The modes of autoreset.
const (
	NextStep Autoreset = "next_step" // the next step ignores the action and resets
	SameStep Autoreset = "same_step" // the last step returns the new episode's first observation
	Disabled Autoreset = "disabled"
)

// Failed is the code of an episode that cannot go on.
const Failed = "episode_failed"

// slot is one environment.
type slot struct {
	index   int // in its batch
	world   *world.World
	memory  []float64 // the variables
	scratch []float64 // for any one property

	seed, episode uint64
	stream        uint64 // the episode's random numbers
	steps         uint64
	begun, over   bool
	failure       error
}

func (s *slot) fail(err error) {
	if s.failure == nil {
		s.failure = err
	}
}

// Results is what the last step or reset gave, slot by slot.
type Results struct {
	Observations          []float32 // one row per slot
	Rewards               []float64
	Terminated, Truncated []bool
	// Final has, with SameStep, the last observation of each episode that has just ended.
	Final []float32
}

// Batch is a number of environments of one task. It is not safe for concurrent use.
type Batch struct {
	*Task
	Results
	first  int // the number of its first slot, in the whole vector environment
	mode   Autoreset
	slots  []*slot
	size   int // of an observation
	chunks []*chunk
	run    num.Runner
}

// NewBatch returns environments that must be reset before they are stepped. They are those of a vector
// environment from its slot first on: slot i is called first + i in messages, and has that seed until it
// is given another. Arguments and Results have the batch's own rows only.
func NewBatch(t *Task, first, count int, mode Autoreset, pool *num.Pool) *Batch {
	b := &Batch{Task: t, first: first, mode: mode, slots: make([]*slot, count), size: t.ObservationSize(), run: num.Runner{Pool: pool}}
	b.Results = Results{make([]float32, count*b.size), make([]float64, count), make([]bool, count), make([]bool, count), nil}
	if mode == SameStep {
		b.Final = make([]float32, count*b.size)
	}
	for i := range b.slots {
		b.slots[i] = &slot{index: i, world: t.template.Clone(), memory: make([]float64, t.memorySize), scratch: make([]float64, t.widest), seed: uint64(first + i)}
	}
	// Lanes are independent, so the cut changes no result. A heavy world is a chunk of its own.
	lanes := num.FloorIn(mostLanes*lightWorld/float64(t.template.Footprint()), 1, min(mostLanes, num.Chunks(count, 8)))
	for from := 0; from < count; from += lanes {
		b.chunks = append(b.chunks, newChunk(b, b.slots[from:min(from+lanes, count)]))
	}
	return b
}

// A chunk is up to mostLanes worlds of up to lightWorld bytes.
const mostLanes, lightWorld = 32, 16384.0

// Len returns the number of slots.
func (b *Batch) Len() int { return len(b.slots) }

// Abandon cuts short a step, and leaves the batch unusable. It may be called from any goroutine.
func (b *Batch) Abandon() {
	b.run.Abandon()
	for _, s := range b.slots {
		s.world.Abandon()
	}
}

// eachChunk is work for the pool.
type eachChunk struct {
	chunks []*chunk
	work   func(*chunk)
}

func (e eachChunk) RunChunk(i int) { e.work(e.chunks[i]) }

// Reset starts an episode in each slot that the mask picks, or in all if it is nil. A slot that
// is given a seed starts that seed's first episode, and any other its next.
func (b *Batch) Reset(seeds []*uint64, mask []bool) error {
	picked := func(s *slot) bool { return mask == nil || mask[s.index] }
	for _, s := range b.slots {
		if picked(s) && seeds != nil && seeds[s.index] != nil {
			s.seed, s.episode = *seeds[s.index], 0
		}
	}
	b.run.Run(len(b.chunks), eachChunk{b.chunks, func(c *chunk) { c.reset(picked) }})
	return b.failure()
}

// Step takes one row of actions per slot. If any is refused, nothing changes.
func (b *Batch) Step(actions []float32) error {
	if err := b.checkActions(b.first, actions[:len(b.slots)*len(b.ActionLow)], func(slot int) bool { return b.slots[slot-b.first].begun }); err != nil {
		return err
	}
	b.run.Run(len(b.chunks), eachChunk{b.chunks, func(c *chunk) { c.step(actions) }})
	return b.failure()
}

// CheckActions returns why a step of a whole vector environment would be refused, or nil. It takes one row per slot.
func (t *Task) CheckActions(actions []float32, hasBegun func(slot int) bool) error {
	return t.checkActions(0, actions, hasBegun)
}

func (t *Task) checkActions(first int, actions []float32, hasBegun func(slot int) bool) error {
	size := len(t.ActionLow)
	if len(actions)%size != 0 {
		return input.Errorf("bad_actions", "actions has %d numbers; it must have %d for each slot", len(actions), size)
	}
	for slot := first; len(actions) > 0; slot, actions = slot+1, actions[size:] {
		if !hasBegun(slot) {
			return input.Errorf("bad_request", "slot %d has no episode; reset it before the first step, and after a failure", slot)
		}
		for i, x := range actions[:size] {
			low, high := narrowed(t.ActionLow[i]), narrowed(t.ActionHigh[i])
			slack := 1e-6 * max(math.Abs(float64(low)), math.Abs(float64(high))) // rescaling in float32 overshoots
			if !(float64(low-x) <= slack && float64(x-high) <= slack) {
				return input.Errorf("bad_actions", "actions[%d][%d] is %v; it must be from %v to %v", slot, i, x, low, high)
			}
		}
	}
	return nil
}

// narrowed rounds a bound as its actions were rounded.
func narrowed(bound float64) float32 {
	return float32(num.Clamp(bound, -math.MaxFloat32, math.MaxFloat32))
}

// failure ends every slot's episode if one has failed, because the caller gets none of the step's results.
func (b *Batch) failure() (first error) {
	for _, s := range b.slots {
		if s.failure != nil && first == nil {
			first = input.Errorf(Failed, "slot %d, at step %d of episode %d of seed %d: %v. Reset to go on", b.first+s.index, s.steps, s.episode-1, s.seed, s.failure)
		}
	}
	for i := 0; first != nil && i < len(b.slots); i++ {
		b.slots[i].begun, b.slots[i].failure = false, nil
	}
	return first
}

// TakeWarnings returns what the worlds have had to say, which is about events that the scene schedules.
func (b *Batch) TakeWarnings() (warnings input.Warnings) {
	for _, c := range b.chunks {
		warnings.Add(c.warnings.List()...)
		c.warnings = input.Warnings{}
	}
	return warnings
}

// Look returns a slot's world, for reading only, and its markers.
func (b *Batch) Look(index int) (*world.World, []num.Vec3) {
	m := b.mark.program.NewMachine(1)
	b.mark.run(m, b.slots[index:index+1])
	points := make([]num.Vec3, len(b.markers))
	for i, marker := range b.markers {
		points[i] = num.V(m.Column(marker.parts[0])[0], m.Column(marker.parts[1])[0], m.Column(marker.parts[2])[0])
	}
	return b.slots[index].world, points
}

func notFinite(field string, x float64) error {
	return fmt.Errorf("%s gave %v; it must be a finite float32", field, x)
}
