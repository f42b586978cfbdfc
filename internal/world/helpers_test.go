package world

import (
	"encoding/json"
	"fmt"
	"math"
	"testing"

	"worldsim/internal/format/input"
	"worldsim/internal/num"
)

var fastPool = num.NewPool(2, true)

type failer interface {
	Helper()
	Fatal(...any)
}

func check(t failer, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func parse(t failer, text string) input.Value {
	t.Helper()
	v, err := input.Parse([]byte(text))
	check(t, err)
	return v
}

func configOf(t failer, text string) (config Config) {
	t.Helper()
	check(t, (&input.Reader{}).Decode(parse(t, text), &config))
	return config
}

func eventsOf(t failer, format string, args ...any) Events {
	t.Helper()
	events, err := ParseEvents("[" + fmt.Sprintf(format, args...) + "]")
	check(t, err)
	return events
}

func (w *World) send(t failer, format string, args ...any) []uint64 {
	t.Helper()
	ids, err := w.Enqueue(eventsOf(t, format, args...))
	check(t, err)
	return ids
}

func (w *World) ticks(t failer, n int) {
	t.Helper()
	for range n {
		check(t, w.Tick())
	}
}

func worldOf(t failer, config, events string, args ...any) *World {
	t.Helper()
	w := New(configOf(t, config), fastPool)
	w.send(t, events, args...)
	check(t, w.Flush())
	return w
}

func encode(t failer, value any) string {
	t.Helper()
	text, err := json.Marshal(value)
	check(t, err)
	return string(text)
}

// throughJSON restores a world into another of the default config, on the portable path.
func throughJSON(t failer, w *World) *World {
	t.Helper()
	var r input.Reader
	restored, err := New(DefaultConfig(), nil).Load(&r, parse(t, encode(t, w.Document())))
	check(t, err)
	if warnings := r.Warnings.List(); warnings != nil {
		t.Fatal(warnings)
	}
	return restored
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s = %.6g, want %.6g ± %g", what, got, want, tolerance)
	}
}

func ball(pos num.Vec3, more string) string {
	return fmt.Sprintf(`{"type": "spawn_sphere", "radius": 0.1, "pos": %v%s}`, pos, more)
}
