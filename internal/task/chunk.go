package task

import (
	"errors"
	"fmt"
	"math"

	"worldsim/internal/format/input"
	"worldsim/internal/num"
	"worldsim/internal/sim/expr"
)

// chunk is some slots that one thread takes through a whole step.
type chunk struct {
	*Batch
	own                          []*slot
	picked                       []*slot // scratch
	resetting, acting, observing *expr.Machine
	warnings                     input.Warnings
}

func newChunk(b *Batch, slots []*slot) *chunk {
	n := len(slots)
	return &chunk{
		Batch: b, own: slots, picked: make([]*slot, 0, n),
		resetting: b.randomize.program.NewMachine(n), acting: b.act.program.NewMachine(n), observing: b.observe.program.NewMachine(n),
	}
}

// pick returns the slots that pass a test. The list is valid until the next call.
func (c *chunk) pick(test func(*slot) bool) []*slot {
	c.picked = c.picked[:0]
	for _, s := range c.own {
		if test(s) {
			c.picked = append(c.picked, s)
		}
	}
	return c.picked
}

func (c *chunk) reset(test func(*slot) bool) {
	slots := c.pick(test)
	c.beginEpisodes(slots)
	for _, s := range slots {
		c.Rewards[s.index], c.Terminated[s.index], c.Truncated[s.index] = 0, false, false
	}
}

func (c *chunk) beginEpisodes(slots []*slot) {
	for _, s := range slots {
		s.world.CopyFrom(c.template)
		clear(s.memory)
		s.stream, s.steps, s.begun, s.over, s.failure = num.Mix(num.Mix(s.seed, 0), s.episode), 0, true, false, nil
		s.world.SaltLaws(s.stream)
		s.episode++
	}
	c.randomize.run(c.resetting, slots)
	c.observeAll(slots)
}

func (c *chunk) step(actions []float32) {
	stepping := c.pick(func(s *slot) bool { return !s.over || c.mode != NextStep })
	resting := len(c.own) - len(stepping)
	size := len(c.ActionLow)
	for _, s := range stepping {
		for i, x := range actions[s.index*size:][:size] {
			s.memory[i] = float64(x)
		}
	}
	c.act.run(c.acting, stepping)
	for _, s := range stepping {
		c.advance(s)
	}
	c.observeAll(stepping)
	c.judge(stepping)
	if resting > 0 {
		c.reset(func(s *slot) bool { return s.over }) // over is still as the last step left it
	}
	for _, s := range c.own {
		s.over = c.Terminated[s.index] || c.Truncated[s.index]
	}
	if c.mode == SameStep {
		ended := c.pick(func(s *slot) bool { return s.over && s.failure == nil })
		for _, s := range ended {
			copy(c.row(c.Final, s), c.row(c.Observations, s))
		}
		c.beginEpisodes(ended)
	}
}

func (c *chunk) row(table []float32, s *slot) []float32 { return table[s.index*c.size:][:c.size] }

func (c *chunk) advance(s *slot) {
	s.world.ShareMemory(c.own[0].world)
	for tick := 0; tick < c.TicksPerStep && s.failure == nil; tick++ {
		s.fail(s.world.Tick())
	}
	s.steps++
	if s.world.HasNotices() {
		notices := s.world.TakeNotices()
		for _, text := range notices.All.List() {
			c.warnings.Add(fmt.Sprintf("slot %d: %s", c.first+s.index, text))
		}
	}
}

func (c *chunk) observeAll(slots []*slot) {
	c.observe.run(c.observing, slots)
	column := 0
	for _, o := range c.observations {
		for _, r := range o.parts {
			for lane, x := range c.observing.Column(r)[:len(slots)] {
				if !(math.Abs(x) <= math.MaxFloat32) {
					slots[lane].fail(notFinite(o.field, x))
				}
				c.Observations[slots[lane].index*c.size+column] = float32(x)
			}
			column++
		}
	}
}

// judge reads the reward and the termination that observeAll has just computed.
func (c *chunk) judge(slots []*slot) {
	rewards, terminated := c.observing.Column(c.reward.parts[0]), c.observing.Column(c.terminated.parts[0])
	for lane, s := range slots {
		if !(math.Abs(rewards[lane]) <= math.MaxFloat32) {
			s.fail(notFinite(c.reward.field, rewards[lane]))
		}
		if math.IsNaN(terminated[lane]) {
			s.fail(errors.New("terminated compared something that is NaN"))
		}
		c.Rewards[s.index], c.Terminated[s.index] = rewards[lane], terminated[lane] != 0
		c.Truncated[s.index] = c.MaxSteps > 0 && s.steps >= c.MaxSteps
	}
}
