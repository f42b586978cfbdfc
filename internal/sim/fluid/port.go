package fluid

import (
	"cmp"
	"math"
	"slices"

	"worldsim/internal/num"
	"worldsim/internal/sim/collide"
)

// Port is an emitter or a drain.
type Port struct {
	ID        uint64   `col:"id"`
	Drain     bool     `col:"drain"`
	Pos       num.Vec3 `col:"px py pz"` // m
	Direction num.Vec3 `col:"dx dy dz"` // an emitter's, of unit length
	Radius    float64  `col:"radius"`   // m
	Flow      float64  `col:"flow"`     // m³/s
	Warmth    float64  `col:"warmth"`   // K above ambient, of an emitter's water or of what a drain last took
	Owed      float64  `col:"owed"`     // m³ that is less than a particle
	Site      uint64   `col:"site"`     // where in the nozzle the next particle starts
	Blocked   bool     `col:"blocked"`  // an emitter has at some time given less than its flow
	Volume    float64  `col:"volume"`   // m³ that has passed
	Carried   float64  `col:"carried"`  // K·m³: that volume times its warmth
}

// Count adds water that has passed the port.
func (p *Port) Count(volume, warmth float64) {
	p.Volume, p.Carried, p.Warmth = p.Volume+volume, p.Carried+float64(volume*warmth), warmth
}

// Room is where emitters may put water.
type Room struct {
	Capacity int // particles in all
	Solids   []collide.Placed
}

// Pump runs the ports for dt seconds, drains first. It tells of each emitter whether something held it
// back, and returns the net volume that came in, m³.
func (s *System) Pump(c *Settings, room *Room, dt float64, rng *num.RNG, tell func(p *Port, isBlocked bool)) float64 {
	before := len(s.Particles)
	for _, drains := range [2]bool{true, false} {
		for i := range s.Ports {
			switch p := &s.Ports[i]; {
			case p.Drain != drains:
			case drains:
				s.drain(c, p, dt)
			default:
				tell(p, s.emit(c, p, room, dt, rng))
			}
		}
	}
	return float64(len(s.Particles)-before) * c.ParticleVolume()
}

// due returns how many whole particles a port should pass in this step.
func (p *Port) due(volume, dt float64) int {
	p.Owed += float64(p.Flow * dt)
	count := num.FloorIn(p.Owed/volume, 0, math.MaxInt32)
	p.Owed = num.Clamp(p.Owed-float64(float64(count)*volume), 0, volume)
	return count
}

// drain takes the nearest particles. It reaches at least a pitch, or it would find none.
func (s *System) drain(c *Settings, p *Port, dt float64) {
	wanted, reach := p.due(c.ParticleVolume(), dt), max(p.Radius, c.Pitch())
	distance2 := func(i int) float64 { return s.Particles[i].Pos.Wide().Sub(p.Pos).Len2() }
	if s.near == nil {
		s.near = new([]int)
	}
	near := (*s.near)[:0]
	for i := 0; wanted > 0 && i < len(s.Particles); i++ {
		if distance2(i) <= reach*reach {
			near = append(near, i)
		}
	}
	if *s.near = near; len(near) == 0 {
		return
	}
	slices.SortStableFunc(near, func(a, b int) int { return cmp.Compare(distance2(a), distance2(b)) })
	taken, warmth := near[:min(wanted, len(near))], 0.0
	slices.Sort(taken)
	for _, i := range taken {
		warmth += s.WarmthOf(i) / float64(len(taken))
	}
	p.Count(float64(float64(len(taken))*c.ParticleVolume()), warmth)
	if s.Particles = without(s.Particles, taken); len(s.Warmth) > 0 {
		s.Warmth = without(s.Warmth, taken)
	}
}

// without removes some rows, given in ascending order, and keeps the order of the rest.
func without[T any](rows []T, gone []int) []T {
	kept := rows[:gone[0]]
	for i, row := range gone {
		end := len(rows)
		if i+1 < len(gone) {
			end = gone[i+1]
		}
		kept = append(kept, rows[row+1:end]...)
	}
	return kept
}

// NozzleArea is in m².
func NozzleArea(radius float64) float64 { return math.Pi * radius * radius }

// nozzle returns how many particles lie side by side in an emitter's jet, and its speed, m/s.
func (p *Port) nozzle(pitch float64) (sites uint64, speed float64) {
	area := NozzleArea(p.Radius)
	sites = uint64(num.FloorIn(area/(pitch*pitch), 1, math.MaxInt32))
	return sites, p.Flow / min(area, float64(sites)*pitch*pitch)
}

// emit starts particles from the sites of a sunflower pattern in turn, each as far along the jet as
// it is overdue. Successive sites are far apart, so the jet is evenly filled.
func (s *System) emit(c *Settings, p *Port, room *Room, dt float64, rng *num.RNG) (isBlocked bool) {
	const goldenAngle = 2.399963229728653
	volume, most := c.ParticleVolume(), room.Capacity
	if c.Container {
		most = min(most, num.FloorIn(c.Bounds.Size().Product()/volume, 0, math.MaxInt32))
	}
	wanted := p.due(volume, dt)
	if wanted == 0 {
		return false
	}
	sites, speed := p.nozzle(c.Pitch())
	u, w := p.Direction.Tangents()
	solids := solidsAlong(nil, room.Solids, num.BoxAround(p.Pos, num.Splat(p.Radius+float64(speed*dt)+c.H)), true)
	isFree := func(pos num.Vec3) bool {
		return (!c.Container || c.Bounds.Contains(pos)) && !insideAny(solids, pos, standOff*c.Pitch()) && !hidden(solids, p.Pos, pos)
	}
	// A site in a wall gives its turn to the next, as if the nozzle were partly covered.
	left := min(wanted, most-len(s.Particles))
	isBlocked = left < wanted
	for tries := 4*left + 8; left > 0 && tries > 0; tries-- {
		p.Site = (p.Site + 1) % sites
		angle, out := float64(p.Site)*goldenAngle, p.Radius*math.Sqrt(float64(p.Site)/float64(sites))
		ahead := speed * (p.Owed + float64(float64(left-1)*volume)) / p.Flow
		pos := p.Pos.AddScaled(u, out*num.Cos(angle)).AddScaled(w, out*num.Sin(angle)).AddScaled(p.Direction, ahead)
		if pos = pos.Add(rng.InCube(jitter * c.H / 4)); isFree(pos) {
			s.add(Particle{Pos: Narrow(pos), Vel: Narrow(p.Direction.Scale(speed)), Rho: float32(c.Density)}, p.Warmth)
			p.Count(volume, p.Warmth)
			left--
		}
	}
	return isBlocked || left > 0
}

// hidden reports whether a solid lies between two points.
func hidden(solids []*collide.Placed, from, to num.Vec3) bool {
	direction, length := to.Sub(from).Direction(num.V(1, 0, 0))
	return slices.ContainsFunc(solids, func(solid *collide.Placed) bool { return solid.Ray(from, direction) < length })
}
