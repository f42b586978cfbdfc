package bench

import (
	"testing"

	"worldsim/internal/format/input"
	"worldsim/internal/num"
	"worldsim/internal/sim/expr"
	"worldsim/internal/task"
)

// BenchmarkPushedBalls is the server's share of what training.py measures.
func BenchmarkPushedBalls(b *testing.B) {
	const count = 1024
	eachPath(b, paths[1:], func(b *testing.B, run *num.Runner) {
		compiled, err := task.Compile(&input.Reader{}, task.Definition{
			Scene:     `{"entities": [{"ball": {"radius": 0.1, "mass": 1, "at": [0, 0.1, 0]}}]}`,
			ActionLow: []float64{-1, -1}, ActionHigh: []float64{1, 1},
			Actions:      expr.Assignments{{Key: "body('ball').force.xz", Value: "5 * action"}},
			Observations: []string{"body('ball').pos.xz", "body('ball').vel.xz"},
			Reward:       "-length(body('ball').pos.xz)", Terminated: "false", MaxSteps: 300, TicksPerStep: 1,
		}, run.Pool)
		check(b, err)
		batch, rng, actions := task.NewBatch(compiled, 0, count, task.NextStep, run.Pool), num.NewRNG(1), make([]float32, 64*2*count)
		for i := range actions {
			actions[i] = float32(rng.Uniform(-1, 1))
		}
		check(b, batch.Reset(nil, nil))
		for step := 0; b.Loop(); step++ {
			check(b, batch.Step(actions[step%64*2*count:][:2*count]))
		}
		millionsPerSecond(b, count, "steps")
	})
}
