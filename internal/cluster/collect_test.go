package cluster

import "testing"

func TestNoChunkIsCollectedWhileAWorldIsUnaccountedFor(t *testing.T) {
	nodes, steady := []*member{{Status: Status{Name: "a"}, Term: 5}}, holding{Term: 5, Adoptions: 2}
	held := Entry{Log: "log", Node: "a", Term: 5, Moves: 1, stamp: stamp{revision: 10}}
	for name, c := range map[string]struct {
		change func(e *Entry, before, after *holding)
		want   bool
	}{
		"held throughout":           {func(*Entry, *holding, *holding) {}, true},
		"made meanwhile":            {func(e *Entry, _, _ *holding) { e.Moves, e.revision = 0, 11 }, true},
		"moved meanwhile":           {func(e *Entry, _, _ *holding) { e.revision = 11 }, false},
		"let go":                    {func(e *Entry, _, _ *holding) { e.Node, e.Term = "b", 0 }, false},
		"on a node that is down":    {func(e *Entry, _, _ *holding) { e.Node = "b" }, false},
		"opened again":              {func(_ *Entry, _, after *holding) { after.Adoptions++ }, false},
		"its node joined again":     {func(_ *Entry, before, after *holding) { before.Term, after.Term = 9, 9 }, false},
		"its node joined mid-round": {func(_ *Entry, _, after *holding) { after.Term = 9 }, false},
	} {
		e, before, after := held, steady, steady
		if c.change(&e, &before, &after); isAccountedFor([]*Entry{&e}, 10, nodes, []holding{before}, []holding{after}) != c.want {
			t.Errorf("%s: want %v", name, c.want)
		}
	}
}
