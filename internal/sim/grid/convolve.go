package grid

import (
	"errors"
	"math"

	"worldsim/internal/num"
)

// stencil is the weights around a cell. That of the cell dr rows down and dc to the right is at (dr + radius)·(2·radius + 1) + dc + radius.
type stencil struct {
	radius  int
	weights []float64
}

func (s *stencil) at(dr, dc int) float64 {
	if max(dr, -dr, dc, -dc) > s.radius {
		return 0
	}
	return s.weights[(dr+s.radius)*(2*s.radius+1)+dc+s.radius]
}

// radial returns the weights of a function of the distance, which it calls once for each.
func radial(radius int, weight func(distance float64) float64) stencil {
	s, known := stencil{radius: radius}, map[int]float64{}
	for dr := -radius; dr <= radius; dr++ {
		for dc := -radius; dc <= radius; dc++ {
			squared := dr*dr + dc*dc
			if _, isKnown := known[squared]; !isKnown {
				known[squared] = weight(math.Sqrt(float64(squared)))
			}
			s.weights = append(s.weights, known[squared])
		}
	}
	return s
}

// normalize scales the weights to sum to 1.
func (s *stencil) normalize() error {
	sum := 0.0
	for _, weight := range s.weights {
		sum += weight
	}
	if !(math.Abs(sum) > 1e-30) {
		return errors.New("its weights sum to 0, so they cannot be scaled to sum to 1")
	}
	for i := range s.weights {
		s.weights[i] /= sum
	}
	return nil
}

// trim drops a rim of zeros.
func (s *stencil) trim() {
	inner := stencil{radius: s.radius - 1}
	for dr := -s.radius; dr <= s.radius; dr++ {
		for dc := -s.radius; dc <= s.radius; dc++ {
			if max(dr, -dr, dc, -dc) < s.radius {
				inner.weights = append(inner.weights, s.at(dr, dc))
			} else if s.at(dr, dc) != 0 || s.radius == 0 {
				return
			}
		}
	}
	*s = inner
}

func (s *stencil) isMirrored() bool {
	for dr := 0; dr <= s.radius; dr++ {
		for dc := 0; dc <= s.radius; dc++ {
			if w := s.at(dr, dc); w != s.at(-dr, dc) || w != s.at(dr, -dc) || w != s.at(-dr, -dc) {
				return false
			}
		}
	}
	return true
}

// convolution is a stencil on one channel, ready to run.
type convolution struct {
	stencil
	channel    int
	isSpectral bool
	taps       [][2][2]int // pairs of cells, as dr and dc, that have one weight
	factors    []float32   // for weigh
}

// negligible keeps weights that would give denormals out of a sum.
const negligible = 1e-20

// pairUp lists opposite cells of equal weight together, and any other twice at half its weight.
func (c *convolution) pairUp() {
	add := func(a, b [2]int, weight float64) {
		c.taps, c.factors = append(c.taps, [2][2]int{a, b}), append(c.factors, float32(weight), float32(weight))
	}
	for dr := -c.radius; dr <= c.radius; dr++ {
		for dc := -c.radius; dc <= c.radius; dc++ {
			switch here, weight := [2]int{dr, dc}, c.at(dr, dc); {
			case math.Abs(weight) < negligible:
			case weight != c.at(-dr, -dc) || here == [2]int{}:
				add(here, here, weight/2)
			case dr < 0 || dr == 0 && dc < 0:
				add(here, [2]int{-dr, -dc}, weight)
			}
		}
	}
	if c.taps == nil {
		add([2]int{}, [2]int{}, 0)
	}
}

// planConvolutions takes each by whichever way costs less, by a model of the rule and the width alone.
func (r *Rule) planConvolutions() {
	plan := planFourier(r.Width, r.Halo)
	for i := range r.convolutions {
		c := &r.convolutions[i]
		c.trim()
		c.pairUp()
		if direct := num.Chunks(r.Width, block) * block * len(c.taps); c.isMirrored() && plan.cost(c.radius) < direct {
			c.isSpectral, c.taps, c.factors, r.fourier = true, nil, plan.spectrumOf(&c.stencil), plan
		}
	}
	if r.fourier != nil {
		r.fourier.addTwiddles()
	}
}

// convolve works out one row directly, whose window is in place.
func (p *piece) convolve(c *convolution, row int, out []float32) {
	r := p.rule
	p.pairs = p.pairs[:0]
	length, top := r.paddedLength(), r.slot(row-r.Halo)
	offset := func(cell [2]int) int32 {
		slot := top + r.Halo + cell[0]
		if slot >= r.ringRows() {
			slot -= r.ringRows()
		}
		return int32(slot*length + r.Halo + cell[1])
	}
	for _, pair := range c.taps {
		p.pairs = append(p.pairs, [2]int32{offset(pair[0]), offset(pair[1])})
	}
	weigh(p.simd, &weighArgs{p.padded[c.channel], c.factors, out, p.pairs, 0}, num.Chunks(r.Width, block))
}

// block is the numbers that weigh sums side by side.
const block = 4 * lanes

// weighArgs is read by assembly, which relies on the order of the fields.
type weighArgs struct {
	source, weights, out []float32
	pairs                [][2]int32 // offsets in the source
	weightStep           int        // from block to block
}

// weigh sets out[i] to Σ weight·(source[i + first] + source[i + second]) over the pairs, in their order.
// Each pair has a weight for each half of a block.
func weigh(simd bool, k *weighArgs, blocks int) {
	if !simd {
		weighPortable(k, blocks)
		return
	}
	farthest := int32(0)
	for _, pair := range k.pairs {
		farthest = max(farthest, pair[0], pair[1])
	}
	_, _, _ = k.source[int(farthest)+block*blocks-1], k.out[block*blocks-1], k.weights[(blocks-1)*k.weightStep+2*len(k.pairs)-1]
	weighAVX2(k, blocks)
}

func weighPortable(k *weighArgs, blocks int) {
	const half = block / 2
	for i := range 2 * blocks {
		var sums [half]float32
		source, weights := k.source[i*half:], k.weights[i/2*k.weightStep+i%2:]
		for n, pair := range k.pairs {
			first, second, weight := (*[half]float32)(source[pair[0]:]), (*[half]float32)(source[pair[1]:]), weights[2*n]
			for lane := range sums {
				sums[lane] += float32((first[lane] + second[lane]) * weight)
			}
		}
		copy(k.out[i*half:], sums[:])
	}
}
