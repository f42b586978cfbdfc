package nbody

import (
	"math"

	"worldsim/internal/num"
)

// The tree is that of Barnes and Hut (1986), walked once for each group of nearby masses (Barnes,
// 1990). A cell that looks small from the whole group acts as one mass at its centre of mass.
const (
	// A cell is small if its diameter over its distance is under these. The errors of round cells
	// cancel, and those of a disc's flat ones add up.
	flatAngle, roundAngle = 0.32, 0.7
	leafSize              = 6
	groupSize             = 64
	groupsPerChunk        = 8
	listSize              = 512
)

// cell is a node of the tree. Nodes lie in depth-first order, so a cell's first child follows it.
type cell struct {
	centre     num.Vec3
	gm         float64
	open2      float64 // within the root of this, look inside
	first, end int32   // its masses
	next       int32   // the cell after all its descendants
}

type group struct {
	box        num.Box
	first, end int32
}

type tree struct {
	field  *field
	places []place // in the tree's order
	cells  []cell
	groups []group
}

type place struct {
	pos   num.Vec3
	index int32
}

// build lays the field's positions out in the tree's order.
func (t *tree) build(f *field, masses []Mass) {
	t.field, t.places, t.cells, t.groups = f, num.Resize(t.places, len(masses)), t.cells[:0], t.groups[:0]
	for i := range masses {
		t.places[i] = place{masses[i].Pos, int32(i)}
	}
	t.addCell(masses, 0, int32(len(masses)), false, 0)
}

// addCell halves the masses' own box across its longest side, so distant strays cost no depth.
func (t *tree) addCell(masses []Mass, first, end int32, grouped bool, depth int) (all moments) {
	box, at := boxOf(t.places[first:end]), len(t.cells)
	if !grouped && end-first <= groupSize {
		t.groups, grouped = append(t.groups, group{box, first, end}), true
	}
	t.cells = append(t.cells, cell{})
	if end-first <= leafSize {
		for i := first; i < end; i++ {
			t.field.set(int(i), &masses[t.places[i].index])
			all.absorb(moments{centre: t.places[i].pos, gm: t.field.gm[i]})
		}
	} else {
		middle := first + split(t.places[first:end], &box, depth)
		for _, half := range [2][2]int32{{first, middle}, {middle, end}} {
			all.absorb(t.addCell(masses, half[0], half[1], grouped, depth+1))
		}
	}
	radius2 := all.centre.Sub(box.Min).Max(box.Max.Sub(all.centre)).Len2()
	angle := flatAngle + float64((roundAngle-flatAngle)*min(2*all.roundness(), 1))
	t.cells[at] = cell{all.centre, all.gm, 4 * radius2 / (angle * angle), first, end, int32(len(t.cells))}
	return all
}

// moments describes some masses.
type moments struct {
	centre num.Vec3
	gm     float64
	spread num.Mat3 // the covariance of their positions
}

func (m *moments) absorb(o moments) {
	m.gm += o.gm
	apart, share := o.centre.Sub(m.centre), o.gm/max(m.gm, 1e-300)
	m.centre = m.centre.AddScaled(apart, share)
	for axis := range m.spread {
		m.spread[axis] = m.spread[axis].AddScaled(apart, share*apart.At(axis)).Scale(1-share).AddScaled(o.spread[axis], share)
	}
}

// roundness is 1 for a ball, and 0 for masses in a plane.
func (m *moments) roundness() float64 {
	scale := 3 / max(m.spread[0].X+m.spread[1].Y+m.spread[2].Z, 1e-300)
	return max(m.spread[0].Scale(scale).Cross(m.spread[1].Scale(scale)).Dot(m.spread[2].Scale(scale)), 0)
}

func boxOf(places []place) num.Box {
	box := num.Box{Min: num.Splat(math.Inf(1)), Max: num.Splat(math.Inf(-1))}
	for i := range places {
		box.Min, box.Max = box.Min.Min(places[i].pos), box.Max.Max(places[i].pos)
	}
	return box
}

// split moves the places below the middle of the box to the front, and returns how many they are.
func split(places []place, box *num.Box, depth int) int32 {
	const deepest = 200 // beyond which the masses are as good as coincident
	axis := box.Size().LargestAxis()
	middle, below := box.Centre().At(axis), 0
	for i := range places {
		places[i], places[below] = places[below], places[i]
		if places[below].pos.At(axis) < middle {
			below++
		}
	}
	if below == 0 || below == len(places) || depth > deepest {
		below = len(places) / 2
	}
	return int32(below)
}

// sources is what pulls on one group. The group's own masses come last, as the kernel's lanes.
type sources struct {
	x, y, z, gm [listSize + groupSize + attractLanes]float64
	ax, ay, az  [groupSize + attractLanes]float64
	n           int
}

func (s *sources) add(pos num.Vec3, gm float64) {
	s.x[s.n], s.y[s.n], s.z[s.n], s.gm[s.n] = pos.X, pos.Y, pos.Z, gm
	s.n++
}

// RunChunk finds the gravity in some groups.
func (t *tree) RunChunk(chunk int) {
	var s sources
	first, end := num.ChunkRange(chunk, len(t.groups), groupsPerChunk)
	for i := first; i < end; i++ {
		t.pullOn(&t.groups[i], &s)
	}
}

func (t *tree) pullOn(g *group, s *sources) {
	f, count := t.field, int(g.end-g.first)
	args := attractArgs{s.x[:], s.y[:], s.z[:], s.gm[:], s.ax[:], s.ay[:], s.az[:], f.softening2}
	copy(s.x[listSize:], f.x[g.first:g.end])
	copy(s.y[listSize:], f.y[g.first:g.end])
	copy(s.z[listSize:], f.z[g.first:g.end])
	clear(args.ax)
	clear(args.ay)
	clear(args.az)
	for at := int32(0); at < int32(len(t.cells)); {
		c := &t.cells[at]
		switch gap := g.box.Min.Sub(c.centre).Max(c.centre.Sub(g.box.Max)).Max(num.Vec3{}); {
		case gap.Len2() >= c.open2:
			s.add(c.centre, c.gm)
			at = c.next
		case c.next == at+1:
			for i := c.first; i < c.end; i++ {
				s.add(f.position(i), f.gm[i])
			}
			fallthrough
		default:
			at++
		}
		if s.n > listSize-leafSize || at == int32(len(t.cells)) {
			attract(f.simd, &args, listSize, count, s.n)
			s.n = 0
		}
	}
	for i, p := range t.places[g.first:g.end] {
		f.ax[p.index], f.ay[p.index], f.az[p.index] = s.ax[i], s.ay[i], s.az[i]
	}
}
