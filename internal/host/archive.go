package host

import (
	"context"
	"io"
	"slices"

	"worldsim/internal/format/input"
	"worldsim/internal/history"
	"worldsim/internal/store"
	"worldsim/internal/world"
)

// Export adds the world and its past to an archive.
func (l *Live) Export(ctx context.Context, to *store.Exporter) error {
	return l.withCopy(ctx, nil, func(v *store.View, present *store.Past) error { return to.Add(v, present.World) })
}

// Import makes the one world of an archive live under a new id. Without a name it keeps its own.
func (h *Host) Import(ctx context.Context, archive io.Reader, name *string) (Summary, error) {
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
	if journal.Receipts = nil; name == nil {
		name = journal.Name
	}
	return h.addOne(ctx, &newcomer{world: w, name: name, journal: journal, detail: map[string]any{"exported_from": journal.ID}}, "")
}

// WriteHistory streams a table's rows from one tick to another, both included.
func (l *Live) WriteHistory(ctx context.Context, format history.Format, out io.Writer, table string, from, to uint64) error {
	var config *world.History
	return l.WithView(ctx, func(w *world.World) error { config = w.History(); return nil }, func(v *store.View) error {
		if (config == nil || !slices.Contains(config.Tables, table)) && !v.HasHistory(table) {
			return input.Errorf("history_off", `the world keeps no history of %s; create it with the config {"history": {"tables": [%[1]q]}}`, table)
		}
		writer := format.NewWriter(out, table)
		if err := v.History(table, from, to, writer.Write); err != nil {
			return err
		}
		return writer.Close()
	})
}
