package render

import (
	"math"

	"worldsim/internal/num"
)

// rect is a solid's outline as seen from the camera or the sun.
type rect struct{ left, top, right, bottom float64 }

func nowhere() rect { return rect{math.Inf(1), math.Inf(1), math.Inf(-1), math.Inf(-1)} }

func (r rect) union(o rect) rect {
	return rect{min(r.left, o.left), min(r.top, o.top), max(r.right, o.right), max(r.bottom, o.bottom)}
}

// bins lists, for each cell of a plane, the solids that a ray through it may meet.
type bins struct {
	area  rect
	side  int
	cells [][]int32
	rects []rect
}

func newBins(area rect, rects []rect) *bins {
	side := num.FloorIn(2*math.Sqrt(float64(len(rects))), 16, 128)
	b := &bins{area, side, make([][]int32, side*side), rects}
	for index, r := range rects {
		if r.right < area.left || r.left > area.right || r.bottom < area.top || r.top > area.bottom {
			continue
		}
		left, top := b.cell(r.left, r.top)
		right, bottom := b.cell(r.right, r.bottom)
		for j := top; j <= bottom; j++ {
			for i := left; i <= right; i++ {
				b.cells[i+side*j] = append(b.cells[i+side*j], int32(index))
			}
		}
	}
	return b
}

func (b *bins) cell(x, y float64) (i, j int) {
	a, n := &b.area, float64(b.side)
	return num.FloorIn(n*(x-a.left)/(a.right-a.left), 0, b.side-1), num.FloorIn(n*(y-a.top)/(a.bottom-a.top), 0, b.side-1)
}

// nearest returns the first solid that a ray through (x, y) meets before limit, or nil.
func (b *bins) nearest(solids []solid, x, y float64, origin, direction num.Vec3, limit float64) (hit *solid, distance float64) {
	i, j := b.cell(x, y)
	for _, index := range b.cells[i+b.side*j] {
		if r := &b.rects[index]; x >= r.left && x <= r.right && y >= r.top && y <= r.bottom {
			if t := solids[index].Ray(origin, direction); t < limit {
				hit, limit = &solids[index], t
			}
		}
	}
	return hit, limit
}

// outlines returns the rectangle of each solid under a projection, and their union.
func outlines(solids []solid, project func(num.Vec3) rect) (rects []rect, all rect) {
	rects, all = make([]rect, len(solids)), nowhere()
	for i := range solids {
		rects[i] = nowhere()
		for _, corner := range corners(solids[i].Bounds()) {
			rects[i] = rects[i].union(project(corner))
		}
		all = all.union(rects[i])
	}
	return rects, all
}
