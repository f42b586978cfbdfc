package fluid

import (
	"cmp"
	"math"
	"slices"

	"worldsim/internal/num"
	"worldsim/internal/sim/collide"
)

// CountFor returns how many particles the water would be at a smoothing length, or under a capacity
// if that is fewer.
func (s *System) CountFor(c *Settings, h float64, capacity int) int {
	finer := c.H / h
	return num.FloorIn(float64(float64(len(s.Particles))*finer*finer*finer)+1e-6, min(len(s.Particles), 1), capacity)
}

// sample is the old water around one site of the new lattice.
type sample struct {
	pos, flow      num.Vec3
	weight, warmth float64
	nearest        num.Vec3 // of the old particles
	fill           float64  // 1 within the water, and ½ at its surface
}

// Resample replaces the water with count particles of the same mass, momentum and heat in all. They
// take the wettest sites of a new lattice. configured is the config's smoothing length.
func (s *System) Resample(old *Settings, configured float64, count int, solids []collide.Placed, rng *num.RNG) {
	fresh, within := *old, *old
	if fresh.H = old.H * num.Cbrt(float64(len(s.Particles))/float64(count)); math.Abs(fresh.H/configured-1) < 1e-12 {
		fresh.H = configured
	}
	var sites []sample
	// In a full tank or a narrow gap, a lattice of the right pitch may have too few sites.
	for pitch := fresh.Pitch(); len(sites) < count; pitch *= 0.97 {
		if pitch < fresh.Pitch()/2 { // the water is inside a solid, or outside the walls
			solids, within.Container = nil, false
		}
		sites = s.sampleSites(&within, pitch, max(old.Pitch(), fresh.Pitch()), solids)
	}
	slices.SortStableFunc(sites, func(a, b sample) int { return cmp.Compare(b.fill, a.fill) })
	sites = sites[:count]

	var drift num.Vec3 // what the mean velocity lacks
	var warmth float64
	for i := range s.Particles {
		drift, warmth = drift.AddScaled(s.Particles[i].Vel.Wide(), 1/float64(len(s.Particles))), warmth+s.WarmthOf(i)/float64(len(s.Particles))
	}
	for i := range sites {
		drift = drift.AddScaled(sites[i].flow, -1/float64(count))
	}
	s.Particles, s.Warmth = make([]Particle, 0, count), nil
	for _, site := range sites {
		s.add(Particle{Pos: Narrow(site.pos.Add(rng.InCube(jitter * fresh.H / 2))), Vel: Narrow(site.flow.Add(drift)), Rho: float32(old.Density)}, site.warmth)
	}
	if warmth != 0 {
		restoreMean(s.Warm(), warmth)
	}
	s.setSmoothing(fresh.H, configured)
}

// restoreMean moves values towards their own extreme, so that none overshoots.
func restoreMean(values []float64, wanted float64) {
	mean := 0.0
	for _, x := range values {
		mean += x / float64(len(values))
	}
	extreme := max(slices.Max(values), wanted)
	if wanted < mean {
		extreme = min(slices.Min(values), wanted)
	}
	for i := 0; i < len(values) && extreme != mean; i++ {
		values[i] += float64((wanted - mean) / (extreme - mean) * (extreme - values[i]))
	}
}

// sampleSites spreads the water over a lattice with the spline of smoothing length h, and returns the sites that are free.
func (s *System) sampleSites(c *Settings, pitch, h float64, solids []collide.Placed) []sample {
	smooth, step, origin := *c, num.Splat(pitch), s.Particles[0].Pos.Wide()
	if smooth.H = h; c.Container && c.Bounds.Size().Within(mostSites*pitch) {
		step = stepsAcross(c.Bounds.Size(), pitch).Max(num.Splat(pitch / 2)).Min(num.Splat(2 * pitch))
		origin = c.Bounds.Min.AddScaled(step.Min(c.Bounds.Size()), 0.5)
	}
	var sites []sample
	numbers := map[[3]int]int{}
	for i := range s.Particles {
		pos, vel := s.Motion(i)
		var low, high [3]int
		for axis := range 3 {
			at, reach := (pos.At(axis)-origin.At(axis))/step.At(axis), 2*h/step.At(axis)
			low[axis], high[axis] = -num.FloorIn(reach-at, -1<<52, 1<<52), num.FloorIn(at+reach, -1<<52, 1<<52)
		}
		for at := range latticeBlock(low, high) {
			site := origin.Add(step.Mul(num.V(float64(at[0]), float64(at[1]), float64(at[2]))))
			weight := spline(site.Sub(pos).Len(), h)
			if weight == 0 || c.Container && !c.Bounds.Contains(site) {
				continue
			}
			number, known := numbers[at]
			if !known {
				number, numbers[at], sites = len(sites), len(sites), append(sites, sample{pos: site, nearest: pos})
			}
			sites[number].include(pos, vel, s.WarmthOf(i), weight)
		}
	}
	kept := sites[:0]
	var near []*collide.Placed
	for _, site := range sites {
		near = solidsAlong(near[:0], solids, num.BoxAround(site.pos, num.Splat(2*h)), true)
		if !insideAny(near, site.pos, standOff*pitch) && !hidden(near, site.nearest, site.pos) {
			site.fill = site.weight * c.ParticleVolume() / (smooth.openShare(site.pos) * smooth.shareOutside(near, site.pos))
			site.flow, site.warmth = site.flow.Scale(1/site.weight), site.warmth/site.weight
			kept = append(kept, site)
		}
	}
	return kept
}

func (s *sample) include(pos, vel num.Vec3, warmth, weight float64) {
	s.weight, s.flow, s.warmth = s.weight+weight, s.flow.AddScaled(vel, weight), s.warmth+float64(warmth*weight)
	if pos.Sub(s.pos).Len2() < s.nearest.Sub(s.pos).Len2() {
		s.nearest = pos
	}
}

func latticeBlock(low, high [3]int) func(yield func([3]int) bool) {
	return func(yield func([3]int) bool) {
		for j := low[1]; j <= high[1]; j++ {
			for k := low[2]; k <= high[2]; k++ {
				for i := low[0]; i <= high[0]; i++ {
					if !yield([3]int{i, j, k}) {
						return
					}
				}
			}
		}
	}
}

// shareOutside returns the share of the kernel at a point that solids leave open, each taken as a plane.
func (c *Settings) shareOutside(solids []*collide.Placed, point num.Vec3) float64 {
	open := 1.0
	for _, solid := range solids {
		distance, _ := solid.DistanceWithin(solid.Local(point), 2*c.H)
		covered, _ := beyondPlane(distance / c.H)
		open *= 1 - covered
	}
	return open
}
