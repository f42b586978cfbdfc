package heat

import (
	"math"

	"worldsim/internal/num"
)

// Mark notes where the medium is, before matter moves.
func (s *System) Mark(m *Matter) {
	x, w := s.survey(m), s.work()
	w.marked = num.Resize(w.marked, len(x.cells))
	for i := range x.cells {
		w.marked[i] = x.cells[i].medium
	}
}

// Displace follows Mark. Medium that matter has pushed out of cells goes, with its heat, to those that
// matter has left. An inflow of water, m³, pushes as much of it out of the world.
func (s *System) Displace(m *Matter, inflow float64) { s.displace(m, s.survey(m), inflow) }

func (s *System) displace(m *Matter, x *mixture, inflow float64) {
	s.allocate()
	marked := s.work().marked
	var lost, lostHeat, gained, gainedHeat float64 // in cells, and in K·cells
	coldest, warmest := math.Inf(1), math.Inf(-1)
	for i, before := range marked {
		switch change, warmth := x.cells[i].medium-before, s.Kelvin[i]-Ambient; {
		case change < 0:
			lost, lostHeat = lost-change, lostHeat-float64(change*warmth)
			coldest, warmest = min(coldest, s.Kelvin[i]), max(warmest, s.Kelvin[i])
		case change > 0:
			gained, gainedHeat = gained+change, gainedHeat+float64(change*warmth)
		}
	}
	// Each cell has so far been filled up at its own temperature, which leaves this much heat over.
	owed, leaving := lostHeat-gainedHeat, inflow/s.CellSize().Product()
	if leaving > 0 && lost > 0 {
		owed -= float64(min(leaving/lost, 1) * lostHeat)
	} else if leaving < 0 && gained > 0 {
		owed += float64(min(-leaving/gained, 1) * gainedHeat)
	}
	if owed == 0 {
		return
	}
	gap := func(i int) float64 { // how far the newcomer may go and not overshoot
		if owed > 0 {
			return float64(max(x.cells[i].medium-marked[i], 0) * max(warmest-s.Kelvin[i], 0))
		}
		return float64(max(x.cells[i].medium-marked[i], 0) * min(coldest-s.Kelvin[i], 0))
	}
	room := 0.0
	for i := range marked {
		room += gap(i)
	}
	share := min(math.Abs(owed/room), 1)
	for i := range marked {
		if moved := float64(share * gap(i)); moved != 0 {
			s.Kelvin[i] += moved / x.cells[i].medium
		}
	}
	if share == 1 {
		s.spreadEvenly(m, x, (owed-room)*m.Capacity*s.CellSize().Product())
	}
}

// spreadEvenly gives joules to all the water and the medium alike.
func (s *System) spreadEvenly(m *Matter, x *mixture, joules float64) {
	medium := 0.0
	for i := range x.cells {
		medium += x.cells[i].medium
	}
	capacity := float64(medium*m.Capacity*s.CellSize().Product()) + float64(float64(len(m.Warmth))*m.particleCapacity())
	if capacity == 0 {
		return
	}
	for i := range s.Kelvin {
		s.Kelvin[i] = max(s.Kelvin[i]+joules/capacity, 0)
	}
	for i := range m.Warmth {
		m.Warmth[i] = max(m.Warmth[i]+joules/capacity, -Ambient)
	}
}
