package api

import (
	"encoding/binary"
	"math"
	"slices"

	"worldsim/internal/format/input"
	"worldsim/internal/host"
	"worldsim/internal/task"
	"worldsim/internal/world"
)

const (
	maxSlots = 65_536
	// maxEnvNumbers bounds the actions, and the observations, of one step. The actions then fit in a body.
	maxEnvNumbers = maxBodyBytes / 4
)

type envRequest struct {
	Task      task.Definition `json:"task" required:"true" code:"bad_task"`
	Count     int             `json:"count" default:"1" range:"[1, 65536]" code:"bad_count"`
	Autoreset task.Autoreset  `json:"autoreset" default:"next_step" enum:"next_step same_step disabled" doc:"As in Gymnasium"`
}

func createEnv(c *call, request *envRequest) (*host.Env, error) {
	var compiled *task.Task
	err := c.Key("task", func() (err error) {
		compiled, err = task.Compile(&c.Reader, request.Task, c.host.Pool)
		return err
	})
	if err == nil {
		err = c.enforceStrict()
	}
	if err != nil {
		return nil, err
	}
	if size := max(compiled.ObservationSize(), len(compiled.ActionLow)); request.Count*size > maxEnvNumbers {
		return nil, input.Errorf(world.LimitExceeded, "count is %d, with %d numbers for each in a step; the limit for all is %d", request.Count, size, maxEnvNumbers)
	}
	c.Warnings.Add(compiled.Adjustments...)
	return c.host.AddEnv(c.context(), compiled, request.Count, request.Autoreset)
}

type envsReply struct {
	Envs []*host.Env `json:"envs"`
}

func listEnvs(c *call) (envsReply, error) {
	return envsReply{slices.DeleteFunc(c.host.Envs(), func(e *host.Env) bool { return !c.grant.Controls(e.Owner) })}, nil
}

func deleteEnv(c *call) (deletedReply, error) {
	env, err := c.findEnv()
	if err != nil {
		return deletedReply{}, err
	}
	return deletedReply{env.ID}, c.host.DeleteEnv(env.ID)
}

// useEnv runs a function on the vector environment of the path.
func (c *call) useEnv(use func(*task.Batch) error) error {
	env, err := c.findEnv()
	if err != nil {
		return err
	}
	return env.Use(c.context(), use)
}

// seedList is a seed, or null, for each slot.
type seedList []*uint64

func (s *seedList) Read(r *input.Reader, v input.Value) error {
	if !v.IsList() || v.Len() > maxSlots {
		return r.Mistyped(v, "a list with a seed or null for each slot")
	}
	*s = make(seedList, v.Len())
	for i, item := range v.Items {
		if item.Absent() {
			continue
		}
		if err := r.Index(i, func() error { return r.Decode(item, &(*s)[i]) }); err != nil {
			return err
		}
	}
	return nil
}

type resetRequest struct {
	Seeds seedList `json:"seeds" doc:"Per slot. A seed starts its first episode, and null the slot's next"`
	Mask  []bool   `json:"mask" range:"[1, 65536]" doc:"Per slot, whether to reset it; all if absent"`
}

func resetEnv(c *call, request *resetRequest) (reply raw, err error) {
	err = c.useEnv(func(b *task.Batch) error {
		if request.Seeds != nil && len(request.Seeds) != b.Len() {
			return c.Failf("seeds", "has %d items; it must have one for each of the %d slots", len(request.Seeds), b.Len())
		}
		if request.Mask != nil && len(request.Mask) != b.Len() {
			return c.Failf("mask", "has %d items; it must have one for each of the %d slots", len(request.Mask), b.Len())
		}
		err := b.Reset(request.Seeds, request.Mask)
		reply = packResults(b, false)
		return err
	})
	return reply, err
}

func stepEnv(c *call) (reply raw, err error) {
	body, err := c.readBody()
	if err != nil {
		return nil, err
	}
	err = c.useEnv(func(b *task.Batch) error {
		actions := make([]float32, b.Len()*len(b.ActionLow))
		if len(body) != 4*len(actions) {
			return input.Errorf("bad_actions", "the body has %d bytes; it must have %d, a float32 for each of %d slots and %d actions", len(body), 4*len(actions), b.Len(), len(b.ActionLow))
		}
		if err := c.charge(b.Len() * b.TicksPerStep); err != nil {
			return err
		}
		for i := range actions {
			actions[i] = math.Float32frombits(binary.LittleEndian.Uint32(body[4*i:]))
		}
		err := b.Step(actions)
		warnings := b.TakeWarnings()
		c.Warnings.Add(warnings.List()...)
		reply = packResults(b, b.Final != nil)
		return err
	})
	return reply, err
}

// packResults lays the arrays out widest first, so that each is aligned: rewards, observations,
// the final observations of episodes that were reset in this step, terminated, truncated.
func packResults(b *task.Batch, withFinal bool) raw {
	out := make(raw, 0, 10*b.Len()+4*len(b.Observations))
	for _, reward := range b.Rewards {
		out = binary.LittleEndian.AppendUint64(out, math.Float64bits(reward))
	}
	pack := func(values []float32) {
		for _, x := range values {
			out = binary.LittleEndian.AppendUint32(out, math.Float32bits(x))
		}
	}
	pack(b.Observations)
	size := len(b.Observations) / b.Len()
	for i := 0; withFinal && i < b.Len(); i++ {
		if b.Terminated[i] || b.Truncated[i] {
			pack(b.Final[i*size:][:size])
		}
	}
	out, _ = binary.Append(out, binary.LittleEndian, b.Terminated) // a slice of bool always encodes
	out, _ = binary.Append(out, binary.LittleEndian, b.Truncated)
	return out
}
