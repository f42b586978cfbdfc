package world

import (
	"fmt"

	"worldsim/internal/num"
	"worldsim/internal/sim/heat"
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
	if w.heat.Set(w.matter(), e.Box, e.Kelvin) == 0 {
		w.warnf("%s: nothing changed, because no cell has its centre in the box; a cell is %v m", e.Type, w.heat.CellSize())
	}
	return nil
}
