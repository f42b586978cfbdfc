package api

import (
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
	return documentReply{snapshotRef{id}, stored.Document()}, nil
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
}

// Validate wants a source.
func (s *restoreRequest) Validate(r *input.Reader) error {
	if s.SnapshotID == nil && s.Snapshot.Absent() {
		return input.Errorf("bad_request", "snapshot_id and snapshot are both missing; one must be given")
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
	if id := request.SnapshotID; id != nil {
		if err != nil {
			return restoreReply{}, host.NoSuchSnapshot(c.request.PathValue("id"), *id)
		}
		var stored *world.World
		stored, err = live.Snapshot(c.context(), *id)
		build = func(*world.World) (*world.World, error) { return stored.Clone(), nil }
	}
	if err != nil {
		return restoreReply{}, err
	}
	tick, err := live.Restore(c.context(), build)
	return restoreReply{true, tick}, err
}
