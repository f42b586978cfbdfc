package store

import (
	"slices"

	"worldsim/internal/history"
	"worldsim/internal/world"
)

// partBytes is how much of a table gathers in memory before it is stored.
const partBytes = 4*chunkBytes - 256<<10

// sample adds the rows of the tick that w has just reached.
func (b *branch) sample(p *packer, w *world.World, scratch *world.Rows) {
	config := w.History()
	if config == nil || w.Now()%config.Every != 0 {
		return
	}
	b.rows = slices.Clone(b.rows)
	for _, table := range config.Tables {
		i := slices.IndexFunc(b.rows, func(rows history.Builder) bool { return rows.Table == table })
		if i < 0 {
			i, b.rows = len(b.rows), append(b.rows, history.Builder{Table: table})
		}
		w.Sample(table, scratch)
		b.rows[i].Add(scratch)
	}
	b.spillRows(p, partBytes)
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

// History calls visit for the rows of a table, from one tick to another. It reads only the parts that have some.
func (v *View) History(table string, from, to uint64, visit func(*world.Rows) error) error {
	from = max(from, v.firstRow)
	var stop error
	read := func(packed []byte, first, last uint64) error {
		err := history.Read(table, packed, max(from, first), min(to, last), func(rows *world.Rows) error {
			stop = visit(rows)
			return stop
		})
		if stop != nil {
			return stop
		}
		return asDamage("the history", err)
	}
	for _, p := range v.parts {
		if p.Table != table || p.To < from || p.From > to {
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
		if rows.Table == table && len(rows.Packed) > 0 {
			return read(rows.Packed, rows.From, rows.To)
		}
	}
	return nil
}

// HasHistory reports whether any rows of a table are kept.
func (v *View) HasHistory(table string) bool {
	return slices.ContainsFunc(v.parts, func(p *part) bool { return p.Table == table }) ||
		slices.ContainsFunc(v.rows, func(rows history.Builder) bool { return rows.Table == table })
}
