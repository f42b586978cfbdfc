package host

import (
	"context"
	"fmt"

	"worldsim/internal/format/input"
	"worldsim/internal/store"
	"worldsim/internal/world"
)

// NoSuchSnapshot returns the error for a snapshot that a world does not have.
func NoSuchSnapshot(worldID, id string) error {
	return input.Errorf("snapshot_not_found", "world %q has no snapshot %q", input.Shorten(worldID), input.Shorten(id))
}

// TakeSnapshot stores the world as it is, and returns the snapshot's id.
func (l *Live) TakeSnapshot(ctx context.Context) (id string, err error) {
	_, err = l.Change(ctx, &id, func(w *world.World) error {
		count, highest := l.journal.SnapshotCount()
		if count >= MaxSnapshots {
			return input.Errorf(world.LimitExceeded, "the world has %d snapshots, which is the limit; delete some", MaxSnapshots)
		}
		if err := l.host.CheckMemory(); err != nil {
			return err
		}
		number := max(l.host.snapshots.Add(1), highest+1) // the host's count starts again with the process
		id = fmt.Sprintf("snap_%06d", number)
		l.journal.TakeSnapshot(w, id, number)
		return nil
	})
	return id, err
}

// SnapshotIDs returns the world's snapshots, oldest first.
func (l *Live) SnapshotIDs(ctx context.Context) (ids []string, err error) {
	err = l.Read(ctx, func(*world.World) error {
		ids = l.journal.SnapshotIDs()
		return nil
	})
	return ids, err
}

func (l *Live) findSnapshot(ctx context.Context, v *store.View, id string) (*store.Past, error) {
	past, err := v.Snapshot(ctx, id)
	if past == nil && err == nil {
		return nil, NoSuchSnapshot(l.ID, id)
	}
	return past, err
}

// Snapshot returns a copy of a stored snapshot.
func (l *Live) Snapshot(ctx context.Context, id string) (past *store.Past, err error) {
	err = l.WithView(ctx, nil, func(v *store.View) error {
		past, err = l.findSnapshot(ctx, v, id)
		return err
	})
	return past, err
}

// DeleteSnapshot frees a snapshot.
func (l *Live) DeleteSnapshot(ctx context.Context, id string) error {
	_, err := l.Change(ctx, nil, func(*world.World) error {
		if !l.journal.DeleteSnapshot(id) {
			return NoSuchSnapshot(l.ID, id)
		}
		return nil
	})
	return err
}
