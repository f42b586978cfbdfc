package avr

import (
	"encoding/binary"
	"flag"
	"testing"

	"pgregory.net/rapid"
)

// check runs a property from a fixed seed, unless -rapid.seed gives another.
func check(t *testing.T, property func(*rapid.T)) {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		must(t, seed.Set("328"))
	}
	rapid.Check(t, property)
}

func programOf(words ...uint16) *Program {
	flash, _ := binary.Append(nil, binary.LittleEndian, words) // a slice of words always encodes
	p, err := NewProgram(flash)
	if err != nil {
		panic(err)
	}
	return p
}

func newCore() *Core {
	c := new(Core)
	c.Reset()
	return c
}

// bitsOf lets a test spell the manual's Boolean formulas: bitsOf(x)[7] is its x7.
func bitsOf(x int) (b [16]bool) {
	for i := range b {
		b[i] = x>>i&1 != 0
	}
	return b
}

// flagsAfter sets the flags that the manual defines, and S from N and V.
func flagsAfter(sreg byte, defined map[byte]bool) byte {
	if _, hasSign := defined[flagN]; hasSign {
		defined[flagS] = defined[flagN] != defined[flagV]
	}
	for flag, isSet := range defined {
		sreg = sreg&^flag | flag*bit(isSet)
	}
	return sreg
}

// A definition gives the result and the flags from Rd, Rr or K, and SREG.
type definition func(rd, rr int, sreg byte) (int, map[byte]bool)

func addition(carryMask byte) definition {
	return func(rd, rr int, sreg byte) (int, map[byte]bool) {
		result := (rd + rr + int(sreg&carryMask)) & 0xff
		d, r, s := bitsOf(rd), bitsOf(rr), bitsOf(result)
		carry := func(i int) bool { return d[i] && r[i] || r[i] && !s[i] || !s[i] && d[i] }
		overflow := d[7] && r[7] && !s[7] || !d[7] && !r[7] && s[7]
		return result, map[byte]bool{flagH: carry(3), flagC: carry(7), flagV: overflow, flagN: s[7], flagZ: result == 0}
	}
}

func subtraction(carryMask byte, isCompare bool) definition {
	return func(rd, rr int, sreg byte) (int, map[byte]bool) {
		result := (rd - rr - int(sreg&carryMask)) & 0xff
		d, r, s := bitsOf(rd), bitsOf(rr), bitsOf(result)
		borrow := func(i int) bool { return !d[i] && r[i] || r[i] && s[i] || s[i] && !d[i] }
		overflow := d[7] && !r[7] && !s[7] || !d[7] && r[7] && s[7]
		isZero := result == 0 && (carryMask == 0 || sreg&flagZ != 0)
		if isCompare {
			result = rd
		}
		return result, map[byte]bool{flagH: borrow(3), flagC: borrow(7), flagV: overflow, flagN: s[7], flagZ: isZero}
	}
}

// plain defines N and Z, and V as the result being overflowsAt.
func plain(overflowsAt int, f func(rd, rr int) int) definition {
	return func(rd, rr int, _ byte) (int, map[byte]bool) {
		result := f(rd, rr) & 0xff
		return result, map[byte]bool{flagV: result == overflowsAt, flagN: result > 127, flagZ: result == 0}
	}
}

func shift(top func(rd int, sreg byte) bool) definition {
	return func(rd, _ int, sreg byte) (int, map[byte]bool) {
		n, c := top(rd, sreg), rd%2 == 1
		result := rd/2 + 128*int(bit(n))
		return result, map[byte]bool{flagC: c, flagN: n, flagV: n != c, flagZ: result == 0}
	}
}

func TestByteInstructionsFollowTheManualsFormulas(t *testing.T) {
	const unary, register, immediate = 0, 1, 2
	and, or := plain(-1, func(a, b int) int { return a & b }), plain(-1, func(a, b int) int { return a | b })
	for name, instruction := range map[string]struct {
		opcode  uint16
		operand int
		define  definition
	}{
		"ADD": {0x0c00, register, addition(0)}, "ADC": {0x1c00, register, addition(flagC)},
		"SUB": {0x1800, register, subtraction(0, false)}, "SUBI": {0x5000, immediate, subtraction(0, false)},
		"SBC": {0x0800, register, subtraction(flagC, false)}, "SBCI": {0x4000, immediate, subtraction(flagC, false)},
		"CP": {0x1400, register, subtraction(0, true)}, "CPI": {0x3000, immediate, subtraction(0, true)},
		"CPC": {0x0400, register, subtraction(flagC, true)},
		"AND": {0x2000, register, and}, "ANDI": {0x7000, immediate, and},
		"OR": {0x2800, register, or}, "ORI": {0x6000, immediate, or},
		"EOR":  {0x2400, register, plain(-1, func(a, b int) int { return a ^ b })},
		"INC":  {0x9403, unary, plain(0x80, func(a, _ int) int { return a + 1 })},
		"DEC":  {0x940a, unary, plain(0x7f, func(a, _ int) int { return a - 1 })},
		"ASR":  {0x9405, unary, shift(func(rd int, _ byte) bool { return rd > 127 })},
		"LSR":  {0x9406, unary, shift(func(int, byte) bool { return false })},
		"ROR":  {0x9407, unary, shift(func(_ int, sreg byte) bool { return sreg&flagC != 0 })},
		"MOV":  {0x2c00, register, func(_, rr int, _ byte) (int, map[byte]bool) { return rr, nil }},
		"LDI":  {0xe000, immediate, func(_, k int, _ byte) (int, map[byte]bool) { return k, nil }},
		"SWAP": {0x9402, unary, func(rd, _ int, _ byte) (int, map[byte]bool) { return rd%16*16 + rd/16, nil }},
		"COM": {0x9400, unary, func(rd, _ int, _ byte) (int, map[byte]bool) {
			return 255 - rd, map[byte]bool{flagC: true, flagV: false, flagN: rd < 128, flagZ: rd == 255}
		}},
		"NEG": {0x9401, unary, func(rd, _ int, _ byte) (int, map[byte]bool) {
			r := -rd & 0xff
			return r, map[byte]bool{flagH: (r|rd)&8 != 0, flagC: r != 0, flagV: r == 0x80, flagN: r > 127, flagZ: r == 0}
		}},
	} {
		t.Run(name, func(t *testing.T) {
			p := programOf(0)
			check(t, func(t *rapid.T) {
				d, r := rapid.Uint16Range(0, 31).Draw(t, "d"), rapid.Uint16Range(0, 31).Draw(t, "r")
				rr, sreg := rapid.Byte().Draw(t, "Rr"), rapid.Byte().Draw(t, "SREG")
				opcode := instruction.opcode | d<<4
				switch instruction.operand {
				case register:
					opcode |= r&15 | r&16<<5
				case immediate:
					d |= 16
					opcode = instruction.opcode | d&15<<4 | uint16(rr)&15 | uint16(rr)&0xf0<<4
				}
				p.ops[0] = decode(0, opcode, 0)
				for rd := range 256 {
					c := newCore()
					c.data[r], c.data[regSREG] = rr, sreg
					c.data[d] = byte(rd)
					operand, want := rr, c.data
					if instruction.operand == register {
						operand = c.data[r]
					}
					result, flags := instruction.define(rd, int(operand), sreg)
					want[d], want[regSREG] = byte(result), flagsAfter(sreg, flags)
					if err := c.Run(p, 1, nil); err != nil || c.data != want || c.cycle != 1 {
						t.Fatalf("Rd = %d gives %d, SREG %08b, %d cycles, %v; want %d, %08b", rd, c.data[d], c.data[regSREG], c.cycle, err, result, want[regSREG])
					}
				}
			})
		})
	}
}

func TestWordArithmeticFollowsTheManualsFormulas(t *testing.T) {
	check(t, func(t *rapid.T) {
		pair, k := rapid.Uint16Range(0, 3).Draw(t, "pair"), rapid.Uint16Range(0, 63).Draw(t, "K")
		sreg, d := rapid.Byte().Draw(t, "SREG"), uint8(24+2*pair)
		for form, sign := range []int{1, -1} { // ADIW, SBIW
			p := programOf(0x9600 | uint16(form)<<8 | k&0x30<<2 | pair<<4 | k&15)
			for _, rd := range []int{0, int(k), 0xff, 0x7ff0, 0x8000, 0xfff0, 0x10000 - int(k)} {
				rd &= 0xffff
				c := newCore()
				c.setWord(d, uint16(rd))
				c.data[regSREG] = sreg
				exact, signed := rd+sign*int(k), int(int16(rd))+sign*int(k)
				want := flagsAfter(sreg, map[byte]bool{
					flagC: exact != exact&0xffff, flagV: signed != int(int16(signed)), flagN: int16(exact) < 0, flagZ: uint16(exact) == 0,
				})
				if err := c.Run(p, 1, nil); err != nil || c.word(d) != uint16(exact) || c.data[regSREG] != want || c.cycle != 2 {
					t.Fatalf("%#x%+d gives %#x, SREG %08b, %v; want %08b", rd, sign*int(k), c.word(d), c.data[regSREG], err, want)
				}
			}
		}
	})
}

func TestMultiplicationsGiveTheProduct(t *testing.T) {
	check(t, func(t *rapid.T) {
		flip := rapid.Uint16().Draw(t, "signs") * 0x8080 // so that negative operands are common
		a, b := rapid.Byte().Draw(t, "r17")^byte(flip), rapid.Byte().Draw(t, "r22")^byte(flip>>8)
		ua, ub, sa, sb := int(a), int(b), int(int8(a)), int(int8(b))
		for _, m := range []struct {
			opcode         uint16
			product, scale int
		}{{0x9f16, ua * ub, 1}, {0x0216, sa * sb, 1}, {0x0316, sa * ub, 1}, {0x031e, ua * ub, 2}, {0x0396, sa * sb, 2}, {0x039e, sa * ub, 2}} {
			c := newCore()
			c.data[17], c.data[22] = a, b
			want := uint16(m.product * m.scale)
			flags := flagsAfter(0, map[byte]bool{flagC: bitsOf(m.product)[15], flagZ: want == 0})
			if err := c.Run(programOf(m.opcode), 1, nil); err != nil || c.word(0) != want || c.data[regSREG] != flags || c.cycle != 2 {
				t.Fatalf("%#04x gives %#x, SREG %08b, %v; want %#x, %08b", m.opcode, c.word(0), c.data[regSREG], err, want, flags)
			}
		}
	})
}

// Each listing ends at a cycle count from the manual, with its answer in r16.
func TestTransfersAndJumpsTakeTheManualsCycles(t *testing.T) {
	for listing, want := range map[string]struct {
		cycles uint64
		r16    byte
	}{
		"ldi r17,7; sts 0x200,r17; lds r16,0x200":                                                {5, 7},
		"ldi r26,0; ldi r27,2; ldi r17,7; st X+,r17; st X,r1; ld r16,-X":                         {9, 7},
		"ldi r28,9; ldi r29,2; ldi r17,7; st -Y,r17; ld r16,Y+; add r16,r28":                     {8, 16},
		"ldi r30,0; ldi r31,2; movw r28,r30; ldi r17,7; std Z+63,r17; ldd r16,Y+63":              {8, 7},
		"ldi r30,17; ldi r31,0; ldi r17,7; ld r16,Z":                                             {5, 7},
		"ldi r17,7; push r17; pop r16":                                                           {5, 7},
		"ldi r17,7; out GPIOR0,r17; cbi GPIOR0,0; sbi GPIOR0,4; in r16,GPIOR0":                   {7, 22},
		"ldi r30,lo8(1f); ldi r31,hi8(1f); lpm r16,Z+; lpm; add r16,r0; jmp 2f; 1:.byte 3,4; 2:": {12, 7},
		"rcall 1f; call 1f; rjmp 2f; 1: inc r16; ret; 2:":                                        {19, 2},
		"ldi r30,pm_lo8(1f); ldi r31,pm_hi8(1f); icall; adiw r30,2; ijmp; 1: inc r16; reti":      {14, 1},
		"ldi r17,3; 1: inc r16; dec r17; brne 1b":                                                {12, 3},
		"sec; brcs 1f; inc r16; 1: clc; brcs 2f; inc r16; 2:":                                    {6, 1},
		"cpse r16,r1; lds r16,0x5d; inc r16; cpse r16,r1; inc r16":                               {6, 2},
		"ldi r17,2; sbrs r17,1; inc r16; sbrc r17,1; inc r16":                                    {5, 1},
		"sbic GPIOR0,3; jmp 0; sbis GPIOR0,3; inc r16":                                           {5, 1},
		"ldi r17,4; bst r17,2; bld r16,7; nop; break; wdr; sleep":                                {7, 128},
	} {
		const markCycles = 2
		c, b := runListing(t, "sbi DDRB,0;"+listing+"; sbi DDRB,1", 1000)
		if cycles := b.calls[1].cycle - b.calls[0].cycle - markCycles; cycles != want.cycles || c.data[16] != want.r16 {
			t.Errorf("%s: %d cycles and r16 = %d; want %v", listing, cycles, c.data[16], want)
		}
	}
}

// runListing runs statements, and then an empty loop, without a fault.
func runListing(t *testing.T, statements string, until uint64) (*Core, *bench) {
	t.Helper()
	c, b := newCore(), new(bench)
	must(t, c.Run(assemble(t, statements+"; 9: rjmp 9b"), until, b))
	return c, b
}
