package world

import (
	"slices"
	"strings"
	"testing"
)

func TestAnOutlineSaysWhatItLeavesOut(t *testing.T) {
	water := func(more string) *World {
		return worldOf(t, `{}`, `{"type": "spawn_fluid", "center": [0, 1, 0], "radius": 0.1%s}`, more)
	}
	says := func(w *World, what string) bool {
		return slices.ContainsFunc(w.Outline().Losses, func(loss string) bool { return strings.Contains(loss, what) })
	}
	for what, w := range map[string]*World{"board": newRig(t).World, "temperatures": water(`, "temperature": 350`)} {
		if !says(w, what) {
			t.Errorf("nothing is said of the %s in %q", what, w.Outline().Losses)
		}
		if says(water(""), what) {
			t.Errorf("plain water loses its %s", what)
		}
	}
}
