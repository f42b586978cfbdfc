package num

// wide is the unevaluated sum of two floats, which carries about 106 bits (Dekker, "A
// floating-point technique for extending the available precision", 1971).
type wide struct{ high, low float64 }

// exactSum returns a + b with its rounding error.
func exactSum(a, b float64) wide {
	sum := a + b
	part := sum - a
	return wide{sum, (a - (sum - part)) + (b - part)}
}

// exactProduct returns a·b with its rounding error. Both must be under 2⁹⁹⁶.
func exactProduct(a, b float64) wide {
	halves := func(x float64) (high, low float64) {
		spread := float64(x * (1<<27 + 1))
		high = spread - (spread - x)
		return high, x - high
	}
	ah, al := halves(a)
	bh, bl := halves(b)
	product := float64(a * b)
	return wide{product, float64(ah*bh) - product + float64(ah*bl) + float64(al*bh) + float64(al*bl)}
}

func (a wide) plus(b wide) wide {
	sum := exactSum(a.high, b.high)
	return exactSum(sum.high, sum.low+a.low+b.low)
}

func (a wide) times(b wide) wide {
	product := exactProduct(a.high, b.high)
	return exactSum(product.high, product.low+float64(a.high*b.low)+float64(a.low*b.high))
}

func (a wide) over(b wide) wide {
	guess := float64(a.high / b.high)
	return exactSum(guess, float64(a.plus(b.times(wide{-guess, 0})).high/b.high))
}

func (a wide) neg() wide { return wide{-a.high, -a.low} }

// horner returns c₀ + c₁·x + c₂·x² + ….
func horner(x float64, c ...float64) float64 {
	sum := c[len(c)-1]
	for i := len(c) - 2; i >= 0; i-- {
		sum = float64(sum*x) + c[i]
	}
	return sum
}
