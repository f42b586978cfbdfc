package entity

import (
	"bytes"
	"encoding/json"
	"testing"

	"worldsim/internal/format/input"
)

// FuzzCells wants cells that pass their check to come back from JSON with the same values.
func FuzzCells(f *testing.F) {
	types := []Type{Float, Int, Bool, Str, Bytes, "list[float]", "list[int]", "list[bool]", "list[str]", "list[bytes]"}
	word := []byte{1, 0, 0, 0, 0, 0, 0, 0}
	for i := range types {
		f.Add(uint8(i), word)
		f.Add(uint8(i), AppendCell(nil, word))
		f.Add(uint8(i), AppendCell(nil, AppendCell(nil, "é")))
	}
	f.Fuzz(func(t *testing.T, choice uint8, cells []byte) {
		kind := types[int(choice)%len(types)]
		rows, err := kind.Count(cells)
		if err != nil {
			return
		}
		asJSON := func(cells []byte) []byte {
			text, err := json.Marshal(map[string]any{"each": kind.List(cells)})
			if err != nil {
				t.Fatal(err)
			}
			return text
		}
		v, err := input.Parse(asJSON(cells))
		if err != nil {
			t.Fatal(err)
		}
		again, err := kind.ReadCells(&input.Reader{}, v, rows)
		if err != nil || len(again) != len(cells) || !bytes.Equal(asJSON(again), asJSON(cells)) {
			t.Fatalf("%s %x came back from %s as %x: %v", kind, cells, asJSON(cells), again, err)
		}
	})
}
