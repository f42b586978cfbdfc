package world

import (
	"fmt"

	"worldsim/internal/num"
	"worldsim/internal/sim/collide"
	"worldsim/internal/sim/fluid"
	"worldsim/internal/sim/rigid"
)

// wetted is the bodies as water meets them.
type wetted struct {
	solids []fluid.Solid
	placed []collide.Placed
}

func (w *World) wet() *wetted {
	if w.wetted == nil {
		w.wetted = &wetted{}
	}
	return w.wetted
}

func (w *World) placedBodies() []collide.Placed {
	w.wet().placed = num.Resize(w.wet().placed, len(w.rigid.Bodies))
	for i := range w.wetted.placed {
		w.wetted.placed[i] = w.rigid.Bodies[i].Solid()
	}
	return w.wetted.placed
}

// moveWithWater takes substeps short enough for both the water and the bodies, which exchange
// impulses in every one: water is too stiff to be felt only once a tick.
func (w *World) moveWithWater(duration float64, bodySubsteps int, budget *int) error {
	w.wet().solids = num.Resize(w.wet().solids, len(w.rigid.Bodies))
	for left := duration; left > 0; *budget-- {
		for i := range w.wetted.solids {
			w.describeSolid(i)
		}
		needed := num.Steps(left, min(w.fluid.LongestSubstep(w.wetted.solids), duration/float64(bodySubsteps)))
		if needed > *budget {
			return fmt.Errorf("fluid: the water, or a body in it, is so fast or so light that the tick needs over %d substeps", runawaySubsteps)
		}
		dt := left / float64(needed)
		if err := w.fluid.Substep(&w.run, dt); err != nil {
			return err
		}
		if w.run.Abandoned() {
			return errAbandoned
		}
		for i := range w.wetted.solids {
			if s := &w.wetted.solids[i]; s.Wet {
				w.rigid.Push(i, s.Impulse, s.AngularImpulse)
			}
		}
		if bodySubsteps > 0 {
			w.rigid.Substep(dt)
		}
		left -= dt
	}
	return nil
}

func (w *World) describeSolid(i int) {
	b := &w.rigid.Bodies[i]
	w.wetted.solids[i] = fluid.Solid{Placed: b.Solid()}
	if b.Ghost {
		return
	}
	w.wetted.solids[i].Vel, w.wetted.solids[i].Spin = w.rigid.Velocity(i)
	if b.Motion == rigid.Dynamic {
		w.wetted.solids[i].Mass = w.rigid.MassFelt(b)
	}
}
