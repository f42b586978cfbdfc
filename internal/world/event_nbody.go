package world

import (
	"fmt"

	"worldsim/internal/format/input"
	"worldsim/internal/num"
	"worldsim/internal/sim/nbody"
)

type spawnNBody struct {
	eventHeader
	creation
	Pos  num.Vec3 `json:"pos" required:"true" limit:"1e30" doc:"m"`
	Mass float64  `json:"mass" required:"true" range:"(0, 1e60]" doc:"kg"`
	Vel  num.Vec3 `json:"vel" default:"[0,0,0]" lenient:"true" limit:"1e12" doc:"m/s"`
}

func (w *World) roomForMasses(n int) error {
	switch {
	case !w.config.Systems.NBody.Enabled:
		return disabled("nbody")
	case len(w.nbody.Masses)+n > MaxPointMasses:
		return fmt.Errorf("the world has %d point masses, and %d more would pass the limit of %d", len(w.nbody.Masses), n, MaxPointMasses)
	}
	return nil
}

func (e *spawnNBody) apply(w *World, id uint64) error {
	err := w.roomForMasses(1)
	if err == nil {
		w.nbody.Masses = append(w.nbody.Masses, nbody.Mass{ID: id, Pos: e.Pos, Vel: e.Vel, Mass: e.Mass})
	}
	return err
}

type spawnGalaxy struct {
	eventHeader
	creation
	Pos      num.Vec3 `json:"pos" required:"true" limit:"1e30"`
	Vel      num.Vec3 `json:"vel" default:"[0,0,0]" limit:"1e12"`
	Axis     num.Vec3 `json:"axis" default:"[0,1,0]" limit:"1e9" doc:"It turns anticlockwise about this"`
	Radius   float64  `json:"radius" required:"true" range:"[1e-9, 1e30]"`
	Stars    int      `json:"stars" required:"true" range:"[1, 999999]" doc:"They take the ids that follow the core's"`
	Mass     float64  `json:"mass" required:"true" range:"[1e-60, 1e60]" doc:"Of all the stars together"`
	CoreMass float64  `json:"core_mass" required:"true" range:"(0, 1e60]"`
}

// Validate wants a direction.
func (e *spawnGalaxy) Validate(r *input.Reader) error { return needsLength(r, "axis", e.Axis) }

func needsLength(r *input.Reader, key string, v num.Vec3) error {
	if v.Len() < 1e-9 {
		return r.Failf(key, "is %v; it must not be zero", v)
	}
	return nil
}

func (*spawnGalaxy) wakes() systems { return usesMasses }

func (e *spawnGalaxy) moreIDs() uint64 { return uint64(e.Stars) }

func (e *spawnGalaxy) apply(w *World, id uint64) error {
	err := w.roomForMasses(1 + e.Stars)
	if axis, _ := e.Axis.Direction(e.Axis); err == nil {
		disc := nbody.Disc{Pos: e.Pos, Vel: e.Vel, Axis: axis, Radius: e.Radius, Mass: e.Mass, CoreMass: e.CoreMass, Stars: e.Stars}
		w.nbody.AddDisc(&disc, id, w.config.Systems.NBody.settings(), &w.rng)
	}
	return err
}
