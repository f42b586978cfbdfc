package rigid

import (
	"math/bits"

	"worldsim/internal/num"
	"worldsim/internal/sim/collide"
)

// Contacts of one colour share no moving body, so they can be solved in any order, in vector lanes
// and on any thread. Colours are handed out greedily in the order of the pairs. The contacts of a
// body that has used them all overflow, and are solved one by one.
const overflow = 63

// A group is the contacts of one colour that have as many points, and that all start idle or all loaded.
const groupsPerColour = 2 * collide.MaxPoints

// span is the batches from first up to end.
type span struct{ first, end int }

// colourContacts gives each contact its place among the batches.
func (v *solver) colourContacts() {
	v.taken = num.Resize(v.taken, len(v.movers))
	clear(v.taken)
	v.groups = v.groups[:0]
	for i := range v.patches {
		for j := range v.patches[i].contacts {
			c := &v.patches[i].contacts[j]
			colour := bits.TrailingZeros64(^(v.taken[c.a] | v.taken[c.b]) | 1<<overflow)
			if c.movesA {
				v.taken[c.a] |= 1 << colour
			}
			if c.movesB {
				v.taken[c.b] |= 1 << colour
			}
			for len(v.groups) < (colour+1)*groupsPerColour {
				v.groups = append(v.groups, 0)
			}
			if c.slot = int32(colour*groupsPerColour) + c.count - 1; !c.loaded { // its group, for now
				c.slot += collide.MaxPoints
			}
			v.groups[c.slot]++
		}
	}
	v.layOutBatches()
	for i := range v.patches {
		for j := range v.patches[i].contacts {
			c := &v.patches[i].contacts[j]
			group := c.slot
			c.slot, v.slots[v.groups[group]] = v.groups[group], c
			if v.groups[group]++; group >= overflow*groupsPerColour {
				v.groups[group] += laneCount - 1
			}
		}
	}
}

// layOutBatches turns the size of each group into its first slot.
func (v *solver) layOutBatches() {
	batchesOf := func(group int) int {
		if group >= overflow*groupsPerColour {
			return int(v.groups[group])
		}
		return num.Chunks(int(v.groups[group]), laneCount)
	}
	total := 0
	for group := range v.groups {
		total += batchesOf(group)
	}
	v.batches, v.slots, v.colours = num.Resize(v.batches, total), num.Resize(v.slots, laneCount*total), v.colours[:0]
	clear(v.slots)
	next, points := 0, int32(0)
	for group := range v.groups {
		count, end := int32(group%collide.MaxPoints+1), next+batchesOf(group)
		if group%groupsPerColour == 0 {
			v.colours = append(v.colours, span{first: next})
		}
		v.groups[group], v.colours[len(v.colours)-1].end = int32(laneCount*next), end
		for ; next < end; next++ {
			v.batches[next].first, v.batches[next].count = points, count
			points += count
		}
	}
	v.points = num.Resize(v.points, int(points))
}

// fillBatches copies the contacts of some batches into their lanes.
func (s *System) fillBatches(chunk, first, end int) {
	v := s.solver
	idle := int32(len(v.movers) - 1)
	for i := first; i < end; i++ {
		b, slots := &v.batches[i], v.slots[laneCount*i:][:laneCount]
		points := v.pointsOf(b)
		if slots[laneCount-1] == nil {
			*b = batch{first: b.first, count: b.count, reads: [8]int32{idle, idle, idle, idle, idle, idle, idle, idle}, writes: [8]int32{-1, -1, -1, -1, -1, -1, -1, -1}}
			clear(points)
		}
		for lane := 0; lane < laneCount && slots[lane] != nil; lane++ {
			b.used = int32(lane + 1)
			v.fillLane(b, points, lane&3, slots[lane])
		}
	}
	v.weigh(v.batches[first:end])
	v.demands[chunk] = v.contactDemand(first, end)
}

func (v *solver) fillLane(b *batch, points []pointLanes, lane int, c *contact) {
	b.normal.set(lane, c.normal)
	tangent, _ := c.normal.Tangents()
	b.tangent.set(lane, tangent)
	first, second := &v.movers[c.a], &v.movers[c.b]
	b.friction[lane], b.invMassA[lane], b.invMassB[lane] = c.friction, first.invMass, second.invMass
	b.diagonalA.set(lane, first.invInertia.diagonal)
	b.mixedA.set(lane, first.invInertia.mixed)
	b.diagonalB.set(lane, second.invInertia.diagonal)
	b.mixedB.set(lane, second.invInertia.mixed)
	b.reads[lane], b.reads[laneCount+lane], b.writes[lane], b.writes[laneCount+lane] = c.a, c.b, -1, -1
	if c.movesA {
		b.writes[lane] = c.a
	}
	if c.movesB {
		b.writes[laneCount+lane] = c.b
	}
	for j := range points {
		p, found := &points[j], &c.patch.points[c.first+int32(j)]
		p.armA.set(lane, found.armA)
		p.armB.set(lane, found.armB)
		p.grip.set(lane, found.grip)
		p.gap[lane], p.push[lane], p.meanPush[lane] = found.gap, found.push, 0
	}
}

// lanesOf returns where a contact is solved.
func (v *solver) lanesOf(c *contact) (points []pointLanes, lane int) {
	return v.pointsOf(&v.batches[c.slot/laneCount]), int(c.slot) & (laneCount - 1)
}

// A colour is shared among threads in chunks of about this many points in each lane.
const pointsPerChunk = 48

// sweep runs over every contact, a colour at a time.
func (s *System) sweep(work func(s *System, chunk, first, end int)) {
	v := s.solver
	for colour, batches := range v.colours {
		n := batches.end - batches.first
		size := max(pointsPerChunk*len(v.batches)/len(v.points), 1)
		if colour == overflow {
			size = max(n, 1)
		}
		s.inChunks(batches.first, batches.end, size, work)
	}
}

func (s *System) warmBatches(_, first, end int)  { s.solver.warm(s.solver.batches[first:end]) }
func (s *System) solveBatches(_, first, end int) { s.solver.solve(s.solver.batches[first:end]) }

// relaxBatches passes over those that carry no force, and so have added no speed.
func (s *System) relaxBatches(_, first, end int) {
	v := s.solver
	for i := first; i <= end; i++ {
		if i < end && !v.isIdle(&v.batches[i]) {
			continue
		}
		if i > first {
			v.solve(v.batches[first:i])
		}
		first = i + 1
	}
}

func (v *solver) isIdle(b *batch) bool {
	for j := b.first; j < b.first+b.count; j++ {
		if p := &v.points[j]; p.push != (lanes{}) || p.grip != (vecLanes{}) {
			return false
		}
	}
	return true
}
