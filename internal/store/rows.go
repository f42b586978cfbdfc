package store

import (
	"maps"
	"slices"
	"strings"

	"worldsim/internal/history"
	"worldsim/internal/world"
)

// partBytes is how much of a table gathers in memory before it is stored.
const partBytes = 4*chunkBytes - 256<<10

// sample adds the rows of the tick that w has just reached.
func (j *Journal) sample(p *packer, w *world.World) {
	config := w.History()
	if config == nil || w.Now()%config.Every != 0 {
		return
	}
	if j.scratch == nil {
		j.scratch = new(world.Rows)
	}
	j.rows = slices.Clone(j.rows)
	for _, table := range config.Tables {
		w.Sample(table, j.scratch, func(stream string, rows *world.Rows) { j.addRows(p, stream, rows) })
	}
	j.spillRows(p, partBytes)
}

// addRows stores large columns as they are, so that each is hashed and written once while it does not change.
func (b *branch) addRows(p *packer, stream string, rows *world.Rows) {
	if rows.Contents == nil {
		i := slices.IndexFunc(b.rows, func(rows history.Builder) bool { return rows.Table == stream })
		if i < 0 {
			i, b.rows = len(b.rows), append(b.rows, history.Builder{Table: stream})
		}
		b.rows[i].Add(rows)
		return
	}
	var blob Blob
	b.spillRows(p, 0) // parts are in the order of their ticks
	for i, frame := range history.Frames(rows) {
		blob = slices.Concat(blob, p.put(frame), p.putShared(rows.Contents[i], rows.Columns[i]))
	}
	b.parts = append(b.parts, &part{stream, rows.Tick, rows.Tick, blob})
}

// spillRows stores the rows of each table that has gathered more than some bytes.
func (b *branch) spillRows(p *packer, over int) {
	for i, rows := range b.rows {
		if len(rows.Packed) > over {
			b.parts, b.rows = append(b.parts, &part{rows.Table, rows.From, rows.To, p.put(rows.Packed)}), slices.Clone(b.rows)
			if b.rows[i] = (history.Builder{Table: rows.Table}); over > 0 { // it will fill again
				b.rows[i].Packed = make([]byte, 0, len(rows.Packed)+len(rows.Packed)/8)
			}
		}
	}
	if isIdle := func(rows history.Builder) bool { return rows.Packed == nil && strings.Contains(rows.Table, ":") }; slices.ContainsFunc(b.rows, isIdle) {
		b.rows = slices.DeleteFunc(slices.Clone(b.rows), isIdle) // archetypes come and go
	}
}

// firstKeptRow returns the tick before which keep_ticks forgets rows.
func firstKeptRow(w *world.World) uint64 {
	if config := w.History(); config != nil && config.KeepTicks != nil && w.Now() >= *config.KeepTicks {
		return w.Now() - *config.KeepTicks + 1
	}
	return 0
}

func (b *branch) forgetRows(before uint64) {
	if isOld := func(p *part) bool { return p.To < before }; before > 0 && slices.ContainsFunc(b.parts, isOld) {
		b.parts = slices.DeleteFunc(slices.Clone(b.parts), isOld)
	}
}

// History calls visit for the rows of the streams that are wanted, from one tick to another. It reads only the parts that have some.
func (v *View) History(wants func(stream string) bool, from, to uint64, visit func(*world.Rows) error) error {
	from = max(from, v.firstRow)
	var stop error
	read := func(packed []byte, first, last uint64) error {
		err := history.Read(packed, max(from, first), min(to, last), func(rows *world.Rows) error {
			stop = visit(rows)
			return stop
		})
		if stop != nil {
			return stop
		}
		return asDamage("the history", err)
	}
	for _, p := range v.parts {
		if !wants(p.Table) || p.To < from || p.From > to {
			continue
		}
		packed, err := v.store.read(p.Rows)
		if err == nil {
			err = read(packed, p.From, p.To)
		}
		if err != nil {
			return err
		}
	}
	for _, rows := range v.rows {
		if wants(rows.Table) && len(rows.Packed) > 0 {
			if err := read(rows.Packed, rows.From, rows.To); err != nil {
				return err
			}
		}
	}
	return nil
}

// Streams returns the names of those that have been sampled, in order.
func (v *View) Streams() []string {
	names := map[string]bool{}
	for _, p := range v.parts {
		names[p.Table] = true
	}
	for _, rows := range v.rows {
		names[rows.Table] = true
	}
	return slices.Sorted(maps.Keys(names))
}
