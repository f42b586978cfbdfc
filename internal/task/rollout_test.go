package task

import (
	"testing"

	"worldsim/internal/world"
)

func TestAbandoningAWorldEndsItsRollout(t *testing.T) {
	w, plan := world.New(world.DefaultConfig(), nil), Plan{Ticks: 1000, Until: "false"}
	w.Abandon()
	if out, err := plan.Roll(w, nil); err != nil || out.Ticks != 0 || out.Failed == "" {
		t.Errorf("it gave %+v, %v", out, err)
	}
}
