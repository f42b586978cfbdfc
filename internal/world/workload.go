package world

import (
	"worldsim/internal/format/input"
	"worldsim/internal/num"
	"worldsim/internal/sim/heat"
	"worldsim/internal/sim/rigid"
)

// systems is a set of the systems.
type systems uint8

const (
	usesRigid systems = 1 << iota
	usesFluid
	usesHeat
	usesMasses
	usesEntities
	usesGrid
)

// waker is an event that may give work to systems that had none.
type waker interface{ wakes() systems }

func (w *World) hasMovers() bool {
	for i := range w.rigid.Bodies {
		if w.rigid.Bodies[i].Motion != rigid.Static {
			return true
		}
	}
	return false
}

func (w *World) inUse() (used systems) {
	if w.hasMovers() {
		used |= usesRigid
	}
	if len(w.fluid.Particles)+len(w.fluid.Ports) > 0 {
		used |= usesFluid
	}
	if w.hasHeat() {
		used |= usesHeat
	}
	return used
}

// wokenBy returns the systems that the next tick's events add to, if these join the queue.
func (w *World) wokenBy(joining Events) (used systems) {
	note := func(event Event) {
		if e, ok := event.(waker); ok && or(event.header().Tick, 0) <= w.tick {
			used |= e.wakes()
		}
	}
	for _, c := range w.queue.due(w.tick) {
		note(c.Event)
	}
	for _, event := range joining {
		note(event)
	}
	return used
}

// Grows reports whether the next tick adds bodies, water, heat, a galaxy, entities or a grid, if these events join the queue.
func (w *World) Grows(joining Events) bool { return w.wokenBy(joining) != 0 }

// CheckTick returns why the next tick cannot be taken if these events join the queue, or nil.
// A system that holds nothing needs no substeps, so a world of point masses may have any dt.
func (w *World) CheckTick(joining Events) error {
	if err := w.haltError(); err != nil {
		return err
	}
	return w.checkSystems(w.inUse() | w.wokenBy(joining))
}

func (w *World) checkSystems(used systems) error {
	dt, c := w.config.DT, &w.config.Systems
	medium := heat.Matter{Alpha: c.Heat.Alpha}
	if used&usesFluid != 0 && c.Fluid.Enabled {
		if medium.Density = c.Fluid.Rho0; c.Fluid.Frozen {
			used &^= usesRigid | usesFluid
		}
	}
	if used&usesRigid != 0 {
		if err := checkSubsteps("rigid", dt, num.Steps(dt, rigid.LongestStep)*c.Rigid.Substeps); err != nil {
			return err
		}
	}
	if used&usesFluid != 0 && c.Fluid.Enabled {
		water := w.FluidSettings()
		if err := checkSubsteps("fluid", dt, num.Steps(dt, water.RestingSubstep())); err != nil {
			return err
		}
	}
	if used&usesHeat != 0 && c.Heat.Enabled {
		return checkSubsteps("heat", dt, w.heat.Substeps(dt, medium.Diffusivity()))
	}
	return nil
}

func checkSubsteps(system string, dt float64, needed int) error {
	if needed <= MaxSubsteps {
		return nil
	}
	return input.Errorf(LimitExceeded, "a tick of dt = %g s would need at least %d substeps of the %s system, and the limit is %d; it needs a world with a dt under %.3g",
		dt, needed, system, MaxSubsteps, 0.95*dt*MaxSubsteps/float64(needed))
}
