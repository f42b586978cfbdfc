package fluid

import (
	"fmt"

	"worldsim/internal/num"
	"worldsim/internal/sim/collide"
)

const (
	jitter     = 0.08 // in h: how far a particle is moved off its site, on each axis
	wallMargin = 0.5  // in h: how near to a face of the bounds a ball's particle may start
	// largestSmoothing, m, is as coarse as water gets.
	largestSmoothing = 1000.0
	// farthestStart, in h from the origin, is where float32 still resolves h/2000.
	farthestStart = 4096
)

// Spawn is a request for water.
type Spawn struct {
	Region Region
	Vel    num.Vec3
	Warmth func(pos num.Vec3) float64 // K above ambient; nil for none
	// Capacity is the most particles that the world may hold afterwards.
	Capacity int
	Solids   []collide.Placed
}

// Outcome is what became of a Spawn. The volumes are in m³.
type Outcome struct {
	Added      int
	H          float64 // the smoothing length in force afterwards
	Clipped    bool    // part of the region was outside the bounds, or too near them
	Displaced  float64 // left out because a solid or other water was there
	OverBudget float64 // left out for want of capacity
}

// Add fills a region with particles, from the bottom up. If it needs more than the capacity and
// there is no water yet, the particles are made coarser until it fits.
func (s *System) Add(run *num.Runner, settings Settings, spawn *Spawn, rng *num.RNG) (Outcome, error) {
	configured, first := settings.H, len(s.Particles) == 0
	l := spawn.Region.lattice(&settings)
	for sites := l.count(); first && sites > float64(spawn.Capacity) && settings.H < largestSmoothing; sites = l.count() {
		// Aim short: the count moves in steps, and the finest fit is wanted.
		growth := 1 + float64((num.Cbrt(sites/float64(spawn.Capacity))-1)/2)
		settings.H = min(settings.H*max(growth, 1.002), largestSmoothing)
		l = spawn.Region.lattice(&settings)
	}
	inside := spawn.Region.Box.Intersect(settings.Bounds)
	if err := settings.CheckStart(inside); err != nil && inside.HasVolume() {
		return Outcome{}, err
	}
	out := s.fill(run, &settings, &l, spawn, rng)
	if out.Added > 0 && settings.H != configured {
		s.setSmoothing(settings.H, configured)
	}
	out.H = s.Smoothing(configured)
	return out, nil
}

// CheckStart returns why water cannot start in a box, or nil.
func (c *Settings) CheckStart(box num.Box) error {
	if limit := farthestStart * c.H; !box.Min.Within(limit) || !box.Max.Within(limit) {
		return fmt.Errorf("water with h = %.3g m must start within %.4g m of the origin, where its positions are precise enough", c.H, limit)
	}
	return nil
}

func (s *System) fill(run *num.Runner, c *Settings, l *lattice, spawn *Spawn, rng *num.RNG) Outcome {
	out := Outcome{Clipped: l.clipped}
	volume, before := c.ParticleVolume(), len(s.Particles)
	allowed := c.Bounds
	if l.radius > 0 {
		allowed = allowed.Grow(-wallMargin * c.H)
	}
	wet := s.wetTest(run, c)
	// A vast region that is nearly all taken must not take for ever to search.
	visited, mostVisits := 0, 8*spawn.Capacity+100_000
	var solids []*collide.Placed
	for j := l.low[1]; j <= l.high[1]; j++ {
		for k := l.low[2]; k <= l.high[2]; k++ {
			first, last := l.row(j, k)
			solids = solidsAlong(solids[:0], spawn.Solids, num.Box{Min: l.site(first, j, k), Max: l.site(last, j, k)}.Grow(c.H), first <= last)
			for i := first; i <= last; i++ {
				if len(s.Particles) >= spawn.Capacity || visited >= mostVisits {
					out.Added, out.OverBudget = len(s.Particles)-before, max(l.count()-float64(visited), 1)*volume
					return out
				}
				visited++
				switch pos := l.site(i, j, k).Add(rng.InCube(jitter * c.H)); {
				case !allowed.Contains(pos):
					out.Clipped = true
				case insideAny(solids, pos, standOff*c.Pitch()) || wet(pos):
					out.Displaced += volume
				default:
					warmth := 0.0
					if spawn.Warmth != nil {
						warmth = spawn.Warmth(pos)
					}
					s.add(Particle{Pos: Narrow(pos), Vel: Narrow(spawn.Vel), Rho: float32(c.Density)}, warmth)
				}
			}
		}
	}
	out.Added = len(s.Particles) - before
	return out
}

// wetTest returns a test for points in the water that is there now. At its surface the kernel
// is half full, and the next site out is well below that.
func (s *System) wetTest(run *num.Runner, c *Settings) func(num.Vec3) bool {
	if len(s.Particles) == 0 {
		return func(num.Vec3) bool { return false }
	}
	v := s.readyProbes(run, c)
	reach, volume := v.extent.box.Grow(c.H), c.ParticleVolume()
	return func(point num.Vec3) bool {
		if !reach.Contains(point) {
			return false
		}
		filled := 0.0
		v.eachNear(point, func(_ int32, w float64) { filled += float64(w * volume) })
		return filled > 0.4*c.openShare(point)
	}
}

func solidsAlong(near []*collide.Placed, solids []collide.Placed, row num.Box, hasSites bool) []*collide.Placed {
	for i := 0; hasSites && i < len(solids); i++ {
		if bounds := solids[i].Bounds(); bounds.Overlaps(&row) {
			near = append(near, &solids[i])
		}
	}
	return near
}

func insideAny(solids []*collide.Placed, point num.Vec3, margin float64) bool {
	for _, solid := range solids {
		if distance, _ := solid.DistanceWithin(solid.Local(point), margin); distance < margin {
			return true
		}
	}
	return false
}
