package world

import (
	"encoding/binary"
	"slices"
	"strings"

	"worldsim/internal/sim/entity"
)

// Entities is the history table that is kept as one stream for each archetype.
const Entities = "entities"

func streamOf(a *entity.Archetype) string { return Entities + ":" + a.Key }

// ComponentsOf returns those of a stream of history, if it is one of entities.
func ComponentsOf(stream string) (names []string, isOfEntities bool) {
	key, isOfEntities := strings.CutPrefix(stream, Entities+":")
	return append([]string{}, strings.FieldsFunc(key, func(r rune) bool { return r == ',' })...), isOfEntities
}

// EntitiesAlone returns a world that has only this one's clock and entities, to be read at leisure.
func (w *World) EntitiesAlone() *World {
	alone := &World{scalars: w.scalars}
	alone.entities.CopyFrom(&w.entities)
	return alone
}

// Components returns those that are defined.
func (w *World) Components() entity.Components { return w.entities.Components }

// Selection picks entities, and which of their columns to show.
type Selection struct {
	Components entity.Components // that they must have
	Shown      entity.Components
	IDs        []uint64 // rising; nil is all
	Exact      bool     // they may have no other component
}

// Select shows the components that are named, or all of them if none is.
func (w *World) Select(names []string, ids []uint64) (s Selection, err error) {
	s = Selection{Shown: w.entities.Components, IDs: slices.Compact(slices.Sorted(slices.Values(ids)))}
	if len(names) > 0 {
		s.Components, err = w.knownComponents().Pick(names)
		s.Shown = s.Components
	}
	return s, err
}

// Fields returns the id and the fields that are shown. One is Optional if an entity may lack it.
func (s *Selection) Fields() []Field {
	fields := []Field{{Name: entity.IDName, Kind: string(entity.Int)}}
	for _, c := range s.Shown {
		for i, f := range c.Fields {
			fields = append(fields, Field{c.ColumnName(i), string(f.Value.Type), !s.Components.Has(c.Name)})
		}
	}
	return fields
}

// Wants reports whether a stream of history has entities that are picked.
func (s *Selection) Wants(stream string) bool {
	names, isOfEntities := ComponentsOf(stream)
	return isOfEntities && (!s.Exact || len(names) == len(s.Components)) && !slices.ContainsFunc(s.Components, func(c *entity.Component) bool { return !slices.Contains(names, c.Name) })
}

// Narrow returns the rows of an archetype that have the selection's ids.
func (s *Selection) Narrow(rows *Rows) *Rows {
	if s.IDs == nil {
		return rows
	}
	var picked []int
	for row, cell := range entity.Int.Each(rows.Columns[0]) {
		if _, found := slices.BinarySearch(s.IDs, binary.LittleEndian.Uint64(cell)); found {
			picked = append(picked, row)
		}
	}
	return rows.pick(picked)
}

func (r *Rows) pick(picked []int) *Rows {
	out := &Rows{Tick: r.Tick, Time: r.Time, N: len(picked), Fields: r.Fields}
	for i, cells := range r.Columns {
		out.Columns = append(out.Columns, entity.Type(r.Fields[i].Kind).Pick(cells, picked))
	}
	return out
}

// sampleEntities lends the table's own columns. Large ones are frozen, so that they can be stored without a copy.
func (w *World) sampleEntities(t *entity.Table, rows *Rows) {
	*rows = Rows{Tick: w.tick, Time: w.time, N: t.Len()}
	for i, c := range t.Columns {
		if i == entity.IdleColumn {
			continue
		}
		rows.Fields, rows.Columns = append(rows.Fields, Field{Name: t.Names[i], Kind: string(c.Type)}), append(rows.Columns, c.Cells())
		if entity.Word*t.Len() >= Large {
			rows.Contents = append(rows.Contents, Contents{c.Digest(), len(c.Freeze())})
		}
	}
}

// EntityTable is the rows of one archetype, with all their fields.
type EntityTable struct {
	Components []string
	*Rows
}

// EntityTables returns the entities that a selection picks, or only those that a tick would process, of which a table may have none.
// The rows are valid until the world changes.
func (w *World) EntityTables(s Selection, onlyActive bool) (tables []EntityTable) {
	for _, t := range w.entities.Tables {
		if !s.Wants(streamOf(t.Archetype)) {
			continue
		}
		rows := &Rows{}
		if w.sampleEntities(t, rows); onlyActive && t.HasIdle() {
			rows = rows.pick(t.ActiveRows())
		}
		if rows = s.Narrow(rows); rows.N > 0 || onlyActive {
			tables = append(tables, EntityTable{t.Components.Names(), rows})
		}
	}
	return tables
}
