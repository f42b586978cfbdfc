package host

import (
	"bytes"
	"cmp"
	"context"
	"math/rand/v2"

	"worldsim/internal/format/input"
	"worldsim/internal/store"
	"worldsim/internal/world"
)

// Error codes of a cluster.
const (
	// Elsewhere says that nothing was done, since another node has the world. No client sees it.
	Elsewhere = "elsewhere"
	// Unreachable says that the cluster cannot answer now. A change may or may not have been made.
	Unreachable = "cluster_unavailable"
)

// ErrElsewhere is the error of a world or an environment that has left this node.
var ErrElsewhere = input.Errorf(Elsewhere, "it is on its way to another node")

// InDoubt returns the error of a change whose outcome is not known.
func InDoubt(why string) error {
	return input.Errorf(Unreachable, "%s, so the request may or may not have been applied; send it again with the same Idempotency-Key", why)
}

// Cluster is what a host asks of the cluster that it is a node of. A log is the key of a durable world's, or empty.
type Cluster interface {
	Name() string
	// Lease fails while another node may have been given this one's worlds.
	Lease() error
	// Reserve gives a new world's id to this node, for as long as its term lasts.
	Reserve(caller *Caller, identity store.Identity, log string) (term context.Context, err error)
	// Withdraw frees the id of a world that was deleted, or could not be made.
	Withdraw(caller *Caller, identity store.Identity, log string) error
}

// Join is Open for a node. It has no worlds until it is given some.
func (h *Host) Join(s *store.Store, c Cluster) {
	h.keeper.Store, h.cluster = s, c
	h.created = rand.Uint64N(counterRange) // so that nodes do not make the same ids
}

func (h *Host) nodeName() string {
	if h.cluster == nil {
		return ""
	}
	return h.cluster.Name()
}

func (h *Host) lease() error {
	if h.cluster == nil {
		return nil
	}
	return h.cluster.Lease()
}

// IsReserving reports whether a new world is asking the cluster for an id.
func (h *Host) IsReserving(id string) bool {
	h.mu.RLock()
	defer h.mu.RUnlock()
	return h.reserving[id] != nil
}

// Log returns the key of a durable world's log. The world must have been loaded.
func (l *Live) Log() string {
	if l.journal == nil {
		return l.recovery.found.Key()
	}
	return l.journal.Key()
}

// Arrival is a world that a node has opened, and does not serve yet.
type Arrival struct {
	live *Live
}

// Claim fences a durable world's last owner, and loads it. It returns nil if the world was deleted.
func (h *Host) Claim(ctx context.Context, identity store.Identity, log string, mayClaim func() error) (*Arrival, error) {
	found, err := h.keeper.Claim(log, identity, h.cluster.Name(), mayClaim)
	if found == nil {
		return nil, err
	}
	l := h.newLive(identity)
	switch journal, w, err := found.Load(ctx); {
	case err == nil:
		l.hold(journal, w)
	case isCancellation(err) || input.HasCode(err, store.Unavailable):
		return nil, err
	default:
		l.recovery = &recovery{found: found, done: make(chan struct{})}
		close(l.recovery.done)
		l.markDamaged(err)
	}
	return &Arrival{l}, nil
}

// Receive opens a world that is not durable, from what HandOver sent.
func (h *Host) Receive(ctx context.Context, archive []byte) (*Arrival, error) {
	in, err := h.keeper.NewImporter(bytes.NewReader(archive))
	if err != nil {
		return nil, err
	}
	defer in.Close()
	in.Room = h.CheckMemory
	journal, w, err := in.Next(ctx)
	if err != nil {
		return nil, err
	}
	l := h.newLive(journal.Identity)
	l.hold(journal, w)
	return &Arrival{l}, nil
}

// Serve lists the world and starts its clock, unless the node's term has ended.
func (a *Arrival) Serve(term context.Context) error {
	l, h := a.live, a.live.host
	h.mu.Lock()
	defer h.mu.Unlock()
	if term.Err() != nil || h.worlds[l.ID] != nil {
		if l.journal != nil {
			l.journal.Release()
		}
		return ErrElsewhere
	}
	if h.list(l, h.worlds); l.journal != nil {
		l.startClock()
	}
	return nil
}

// HandOver stops the world, and evicts it unless transfer fails. A durable one is checkpointed
// first, and any other is given to send. It waits for a change only until ctx ends.
func (l *Live) HandOver(ctx context.Context, send func(archive []byte) error, transfer func() error) error {
	leave := func() error {
		err := transfer()
		if err == nil {
			l.Evict()
		}
		return err
	}
	err := l.enter(ctx, l.changes)
	if input.HasCode(err, store.Damaged) && l.Log() != "" {
		return leave()
	}
	if err != nil {
		return err
	}
	defer l.changes.release()
	if l.journal.Durable() {
		err = l.checkpoint()
	} else {
		err = l.sendWhole(send)
	}
	if err != nil {
		return err
	}
	if err := l.acquire(context.Background(), l.state); err != nil {
		return err
	}
	defer l.state.release()
	return leave()
}

func (l *Live) sendWhole(send func(archive []byte) error) error {
	var archive bytes.Buffer
	to := store.NewExporter(&archive)
	var present *world.World
	err := l.WithView(context.Background(), func(w *world.World) error {
		present = w.Clone()
		present.RecordErrors(w.EventErrors()...) // which a copy leaves behind
		return nil
	}, func(v *store.View) error { return to.Add(v, present) })
	if err = cmp.Or(err, to.Close()); err != nil {
		return err
	}
	return send(archive.Bytes())
}

// Evict forgets a world that another node has, or may have.
func (l *Live) Evict() {
	l.damage.Store(&ErrElsewhere)
	l.discard()
}

// EvictAll does so for every world and environment.
func (h *Host) EvictAll() {
	for _, l := range h.Worlds() {
		l.Evict()
	}
	for _, e := range h.Envs() {
		e.Evict()
	}
}
