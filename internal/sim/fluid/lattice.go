package fluid

import (
	"math"

	"worldsim/internal/num"
)

// Region is a volume to fill with water: a ball if Radius is set, and otherwise the box.
type Region struct {
	Box    num.Box
	Radius float64
}

// Ball returns a ball as a Region.
func Ball(centre num.Vec3, radius float64) Region {
	return Region{num.BoxAround(centre, num.Splat(radius)), radius}
}

// lattice is the sites of a region that are within the bounds: origin + step·(i, j, k), with
// the indices from low to high, both included.
type lattice struct {
	origin, step num.Vec3
	low, high    [3]int
	radius       float64 // in steps, or 0 for a box
	clipped      bool    // the bounds cut into the region
}

// mostSites bounds an index, so that products of three do not overflow.
const mostSites = 1 << 20

func (r *Region) lattice(c *Settings) lattice {
	if r.Radius > 0 {
		return r.ballLattice(c)
	}
	return r.boxLattice(c)
}

// ballLattice is cubic, with one site at the centre.
func (r *Region) ballLattice(c *Settings) lattice {
	pitch := c.Pitch()
	l := lattice{origin: r.Box.Centre(), step: num.Splat(pitch), radius: r.Radius / pitch}
	// Jitter may bring in a site that lies just outside the margin.
	inside := r.Box.Grow(1e-9).Intersect(c.Bounds.Grow((jitter - wallMargin) * c.H))
	for axis := range 3 {
		l.low[axis] = -num.FloorIn((l.origin.At(axis)-inside.Min.At(axis))/pitch, -mostSites, mostSites)
		l.high[axis] = num.FloorIn((inside.Max.At(axis)-l.origin.At(axis))/pitch, -mostSites, mostSites)
		reach := num.FloorIn(l.radius, 0, mostSites)
		l.clipped = l.clipped || l.low[axis] > -reach || l.high[axis] < reach
	}
	return l
}

// boxLattice is stretched to meet the box's sides, and keeps one pitch³ per site by squeezing its
// layers to match. So the box holds its volume of water to within half a layer.
func (r *Region) boxLattice(c *Settings) lattice {
	box, pitch := r.Box.Intersect(c.Bounds), c.Pitch()
	l := lattice{high: [3]int{-1, -1, -1}, clipped: box != r.Box}
	size := box.Size()
	if min(size.X, size.Y, size.Z) < pitch/2 {
		return l
	}
	l.step = stepsAcross(size, pitch)
	nx, ny, nz := sitesAlong(size.X, pitch), sitesAlong(size.Y, l.step.Y), sitesAlong(size.Z, pitch)
	// Under a lid the top layer needs room of its own.
	if box.Min.Y+float64((float64(ny)-0.1)*l.step.Y) > c.Bounds.Max.Y {
		ny--
	}
	l.origin, l.high = box.Min.AddScaled(l.step, 0.5), [3]int{nx - 1, ny - 1, nz - 1}
	return l
}

func sitesAlong(length, step float64) int { return num.FloorIn(length/step+0.5, 1, mostSites) }

func stepsAcross(size num.Vec3, pitch float64) num.Vec3 {
	x, z := size.X/float64(sitesAlong(size.X, pitch)), size.Z/float64(sitesAlong(size.Z, pitch))
	return num.V(x, pitch*pitch*pitch/(x*z), z)
}

func (l *lattice) site(i, j, k int) num.Vec3 {
	return l.origin.Add(l.step.Mul(num.V(float64(i), float64(j), float64(k))))
}

// row returns the range of i in row (j, k), which is empty if first > last.
func (l *lattice) row(j, k int) (first, last int) {
	if l.radius == 0 {
		return l.low[0], l.high[0]
	}
	room := float64(l.radius*l.radius*(1+1e-12)) - float64(j*j+k*k)
	if room < 0 {
		return 0, -1
	}
	half := num.FloorIn(math.Sqrt(room), 0, mostSites)
	return max(l.low[0], -half), min(l.high[0], half)
}

// count returns the number of sites. A large lattice is sampled, so that counting is always quick.
func (l *lattice) count() float64 {
	const mostRows = 256
	rows := func(axis int) (n, stride int) {
		n = max(l.high[axis]-l.low[axis]+1, 0)
		return n, max(num.Chunks(n, mostRows), 1)
	}
	ny, strideY := rows(1)
	nz, strideZ := rows(2)
	sites, sampled := 0, 0
	for j := l.low[1] + strideY/2; j <= l.high[1]; j += strideY {
		for k := l.low[2] + strideZ/2; k <= l.high[2]; k += strideZ {
			first, last := l.row(j, k)
			sites, sampled = sites+max(last-first+1, 0), sampled+1
		}
	}
	if sampled == 0 {
		return 0
	}
	return float64(float64(sites) * (float64(ny*nz) / float64(sampled)))
}
