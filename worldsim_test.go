package worldsim_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"worldsim"
)

const thrown = `{
	"world": {"container": false, "gravity": [0, 0, 0]},
	"entities": [{"ball": {"mass": 1, "vel": [10, 0, 0]}}],
	"laws": [{"name": "air", "kind": "force", "on": "bodies", "compiled": "quadratic drag", "params": {"c": 0.1}}]
}`

var quadraticDrag = worldsim.Law{
	Name: "quadratic drag", Kind: "force", Cost: 10,
	Reads: []string{"c", "length(vel)", "vx", "vy", "vz"}, Writes: []string{"fx", "fy", "fz"},
	Run: func(in, out [][]float64) {
		for axis, force := range out {
			for i := range force {
				force[i] = -in[0][i] * in[1][i] * in[2+axis][i]
			}
		}
	},
	// v = v₀/(1 + c·v₀·t/m), which is 5 m/s after a second.
	Check: func(e *worldsim.Engine) error {
		w, err := e.NewWorld(thrown)
		if err != nil {
			return err
		}
		if err := w.Step(60); err != nil {
			return err
		}
		if vx, _ := w.Column("bodies", "vx"); math.Abs(vx[0]-5) > 0.01 {
			return fmt.Errorf("vx is %g, and should be 5", vx[0])
		}
		return nil
	},
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func Example() {
	engine := worldsim.NewEngine(0)
	defer engine.Close()
	must(0, engine.Register(quadraticDrag))

	w := must(engine.NewWorld(thrown))
	thinAir := w.Fork()
	must(thinAir.Apply(`[{"type": "set_law", "target": {"name": "air"}, "params": {"c": 0.01}}]`))
	for _, each := range []*worldsim.World{w, thinAir} {
		must(0, each.Step(60))
		fmt.Printf("%.2f m/s\n", must(each.Column("bodies", "vx"))[0])
	}
	// Output:
	// 5.00 m/s
	// 9.09 m/s
}

func refuses(t *testing.T, err error, want string) {
	t.Helper()
	if !strings.Contains(fmt.Sprint(err), want) {
		t.Errorf("want %q, got %v", want, err)
	}
}

func TestSnapshotOpensOnlyWhereItsLawIsRegistered(t *testing.T) {
	with, without := worldsim.NewEngine(2), worldsim.NewEngine(1)
	defer with.Close()
	defer without.Close()
	must(0, with.Register(quadraticDrag))
	w := must(with.NewWorld(thrown))
	snapshot := must(w.Snapshot())
	_, err := without.Open(snapshot)
	refuses(t, err, `there is no compiled law "quadratic drag"`)
	_, err = without.NewWorld(thrown)
	refuses(t, err, `there is no compiled law "quadratic drag"`)
	opened := must(with.Open(snapshot))
	if w.Step(30) != nil || opened.Step(30) != nil || w.Hash() != opened.Hash() {
		t.Errorf("the hashes are %s and %s", w.Hash(), opened.Hash())
	}
}

func TestLawThatIsWrongIsNotRegistered(t *testing.T) {
	engine := worldsim.NewEngine(1)
	defer engine.Close()
	for want, spoil := range map[string]func(l *worldsim.Law){
		"vx is 10, and should be 5":                       func(l *worldsim.Law) { l.Run = func(_, _ [][]float64) {} },
		`the law "air": its code panicked: runtime error`: func(l *worldsim.Law) { l.Reads = l.Reads[:2] },
		`no name "speed"`:                                 func(l *worldsim.Law) { l.Reads = []string{"speed"} },
		"Cost":                                            func(l *worldsim.Law) { l.Cost = 0 },
		"lacks Run, Check":                                func(l *worldsim.Law) { l.Check = nil },
	} {
		law := quadraticDrag
		spoil(&law)
		refuses(t, engine.Register(law), want)
	}
	must(0, engine.Register(quadraticDrag))
	refuses(t, engine.Register(quadraticDrag), "already registered")
}

func TestApplyIsAllOrNoneAndColumnsLineUp(t *testing.T) {
	engine := worldsim.NewEngine(1)
	defer engine.Close()
	w := must(engine.NewWorld(`{"components": {"Fuel": {"litres": "float"}}}`))
	const spawns = `{"type": "spawn_entities"}, {"type": "spawn_entities", "components": {"Fuel": {"litres": 40}}}`
	_, err := w.Apply(`[` + spawns + `, {"type": "remove", "target": {"name": "nothing"}}]`)
	refuses(t, err, `events[2]: remove failed: nothing is named "nothing"`)
	if ids := must(w.Apply(`[` + spawns + `]`)); !slices.Equal(ids, []uint64{1, 2}) {
		t.Errorf("the ids are %v", ids)
	}
	if got := fmt.Sprint(must(w.Column("entities:Fuel", "entity_id")), must(w.Column("entities", "fuel__litres"))); got != "[2] [40]" {
		t.Error(got)
	}
	_, err = w.Column("bodies", "xp")
	refuses(t, err, "px, py, pz")
	_, err = engine.NewWorld(`{"entities": [{"ball": {"velo": [1, 0, 0]}}]}`)
	refuses(t, err, `the nearest is "vel"`)
}

func TestAGridRuleInGo(t *testing.T) {
	const scene = `{"systems": {"grid": {"width": 5, "height": 1, "rule": {"channels": ["a"], "init": {"a": "col == 0 ? 1 : 0"},
		"convolutions": {"left": {"weights": [[0, 0, 0], [1, 0, 0], [0, 0, 0]]}}, "compiled": "fading shift"}}}}`
	engine := worldsim.NewEngine(1)
	defer engine.Close()
	must(0, engine.Register(worldsim.Law{
		Name: "fading shift", Kind: "update", Cost: 1, Reads: []string{"left"}, Writes: []string{"a"},
		Run: func(in, out [][]float64) {
			for i, left := range in[0] {
				out[0][i] = left / 2
			}
		},
		Check: func(*worldsim.Engine) error { return nil },
	}))
	w := must(engine.NewWorld(scene))
	must(0, w.Step(1))
	snapshot := must(w.Snapshot())
	w = must(engine.Open(snapshot))
	must(0, w.Step(2))
	if col, value := must(w.Column("grid", "col")), must(w.Column("grid", "value")); !slices.Equal(append(col, value...), []float64{3, 0.125}) {
		t.Errorf("the columns are %v, and the values %v", col, value)
	}
	if _, err := worldsim.NewEngine(1).Open(snapshot); err == nil || !strings.Contains(err.Error(), "fading shift") {
		t.Errorf("an engine without the rule gave %v", err)
	}
}
