// Package render draws worlds with no graphics hardware. Solids are ray cast in their true shapes,
// with shadows, and water is a smoothed surface over them.
package render

import (
	"math"
	"slices"

	"worldsim/internal/num"
	"worldsim/internal/sim/collide"
	"worldsim/internal/sim/fluid"
	"worldsim/internal/sim/grid"
	"worldsim/internal/sim/nbody"
	"worldsim/internal/sim/rigid"
	"worldsim/internal/world"
)

// Scene is a copy of what is visible in a world, so that drawing it holds the world up no longer.
type Scene struct {
	// Markers are points to draw a ring around.
	Markers []num.Vec3

	bounds    num.Box
	container bool
	solids    []solid
	water     []num.Vec3
	pitch     float64 // m between particles
	masses    []nbody.Mass
	joints    [][4]num.Vec3
	ports     []fluid.Port
	trails    [][]num.Vec3
	heat      *heatSlice
	grid      *grid.System // of a world that has nothing else to show
}

type solid struct {
	collide.Placed
	colour num.Vec3
	fixed  bool
}

// Capture copies a world's present state.
func Capture(w *world.World) *Scene {
	config, water := w.Config(), w.FluidSettings()
	s := &Scene{
		bounds: config.Bounds, container: config.Container, pitch: water.Pitch(),
		masses: slices.Clone(w.PointMasses()), heat: captureHeat(w), joints: w.JointPaths(), ports: slices.Clone(w.Ports()),
	}
	for _, b := range w.Bodies() {
		s.solids = append(s.solids, solid{b.Placed(), w.ColourOf(&b), b.Motion == rigid.Static})
	}
	for _, p := range w.Particles() {
		s.water = append(s.water, p.Pos.Wide())
	}
	if len(s.solids)+len(s.water)+len(s.masses) == 0 {
		s.grid = w.Grid().Copy(nil)
	}
	return s
}

// hasFloor is false for a scene of point masses alone, which take no notice of the container.
func (s *Scene) hasFloor() bool {
	return s.container && (len(s.masses) == 0 || len(s.solids)+len(s.water) > 0)
}

// extent returns what the camera should frame.
func (s *Scene) extent() num.Box {
	box := num.Box{Min: num.Splat(math.Inf(1)), Max: num.Splat(math.Inf(-1))}
	if s.hasFloor() || s.heat != nil {
		box = s.bounds
	}
	include := func(p num.Vec3, radius float64) { box = box.Union(num.BoxAround(p, num.Splat(radius))) }
	if !s.container {
		moving := slices.ContainsFunc(s.solids, func(b solid) bool { return !b.fixed })
		for _, b := range s.solids {
			if !b.fixed {
				include(b.Pos, 3*b.Bound)
			} else if !moving || b.Bound < 10 { // a vast floor would make all else a speck
				box = box.Union(b.Bounds())
			}
		}
		for _, p := range s.water {
			include(p, s.pitch)
		}
	}
	if len(s.masses) > 0 {
		include(s.orbits())
	}
	if !box.HasVolume() {
		return s.bounds
	}
	return box
}

// orbits returns a ball about the centre of mass that holds every point mass. It changes little as they turn.
func (s *Scene) orbits() (centre num.Vec3, radius float64) {
	total := 0.0
	for _, m := range s.masses {
		centre, total = centre.AddScaled(m.Pos, m.Mass), total+m.Mass
	}
	centre = centre.Scale(1 / total)
	for _, m := range s.masses {
		radius = max(radius, m.Pos.Sub(centre).Len())
	}
	return centre, 0.85 * radius // the camera frames the corners of a box
}
