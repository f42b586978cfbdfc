package grid

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"testing"
)

// FuzzRuleName wants the name that a config gives back to mean the same rule.
func FuzzRuleName(f *testing.F) {
	for _, name := range []string{"B3/S23", "23/36", "b36s23", "S23/B3", "B3/S23:T8,6", "B2/S:P4,4", "B0/S8", "game_of_life", "gray_scott"} {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		quoted, _ := json.Marshal(name)
		c, err := read(fmt.Sprintf(`{"rule": %s, "width": 32, "height": 32}`, quoted))
		if err != nil {
			return
		}
		written, err := json.Marshal(c)
		if err != nil {
			t.Fatal(err)
		}
		first, err := Start(c, 7)
		if err != nil {
			t.Fatal(err)
		}
		if first.steps(t, nil, 2).hash() != started(t, "%s", written).steps(t, nil, 2).hash() {
			t.Fatalf("%s was written as %s, which goes another way", quoted, written)
		}
	})
}

// FuzzStrip is what another node sends. ServeStrip turns a panic into an error.
func FuzzStrip(f *testing.F) {
	for _, name := range []string{"B3/S23", "gray_scott"} {
		c, err := read(fmt.Sprintf(`{"rule": %q, "width": 8, "height": 8, "workers": 2}`, name))
		var sent bytes.Buffer
		if err == nil {
			err = (&tour{c.rule, 1, 0, 1, 2}).invite(&sent, make([]uint64, 256))
		}
		if err == nil {
			err = ServeStrip(reading(sent.Bytes()), nil)
		}
		if err != nil {
			f.Fatal(err)
		}
		f.Add(sent.Bytes())
	}
	f.Fuzz(func(t *testing.T, sent []byte) {
		if err := ServeStrip(reading(sent), nil); strings.Contains(fmt.Sprint(err), "internal error") {
			t.Fatal(err)
		}
	})
}

func reading(sent []byte) io.ReadWriter {
	return struct {
		io.Reader
		io.Writer
	}{bytes.NewReader(sent), io.Discard}
}
