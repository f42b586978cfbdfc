package world

import (
	"fmt"
	"math"

	"worldsim/internal/sim/entity"
	"worldsim/internal/sim/law"
)

// entitySubject has the id and the fields that are numbers. A field is both position__x and position.x.
func entitySubject(a *entity.Archetype) law.Subject {
	s := law.Subject{Columns: []law.Column{{Name: entity.IDName}}, Aliases: []law.Alias{{Name: "id", Columns: []int{0}}}}
	for _, c := range a.Components {
		for i, f := range c.Fields {
			column := law.Column{Name: c.ColumnName(i), Low: -math.MaxFloat64, High: math.MaxFloat64}
			switch {
			case column.Name == linkID:
				column.Low, column.High = 0, 0
			case f.Value.Type == entity.Int:
				column.Low, column.High, column.Whole = -1<<53, 1<<53, true
			case f.Value.Type == entity.Bool:
				column.Low, column.High, column.Whole, column.Flag = 0, 1, true, true
			case f.Value.Type != entity.Float:
				continue
			}
			s.Aliases = append(s.Aliases, law.Alias{Name: c.Prefix() + "." + f.Key, Columns: []int{len(s.Columns)}})
			s.Columns = append(s.Columns, column)
		}
	}
	return s
}

// entityRows is one table during one pass.
type entityRows struct {
	*court
	*entity.Table
	places []int // in the table, of each of the subject's columns
}

func (c *court) passEntities(l lawInForce) error {
	rows := &c.entityRows
	for _, t := range c.w.entities.Tables {
		if !t.Components.HasAll(l.archetype.Components) {
			continue
		}
		*rows = entityRows{c, t, append(rows.places[:0], entity.IDColumn)}
		for _, name := range l.columns[1:] {
			rows.places = append(rows.places, t.Index(name))
		}
		if err := rows.checkInts(l.rule); err != nil {
			return err
		}
		for column := range l.Sets {
			t.Own(rows.places[column])
		}
		if err := c.pass(l, rows); err != nil {
			return err
		}
	}
	return nil
}

func (r *entityRows) checkInts(l *rule) error {
	for column := range l.Reads {
		c := r.Columns[r.places[column]]
		for row := 0; column > 0 && c.Type == entity.Int && row < r.Len(); row++ {
			if !c.Exact(row) {
				return fmt.Errorf("%s: %s is about %g for %s; an int that a law reads must be within 2^53", l, l.columns[column], c.Number(row), r.Describe(row))
			}
		}
	}
	return nil
}

func (r *entityRows) Describe(row int) string { return fmt.Sprint("entity ", r.ID(row)) }

func (r *entityRows) Choose(first int, into []float64) bool {
	for i := 0; r.HasIdle() && i < len(into); i++ {
		into[i] = 1 - r.Columns[entity.IdleColumn].Number(first+i)
	}
	return r.HasIdle()
}

func (r *entityRows) Read(column, first int, into []float64) {
	r.Columns[r.places[column]].Read(first, into)
}

func (r *entityRows) Write(column, first int, values, chosen []float64) {
	r.Columns[r.places[column]].Write(first, values, chosen)
}
