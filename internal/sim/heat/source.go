package heat

import (
	"fmt"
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

// RunSources delivers one tick of every source and drops those that expire. The capacity is in
// J/(m³·K). It reports whether a cooler reached absolute zero, and so took less than its power.
func (s *System) RunSources(dt, capacity float64) (frozeOut bool, err error) {
	if len(s.Sources) == 0 {
		return false, nil
	}
	s.allocate()
	perCell := capacity * s.CellSize().Product() // J/K
	for i := range s.Sources {
		source := &s.Sources[i]
		cells := 0
		s.eachHeated(source, func(int) { cells++ })
		rise := source.Power * dt / (perCell * float64(cells))
		s.eachHeated(source, func(cell int) {
			kelvin := s.Kelvin[cell] + rise
			s.Kelvin[cell], frozeOut = max(kelvin, 0), frozeOut || kelvin < 0
			if !(kelvin <= hottest) && err == nil {
				err = fmt.Errorf("heat: source %d took a cell beyond %g K", i, hottest)
			}
		})
	}
	s.Sources = slices.DeleteFunc(s.Sources, func(source Source) bool { return source.TTL == 1 })
	for i := range s.Sources {
		if s.Sources[i].TTL > 0 {
			s.Sources[i].TTL--
		}
	}
	return frozeOut, err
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
		s.eachCentre(num.Box{Min: source.Pos, Max: source.Pos}, func(cell int, _ num.Vec3) { visit(cell) })
	}
}
