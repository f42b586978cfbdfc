package num

import (
	"math"
	"math/big"
	"sync"
)

var halfPi = wide{math.Pi / 2, 6.123233995736766e-17}

// quarterTurns writes a finite x as (4n + quadrant)·π/2 + r, with |r| up to about π/4.
func quarterTurns(x float64) (quadrant int, r wide) {
	if math.Abs(x) > 1e6 {
		return manyQuarterTurns(x)
	}
	// The first three parts of π/2 have 33 bits each, so their products with k are exact.
	k := math.Round(x * (2 / math.Pi))
	r = exactSum(x-float64(k*0x1.921fb544p0), -float64(k*0x1.0b4611a6p-34))
	return int(k) & 3, r.plus(wide{-float64(k * 0x1.3198a2ep-69), -float64(k * 0x1.b839a252049c1p-104)})
}

// fixedBits is enough fractional bits of π to reduce the largest float.
const fixedBits = 1280

// fixedHalfPi is π/2 = 8·atan(1/5) − 2·atan(1/239), by Machin's formula, times 2^fixedBits.
var fixedHalfPi = sync.OnceValue(func() *big.Int {
	arctan := func(scale, inverse int64) *big.Int {
		sum, power := new(big.Int), new(big.Int).Lsh(big.NewInt(scale), fixedBits)
		power.Quo(power, big.NewInt(inverse))
		for odd := int64(1); power.Sign() != 0; odd += 2 {
			sum.Add(sum, new(big.Int).Quo(power, big.NewInt(odd)))
			power.Quo(power, big.NewInt(-inverse*inverse))
		}
		return sum
	}
	return new(big.Int).Add(arctan(8, 5), arctan(-2, 239))
})

func manyQuarterTurns(x float64) (quadrant int, r wide) {
	fixed, _ := new(big.Float).SetMantExp(big.NewFloat(x), fixedBits).Int(nil)
	eighth := new(big.Int).Rsh(fixedHalfPi(), 1)
	turns, rest := new(big.Int).DivMod(fixed.Add(fixed, eighth), fixedHalfPi(), new(big.Int))
	exact := new(big.Float).SetInt(rest.Sub(rest, eighth))
	r.high, _ = exact.SetMantExp(exact, -fixedBits).Float64()
	r.low, _ = exact.Sub(exact, big.NewFloat(r.high)).Float64()
	return int(turns.Bit(0) + 2*turns.Bit(1)), r
}

// sine returns sin(quadrant·π/2 + r).
func sine(quadrant int, r wide) (value wide) {
	x, x2 := r.high, float64(r.high*r.high)
	half := float64(x2 / 2)
	if quadrant&1 == 0 {
		series := horner(x2, -1.0/6, 1.0/120, -1.0/5040, 1.0/362880, -1.0/39916800, 1.0/6227020800, -1.0/1307674368000, 1.0/355687428096000)
		value = exactSum(x, float64(x*x2*series)+float64(r.low*(1-half)))
	} else {
		series := horner(x2, 1.0/24, -1.0/720, 1.0/40320, -1.0/3628800, 1.0/479001600, -1.0/87178291200, 1.0/20922789888000, -1.0/6402373705728000)
		start := exactSum(1, -half)
		value = exactSum(start.high, start.low+(float64(x2*x2*series)-float64(x*r.low)))
	}
	if quadrant&2 != 0 {
		return value.neg()
	}
	return value
}

// Finite reports whether x is neither infinite nor NaN.
func Finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// Sin returns the sine of x radians.
func Sin(x float64) float64 {
	if !Finite(x) {
		return math.NaN()
	}
	return sine(quarterTurns(x)).high
}

// Cos returns the cosine of x radians.
func Cos(x float64) float64 {
	if !Finite(x) {
		return math.NaN()
	}
	quadrant, r := quarterTurns(x)
	return sine(quadrant+1, r).high
}

// SinCos is several times quicker than Sin and Cos, and within 1e-15 of them.
func SinCos(x float64) (sin, cos float64) {
	if !(math.Abs(x) <= 1e6) {
		return Sin(x), Cos(x)
	}
	k := math.Floor(float64(x*(2/math.Pi)) + 0.5)
	r := x - float64(k*0x1.921fb544p0) - float64(k*0x1.0b4611a626331p-34)
	r2 := float64(r * r)
	r4 := float64(r2 * r2)
	r8 := float64(r4 * r4)
	pair := func(a, b float64) float64 { return a + float64(b*r2) } // Estrin's scheme, whose chains are short
	sin = float64(r * (pair(1, -1.0/6) + float64(r4*pair(1.0/120, -1.0/5040)) +
		float64(r8*(pair(1.0/362880, -1.0/39916800)+float64(r4*pair(1.0/6227020800, -1.0/1307674368000))))))
	cos = pair(1, -0.5) + float64(r4*pair(1.0/24, -1.0/720)) +
		float64(r8*(pair(1.0/40320, -1.0/3628800)+float64(r4*pair(1.0/479001600, pair(-1.0/87178291200, 1.0/20922789888000)))))
	if int(k)&1 != 0 {
		sin, cos = cos, -sin
	}
	if int(k)&2 != 0 {
		return -sin, -cos
	}
	return sin, cos
}

// Tan returns the tangent of x radians.
func Tan(x float64) float64 {
	if !Finite(x) {
		return math.NaN()
	}
	quadrant, r := quarterTurns(x)
	return sine(quadrant, r).over(sine(quadrant+1, r)).high
}

// atanOfEighths is atan(k/8).
var atanOfEighths = [...]wide{
	{0, 0},
	{0.12435499454676144, -3.1253241424539383e-18}, {0.24497866312686414, 1.0698755618734451e-17},
	{0.35877067027057225, -2.4623815582638635e-17}, {0.4636476090008061, 2.2698777452961687e-17},
	{0.5585993153435624, -5.4556305485916264e-18}, {0.6435011087932844, 1.5834785051444286e-17},
	{0.7188299996216245, -2.1478388444456983e-17}, {0.7853981633974483, 3.061616997868383e-17},
}

// arctangent takes x from 0 to 1, as atan c + atan((x − c)/(1 + x·c)) for the eighth c below it.
func arctangent(x float64) wide {
	k := FloorIn(8*x, 0, 8)
	c := float64(float64(k) / 8)
	t := (x - c) / (1 + float64(x*c))
	t2 := float64(t * t)
	series := horner(t2, -1.0/3, 1.0/5, -1.0/7, 1.0/9, -1.0/11, 1.0/13, -1.0/15, 1.0/17, -1.0/19)
	return atanOfEighths[k].plus(wide{t, float64(t * t2 * series)})
}

// Atan2 returns the angle of the point (x, y), from −π to π.
func Atan2(y, x float64) float64 {
	if math.IsNaN(x) || math.IsNaN(y) {
		return math.NaN()
	}
	var angle wide
	switch rise, run := math.Abs(y), math.Abs(x); {
	case rise > run:
		angle = halfPi.plus(arctangent(float64(run / rise)).neg())
	case rise < run:
		angle = arctangent(float64(rise / run))
	case rise > 0:
		angle = atanOfEighths[8]
	}
	if math.Copysign(1, x) < 0 {
		angle = halfPi.plus(halfPi).plus(angle.neg())
	}
	return math.Copysign(angle.high, y)
}

// otherLeg returns √(1 − x²) without cancellation near 1.
func otherLeg(x float64) float64 { return math.Sqrt(wide{1, 0}.plus(exactProduct(x, -x)).high) }

// Asin returns the arcsine.
func Asin(x float64) float64 { return Atan2(x, otherLeg(x)) }

// Acos returns the arccosine.
func Acos(x float64) float64 { return Atan2(otherLeg(x), x) }
