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
	seat     Seat
	ancestry *store.View    // a fork's
	journal  *store.Journal // an import's
	detail   map[string]any // for the audit trail
	summary  *Summary       // filled before any tick, unless it is nil

	isRestored bool // it keeps its journal's identity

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

// BatchIDs returns what counts prefix-0000 and so on, or nil if the prefix is unsafe in a URL.
func BatchIDs(prefix string) (next func() string) {
	if !safeInURL.MatchString(prefix) {
		return nil
	}
	number := -1
	return func() string {
		number++
		return fmt.Sprintf("%s-%04d", prefix, number)
	}
}

// Seat is a world's place in a batch. It gets the next free one of BatchIDs unless it has an id.
type Seat struct {
	Index int
	ID    string
}

// MakerAt returns what a request leaves on the world at an index of its batch.
func MakerAt(origin store.Origin, index int) store.Origin {
	if index > 0 && origin.Key != "" {
		origin.Key += fmt.Sprint("\n", index) // no header has a line break
	}
	return origin
}

// AddBatch makes paused worlds from one config, each with a seed of its own.
func (h *Host) AddBatch(ctx context.Context, seats []Seat, config world.Config, prefix string) (ids []string, err error) {
	config.AutoStart = false
	if err := h.CheckRoomFor(uint64(len(seats) * config.GridBytes())); err != nil && config.GridBytes() > 0 {
		return nil, err
	}
	all := make([]*newcomer, len(seats))
	for i, seat := range seats {
		own := config
		own.SetSeed(config.Seed + uint64(seat.Index)*num.GoldenGamma)
		w, err := world.Create(own, h.Pool)
		if err != nil {
			return nil, err
		}
		all[i] = &newcomer{world: w, seat: seat, Naming: Naming{Name: new(fmt.Sprintf("%s-%d", prefix, seat.Index))}}
	}
	nextID := BatchIDs(prefix)
	if nextID == nil {
		nextID = h.nextID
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
	if err := h.register(CallerOf(ctx), all, nextID); err != nil {
		return err
	}
	failures := make([]error, len(all))
	EachAtOnce(len(all), concurrentSyncs, func(i int) {
		if !all[i].isRepeat {
			failures[i] = all[i].record(CallerOf(ctx))
		}
	})
	failure := cmp.Or(failures...)
	if failure != nil {
		EachAtOnce(len(all), concurrentSyncs, func(i int) { all[i].revoke() })
	}
	return failure
}

// revoke cannot fail, but if the store has, a restart or another node may find the world.
func (n *newcomer) revoke() {
	l := n.live
	if n.isRepeat || l.damage.Load() == &ErrElsewhere {
		return
	}
	if _ = l.journal.Destroy(); l.host.cluster != nil {
		_ = l.host.cluster.Withdraw(&Caller{}, l.Identity, l.Log())
	}
	l.discard()
}

// reserve lets the world be found once the id is known not to be another node's.
func (l *Live) reserve(caller *Caller) (err error) {
	defer l.state.release()
	h, term := l.host, l.host.life
	if h.cluster != nil {
		term, err = h.cluster.Reserve(caller, l.Identity, l.Log())
	}
	h.mu.Lock()
	if err == nil && h.worlds[l.ID] != nil { // one of that id has just been deleted, and is still leaving
		err = ErrElsewhere
	}
	if err == nil && term.Err() != nil {
		err = cmp.Or(h.life.Err(), ErrElsewhere)
	}
	if err == nil {
		h.worlds[l.ID] = l
		delete(h.reserving, l.ID)
	}
	if h.mu.Unlock(); err != nil {
		l.Evict()
	}
	return err
}

func (h *Host) hasID(id string) bool { return h.worlds[id] != nil || h.reserving[id] != nil }

// record makes the world's first change, for which register took the locks.
func (n *newcomer) record(caller *Caller) error {
	l := n.live
	defer l.changes.release()
	if err := l.reserve(caller); err != nil {
		return err
	}
	origin := l.Maker
	if n.isRestored {
		origin = store.Origin{Action: store.Ran}
	}
	return l.commit(l.write(func(w *world.World) error {
		if err := l.begin(w, origin, 0); err != nil {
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
		identity := store.Identity{ID: cmp.Or(n.ID, n.seat.ID), Name: n.Name, Maker: MakerAt(caller.Origin, n.seat.Index)}
		if n.isRestored {
			identity = n.journal.Identity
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
		for i, n := range all {
			switch id := fresh[i].ID; {
			case refusal != nil || n.isRepeat:
			case h.hasID(id):
				refusal = Taken(id)
			default:
				refusal = checkID(n.ID)
			}
		}
		if refusal = cmp.Or(refusal, h.checkCount(caller, added)); refusal != nil {
			return refusal
		}
	}
	for i, n := range all {
		if l := fresh[i]; !n.isRepeat {
			for l.ID == "" || h.hasID(l.ID) {
				l.ID = nextID()
			}
			n.live, n.journal.Identity = l, l.Identity
			l.changes <- struct{}{}
			l.state <- struct{}{}
			l.hold(n.journal, n.world)
			h.list(l, h.reserving)
		}
	}
	return nil
}

// Taken returns the error for an id that a world has.
func Taken(id string) error {
	return input.Errorf(IDTaken, "id is %q, which is taken; it must be one that no world has", id)
}

// CheckQuota refuses more worlds to a caller who owns enough.
func (c *Caller) CheckQuota(owned, added int) error {
	if c.Worlds > 0 && owned+added > c.Worlds {
		return input.Errorf(OverQuota, "%q has %d worlds, and %d more would pass its quota of %d; delete some", c.Actor, owned, added, c.Worlds)
	}
	return nil
}

func checkID(id string) error {
	if id != "" && (!safeInURL.MatchString(id) || id == "import" || id == "from-wdl") {
		return input.Errorf("bad_request", "id is %q; it must be up to 64 letters, digits and . _ ~ -, start with a letter, a digit or _, and not be the name of a route", input.Shorten(id))
	}
	return nil
}

func (h *Host) checkCount(caller *Caller, added int) error {
	switch {
	case h.life.Err() != nil:
		return h.life.Err()
	case h.Count()+added > h.MaxWorlds:
		return input.Errorf(TooManyWorlds, "the server holds %d worlds, and %d more would pass its limit of %d; delete some, or raise --max-worlds", h.Count(), added, h.MaxWorlds)
	}
	return caller.CheckQuota(h.owned[caller.Actor], added)
}
