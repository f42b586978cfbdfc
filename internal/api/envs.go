package api

import (
	"encoding/binary"
	"math"
	"slices"

	"worldsim/internal/cluster"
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

func createEnv(c *call, request *envRequest) (none host.VectorEnv, err error) {
	var compiled *task.Task
	err = c.Key("task", func() (err error) {
		compiled, err = task.Compile(&c.Reader, request.Task, c.host.Pool)
		return err
	})
	if err == nil {
		err = c.enforceStrict()
	}
	if err != nil {
		return none, err
	}
	if size := max(compiled.ObservationSize(), len(compiled.ActionLow)); request.Count*size > maxEnvNumbers {
		return none, input.Errorf(world.LimitExceeded, "count is %d, with %d numbers for each in a step; the limit for all is %d", request.Count, size, maxEnvNumbers)
	}
	c.Warnings.Add(compiled.Adjustments...)
	return c.cluster.AddEnv(c.context(), c.host, compiled, request.Count, request.Autoreset)
}

type envsReply struct {
	Envs []host.VectorEnv `json:"envs"`
}

func listEnvs(c *call) (envsReply, error) {
	envs := []host.VectorEnv{}
	if c.cluster == nil {
		for _, e := range c.host.Envs() {
			envs = append(envs, e.VectorEnv)
		}
	} else {
		entries, err := c.cluster.Entries(c.context(), true)
		if err != nil {
			return envsReply{}, err
		}
		for _, e := range entries {
			envs = append(envs, e.Part.VectorEnv)
		}
	}
	return envsReply{slices.DeleteFunc(envs, func(e host.VectorEnv) bool { return !c.grant.Controls(e.Owner) })}, nil
}

func deleteEnv(c *call) (deletedReply, error) {
	env, err := c.findEnv()
	if err != nil {
		return deletedReply{}, err
	}
	return deletedReply{env.ID}, c.cluster.DeleteEnv(c.context(), env)
}

// useEnv runs a function on the vector environment of the path, with the slots of its first part.
func (c *call) useEnv(use func(env *host.Env, first *task.Batch) error) error {
	env, err := c.findEnv()
	if err != nil {
		return err
	}
	return env.Use(c.context(), func(first *task.Batch) error { return use(env, first) })
}

// changeEnv is useEnv for a step or a reset, which is not applied again after a move.
func (c *call) changeEnv(change func(env *host.Env, first *task.Batch) (raw, error)) (reply raw, err error) {
	err = c.useEnv(func(env *host.Env, first *task.Batch) (err error) {
		hasReceipt := c.cluster != nil && c.caller.Key != ""
		if hasReceipt && env.Last == c.caller.Origin {
			reply = env.Reply
		} else if reply, err = change(env, first); hasReceipt && err == nil {
			env.Last, env.Reply = c.caller.Origin, reply
		}
		return err
	})
	return reply, err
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

func resetEnv(c *call, request *resetRequest) (raw, error) {
	return c.changeEnv(func(env *host.Env, first *task.Batch) (raw, error) {
		if request.Seeds != nil && len(request.Seeds) != env.Count {
			return nil, c.Failf("seeds", "has %d items; it must have one for each of the %d slots", len(request.Seeds), env.Count)
		}
		if request.Mask != nil && len(request.Mask) != env.Count {
			return nil, c.Failf("mask", "has %d items; it must have one for each of the %d slots", len(request.Mask), env.Count)
		}
		results, _, err := c.cluster.Command(c.context(), env, first, cluster.Order{Seeds: request.Seeds, Mask: request.Mask})
		return packResults(&results, env.ObservationSize, false), err
	})
}

func stepEnv(c *call) (raw, error) {
	body, err := c.readBody()
	if err != nil {
		return nil, err
	}
	return c.changeEnv(func(env *host.Env, first *task.Batch) (raw, error) {
		actions := make([]float32, env.Count*env.ActionSize)
		if len(body) != 4*len(actions) {
			return nil, input.Errorf("bad_actions", "the body has %d bytes; it must have %d, a float32 for each of %d slots and %d actions", len(body), 4*len(actions), env.Count, env.ActionSize)
		}
		if err := c.charge(env.Count * first.TicksPerStep); err != nil {
			return nil, err
		}
		for i := range actions {
			actions[i] = math.Float32frombits(binary.LittleEndian.Uint32(body[4*i:]))
		}
		results, warnings, err := c.cluster.Command(c.context(), env, first, cluster.Order{Actions: actions})
		if c.Warnings.Add(warnings...); err != nil {
			return nil, err
		}
		return packResults(&results, env.ObservationSize, results.Final != nil), nil
	})
}

// packResults lays the arrays out widest first, so that each is aligned: rewards, observations,
// the final observations of episodes that were reset in this step, terminated, truncated.
func packResults(b *task.Results, size int, withFinal bool) raw {
	out := make(raw, 0, 10*len(b.Rewards)+4*len(b.Observations))
	for _, reward := range b.Rewards {
		out = binary.LittleEndian.AppendUint64(out, math.Float64bits(reward))
	}
	pack := func(values []float32) {
		for _, x := range values {
			out = binary.LittleEndian.AppendUint32(out, math.Float32bits(x))
		}
	}
	pack(b.Observations)
	for i := 0; withFinal && i < len(b.Rewards); i++ {
		if b.Terminated[i] || b.Truncated[i] {
			pack(b.Final[i*size:][:size])
		}
	}
	out, _ = binary.Append(out, binary.LittleEndian, b.Terminated) // a slice of bool always encodes
	out, _ = binary.Append(out, binary.LittleEndian, b.Truncated)
	return out
}
