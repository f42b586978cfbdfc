package state

import (
	"math"
	"slices"
	"strings"
	"testing"

	"worldsim/internal/num"
)

type older struct {
	Pos   num.Vec3 `col:"px py pz"`
	Count int32    `col:"count"`
}

type newer struct {
	Weight float32 `col:"weight" default:"2.5"`
	Flag   bool    `col:"flag"`
	Old    older
}

func hashOf(t Table) (h Hash) {
	h.AddTable(t)
	return h
}

func TestNewColumnAtItsDefaultKeepsTheHash(t *testing.T) {
	before := []older{{num.V(1, 2, 3), -4}}
	after := []newer{{Weight: 2.5, Old: before[0]}}
	old, grown := Declare[older]("t").Bind(&before), Declare[newer]("t").Bind(&after)
	if hashOf(old) != hashOf(grown) {
		t.Error("a column at its default changed the hash")
	}
	if after[0].Flag = true; hashOf(old) == hashOf(grown) {
		t.Error("a column in use did not change the hash")
	}
}

func TestHashSeesEveryRowAndWhichColumnAValueIsIn(t *testing.T) {
	rows := make([]older, 3*hashChunk+1)
	table, seen := Declare[older]("t").Bind(&rows), map[Hash]bool{}
	for _, row := range []int{0, hashChunk, len(rows) - 1} {
		for axis := range 3 {
			clear(rows)
			rows[row].Pos = num.Along(axis, 1)
			seen[hashOf(table)] = true
		}
	}
	if len(seen) != 9 {
		t.Errorf("9 states gave %d hashes", len(seen))
	}
}

func TestColumnsRoundTrip(t *testing.T) {
	schema := Declare[newer]("t")
	rows, copied := []newer{{0.1, true, older{num.V(1e-300, -2, math.Pi), -7}}, {}}, []newer(nil)
	from, to := schema.Bind(&rows), schema.Bind(&copied)
	if to.Reset(2); copied[1].Weight != 2.5 {
		t.Errorf("the default is %v, want 2.5", copied[1].Weight)
	}
	for _, c := range from.Columns() {
		if err := to.Unpack(&c, from.Pack(&c, c.Width(), 1), c.Width()); err != nil {
			t.Fatal(err)
		}
	}
	if !slices.Equal(rows, copied) {
		t.Errorf("got %v, want %v", copied, rows)
	}
	if err := to.Unpack(to.Column("count"), from.Pack(from.Column("pz"), 8, 1), 8); err == nil || !strings.Contains(err.Error(), "whole") {
		t.Errorf("π in an integer column gave %v", err)
	}
}

func TestFieldWithoutATagIsRefused(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("a field that no snapshot would hold was accepted")
		}
	}()
	Declare[struct{ Forgotten float64 }]("t")
}
