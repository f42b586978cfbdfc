package api

import (
	"context"
	"maps"
	"slices"
	"sync"

	"worldsim/internal/cluster"
	"worldsim/internal/format/input"
	"worldsim/internal/host"
)

// brief is a world's summary, and what a backup must know of it.
type brief struct {
	Summary relayed
	Damage  string
}

func (s *Server) summariseHere(ctx context.Context, ids *[]string) (map[string]brief, error) {
	var lives []*host.Live
	for _, id := range *ids {
		if live, err := s.findHere(ctx, id); err == nil {
			lives = append(lives, live)
		}
	}
	summaries, err := host.Summaries(ctx, lives)
	briefs := make(map[string]brief, len(summaries))
	for i := range summaries {
		briefs[summaries[i].ID] = brief{relayed{&summaries[i]}, summaries[i].Damaged}
	}
	if err == nil {
		err = s.cluster.Lease()
	}
	return briefs, err
}

// summarise asks the owners of the worlds that the caller sees. It does not wait for one that no node serves.
func (c *call) summarise() (entries []*cluster.Entry, briefs map[string]brief, err error) {
	briefs = map[string]brief{}
	for range 3 { // for those that move meanwhile
		if entries, err = c.cluster.Entries(c.context(), false); err != nil {
			return nil, nil, err
		}
		entries = slices.DeleteFunc(entries, func(e *cluster.Entry) bool { return !c.grant.Sees(e.ID, e.Maker.Actor) })
		due := map[cluster.Peer][]string{}
		for _, e := range entries {
			if owner, isUp := c.cluster.Owner(e); isUp && briefs[e.ID].Summary.value == nil {
				due[owner] = append(due[owner], e.ID)
			}
		}
		owners, isWhole := slices.Collect(maps.Keys(due)), true
		var mu sync.Mutex
		host.EachAtOnce(len(owners), len(owners), func(i int) {
			found, err := c.errands.summarise.Run(c.context(), owners[i], new(due[owners[i]]))
			mu.Lock()
			defer mu.Unlock()
			if err == nil { // or else the node is not there to be asked again
				maps.Copy(briefs, found)
				isWhole = isWhole && len(found) == len(due[owners[i]])
			}
		})
		if isWhole {
			break
		}
	}
	return entries, briefs, c.context().Err()
}

func (c *call) listCluster() (list listOf[host.Summary], err error) {
	entries, briefs, err := c.summarise()
	list = make(listOf[host.Summary], len(entries))
	for i, e := range entries {
		if list[i] = briefs[e.ID].Summary.value; list[i] == nil {
			closed := host.Closed(e.Identity, e.Log != "", e.Node)
			closed.Stalled = c.cluster.Unserved(e).Error()
			list[i] = closed
		}
	}
	return list, err
}

// awaitMade returns the summary of a world that an earlier request with the same key made, or nil if none did.
func (c *call) awaitMade(index int) (id string, summary any, err error) {
	origin := host.MakerAt(c.caller.Origin, index)
	earlier := c.cluster.Made(origin)
	if earlier == nil {
		return "", nil, nil
	}
	if err := origin.Repeats(earlier.Maker); err != nil {
		return "", nil, err
	}
	err = c.cluster.Follow(c.context(), earlier.Key(), func(on cluster.Peer) error {
		found, err := c.errands.summarise.Run(c.context(), on, &[]string{earlier.ID})
		if summary = found[earlier.ID].Summary.value; summary == nil && err == nil {
			return host.ErrElsewhere
		}
		return cluster.Repeatable(err)
	})
	if input.HasCode(err, "world_not_found") { // its node died before it was stored
		return "", nil, nil
	}
	return earlier.ID, summary, err
}

// makingAWorld declares a route whose repeat is answered with that world, wherever it has gone.
func (r route) makingAWorld() route {
	create := r.run
	r.run = func(c *call) (any, error) {
		if c.cluster != nil {
			if id, summary, err := c.awaitMade(0); summary != nil || err != nil {
				return map[string]any{"id": id, "world": summary}, err
			}
		}
		return create(c)
	}
	return r
}
