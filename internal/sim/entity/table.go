package entity

import (
	"bytes"
	"slices"
	"sort"
	"strings"
)

// The first columns of every table. An idle entity has been spawned or reshaped since the last tick,
// and the next one passes it over.
const (
	IDColumn = iota
	IdleColumn
	FirstField
)

// IDName is that of the IDColumn.
const IDName = "entity_id"

// Archetype is a set of components, and the columns that it has. It never changes.
type Archetype struct {
	Components Components
	Key        string // the components' names, with commas
	Names      []string
	Types      []Type
}

// NewArchetype lays out the columns of some components.
func NewArchetype(set Components) *Archetype {
	a := &Archetype{set, strings.Join(set.Names(), ","), []string{IDName, "idle"}, []Type{Int, Bool}}
	for _, c := range set {
		for i, f := range c.Fields {
			a.Names, a.Types = append(a.Names, c.ColumnName(i)), append(a.Types, f.Value.Type)
		}
	}
	return a
}

// Table is the entities of one archetype, in the order of their ids.
type Table struct {
	*Archetype
	Columns []*Column
	hasIdle bool // or may have
}

// Len returns the number of rows.
func (t *Table) Len() int { return len(t.Columns[IDColumn].cells) / Word }

// ID returns that of a row.
func (t *Table) ID(row int) uint64 { return t.Columns[IDColumn].word(row) }

// HasIdle is false if no row is idle.
func (t *Table) HasIdle() bool { return t.hasIdle }

// Own returns a column that is ready to be written.
func (t *Table) Own(column int) *Column {
	t.Columns[column] = t.Columns[column].owned()
	return t.Columns[column]
}

// Row returns where an id is, or would be.
func (t *Table) Row(id uint64) (row int, found bool) {
	n := t.Len()
	if n == 0 || id < t.ID(0) {
		return 0, false
	}
	if last := id - t.ID(0); last < uint64(n) { // ids rise by at least 1, and often by just that
		if n = int(last); t.ID(n) == id {
			return n, true
		}
	}
	row = sort.Search(n, func(row int) bool { return t.ID(row) >= id })
	return row, row < n && t.ID(row) == id
}

// ActiveRows returns those that are not idle.
func (t *Table) ActiveRows() []int {
	rows := []int{}
	for row := range t.Len() {
		if t.Columns[IdleColumn].word(row) == 0 {
			rows = append(rows, row)
		}
	}
	return rows
}

// insert takes the cells of new rows for each column but the first two. The ids must rise.
func (t *Table) insert(ids []uint64, cellsOf func(column int) []byte) {
	var rows []int
	if t.hasIdle = true; t.Len() > 0 && ids[0] < t.ID(t.Len()-1) {
		for _, id := range ids {
			row, _ := t.Row(id)
			rows = append(rows, row)
		}
	}
	for i, c := range t.Columns {
		var added []byte
		switch i {
		case IDColumn:
			added = packIDs(ids)
		case IdleColumn:
			added = bytes.Repeat(packIDs([]uint64{1}), len(ids))
		default:
			added = cellsOf(i)
		}
		switch {
		case len(c.cells) == 0:
			t.Columns[i] = NewColumn(c.Type, added)
		case rows == nil:
			own := t.Own(i)
			own.cells = append(own.cells, added...)
		default:
			t.Columns[i] = NewColumn(c.Type, c.Type.splice(c.cells, rows, added, false))
		}
	}
}

// remove takes rows in rising order.
func (t *Table) remove(rows []int) {
	for i, c := range t.Columns {
		t.Columns[i] = NewColumn(c.Type, c.Type.splice(c.cells, rows, nil, true))
	}
}

// Assign replaces the cells of rows in rising order.
func (t *Table) Assign(column int, rows []int, cells []byte) {
	if c := t.Columns[column]; !c.Type.IsNumber() {
		t.Columns[column] = NewColumn(c.Type, c.Type.splice(c.cells, rows, cells, true))
		return
	}
	into := t.Own(column).cells
	for i, row := range rows {
		copy(into[Word*row:], cells[Word*i:][:Word])
	}
}

// Index returns the place of a field's column, or −1.
func (a *Archetype) Index(name string) int {
	if i := slices.Index(a.Names, name); i >= FirstField {
		return i
	}
	return -1
}
