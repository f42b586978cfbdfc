package avr

// The bits of SREG.
const (
	flagC = 1 << iota
	flagZ
	flagN
	flagV
	flagS
	flagH
	flagT
	flagI

	logicFlags      = flagZ | flagN | flagV | flagS
	shiftFlags      = logicFlags | flagC
	arithmeticFlags = shiftFlags | flagH
)

// signFlags[n|v<<1] is N, V and S = N xor V.
var signFlags = [4]byte{0, flagN | flagS, flagV | flagS, flagN | flagV}

// resultFlags returns Z, N, V and S, given an overflow of 0 or 1.
func resultFlags(result, overflow byte) byte {
	return signFlags[(result>>7|overflow<<1)&3] | bit(result == 0)*flagZ
}

func (c *Core) setFlags(which, flags byte) { c.data[regSREG] = c.data[regSREG]&^which | flags }

func (c *Core) add(a, b, carry byte) byte {
	wide := uint(a) + uint(b) + uint(carry)
	sum := byte(wide)
	c.setFlags(arithmeticFlags, resultFlags(sum, (a^sum)&(b^sum)>>7)|byte(wide>>8)|(a^b^sum)<<1&flagH)
	return sum
}

func (c *Core) subtract(a, b byte) byte {
	difference := a - b
	c.setFlags(arithmeticFlags, resultFlags(difference, (a^b)&(a^difference)>>7)|bit(a < b)|(a^b^difference)<<1&flagH)
	return difference
}

// subtractWithCarry can clear Z but not set it, so that Z holds for a number of several bytes.
func (c *Core) subtractWithCarry(a, b byte) byte {
	before := c.data[regSREG]
	wide := uint(a) - uint(b) - uint(before&flagC)
	difference := byte(wide)
	flags := resultFlags(difference, (a^b)&(a^difference)>>7) | byte(wide>>8)&flagC | (a^b^difference)<<1&flagH
	c.setFlags(arithmeticFlags, flags&(before|^byte(flagZ)))
	return difference
}

func (c *Core) logic(result byte, overflows bool) byte {
	c.setFlags(logicFlags, resultFlags(result, bit(overflows)))
	return result
}

// shiftRight moves top, 0 or 0x80, in from the left. V is N xor C.
func (c *Core) shiftRight(a, top byte) byte {
	result := a>>1 | top
	c.setFlags(shiftFlags, resultFlags(result, result>>7^a&1)|a&1)
	return result
}

// wordResult sets the flags of ADIW and SBIW, from values whose bit 15 is the overflow and the carry.
func (c *Core) wordResult(result, overflow, carry uint16) uint16 {
	c.setFlags(shiftFlags, signFlags[result>>15|overflow>>15<<1]|bit(result == 0)*flagZ|byte(carry>>15))
	return result
}

func (c *Core) multiply(a, b byte, form uint16) {
	x, y := uint16(a), uint16(b)
	if form&multiplySignedD != 0 {
		x = uint16(int8(a))
	}
	if form&multiplySignedR != 0 {
		y = uint16(int8(b))
	}
	product := x * y
	carry := byte(product >> 15)
	if form&multiplyFractional != 0 {
		product <<= 1
	}
	c.setWord(0, product)
	c.setFlags(flagC|flagZ, carry|bit(product == 0)*flagZ)
}
