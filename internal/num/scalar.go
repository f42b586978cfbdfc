package num

import "math"

// Clamp holds x to [low, high].
func Clamp(x, low, high float64) float64 { return min(max(x, low), high) }

// FloorIn returns ⌊x⌋ held to [low, high], and low for NaN. Converting a float that is out
// of range gives a different integer on each processor, so the kernel converts through this.
func FloorIn(x float64, low, high int) int {
	switch {
	case x >= float64(high):
		return high
	case x > float64(low):
		return int(math.Floor(x))
	}
	return low
}

// Steps returns how many equal steps no longer than longest cover span: at least 1, and at
// most MaxInt32. A ratio that is whole but for rounding does not cost an extra step.
func Steps(span, longest float64) int {
	return FloorIn(math.Ceil(span/longest*(1-1e-9)), 1, math.MaxInt32)
}

// Cbrt returns the cube root of x ≥ 0 by Newton's method. Unlike math.Cbrt it gives the same
// bits on every processor.
func Cbrt(x float64) float64 {
	if x == 0 || x > math.MaxFloat64 {
		return x
	}
	fraction, exponent := math.Frexp(x)
	third := exponent / 3
	x = math.Ldexp(fraction, exponent-3*third) // in [1/8, 4)
	root := 1.0
	for range 7 {
		root -= (root - x/(root*root)) / 3
	}
	return math.Ldexp(root, third)
}

// Resize returns s with length n, reusing its memory when it can. The contents are
// unspecified. It over-allocates a little so that slow growth does not allocate every tick.
func Resize[T any](s []T, n int) []T {
	if n <= cap(s) {
		return s[:n]
	}
	return make([]T, n, n+n/8)
}

// Fill sets every item of a slice.
func Fill[T any](items []T, value T) {
	for i := range items {
		items[i] = value
	}
}
