package host

import (
	"context"
	"io"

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
