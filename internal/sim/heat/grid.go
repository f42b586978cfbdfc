// Package heat moves heat between a medium on a grid of cells, the water and bodies in it, heaters and walls.
//
// The medium, each particle and each body has a temperature of its own. A tick gathers them on the
// grid, moves heat there, and hands the change back. The equations are in docs/physics.md.
package heat

import "worldsim/internal/num"

// Ambient is the temperature at which every cell starts, K.
const Ambient = 293.15

// Grid divides a box into cells. Cell (i, j, k) is centred at min + (index + ½)·size/res and is
// element i + nx·(j + ny·k).
type Grid struct {
	Bounds num.Box
	Res    [3]int
}

// Cells returns the number of cells.
func (g *Grid) Cells() int { return g.Res[0] * g.Res[1] * g.Res[2] }

// CellSize returns the sides of one cell, m.
func (g *Grid) CellSize() num.Vec3 {
	return g.Bounds.Size().Div(num.V(float64(g.Res[0]), float64(g.Res[1]), float64(g.Res[2])))
}

// coordinates returns a point in cells from the lowest corner.
func (g *Grid) coordinates(p num.Vec3) num.Vec3 { return p.Sub(g.Bounds.Min).Div(g.CellSize()) }

// block is the cells from low to high on each axis, both included.
type block struct{ low, high [3]int }

// covering returns the cells that a box touches, or the nearest ones if it is outside the grid.
func (g *Grid) covering(box num.Box) block {
	return g.between(g.coordinates(box.Min), g.coordinates(box.Max))
}

func (g *Grid) between(from, to num.Vec3) (b block) {
	for axis, res := range g.Res {
		b.low[axis], b.high[axis] = num.FloorIn(from.At(axis), 0, res-1), num.FloorIn(to.At(axis), 0, res-1)
	}
	return b
}

// each visits the cells of a block in the order of their elements.
func (g *Grid) each(b block, visit func(cell int, at [3]int)) {
	for k := b.low[2]; k <= b.high[2]; k++ {
		for j := b.low[1]; j <= b.high[1]; j++ {
			for i := b.low[0]; i <= b.high[0]; i++ {
				visit(i+g.Res[0]*(j+g.Res[1]*k), [3]int{i, j, k})
			}
		}
	}
}

// eachCentre visits the cells that a box touches, with their centres.
func (g *Grid) eachCentre(box num.Box, visit func(cell int, centre num.Vec3)) {
	size := g.CellSize()
	g.each(g.covering(box), func(cell int, at [3]int) {
		visit(cell, g.Bounds.Min.Add(size.Mul(num.V(float64(at[0])+0.5, float64(at[1])+0.5, float64(at[2])+0.5))))
	})
}

// CellAt returns the cell that holds a point, or the nearest.
func (g *Grid) CellAt(p num.Vec3) int {
	at := g.covering(num.Box{Min: p, Max: p}).low
	return at[0] + g.Res[0]*(at[1]+g.Res[1]*at[2])
}

func (g *Grid) indices(cell int) [3]int {
	return [3]int{cell % g.Res[0], cell / g.Res[0] % g.Res[1], cell / (g.Res[0] * g.Res[1])}
}

func (g *Grid) strides() [3]int { return [3]int{1, g.Res[0], g.Res[0] * g.Res[1]} }
