package validate

import (
	"testing"

	"worldsim/internal/num"
)

func TestQuickProblemsPass(t *testing.T) {
	pool := num.NewPool(2, true)
	defer pool.Close()
	for _, problem := range Problems(false) {
		t.Run(problem.Name, func(t *testing.T) {
			checks := problem.Run(pool, nil).Checks
			if len(checks) == 0 {
				t.Error("nothing was checked")
			}
			for _, c := range checks {
				if !c.Passed {
					t.Errorf("%s: %g %s, tolerance %g", c.Measure, c.Error, c.Unit, c.Tolerance)
				}
			}
		})
	}
}

func TestSceneThatCannotRunIsAFailure(t *testing.T) {
	checks := Problem{"broken", false, func(t *trial) { t.world(`{}`, `{"type": "remove_body", "index": 0}`) }}.Run(nil, nil).Checks
	if len(checks) != 1 || checks[0].Passed {
		t.Errorf("got %+v", checks)
	}
}
