// Package entity holds things that users define: ids with components, as one table of columns for each
// set of components. Rows are in the order of their ids, so equal contents give equal bytes.
package entity

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"worldsim/internal/format/input"
	"worldsim/internal/sim/state"
)

// The most that one world may hold.
const (
	MaxEntities   = 1 << 22
	MaxID         = 1<<31 - 1
	MaxBytes      = 1 << 30
	MaxComponents = 256
	MaxFields     = 256 // of one component
	MaxArchetypes = 1024

	mostDefaultBytes = 4096
)

// Error codes.
const (
	UnknownEntity    = "unknown_entity"
	UnknownComponent = "unknown_component"
	Redefined        = "component_redefined"
	limitExceeded    = "limit_exceeded"
)

// System is the entities of one world. The zero value is empty and ready.
type System struct {
	Components Components
	Tables     []*Table // in the order of their keys; none is empty
	defined    uint64   // the digest of the components
}

// CopyFrom shares the columns of another system.
func (s *System) CopyFrom(source *System) {
	s.Components, s.defined, s.Tables = source.Components, source.defined, nil
	for _, t := range source.Tables {
		for _, c := range t.Columns {
			c.Freeze()
		}
		s.Tables = append(s.Tables, &Table{t.Archetype, slices.Clone(t.Columns), t.hasIdle})
	}
}

// Define adds a component.
func (s *System) Define(c *Component) (err error) {
	if s.Components, err = s.Components.Define(c); err != nil {
		return err
	}
	text, err := json.Marshal(s.Components)
	s.defined = xxh3.Hash(text)
	return err
}

// AddTo hashes all of it.
func (s *System) AddTo(h *state.Hash) {
	if s.defined != 0 {
		h.AddWords("components", s.defined)
	}
	for _, t := range s.Tables {
		for i, c := range t.Columns {
			h.AddWords("entities", xxh3.HashString(t.Key), uint64(i), c.Digest())
		}
	}
}

// Len returns the number of entities.
func (s *System) Len() (n int) {
	for _, t := range s.Tables {
		n += t.Len()
	}
	return n
}

// Bytes counts columns in full, though forks share them.
func (s *System) Bytes() (total int) {
	for _, t := range s.Tables {
		for _, c := range t.Columns {
			total += len(c.cells)
		}
	}
	return total
}

func (s *System) place(key string) (int, bool) {
	return slices.BinarySearchFunc(s.Tables, key, func(t *Table, key string) int { return strings.Compare(t.Key, key) })
}

// Table returns that of an Archetype's Key, or nil.
func (s *System) Table(key string) *Table {
	if i, found := s.place(key); found {
		return s.Tables[i]
	}
	return nil
}

func (s *System) tableFor(set Components) *Table {
	i, found := s.place(strings.Join(set.Names(), ","))
	if !found {
		t := &Table{Archetype: NewArchetype(set)}
		for _, kind := range t.Types {
			t.Columns = append(t.Columns, NewColumn(kind, nil))
		}
		s.Tables = slices.Insert(s.Tables, i, t)
	}
	return s.Tables[i]
}

func (s *System) dropEmpty() {
	s.Tables = slices.DeleteFunc(s.Tables, func(t *Table) bool { return t.Len() == 0 })
}

// Find returns where an entity is, or a nil table.
func (s *System) Find(id uint64) (*Table, int) {
	for _, t := range s.Tables {
		if row, found := t.Row(id); found {
			return t, row
		}
	}
	return nil, 0
}

// CheckRoom returns an error unless so much more fits.
func (s *System) CheckRoom(entities, bytes, tables int) error {
	switch {
	case s.Len()+entities > MaxEntities:
		return input.Errorf(limitExceeded, "the world would have %d entities; the limit is %d", s.Len()+entities, MaxEntities)
	case s.Bytes()+bytes > MaxBytes:
		return input.Errorf(limitExceeded, "the entities would take %d bytes; the limit is %d", s.Bytes()+bytes, MaxBytes)
	case len(s.Tables)+tables > MaxArchetypes:
		return input.Errorf(limitExceeded, "the world has %d archetypes and may need %d more; the limit is %d", len(s.Tables), tables, MaxArchetypes)
	}
	return nil
}

// Spawn adds a row for each of a complete batch's, with ids from first on that are not in use.
func (s *System) Spawn(first uint64, b *Batch) error {
	tables := 0
	if s.Table(strings.Join(b.Components.Names(), ",")) == nil {
		tables = 1
	}
	if err := s.CheckRoom(b.rows, b.bytes()+FirstField*Word*b.rows, tables); err != nil {
		return err
	}
	ids := make([]uint64, b.rows)
	for i := range ids {
		ids[i] = first + uint64(i)
	}
	t := s.tableFor(b.Components)
	t.insert(ids, func(column int) []byte { return b.pick(t.Names[column], t.Types[column], nil) })
	return nil
}

// group is the entities of a list that are in one table, in the order of their rows.
type group struct {
	*Table
	ids          []uint64
	rows, places []int // in the table, and in the list
}

// locate refuses an id that is unknown or comes twice.
func (s *System) locate(ids []uint64) (groups []*group, err error) {
	order, byTable := make([]int, len(ids)), map[*Table]*group{}
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(ids[a], ids[b]) })
	for i, place := range order {
		t, row := s.Find(ids[place])
		switch {
		case t == nil:
			return nil, input.Errorf(UnknownEntity, "no entity has the id %d", ids[place])
		case i > 0 && ids[order[i-1]] == ids[place]:
			return nil, fmt.Errorf("the id %d comes twice; each must come once", ids[place])
		case byTable[t] == nil:
			byTable[t] = &group{Table: t}
			groups = append(groups, byTable[t])
		}
		g := byTable[t]
		g.ids, g.rows, g.places = append(g.ids, ids[place]), append(g.rows, row), append(g.places, place)
	}
	return groups, nil
}

// Update sets the fields that a batch has values for.
func (s *System) Update(ids []uint64, b *Batch) error {
	groups, err := s.locate(ids)
	if err = cmp.Or(err, s.CheckRoom(0, b.bytes(), 0)); err != nil {
		return err
	}
	for _, g := range groups {
		if i := slices.IndexFunc(b.Components, func(c *Component) bool { return !g.Components.Has(c.Name) }); i >= 0 {
			return input.Errorf(UnknownComponent, "entity %d has no %s, only [%s]; add it first", g.ids[0], b.Components[i].Name, g.Key)
		}
	}
	for _, g := range groups {
		for column := FirstField; column < len(g.Columns); column++ {
			if cells := b.pick(g.Names[column], g.Types[column], g.places); cells != nil {
				g.Assign(column, g.rows, cells)
			}
		}
	}
	return nil
}

// Reshape gives entities the components of a complete batch, and takes others away. One whose set of
// components that would not change is left as it is.
func (s *System) Reshape(ids []uint64, added *Batch, removed Components) error {
	groups, err := s.locate(ids)
	if err = cmp.Or(err, s.CheckRoom(0, added.bytes(), len(groups))); err != nil {
		return err
	}
	var arrivals []func() // a table's rows are found before any come to it
	for _, g := range groups {
		set := slices.DeleteFunc(slices.Clone(g.Components), func(c *Component) bool { return removed.Has(c.Name) })
		for _, c := range added.Components {
			set = set.With(c)
		}
		if len(set) == len(g.Components) {
			continue
		}
		to, before := s.tableFor(set), slices.Clone(g.Columns)
		g.remove(g.rows)
		arrivals = append(arrivals, func() {
			to.insert(g.ids, func(column int) []byte {
				if cells := added.pick(to.Names[column], to.Types[column], g.places); cells != nil {
					return cells
				}
				return to.Types[column].Pick(before[g.Index(to.Names[column])].cells, g.rows)
			})
		})
	}
	for _, arrive := range arrivals {
		arrive()
	}
	s.dropEmpty()
	return nil
}

// Despawn removes all of some entities, or none.
func (s *System) Despawn(ids []uint64) error {
	groups, err := s.locate(ids)
	for _, g := range groups {
		g.remove(g.rows)
	}
	s.dropEmpty()
	return err
}

// Wake ends every entity's idleness.
func (s *System) Wake() {
	for _, t := range s.Tables {
		if t.hasIdle {
			t.Columns[IdleColumn], t.hasIdle = NewColumn(Bool, make([]byte, Word*t.Len())), false
		}
	}
}

// Load adds a table that was stored. cellsOf returns nothing for a column that is missing, which then has its default.
func (s *System) Load(components []string, rows int, cellsOf func(column string) ([]byte, error)) error {
	set, err := s.Components.Pick(components)
	if err != nil {
		return err
	}
	if rows < 1 || s.Table(strings.Join(set.Names(), ",")) != nil {
		return fmt.Errorf("it has %d rows of %q; there must be one table for each set of components, with at least 1", rows, components)
	}
	b := &Batch{set, rows, map[string][]byte{}}
	b.Complete()
	if err := s.CheckRoom(rows, b.bytes(), 1); err != nil {
		return err
	}
	b.cells["idle"] = Bool.Zero()
	t := s.tableFor(set)
	for i, name := range t.Names {
		cells, err := cellsOf(name)
		if len(cells) == 0 {
			cells = b.pick(name, t.Types[i], nil)
		}
		if err = cmp.Or(err, t.Types[i].Check(cells, rows)); err != nil {
			return fmt.Errorf("%s %w", name, err)
		}
		t.Columns[i] = NewColumn(t.Types[i], cells)
	}
	t.hasIdle = slices.Contains(t.Columns[IdleColumn].cells, 1)
	return s.CheckRoom(0, 0, 0)
}

// CheckIDs checks tables that were loaded, and returns the highest id.
func (s *System) CheckIDs() (highest uint64, err error) {
	all := make([]uint64, 0, s.Len())
	for _, t := range s.Tables {
		for row := range t.Len() {
			if id := t.ID(row); id < 1 || id > MaxID || row > 0 && id <= t.ID(row-1) {
				return 0, fmt.Errorf("[%s] has the id %d in row %d; ids must rise, from 1 to %d", t.Key, id, row, MaxID)
			}
			all = append(all, t.ID(row))
		}
	}
	slices.Sort(all)
	for i, id := range all {
		if highest = id; i > 0 && id == all[i-1] {
			return 0, fmt.Errorf("the id %d is in two tables; it must be in one", id)
		}
	}
	return highest, nil
}
