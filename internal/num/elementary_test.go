package num

import (
	"math"
	"math/big"
	"testing"
)

const referenceBits = 1500

func exact(x float64) *big.Float { return new(big.Float).SetPrec(referenceBits).SetFloat64(x) }

type bigComplex struct{ re, im *big.Float }

func (a bigComplex) times(b bigComplex) bigComplex {
	product := func(x, y *big.Float) *big.Float { return exact(0).Mul(x, y) }
	return bigComplex{exact(0).Sub(product(a.re, b.re), product(a.im, b.im)), exact(0).Add(product(a.re, b.im), product(a.im, b.re))}
}

// bigExp halves z until its series is short, and squares the sum back. It needs no π.
func bigExp(re, im *big.Float) bigComplex {
	halvings := max(re.MantExp(nil), im.MantExp(nil), 0) + 12
	z := bigComplex{exact(0).SetMantExp(re, -halvings), exact(0).SetMantExp(im, -halvings)}
	sum, term := bigComplex{exact(1), exact(0)}, bigComplex{exact(1), exact(0)}
	for n := 1.0; n < float64(16+halvings/8); n++ {
		term = term.times(z)
		sum.re.Add(sum.re, term.re.Quo(term.re, exact(n)))
		sum.im.Add(sum.im, term.im.Quo(term.im, exact(n)))
	}
	for range halvings {
		sum = sum.times(sum)
	}
	return sum
}

func turned(x float64) bigComplex { return bigExp(exact(0), exact(x)) }

// bigLog and bigAngle square the error of math's answer by a step of Newton's method.
func bigLog(x float64) *big.Float {
	guess := exact(math.Log(x))
	ratio := exact(0).Quo(exact(x), bigExp(guess, exact(0)).re)
	return guess.Add(guess, ratio.Sub(ratio, exact(1)))
}

func bigAngle(y, x *big.Float) *big.Float {
	roughY, _ := y.Float64()
	roughX, _ := x.Float64()
	guess := math.Atan2(roughY, roughX)
	rest := bigComplex{x, y}.times(turned(-guess))
	return rest.im.Add(exact(guess), rest.im.Quo(rest.im, rest.re))
}

func bigLeg(x float64) *big.Float {
	return exact(0).Sqrt(exact(0).Sub(exact(1), exact(0).Mul(exact(x), exact(x))))
}

func TestElementaryFunctionsAreWithinTwoUlp(t *testing.T) {
	rng := NewRNG(1)
	worst := map[string]float64{}
	compare := func(name string, got float64, want *big.Float, at ...float64) {
		rounded, _ := want.Float64()
		miss, _ := want.Sub(want, exact(got)).Float64()
		ulps := math.Abs(miss) / (math.Nextafter(math.Abs(rounded), math.Inf(1)) - math.Abs(rounded))
		if worst[name] = max(worst[name], ulps); !(ulps <= 2) {
			t.Errorf("%s%v = %v, which is %.2f ulp from %v", name, at, got, ulps, rounded)
		}
	}
	spread := func(low, high float64) float64 { return math.Exp2(rng.Uniform(low, high)) }
	for i := range 1000 {
		x, y, unit := math.Copysign(spread(-12, 9), rng.Uniform(-1, 1)), rng.Uniform(-3, 3), rng.Uniform(-1, 1)
		angle, positive := x, spread(-1, 1)
		switch i % 50 {
		case 0:
			angle = -spread(19, 1023)
		case 1, 2, 3, 4:
			angle, positive, unit = math.Round(spread(0, 21))*math.Pi/2, spread(-1000, 1000), 1-spread(-50, -1)
		}
		circle, double := turned(angle), bigExp(exact(2*x), exact(0)).re
		compare("Exp", Exp(x), bigExp(exact(x), exact(0)).re, x)
		compare("Tanh", Tanh(x), exact(0).Quo(exact(0).Sub(double, exact(1)), exact(0).Add(double, exact(1))), x)
		compare("Tan", Tan(angle), exact(0).Quo(circle.im, circle.re), angle)
		compare("Sin", Sin(angle), circle.im, angle)
		compare("Cos", Cos(angle), circle.re, angle)
		compare("Log", Log(positive), bigLog(positive), positive)
		power := x / max(math.Abs(math.Log(positive)), 0.1*math.Abs(y), 1e-3)
		if math.Abs(power*math.Log(positive)) < 700 {
			compare("Pow", Pow(positive, power), bigExp(exact(0).Mul(bigLog(positive), exact(power)), exact(0)).re, positive, power)
		}
		compare("Atan2", Atan2(y, x), bigAngle(exact(y), exact(x)), y, x)
		compare("Asin", Asin(unit), bigAngle(exact(unit), bigLeg(unit)), unit)
		compare("Acos", Acos(unit), bigAngle(bigLeg(unit), exact(unit)), unit)
	}
	t.Log(worst)
}

func TestElementaryFunctionsAtTheirEdges(t *testing.T) {
	edges := []float64{0, 1, -1, 2, -2, 3, -3, 0.5, 800, -800, 1e300, math.Inf(1), math.Inf(-1), math.NaN()}
	agree := func(name string, got, want float64, at ...float64) {
		if got != want && math.IsNaN(got) != math.IsNaN(want) || math.Abs(got-want) > 1e-12*math.Abs(want) || math.IsInf(want, 0) && got != want {
			t.Errorf("%s%v = %v, want %v", name, at, got, want)
		}
	}
	for _, x := range edges {
		for name, pair := range map[string][2]func(float64) float64{
			"Exp": {Exp, math.Exp}, "Log": {Log, math.Log}, "Tanh": {Tanh, math.Tanh}, "Sin": {Sin, math.Sin},
			"Cos": {Cos, math.Cos}, "Tan": {Tan, math.Tan}, "Asin": {Asin, math.Asin}, "Acos": {Acos, math.Acos},
		} {
			agree(name, pair[0](x), pair[1](x), x)
		}
		for _, y := range edges {
			agree("Atan2", Atan2(y, x), math.Atan2(y, x), y, x)
			if x != math.Inf(-1) || y != 0.5 { // C calls this root infinite
				agree("Pow", Pow(x, y), math.Pow(x, y), x, y)
			}
		}
	}
}

func TestSinCosIsWithinItsBoundOfMath(t *testing.T) {
	rng := NewRNG(1)
	angles := []float64{0, 1e-300, 1e6, math.Nextafter(1e6, 2e6), -1e9, 1e300}
	for range 10_000 {
		// The quadrant changes at odd eighths of a turn, and the reduction cancels at even ones.
		eighth := math.Round(rng.Uniform(-1.2e6, 1.2e6)) * math.Pi / 4
		angles = append(angles, rng.Uniform(-7, 7), math.Copysign(math.Exp2(rng.Uniform(-30, 21)), rng.Uniform(-1, 1)), eighth)
	}
	for _, x := range angles {
		sin, cos := SinCos(x)
		if wantSin, wantCos := math.Sincos(x); !(max(math.Abs(sin-wantSin), math.Abs(cos-wantCos)) <= 1e-15) {
			t.Fatalf("SinCos(%v) = %v, %v; want %v, %v", x, sin, cos, wantSin, wantCos)
		}
	}
	for _, x := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
		if sin, cos := SinCos(x); !math.IsNaN(sin) || !math.IsNaN(cos) {
			t.Errorf("SinCos(%v) = %v, %v; want NaN", x, sin, cos)
		}
	}
}
