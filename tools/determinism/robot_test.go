package determinism

import (
	_ "embed"
	"fmt"
	"testing"

	"worldsim"
	"worldsim/internal/num"
)

//go:embed walker.xml
var walker string

// walkerScene has the walker push a box, while a ball drops on its back.
const walkerScene = `{"world": {"bounds": {"min": [-3, 0, -3], "max": [3, 1, 3]}},
	"entities": [
		{"box": {"shape": "box[r=0.04]", "mass": 0.1, "at": [0.4, 0.04, 0]}},
		{"ball": {"radius": 0.04, "mass": 0.1, "at": [0, 0.5, 0.02]}}],
	"events": [{"type": "spawn_robot", "name": "walker", "xml": %q}]}`

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// walk swings each leg forward while its foot is up, until a tick.
func walk(t *testing.T, w *worldsim.World, until uint64) {
	for tick, time := w.Clock(); tick < until; tick, time = w.Clock() {
		sin, cos := num.SinCos(8 * time)
		_, err := w.Apply(fmt.Sprintf(`[{"type": "set_controls", "target": {"name": "walker"}, "controls": [%v, %v], "position": {"front_knee": %v}}]`,
			-0.3*sin, 0.3*sin, 0.03*(1-cos)))
		must(t, err)
		must(t, w.Step(1))
	}
}

func TestGoldenRobot(t *testing.T) {
	const golden, midStride, end = "2760761cbd1321b0", 100, 300
	for _, threads := range []int{1, 3} {
		engine := worldsim.NewEngine(threads)
		t.Cleanup(engine.Close)
		w, err := engine.NewWorld(fmt.Sprintf(walkerScene, walker))
		must(t, err)
		walk(t, w, midStride)
		snapshot, err := w.Snapshot()
		must(t, err)
		reopened, err := engine.Open(snapshot)
		must(t, err)
		for i, each := range []*worldsim.World{w, w.Fork(), reopened} {
			walk(t, each, end)
			if warnings := each.Warnings(); each.Hash() != golden || warnings != nil {
				t.Errorf("%d threads, copy %d: hash %s and warnings %q; want %s", threads, i, each.Hash(), warnings, golden)
			}
		}
		x, err := w.Column("bodies", "px")
		must(t, err)
		if box, torso := x[0], x[2]; box < 0.5 || torso < 0.3 {
			t.Errorf("the walker is at x = %g and the box at %g; it should have pushed that along", torso, box)
		}
	}
}
