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

// Query picks rows of a history table.
type Query struct {
	Table    string
	From, To uint64 // both included
	// Of entities: those that have some components, and those of some ids.
	Components []string
	IDs        []uint64
	Exact      bool
}

// WriteHistory streams the rows of a query.
func (l *Live) WriteHistory(ctx context.Context, format history.Format, out io.Writer, q Query) error {
	var config *world.History
	var picked world.Selection
	return l.WithView(ctx, func(w *world.World) (err error) {
		config = w.History()
		picked, err = w.Select(q.Components, q.IDs)
		picked.Exact = q.Exact
		return err
	}, func(v *store.View) error {
		fields, wants := world.HistoryFields(q.Table), func(stream string) bool { return stream == q.Table }
		if q.Table == world.Entities {
			fields, wants = picked.Fields(), picked.Wants
		}
		if (config == nil || !slices.Contains(config.Tables, q.Table)) && !slices.ContainsFunc(v.Streams(), wants) {
			return input.Errorf("history_off", `the world keeps no history of %s; create it with the config {"history": {"tables": [%[1]q]}}`, q.Table)
		}
		writer := format.NewWriter(out, fields)
		if err := v.History(wants, q.From, q.To, func(rows *world.Rows) error { return writer.Write(picked.Narrow(rows)) }); err != nil {
			return err
		}
		return writer.Close()
	})
}
