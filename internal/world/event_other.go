package world

import (
	"fmt"
	"slices"

	"worldsim/internal/num"
)

type setGravity struct {
	eventHeader
	G num.Vec3 `json:"g" required:"true" limit:"1e6" doc:"m/s²"`
}

func (e *setGravity) apply(w *World, _ uint64) error {
	w.config.Gravity = e.G
	w.rigid.WakeAll()
	return nil
}

type setQuality struct {
	eventHeader
	Quality Tier `json:"quality" required:"true"`
	Lock    bool `json:"lock" default:"true" doc:"Write the tier to the config, and keep the controller from changing it"`
}

func (e *setQuality) apply(w *World, _ uint64) error {
	w.resample(e.Quality)
	if w.tier, w.Pacing.Locked = e.Quality, e.Lock; e.Lock {
		w.config.Quality = e.Quality
	}
	return nil
}

// SetTier changes the tier now, ahead of the queue, and logs the change.
func (w *World) SetTier(tier Tier, lock bool) {
	event := &setQuality{header("set_quality"), tier, lock}
	w.record(Input{Events: Events{event}, Then: jumpedQueue})
	w.execute(Command{Event: event})
}

// removal is embedded by events that may set a name free.
type removal struct{ eventHeader }

func (*removal) removes() {}

type remove struct {
	removal
	Target Target `json:"target" required:"true"`
}

type indexRemoval struct {
	removal
	Index uint64 `json:"index" required:"true"`
}

type (
	removeBody       struct{ indexRemoval }
	removeNBody      struct{ indexRemoval }
	removeHeatSource struct{ indexRemoval }
)

func (e *remove) apply(w *World, _ uint64) error {
	id, err := w.id(&e.Target)
	if err != nil {
		return err
	}
	if i := w.bodyIndex(id); i >= 0 && w.rigid.Bodies[i].Robot != 0 {
		return fmt.Errorf("the body with id %d is a link; remove its robot, which has id %d", id, w.rigid.Robots[w.rigid.Bodies[i].Robot-1].ID)
	} else if i >= 0 {
		w.removeBody(i)
	} else if i := w.robotIndex(id); i >= 0 {
		w.removeRobot(i)
	} else if i := w.jointIndex(id); i >= 0 {
		w.rigid.Drive(i)
		w.rigid.Joints = slices.Delete(w.rigid.Joints, i, i+1)
	} else if i := w.massIndex(id); i >= 0 {
		w.nbody.Remove(i)
	} else if i := w.sourceIndex(id); i >= 0 {
		w.heat.Sources = slices.Delete(w.heat.Sources, i, i+1)
	} else if i := w.portIndex(id); i >= 0 {
		w.fluid.Ports = slices.Delete(w.fluid.Ports, i, i+1)
	} else if i := w.lawIndex(id); i >= 0 {
		w.laws = slices.Delete(w.laws, i, i+1)
	} else {
		return fmt.Errorf("nothing has id %d", id)
	}
	w.names.release(id)
	return nil
}

func (e *removeBody) apply(w *World, _ uint64) error {
	return (&remove{Target: Target{Body: &e.Index}}).apply(w, 0)
}

func (e *removeNBody) apply(w *World, _ uint64) error {
	if err := checkIndex("point mass", e.Index, len(w.nbody.Masses)); err != nil {
		return err
	}
	return (&remove{Target: Target{ID: &w.nbody.Masses[e.Index].ID}}).apply(w, 0)
}

func (e *removeHeatSource) apply(w *World, _ uint64) error {
	if err := checkIndex("heat source", e.Index, len(w.heat.Sources)); err != nil {
		return err
	}
	return (&remove{Target: Target{ID: &w.heat.Sources[e.Index].ID}}).apply(w, 0)
}
