package world

import (
	"slices"
	"strings"

	"worldsim/internal/format/input"
	"worldsim/internal/sim/entity"
)

// Column returns the numbers of a history table's column as they are now. A table of entities may
// name the components that they must have, as a stream does; so does the column of a field.
func (w *World) Column(table, name string) (values []float64, err error) {
	fields, wants := HistoryFields(table), func(string) bool { return true }
	if components, isNarrowed := ComponentsOf(table); isNarrowed || table == Entities {
		if !isNarrowed {
			components = nil
		}
		if component, _, isField := strings.Cut(name, "__"); isField {
			components = append(components, component)
		}
		picked, err := w.Select(components, nil)
		if err != nil {
			return nil, err
		}
		table, fields, wants = Entities, picked.Fields(), picked.Wants
	}
	var names []string
	for _, f := range fields {
		if f.Kind == WholeField || entity.Type(f.Kind).IsNumber() {
			names = append(names, f.Name)
		}
	}
	switch {
	case fields == nil:
		return nil, input.Unknown("table", table, HistoryTables())
	case !slices.Contains(names, name):
		return nil, input.Unknown("column of numbers named", name, names)
	}
	w.Sample(table, &Rows{}, func(stream string, rows *Rows) {
		if !wants(stream) {
			return
		}
		i := slices.IndexFunc(rows.Fields, func(f Field) bool { return f.Name == name })
		kind := entity.Type(rows.Fields[i].Kind)
		if kind == WholeField {
			kind = entity.Float
		}
		values = append(values, make([]float64, rows.N)...)
		entity.NewColumn(kind, rows.Columns[i]).Read(0, values[len(values)-rows.N:])
	})
	return values, nil
}
