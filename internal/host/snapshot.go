package host

import (
	"context"
	"fmt"
	"slices"

	"worldsim/internal/format/input"
	"worldsim/internal/world"
)

// snapshot is a clone that is never ticked.
type snapshot struct {
	id    string
	world *world.World
}

// NoSuchSnapshot returns the error for a snapshot that a world does not have.
func NoSuchSnapshot(worldID, id string) error {
	return input.Errorf("snapshot_not_found", "world %q has no snapshot %q", input.Shorten(worldID), input.Shorten(id))
}

// TakeSnapshot stores the world as it is, and returns the snapshot's id.
func (l *Live) TakeSnapshot(ctx context.Context) (id string, err error) {
	err = l.Read(ctx, func(w *world.World) error {
		if len(l.snapshots) >= MaxSnapshots {
			return input.Errorf(world.LimitExceeded, "the world has %d snapshots, which is the limit; delete some", MaxSnapshots)
		}
		if err := l.host.CheckMemory(); err != nil {
			return err
		}
		id = fmt.Sprintf("snap_%06d", l.host.snapshots.Add(1))
		l.snapshots = append(l.snapshots, snapshot{id, w.Clone()})
		return nil
	})
	return id, err
}

// SnapshotIDs returns the world's snapshots, oldest first.
func (l *Live) SnapshotIDs(ctx context.Context) (ids []string, err error) {
	err = l.Read(ctx, func(*world.World) error {
		for _, s := range l.snapshots {
			ids = append(ids, s.id)
		}
		return nil
	})
	return ids, err
}

func (l *Live) withSnapshot(ctx context.Context, id string, use func(index int)) error {
	return l.Read(ctx, func(*world.World) error {
		i := slices.IndexFunc(l.snapshots, func(s snapshot) bool { return s.id == id })
		if i < 0 {
			return NoSuchSnapshot(l.ID, id)
		}
		use(i)
		return nil
	})
}

// Snapshot returns a stored snapshot, which must only be read or cloned.
func (l *Live) Snapshot(ctx context.Context, id string) (stored *world.World, err error) {
	err = l.withSnapshot(ctx, id, func(i int) { stored = l.snapshots[i].world })
	return stored, err
}

// DeleteSnapshot frees a snapshot.
func (l *Live) DeleteSnapshot(ctx context.Context, id string) error {
	return l.withSnapshot(ctx, id, func(i int) { l.snapshots = slices.Delete(l.snapshots, i, i+1) })
}

// Restore replaces the world with the one that build returns, or changes nothing if it fails.
func (l *Live) Restore(ctx context.Context, build func(present *world.World) (*world.World, error)) (tick uint64, err error) {
	_, err = l.Change(ctx, func(present *world.World) error {
		restored, err := build(present)
		if err == nil {
			l.current.Store(restored)
			l.clock.quality = controller{}
			tick, _ = restored.Clock()
		}
		return err
	})
	return tick, err
}

// Fork makes a live copy of the world as it is now. Without a name it takes its parent's.
func (l *Live) Fork(ctx context.Context, name *string) (Summary, error) {
	var child *world.World
	if err := l.Read(ctx, func(w *world.World) error { child = w.Clone(); return nil }); err != nil {
		return Summary{}, err
	}
	if name == nil {
		name = l.Name
	}
	return l.host.Add(child, name, "")
}
