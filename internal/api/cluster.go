package api

import (
	"context"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"sync"

	"worldsim/internal/cluster"
	"worldsim/internal/format/input"
	"worldsim/internal/host"
	"worldsim/internal/store/jet"
	"worldsim/internal/world"
)

// errands are the parts of requests that run where a world is, or where there is time.
type errands struct {
	summarise cluster.Errand[[]string, map[string]brief]
	material  cluster.Errand[materialAsk, bool]
	frame     cluster.Errand[frameAsk, frameAnswer]
	enqueue   cluster.Errand[enqueueAsk, bool]
	seat      cluster.Errand[seatAsk, []string]
	unseat    cluster.Errand[[]string, bool]
	check     cluster.Errand[batchAsk, batchSize]
	step      cluster.Errand[batchAsk, []memberOutcome]
	inject    cluster.Errand[batchAsk, []memberOutcome]
	roll      cluster.Errand[rollAsk, []rolled]
}

func (s *Server) declareErrands(n *cluster.Node) {
	s.cluster, s.errands = n, errands{
		cluster.Declare(n, "summarise", s.summariseHere), cluster.Declare(n, "material", s.hasMaterialHere),
		cluster.Declare(n, "frame", s.frameHere), cluster.Declare(n, "enqueue", s.enqueueHere),
		cluster.Declare(n, "seat", s.seatHere), cluster.Declare(n, "unseat", s.unseatHere),
		cluster.Declare(n, "check", s.checkHere), cluster.Declare(n, "step", s.stepHere), cluster.Declare(n, "inject", s.injectHere),
		cluster.Declare(n, "roll", s.rollHere),
	}
}

// Join makes the server a node's. It must come before Serve, which starts the node.
func (s *Server) Join(n *cluster.Node) {
	s.declareErrands(n)
	s.forwarder = n.Transport()
}

// findHere is for an errand, whose sender had reason to think that the world is on this node.
func (s *Server) findHere(ctx context.Context, id string) (*host.Live, error) {
	if s.cluster == nil {
		return s.host.Find(id)
	}
	s.cluster.Expect(ctx, cluster.World(id))
	if live, err := s.host.Find(id); err == nil {
		return live, nil
	}
	return nil, host.ErrElsewhere
}

// makerOf returns the actor that made a world, wherever that is.
func (s *Server) makerOf(ctx context.Context, id string) (string, error) {
	if s.cluster == nil {
		live, err := s.host.Find(id)
		if err != nil {
			return "", err
		}
		return live.Maker.Actor, nil
	}
	switch e, err := s.cluster.Find(ctx, cluster.World(id)); {
	case err != nil:
		return "", err
	case e == nil:
		return "", host.NoSuchWorld(id)
	default:
		return e.Maker.Actor, nil
	}
}

// checked is input that has been read. It goes to another node as it would go to the log.
type checked[T any] struct{ value T }

func (c checked[T]) GobEncode() ([]byte, error) { return json.Marshal(c.value) }

func (c *checked[T]) GobDecode(text []byte) error {
	v, err := input.Parse(text)
	if err != nil {
		return err
	}
	return input.Trusting().Decode(v, &c.value)
}

// relayed is a part of a reply. If another node made it, it is passed on as that encoded it.
type relayed struct{ value any }

func (r relayed) GobEncode() ([]byte, error) { return json.Marshal(r.value) }

func (r *relayed) GobDecode(text []byte) error {
	r.value = json.RawMessage(slices.Clone(text))
	return nil
}

// listOf holds values of a type, or their JSON.
type listOf[T any] []any

func (listOf[T]) Schema(s input.Schemas) input.Schema { return s.Of(reflect.TypeFor[[]T]()) }

type buffers struct{ pool sync.Pool }

const bufferBytes = 32 << 10

func (b *buffers) Get() []byte {
	if buffer, isKept := b.pool.Get().(*[bufferBytes]byte); isKept {
		return buffer[:]
	}
	return make([]byte, bufferBytes)
}

func (b *buffers) Put(buffer []byte) { b.pool.Put((*[bufferBytes]byte)(buffer)) }

// localNode is the name of a server on its own.
const localNode = "local"

func getCluster(c *call) (cluster.Overview, error) {
	if c.cluster != nil {
		return c.cluster.Overview(c.context())
	}
	return cluster.Overview{Node: localNode, Store: []jet.Replica{}, Nodes: []cluster.Status{{
		Name: localNode, State: cluster.Up, Version: Version, Numerics: world.Numerics, Threads: c.host.Pool.Threads(),
		Worlds: c.host.Count(), Envs: len(c.host.Envs()), Busy: c.host.Load(), MemoryMB: host.HeapMB(),
	}}}, nil
}

type migrateRequest struct {
	Node string `json:"node" required:"true" range:"[1, 64]" doc:"Its name in /v1/cluster. The present owner is a success"`
}

func migrate(c *call, request *migrateRequest) (host.Summary, error) {
	live, err := c.world()
	if err != nil {
		return host.Summary{}, err
	}
	summary, err := live.Summary(c.context())
	switch {
	case err != nil:
	case c.cluster != nil:
		summary.Node, err = request.Node, c.cluster.Migrate(c.context(), live.ID, request.Node)
	case request.Node != localNode:
		err = input.Errorf(cluster.NoSuchNode, "node is %q; this server is on its own, so it must be %s", input.Shorten(request.Node), localNode)
	}
	return summary, err
}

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
