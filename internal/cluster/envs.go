package cluster

import (
	"cmp"
	"context"
	"slices"

	"worldsim/internal/format/input"
	"worldsim/internal/host"
	"worldsim/internal/num"
	"worldsim/internal/store"
	"worldsim/internal/task"
	"worldsim/internal/world"
)

// AddEnv makes a vector environment whose first part is here. With no node, that is all of it.
func (n *Node) AddEnv(ctx context.Context, h *host.Host, t *task.Task, count int, mode task.Autoreset) (host.VectorEnv, error) {
	whole := host.Part{VectorEnv: h.Describe(ctx, t, count, mode), Of: 1}
	if n == nil {
		env, err := h.NewEnv(t, whole)
		if err != nil {
			return whole.VectorEnv, err
		}
		return whole.VectorEnv, env.Serve(context.Background())
	}
	origin := host.CallerOf(ctx).Origin
	if origin.Key != "" {
		if err := n.Sync(ctx); err != nil {
			return whole.VectorEnv, err
		}
	}
	if earlier := n.Made(origin); earlier != nil {
		return cmp.Or(earlier.Part, &whole).VectorEnv, origin.Repeats(earlier.Maker)
	}
	// A part must have about a millisecond of work in a step to repay the trip.
	const lightWorld, worthAPart = 16 << 10, 256
	nodes := n.helpers()
	whole.Of = max(1, min(len(nodes), count, count*t.TicksPerStep*num.Chunks(t.Footprint(), lightWorld)/worthAPart))
	for i := range whole.Of {
		if err := n.placePart(ctx, t.Definition, whole.Sibling(i), nodes[i]); err != nil {
			_ = n.buryEnv(whole.ID, store.Origin{}) // it fails if not even the first part was made
			return whole.VectorEnv, Repeatable(err)
		}
	}
	return whole.VectorEnv, nil
}

// helpers returns this node, and then the others that are up and have its numerics, least busy first.
func (n *Node) helpers() []*member {
	others := slices.DeleteFunc(n.up(n.self.Numerics), func(m *member) bool { return m.Name == n.Name() || m.IsFull })
	slices.SortStableFunc(others, func(a, b *member) int { return cmp.Compare(a.Busy, b.Busy) })
	if self := n.member(n.Name()); self != nil {
		return append([]*member{self}, others...)
	}
	return others
}

func (n *Node) placePart(ctx context.Context, d task.Definition, part host.Part, on *member) error {
	e := Entry{Identity: store.Identity{ID: part.Name()}, Part: &part, Node: on.Name, Term: on.Term, Numerics: on.Numerics}
	if part.Index == 0 {
		e.Maker = host.CallerOf(ctx).Origin
	}
	_, err := n.chores.receive.Run(ctx, n.peer(on), &parcel{Key: e.Key(), Env: &envParcel{Definition: d, Part: part}})
	if err == nil {
		_, err = n.enter(ctx, e)
	}
	if err == nil {
		_, err = n.chores.adopt.Run(ctx, n.peer(on), new(e.Key()))
	}
	return err
}

type envParcel struct {
	Definition task.Definition
	Part       host.Part
	Slots      []byte // none for a new one
	Lead       host.Lead
}

func (n *Node) unpackEnv(p *envParcel) (servable, error) {
	t, err := task.Compile(&input.Reader{}, p.Definition, n.host.Pool)
	if err != nil {
		return nil, err
	}
	env, err := n.host.NewEnv(t, p.Part)
	if err != nil {
		return nil, err
	}
	if env.Lead = p.Lead; p.Slots == nil {
		return env, nil
	}
	return env, env.Use(context.Background(), func(b *task.Batch) error { return b.Unpack(p.Slots) })
}

func (n *Node) handOverEnv(ctx context.Context, name string, send func(parcel) error, transfer func() error) error {
	env, err := n.host.FindEnv(name)
	if err != nil {
		return host.ErrElsewhere
	}
	hasLeft := false
	err = env.Use(ctx, func(b *task.Batch) error {
		slots, err := b.Pack()
		if err == nil {
			err = send(parcel{Env: &envParcel{b.Definition, env.Part, slots, env.Lead}})
		}
		if err == nil {
			err = transfer()
		}
		if hasLeft = err == nil; hasLeft {
			env.Evict()
		}
		return err
	})
	if hasLeft {
		return nil
	}
	return err
}

// DeleteEnv removes a vector environment's first part, which any others follow.
func (n *Node) DeleteEnv(ctx context.Context, first *host.Env) error {
	if n == nil {
		return first.Delete()
	}
	err := n.buryEnv(first.ID, host.CallerOf(ctx).Origin)
	if err == nil {
		_ = first.Delete() // reconcile may have been quicker
	}
	return err
}

func (n *Node) buryEnv(name string, by store.Origin) error {
	return n.bury(Env(name), by, func(*Entry) bool { return true })
}

// isWidowed reports whether a part's environment has been deleted, or has lost another part with a node.
func (n *Node) isWidowed(e *Entry) bool {
	for i := range e.Part.Of {
		// A first part comes before the others, and a tombstone outlasts many rounds.
		if sibling := n.entry(Env(e.Part.Sibling(i).Name())); sibling != nil && !sibling.exists() {
			return true
		}
	}
	return false
}

// Order is one of a step, a reset and a look, for all the slots of a vector environment.
type Order struct {
	Actions []float32
	Seeds   []*uint64
	Mask    []bool
}

// envOrder is an Order for one part. gob has no nil in a list, so each seed has a flag.
type envOrder struct {
	Part    string
	Actions []float32
	Seeds   []seed
	Mask    []bool
	Look    int // a slot of the part, plus 1
}

type seed struct {
	IsGiven bool
	Value   uint64
}

type envOutcome struct {
	task.Results
	Warnings []string
	World    []byte
	Markers  []num.Vec3
}

func (o Order) carryOut(b *task.Batch) (warnings []string, err error) {
	if o.Actions == nil {
		return nil, b.Reset(o.Seeds, o.Mask)
	}
	err = b.Step(o.Actions)
	taken := b.TakeWarnings()
	return taken.List(), err
}

func (o Order) of(p host.Part) *envOrder {
	from, to := p.Slots()
	own := &envOrder{Part: p.Name()}
	if o.Actions != nil {
		own.Actions = o.Actions[from*p.ActionSize : to*p.ActionSize]
	}
	if o.Mask != nil {
		own.Mask = o.Mask[from:to]
	}
	for i := from; o.Seeds != nil && i < to; i++ {
		own.Seeds = append(own.Seeds, seed{o.Seeds[i] != nil, *cmp.Or(o.Seeds[i], new(uint64))})
	}
	return own
}

func (o *envOrder) carryOut(b *task.Batch) (out envOutcome, err error) {
	if o.Look > 0 {
		w, markers := b.Look(o.Look - 1)
		out.World, err = w.Pack()
		out.Markers = markers
		return out, err
	}
	order := Order{Actions: o.Actions, Mask: o.Mask}
	for _, s := range o.Seeds {
		order.Seeds = append(order.Seeds, map[bool]*uint64{true: &s.Value}[s.IsGiven])
	}
	out.Warnings, err = order.carryOut(b)
	out.Results = b.Results // the first part's lock keeps the next order off until these are read
	return out, err
}

func (n *Node) obey(ctx context.Context, o *envOrder) (out envOutcome, err error) {
	n.Expect(ctx, Env(o.Part))
	env, err := n.host.FindEnv(o.Part)
	if err != nil || n.Lease() != nil {
		return out, host.ErrElsewhere
	}
	err = env.Use(ctx, func(b *task.Batch) (err error) {
		out, err = o.carryOut(b)
		return err
	})
	return out, err
}

func (n *Node) send(ctx context.Context, p host.Part, o *envOrder) (out envOutcome, err error) {
	err = n.Follow(ctx, Env(p.Name()), func(on Peer) (err error) {
		out, err = n.chores.env.Run(ctx, on, o)
		return err
	})
	if input.HasCode(err, "env_not_found") {
		err = input.Errorf("env_not_found", "vector environment %q has been deleted, or some of its slots were lost with their node", p.ID)
	}
	return out, err
}

// Command gives an order to every part of a vector environment, within Use of its first. The results last until Use ends.
func (n *Node) Command(ctx context.Context, env *host.Env, first *task.Batch, o Order) (all task.Results, warnings []string, err error) {
	if env.Of == 1 {
		warnings, err = o.carryOut(first)
		return first.Results, warnings, err
	}
	if env.Begun == nil {
		env.Begun = make([]bool, env.Count)
	}
	if err := first.CheckActions(o.Actions, func(slot int) bool { return env.Begun[slot] }); err != nil {
		return all, nil, err
	}
	outcomes, failures := make([]envOutcome, env.Of), make([]error, env.Of)
	host.EachAtOnce(env.Of, env.Of, func(i int) {
		if part := env.Sibling(i); i == 0 {
			outcomes[i], failures[i] = o.of(part).carryOut(first)
		} else { // as on one node, a step is not cut short
			outcomes[i], failures[i] = n.send(context.WithoutCancel(ctx), part, o.of(part))
		}
	})
	if err = cmp.Or(failures...); input.HasCode(err, host.Unreachable) {
		err = input.Errorf(task.Failed, "the node that has some of the slots did not answer. Reset to go on")
	}
	for i := range env.Begun {
		env.Begun[i] = err == nil && (env.Begun[i] || o.Mask == nil || o.Mask[i])
	}
	for _, out := range outcomes {
		all.Observations, all.Rewards, all.Final = append(all.Observations, out.Observations...), append(all.Rewards, out.Rewards...), append(all.Final, out.Final...)
		all.Terminated, all.Truncated = append(all.Terminated, out.Terminated...), append(all.Truncated, out.Truncated...)
		warnings = append(warnings, out.Warnings...)
	}
	return all, warnings, err
}

// Look returns a slot's world and markers, within Use of the first part.
func (n *Node) Look(ctx context.Context, env *host.Env, first *task.Batch, slot int) (*world.World, []num.Vec3, error) {
	if slot < first.Len() {
		w, markers := first.Look(slot)
		return w, markers, nil
	}
	for i := 1; ; i++ {
		if from, to := env.Sibling(i).Slots(); slot < to {
			out, err := n.send(ctx, env.Sibling(i), &envOrder{Part: env.Sibling(i).Name(), Look: slot - from + 1})
			if err != nil {
				return nil, nil, err
			}
			w, err := world.Unpack(out.World, n.host.Pool)
			return w, out.Markers, err
		}
	}
}
