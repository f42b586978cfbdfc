package api

import (
	"encoding/json"

	"worldsim/internal/format/input"
	"worldsim/internal/host"
	"worldsim/internal/world"
)

type snapshotRef struct {
	SnapshotID string `json:"snapshot_id"`
}

type takenReply struct {
	snapshotRef
	WorldID string `json:"world_id"`
}

func takeSnapshot(c *call) (takenReply, error) {
	live, err := c.world()
	if err != nil {
		return takenReply{}, err
	}
	id, err := live.TakeSnapshot(c.context())
	return takenReply{snapshotRef{id}, live.ID}, err
}

type snapshotsReply struct {
	Snapshots []snapshotRef `json:"snapshots"`
}

func listSnapshots(c *call) (snapshotsReply, error) {
	live, err := c.world()
	if err != nil {
		return snapshotsReply{}, err
	}
	ids, err := live.SnapshotIDs(c.context())
	refs := make([]snapshotRef, len(ids))
	for i, id := range ids {
		refs[i] = snapshotRef{id}
	}
	return snapshotsReply{refs}, err
}

type documentReply struct {
	snapshotRef
	Snapshot world.Document `json:"snapshot"`
}

// documentSlack is room for the rest of a restore's body.
const documentSlack = 1 << 10

func getSnapshot(c *call) (documentReply, error) {
	live, err := c.world()
	if err != nil {
		return documentReply{}, err
	}
	id := c.request.PathValue("sid")
	stored, err := live.Snapshot(c.context(), id)
	if err != nil {
		return documentReply{}, err
	}
	reply := documentReply{snapshotRef{id}, stored.Document()}
	text, err := json.Marshal(reply.Snapshot)
	if len(text) > maxBodyBytes-documentSlack {
		err = input.Errorf(world.LimitExceeded, "the document has %d bytes, and a body of over %d cannot be posted back; use GET /v1/worlds/%s/export", len(text), maxBodyBytes, live.ID)
	}
	return reply, err
}

func deleteSnapshot(c *call) (deletedReply, error) {
	live, err := c.world()
	if err != nil {
		return deletedReply{}, err
	}
	id := c.request.PathValue("sid")
	return deletedReply{id}, live.DeleteSnapshot(c.context(), id)
}

type restoreRequest struct {
	SnapshotID *string     `json:"snapshot_id" lenient:"true"`
	Snapshot   input.Value `json:"snapshot" doc:"A document, from any world"`
	atTick
}

// Validate wants a source.
func (s *restoreRequest) Validate(r *input.Reader) error {
	switch hasSnapshot := s.SnapshotID != nil || !s.Snapshot.Absent(); {
	case !hasSnapshot && s.AtTick == nil:
		return input.Errorf("bad_request", "snapshot_id, snapshot and at_tick are all missing; one must be given")
	case hasSnapshot && s.AtTick != nil:
		return r.Failf("at_tick", "is %d, beside a snapshot; only one of them may be given", *s.AtTick)
	}
	if s.SnapshotID != nil && !s.Snapshot.Absent() {
		r.Warnf("snapshot", "was ignored, because snapshot_id is given")
	}
	return nil
}

type restoreReply struct {
	Restored bool   `json:"restored"`
	Tick     uint64 `json:"tick"`
}

func restore(c *call, request *restoreRequest) (restoreReply, error) {
	live, err := c.world()
	build := func(present *world.World) (loaded *world.World, err error) {
		err = c.Key("snapshot", func() error {
			loaded, err = present.Load(&c.Reader, request.Snapshot)
			return err
		})
		if err != nil {
			return nil, err
		}
		return loaded, c.enforceStrict()
	}
	if input.HasCode(err, "world_not_found") && request.SnapshotID != nil {
		err = host.NoSuchSnapshot(c.request.PathValue("id"), *request.SnapshotID)
	}
	if err != nil {
		return restoreReply{}, err
	}
	tick, warnings, err := live.Restore(c.context(), host.Source{SnapshotID: request.SnapshotID, Tick: request.AtTick, Build: build})
	c.Warnings.Add(warnings...)
	return restoreReply{true, tick}, err
}
