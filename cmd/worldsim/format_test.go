package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
)

// The fixtures are what users have on their disks, so they are never made again. The directory was
// killed with records in its log, and the file is an export of its world "kept".
func TestFormat1OpensWhole(t *testing.T) {
	const fixtures = "testdata/format1/"
	var want struct {
		Worlds map[string]string
		Reads  map[string][]string // what each reply of the world "kept" holds
	}
	data := t.TempDir()
	text, unread := os.ReadFile(fixtures + "expected.json")
	archive, err := os.ReadFile(fixtures + "world.wsim")
	if err := errors.Join(unread, err, json.Unmarshal(text, &want), os.CopyFS(data, os.DirFS(fixtures+"data"))); err != nil || len(want.Reads) == 0 {
		t.Fatal(err)
	}
	p := startServer(t, "--data", data)
	for id, hash := range want.Worlds {
		if got := p.ok("GET /v1/worlds/"+id, "").Hash; got != hash {
			t.Errorf("%s has the hash %s, and had %s", id, got, hash)
		}
	}
	for _, id := range []string{"kept-0000", p.ok("POST /v1/worlds/import", string(archive)).ID} {
		w := "/v1/worlds/" + id
		for path, pieces := range want.Reads {
			reply := p.text("GET "+w+path, "")
			for _, piece := range pieces {
				if !strings.Contains(reply, piece) {
					t.Errorf("%s%s lacks %s", w, path, piece)
				}
			}
		}
		before := p.ok("GET "+w, "")
		if after := p.ok("POST "+w+"/step", "").State; after.Bodies != before.Bodies+1 {
			t.Errorf("%s lost the ball in its queue", w)
		}
		p.ok("POST "+w+"/restore", fmt.Sprintf(`{"at_tick": %d}`, before.Tick-3))
	}
}
