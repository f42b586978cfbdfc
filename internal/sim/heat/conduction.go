package heat

import "worldsim/internal/num"

// chunkCells is about how many cells make a chunk worth handing to another thread.
const chunkCells = 16384

// conduction is the working memory of the explicit scheme, which takes one z plane at a time.
type conduction struct {
	res    [3]int
	simd   bool
	kelvin []float64
	// previous is a copy of the field with a row of padding at each end, so that the first and
	// last cells have neighbours to read. A wall's gain is zero, so their values do not matter.
	previous []float64
	// gains holds, for each face of each cell, the share of the difference across it that the cell
	// takes in a substep. In a uniform medium one plane serves for all.
	gains        [6][]float64
	stride       int      // from one plane of the gains to the next
	uniform      num.Vec3 // the gain along each axis that they were made for, if any
	conductivity []float64
}

// Substeps returns how many substeps conduction needs to cover dt at diffusivity alpha, m²/s.
// At half the stability limit no temperature overshoots and no mode changes sign.
func (g *Grid) Substeps(dt, alpha float64) int {
	size := g.CellSize()
	return num.Steps(dt, 0.25/(alpha*num.Splat(1).Div(size).Len2()))
}

// prepare takes a nil mixture if there is only the medium.
func (c *conduction) prepare(g *Grid, m *Matter, x *mixture, h float64) {
	size, plane := g.CellSize(), g.Res[0]*g.Res[1]
	perArea := num.Splat(h).Div(size.Mul(size))
	if x == nil && c.res == g.Res && c.uniform == perArea.Scale(m.Alpha) {
		return
	}
	c.res, c.previous = g.Res, num.Resize(c.previous, g.Cells()+2*g.Res[0])
	clear(c.previous)
	if x != nil {
		c.stride, c.uniform = plane, num.Vec3{}
		c.prepareMixture(g, m, x, perArea.Scale(size.Product()))
		return
	}
	c.stride, c.uniform = 0, perArea.Scale(m.Alpha)
	for face := range c.gains {
		gains, nx := zeroed(&c.gains[face], plane), g.Res[0]
		for cell := range gains {
			if atWall := [6]bool{cell%nx == 0, cell%nx == nx-1, cell/nx == 0, cell/nx == g.Res[1]-1}; !atWall[face] {
				gains[cell] = c.uniform.At(face / 2)
			}
		}
	}
}

// prepareMixture gives a face the harmonic mean of the conductivities on its two sides.
func (c *conduction) prepareMixture(g *Grid, m *Matter, x *mixture, scale num.Vec3) {
	k := zeroed(&c.conductivity, len(x.cells))
	for i := range k {
		k[i] = x.cells[i].conductivity(m)
	}
	for axis, stride := range g.strides() {
		lower, upper, inner := zeroed(&c.gains[2*axis], len(k)), zeroed(&c.gains[2*axis+1], len(k)), g.covering(g.Bounds)
		inner.high[axis]--
		factor := 2 * scale.At(axis)
		g.each(inner, func(cell int, _ [3]int) {
			if next := cell + stride; k[cell] > 0 && k[next] > 0 {
				conductance := factor * k[cell] * k[next] / (k[cell] + k[next])
				upper[cell], lower[next] = conductance/x.cells[cell].capacity, conductance/x.cells[next].capacity
			}
		})
	}
}

func (c *conduction) planesPerChunk() int { return num.Chunks(chunkCells, c.res[0]*c.res[1]) }

func (c *conduction) step(run *num.Runner, kelvin []float64) {
	c.kelvin, c.simd = kelvin, run.Pool.SIMD()
	copy(c.previous[c.res[0]:], kelvin)
	run.Run(num.Chunks(c.res[2], c.planesPerChunk()), c)
}

// RunChunk updates some planes.
func (c *conduction) RunChunk(chunk int) {
	nx, plane := c.res[0], c.res[0]*c.res[1]
	from := func(k, offset int) []float64 { return c.previous[nx+k*plane+offset:] }
	for k, end := num.ChunkRange(chunk, c.res[2], c.planesPerChunk()); k < end; k++ {
		gain := func(face int) []float64 { return c.gains[face][k*c.stride:] }
		args := conductArgs{
			centre: from(k, 0), left: from(k, -1), right: from(k, 1), below: from(k, -nx), above: from(k, nx),
			back: from(max(k-1, 0), 0), front: from(min(k+1, c.res[2]-1), 0),
			leftGain: gain(0), rightGain: gain(1), belowGain: gain(2), aboveGain: gain(3), backGain: gain(4), frontGain: gain(5),
			next: c.kelvin[k*plane:],
		}
		// A partial vector would write into the next plane, which another thread may own.
		whole := plane - plane%conductLanes
		conduct(c.simd, &args, 0, whole)
		args.next = args.next[whole:]
		conduct(false, &args, whole, plane-whole)
	}
}
