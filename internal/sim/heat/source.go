package heat

import (
	"slices"

	"worldsim/internal/num"
)

// Source is a heater, or a cooler if its power is negative.
type Source struct {
	ID     uint64   `col:"id"`
	Pos    num.Vec3 `col:"px py pz"` // m
	Radius float64  `col:"radius"`   // m
	Power  float64  `col:"power_w"`  // W
	TTL    uint64   `col:"ttl"`      // ticks left, or 0 for ever
}

// dose is what the sources do to one temperature in a substep.
type dose struct {
	kelvin *float64
	rise   float64
}

// planDoses warms all that a source's cells hold at one rate. It takes a nil mixture if there is only the medium.
func (s *System) planDoses(m *Matter, x *mixture, h float64) {
	w := s.work()
	if w.doses = w.doses[:0]; len(s.Sources) == 0 {
		return
	}
	kelvin, plain := s.Kelvin, m.Capacity*s.CellSize().Product()
	rises, solid := zeroed(&w.rises, s.Cells()), zeroed(&w.solid, s.Cells())
	if x != nil {
		kelvin = x.kelvin
		for _, p := range x.portions {
			solid[p.cell] += float64(p.share * m.Bodies[p.owner].Capacity)
		}
	}
	for i := range s.Sources {
		source, capacity := &s.Sources[i], 0.0
		s.eachHeated(source, func(cell int) {
			if x == nil {
				capacity += float64(plain)
			} else {
				capacity += x.cells[cell].capacity + solid[cell]
			}
		})
		s.eachHeated(source, func(cell int) { rises[cell] += source.Power * h / capacity })
	}
	for cell, rise := range rises {
		if rise != 0 && (x == nil || x.cells[cell].capacity > 0) {
			w.doses = append(w.doses, dose{&kelvin[cell], rise})
		}
	}
	for i := 0; x != nil && i < len(x.portions); i++ {
		if p := x.portions[i]; rises[p.cell] != 0 {
			w.doses = append(w.doses, dose{m.Bodies[p.owner].Kelvin, rises[p.cell] * p.share})
		}
	}
}

func zeroed(memory *[]float64, n int) []float64 {
	*memory = num.Resize(*memory, n)
	clear(*memory)
	return *memory
}

func (w *work) deliver() (frozeOut bool) {
	for _, d := range w.doses {
		kelvin := *d.kelvin + d.rise
		*d.kelvin, frozeOut = max(kelvin, 0), frozeOut || kelvin < 0
	}
	return frozeOut
}

func (s *System) ageSources() {
	s.Sources = slices.DeleteFunc(s.Sources, func(source Source) bool { return source.TTL == 1 })
	for i := range s.Sources {
		if s.Sources[i].TTL > 0 {
			s.Sources[i].TTL--
		}
	}
}

// eachHeated visits the cells whose centres are within a source, or else the nearest cell.
func (s *System) eachHeated(source *Source, visit func(cell int)) {
	found := false
	s.eachCentre(num.BoxAround(source.Pos, num.Splat(source.Radius)), func(cell int, centre num.Vec3) {
		if centre.Sub(source.Pos).Len2() <= source.Radius*source.Radius {
			found = true
			visit(cell)
		}
	})
	if !found {
		visit(s.CellAt(source.Pos))
	}
}
