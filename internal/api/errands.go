package api

import (
	"context"
	"encoding/json"
	"reflect"
	"slices"

	"worldsim/internal/cluster"
	"worldsim/internal/format/input"
	"worldsim/internal/host"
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
