package fuzz

import (
	"bytes"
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

func TestARangefinderUnderAFarCeilingCanBeStored(t *testing.T) {
	far := `"config": {"bounds": {"min": [-9e15, 0, -9e15], "max": [9e15, 9e15, 9e15]}, `
	w, err := start(bytes.Replace(sceneTexts(t, "board")[0], []byte(`"config": {`), []byte(far), 1))
	must(t, err)
	must(t, w.Tick())
	checkSound(t, w)
}

func TestRobotThatIsOutOfRangeHaltsItsWorld(t *testing.T) {
	sections := sectionsOf(t, sampleWorlds(t, "robot")[0])
	binary.LittleEndian.PutUint64(sections["rigid.qpos/qpos"][0][8:], math.Float64bits(1e40)) // x of the free joint
	w, err := world.OpenCheckpoint(sections, nil)
	must(t, err)
	if err := w.Tick(); !w.Halted() || !strings.Contains(fmt.Sprint(err), "beyond 1e+30") {
		t.Errorf("got %v", err)
	}
}
