package fluid

import (
	"math"

	"worldsim/internal/num"
)

// listSize is how many candidates are listed at a time. Water at rest has about 430 in a window.
const listSize = 1024

func (v *solver) setPairConstants() {
	c, h := &v.columns, v.H
	c.support = float32(2 * h)
	c.cutoff2 = float32(4.0001 * h * h) // safely beyond the support, whatever the rounding
	c.floor2 = float32(0.01 * h * h)
	c.peakAt, c.peakSlope = float32(2*h/3), float32(4*h*h/3)
	c.diffusion = float32(0.2 * h * v.SoundSpeed)
	c.viscosity = float32(v.Viscosity * v.SoundSpeed * h * v.Density)
}

// filterArgs is read by assembly, by offset.
type filterArgs struct {
	x, y, z   []float32
	low, high Vec
	cutoff2   float32
}

// filter lists in kept the particles of some spans that are within the cutoff of a box, and
// returns how many. kept needs room for all of them and a vector more.
func filter(simd bool, k *filterArgs, spans, kept []int32) (n int) {
	if simd {
		return filterAVX2(k, spans, kept)
	}
	low, high, isPoint := k.low, k.high, k.low == k.high
	for ; len(spans) > 0; spans = spans[2:] {
		first, end := spans[0], spans[1]
		ys, zs := k.y[first:end], k.z[first:end]
		for i, x := range k.x[first:end] {
			y, z, nearest := ys[i], zs[i], low
			if !isPoint {
				nearest.X = num.Min32(num.Max32(x, low.X), high.X)
				nearest.Y = num.Min32(num.Max32(y, low.Y), high.Y)
				nearest.Z = num.Min32(num.Max32(z, low.Z), high.Z)
			}
			dx, dy, dz := x-nearest.X, y-nearest.Y, z-nearest.Z
			kept[n] = first + int32(i)
			if float32(dx*dx)+float32(dy*dy)+float32(dz*dz) < k.cutoff2 {
				n++
			}
		}
	}
	return n
}

// sums is what the neighbours add up to for each particle of a cluster, without constant factors.
type sums struct{ weight, rate, pushX, pushY, pushZ [pairsLanes]float32 }

func (k pairsArgs) into(total *sums) pairsArgs {
	k.weight, k.rate, k.pushx, k.pushy, k.pushz = total.weight[:], total.rate[:], total.pushX[:], total.pushY[:], total.pushZ[:]
	return k
}

type neighbourPass solver

// RunChunk advances some particles, a cluster at a time. A cluster is up to a vector's worth of
// particles that follow each other in one row, and so share nearly all their neighbours. Each
// particle sums its own in sorted order, so how clusters are cut changes no bit.
func (pass *neighbourPass) RunChunk(chunk int) {
	v := (*solver)(pass)
	start, end := num.ChunkRange(chunk, len(v.home), chunkSize)
	var (
		total  sums
		list   [listSize + pairsLanes]int32
		w      window
		sorted = v.order.sorted
		args   = v.columns.into(&total)
		box    = filterArgs{x: args.x, y: args.y, z: args.z, cutoff2: args.cutoff2}
		mover  = v.newMover(&v.reports[chunk], start, end)
	)
	v.order.open(&w, sorted[start].key, sorted[start].key)
	for first, last := start, 0; first < end; first = last + 1 {
		last = min(first+pairsLanes, end) - 1
		for sorted[last].key>>binBits != sorted[first].key>>binBits {
			last--
		}
		v.order.slide(&w, sorted[first].key, sorted[last].key)
		box.low, box.high = v.boxOf(first, last+1)
		total = sums{}
		around := surroundings{list: list[:]}
		if v.sumWindow(&args, &box, &w, first, last+1-first, list[:]) {
			around.spans = w[:]
		}
		mover.advance(first, last+1, &total, &around, num.Box{Min: box.low.Wide(), Max: box.high.Wide()})
	}
	v.reports[chunk].extent = extentOf(v.work[start:end])
}

func (v *solver) boxOf(first, end int) (low, high Vec) {
	x := v.columns.x[first:end]
	y, z := v.columns.y[first:][:len(x)], v.columns.z[first:][:len(x)]
	low = Vec{x[0], y[0], z[0]}
	high = low
	for i := 1; i < len(x); i++ {
		low = Vec{min(low.X, x[i]), min(low.Y, y[i]), min(low.Z, z[i])}
		high = Vec{max(high.X, x[i]), max(high.Y, y[i]), max(high.Z, z[i])}
	}
	return low, high
}

// sumWindow reports whether the whole window fits in the list.
func (v *solver) sumWindow(args *pairsArgs, box *filterArgs, w *window, first, count int, list []int32) bool {
	candidates := 0
	for i := 0; i < len(w); i += 2 {
		candidates += int(w[i+1] - w[i])
	}
	if candidates <= listSize {
		pairs(v.simd, args, first, count, list[:filter(v.simd, box, w[:], list)])
		return true
	}
	for i := 0; i < len(w); i += 2 {
		for from := w[i]; from < w[i+1]; from += listSize {
			piece := [2]int32{from, min(from+listSize, w[i+1])}
			pairs(v.simd, args, first, count, list[:filter(v.simd, box, piece[:], list)])
		}
	}
	return false
}

// splineScale returns 1/(8πh⁶), which turns 2a³ − b³ into the kernel W. See pairKernel in tools/kernelgen.
func splineScale(h float64) float64 { return 1 / (8 * math.Pi * h * h * h * h * h * h) }

// spline returns the kernel W at a distance, 1/m³.
func spline(r, h float64) float64 {
	a := max(h+h-r, 0)
	b := max(a-r, 0)
	return float64(splineScale(h) * (float64(2*a*a*a) - float64(b*b*b)))
}

// eachNear visits the particles within 2h of a point, with the kernel's value there in 1/m³.
// The particles must be sorted; they are numbered by their place in the columns.
func (v *solver) eachNear(point num.Vec3, visit func(j int32, weight float64)) {
	var w window
	key := v.keys.key(Narrow(point))
	v.order.open(&w, key, key)
	for i := 0; i < len(w); i += 2 {
		for j := w[i]; j < w[i+1]; j++ {
			if r2 := v.position(j).Sub(point).Len2(); r2 < 4*v.H*v.H {
				visit(j, spline(math.Sqrt(r2), v.H))
			}
		}
	}
}

func (v *solver) position(j int32) num.Vec3 {
	return Vec{v.columns.x[j], v.columns.y[j], v.columns.z[j]}.Wide()
}

func (v *solver) velocity(j int32) num.Vec3 {
	return Vec{v.columns.vx[j], v.columns.vy[j], v.columns.vz[j]}.Wide()
}
