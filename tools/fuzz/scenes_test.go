package fuzz

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"worldsim/internal/format/input"
	"worldsim/internal/world"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func encode(t testing.TB, value any) []byte {
	t.Helper()
	text, err := json.Marshal(value)
	must(t, err)
	return text
}

func decode(text []byte, into any) error {
	v, err := input.Parse(text)
	if err != nil {
		return err
	}
	return new(input.Reader).Decode(v, into)
}

type scene struct {
	Config world.Config `json:"config" required:"true"`
	Events world.Events `json:"events"`
}

func sceneTexts(t testing.TB, pattern string) (texts [][]byte) {
	paths, _ := filepath.Glob("scenes/" + pattern + ".json")
	for _, path := range paths {
		text, err := os.ReadFile(path)
		must(t, err)
		texts = append(texts, text)
	}
	if texts == nil {
		t.Fatal("no scene is named ", pattern)
	}
	return texts
}

// start returns the world of a scene, with its events queued.
func start(text []byte) (w *world.World, err error) {
	var s scene
	if err = decode(text, &s); err != nil {
		return nil, err
	}
	if grid := s.Config.Systems.Grid; grid != nil && grid.Width*grid.Height > mostCells {
		return nil, errTooLarge
	}
	if w, err = world.Create(s.Config, nil); err == nil {
		_, err = w.Enqueue(s.Events)
	}
	return w, err
}

// sampleWorlds are two ticks into their scenes, so that they have contacts, and events still to come.
func sampleWorlds(t testing.TB, pattern string) (worlds []*world.World) {
	for _, text := range sceneTexts(t, pattern) {
		w, err := start(text)
		must(t, err)
		must(t, w.Tick())
		must(t, w.Tick())
		worlds = append(worlds, w)
	}
	return worlds
}

func TestScenesRunWithoutAFailure(t *testing.T) {
	for i, w := range sampleWorlds(t, "*") {
		for range 3 {
			must(t, w.Tick())
		}
		if failures := w.EventErrors(); len(failures) > 0 {
			t.Errorf("scene %d: %s", i, strings.Join(failures, "; "))
		}
	}
}
