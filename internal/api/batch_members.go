package api

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"worldsim/internal/cluster"
	"worldsim/internal/format/input"
	"worldsim/internal/host"
	"worldsim/internal/store"
	"worldsim/internal/world"
)

// batchAsk is a batch, or the share of it that one node has.
type batchAsk struct {
	Members  []batchMember
	Options  batchOptions // of a step
	Injected checked[world.Events]
}

type batchMember struct {
	ID         string
	Events     checked[world.Events]
	Injections int
}

func (b *batchAsk) keys() []cluster.Key {
	keys := make([]cluster.Key, len(b.Members))
	for i, m := range b.Members {
		keys[i] = cluster.World(m.ID)
	}
	return keys
}

func (b *batchAsk) share(indexes []int) *batchAsk {
	if len(indexes) == len(b.Members) {
		return b
	}
	share := &batchAsk{make([]batchMember, len(indexes)), b.Options, b.Injected}
	for k, i := range indexes {
		share.Members[k] = b.Members[i]
	}
	return share
}

func (s *Server) membersHere(ctx context.Context, ask *batchAsk) ([]host.Member, error) {
	members := make([]host.Member, len(ask.Members))
	for i, m := range ask.Members {
		live, err := s.findHere(ctx, m.ID)
		if err != nil {
			return nil, err
		}
		if members[i] = (host.Member{Live: live, Events: m.Events.value}); m.Injections > 0 {
			members[i].Events = slices.Repeat(ask.Injected.value, m.Injections)
		}
	}
	return members, nil
}

type batchSize struct{ Rows, Cost int }

func (c *call) checkBatch(all *batchAsk) (total batchSize, err error) {
	for _, m := range all.Members {
		maker, err := c.makerOf(c.context(), m.ID)
		if err == nil {
			err = c.checkAccess(m.ID, maker)
		}
		if err != nil {
			return total, err
		}
	}
	var mu sync.Mutex
	err = c.cluster.Scatter(c.context(), all.keys(), func(on cluster.Peer, indexes []int) ([]int, error) {
		size, err := c.errands.check.Run(c.context(), on, all.share(indexes))
		mu.Lock()
		defer mu.Unlock()
		if err == nil {
			total.Rows, total.Cost = total.Rows+size.Rows, total.Cost+size.Cost
		}
		if c.cluster != nil {
			err = cluster.Repeatable(err)
		}
		return nil, err
	}, func(_ int, why error) error { return why })
	return total, err
}

func (s *Server) checkHere(ctx context.Context, ask *batchAsk) (size batchSize, err error) {
	members, err := s.membersHere(ctx, ask)
	if err != nil {
		return size, err
	}
	err = host.CheckAll(ctx, members, func(w *world.World, events world.Events) error {
		if ask.Options.Ticks == 0 {
			return w.Admit(events)
		}
		size.Rows, size.Cost = size.Rows+ask.Options.rows(w), size.Cost+len(events)+ask.Options.Ticks
		return errors.Join(w.CheckTick(events), w.Admit(events))
	})
	return size, err
}

type memberOutcome struct {
	Result      relayed
	Warnings    []string
	IsElsewhere bool
}

// changeBatch follows a world that has moved since it was checked.
func (c *call) changeBatch(all *batchAsk, change cluster.Errand[batchAsk, []memberOutcome]) ([]memberOutcome, error) {
	outcomes := make([]memberOutcome, len(all.Members))
	err := c.cluster.Scatter(c.context(), all.keys(), func(on cluster.Peer, indexes []int) (left []int, err error) {
		share, err := change.Run(c.context(), on, all.share(indexes))
		for k, outcome := range share {
			if outcomes[indexes[k]] = outcome; outcome.IsElsewhere {
				left = append(left, indexes[k])
			}
		}
		return left, err
	}, func(i int, why error) error {
		warnings := []string{why.Error()}
		outcomes[i] = memberOutcome{Result: relayed{&Result{ID: all.Members[i].ID, Failed: why.Error(), Warned: Warned{warnings}}}, Warnings: warnings}
		return nil
	})
	return outcomes, err
}

// eachHere fails as a whole only for what the client should send again. Any other failure is one world's own.
func (s *Server) eachHere(ctx context.Context, ask *batchAsk, change func(host.Member) (memberOutcome, error)) ([]memberOutcome, error) {
	members, err := s.membersHere(ctx, ask)
	if err != nil {
		return nil, err
	}
	outcomes, failures := make([]memberOutcome, len(members)), make([]error, len(members))
	s.host.EachMember(ctx, members, func(i int) {
		outcome, err := change(members[i])
		if errors.Is(err, context.Canceled) && input.HasCode(context.Cause(ctx), host.Elsewhere) { // it was undone, for the world to move
			err = host.ErrElsewhere
		}
		outcome.IsElsewhere = input.HasCode(err, host.Elsewhere)
		if outcomes[i] = outcome; errors.Is(err, context.Canceled) || s.cluster != nil && input.HasCode(err, host.Unreachable, store.Unavailable) {
			failures[i] = err
		}
	})
	return outcomes, cmp.Or(failures...)
}
