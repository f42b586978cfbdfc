package fuzz

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"worldsim/internal/format/input"
	"worldsim/internal/world"
)

// A world beyond these is allowed, but too slow to fuzz.
const mostCells, mostThings = 1 << 16, 1000

// lastTick is the highest that a document may have. Only a forged checkpoint is near the end of time.
const lastTick = 8e15

var errTooLarge = errors.New("the world is too large to fuzz")

func isLarge(w *world.World) bool {
	s, cells := w.Status(), 1
	for _, side := range s.Config.Systems.Heat.Res {
		cells *= side
	}
	if grid := s.Config.Systems.Grid; grid != nil {
		cells += grid.Width * grid.Height
	}
	return s.Bodies+s.Fluid+s.NBody+s.Entities > mostThings || cells > mostCells
}

// refusePanics fails for a panic that was recovered, since the kernel turns those into errors.
func refusePanics(t testing.TB, outcomes ...any) {
	t.Helper()
	if text := fmt.Sprint(outcomes...); strings.Contains(text, "internal error") || strings.Contains(text, "runtime error") {
		t.Fatal(text)
	}
}

func load(document []byte) (*world.World, error) {
	v, err := input.Parse(document)
	if err != nil {
		return nil, err
	}
	return world.New(world.DefaultConfig(), nil).Load(&input.Reader{}, v)
}

func sectionsOf(t testing.TB, w *world.World) map[string][][]byte {
	sections := map[string][][]byte{}
	for _, section := range w.Checkpoint() {
		data, err := section.Encode()
		must(t, err)
		sections[section.Name] = append(sections[section.Name], data)
	}
	return sections
}

// checkSound wants of any world that was accepted what a server does: that it can be shown and
// stored, and that what was stored goes on to the same hash. It may halt, with a reason.
func checkSound(t testing.TB, w *world.World) {
	if isLarge(w) || w.Now() > lastTick {
		return
	}
	checkShown(t, w)
	reopened := reopen(t, w)
	for range 2 {
		err, otherErr := w.Tick(), reopened.Tick()
		if refusePanics(t, err, otherErr, w.EventErrors()); (err == nil) != (otherErr == nil) {
			t.Fatalf("a tick gives %v, and after a checkpoint %v", err, otherErr)
		}
		if err != nil || isLarge(w) {
			break
		}
		if w.Hash() != reopened.Hash() {
			t.Fatalf("the checkpoint went another way: %s", encode(t, world.Differ(w, reopened)))
		}
	}
	if isLarge(w) {
		return
	}
	if checkShown(t, w); !w.Halted() {
		reopen(t, w)
	}
}

func reopen(t testing.TB, w *world.World) *world.World {
	reopened, err := world.OpenCheckpoint(sectionsOf(t, w), nil)
	if err != nil {
		t.Fatalf("its own checkpoint at tick %d is refused: %v", w.Now(), err)
	}
	if reopened.Hash() != w.Hash() {
		t.Fatalf("its checkpoint differs: %s", encode(t, world.Differ(w, reopened)))
	}
	return reopened
}

func checkDocument(t testing.TB, w *world.World) {
	if isLarge(w) || w.Halted() {
		return
	}
	loaded, err := load(encode(t, w.Document()))
	if err != nil {
		t.Fatalf("its own document at tick %d is refused: %v", w.Now(), err)
	}
	if loaded.Hash() != w.Hash() {
		t.Fatalf("its document differs: %s", encode(t, world.Differ(w, loaded)))
	}
}

// checkShown fails where a route would give a 500, as it does for a NaN in JSON.
func checkShown(t testing.TB, w *world.World) {
	board, _ := w.DescribeBoard()
	reports := []any{w.Status(), w.Totals(), w.Shapes(), w.Joints(), w.Contacts(), w.Sources(), w.Laws(), w.Robots(), board}
	if !w.Halted() { // or else its route refuses what is not finite
		reports = append(reports, w.Vehicles())
	}
	for _, report := range reports {
		if _, err := json.Marshal(report); err != nil {
			t.Fatalf("%T at tick %d, halted %t: %v", report, w.Now(), w.Halted(), err)
		}
	}
}
