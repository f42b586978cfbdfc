package grid

import (
	"math"
	"slices"

	"worldsim/internal/num"
)

// sample is the numbers at one place of 16 tiles: eight as real parts, and then eight as imaginary parts.
const sample = 2 * lanes

// fourier is a plan for wide stencils. It transforms along each row, and sums down the rows directly, so that a row's
// result follows from the rows of its halo alone. A row is cut into tiles that overlap, in groups of 16. A mirrored stencil's
// spectrum is real, so the two tiles of a complex lane never mix.
type fourier struct {
	length, useful, groups, halo int
	radices                      []int
	twiddles                     [][]float32 // of each stage
}

// cost is that of a row, in pairs that weigh could sum for as much. The transforms were timed at about this many for each number.
func (f *fourier) cost(radius int) int {
	const transforms = 12
	return f.rowLength() * (transforms + radius + 1)
}

func (f *fourier) rowLength() int { return f.groups * f.length * sample }

// pitch is an odd number of blocks, so that the same columns of many rows do not compete for a few places in the cache.
func (f *fourier) pitch() int { return (f.rowLength()/block | 1) * block }

func planFourier(width, halo int) (best *fourier) {
	for _, radices := range [][]int{{4, 3, 2}, {4, 4, 2}, {4, 4, 3}, {4, 4, 4}, {4, 4, 3, 2}, {4, 4, 4, 2}, {4, 4, 4, 3}, {4, 4, 4, 4}} {
		f := &fourier{length: 1, halo: halo, radices: radices}
		for _, radix := range radices {
			f.length *= radix
		}
		if f.useful = (f.length - 2*halo) / lanes * lanes; f.useful <= 0 {
			continue
		}
		if f.groups = num.Chunks(width, sample*f.useful); best == nil || f.rowLength() < best.rowLength() {
			best = f
		}
	}
	return best
}

func turnOf(numerator, denominator int) (cos, sin float64) {
	angle := float64(2 * math.Pi * float64(numerator%denominator) / float64(denominator))
	return num.Cos(angle), num.Sin(angle)
}

// small keeps what rounding leaves of a zero from giving denormals.
func small(x float64) float32 {
	if math.Abs(x) < 1e-15 {
		return 0
	}
	return float32(x)
}

func (f *fourier) addTwiddles() {
	interleaved := 1 // transforms, each of length/interleaved samples
	for _, radix := range f.radices {
		var twiddles []float32
		for j := range f.length / radix {
			for k := 1; k < radix; k++ {
				cos, sin := turnOf(j/interleaved*k, f.length/interleaved)
				twiddles = append(twiddles, small(cos), small(-sin))
			}
		}
		f.twiddles, interleaved = append(f.twiddles, twiddles), interleaved*radix
	}
}

// frequencyAt undoes the reversal of digits that the stages leave.
func (f *fourier) frequencyAt(place int) (frequency int) {
	for _, radix := range slices.Backward(f.radices) {
		frequency, place = frequency*radix+place%radix, place/radix
	}
	return frequency
}

// spectrumOf returns the weights for weigh: for each two places of the spectrum, those of each two rows that are opposite.
func (f *fourier) spectrumOf(s *stencil) (weights []float32) {
	cosines := make([]float64, f.length)
	for i := range cosines {
		cosines[i], _ = turnOf(i, f.length)
	}
	for place := 0; place < f.length; place += 2 {
		for dr := 0; dr <= s.radius; dr++ {
			for _, frequency := range [2]int{f.frequencyAt(place), f.frequencyAt(place + 1)} {
				sum := s.at(dr, 0)
				for dc := 1; dc <= s.radius; dc++ {
					sum += float64(2 * s.at(dr, dc) * cosines[frequency*dc%f.length])
				}
				if dr == 0 { // the row pairs with itself
					sum /= 2
				}
				weights = append(weights, small(sum/float64(f.length)))
			}
		}
	}
	return weights
}

// stage moves samples between those that are a part of the whole apart, and those that are together.
func (f *fourier) stage(simd, isInverse bool, stage int, apart, together []float32) {
	radix, twiddles := f.radices[stage], f.twiddles[stage]
	count := f.length / radix
	part := func(i int) []float32 { return apart[i*count*sample:] }
	switch {
	case radix == 2 && isInverse:
		inverse2(simd, &inverse2Args{part(0), part(1), together, twiddles}, count)
	case radix == 2:
		forward2(simd, &forward2Args{part(0), part(1), together, twiddles}, count)
	case radix == 3 && isInverse:
		inverse3(simd, &inverse3Args{part(0), part(1), part(2), together, twiddles}, count)
	case radix == 3:
		forward3(simd, &forward3Args{part(0), part(1), part(2), together, twiddles}, count)
	case isInverse:
		inverse4(simd, &inverse4Args{part(0), part(1), part(2), part(3), together, twiddles}, count)
	default:
		forward4(simd, &forward4Args{part(0), part(1), part(2), part(3), together, twiddles}, count)
	}
}

func (p *piece) transformRow(padded, spectrum []float32) {
	f := p.rule.fourier
	for group := range f.groups {
		from, to := p.spare[0], p.spare[1]
		for half := range 2 {
			tiles := padded[(group*sample+half*lanes)*f.useful:]
			transpose(p.simd, &transposeArgs{tiles, from[half*lanes:], f.useful, lanes, sample, lanes * sample}, f.length/lanes)
		}
		for stage := range f.radices {
			if stage == len(f.radices)-1 {
				to = spectrum[group*f.length*sample:]
			}
			f.stage(p.simd, false, stage, from, to)
			from, to = to, from
		}
	}
}

// sumSpectra works out the spectra of some rows' convolutions.
func (p *piece) sumSpectra(c *convolution, first, rows int, sums []float32) {
	const together = 4 // blocks, of which a transform has a multiple
	r, f, each := p.rule, p.rule.fourier, c.radius+1
	p.pairs = p.pairs[:0]
	for row := first; row < first+rows; row++ {
		for dr, up, down := 0, r.slot(row), r.slot(row); dr < each; dr++ {
			p.pairs = append(p.pairs, [2]int32{int32(up * f.pitch()), int32(down * f.pitch())})
			if up--; up < 0 {
				up = r.ringRows() - 1
			}
			if down++; down == r.ringRows() {
				down = 0
			}
		}
	}
	for at, pitch := 0, f.pitch(); at < f.rowLength(); at += together * block {
		k := weighArgs{source: p.spectra[c.channel][at:], weights: c.factors[at%(f.length*sample)/block*2*each:], weightStep: 2 * each}
		for i := range rows {
			k.out, k.pairs = sums[i*pitch+at:], p.pairs[i*each:][:each]
			weigh(p.simd, &k, together)
		}
	}
}

// untransformRow spoils the spectrum.
func (p *piece) untransformRow(spectrum, out []float32) {
	f := p.rule.fourier
	for group := range f.groups {
		from, to := spectrum[group*f.length*sample:], p.spare[0]
		for stage := len(f.radices) - 1; stage >= 0; stage-- {
			f.stage(p.simd, true, stage, to, from)
			from, to = to, from
		}
		for half := range 2 {
			tiles := out[(group*sample+half*lanes)*f.useful:]
			transpose(p.simd, &transposeArgs{from[f.halo*sample+half*lanes:], tiles, sample, lanes * sample, f.useful, lanes}, f.useful/lanes)
		}
	}
}

// transposeArgs is read by assembly, which relies on the order of the fields. A stride is from row to row, and a step from square to square.
type transposeArgs struct {
	from, to                               []float32
	fromStride, fromStep, toStride, toStep int
}

// transpose turns some squares of 8 × 8 over.
func transpose(simd bool, k *transposeArgs, squares int) {
	if !simd {
		transposePortable(k, squares)
		return
	}
	_, _ = k.from[(squares-1)*k.fromStep+7*k.fromStride+7], k.to[(squares-1)*k.toStep+7*k.toStride+7]
	transposeAVX2(k, squares)
}

func transposePortable(k *transposeArgs, squares int) {
	for square := range squares {
		for row := range lanes {
			to := k.to[square*k.toStep+row:]
			for col, x := range k.from[square*k.fromStep+row*k.fromStride:][:lanes] {
				to[col*k.toStride] = x
			}
		}
	}
}
