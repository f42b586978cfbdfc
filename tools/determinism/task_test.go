package determinism

import (
	"fmt"
	"testing"

	"github.com/zeebo/xxh3"

	"worldsim/internal/format/input"
	"worldsim/internal/num"
	"worldsim/internal/sim/expr"
	"worldsim/internal/task"
	"worldsim/internal/world"
)

// goldenTaskHashes digests the rewards of a task that uses every elementary function, by world.Numerics.
var goldenTaskHashes = map[int]string{1: "331df36dd09a968b"}

func TestGoldenTask(t *testing.T) {
	pool := num.NewPool(2, true)
	defer pool.Close()
	compiled, err := task.Compile(&input.Reader{}, task.Definition{
		Scene: `{"entities": [{"box": {"shape": "box[r=0.2]", "mass": 1}}]}`, ActionLow: []float64{0}, ActionHigh: []float64{0},
		Randomize:    expr.Assignments{{Key: "body('box').quat", Value: "normal([0, 0, 0, 0], 1)"}, {Key: "body('box').pos.y", Value: "0.4"}},
		Actions:      expr.Assignments{{Key: "body('box').force", Value: "rotate(body('box').quat, [uniform(0, 5), 0, 0])"}},
		Observations: []string{"time"}, Terminated: "false", MaxSteps: 30, TicksPerStep: 1,
		Reward: `let v = body('box').vel + normal(0, 1); let u = tanh(v);
			sum(exp(u) * log(abs(v)) + sin(v) * cos(1e9 * v) + tan(u) + asin(u) * acos(u) + atan2(v, u) + abs(v) ** u + v % 0.3)`,
	}, pool)
	if err != nil {
		t.Fatal(err)
	}
	batch, digest := task.NewBatch(compiled, 0, 16, task.SameStep, pool), xxh3.New()
	err = batch.Reset(nil, nil)
	for step := 0; step < 60 && err == nil; step++ {
		if err = batch.Step(make([]float32, 16)); err == nil {
			_, err = fmt.Fprintf(digest, "%x", batch.Rewards)
		}
	}
	if got := fmt.Sprintf("%016x", digest.Sum64()); err != nil || got != goldenTaskHashes[world.Numerics] {
		t.Errorf("hash %s, error %v; want %s", got, err, goldenTaskHashes[world.Numerics])
	}
}
