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
	// gains holds α·h/Δx² across the left, right, lower and upper face of each cell of a plane.
	gains    [4][]float64
	gain     num.Vec3
	perChunk int // planes
}

// Substeps returns how many substeps conduction needs to cover dt at diffusivity alpha, m²/s.
// At half the stability limit no temperature overshoots and no mode changes sign.
func (g *Grid) Substeps(dt, alpha float64) int {
	size := g.CellSize()
	return num.Steps(dt, 0.25/(alpha*num.Splat(1).Div(size).Len2()))
}

// Conduct advances ∂T/∂t = α∇²T by dt seconds.
func (s *System) Conduct(run *num.Runner, dt, alpha float64) {
	if len(s.Kelvin) == 0 {
		return
	}
	if s.conduction == nil {
		s.conduction = &conduction{}
	}
	c, substeps, size := s.conduction, s.Substeps(dt, alpha), s.CellSize()
	c.prepare(s.Res, num.Splat(alpha*dt/float64(substeps)).Div(size.Mul(size)))
	c.kelvin, c.simd = s.Kelvin, run.Pool.SIMD()
	for range substeps {
		copy(c.previous[s.Res[0]:], s.Kelvin)
		run.Run(num.Chunks(s.Res[2], c.perChunk), c)
	}
}

func (c *conduction) prepare(res [3]int, gain num.Vec3) {
	if c.res == res && c.gain == gain {
		return
	}
	nx, ny := res[0], res[1]
	c.res, c.gain, c.perChunk = res, gain, num.Chunks(chunkCells, nx*ny)
	c.previous = make([]float64, nx*ny*res[2]+2*nx)
	for face := range c.gains {
		c.gains[face] = make([]float64, nx*ny)
		for cell := range nx * ny {
			if atWall := [4]bool{cell%nx == 0, cell%nx == nx-1, cell/nx == 0, cell/nx == ny-1}; !atWall[face] {
				c.gains[face][cell] = gain.At(face / 2)
			}
		}
	}
}

// RunChunk updates some planes.
func (c *conduction) RunChunk(chunk int) {
	nx, plane := c.res[0], c.res[0]*c.res[1]
	from := func(k, offset int) []float64 { return c.previous[nx+k*plane+offset:] }
	for k, end := num.ChunkRange(chunk, c.res[2], c.perChunk); k < end; k++ {
		args := conductArgs{
			centre: from(k, 0), left: from(k, -1), right: from(k, 1), below: from(k, -nx), above: from(k, nx),
			back: from(max(k-1, 0), 0), front: from(min(k+1, c.res[2]-1), 0),
			leftGain: c.gains[0], rightGain: c.gains[1], belowGain: c.gains[2], aboveGain: c.gains[3], depthGain: c.gain.Z,
			next: c.kelvin[k*plane:],
		}
		// A partial vector would write into the next plane, which another thread may own.
		whole := plane - plane%conductLanes
		conduct(c.simd, &args, 0, whole)
		args.next = args.next[whole:]
		conduct(false, &args, whole, plane-whole)
	}
}
