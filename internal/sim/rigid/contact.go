package rigid

import (
	"cmp"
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

// patch is the contacts of a run of bodies, each with the walls and the bodies before it. One thread finds them.
type patch struct {
	contacts  []contact // sorted by pair
	points    []point
	loads     []load
	manifolds []collide.Manifold // scratch
	pairs     int                // that were near
	disturbed []int32            // sleepers that a moving body may touch
}

const bodiesPerPatch = 32

// contact is a manifold between two movers. Its normal points from a to b.
type contact struct {
	pair                  collide.Pair
	patch                 *patch
	a, b                  int32
	first, count          int32 // its points in the patch
	slot                  int32 // its batch times laneCount, plus its lane
	movesA, movesB        bool
	loaded                bool // at the start of the step
	normal                num.Vec3
	friction, restitution float64
	sag                   float64 // m that it may give
	weight                float64 // N that the heavier body would press with by itself
}

// point is a contact point as it was found, with the force that it starts from.
type point struct {
	armA, armB num.Vec3 // m, from each centre
	gap        float64  // m
	push       float64  // N
	grip       num.Vec3 // N
	inherited  bool
}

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

// findContacts fills the patches. Their order is that of the pairs, so nothing depends on how the
// pairs were found.
func (s *System) findContacts() error {
	v, limit := s.solver, sparePairs+pairsPerBody*len(s.Bodies)
	crowded := !v.broadphase.Update(v.run, v.proxies, limit)
	for n := num.Chunks(len(s.Bodies), bodiesPerPatch); len(v.patches) != n; {
		v.patches = append(v.patches[:min(len(v.patches), n-1)], patch{})
	}
	for woke := !crowded; woke; {
		s.inChunks(0, len(s.Bodies), bodiesPerPatch, (*System).fillPatch)
		pairs := 0
		for i := range v.patches {
			pairs += v.patches[i].pairs
		}
		crowded = pairs > limit
		woke = !crowded && s.wakeDisturbed()
	}
	if crowded {
		return fmt.Errorf("rigid: more than %d pairs of bodies are near each other; spawn them apart", limit)
	}
	return nil
}

func (s *System) fillPatch(chunk, first, end int) {
	v, p := s.solver, &s.solver.patches[chunk]
	p.contacts, p.points, p.disturbed, p.pairs = p.contacts[:0], p.points[:0], p.disturbed[:0], 0
	candidates, loads := v.broadphase.PairsOf(first, end), s.loadsOf(first, end)
	for b := int32(first); b < int32(end); b++ {
		if v.Walls != nil && v.movers[b].invMass != 0 {
			s.meetWalls(p, b, &loads)
		}
		for ; len(candidates) > 0; candidates = candidates[1:] {
			a, higher := candidates[0].Split()
			if higher != b {
				break
			}
			if v.proxies[a].Meets(&v.proxies[b]) && (len(s.dofs) == 0 || !v.movers[a].jointed && !v.movers[b].jointed) {
				p.pairs++
				s.meetBody(p, a, b, &loads)
			}
		}
	}
}

// loadsOf returns the loads whose higher body is in a range.
func (s *System) loadsOf(first, end int) []load {
	find := func(body int) int {
		i, _ := slices.BinarySearchFunc(s.loads, int32(body), func(l load, body int32) int { return cmp.Compare(l.Body, body) })
		return i
	}
	if first == 0 && end == len(s.Bodies) {
		return s.loads
	}
	return s.loads[find(first):find(end)]
}

func (s *System) meetWalls(p *patch, b int32, loads *[]load) {
	v := s.solver
	travel := float64(v.movers[b].vel.Len() * v.duration)
	reach := v.proxies[b].Bounds.Grow(travel) // a bounce may send it any way
	below, above := reach.Min.Sub(v.Walls.Min), v.Walls.Max.Sub(reach.Max)
	for i, room := range [6]float64{above.Z, below.Z, above.Y, below.Y, above.X, below.X} {
		if wall := wallIndex(5 - i); room <= 0 {
			normal, offset := wallPlane(v.Walls, wall)
			p.manifolds = collide.WallContacts(p.manifolds[:0], normal, offset, &v.placed[b], v.movers[b].margin+travel)
			s.addContacts(p, wall, b, loads)
		}
	}
}

func (s *System) meetBody(p *patch, a, b int32, loads *[]load) {
	v := s.solver
	first, second, placedA, placedB := &v.movers[a], &v.movers[b], &v.placed[a], &v.placed[b]
	if !first.moving && !second.moving {
		return
	}
	travel, margin := second.vel.Sub(first.vel).Scale(v.duration), first.margin+second.margin
	if reach := placedA.Bound + placedB.Bound + margin + travel.Len(); placedB.Pos.Sub(placedA.Pos).Len2() > reach*reach || !s.collides(a, b) {
		return
	}
	p.manifolds = collide.Contacts(p.manifolds[:0], placedA, placedB, travel, margin)
	switch {
	case len(p.manifolds) == 0:
	case s.Bodies[a].Island != 0:
		p.disturbed = append(p.disturbed, a)
	case s.Bodies[b].Island != 0:
		p.disturbed = append(p.disturbed, b)
	default:
		s.addContacts(p, a, b, loads)
	}
}

// collides is false for bodies that a filter or a joint keeps from colliding.
func (s *System) collides(a, b int32) bool {
	first, second := &s.Bodies[a], &s.Bodies[b]
	if first.Ghost || second.Ghost || first.Ignores>>second.Group&1 != 0 || second.Ignores>>first.Group&1 != 0 {
		return false
	}
	_, joined := slices.BinarySearch(s.solver.joined, collide.PairOf(a, b))
	return !joined
}

// theWalls stands for the container as a body.
var theWalls = Body{Friction: Unset, Restitution: Unset}

// addContacts takes the patch's manifolds, and gives them the loads that the pair carried.
func (s *System) addContacts(p *patch, a, b int32, loads *[]load) {
	v := s.solver
	c := contact{pair: collide.PairOf(a, b), patch: p, a: a, b: b}
	bodyA, bodyB, thickness := &theWalls, &s.Bodies[b], s.Bodies[b].Shape.Thickness()
	if a >= 0 {
		bodyA, thickness = &s.Bodies[a], min(thickness, s.Bodies[a].Shape.Thickness())
	} else {
		c.a = int32(len(s.Bodies))
	}
	first, second := &v.movers[c.a], &v.movers[b]
	c.movesA, c.movesB, c.sag = first.invMass != 0, second.invMass != 0, num.Clamp(sagShare*thickness, leastSag, mostSag)
	c.friction, c.restitution = v.Friction, v.Restitution
	if bodyA.Friction != Unset || bodyB.Friction != Unset { // a value that was set beats the world's
		if c.friction = max(bodyA.Friction, bodyB.Friction); bodyA.Friction != Unset && bodyB.Friction != Unset {
			c.friction = math.Sqrt(bodyA.Friction * bodyB.Friction)
		}
	}
	if set := max(bodyA.Restitution, bodyB.Restitution); set != Unset {
		c.restitution = set
	}
	start := len(p.contacts)
	for i := range p.manifolds {
		m := &p.manifolds[i]
		c.normal, c.first, c.count = m.Normal, int32(len(p.points)), int32(m.Count)
		c.weight = max(bodyA.Mass*first.accel.Dot(m.Normal), -bodyB.Mass*second.accel.Dot(m.Normal))
		p.points = slices.Grow(p.points, m.Count)[:len(p.points)+m.Count]
		for j := range m.Count {
			found, into := &m.Points[j], &p.points[int(c.first)+j]
			into.armA, into.armB, into.gap = found.OnA.Sub(bodyA.Pos), found.OnB.Sub(bodyB.Pos), found.Gap
			into.push, into.grip, into.inherited = 0, num.Vec3{}, false
		}
		p.contacts = append(p.contacts, c)
	}
	for ; len(*loads) > 0 && (*loads)[0].pair() <= c.pair; *loads = (*loads)[1:] {
		if l := &(*loads)[0]; l.pair() == c.pair && l.Push > 0 {
			p.inherit(p.contacts[start:], l)
		}
	}
}

// inherit gives a load of the last step to the nearest point that faces its way and has none yet.
func (p *patch) inherit(contacts []contact, l *load) {
	var nearest *point
	var owner *contact
	least := math.Inf(1)
	for i := range contacts {
		c := &contacts[i]
		if c.normal.Dot(l.Normal) < 0.7 {
			continue
		}
		for j := c.first; j < c.first+c.count; j++ {
			if found := &p.points[j]; !found.inherited {
				if d := found.armB.Sub(l.Arm).Len2(); d < least {
					nearest, owner, least = found, c, d
				}
			}
		}
	}
	if nearest != nil {
		nearest.inherited, nearest.push, nearest.grip = true, l.Push, l.Grip.AddScaled(owner.normal, -l.Grip.Dot(owner.normal))
		owner.loaded = true
	}
}

// rememberLoads replaces the loads of the pairs that were solved, and keeps those of sleepers.
func (s *System) rememberLoads() {
	v := s.solver
	s.inChunks(0, len(s.Bodies), bodiesPerPatch, (*System).gatherLoads)
	total := 0
	for i := range v.patches {
		total += len(v.patches[i].loads)
	}
	s.loads = num.Resize(s.loads, total)
	s.inChunks(0, len(v.patches), 16, (*System).copyLoads)
}

func (s *System) gatherLoads(chunk, first, end int) {
	v, p := s.solver, &s.solver.patches[chunk]
	p.loads = p.loads[:0]
	older := s.loadsOf(first, end)
	keepSleeping := func(before collide.Pair) {
		for ; v.sleepers && len(older) > 0 && older[0].pair() < before; older = older[1:] {
			if l := &older[0]; v.movers[l.Body].invMass == 0 && (l.Other < 0 || v.movers[l.Other].invMass == 0) {
				p.loads = append(p.loads, *l)
			}
		}
	}
	for i := range p.contacts {
		c := &p.contacts[i]
		keepSleeping(c.pair)
		a, b := c.pair.Split()
		points, lane := v.lanesOf(c)
		for j := range points {
			if solved := &points[j]; solved.meanPush[lane] > 0 {
				p.loads = append(p.loads, load{a, b, solved.armB.at(lane), c.normal, solved.push[lane], solved.grip.at(lane), solved.meanPush[lane]})
			}
		}
	}
	keepSleeping(math.MaxUint64)
}

func (s *System) copyLoads(_, first, end int) {
	into := s.loads
	for i := range end {
		loads := s.solver.patches[i].loads
		if i >= first {
			copy(into, loads)
		}
		into = into[len(loads):]
	}
}

// Contact is a point at which two things pressed on each other in the last step.
type Contact struct {
	Body, Other int32    // Other is the lower index, or for a wall −1 to −6: −x, +x, −y, +y, −z, +z
	Point       num.Vec3 // m
	Normal      num.Vec3 // towards Body
	Push        float64  // N: the mean over the step, blows included
	Grip        num.Vec3 // N on Body, at the end of the step
}

// Force returns the whole force on Body, N.
func (c *Contact) Force() num.Vec3 { return c.Grip.AddScaled(c.Normal, c.Push) }

// Contacts yields them in the order of the bodies. Sleepers keep those that they fell asleep with.
func (s *System) Contacts(yield func(Contact) bool) {
	for i := range s.loads {
		l := &s.loads[i]
		if !yield(Contact{l.Body, l.Other, s.Bodies[l.Body].Pos.Add(l.Arm), l.Normal, l.MeanPush, l.Grip}) {
			return
		}
	}
}
