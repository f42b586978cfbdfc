package world

import (
	"cmp"
	"errors"
	"fmt"

	"worldsim/internal/format/input"
	"worldsim/internal/num"
	"worldsim/internal/sim/heat"
	"worldsim/internal/sim/law"
	"worldsim/internal/sim/rigid"
)

// Tick applies the commands that are due and advances the world by dt. A tick that CheckTick
// refuses changes nothing, and one that a frozen flow is too fast for only applies the commands.
// Any other failure halts the world.
func (w *World) Tick() error {
	if err := w.CheckTick(nil); err != nil {
		return err
	}
	err := w.flush()
	if err == nil {
		err = cmp.Or(w.advance())
	}
	if err != nil {
		w.record(Input{Then: tickFailed})
	}
	return err
}

func (w *World) advance() (refusal, err error) {
	defer w.haltOn(&err)
	if w.hasRules() {
		if w.isFrozen() { // so that a refusal comes before any law has run
			if _, refusal := w.beginHeat(); refusal != nil {
				w.takeOutputs()
				return refusal, nil
			}
		}
		if err := w.update(nil); err != nil {
			return nil, err
		}
	}
	heating, refusal := w.beginHeat()
	if refusal != nil && len(w.laws) > 0 {
		return nil, refusal
	}
	if refusal != nil {
		return refusal, nil
	}
	return nil, w.moveAll(heating)
}

func (w *World) moveAll(heating *heat.Tick) error {
	dt := w.config.DT // a law may fire an event that changes it
	if w.config.Systems.NBody.Enabled {
		if err := w.moveMasses(); err != nil {
			return w.blameForces(err, law.NBody)
		}
	}
	if w.grid != nil {
		if err := w.stepGrid(); err != nil {
			return err
		}
	}
	if w.board != nil {
		w.board.BeforeTick(w.plant(w.board.Parts))
	}
	inflow, err := w.moveMatter()
	if err == nil && heating != nil {
		heating.Inflow = inflow
		err = w.moveHeat(heating)
	}
	if w.rigid.AgeForces(); err == nil && w.hasRules() && !w.run.Abandoned() {
		err = w.conclude()
	}
	if err != nil {
		return err
	}
	if w.run.Abandoned() {
		return errAbandoned
	}
	if w.board != nil {
		w.board.AfterTick(w.plant(w.board.Parts), w.boardTick())
	}
	w.tick++
	w.time += dt
	if p := &w.Pacing; p.Until != 0 && w.tick >= p.Until {
		p.Paused, p.Until = true, 0
	}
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

// AsUndone rewords the error of a halt for a caller that throws this world away, and keeps the one from before.
func (w *World) AsUndone(err error) error {
	if err == nil || w.halted == "" {
		return err
	}
	return input.Errorf(TickFailed, "%s. Nothing was changed", w.halted)
}

func (w *World) hasWater() bool { return w.config.Systems.Fluid.Enabled && len(w.fluid.Particles) > 0 }

// isFrozen reports whether matter stays put. Without water, bodies move whatever the config says.
func (w *World) isFrozen() bool {
	c := &w.config.Systems.Fluid
	return c.Frozen && c.Enabled && len(w.fluid.Particles)+len(w.fluid.Ports) > 0
}

// moveMatter advances bodies and water together. It returns the volume that the emitters gave,
// less what the drains took, m³.
func (w *World) moveMatter() (inflow float64, err error) {
	if w.isFrozen() {
		return 0, nil
	}
	steps, budget, pumping := 1, runawaySubsteps, w.config.Systems.Fluid.Enabled && len(w.fluid.Ports) > 0
	if pumping || w.hasMovers() {
		steps = num.Steps(w.config.DT, rigid.LongestStep)
	}
	if w.vehicles != nil {
		longest, err := w.vehicles.LongestStep(w.rigid.Bodies)
		if err != nil {
			return 0, err
		}
		steps = num.Steps(w.config.DT, longest)
	}
	duration := w.config.DT / float64(steps)
	for i := 0; i < steps && err == nil; i++ {
		if pumping {
			inflow += w.pump(duration)
		}
		forces := len(w.rigid.Forces)
		if w.hasRules() {
			err = w.pushMatter(i, duration)
		}
		if err == nil && w.vehicles != nil {
			w.vehicles.Drive(&w.rigid, (*road)(w), w.config.Gravity, duration)
		}
		if err == nil {
			err = w.blameForces(w.stepMatter(duration, &budget), law.Bodies, law.Fluid)
		}
		if err == nil && w.vehicles != nil {
			w.vehicles.Judge(w.rigid.Bodies, duration)
		}
		w.rigid.Forces = w.rigid.Forces[:forces]
	}
	return inflow, err
}

func (w *World) stepMatter(duration float64, budget *int) error {
	settings := w.rigidSettings()
	settings.Tracked = w.hasWater()
	substeps, err := w.rigid.Begin(&w.run, &settings, duration)
	if err != nil {
		return err
	}
	if settings.Tracked {
		water := w.FluidSettings()
		if w.hasLaw(law.Force, law.Fluid) {
			water.Pulls = w.court.pulls
		}
		w.fluid.Begin(&w.run, &water)
		if err := w.moveWithWater(duration, substeps, budget); err != nil {
			return err
		}
		w.fluid.End(&w.run)
		return w.rigid.End()
	}
	for i := 0; i < substeps && !w.run.Abandoned(); i++ {
		w.rigid.Substep(duration / float64(substeps))
	}
	return w.rigid.End()
}
