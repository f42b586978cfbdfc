package world

import (
	"errors"
	"fmt"

	"worldsim/internal/format/input"
	"worldsim/internal/num"
	"worldsim/internal/sim/fluid"
	"worldsim/internal/sim/rigid"
)

// Tick applies the commands that are due and advances the world by dt. A tick that CheckTick
// refuses changes nothing. Any other failure halts the world.
func (w *World) Tick() error {
	if err := w.CheckTick(nil); err != nil {
		return err
	}
	if err := w.Flush(); err != nil {
		return err
	}
	return w.advance()
}

func (w *World) advance() (err error) {
	defer w.haltOn(&err)
	if w.config.Systems.NBody.Enabled {
		if err := w.nbody.Step(&w.run, w.config.DT, w.config.Systems.NBody.settings()); err != nil {
			return err
		}
	}
	if err := w.moveMatter(); err != nil {
		return err
	}
	if err := w.moveHeat(); err != nil {
		return err
	}
	if w.run.Abandoned() {
		return errAbandoned
	}
	w.rigid.AgeForces()
	w.tick++
	w.time += w.config.DT
	return nil
}

var errAbandoned = errors.New("the tick was abandoned")

// haltOn is deferred. It turns a failure or a panic into a halt of this world alone.
func (w *World) haltOn(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("internal error: %v", cause)
	}
	if *err != nil && w.halted == "" {
		w.halted = fmt.Sprintf("tick %d: %v", w.tick, *err)
		w.RecordErrors(w.halted)
		*err = w.haltError()
	}
}

func (w *World) haltError() error {
	if w.halted == "" {
		return nil
	}
	return input.Errorf(Halted, "the world halted at %s. Restore a snapshot to revive it", w.halted)
}

func (w *World) hasWater() bool { return w.config.Systems.Fluid.Enabled && len(w.fluid.Particles) > 0 }

// moveMatter advances bodies and water together.
func (w *World) moveMatter() error {
	hasWater, settings := w.hasWater(), w.rigidSettings()
	if settings.Tracked = hasWater; hasWater {
		water := w.FluidSettings()
		w.fluid.Begin(&w.run, &water)
	}
	steps, budget := 1, runawaySubsteps
	if w.inUse()&usesRigid != 0 {
		steps = num.Steps(w.config.DT, rigid.LongestStep)
	}
	duration := w.config.DT / float64(steps)
	for range steps {
		substeps, err := w.rigid.Begin(&w.run, &settings, duration)
		switch {
		case err != nil:
		case hasWater:
			err = w.moveWithWater(duration, substeps, &budget)
		default:
			for i := 0; i < substeps && !w.run.Abandoned(); i++ {
				w.rigid.Substep(duration / float64(substeps))
			}
		}
		if err == nil {
			err = w.rigid.End()
		}
		if err != nil {
			return err
		}
	}
	if hasWater {
		w.fluid.End(&w.run)
	}
	return nil
}

// moveWithWater takes substeps short enough for both the water and the bodies, which exchange
// impulses in every one: water is too stiff to be felt only once a tick.
func (w *World) moveWithWater(duration float64, bodySubsteps int, budget *int) error {
	w.solids = num.Resize(w.solids, len(w.rigid.Bodies))
	for left := duration; left > 0; *budget-- {
		for i := range w.solids {
			w.describeSolid(i)
		}
		needed := num.Steps(left, min(w.fluid.LongestSubstep(w.solids), duration/float64(bodySubsteps)))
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
		for i := range w.solids {
			if s := &w.solids[i]; s.Wet {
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
	w.solids[i] = fluid.Solid{Placed: b.Placed()}
	w.solids[i].Vel, w.solids[i].Spin = w.rigid.Velocity(i)
	if b.Motion == rigid.Dynamic {
		w.solids[i].Mass = b.Mass
	}
}

func (w *World) moveHeat() error {
	c := &w.config.Systems.Heat
	if !c.Enabled || !w.heat.Active() {
		return nil
	}
	for i := range w.heat.Sources {
		if source := &w.heat.Sources[i]; source.TTL == 1 {
			w.names.release(source.ID)
		}
	}
	frozeOut, err := w.heat.RunSources(w.config.DT, c.VolumetricCapacity)
	if err != nil {
		return err
	}
	if frozeOut && !w.frozeOut {
		w.frozeOut = true
		w.warnf("a cooler brought cells to 0 K, and takes no more heat from them")
	}
	if water := w.FluidSettings(); w.hasWater() {
		if err := w.heat.Carry(&w.fluid, len(w.fluid.Particles), water.Pitch(), w.config.DT, runawaySubsteps); err != nil {
			return err
		}
	}
	w.heat.Conduct(&w.run, w.config.DT, c.Alpha)
	return nil
}
