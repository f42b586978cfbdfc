package polytrack

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// Track is one as the game's editor exports it.
type Track struct {
	Name, Author string
	Modified     *uint32 // Unix seconds
	Environment  int     // 0 summer, 1 winter, 2 desert
	Sun          int     // from 0 to 179
	Parts        []Part
}

// Part is one that is placed on a track.
type Part struct {
	ID       int
	Cell     [3]int // of 5 units; y is up
	Rotation int    // quarter turns
	Axis     int    // +y, −y, +x, −x, +z, −z
	Color    int
	Order    int // of a checkpoint or a start
}

const cellSize = 5

func (p *Part) isStart() bool      { return p.ID == 5 || p.ID >= 91 && p.ID <= 93 }
func (p *Part) isCheckpoint() bool { return p.ID == 52 || p.ID == 65 || p.ID == 75 || p.ID == 77 }
func (p *Part) isFinish() bool     { return p.ID == 6 || p.ID == 74 || p.ID == 76 || p.ID == 78 }

func (p *Part) orderBytes() int {
	switch {
	case p.isStart():
		return 4
	case p.isCheckpoint():
		return 2
	}
	return 0
}

func (p *Part) check() error {
	const lastID = 189
	switch {
	case p.ID < 0 || p.ID > lastID || slices.Contains([]int{40, 60, 84, 89}, p.ID):
		return fmt.Errorf("a part has the id %d; version 0.6 has 0 to %d, without 40, 60, 84 and 89", p.ID, lastID)
	case uint(p.Rotation) > 3 || uint(p.Axis) > 5:
		return fmt.Errorf("the part at %v has rotation %d and axis %d; they must be from 0 to 3 and from 0 to 5", p.Cell, p.Rotation, p.Axis)
	case uint(p.Color) > 3 && uint(p.Color-32) > 8:
		return fmt.Errorf("the part at %v has colour %d; it must be from 0 to 3, or from 32 to 40", p.Cell, p.Color)
	case p.Order < 0 || p.Order >= 1<<(8*p.orderBytes()):
		return fmt.Errorf("the part at %v has order %d; it must be from 0 to %d", p.Cell, p.Order, 1<<(8*p.orderBytes())-1)
	case slices.Min(p.Cell[:]) < math.MinInt32 || slices.Max(p.Cell[:]) > math.MaxInt32:
		return fmt.Errorf("a part is at %v; a cell must fit in 32 bits", p.Cell)
	}
	return nil
}

// start returns the place of the last start of the highest order, or −1.
func (t *Track) start() int {
	best := -1
	for i := range t.Parts {
		if p := &t.Parts[i]; p.isStart() && (best < 0 || p.Order >= t.Parts[best].Order) {
			best = i
		}
	}
	return best
}

func (t *Track) sorted() []Part {
	return slices.SortedFunc(slices.Values(t.Parts), func(a, b Part) int {
		return cmp.Or(a.ID-b.ID, slices.Compare(a.Cell[:], b.Cell[:]), a.Rotation-b.Rotation, a.Axis-b.Axis, a.Color-b.Color, a.Order-b.Order)
	})
}

func (t *Track) bounds() (least, most [3]int) {
	for i, p := range t.Parts {
		if i == 0 {
			least, most = p.Cell, p.Cell
		}
		for axis, x := range p.Cell {
			least[axis], most[axis] = min(least[axis], x), max(most[axis], x)
		}
	}
	return least, most
}

func (t *Track) check() error {
	const widest = 1 << 24
	if uint(t.Environment) > 2 || uint(t.Sun) > 179 {
		return fmt.Errorf("its environment is %d and its sun %d; they must be from 0 to 2 and from 0 to 179", t.Environment, t.Sun)
	}
	if longest := max(len(t.Name), len(t.Author)); longest > math.MaxUint8 {
		return fmt.Errorf("its name or its author has %d bytes; at most 255 are allowed", longest)
	}
	for i := range t.Parts {
		if err := t.Parts[i].check(); err != nil {
			return err
		}
	}
	if least, most := t.bounds(); max(most[0]-least[0], most[1]-least[1], most[2]-least[2]) >= widest {
		return fmt.Errorf("it reaches from %v to %v; it must be under %d cells wide", least, most, widest)
	}
	return nil
}
