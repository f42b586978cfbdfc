package grid

import (
	"fmt"
	"math"

	"worldsim/internal/format/pattern"
	"worldsim/internal/num"
)

const log2e = 1.4426950408889634

func lifeKind(name, description string) *kind {
	rule, err := pattern.ParseRule(name)
	if err != nil {
		rule = pattern.Conway()
	}
	green := [3]int{0, 255, 0}
	return &kind{
		Info:   Info{Name: name, Description: description, Channels: []string{"alive"}, Palette: []Stop{{At: 0.5}, {0.5, green}, {1, green}}},
		isBits: true, start: sowSoup,
		build: func(r *Rule, _ values) error {
			r.Halo, r.Life, r.step = 1, rule, lifeStep(rule)
			return nil
		},
	}
}

func lifeOf(rule pattern.Rule) *kind {
	return lifeKind(rule.String(), "A rule of birth and survival by the number of live neighbours")
}

// buildGrayScott: u′ = u + dt·(Du·∇²u − uv² + F·(1 − u)), v′ = v + dt·(Dv·∇²v + uv² − (F + k)·v).
func buildGrayScott(r *Rule, params values) error {
	args := reactArgs{
		uSpread: float32(params.of("diffusion_u") / 20), vSpread: float32(params.of("diffusion_v") / 20), dt: float32(params.of("dt")),
		feed: float32(params.of("feed_rate")), loss: float32(params.of("feed_rate") + params.of("kill_rate")),
	}
	r.Halo, r.step = 1, stepFloats(func(p *piece, row int, next []uint64) error {
		k, r := args, p.rule
		k.uUp, k.uMid, k.uDown, k.uNext = p.paddedRow(0, row-1), p.paddedRow(0, row), p.paddedRow(0, row+1), r.channel(next, 0)
		k.vUp, k.vMid, k.vDown, k.vNext = p.paddedRow(1, row-1), p.paddedRow(1, row), p.paddedRow(1, row+1), r.channel(next, 1)
		k.soonRead, k.soonWritten = p.soon(row)
		react(p.simd, &k, len(k.uNext)/lanes)
		return nil
	})
	return nil
}

// blend says that the next cell is keep·cell + gain·x + bias, where x is what the rule makes of its neighbourhood.
type blend struct{ keep, gain, bias float64 }

func buildLenia(r *Rule, params values) error {
	return buildGrowth(r, params, blend{1, 2 / params.of("T"), -1 / params.of("T")})
}

func buildAsymptoticLenia(r *Rule, params values) error {
	return buildGrowth(r, params, blend{1 - params.of("dt"), params.of("dt"), 0})
}

// ringShape is a ring of Lenia's kernel, a share q of the way across it.
func ringShape(kn, q float64) float64 {
	switch arch := float64(4 * q * (1 - q)); {
	case kn == 1:
		return arch * arch * arch * arch
	case kn == 2:
		return num.Exp(4 - 4/arch)
	case kn == 4 && q < 0.25:
		return 0.5
	case q >= 0.25 && q <= 0.75:
		return 1
	}
	return 0
}

func buildGrowth(r *Rule, params values, by blend) error {
	radius, heights, sigma, gn := params.of("R"), params.list(rings), params.of("sigma"), int(params.of("gn"))
	kernel := radial(int(radius), func(distance float64) float64 {
		across := float64(float64(len(heights)) * float64(distance/radius))
		if ring := math.Floor(across); distance < radius {
			return heights[int(ring)] * ringShape(params.of("kn"), across-ring)
		}
		return 0
	})
	if err := kernel.normalize(); err != nil {
		return fmt.Errorf("gives no kernel with R = %g and b = %v: %w", radius, heights, err)
	}
	scale := [...]float64{1: 1.0 / 9, 2: -log2e / 2, 3: 1}[gn] / (sigma * sigma)
	args := growGaussianArgs{mu: float32(params.of("mu")), scale: float32(scale), keep: float32(by.keep), gain: float32(by.gain), bias: float32(by.bias)}
	r.Halo, r.convolutions = int(radius), []convolution{{stencil: kernel}}
	r.step = stepFloats(func(p *piece, row int, next []uint64) error {
		k := args
		k.potential, k.cells, k.next = p.potentials[0], as[float32](p.rule.row(p.in, row)), as[float32](next)
		k.soonRead, k.soonWritten = p.soon(row)
		switch vectors := len(k.next) / lanes; gn {
		case 1:
			growPolynomial(p.simd, (*growPolynomialArgs)(&k), vectors)
		case 2:
			growGaussian(p.simd, &k, vectors)
		default:
			growStep(p.simd, (*growStepArgs)(&k), vectors)
		}
		return nil
	})
	return nil
}

func buildSmoothLife(r *Rule, params values) error {
	by := blend{gain: 1}
	if params.of("euler") == 1 {
		by = blend{0.9, 0.1, 0}
	}
	return buildSmooth(r, params, max(math.Floor(params.of("ra")/3), 1), false, by)
}

func buildRafler(r *Rule, params values) error {
	by := blend{gain: 1}
	if dt := params.of("dt"); dt > 0 {
		by = blend{1, 2 * dt, -dt}
	}
	return buildSmooth(r, params, float64(params.of("ra")/3), true, by)
}

// buildSmooth takes the means over a disc and the ring around it, whose rims fade over one cell.
func buildSmooth(r *Rule, params values, inner float64, isRafler bool, by blend) error {
	outer, steepness := params.of("ra"), log2e
	disc := func(radius, distance float64) float64 { return num.Clamp(radius+0.5-distance, 0, 1) }
	r.Halo, r.convolutions = int(outer), []convolution{
		{stencil: radial(int(inner+0.5), func(d float64) float64 { return disc(inner, d) })},
		{stencil: radial(int(outer), func(d float64) float64 { return disc(outer, d) - disc(inner, d) })},
	}
	for i := range r.convolutions {
		if err := r.convolutions[i].normalize(); err != nil {
			return err
		}
	}
	if isRafler {
		steepness *= 4
	}
	of := func(name string) float32 { return float32(params.of(name)) }
	args := smoothBandsArgs{
		innerSteepness: float32(steepness / params.of("alpha_m")), ringSteepness: float32(steepness / params.of("alpha_n")),
		b1: of("b1"), b2: of("b2"), d1: of("d1"), d2: of("d2"), keep: float32(by.keep), gain: float32(by.gain), bias: float32(by.bias),
	}
	r.step = stepFloats(func(p *piece, row int, next []uint64) error {
		k := args
		k.soonRead, k.soonWritten = p.soon(row)
		if k.inner, k.ring, k.cells, k.next = p.potentials[0], p.potentials[1], as[float32](p.rule.row(p.in, row)), as[float32](next); isRafler {
			smoothThresholds(p.simd, (*smoothThresholdsArgs)(&k), len(k.next)/lanes)
		} else {
			smoothBands(p.simd, &k, len(k.next)/lanes)
		}
		return nil
	})
	return nil
}
