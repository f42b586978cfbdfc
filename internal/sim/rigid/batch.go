package rigid

import (
	"unsafe"

	"worldsim/internal/num"
)

// The loops around the generated routines. Each has a vector twin that gives the same bits.

const laneCount = 4

// lanes is one number for each manifold of a batch.
type lanes [laneCount]float64

type vecLanes struct{ x, y, z lanes }

func (v *vecLanes) at(lane int) num.Vec3 { return num.V(v.x[lane], v.y[lane], v.z[lane]) }

func (v *vecLanes) set(lane int, to num.Vec3) { v.x[lane], v.y[lane], v.z[lane] = to.X, to.Y, to.Z }

func everyLane(x float64) lanes { return lanes{x, x, x, x} }

func ifLess(a, b, then, otherwise float64) float64 {
	if a < b {
		return then
	}
	return otherwise
}

const moverBytes = int(unsafe.Sizeof(mover{}))

func (v *solver) pointsOf(b *batch) []pointLanes { return v.points[b.first:][:b.count] }

func (v *solver) weigh(batches []batch) {
	if v.run.Pool.SIMD() {
		weighAVX2(&batches[0], &v.points[0], &v.movers[0], moverBytes, &v.pass, len(batches))
		return
	}
	for i := range batches {
		b := &batches[i]
		for j := range b.count {
			for lane := range int(b.used) {
				weighPoint(b, &v.points[b.first+j], &v.pass, lane)
			}
		}
	}
}

func (v *solver) warm(batches []batch) {
	if v.run.Pool.SIMD() {
		warmAVX2(&batches[0], &v.points[0], &v.movers[0], moverBytes, &v.pass, len(batches))
		return
	}
	var s pairLanes
	for i := range batches {
		b := &batches[i]
		for lane := range int(b.used) {
			v.gather(b, &s, lane)
			for j := range b.count {
				warmPoint(b, &v.points[b.first+j], &s, &v.pass, lane)
			}
			v.scatter(b, &s, lane)
		}
	}
}

// solve serves each point once. That would tip a face towards its last corner, so a batch of faces
// under a blow is solved until the corners agree.
func (v *solver) solve(batches []batch) {
	switch simd := v.run.Pool.SIMD(); {
	case simd && !v.gripping:
		pressAVX2(&batches[0], &v.points[0], &v.movers[0], moverBytes, &v.pass, len(batches))
		return
	case simd:
		solveAVX2(&batches[0], &v.points[0], &v.movers[0], moverBytes, &v.pass, len(batches))
		return
	}
	var s pairLanes
	for i := range batches {
		b := &batches[i]
		for lane := range int(b.used) {
			v.gather(b, &s, lane)
			openManifold(b, &s, lane)
		}
		for range facePasses {
			s.unrest = lanes{}
			for j := range b.count {
				for lane := range int(b.used) {
					if !v.gripping {
						pressPoint(b, &v.points[b.first+j], &s, &v.pass, lane)
					} else {
						solvePoint(b, &v.points[b.first+j], &s, &v.pass, lane)
					}
				}
			}
			if b.count == 1 || s.unrest == (lanes{}) {
				break
			}
		}
		for lane := range int(b.used) {
			v.scatter(b, &s, lane)
		}
	}
}

func (v *solver) gather(b *batch, s *pairLanes, lane int) {
	first, second := &v.movers[b.reads[lane]], &v.movers[b.reads[laneCount+lane]]
	s.velA.set(lane, first.vel)
	s.spinA.set(lane, first.spin)
	s.shiftA.set(lane, first.shift)
	s.turnA.set(lane, first.turn)
	s.velB.set(lane, second.vel)
	s.spinB.set(lane, second.spin)
	s.shiftB.set(lane, second.shift)
	s.turnB.set(lane, second.turn)
}

func (v *solver) scatter(b *batch, s *pairLanes, lane int) {
	if i := b.writes[lane]; i >= 0 {
		v.movers[i].vel, v.movers[i].spin = s.velA.at(lane), s.spinA.at(lane)
	}
	if i := b.writes[laneCount+lane]; i >= 0 {
		v.movers[i].vel, v.movers[i].spin = s.velB.at(lane), s.spinB.at(lane)
	}
}
