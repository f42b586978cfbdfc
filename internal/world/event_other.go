package world

import (
	"fmt"
	"slices"

	"worldsim/internal/num"
	"worldsim/internal/sim/heat"
	"worldsim/internal/sim/nbody"
)

type heatSource struct {
	eventHeader
	creation
	Pos           num.Vec3 `json:"pos" required:"true" limit:"1e30" doc:"m"`
	Radius        float64  `json:"radius" required:"true" range:"[0.01, 50]" clamp:"true" doc:"m"`
	PowerWatts    float64  `json:"power_watts" required:"true" limit:"1e15" doc:"Negative cools"`
	DurationTicks uint64   `json:"duration_ticks" default:"0" lenient:"true" limit:"9e15" doc:"0 lasts for ever"`
}

func (*heatSource) wakes() systems { return usesHeat }

func (e *heatSource) apply(w *World, id uint64) error {
	switch {
	case !w.config.Systems.Heat.Enabled:
		return disabled("heat")
	case len(w.heat.Sources) >= MaxHeatSources:
		return fmt.Errorf("the world is full at %d heat sources", MaxHeatSources)
	case !w.config.Bounds.Contains(e.Pos):
		w.warnf("%s: pos %v is outside the bounds, so the nearest cells take its power", e.Type, e.Pos)
	}
	w.heat.Sources = append(w.heat.Sources, heat.Source{ID: id, Pos: e.Pos, Radius: e.Radius, Power: e.PowerWatts, TTL: e.DurationTicks})
	return nil
}

type setTemperature struct {
	eventHeader
	region
	Kelvin float64 `json:"kelvin" required:"true" range:"[0, 1e6]"`
}

func (*setTemperature) wakes() systems { return usesHeat }

func (e *setTemperature) apply(w *World, _ uint64) error {
	if !w.config.Systems.Heat.Enabled {
		return disabled("heat")
	}
	if w.heat.Set(e.Box, e.Kelvin) == 0 {
		w.warnf("%s: nothing changed, because no cell has its centre in the box; a cell is %v m", e.Type, w.heat.CellSize())
	}
	return nil
}

type spawnNBody struct {
	eventHeader
	creation
	Pos  num.Vec3 `json:"pos" required:"true" limit:"1e30" doc:"m"`
	Mass float64  `json:"mass" required:"true" range:"(0, 1e60]" doc:"kg"`
	Vel  num.Vec3 `json:"vel" default:"[0,0,0]" lenient:"true" limit:"1e12" doc:"m/s"`
}

func (e *spawnNBody) apply(w *World, id uint64) error {
	switch {
	case !w.config.Systems.NBody.Enabled:
		return disabled("nbody")
	case len(w.nbody.Masses) >= MaxPointMasses:
		return fmt.Errorf("the world is full at %d point masses", MaxPointMasses)
	}
	w.nbody.Masses = append(w.nbody.Masses, nbody.Mass{ID: id, Pos: e.Pos, Vel: e.Vel, Mass: e.Mass})
	return nil
}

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
	if w.tier, w.Pacing.Locked = e.Quality, e.Lock; e.Lock {
		w.config.Quality = e.Quality
	}
	return nil
}

// SetTier changes the tier now, ahead of the queue, and logs the change.
func (w *World) SetTier(tier Tier, lock bool) {
	w.execute(Command{Event: &setQuality{header("set_quality"), tier, lock}})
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
	if i := w.bodyIndex(id); i >= 0 {
		w.removeBody(i)
	} else if i := w.jointIndex(id); i >= 0 {
		w.rigid.Drive(i)
		w.rigid.Joints = slices.Delete(w.rigid.Joints, i, i+1)
	} else if i := w.massIndex(id); i >= 0 {
		w.nbody.Remove(i)
	} else if i := w.sourceIndex(id); i >= 0 {
		w.heat.Sources = slices.Delete(w.heat.Sources, i, i+1)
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
