package rigid

import (
	"fmt"
	"math"
	"slices"

	"worldsim/internal/num"
	"worldsim/internal/sim/collide"
)

// A dense pile has about 13 neighbours per body. Far more means bodies spawned inside each
// other, whose pairs would take gigabytes.
const (
	sparePairs   = 100_000
	pairsPerBody = 40
)

// contact is a manifold between two movers. Its normal points from a to b.
type contact struct {
	pair                  collide.Pair
	a, b                  *mover
	axes                  [3]num.Vec3 // the normal, then two tangents
	friction, restitution float64
	first, end            int32 // its points
	loaded                bool  // some point carries an impulse
}

// point is one contact point: a row of the Jacobian for each axis, and the impulse along it.
type point struct {
	rows                    [3]row
	impulse                 [3]float64 // N·s over one substep
	gap                     float64    // m, at the start of the step
	normalMass, tangentMass float64    // kg
	arm                     num.Vec3   // m, from b's centre
}

// row turns an impulse along an axis d into spin: lever = r × d, and spin = I⁻¹·lever.
type row struct{ leverA, leverB, spinA, spinB num.Vec3 }

// wallIndex numbers the container's faces −x, +x, −y, +y, −z, +z as −1 to −6.
func wallIndex(face int) int32 { return int32(-1 - face) }

// wallPlane returns the inward normal n of a wall, and the offset such that n·x < offset is solid.
func wallPlane(walls *num.Box, index int32) (normal num.Vec3, offset float64) {
	face := int(-1 - index)
	if face%2 == 0 {
		return num.Along(face/2, 1), walls.Min.At(face / 2)
	}
	return num.Along(face/2, -1), -walls.Max.At(face / 2)
}

func (s *System) findContacts() error {
	v := s.solver
	if err := s.findPairs(); err != nil {
		return err
	}
	s.wakeTouched()
	var manifold collide.Manifold
	loads := s.loads
	for _, pair := range v.pairs {
		if !s.active(pair) {
			continue
		}
		if v.manifold(&manifold, pair); manifold.Count == 0 {
			continue
		}
		c := s.addContact(pair, &manifold)
		for len(loads) > 0 && loads[0].pair() < pair {
			loads = loads[1:]
		}
		var taken [collide.MaxPoints]bool
		for ; len(loads) > 0 && loads[0].pair() == pair; loads = loads[1:] {
			v.inherit(c, &loads[0], &taken)
		}
	}
	return nil
}

// active reports whether the solver can move either body of a pair.
func (s *System) active(pair collide.Pair) bool {
	a, b := pair.Split()
	return s.Bodies[b].awake() || a >= 0 && s.Bodies[a].awake()
}

// findPairs lists what may touch during the step. The list is sorted, and that order is the
// order of solving, so nothing depends on how the pairs were found.
func (s *System) findPairs() error {
	v := s.solver
	v.proxies, v.pairs = num.Resize(v.proxies, len(s.Bodies)), v.pairs[:0]
	for i := range s.Bodies {
		m := &v.movers[i]
		bounds, travel := v.placed[i].Bounds().Grow(m.margin), m.vel.Scale(v.duration)
		swept := bounds.Union(num.Box{Min: bounds.Min.Add(travel), Max: bounds.Max.Add(travel)})
		v.proxies[i] = collide.Proxy{Bounds: swept, Index: int32(i), Static: s.Bodies[i].Motion != Dynamic}
		if v.Walls != nil && s.Bodies[i].Motion == Dynamic {
			v.pairWithWalls(int32(i), bounds.Grow(travel.Len())) // a bounce may send it any way
		}
	}
	limit := sparePairs + pairsPerBody*len(s.Bodies)
	var ok bool
	if v.pairs, ok = collide.AppendOverlaps(v.pairs, v.proxies, limit); !ok {
		return fmt.Errorf("rigid: more than %d pairs of bodies are near each other; spawn them apart", limit)
	}
	slices.Sort(v.pairs)
	return nil
}

func (v *solver) pairWithWalls(body int32, reach num.Box) {
	for axis := range 3 {
		if reach.Min.At(axis) <= v.Walls.Min.At(axis) {
			v.pairs = append(v.pairs, collide.PairOf(wallIndex(2*axis), body))
		}
		if reach.Max.At(axis) >= v.Walls.Max.At(axis) {
			v.pairs = append(v.pairs, collide.PairOf(wallIndex(2*axis+1), body))
		}
	}
}

func (v *solver) manifold(m *collide.Manifold, pair collide.Pair) {
	a, b := pair.Split()
	moverB := &v.movers[b]
	if a < 0 {
		normal, offset := wallPlane(v.Walls, a)
		m.AgainstWall(normal, offset, &v.placed[b], moverB.margin+float64(moverB.vel.Len()*v.duration))
		return
	}
	travel := moverB.vel.Sub(v.movers[a].vel).Scale(v.duration)
	m.Sweep(&v.placed[a], &v.placed[b], travel, v.movers[a].margin+moverB.margin)
}

func (s *System) addContact(pair collide.Pair, m *collide.Manifold) *contact {
	v := s.solver
	a, b := pair.Split()
	bodyA, moverA := &Body{Friction: Unset, Restitution: Unset}, &v.movers[len(s.Bodies)]
	if a >= 0 {
		bodyA, moverA = &s.Bodies[a], &v.movers[a]
	}
	bodyB := &s.Bodies[b]
	c := contact{
		pair: pair, a: moverA, b: &v.movers[b], first: int32(len(v.points)), end: int32(len(v.points) + m.Count),
		friction:    combine(bodyA.Friction, bodyB.Friction, v.Friction, math.Sqrt(bodyA.Friction*bodyB.Friction)),
		restitution: combine(bodyA.Restitution, bodyB.Restitution, v.Restitution, max(bodyA.Restitution, bodyB.Restitution)),
	}
	c.axes[0] = m.Normal
	c.axes[1], c.axes[2] = m.Normal.Tangents()
	for _, found := range m.Points[:m.Count] {
		v.points = append(v.points, point{gap: found.Gap, arm: found.OnB.Sub(bodyB.Pos)})
		c.prepare(&v.points[len(v.points)-1], found.OnA.Sub(bodyA.Pos))
	}
	v.contacts = append(v.contacts, c)
	return &v.contacts[len(v.contacts)-1]
}

// combine chooses a pair's coefficient: a value that was set beats the world's default.
func combine(a, b, neither, both float64) float64 {
	switch {
	case a == Unset && b == Unset:
		return neither
	case a == Unset || b == Unset:
		return max(a, b)
	}
	return both
}

func (c *contact) prepare(p *point, armA num.Vec3) {
	var softness [3]float64 // 1/kg: the change of speed along an axis per unit impulse
	for i, axis := range c.axes {
		r := &p.rows[i]
		r.leverA, r.leverB = armA.Cross(axis), p.arm.Cross(axis)
		r.spinA, r.spinB = c.a.invInertia.Apply(r.leverA), c.b.invInertia.Apply(r.leverB)
		softness[i] = c.a.invMass + c.b.invMass + r.leverA.Dot(r.spinA) + r.leverB.Dot(r.spinB)
	}
	// One mass for both tangents keeps sliding friction opposite to the slip.
	p.normalMass, p.tangentMass = 1/softness[0], 1/max(softness[1], softness[2])
}

// inherit gives a load of the last step to the nearest point that has none yet.
func (v *solver) inherit(c *contact, l *load, taken *[collide.MaxPoints]bool) {
	points := v.points[c.first:c.end]
	nearest, least := -1, math.Inf(1)
	for i := range points {
		if d := points[i].arm.Sub(l.Arm).Len2(); !taken[i] && d < least {
			nearest, least = i, d
		}
	}
	if nearest >= 0 {
		taken[nearest] = true
		points[nearest].impulse = [3]float64{l.Normal * v.substep, l.Friction.Dot(c.axes[1]) * v.substep, l.Friction.Dot(c.axes[2]) * v.substep}
	}
}

// rememberLoads replaces the loads of the pairs that were solved, and keeps those of sleepers.
func (s *System) rememberLoads() {
	v := s.solver
	sleeping := slices.DeleteFunc(s.loads, func(l load) bool { return s.active(l.pair()) })
	merged := v.loads[:0]
	for i := range v.contacts {
		c := &v.contacts[i]
		for ; len(sleeping) > 0 && sleeping[0].pair() < c.pair; sleeping = sleeping[1:] {
			merged = append(merged, sleeping[0])
		}
		a, b := c.pair.Split()
		for j := c.first; j < c.end; j++ {
			if p := &v.points[j]; p.impulse[0] > 0 {
				friction := c.axes[1].Scale(p.impulse[1]/v.substep).AddScaled(c.axes[2], p.impulse[2]/v.substep)
				merged = append(merged, load{a, b, p.arm, p.impulse[0] / v.substep, friction})
			}
		}
	}
	s.loads, v.loads = append(merged, sleeping...), s.loads
}
