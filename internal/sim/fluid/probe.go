package fluid

import (
	"slices"

	"worldsim/internal/num"
)

// Reading is the water at a point. Away from water it is all zeros.
type Reading struct {
	Density  float64  // kg/m³: Σ m·W, so it falls off at a surface
	Pressure float64  // Pa, gauge: the kernel's average
	Velocity num.Vec3 // m/s: the kernel's average
}

func (s *System) readyProbes(run *num.Runner, settings *Settings) *solver {
	s.Begin(run, settings)
	s.solver.dt = settings.RestingSubstep() // for the predicted pressure, which is the one that holds the water up
	s.solver.sort(run)
	return s.solver
}

// Probe reads the water at some points. It changes no state.
func (s *System) Probe(run *num.Runner, settings *Settings, points []num.Vec3) []Reading {
	readings := make([]Reading, len(points))
	if len(s.Particles) == 0 || len(points) == 0 {
		return readings
	}
	v := s.readyProbes(run, settings)
	for i, point := range points {
		var weights, pressure float64
		var flow num.Vec3
		v.eachNear(point, func(j int32, w float64) {
			weights, pressure, flow = weights+w, pressure+float64(w*float64(v.columns.p[j])), flow.AddScaled(v.velocity(j), w)
		})
		if weights > 0 {
			readings[i] = Reading{weights * settings.ParticleMass(), pressure / weights, flow.Scale(1 / weights)}
		}
	}
	return readings
}

// SurfaceHeights returns, for each point, the highest y above or below it where water fills half of
// the kernel. Spray does not count. Where there is no water it is the floor of the bounds.
func (s *System) SurfaceHeights(run *num.Runner, settings *Settings, points []num.Vec3) []float64 {
	heights := slices.Repeat([]float64{settings.Bounds.Min.Y}, len(points))
	if len(s.Particles) == 0 || len(points) == 0 {
		return heights
	}
	v := s.readyProbes(run, settings)
	var levels []float64
	for i, point := range points {
		levels = levels[:0]
		for j := range s.Particles {
			if pos := s.Particles[j].Pos.Wide(); pos.With(1, point.Y).Sub(point).Len2() < v.H*v.H {
				levels = append(levels, pos.Y)
			}
		}
		slices.Sort(levels)
		for _, y := range slices.Backward(levels) {
			if v.fillAt(point.With(1, y)) >= 0.5 {
				heights[i] = v.surfaceAbove(point.With(1, y))
				break
			}
		}
	}
	return heights
}

func (v *solver) fillAt(point num.Vec3) (fill float64) {
	v.eachNear(point, func(j int32, w float64) { fill += float64(w * float64(v.columns.invRho[j])) })
	return fill * v.ParticleMass() / v.openShare(point)
}

func (v *solver) surfaceAbove(wet num.Vec3) float64 {
	for step := v.H; step > v.H/1024; step /= 2 {
		if higher := wet.With(1, wet.Y+step); v.fillAt(higher) >= 0.5 {
			wet = higher
		}
	}
	if v.Container {
		return min(wet.Y, v.Bounds.Max.Y)
	}
	return wet.Y
}
