package pattern

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// drawn has a slash between rows, and no dead cells around the live ones.
func drawn(p *Pattern) string {
	box := p.LiveBox()
	cells := []byte(strings.Repeat(strings.Repeat(".", box.Cols)+"/", box.Rows))
	for _, run := range p.Runs {
		copy(cells[(int(run.Row)-box.Row)*(box.Cols+1)+int(run.Col)-box.Col:], strings.Repeat("o", int(run.Length)))
	}
	return strings.TrimSuffix(string(cells), "/")
}

func TestEveryFormOfAGlider(t *testing.T) {
	for _, text := range []string{
		"x = 3, y = 3, rule = B3/S23\nbo$2bo$3o!", "\uFEFF#N Glider\r\n#C \uFFFD\r\nx=3,y=3\r\nbo$2b\r\n\r\n#C within\r\no$3o", "bob$bbo$ooo! by someone, 1970",
		"x = 1, y = 1, rule = 23/3\n3$.A$2.A$3A!\n", "X = 3, Y = 3, RULE = life\rbx$2by$3o!", "x = 3, y = 3\n bo $ 2bo $ 3o !",
		"!Name: Glider\n.O\n..O\nOOO\n", ".*.\n..*\n***", "#Life 1.06\n0 -1\n1 0\n1 1\n-1 1\n0 1\n0 1\n",
		"#Life 1.05\n#D Glider\n#N\n#P -1 -1\n.*\n#P 1 0\n*\n#P -1 1\n***\n",
	} {
		if p, err := Parse(text, Options{}); err != nil || drawn(p) != ".o./..o/ooo" || p.Rule != nil && *p.Rule != Conway() {
			t.Errorf("%q: %v, %+v", text, err, p)
		}
	}
}

func TestEmptyRowsCount(t *testing.T) {
	for _, text := range []string{"o3$o!", "o$$$o!", "!\nO\n\n\nO"} {
		if p, err := Parse(text, Options{}); err != nil || drawn(p) != "o/././o" {
			t.Errorf("%q: %v, %+v", text, err, p)
		}
	}
}

func TestSpellingsOfRules(t *testing.T) {
	for text, want := range map[string]string{
		"b3/s23": "B3/S23", "s23/b3": "B3/S23", "B3S23": "B3/S23", "23/36": "B36/S23", "B2/S": "B2/S", "/2": "B2/S", "B8763/S43678": "B3678/S34678",
	} {
		if rule, err := ParseRule(text); err != nil || rule.String() != want {
			t.Errorf("%q: %v, %v", text, rule, err)
		}
	}
	for text, want := range map[string][3]int{"B3/S23:T55,32": {55, 32, 1}, "b3/s23:t30": {30, 30, 1}, "23/3:P8,9": {8, 9, 0}} {
		if rule, err := ParseRule(text); err != nil || rule.Width != want[0] || rule.Height != want[1] || rule.IsTorus != (want[2] == 1) {
			t.Errorf("%q: %+v, %v", text, rule, err)
		}
	}
}

func TestLeniasLevels(t *testing.T) {
	const list = `[{"code": ">1", "name": "heading"}, {"code": "a", "name": "One", "cells": "A.pA$2yOo!"}, {"code": "b", "cells": "o"}, {"code": "b", "cells": "2o"},]`
	want := []Run{{0, 0, 1, 1}, {0, 2, 1, 25}, {1, 0, 3, 255}}
	for text, options := range map[string]Options{list: {Creature: "one"}, "A.pA$2yOo!": {Levels: true}} {
		if p, err := Parse(text, options); err != nil || !slices.Equal(p.Runs, want) {
			t.Errorf("%q: %v, %+v", text, err, p)
		}
	}
	if _, err := Parse(list, Options{Creature: "b"}); err == nil || !strings.Contains(err.Error(), "is 2 creatures") {
		t.Errorf("a code that is not unique gave %v", err)
	}
	if p, err := Parse(list, Options{Creature: "#3"}); err != nil || drawn(p) != "oo" {
		t.Errorf("a place gave %v", err)
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	under := func(rule string) string { return "x = 1, y = 1, rule = " + rule + "\no!" }
	for text, want := range map[string]string{
		under("B3/S23:K10,10*"): "Klein", under("B3/S23:C9,9"): "cross-surface", under("B3/S23:S9"): "sphere", under("B3/S23:T30+5,20"): "shifted",
		under("B3/S23:T0,68"): "endless", under("B3/S23:T999999"): "vast", under("23/3/3"): "Generations", under("B2c3c/S"): "non-totalistic",
		under("B2/S34H"): "hexagonal", under("B2/S013V"): "von Neumann", under("LifeHistory"): "named rule", under("B9/S23"): "eight neighbours",
		"[M2] (golly 2.0)\n$$.*$": "macrocell", " \n": "empty", "x = 210515, y = 183739\no!": "210515", "x = 1, y = 1\n99999999999999999999o!": "line 2",
		"x = 2, y = 1\nAB!": "line 2", "#Life 1.06\n1 2\n3\n": "line 3", "#Life 1.06\n0 0\n9999999 0": "65536", "!\n.O\nO?": "line 3",
		`{"cells": ["o", "o"]}`: "several channels", `{"a": 1}`: "no creature", "Dear reader, hello": "line 1",
	} {
		if _, err := Parse(text, Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestWrittenRLEReadsBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rule := Rule{rapid.Uint16Max(511).Draw(t, "born"), 12, rapid.IntRange(1, 150).Draw(t, "width"), rapid.IntRange(1, 9).Draw(t, "height"), rapid.Bool().Draw(t, "torus")}
		cells := rapid.SliceOfN(rapid.SampledFrom([]byte{0, 0, Alive}), rule.Width*rule.Height, rule.Width*rule.Height).Draw(t, "cells")
		file := NewRLEWriter(rule)
		for row := range slices.Chunk(cells, rule.Width) {
			file.Row(row)
		}
		text, back := string(file.End()), make([]byte, len(cells))
		p, err := Parse(text, Options{})
		if err != nil {
			t.Fatal(err)
		}
		for _, run := range p.Runs {
			copy(back[int(run.Row)*rule.Width+int(run.Col):], slices.Repeat([]byte{run.Level}, int(run.Length)))
		}
		if !slices.Equal(back, cells) || *p.Rule != rule || slices.ContainsFunc(strings.Split(text, "\n"), func(line string) bool { return len(line) > 70 }) {
			t.Fatal(text)
		}
	})
}
