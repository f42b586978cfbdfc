package fuzz

import (
	"encoding/binary"
	"fmt"
	"math"
	"strings"
	"testing"

	"worldsim/internal/world"
)

func TestContactsOfAHaltedWorldCanBeShown(t *testing.T) {
	sections := sectionsOf(t, sampleWorlds(t, "robot")[0])
	binary.LittleEndian.PutUint64(sections["rigid.dofs/qvel"][0], math.Float64bits(1e308))
	w, err := world.OpenCheckpoint(sections, nil)
	if must(t, err); w.Tick() == nil {
		t.Fatal("a speed of 1e308 did not halt it")
	}
	checkShown(t, w)
}

func TestRobotMountedOutOfRangeIsRefused(t *testing.T) {
	sections := sectionsOf(t, sampleWorlds(t, "robot")[0])
	sections["rigid.robots/px"] = [][]byte{binary.LittleEndian.AppendUint64(nil, math.Float64bits(1e308))}
	if _, err := world.OpenCheckpoint(sections, nil); !strings.Contains(fmt.Sprint(err), "row 0 is mounted at") {
		t.Errorf("got %v", err)
	}
}
