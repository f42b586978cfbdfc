package world

import (
	"fmt"
	"strings"
	"testing"

	"worldsim/internal/num"
)

func TestUnpackedWorldIsAClone(t *testing.T) {
	w, err := Create(configOf(t, `{"systems": {"heat": {"res": [4, 4, 4]}, "grid": {"width": 40, "height": 30}}}`), fastPool)
	check(t, err)
	w.send(t, `%s, {"type": "remove_body", "index": 7}, {"type": "remove_body", "index": 8, "tick": 5},
		{"type": "heat_source", "pos": [0, 2, 0], "radius": 1, "power_watts": -1e14}, {"type": "set_quality", "quality": "low", "lock": false}`, ball(num.V(0, 0.1, 0), ""))
	w.ticks(t, 3)
	w.Pacing = Pacing{Locked: true, Rate: 3, Backlog: 0.01, BudgetMS: 7, Until: 6}
	data, err := w.Pack()
	check(t, err)
	unpacked, err := Unpack(data, nil)
	check(t, err)
	outcome := func(w *World) string {
		w.ticks(t, 5)
		notices := w.TakeNotices()
		if len(notices.All.List()) != 2 {
			t.Errorf("the cooler and the removal should each warn, and there is %q", notices.All.List())
		}
		return fmt.Sprint(encode(t, w.Status()), w.Pacing, notices.All.List(), w.EventErrors(), encode(t, w.Document()))
	}
	if got, want := outcome(unpacked), outcome(w.Clone()); got != want {
		t.Errorf("got %.900s\nwant %.900s", got, want)
	}
	if _, err := Unpack(data[:len(data)-1], nil); !strings.Contains(fmt.Sprint(err), "not a packed world") {
		t.Errorf("short bytes gave %v", err)
	}
	w.halted = "tick 3: a failure"
	if _, err := w.Pack(); !strings.Contains(fmt.Sprint(err), "halted at tick 3") {
		t.Errorf("a halted world gave %v", err)
	}
}
