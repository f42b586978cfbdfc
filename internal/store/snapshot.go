package store

import (
	"context"
	"slices"

	"worldsim/internal/world"
)

// snapshot is a branch with a name. It is immutable.
type snapshot struct {
	ID     string       `json:"id"`
	Pacing world.Pacing `json:"pacing"`
	Branch Blob         `json:"branch"` // nil while it is only in memory
	branch branch
	world  *world.World // at the end of a branch that is in memory
}

func (s *snapshot) blobs() []Blob { return []Blob{s.Branch} }

// stored returns the snapshot in the form that a head lists.
func (s *snapshot) stored(p *packer) *snapshot {
	if s.Branch != nil {
		return s
	}
	b := s.branch.fork()
	b.seal(p, s.world)
	stored, pages := b.sections(p, s.world.Now())
	return &snapshot{ID: s.ID, Pacing: s.Pacing, Branch: p.pack(pages), branch: stored}
}

func readSnapshots(from source, pages [][]byte) (snapshots []*snapshot, err error) {
	for _, text := range pages {
		page, err := decodePage[*snapshot](from, text)
		for i := 0; err == nil && i < len(page); i++ {
			var found sections
			if found, err = from.unpack(page[i].Branch); err == nil {
				page[i].branch, err = readBranch(from, found)
			}
		}
		if err != nil {
			return nil, err
		}
		snapshots = append(snapshots, page...)
	}
	return snapshots, nil
}

// SnapshotIDs returns the world's snapshots, oldest first.
func (c *contents) SnapshotIDs() (ids []string) {
	for _, s := range c.snapshots {
		ids = append(ids, s.ID)
	}
	return ids
}

// SnapshotCount returns how many there are, and the highest number that one has had.
func (c *contents) SnapshotCount() (count int, highest uint64) { return len(c.snapshots), c.Snapshots }

func (c *contents) snapshotIndex(id string) int {
	return slices.IndexFunc(c.snapshots, func(s *snapshot) bool { return s.ID == id })
}

// TakeSnapshot keeps the world as it is, within a change.
func (j *Journal) TakeSnapshot(w *world.World, id string, number uint64) {
	if j.Describe("snapshot_id", id); j.Durable() {
		j.seal(w)
	}
	s := &snapshot{ID: id, Pacing: w.Pacing, branch: j.branch.fork(), world: w.Clone()}
	if j.Durable() {
		s = s.stored(&j.packer)
	}
	j.snapshots, j.Snapshots = append(j.snapshots, s), number
}

// DeleteSnapshot reports whether there was one, within a change.
func (j *Journal) DeleteSnapshot(id string) bool {
	i := j.snapshotIndex(id)
	if i >= 0 {
		j.snapshots = slices.Delete(slices.Clone(j.snapshots), i, i+1)
		j.Describe("snapshot_id", id)
		j.Checkpoint()
	}
	return i >= 0
}

// Snapshot returns the world of a snapshot with its ancestry, or nil if there is none of that id.
func (v *View) Snapshot(ctx context.Context, id string) (*Past, error) {
	i := v.snapshotIndex(id)
	if i < 0 {
		return nil, nil
	}
	s := v.snapshots[i]
	if s.world != nil {
		return &Past{World: s.world.Clone(), branch: &s.branch}, nil
	}
	b, w, err := s.branch.resume(ctx, v.store, v.pool)
	if err != nil {
		return nil, err
	}
	w.ForgetErrors()
	w.Pace(s.Pacing)
	return &Past{World: w, branch: &b}, nil
}
