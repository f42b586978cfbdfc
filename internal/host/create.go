package host

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"

	"worldsim/internal/format/input"
	"worldsim/internal/num"
	"worldsim/internal/store"
	"worldsim/internal/world"
)

// Naming is what a new world is to be called.
type Naming struct {
	Name *string `json:"name" lenient:"true" range:"[0, 1024]"`
	ID   string  `json:"id" doc:"Up to 64 letters, digits and . _ ~ -, that no world has; the server picks one if it is absent"`
}

// newcomer is a world on its way in.
type newcomer struct {
	world *world.World
	Naming
	ancestry *store.View    // a fork's
	journal  *store.Journal // an import's
	detail   map[string]any // for the audit trail
	summary  *Summary       // filled before any tick, unless it is nil

	live     *Live
	isRepeat bool // an earlier request with the same key made it
}

// Add makes a world live under the id that is asked for, or else a new one that starts with prefix, and starts its clock unless it
// is paused. It returns the world as it was before any tick.
func (h *Host) Add(ctx context.Context, w *world.World, as Naming, prefix string) (Summary, error) {
	return h.addOne(ctx, &newcomer{world: w, Naming: as}, prefix)
}

func (h *Host) addOne(ctx context.Context, n *newcomer, prefix string) (summary Summary, err error) {
	n.summary = &summary
	if err = h.add(ctx, []*newcomer{n}, func() string { return prefix + h.nextID() }); err == nil && n.isRepeat {
		return n.live.Summary(ctx)
	}
	return summary, err
}

var safeInURL = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9._~-]{0,63}$`)

// AddBatch makes count paused worlds from one config, each with a seed of its own. Their ids are
// prefix-0000 and so on, unless the prefix is unsafe in a URL.
func (h *Host) AddBatch(ctx context.Context, count int, config world.Config, prefix string) (ids []string, err error) {
	config.AutoStart = false
	if err := h.CheckRoomFor(uint64(count * config.GridBytes())); err != nil && config.GridBytes() > 0 {
		return nil, err
	}
	all := make([]*newcomer, count)
	for i := range all {
		own := config
		own.SetSeed(config.Seed + uint64(i)*num.GoldenGamma)
		w, err := world.Create(own, h.Pool)
		if err != nil {
			return nil, err
		}
		all[i] = &newcomer{world: w, Naming: Naming{Name: new(fmt.Sprintf("%s-%d", prefix, i))}}
	}
	nextID, number := h.nextID, -1
	if safeInURL.MatchString(prefix) {
		nextID = func() string {
			number++
			return fmt.Sprintf("%s-%04d", prefix, number)
		}
	}
	if err := h.add(ctx, all, nextID); err != nil {
		return nil, err
	}
	for _, n := range all {
		ids = append(ids, n.live.ID)
	}
	return ids, nil
}

// add stores all the worlds or none.
func (h *Host) add(ctx context.Context, all []*newcomer, nextID func() string) error {
	if err := h.register(callerOf(ctx), all, nextID); err != nil {
		return err
	}
	failures := make([]error, len(all))
	eachAtOnce(len(all), concurrentSyncs, func(i int) {
		if !all[i].isRepeat {
			failures[i] = all[i].record()
		}
	})
	failure := cmp.Or(failures...)
	for _, n := range all {
		if failure != nil && !n.isRepeat {
			_ = n.live.journal.Destroy() // if the store has failed, a restart may find the world
			n.live.discard()
		}
	}
	return failure
}

// record makes the world's first change, for which register took the lock.
func (n *newcomer) record() error {
	l := n.live
	defer l.changes.release()
	return l.commit(l.write(func(w *world.World) error {
		if err := l.begin(w, l.Maker, 0); err != nil {
			return err
		}
		for name, value := range n.detail {
			l.journal.Describe(name, value)
		}
		defer l.startClock()
		err := l.end(w, nil)
		if n.summary != nil {
			*n.summary = l.Summarise(w)
		}
		return err
	}))
}

// register lists all the worlds or none, each under the next id that is free.
func (h *Host) register(caller *Caller, all []*newcomer, nextID func() string) error {
	refusal := h.CheckMemory()
	fresh := make([]*Live, len(all))
	for i, n := range all { // outside the lock, as a journal starts with a copy of its world
		identity := store.Identity{ID: n.ID, Name: n.Name, Maker: caller.Origin}
		if i > 0 && caller.Key != "" {
			identity.Maker.Key += fmt.Sprint("\n", i) // no header has a line break
		}
		if fresh[i] = h.newLive(identity); n.journal == nil {
			n.journal = h.keeper.Start(identity, n.world, n.ancestry)
		}
	}
	defer func() {
		for _, n := range all {
			if n.live == nil || n.isRepeat {
				n.journal.Release()
			}
		}
	}()
	h.mu.Lock()
	defer h.mu.Unlock()
	for i, n := range all {
		if earlier := h.byKey[fresh[i].Maker.Request()]; earlier != nil {
			if err := caller.Repeats(earlier.Maker); err != nil {
				return err
			}
			n.live, n.isRepeat = earlier, true
		}
	}
	if added := len(slices.DeleteFunc(slices.Clone(all), func(n *newcomer) bool { return n.isRepeat })); added > 0 {
		if refusal == nil {
			refusal = cmp.Or(h.checkID(all[0].ID), h.checkCount(caller, added))
		}
		if refusal != nil {
			return refusal
		}
	}
	for i, n := range all {
		if l := fresh[i]; !n.isRepeat {
			for l.ID == "" || h.worlds[l.ID] != nil {
				l.ID = nextID()
			}
			n.live, n.journal.Identity = l, l.Identity
			l.changes <- struct{}{}
			l.hold(n.journal, n.world)
			h.list(l)
		}
	}
	return nil
}

func (h *Host) checkID(id string) error {
	switch {
	case id == "":
	case !safeInURL.MatchString(id) || id == "import" || id == "from-wdl":
		return input.Errorf("bad_request", "id is %q; it must be up to 64 letters, digits and . _ ~ -, start with a letter, a digit or _, and not be the name of a route", input.Shorten(id))
	case h.worlds[id] != nil:
		return input.Errorf(IDTaken, "id is %q, which is taken; it must be one that no world has", id)
	}
	return nil
}

func (h *Host) checkCount(caller *Caller, added int) error {
	switch owned := h.owned[caller.Actor]; {
	case h.life.Err() != nil:
		return h.life.Err()
	case len(h.worlds)+added > h.MaxWorlds:
		return input.Errorf(TooManyWorlds, "the server holds %d worlds, and %d more would pass its limit of %d; delete some, or raise --max-worlds", len(h.worlds), added, h.MaxWorlds)
	case caller.Worlds > 0 && owned+added > caller.Worlds:
		return input.Errorf(OverQuota, "%q has %d worlds, and %d more would pass its quota of %d; delete some", caller.Actor, owned, added, caller.Worlds)
	}
	return nil
}
