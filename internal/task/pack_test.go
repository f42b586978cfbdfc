package task

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"worldsim/internal/num"
)

// eventful has contacts, a variable, a random law, an event that fails with a warning, and a cooler that warns once an episode.
func eventful(t *testing.T) *Task {
	task, err := compile(keys{
		"scene": sceneOf(`{"systems": {"heat": {"res": [4, 4, 4]}}, "entities": [{"ball": {"mass": 2, "at": [0, 0.1, 0]}}],
			"laws": [{"kind": "force", "on": "bodies", "set": {"fx": "uniform(-1, 1)"}}],
			"events": [{"type": "remove_body", "tick": 2, "index": 9}, {"type": "heat_source", "pos": [0, 2, 0], "radius": 1, "power_watts": -1e14}]}`),
		"randomize":    `{"body('ball').pos.y": "uniform(0.1, 0.2)", "sum": "0"}`,
		"actions":      `{"body('ball').force.x": "4 * action", "sum": "sum + action"}`,
		"observations": `["body('ball').pos", "body('ball').vel", "sum", "normal(0, 1)"]`,
		"reward":       `"sqrt(action + 0.9)"`, "terminated": `"uniform(0, 1) < 0.15"`, "max_steps": "5",
	})
	must(t, err)
	return task
}

func actionsFor(rng *num.RNG, count int) []float32 {
	actions := make([]float32, count)
	for i := range actions {
		actions[i] = float32(rng.Uniform(-0.9, 0.9))
	}
	return actions
}

func said(b *Batch) []string {
	warnings := b.TakeWarnings()
	return warnings.List()
}

func moved(t interface{ Fatal(...any) }, b *Batch) *Batch {
	data, err := b.Pack()
	must(t, err)
	arrived := NewBatch(b.Task, b.first, b.Len(), b.mode, nil)
	must(t, arrived.Unpack(data))
	return arrived
}

var modes = rapid.SampledFrom([]Autoreset{NextStep, SameStep, Disabled})

func TestPartsGiveTheRowsOfTheWhole(t *testing.T) {
	task := eventful(t)
	rapid.Check(t, func(t *rapid.T) {
		mode, count, rng := modes.Draw(t, "mode"), rapid.IntRange(2, 6).Draw(t, "count"), num.NewRNG(rapid.Uint64().Draw(t, "seed"))
		cut := rapid.IntRange(1, count-1).Draw(t, "cut")
		whole, a, b := NewBatch(task, 0, count, mode, pool), NewBatch(task, 0, cut, mode, pool), NewBatch(task, cut, count-cut, mode, pool)
		for _, batch := range []*Batch{whole, a, b} {
			must(t, batch.Reset(nil, nil))
		}
		for range 8 {
			actions := actionsFor(&rng, count)
			must(t, whole.Step(actions))
			must(t, a.Step(actions[:cut]))
			must(t, b.Step(actions[cut:]))
			joined := Results{slices.Concat(a.Observations, b.Observations), slices.Concat(a.Rewards, b.Rewards),
				slices.Concat(a.Terminated, b.Terminated), slices.Concat(a.Truncated, b.Truncated), slices.Concat(a.Final, b.Final)}
			if got, want := fmt.Sprint(joined, slices.Concat(said(a), said(b))), fmt.Sprint(whole.Results, said(whole)); got != want {
				t.Fatalf("the parts gave %s\nand the whole %s", got, want)
			}
		}
	})
}

func TestPartNamesSlotsAsTheWholeDoes(t *testing.T) {
	task := eventful(t)
	part := NewBatch(task, 5, 2, NextStep, pool)
	unbegun := part.Step([]float32{0, 0})
	must(t, part.Reset(nil, nil))
	for _, c := range [][2]any{
		{unbegun, "slot 5 has no episode"}, {part.Step([]float32{0, 2}), "actions[6][0] is 2"}, {part.Step([]float32{0, -1}), "slot 6, at step 1 of episode 0 of seed 6"},
		{task.CheckActions([]float32{0, 2, 0}, func(slot int) bool { return slot < 2 }), "actions[1][0] is 2"},
		{task.CheckActions([]float32{0, 0, 2}, func(slot int) bool { return slot != 1 }), "slot 1 has no episode"},
		{task.CheckActions([]float32{0, 1}, func(int) bool { return true }), "<nil>"},
	} {
		if !strings.Contains(fmt.Sprint(c[0]), c[1].(string)) {
			t.Errorf("got %v, want %s", c[0], c[1])
		}
	}
}

func TestPackedBatchGoesOnAsIfItHadStayed(t *testing.T) {
	task := eventful(t)
	rapid.Check(t, func(t *rapid.T) {
		const count = 3
		mode, rng := modes.Draw(t, "mode"), num.NewRNG(rapid.Uint64().Draw(t, "seed"))
		stayed, mover := NewBatch(task, 4, count, mode, pool), NewBatch(task, 4, count, mode, pool)
		for turn := range 14 {
			actions := actionsFor(&rng, count)
			do := func(b *Batch) error { return b.Step(actions) }
			switch turn {
			case 0, 10: // the others have no episode
				do = func(b *Batch) error { return b.Reset(nil, []bool{false, true, false}) }
			case 2, 12:
				do = func(b *Batch) error { return b.Reset(nil, nil) }
			case 9:
				actions[2] = -1 // its reward is NaN
			}
			ours, theirs := do(mover), do(stayed)
			if rapid.Bool().Draw(t, "moves") {
				mover = moved(t, mover)
			}
			look := func(b *Batch) string { w, _ := b.Look(turn % count); return w.Hash() }
			if got, want := fmt.Sprint(ours, mover.Results, said(mover), look(mover)), fmt.Sprint(theirs, stayed.Results, said(stayed), look(stayed)); got != want {
				t.Fatalf("turn %d gave %s\nwant %s", turn, got, want)
			}
		}
	})
}

func TestBatchWithAHaltedWorldCanMove(t *testing.T) {
	stayed := started(t, keys{"scene": sceneOf(`{"entities": [{"ball": {"mass": 2}}], "laws": [{"kind": "force", "on": "bodies", "set": {"fy": "sqrt(vx + 0.001)"}}]}`),
		"ticks_per_step": "3"}, 2, NextStep)
	failure := stayed.Step([]float32{1, -1})
	if w, _ := stayed.Look(1); !w.Halted() {
		t.Fatalf("it did not halt: %v", failure)
	}
	mover := moved(t, stayed)
	if err := mover.Step([]float32{1, 1}); !strings.Contains(fmt.Sprint(err), "no episode") {
		t.Errorf("got %v", err)
	}
	for _, b := range []*Batch{stayed, mover} {
		must(t, b.Reset(nil, nil))
		must(t, b.Step([]float32{1, 0.5}))
	}
	if !slices.Equal(mover.Observations, stayed.Observations) || mover.slots[1].episode != 2 {
		t.Errorf("got %v in episode %d, want %v", mover.Observations, mover.slots[1].episode, stayed.Observations)
	}
}

func TestUnpackRefusesAnotherBatch(t *testing.T) {
	b := started(t, nil, 2, NextStep)
	data, err := b.Pack()
	must(t, err)
	for _, c := range [][2]any{
		{NewBatch(b.Task, 1, 2, NextStep, nil).Unpack(data), "2 slots from 0"}, {NewBatch(b.Task, 0, 3, NextStep, nil).Unpack(data), "must have 3"},
		{NewBatch(b.Task, 0, 2, SameStep, nil).Unpack(data), "same_step"}, {NewBatch(eventful(t), 0, 2, NextStep, nil).Unpack(data), "another task"},
		{b.Unpack(data[:len(data)/2]), "not a packed batch"},
	} {
		if !strings.Contains(fmt.Sprint(c[0]), c[1].(string)) {
			t.Errorf("got %v, want %s", c[0], c[1])
		}
	}
}
