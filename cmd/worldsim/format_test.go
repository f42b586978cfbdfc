package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"
)

// The fixtures are what users have on their disks, so they are never made again.
const fixtures = "testdata/format1/"

// The directory was killed with records in its log, and the file is an export of its world "kept".
func TestFormat1OpensWhole(t *testing.T) {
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

// The backup has a world for each of the other systems, and systems.json has a snapshot document of each, with what it answered.
func TestFormat1OpensEverySystem(t *testing.T) {
	var worlds map[string]struct {
		Hash, Snapshot string
		SnapshotHash   string `json:"snapshot_hash"`
		Document       json.RawMessage
		Reads          map[string]string
	}
	text, err := os.ReadFile(fixtures + "systems.json")
	if err := errors.Join(err, json.Unmarshal(text, &worlds)); err != nil || len(worlds) == 0 {
		t.Fatal(err)
	}
	p := startServer(t, "--data", t.TempDir())
	expectCall(t, 0, fmt.Sprint("restored ", len(worlds)), "restore", fixtures+"systems.wsim", "--url", p.url)
	for id, want := range worlds {
		w := "/v1/worlds/" + id
		if got := p.ok("GET "+w, "").Hash; got != want.Hash {
			t.Errorf("%s has the hash %s, and had %s", id, got, want.Hash)
		}
		for path, reply := range want.Reads {
			if got := p.text("GET "+w+path, ""); got != reply && !holds(decoded(got), decoded(reply)) {
				t.Errorf("%s%s is %s, and was %s", id, path, got, reply)
			}
		}
		for into, source := range map[string]string{w: `{"snapshot_id": "` + want.Snapshot + `"}`, p.create(`{}`): `{"snapshot": ` + string(want.Document) + `}`} {
			if p.ok("POST "+into+"/restore", source); p.ok("GET "+into, "").Hash != want.SnapshotHash {
				t.Errorf("%s does not come back from %.20s", id, source)
			}
			p.ok("POST "+into+"/step", "")
		}
	}
}

func decoded(text string) (value any) {
	if json.Unmarshal([]byte(text), &value) != nil {
		return text
	}
	return value
}

// holds lets a later release add keys.
func holds(got, want any) bool {
	switch want := want.(type) {
	case map[string]any:
		object, _ := got.(map[string]any)
		return !slices.ContainsFunc(slices.Collect(maps.Keys(want)), func(key string) bool { return !holds(object[key], want[key]) })
	case []any:
		list, _ := got.([]any)
		return slices.EqualFunc(list, want, holds)
	}
	return got == want
}

// The streams are those of two nodes that were killed, after each world had moved between them.
func TestFormat1OpensACluster(t *testing.T) {
	t.Parallel() // it waits out their leases
	data := t.TempDir()
	if err := os.CopyFS(data, os.DirFS(fixtures+"cluster")); err != nil {
		t.Fatal(err)
	}
	p := newFleet(t).add("c", nil, "--nats", startNATS(t, data))
	for id, hash := range map[string]string{"laws": "978f6f6f0db9f536", "life": "ec70e3b9daece12d"} {
		eventually(t, time.Minute, id+" has its hash", func() bool { text, _ := p.send("GET /v1/worlds/"+id, ""); return briefOf(text).Hash == hash })
	}
	p.refuses("GET /v1/worlds/gone", "", "world_not_found")
}
