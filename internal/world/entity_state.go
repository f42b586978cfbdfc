package world

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"slices"

	"github.com/zeebo/xxh3"

	"worldsim/internal/format/input"
	"worldsim/internal/sim/entity"
)

// Large is the size from which a column is stored by itself, once for all that hold the same bytes:
// a checkpoint, a part of history, and a processor's output.
const Large = 512 << 10

// Contents stands for some bytes among those of one world.
type Contents struct {
	digest uint64
	size   int
}

func contentsOf(cells []byte) Contents { return Contents{xxh3.Hash(cells), len(cells)} }

// entityTable is a table as it is stored. A checkpoint has the columns as sections.
type entityTable struct {
	Components []string             `json:"components" required:"true" range:"[0, 256]"`
	N          int                  `json:"n" required:"true" range:"[1, 4194304]"`
	Columns    input.Object[string] `json:"columns,omitempty"`
}

// entityState is all of the entities but their columns.
type entityState struct {
	Components []entity.Component `json:"components" range:"[0, 256]"`
	Tables     []entityTable      `json:"tables" range:"[0, 1024]"`
	Taken      uint64             `json:"ids_taken" range:"[0, 2147483647]"`
	Last       uint64             `json:"last_id" range:"[0, 2147483647]"`
}

func (w *World) entityState(withColumns bool) entityState {
	s := entityState{[]entity.Component{}, []entityTable{}, w.entityIDs, w.lastEntity}
	for _, c := range w.entities.Components {
		s.Components = append(s.Components, *c)
	}
	for _, t := range w.entities.Tables {
		table := entityTable{Components: t.Components.Names(), N: t.Len()}
		for i := 0; withColumns && i < len(t.Columns); i++ {
			table.Columns = append(table.Columns, input.Member[string]{Key: t.Names[i], Value: base64.StdEncoding.EncodeToString(t.Columns[i].Cells())})
		}
		s.Tables = append(s.Tables, table)
	}
	return s
}

func entitySectionName(table int, column string) string {
	return fmt.Sprintf("entities.%d/%s", table, column)
}

func (w *World) entitySections() []Section {
	if w.entityIDs == 0 && len(w.entities.Components) == 0 {
		return nil
	}
	sections := []Section{JSONSection("entities", nil, w.entityState(false))}
	for i, t := range w.entities.Tables {
		for k, c := range t.Columns {
			cells := c.Freeze()
			section := Section{Name: entitySectionName(i, t.Names[k]), Encode: func() ([]byte, error) { return cells, nil }}
			if len(cells) >= Large {
				section.Key = Contents{c.Digest(), len(cells)}
			}
			sections = append(sections, section)
		}
	}
	return sections
}

// loadEntities takes the columns from the value, or from a checkpoint's sections if those are given.
func (w *World) loadEntities(r *input.Reader, v input.Value, section func(name string) []byte) error {
	if v.Absent() {
		return nil
	}
	var s entityState
	if err := r.DecodeKey("entities", v, &s); err != nil {
		return err
	}
	w.entities = entity.System{}
	for i := range s.Components {
		if err := (&defineComponent{Component: s.Components[i]}).apply(w, 0); err != nil {
			return r.Failf(fmt.Sprintf("entities.components[%d]", i), "is wrong: %v", err)
		}
	}
	for i, table := range s.Tables {
		unread := table.Columns.Keys()
		err := w.entities.Load(table.Components, table.N, func(column string) ([]byte, error) {
			unread = slices.DeleteFunc(unread, func(key string) bool { return key == column })
			if k := table.Columns.Index(column); k >= 0 {
				cells, err := base64.StdEncoding.DecodeString(table.Columns[k].Value)
				if err != nil {
					return nil, fmt.Errorf("is not base64: %w", err)
				}
				return cells, nil
			}
			if section == nil {
				return nil, nil
			}
			return section(entitySectionName(i, column)), nil
		})
		if err == nil && len(unread) > 0 {
			err = fmt.Errorf("its components have no column %q", input.Shorten(unread[0]))
		}
		if err != nil {
			return r.Failf(fmt.Sprintf("entities.tables[%d]", i), "is wrong: %v", err)
		}
	}
	highest, err := w.entities.CheckIDs()
	if err != nil {
		return r.Failf("entities.tables", "is wrong: %v", err)
	}
	w.lastEntity = max(s.Last, highest)
	w.entityIDs = max(s.Taken, w.lastEntity)
	return nil
}

// checkEntityIDs makes sure that no spawn can give an id that is in use.
func (w *World) checkEntityIDs() error {
	runs := slices.Clone(w.reserved)
	for _, c := range w.queue.waiting {
		if e, makes := c.Event.(entityMaker); makes && e.newEntities() > 0 {
			runs = append(runs, reservation{c.ID, c.ID + e.newEntities() - 1})
		}
	}
	slices.SortFunc(runs, func(a, b reservation) int { return cmp.Compare(a.First, b.First) })
	for i, run := range runs {
		isFree := run.First >= 1 && run.First <= run.Last && run.Last <= w.entityIDs && (i == 0 || run.First > runs[i-1].Last)
		for _, t := range w.entities.Tables {
			row, _ := t.Row(run.First)
			isFree = isFree && (row == t.Len() || t.ID(row) > run.Last)
		}
		if !isFree {
			return fmt.Errorf("the entity ids %d to %d are reserved or queued; they must be unused, set aside once, and at most ids_taken, %d", run.First, run.Last, w.entityIDs)
		}
	}
	return nil
}

func (w *World) differInEntities(other *World) *Difference {
	for _, t := range slices.Concat(w.entities.Tables, other.entities.Tables) {
		a, b, name := w.entities.Table(t.Key), other.entities.Table(t.Key), "entities["+t.Key+"]."
		if a == nil || b == nil || a.Len() != b.Len() || !slices.Equal(a.Types, b.Types) {
			return &Difference{Column: name + "n", A: countRows(a), B: countRows(b)}
		}
		for i, kind := range a.Types {
			if a.Columns[i].Digest() == b.Columns[i].Digest() {
				continue
			}
			ours, theirs := kind.List(a.Columns[i].Cells()), kind.List(b.Columns[i].Cells())
			for row := range ours {
				if fmt.Sprintf("%#v", ours[row]) != fmt.Sprintf("%#v", theirs[row]) {
					return &Difference{name + a.Names[i], &row, ours[row], theirs[row]}
				}
			}
		}
	}
	return nil
}

func countRows(t *entity.Table) int {
	if t == nil {
		return 0
	}
	return t.Len()
}
