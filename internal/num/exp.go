package num

import "math"

// These and the functions of trig.go stand in for those of math, whose last bit differs between
// processors. Each reduces its argument as in Cody and Waite's "Software Manual for the Elementary
// Functions" (1980) and sums a Taylor series. All are within 2 ulp.

// ln2High has 40 bits, so that its product with an exponent is exact.
const ln2High, ln2Low = 0x1.62e42fefa2p-1, 0x1.9ef35793c7673p-41

// Exp returns eˣ.
func Exp(x float64) float64 { return expWide(wide{x, 0}) }

func expWide(x wide) float64 {
	switch {
	case math.IsNaN(x.high):
		return x.high
	case x.high > 710:
		return math.Inf(1)
	case x.high < -746:
		return 0
	}
	k, excess := splitExp(x)
	return math.Ldexp(1+excess.high, k)
}

// splitExp returns k and excess with eˣ = 2ᵏ·(1 + excess).
func splitExp(x wide) (k int, excess wide) {
	turns := math.Round(x.high / ln2High)
	r := exactSum(x.high-float64(turns*ln2High), x.low-float64(turns*ln2Low))
	series := horner(r.high, 1.0/2, 1.0/6, 1.0/24, 1.0/120, 1.0/720, 1.0/5040, 1.0/40320, 1.0/362880,
		1.0/3628800, 1.0/39916800, 1.0/479001600, 1.0/6227020800, 1.0/87178291200)
	return int(turns), exactSum(r.high, float64(r.high*r.high*series)+r.low)
}

// Tanh returns the hyperbolic tangent, as (e²ˣ − 1)/(e²ˣ + 1).
func Tanh(x float64) float64 {
	switch size := math.Abs(x); {
	case size > 20:
		return math.Copysign(1, x)
	case size > 1e-9:
		k, excess := splitExp(wide{size + size, 0})
		scale := math.Ldexp(1, k)
		top := excess.times(wide{scale, 0}).plus(exactSum(scale, -1))
		return math.Copysign(top.over(top.plus(wide{2, 0})).high, x)
	}
	return x
}

// Log returns the natural logarithm.
func Log(x float64) float64 {
	switch {
	case x == 0:
		return math.Inf(-1)
	case !(x > 0):
		return math.NaN()
	case x > math.MaxFloat64:
		return x
	}
	// With s = f/(2 + f), ln(1 + f) = 2·atanh s = f − s·(f − 2s²/3 − 2s⁴/5 − …).
	k, f := splitLog(x)
	s := f / (2 + f)
	s2, half := float64(s*s), float64(f*f/2)
	rest := float64(s2 * (2.0/3 + float64(s2*atanhTail(s2))))
	return float64(k*ln2High) + (f - (half - (float64(s*(half+rest)) + float64(k*ln2Low))))
}

// splitLog returns k and f with x = 2ᵏ·(1 + f), and 1 + f between √½ and √2.
func splitLog(x float64) (k, f float64) {
	fraction, exponent := math.Frexp(x)
	if fraction < 0.7071067811865476 {
		fraction, exponent = fraction+fraction, exponent-1
	}
	return float64(exponent), fraction - 1
}

// atanhTail is the series of 2·atanh s from its fifth power on, divided by s⁵.
func atanhTail(s2 float64) float64 {
	return horner(s2, 2.0/5, 2.0/7, 2.0/9, 2.0/11, 2.0/13, 2.0/15, 2.0/17, 2.0/19, 2.0/21, 2.0/23, 2.0/25)
}

// logWide has the extra bits that Pow needs, since an exponent multiplies the error.
func logWide(x float64) wide {
	k, f := splitLog(x)
	s := wide{f, 0}.over(exactSum(2, f))
	s2 := s.times(s)
	series := wide{2.0 / 3, 3.700743415417188e-17}.plus(s2.times(wide{atanhTail(s2.high), 0}))
	return s.times(wide{2, 0}.plus(s2.times(series))).plus(exactSum(float64(k*ln2High), float64(k*ln2Low)))
}

// Pow returns xʸ. A negative x needs a whole y.
func Pow(x, y float64) float64 {
	size := math.Abs(x)
	var power float64
	switch {
	case y == 0 || x == 1:
		return 1
	case math.IsNaN(x) || math.IsNaN(y) || x < 0 && y != math.Floor(y):
		return math.NaN()
	case size == 1:
		power = 1
	case size == 0 || size > math.MaxFloat64 || math.Abs(y) > 1e20:
		if size > 1 == (y > 0) {
			power = math.Inf(1)
		}
	default:
		power = expWide(logWide(size).times(wide{y, 0}))
	}
	if math.Abs(math.Mod(y, 2)) == 1 {
		return math.Copysign(power, x)
	}
	return power
}
