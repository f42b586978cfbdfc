package world

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"worldsim/internal/format/input"
	"worldsim/internal/sim/entity"
	"worldsim/internal/sim/law"
)

// Output is what processors outside the server made of one table, at their place among a tick's updates.
// It has a value for each row that is not idle.
type Output struct {
	Rank
	Archetype []string  `json:"archetype"`
	Columns   []Written `json:"columns,omitempty"`
	Despawn   []uint64  `json:"despawn,omitempty"`
}

// Written is the new cells of one column. A Large one is attached to its record, and is not in the JSON.
type Written struct {
	Name     string `json:"name"`
	Inline   []byte `json:"cells,omitempty"`
	Size     int    `json:"attached,omitempty"`
	Attached []byte `json:"-"`
}

// Contents stands for the attachment.
func (c *Written) Contents() Contents { return contentsOf(c.Attached) }

func (o *Output) apply(w *World) error {
	key := strings.Join(o.Archetype, ",")
	t := w.entities.Table(key)
	if t == nil {
		return fmt.Errorf("an output is for [%s], and no entity has just those components, in that order", input.Shorten(key))
	}
	var rows []int
	n := t.Len()
	if t.HasIdle() {
		rows = t.ActiveRows()
		n = len(rows)
	}
	for _, c := range o.Columns {
		i, cells := t.Index(c.Name), c.Inline
		if c.Size > 0 {
			cells = c.Attached
		}
		if i < 0 || c.Name == linkID {
			return fmt.Errorf("an output has the column %q; it must be a field of [%s], other than a BodyLink's id", input.Shorten(c.Name), key)
		}
		if err := t.Types[i].Check(cells, n); err != nil {
			return fmt.Errorf("the output for %s %w", c.Name, err)
		}
		if err := w.entities.CheckRoom(0, len(cells)-len(t.Columns[i].Cells()), 0); err != nil {
			return err
		}
		if rows != nil {
			t.Assign(i, rows, cells)
			continue
		}
		t.Columns[i] = entity.NewColumn(t.Types[i], cells)
		t.Columns[i].Freeze() // the record has them too
	}
	return w.entities.Despawn(o.Despawn)
}

// GivenOutput is an Output as a client sends it.
type GivenOutput struct {
	Rank
	Archetype []string                  `json:"archetype" required:"true" range:"[0, 256]" doc:"The table's components"`
	Rows      int                       `json:"rows" required:"true" range:"[1, 4194304]" doc:"As many as the stage gave"`
	Columns   input.Object[input.Value] `json:"columns" doc:"Values as in spawn_entities, or {\"attached\": the bytes that its cells take after the JSON}"`
	Despawn   IDs                       `json:"despawn"`
}

// ReadOutputs takes each attached column from the start of attached, and must use all of that.
func ReadOutputs(r *input.Reader, known entity.Components, given []GivenOutput, attached []byte) (outputs []Output, err error) {
	for i, g := range given {
		set, err := known.Pick(g.Archetype)
		if err != nil {
			return nil, input.Prefix(fmt.Sprintf("outputs[%d].archetype: ", i), err)
		}
		if i > 0 && g.compare(given[i-1].Rank) < 0 {
			return nil, r.Failf(fmt.Sprintf("outputs[%d]", i), "has the priority %g; outputs must be in the order that they ran", g.Priority)
		}
		a, o := entity.NewArchetype(set), Output{Rank: g.Rank, Archetype: set.Names(), Despawn: g.Despawn}
		for _, column := range g.Columns {
			var cells []byte
			err := r.Key(fmt.Sprintf("outputs[%d].columns.%s", i, column.Key), func() (err error) {
				cells, attached, err = readOutputColumn(r, a, column, g.Rows, attached)
				return err
			})
			if err != nil {
				return nil, err
			}
			written := Written{Name: column.Key, Inline: cells}
			if len(cells) >= Large {
				written = Written{Name: column.Key, Size: len(cells), Attached: cells}
			}
			o.Columns = append(o.Columns, written)
		}
		outputs = append(outputs, o)
	}
	if len(attached) > 0 {
		return nil, r.Failf("outputs", "leaves %d bytes of the body unused; each must be in an attached column", len(attached))
	}
	return outputs, nil
}

func readOutputColumn(r *input.Reader, a *entity.Archetype, column input.Member[input.Value], rows int, attached []byte) (cells, rest []byte, err error) {
	i := a.Index(column.Key)
	if i < 0 {
		return nil, nil, r.Failf("", "is not a column of [%s], which has %s", a.Key, strings.Join(a.Names[entity.FirstField:], ", "))
	}
	if v := column.Value.Get("attached"); v.Absent() {
		cells, err = a.Types[i].ReadCells(r, column.Value, rows)
	} else {
		var size int
		if err := r.DecodeKey("attached", v, &size); err != nil || size > len(attached) {
			return nil, nil, cmp.Or(err, r.Failf("attached", "is %d, and only %d bytes are left", size, len(attached)))
		}
		cells, attached = attached[:size:size], attached[size:]
	}
	if err != nil {
		return nil, nil, err
	}
	if err := a.Types[i].Check(cells, rows); err != nil {
		return nil, nil, r.Failf("", "%v", err)
	}
	return cells, attached, nil
}

// Moved is the error code for outputs of a state that is no longer the world's.
const Moved = "world_moved"

// Supply applies the commands that are due, and gives the next tick some outputs, if the world then has the hash that Stage gave.
// The tick must follow before anything else uses the world.
func (w *World) Supply(hash string, outputs []Output) error {
	if err := w.Flush(); err != nil {
		return err
	}
	if now := w.Hash(); now != hash {
		return input.Errorf(Moved, "hash is %q, and the world's is now %q: it has changed since the stage. Pause it if it is running, and take the tick again", input.Shorten(hash), now)
	}
	if w.convene(0).outputs = outputs; len(outputs) > 0 {
		w.record(Input{Outputs: outputs, Then: processed})
	}
	return nil
}

func (w *World) takeOutputs() (outputs []Output) {
	if w.court != nil {
		outputs, w.court.outputs = w.court.outputs, nil
	}
	return outputs
}

// Staged is how far Stage took a tick.
type Staged struct {
	Tick uint64 `json:"tick"`
	Hash string `json:"hash"` // before the tick
	Next *Rank  `json:"next"` // of the first update of entities that has yet to run
}

// Stage takes a scratch copy into its next tick, as far as a rank, with the outputs of earlier stages. The copy is then only for reading entities.
func (w *World) Stage(until Rank, outputs []Output) (s Staged, err error) {
	if err := cmp.Or(w.CheckTick(nil), w.flush()); err != nil {
		return s, err
	}
	s, w.convene(0).outputs = Staged{Tick: w.tick, Hash: w.Hash()}, outputs
	if i := slices.IndexFunc(w.laws, func(l lawInForce) bool {
		return l.Kind == law.Update && l.matter == nil && l.rank().compare(until) > 0
	}); i >= 0 {
		s.Next = new(w.laws[i].rank())
	}
	func() {
		defer w.haltOn(&err)
		err = w.update(&until)
	}()
	return s, w.AsUndone(err)
}
