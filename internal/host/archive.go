package host

import (
	"context"
	"io"
	"slices"

	"worldsim/internal/format/input"
	"worldsim/internal/store"
)

// Export adds the world and its past to an archive.
func (l *Live) Export(ctx context.Context, to *store.Exporter) error {
	return l.withCopy(ctx, nil, func(v *store.View, present *store.Past) error { return to.Add(v, present.World) })
}

// Import makes the one world of an archive live under a new id. Without a name it keeps its own.
func (h *Host) Import(ctx context.Context, archive io.Reader, as Naming) (Summary, error) {
	in, err := h.keeper.NewImporter(archive)
	if err != nil {
		return Summary{}, err
	}
	defer in.Close()
	in.Room = h.CheckMemory
	journal, w, err := in.Next(ctx)
	if err != nil {
		return Summary{}, err
	}
	if in.HasMore() {
		journal.Release()
		return Summary{}, input.Errorf(store.BadArchive, "it holds several worlds, as a backup does; `worldsim restore` takes those")
	}
	if journal.Receipts, journal.Writer = nil, ""; as.Name == nil {
		as.Name = journal.Name
	}
	return h.addOne(ctx, &newcomer{world: w, Naming: as, journal: journal, detail: map[string]any{"exported_from": journal.ID}}, "")
}

// RestoreBackup makes the worlds of an archive live, all of them or none. They keep their ids and owners.
func (h *Host) RestoreBackup(ctx context.Context, archive io.Reader) (ids []string, err error) {
	in, err := h.keeper.NewImporter(archive)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	in.Room = h.CheckMemory
	var all []*newcomer
	for err == nil && in.HasMore() {
		n := &newcomer{isRestored: true}
		if n.journal, n.world, err = in.Next(ctx); err != nil {
			break
		}
		if all = append(all, n); n.journal.ID == "" || slices.Contains(ids, n.journal.ID) {
			err = input.Errorf(store.BadArchive, "the id of its world %q is empty or repeated; import that", input.Shorten(n.journal.ID))
		}
		ids, n.journal.Maker.Key, n.journal.Maker.Digest = append(ids, n.journal.ID), "", ""
	}
	if err != nil {
		for _, n := range all {
			n.journal.Release()
		}
		return nil, err
	}
	return ids, h.add(ctx, all, h.nextID)
}
