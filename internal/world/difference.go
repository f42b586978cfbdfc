package world

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"

	"worldsim/internal/sim/state"
)

// Difference is the first place where two worlds are not the same.
type Difference struct {
	Column string `json:"column"` // as table.column, or the name of a setting
	Row    *int   `json:"row,omitempty"`
	A      any    `json:"a"`
	B      any    `json:"b"`
}

func (d *Difference) String() string {
	place := d.Column
	if d.Row != nil {
		place += fmt.Sprintf("[%d]", *d.Row)
	}
	a, _ := json.Marshal(d.A) // a Number encodes whatever it is
	b, _ := json.Marshal(d.B)
	return fmt.Sprintf("%s is %s in the first and %s in the second", place, a, b)
}

// Differ returns nil for two worlds of one hash.
func Differ(a, b *World) *Difference {
	if a.Hash() == b.Hash() {
		return nil
	}
	ours, theirs := a.tables(new([tableCount]state.Table)), b.tables(new([tableCount]state.Table))
	for i := range min(len(ours), len(theirs)) {
		if d := differInTable(ours[i], theirs[i]); d != nil {
			return d
		}
	}
	if d := cmp.Or(a.differInEntities(b), a.differInGrid(b)); d != nil {
		return d
	}
	var geometry, models, config, laws, boards [2]state.Hash
	for i, w := range [2]*World{a, b} {
		w.hashGeometry(&geometry[i])
		w.hashModels(&models[i])
		w.hashBoard(&boards[i])
		w.config.addTo(&config[i])
		if w.hashLaws(&laws[i]); w.grid != nil {
			w.grid.AddTo(&config[i])
		}
	}
	for _, d := range []Difference{
		ofDigests("geometry", geometry), ofDigests(robotModels, models), {"tick", nil, a.tick, b.tick}, {"tier", nil, a.tier, b.tier},
		{"seed", nil, a.config.SeedHex, b.config.SeedHex}, {"last_id", nil, a.lastID, b.lastID},
		ofDigests("laws", laws), {"entities.last_id", nil, a.lastEntity, b.lastEntity},
		{"vehicles.n", nil, len(a.cars()), len(b.cars())}, ofDigests("board", boards),
		{"entities.components", nil, fmt.Sprint(a.entities.Components), fmt.Sprint(b.entities.Components)},
	} {
		if d.A != d.B {
			return &d
		}
	}
	if config[0] != config[1] || a.heat.Res != b.heat.Res {
		return &Difference{Column: "config", A: a.config, B: b.config}
	}
	if a.time != b.time {
		return &Difference{Column: "time", A: a.time, B: b.time}
	}
	return &Difference{Column: "rng", A: fmt.Sprintf("%x", a.rng), B: fmt.Sprintf("%x", b.rng)}
}

func ofDigests(name string, digests [2]state.Hash) Difference {
	return Difference{Column: name, A: hex64(uint64(digests[0])), B: hex64(uint64(digests[1]))}
}

func differInTable(a, b state.Table) *Difference {
	var digests [2]state.Hash
	digests[0].AddTable(a)
	switch digests[1].AddTable(b); {
	case digests[0] == digests[1]:
		return nil
	case a.Len() != b.Len():
		return &Difference{Column: a.Name() + ".n", A: a.Len(), B: b.Len()}
	}
	for _, c := range a.Columns() {
		name := a.Name() + "." + c.Name
		if c.IsText() {
			theirs := b.Text(&c)
			for row, text := range a.Text(&c) {
				if text != theirs[row] {
					return &Difference{name, &row, text, theirs[row]}
				}
			}
			continue
		}
		for row := range a.Len() {
			if x, y := a.Value(&c, row), b.Value(&c, row); math.Float64bits(x) != math.Float64bits(y) {
				return &Difference{name, &row, Number(x), Number(y)}
			}
		}
	}
	return nil
}
