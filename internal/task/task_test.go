package task

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"worldsim/internal/format/input"
	"worldsim/internal/num"
)

var pool = num.NewPool(2, true)

// keys are JSON texts that replace those of a task in which a force pushes a 2 kg ball in empty space.
type keys map[string]string

func sceneOf(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}

func compile(changes keys) (*Task, error) {
	all := keys{
		"scene":      sceneOf(`{"gravity": [0, 0, 0], "dt": 0.01, "entities": [{"ball": {"mass": 2}, "post": {"at": [1, 1, 1], "motion": "static"}}]}`),
		"action_low": `[-1]`, "action_high": `[1]`, "actions": `{"body('ball').force.x": "4 * action"}`, "observations": `["body('ball').vel.x"]`,
	}
	maps.Copy(all, changes)
	var members []string
	for key, text := range all {
		members = append(members, fmt.Sprintf("%q: %s", key, text))
	}
	var r input.Reader
	var d Definition
	v, err := input.Parse([]byte("{" + strings.Join(members, ",") + "}"))
	if err == nil {
		err = r.Decode(v, &d)
	}
	if err != nil {
		return nil, err
	}
	return Compile(&r, d, pool)
}

func must(t interface{ Fatal(...any) }, err error) {
	if err != nil {
		t.Fatal(err)
	}
}

func started(t *testing.T, changes keys, count int, mode Autoreset) *Batch {
	task, err := compile(changes)
	must(t, err)
	b := NewBatch(task, 0, count, mode, pool)
	must(t, b.Reset(nil, nil))
	return b
}

func expect(t *testing.T, got []float32, want ...float64) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(a float32, b float64) bool { return math.Abs(float64(a)-b) <= 1e-6*(1+math.Abs(b)) }) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestForceLastsTheWholeStep(t *testing.T) {
	b := started(t, keys{
		"ticks_per_step": "10", "actions": `{"body('ball').force.x": "4 * action", "before": "body('ball').pos.x"}`,
		"observations": `["body('ball').vel.x", "time", "action"]`, "reward": `"body('ball').pos.x - before"`,
	}, 2, NextStep)
	must(t, b.Step([]float32{1, -0.5}))
	must(t, b.Step([]float32{1, 0}))
	expect(t, b.Observations, 0.4, 0.2, 1, -0.1, 0.2, 0) // v = F·t/m
	expect(t, []float32{float32(b.Rewards[0]), float32(b.Rewards[1])}, 0.03, -0.01)
}

func TestActionAddsToTheScenesOwnForceAndMayOvershootByRounding(t *testing.T) {
	b := started(t, keys{"observations": `["body('ball').vel.xz"]`, "scene": sceneOf(`{"gravity": [0, 0, 0], "dt": 0.01, "entities": [{"ball": {"mass": 2}}],
		"events": [{"type": "apply_force", "target": {"name": "ball"}, "force": [2, 0, 2], "ticks": 9}]}`)}, 1, Disabled)
	must(t, b.Step([]float32{1}))
	must(t, b.Step([]float32{1.0000001}))
	expect(t, b.Observations, 0.06, 0.02)
}

func TestAssignmentsSeeThoseBeforeThem(t *testing.T) {
	b := started(t, keys{
		"randomize": `{"body('ball').mass": "4", "weight": "body('ball').mass * 10", "heavy": "weight > 30", "gravity.y": "-1",
			"body('ball').quat": "[0, 0, 2, 0]", "body('ball').pos.zx": "[1, -1]", "body('ball').friction": "body('ball').friction * 2"}`,
		"observations": `["weight", "heavy ? 1 : 2", "body('ball').vel.xy", "body('ball').quat.z", "body('ball').pos.z", "body('ball').friction"]`,
	}, 1, Disabled)
	must(t, b.Step([]float32{1}))
	expect(t, b.Observations, 40, 1, 0.01, -0.01, 1, 1, 0.7)
}

func TestHeatersAndPointMassesCanBeDriven(t *testing.T) {
	b := started(t, keys{
		"scene": sceneOf(`{"dt": 1, "systems": {"nbody": {"enabled": true}, "heat": {"volumetric_capacity": 1000}}, "events": [
			{"type": "heat_source", "name": "stove", "pos": [0, 2, 0], "radius": 9, "power_watts": 0},
			{"type": "spawn_nbody", "name": "sun", "pos": [0, 0, 0], "mass": 1}, {"type": "spawn_nbody", "name": "probe", "pos": [1e4, 0, 0], "mass": 1}]}`),
		"actions":      `{"heat_source('stove').power_watts": "64000 * action", "point_mass('sun').mass": "1e8 / 6.6743e-11 * (action + 1)"}`,
		"observations": `["temperature([0, 1, 0])", "point_mass('probe').vel.x"]`,
	}, 1, Disabled)
	must(t, b.Step([]float32{0}))
	must(t, b.Step([]float32{1}))
	if heated, pulled := b.Observations[0], b.Observations[1]; math.Abs(float64(heated)-294.15) > 1e-3 || math.Abs(float64(pulled)+3) > 0.01 {
		t.Errorf("64 kJ in 64 m³ gave %g K, and 1 then 2 m/s² gave %g m/s", heated, pulled)
	}
}

func TestAutoresetModes(t *testing.T) {
	for mode, want := range map[Autoreset]string{
		NextStep: "[1] 1 false false [] | [2] 1 true false [] | [0] 0 false false [] | [0] 1 false false [] | [0] 1 false false [] | [0] 1 false true []",
		SameStep: "[1] 1 false false [0] | [0] 1 true false [2] | [1] 1 false false [2] | [1] 1 false false [2] | [0] 1 false true [1] | [0] 1 false false [1]",
		Disabled: "[1] 1 false false [] | [2] 1 true false [] | [3] 1 true true [] | [3] 1 true true [] | [3] 1 true true [] | [3] 1 true true []",
	} {
		b := started(t, keys{
			"randomize": `{"n": "0"}`, "actions": `{"n": "n + action"}`, "observations": `["n"]`, "reward": `"1"`, "terminated": `"n >= 2"`, "max_steps": "3",
		}, 1, mode)
		var steps []string
		for _, action := range []float32{1, 1, 1, 0, 0, 0} {
			must(t, b.Step([]float32{action}))
			steps = append(steps, fmt.Sprint(b.Observations, b.Rewards[0], b.Terminated[0], b.Truncated[0], b.Final))
		}
		if got := strings.Join(steps, " | "); got != want {
			t.Errorf("%s:\n got %s\nwant %s", mode, got, want)
		}
	}
}

// The scene has contacts, water and a scheduled event, all of which a reset must put back.
func TestEpisodeDependsOnlyOnItsSeedAndActions(t *testing.T) {
	task, err := compile(keys{
		"scene": sceneOf(`{"bounds": {"min": [-0.3, 0, -0.3], "max": [0.3, 1, 0.3]}, "systems": {"fluid": {"h": 0.15}}, "entities": [
			{"pond": {"material": "water", "shape": "box[hx=0.3, hy=0.1, hz=0.3]", "at": [0, 0.1, 0]}, "ball": {"mass": 20, "at": [0, 0.4, 0]}}],
			"events": [{"type": "set_gravity", "tick": 2, "g": [1, -9, 0]}]}`),
		"randomize":    `{"body('ball').pos": "uniform([-0.1, 0.14, -0.1], [0.1, 0.3, 0.1])"}`,
		"observations": `["body('ball').pos", "body('ball').vel", "normal(0, 1)"]`, "terminated": `"uniform(0, 1) < 0.2"`, "max_steps": "4",
	})
	must(t, err)
	rapid.Check(t, func(t *rapid.T) {
		seed, count := rapid.Uint64().Draw(t, "seed"), rapid.IntRange(2, 12).Draw(t, "count")
		slot, rng := rapid.IntRange(0, count-1).Draw(t, "slot"), num.NewRNG(seed)
		alone, crowd, seeds := NewBatch(task, 0, 1, Disabled, nil), NewBatch(task, 0, count, SameStep, pool), make([]*uint64, count)
		seeds[slot] = &seed
		must(t, alone.Reset([]*uint64{&seed}, nil))
		must(t, crowd.Reset(seeds, nil))
		for range 6 {
			actions := make([]float32, count)
			for i := range actions {
				actions[i] = float32(rng.Uniform(-1, 1))
			}
			must(t, alone.Step(actions[slot:slot+1]))
			must(t, crowd.Step(actions))
			if alone.Terminated[0] || alone.Truncated[0] {
				alone.slots[0].world = task.template.Clone() // one that has never been used
				must(t, alone.Reset(nil, nil))
			}
			if got := crowd.Observations[7*slot:][:7]; !slices.Equal(got, alone.Observations) {
				t.Fatalf("in the batch %v, alone %v", got, alone.Observations)
			}
		}
	})
}

func TestSeedsAndEpisodesDiffer(t *testing.T) {
	b := started(t, keys{"randomize": `{"u": "uniform(0, 1)"}`, "observations": `["u", "uniform(0, 1)"]`, "max_steps": "1"}, 50, SameStep)
	var draws []float32
	for range 10 {
		draws = append(draws, b.Observations...)
		must(t, b.Step(make([]float32, 50)))
	}
	if slices.Sort(draws); len(slices.Compact(draws)) != 1000 {
		t.Error("some draws repeat")
	}
}

func TestLawsDrawOtherNumbersInEachEpisode(t *testing.T) {
	b := started(t, keys{"max_steps": "1", "scene": sceneOf(`{"gravity": [0, 0, 0], "entities": [{"ball": {"mass": 2}}],
		"laws": [{"kind": "force", "on": "bodies", "set": {"fx": "uniform(-1, 1)"}}]}`)}, 2, NextStep)
	var speeds []float32
	for step := range 4 {
		if must(t, b.Step(make([]float32, 2))); step%2 == 0 {
			speeds = append(speeds, b.Observations...)
		}
	}
	if slices.Sort(speeds); len(slices.Compact(speeds)) != 4 {
		t.Errorf("two episodes of two slots gave %v", speeds)
	}
}

func TestWrongTaskIsRefusedByName(t *testing.T) {
	for _, c := range [][3]string{
		{"observations", `["body('bal').pos"]`, `observations[0] is "body('bal').pos": at column 1: body: there is no body "bal"; the nearest is "ball", of ball, post`},
		{"observations", `["body('ball').speed"]`, "angvel"}, {"observations", `["heat_source('ball').pos"]`, "nor any other"},
		{"observations", `["temperature(body('ball').pos)"]`, "fixed point"}, {"observations", `[]`, "from 1 to 4096"},
		{"reward", `"body('ball').pos"`, "one number, and gives a vector of 3"}, {"terminated", `"1"`, "a condition"},
		{"markers", `["1"]`, "vector of 3"}, {"actions", `{"time": "1"}`, "cannot be set"}, {"actions", `{"2 * action": "1"}`, "cannot be set"},
		{"actions", `{"body('ball').vel": "action"}`, "a vector of 3, and gives a number"}, {"actions", `{"x": {}}`, "actions.x is {}"},
		{"randomize", `{"gravty": "[0, 0, 0]"}`, `sets "gravty"`}, {"reward", `"body('ball').force.x"`, "only within actions"},
		{"scene", sceneOf(`{"entities": {"ball": {}}}`), "must be a list"}, {"actions", `{"body('b').vel": "0"}`, `actions has a key that is "body('b').vel"`},
		{"randomize", `{"x": "x + 1"}`, `no name "x"`}, {"action_high", `[-2]`, "at least"}, {"action_high", `[1, 1]`, "as many"},
		{"scene", `"{"`, "scene: line 1"}, {"scene", sceneOf(`{"events": [{"type": "remove_body", "index": 0}]}`), "remove_body failed"},
		{"scene", sceneOf(`{"dt": 100, "entities": [{"ball": {}}]}`), "substeps"},
	} {
		if _, err := compile(keys{c[0]: c[1]}); !strings.Contains(fmt.Sprint(err), c[2]) {
			t.Errorf("%s %s: got %v, want %s", c[0], c[1], err, c[2])
		}
	}
}

func TestBadActionChangesNothing(t *testing.T) {
	b := started(t, nil, 2, NextStep)
	for _, action := range []float32{1.5, float32(math.NaN())} {
		if err := b.Step([]float32{1, action}); !strings.Contains(fmt.Sprint(err), fmt.Sprintf("actions[1][0] is %v; it must be from -1 to 1", action)) {
			t.Errorf("got %v", err)
		}
	}
	must(t, b.Step([]float32{0, 0}))
	expect(t, b.Observations, 0, 0)
}

func TestFailedEpisodeIsNamedAndAResetRevivesIt(t *testing.T) {
	for _, c := range [][3]string{
		{"reward", `"sqrt(action)"`, "reward gave NaN"}, {"observations", `["1 / (1 + action)"]`, "observations[0] gave +Inf"},
		{"actions", `{"body('ball').mass": "action"}`, `body("ball").mass would be [-1]`},
		{"actions", `{"body('post').vel.x": "1 - action"}`, "static"}, {"terminated", `"sqrt(action) > 2"`, "terminated compared"},
	} {
		b := started(t, keys{c[0]: c[1]}, 2, SameStep)
		if err := fmt.Sprint(b.Step([]float32{1, -1})); !strings.Contains(err, "slot 1, at step 1") || !strings.Contains(err, c[2]) {
			t.Errorf("got %v, want %s", err, c[2])
		}
		if b.Step([]float32{1, 1}) == nil {
			t.Error("it went on with no reset")
		}
		must(t, b.Reset(nil, nil))
		must(t, b.Step([]float32{1, 1}))
	}
}
