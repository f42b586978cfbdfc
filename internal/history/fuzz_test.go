package history

import (
	"bytes"
	"encoding/csv"
	"io"
	"math"
	"strings"
	"testing"

	"worldsim/internal/sim/entity"
	"worldsim/internal/world"
)

// FuzzPart wants rows that were read to go into every format, and the CSV to have them all.
func FuzzPart(f *testing.F) {
	word := []byte{1, 0, 0, 0, 0, 0, 0, 0}
	rows := world.Rows{N: 1, Columns: [][]byte{word, word, []byte(`["a"]`), word, entity.AppendCell(nil, "=1"), entity.AppendCell(nil, word)}}
	for i, kind := range []string{world.WholeField, world.FloatField, world.TextField, "bool", "str", "list[int]"} {
		rows.Fields = append(rows.Fields, world.Field{Name: strings.Repeat("a", i+1), Kind: kind, Optional: i > 3})
	}
	var b Builder
	for rows.Tick = range uint64(2) {
		b.Add(&rows)
	}
	f.Add(b.Packed)
	var boastful Builder
	boastful.Add(&world.Rows{N: 1 << 22, Fields: rows.Fields[2:3], Columns: rows.Columns[2:3]})
	f.Add(boastful.Packed)
	f.Fuzz(func(t *testing.T, part []byte) {
		for _, format := range Formats() {
			var out bytes.Buffer
			w, count := format.NewWriter(&out, rows.Fields), 0
			if Read(part, 0, math.MaxUint64, func(read *world.Rows) error {
				if count += read.N; count > len(part)*len(part) {
					t.Fatalf("%d bytes claim %d rows", len(part), count)
				}
				return w.Write(read)
			}) != nil {
				return
			}
			if err := w.Close(); err != nil {
				t.Fatalf("%s: %v", format.Name, err)
			}
			if format.Name == "csv" {
				checkLines(t, &out, 1+count)
			}
		}
	})
}

func checkLines(t *testing.T, text io.Reader, want int) {
	if lines, err := csv.NewReader(text).ReadAll(); err != nil || len(lines) != want {
		t.Fatalf("the CSV has %d lines and not %d: %v", len(lines), want, err)
	}
}
