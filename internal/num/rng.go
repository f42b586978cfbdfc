package num

import "math/bits"

// GoldenGamma is 2⁶⁴ divided by the golden ratio. Seeds this far apart are well spread.
const GoldenGamma = 0x9E3779B97F4A7C15

// RNG is the state of xoshiro256** (Blackman and Vigna, "Scrambled linear pseudorandom number
// generators", 2021). It must not be all zeros.
type RNG [4]uint64

// NewRNG expands a seed with SplitMix64.
func NewRNG(seed uint64) RNG {
	var r RNG
	for i := range r {
		r[i] = Mix(seed, uint64(i))
	}
	return r
}

// Mix returns number n of the SplitMix64 sequence of a seed. It needs no state, so a draw can be
// named by what it is for.
func Mix(seed, n uint64) uint64 {
	z := seed + (n+1)*GoldenGamma
	z = (z ^ z>>30) * 0xBF58476D1CE4E5B9
	z = (z ^ z>>27) * 0x94D049BB133111EB
	return z ^ z>>31
}

// Unit turns random bits into a number in [0, 1).
func Unit(bits uint64) float64 { return float64(float64(bits>>11) / (1 << 53)) }

// Uint64 returns the next 64 random bits.
func (r *RNG) Uint64() uint64 {
	a, b, c, d := r[0], r[1], r[2]^r[0], r[3]^r[1]
	*r = RNG{a ^ d, b ^ c, c ^ b<<17, bits.RotateLeft64(d, 45)}
	return bits.RotateLeft64(b*5, 7) * 9
}

// Uniform returns a number in [low, high).
func (r *RNG) Uniform(low, high float64) float64 {
	return low + float64(Unit(r.Uint64())*(high-low))
}

// InCube returns a point whose coordinates are each in [−half, half).
func (r *RNG) InCube(half float64) Vec3 {
	return Vec3{r.Uniform(-half, half), r.Uniform(-half, half), r.Uniform(-half, half)}
}
