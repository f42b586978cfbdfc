package fluid

import "worldsim/internal/num"

// Reading is the water at a point. Away from water it is all zeros.
type Reading struct {
	Density  float64  // kg/m³: Σ m·W, so it falls off at a surface
	Pressure float64  // Pa, gauge: the kernel's average
	Velocity num.Vec3 // m/s: the kernel's average
}

// Probe reads the water at some points. It changes no state.
func (s *System) Probe(run *num.Runner, settings *Settings, points []num.Vec3) []Reading {
	readings := make([]Reading, len(points))
	if len(s.Particles) == 0 || len(points) == 0 {
		return readings
	}
	s.Begin(run, settings)
	v := s.solver
	v.dt = settings.RestingSubstep() // for the predicted pressure, which is the one that holds the water up
	v.sort(run)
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
