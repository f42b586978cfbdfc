package determinism

import (
	"fmt"
	"os"
	"testing"

	"worldsim"
)

func TestGoldenVehicle(t *testing.T) {
	const golden = "bb120a10cfdcb278"
	engine := worldsim.NewEngine(1)
	t.Cleanup(engine.Close)
	scene, err := os.ReadFile("../../examples/race-track.wdl")
	must(t, err)
	w, err := engine.NewWorld(string(scene))
	must(t, err)
	must(t, w.Step(1))
	for _, keys := range []string{`"up": true`, `"up": true, "left": true`, `"down": true, "right": true`, `"up": true`} {
		_, err := w.Apply(fmt.Sprintf(`[{"type": "set_controls", "target": {"name": "car"}, %s}]`, keys))
		must(t, err)
		w = w.Fork()
		must(t, w.Step(90))
	}
	if warnings := w.Warnings(); w.Hash() != golden || warnings != nil {
		t.Errorf("hash %s and warnings %q; want %s", w.Hash(), warnings, golden)
	}
}
