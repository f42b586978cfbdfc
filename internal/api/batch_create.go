package api

import (
	"cmp"
	"context"
	"maps"
	"reflect"
	"slices"

	"worldsim/internal/cluster"
	"worldsim/internal/format/input"
	"worldsim/internal/host"
	"worldsim/internal/world"
)

type batchCreateRequest struct {
	Count      int           `json:"count" required:"true" range:"[1, 4096]" code:"bad_count"`
	Config     *world.Config `json:"template_config" alias:"config"`
	NamePrefix string        `json:"name_prefix" default:"env" lenient:"true" range:"[0, 1000]"`
}

// Read makes the worlds durable only if the config says so.
func (b *batchCreateRequest) Read(r *input.Reader, v input.Value) error {
	if !v.IsObject() { // it then lacks count, as in WorldSim 0.1
		v = input.Value{}
	}
	err := r.DecodeFields(v, b)
	b.Config = new(configOrDefault(b.Config))
	if v.Get("template_config").Get("durable").Absent() && v.Get("config").Get("durable").Absent() {
		b.Config.Durable = false
	}
	return err
}

// Schema is that of its fields.
func (batchCreateRequest) Schema(s input.Schemas) input.Schema {
	return s.Object(reflect.TypeFor[batchCreateRequest]())
}

type batchCreateReply struct {
	Count int      `json:"count"`
	IDs   []string `json:"ids"`
}

func createBatch(c *call, request *batchCreateRequest) (batchCreateReply, error) {
	config := *request.Config
	res := config.Systems.Heat.Res
	if cells := request.Count * res[0] * res[1] * res[2]; cells > maxBatchCells {
		return batchCreateReply{}, input.Errorf(world.LimitExceeded,
			"count %d times systems.heat.res %v is %d cells; the limit for a batch is %d", request.Count, res, cells, maxBatchCells)
	}
	ask := seatAsk{Seats: make([]host.Seat, request.Count), Config: checked[world.Config]{config}, Prefix: request.NamePrefix}
	for i := range ask.Seats {
		ask.Seats[i].Index = i
	}
	seat := c.seatHere
	if c.cluster != nil {
		seat = c.seatEverywhere
	}
	ids, err := seat(c.context(), &ask)
	return batchCreateReply{len(ids), ids}, err
}

type seatAsk struct {
	Seats  []host.Seat
	Config checked[world.Config]
	Prefix string
}

func (s *Server) seatHere(ctx context.Context, ask *seatAsk) ([]string, error) {
	return s.host.AddBatch(ctx, ask.Seats, ask.Config.value, ask.Prefix)
}

// unseatHere takes back what seatHere made.
func (s *Server) unseatHere(ctx context.Context, ids *[]string) (bool, error) {
	host.EachAtOnce(len(*ids), len(*ids), func(i int) {
		if live, err := s.host.Find((*ids)[i]); err == nil {
			_ = live.Delete(ctx) // the client has the first failure to hear of
		}
	})
	return true, nil
}

// seatEverywhere gives the ids that one node would.
func (c *call) seatEverywhere(ctx context.Context, all *seatAsk) ([]string, error) {
	c.seating.Lock()
	defer c.seating.Unlock()
	ids, shares, err := c.shareSeats(all)
	if err != nil {
		return nil, err
	}
	nodes := slices.Collect(maps.Keys(shares))
	made, failures := make([][]string, len(nodes)), make([]error, len(nodes))
	ctx = context.WithoutCancel(ctx) // or it would not be known what to take back
	host.EachAtOnce(len(nodes), len(nodes), func(i int) {
		made[i], failures[i] = c.errands.seat.Run(ctx, nodes[i], &seatAsk{shares[nodes[i]], all.Config, all.Prefix})
	})
	err = cmp.Or(failures...)
	for i, on := range nodes {
		for k, id := range made[i] {
			ids[shares[on][k].Index] = id
		}
		if err != nil && made[i] != nil {
			_, _ = c.errands.unseat.Run(ctx, on, &made[i]) // likewise
		}
	}
	if input.HasCode(err, host.IDTaken) {
		err = host.ErrElsewhere
	}
	return ids, err
}

// shareSeats returns the ids of the worlds that an earlier try made, and a node for each of the rest.
func (c *call) shareSeats(all *seatAsk) (ids []string, shares map[cluster.Peer][]host.Seat, err error) {
	if err := c.cluster.Sync(c.context()); err != nil {
		return nil, nil, err
	}
	ids, shares = make([]string, len(all.Seats)), map[cluster.Peer][]host.Seat{}
	nextID, added := host.BatchIDs(all.Prefix), 0
	for i, seat := range all.Seats {
		if ids[i], _, err = c.awaitMade(i); err != nil {
			return nil, nil, err
		}
		if ids[i] != "" {
			continue
		}
		for nextID != nil && (seat.ID == "" || c.cluster.Known(cluster.World(seat.ID)) != nil) {
			seat.ID = nextID()
		}
		on := c.cluster.Pick()
		shares[on], added = append(shares[on], seat), added+1
	}
	return ids, shares, c.cluster.CheckQuota(&c.caller, added)
}
