package world

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/zeebo/xxh3"

	"worldsim/internal/format/input"
	"worldsim/internal/num"
	"worldsim/internal/sim/entity"
	"worldsim/internal/sim/expr"
	"worldsim/internal/sim/law"
	"worldsim/internal/sim/state"
)

// rule is a law that has been compiled for a world. It never changes.
type rule struct {
	law.Definition
	*law.Law
	id, digest uint64
	name       string

	matter      *matter           // what it is on, unless that is entities
	archetype   *entity.Archetype // of the components that they must have
	columns     []string          // the name of each of the subject's
	properties  []Property        // the uniforms
	named       []namedThing
	robotJoints [][2]string // that it reads, by the names of the robot and of the joint
	lookups     []string    // columns that it reads of other entities
	readsHeat   bool
}

func (l *rule) String() string {
	if l.name == "" {
		return fmt.Sprintf("the law with id %d", l.id)
	}
	return fmt.Sprintf("the law %q", l.name)
}

// sets reports whether the law writes any of some columns.
func (l *rule) sets(names ...string) bool {
	for column := range l.Sets {
		if slices.Contains(names, l.columns[column]) {
			return true
		}
	}
	return false
}

// Rank is a place in the order of laws.
type Rank struct {
	Priority float64 `json:"priority" limit:"1e9"`
	After    uint64  `json:"after" doc:"Laws of the same priority with ids up to this run first"`
}

func (l *rule) rank() Rank { return Rank{l.Priority, l.id} }

func (a Rank) compare(b Rank) int {
	return cmp.Or(cmp.Compare(a.Priority, b.Priority), cmp.Compare(a.After, b.After))
}

// lawInForce is a rule and what it remembers.
type lawInForce struct {
	*rule
	held []uint64 // the rows, by rising id, where an event law's condition held. It is replaced, never changed
}

// SetLibrary gives a world, and its copies, the laws that are written in Go.
func (w *World) SetLibrary(library law.Library) { w.library = library }

func (w *World) compileLaw(r *input.Reader, d law.Definition, components entity.Components) (*rule, error) {
	l := &rule{Definition: d, matter: matters[d.On.System]}
	subject, err := l.subject(r, components)
	if err != nil {
		return nil, err
	}
	for _, c := range subject.Columns {
		l.columns = append(l.columns, c.Name)
	}
	subject.Outside = func(p *expr.Program, uniform func(int) expr.Value) expr.Scope {
		return l.outside(p, uniform, components)
	}
	l.Law, err = law.Compile(r, &d, &subject, w.library)
	return l, err
}

func (l *rule) subject(r *input.Reader, components entity.Components) (law.Subject, error) {
	if allowed, isLimited := kindsOn[l.Kind]; isLimited && !slices.Contains(allowed, l.On.System) {
		return law.Subject{}, r.Failf("on", "is %s; a law of the kind %s must be on one of %q", cmp.Or(l.On.System, "a list of components"), l.Kind, allowed)
	}
	switch {
	case l.On.System == law.World && (l.Kind != law.Event || len(l.Set) > 0), l.On.System == law.Fluid && l.Kind == law.Event && len(l.Set) > 0:
		return law.Subject{}, r.Failf("on", "is %s, where only an event law with no set can be; its events can make the change", l.On.System)
	case l.matter != nil:
		return l.matter.subject(l.Kind), nil
	}
	set, err := components.Pick(l.On.Components)
	if err != nil {
		return law.Subject{}, input.Prefix(r.Path("on")+": ", err)
	}
	l.archetype = entity.NewArchetype(set)
	return entitySubject(l.archetype), nil
}

var kindsOn = map[string][]string{law.Force: {law.Bodies, law.Fluid, law.NBody}, law.Flux: {law.Bodies, law.Fluid, law.Heat}}

// enact puts a law in force, in place of any that has its id.
func (w *World) enact(r *input.Reader, row lawRow) error {
	if row.Law.Seed == nil {
		const spareBits = 12 // so that JSON keeps it whole
		row.Law.Seed = new(num.Mix(w.config.Seed, xxh3.HashString(cmp.Or(row.Name, hex64(row.ID)))) >> spareBits)
	}
	l, err := w.compileLaw(r, row.Law, w.knownComponents())
	if err != nil {
		return err
	}
	text, err := json.Marshal(row.Law)
	l.id, l.name, l.digest = row.ID, row.Name, xxh3.Hash(text)
	w.laws = append(slices.DeleteFunc(w.laws, func(old lawInForce) bool { return old.id == l.id }), lawInForce{l, row.Held})
	slices.SortFunc(w.laws, func(a, b lawInForce) int { return a.rank().compare(b.rank()) })
	return err
}

func (w *World) lawIndex(id uint64) int {
	return slices.IndexFunc(w.laws, func(l lawInForce) bool { return l.id == id })
}

// lawRow is a law as it is stored.
type lawRow struct {
	ID   uint64         `json:"id" required:"true" range:"[1, 9e15]"`
	Name string         `json:"name,omitempty" range:"[0, 256]"`
	Law  law.Definition `json:"law" required:"true"`
	Held []uint64       `json:"held,omitempty"`
}

func (l lawInForce) row() lawRow { return lawRow{l.id, l.name, l.Definition, l.held} }

func (w *World) lawRows() []lawRow {
	rows := make([]lawRow, len(w.laws))
	for i, l := range w.laws {
		rows[i] = l.row()
	}
	return rows
}

// loadLaws compiles the laws of a list, or if that is absent the present ones again, as the components may be new.
func (w *World) loadLaws(r *input.Reader, list input.Value) error {
	rows := w.lawRows()
	if n := list.Len(); n > MaxLaws {
		return r.Failf("laws", "has %d; the limit is %d", n, MaxLaws)
	}
	if !list.Absent() {
		if err := r.DecodeKey("laws", list, &rows); err != nil {
			return err
		}
	}
	w.laws = nil
	for i, row := range rows {
		err := r.Key("laws", func() error {
			return r.Index(i, func() error {
				if w.lawIndex(row.ID) >= 0 || !slices.IsSorted(row.Held) {
					return r.Failf("", "has the id %d; each law must have its own, and its held must rise", row.ID)
				}
				return r.Key("law", func() error { return w.enact(r, row) })
			})
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *World) hashLaws(h *state.Hash) {
	for _, l := range w.laws {
		if h.AddWords("law", l.id, l.digest); len(l.held) > 0 {
			h.AddWords(hex64(l.id), l.held...)
		}
	}
}

// LawReport is a law in force.
type LawReport struct {
	ID   uint64 `json:"id"`
	Name string `json:"name,omitempty"`
	law.Definition
	Cost  int    `json:"cost" doc:"About how many operations each row takes"`
	Needs string `json:"needs,omitempty" doc:"Something that it names and that is gone; it rests until there is one again"`
}

// Laws describes each law, by priority.
func (w *World) Laws() []LawReport {
	reports := make([]LawReport, len(w.laws))
	for i, l := range w.laws {
		reports[i] = LawReport{l.id, l.name, l.Definition, l.Cost(), l.lacks(w)}
	}
	return reports
}
