package avr

import "fmt"

const (
	flashBytes = 32 << 10
	flashWords = flashBytes / 2
	erasedWord = 0xffff
)

// Program is a flash image, decoded. It never changes, so any number of cores may share it.
type Program struct {
	ops   [flashWords]op
	flash [flashBytes]byte
}

// NewProgram decodes the bytes that flash holds from address 0. The rest of flash is erased.
func NewProgram(flash []byte) (*Program, error) {
	if len(flash) == 0 || len(flash) > flashBytes {
		return nil, fmt.Errorf("the program is %d bytes; an ATmega328P takes 1 to %d", len(flash), flashBytes)
	}
	p := new(Program)
	for i := copy(p.flash[:], flash); i < flashBytes; i++ {
		p.flash[i] = 0xff
	}
	for pc := range uint16(flashWords) {
		p.ops[pc] = decode(pc, p.word(pc), p.word(pc+1))
	}
	return p, nil
}

func (p *Program) word(pc uint16) uint16 {
	at := pc % flashWords * 2
	return uint16(p.flash[at]) | uint16(p.flash[at+1])<<8
}

// hasHandler reports whether a vector leads anywhere but back to address 0,
// where avr-libc sends the unused ones by way of __bad_interrupt.
func (p *Program) hasHandler(pc uint16) bool {
	for range 2 {
		o := p.ops[pc%flashWords]
		if o.kind != opJump {
			return o.kind != opErased
		}
		if pc = o.k; pc == 0 {
			return false
		}
	}
	return true
}

type opKind uint8

const (
	opIllegal opKind = iota // k is the opcode
	opErased
	opNop
	opAdd
	opAdc
	opSub
	opSubi
	opSbc
	opSbci
	opCp
	opCpc
	opCpi
	opAnd
	opAndi
	opOr
	opOri
	opEor
	opCom
	opNeg
	opInc
	opDec
	opAsr
	opLsr
	opRor
	opSwap
	opAdiw
	opSbiw
	opMultiply // k holds the multiply* bits
	opMov
	opMovw
	opLdi
	opLoad // k is the address
	opLoadOffset
	opLoadIncrement
	opLoadDecrement
	opStore
	opStoreOffset
	opStoreIncrement
	opStoreDecrement
	opLpm // k is added to Z
	opPush
	opPop
	opJump // k is the target
	opSpin // a jump to itself
	opIjmp
	opCall
	opIcall
	opRet
	opReti
	opBranchIfSet
	opBranchIfClear
	opCpse
	opSkipIfBit // d is a register or I/O register, r the mask and k what skips
	opStoreBit  // d is an I/O register, r the mask and k the bit's new value
	opSetFlag
	opClearFlag
	opBst
	opBld
	opSleep
	opWdr
	opSpm
)

const (
	multiplySignedD = 1 << iota
	multiplySignedR
	multiplyFractional
)

// op is an instruction with its operands picked out.
type op struct {
	kind   opKind
	cycles uint8  // when it neither branches nor skips
	d      uint8  // the register that is written or, by a store, read
	r      uint8  // the other register, a pointer register, an immediate or a mask
	k      uint16 // an address or displacement
	next   uint16 // the word after it
}

func decode(pc, word, second uint16) op {
	o, isLong := decodeWord(pc, word, second)
	o.next = pc + 1 + uint16(bit(isLong))
	if o.kind == opIllegal {
		o = op{cycles: 1, k: word, next: o.next}
	}
	if o.kind == opJump && o.k == pc {
		o.kind = opSpin
	}
	return o
}

// The instructions that share a layout, by the bits that tell them apart.
var (
	twoRegisterOps = [...]opKind{1: opCpc, opSbc, opAdd, opCpse, opCp, opSub, opAdc, opAnd, opEor, opOr, opMov}
	immediateOps   = [...]opKind{3: opCpi, opSbci, opSubi, opOri, opAndi, 14: opLdi}
	oneRegisterOps = [16]opKind{opCom, opNeg, opSwap, opInc, 5: opAsr, opLsr, opRor, 10: opDec}
)

func decodeWord(pc, w, second uint16) (o op, isLong bool) {
	d, r := uint8(w>>4&31), uint8(w&15|w>>5&16)
	mask, isSecondForm := uint8(1)<<(w&7), w&0x200 != 0
	switch w >> 12 {
	case 0, 1, 2:
		if w < 0x400 {
			return decodePairs(w), false
		}
		return op{kind: twoRegisterOps[w>>10], cycles: 1, d: d, r: r}, false
	case 3, 4, 5, 6, 7, 14:
		return op{kind: immediateOps[w>>12], cycles: 1, d: d | 16, r: uint8(w&15 | w>>4&0xf0)}, false
	case 8, 10: // LDD and STD, through Y or Z
		kind := either(isSecondForm, opStoreOffset, opLoadOffset)
		return op{kind: kind, cycles: 2, d: d, r: regZ - uint8(w>>2&2), k: w&7 | w>>7&0x18 | w>>8&0x20}, false
	case 9:
		return decodeGroupNine(w, second)
	case 11: // IN and OUT
		return op{kind: either(w&0x800 != 0, opStore, opLoad), cycles: 1, d: d, k: ioStart + (w&15 | w>>5&0x30)}, false
	case 12:
		return op{kind: opJump, cycles: 2, k: relative(pc, w, 12)}, false
	case 13:
		return op{kind: opCall, cycles: 3, k: relative(pc, w, 12)}, false
	}
	switch {
	case w == erasedWord:
		return op{kind: opErased, cycles: 1}, false
	case w&0x800 == 0:
		return op{kind: either(w&0x400 != 0, opBranchIfClear, opBranchIfSet), cycles: 1, r: mask, k: relative(pc, w>>3, 7)}, false
	case w&8 != 0:
		return op{}, false
	case w&0x400 == 0:
		return op{kind: either(isSecondForm, opBst, opBld), cycles: 1, d: d, r: mask}, false
	}
	return op{kind: opSkipIfBit, cycles: 1, d: d, r: mask, k: uint16(mask * bit(isSecondForm))}, false
}

// decodePairs decodes the opcodes below 0x0400: NOP, MOVW and the signed and fractional multiplications.
func decodePairs(w uint16) op {
	d, r := uint8(w>>4&15), uint8(w&15)
	switch w >> 8 {
	case 0:
		return op{kind: either(w == 0, opNop, opIllegal), cycles: 1}
	case 1:
		return op{kind: opMovw, cycles: 1, d: 2 * d, r: 2 * r}
	case 2:
		return op{kind: opMultiply, cycles: 2, d: d | 16, r: r | 16, k: multiplySignedD | multiplySignedR}
	}
	forms := [4]uint16{ // MULSU, FMUL, FMULS, FMULSU
		multiplySignedD, multiplyFractional,
		multiplyFractional | multiplySignedD | multiplySignedR, multiplyFractional | multiplySignedD,
	}
	return op{kind: opMultiply, cycles: 2, d: d&7 | 16, r: r&7 | 16, k: forms[d>>3<<1|r>>3]}
}

func decodeGroupNine(w, second uint16) (o op, isLong bool) {
	d := uint8(w >> 4 & 31)
	switch w >> 9 & 7 {
	case 0, 1:
		return decodeTransfer(w, second), w&15 == 0
	case 2:
		switch w & 15 {
		case 8, 9:
			return decodeControl(w), false
		case 12, 13, 14, 15:
			if w&0x1f1 != 0 { // the high bits of a 22-bit target
				second = flashWords
			}
			return op{kind: either(w&2 != 0, opCall, opJump), cycles: 3 + uint8(w>>1&1), k: second}, true
		}
		return op{kind: oneRegisterOps[w&15], cycles: 1, d: d}, false
	case 3:
		return op{kind: either(w&0x100 != 0, opSbiw, opAdiw), cycles: 2, d: 24 + d&3*2, k: w&15 | w>>2&0x30}, false
	case 4, 5: // CBI, SBIC, SBI, SBIS
		mask := uint8(1) << (w & 7)
		o = op{kind: opStoreBit, cycles: 2, d: ioStart + uint8(w>>3&31), r: mask, k: uint16(mask * bit(w&0x200 != 0))}
		if w&0x100 != 0 {
			o.kind, o.cycles = opSkipIfBit, 1
		}
		return o, false
	}
	return op{kind: opMultiply, cycles: 2, d: d, r: uint8(w&15 | w>>5&16)}, false
}

// decodeTransfer decodes 0x9000 to 0x93ff: the loads, the stores, PUSH and POP.
func decodeTransfer(w, second uint16) op {
	isStore := w&0x200 != 0
	o := op{cycles: 2, d: uint8(w >> 4 & 31), r: [4]uint8{30, 0, 28, 26}[w>>2&3]}
	switch w & 15 {
	case 0:
		o.kind, o.k = either(isStore, opStore, opLoad), second
	case 12:
		o.kind = either(isStore, opStoreOffset, opLoadOffset)
	case 1, 9, 13:
		o.kind = either(isStore, opStoreIncrement, opLoadIncrement)
	case 2, 10, 14:
		o.kind = either(isStore, opStoreDecrement, opLoadDecrement)
	case 4, 5:
		o.kind, o.cycles, o.k = either(isStore, opIllegal, opLpm), 3, w&1
	case 15:
		o.kind = either(isStore, opPush, opPop)
	}
	return o
}

func decodeControl(w uint16) op {
	if w&0xff0f == 0x9408 {
		return op{kind: either(w&0x80 != 0, opClearFlag, opSetFlag), cycles: 1, r: 1 << (w >> 4 & 7)}
	}
	switch w {
	case 0x9409:
		return op{kind: opIjmp, cycles: 2}
	case 0x9509:
		return op{kind: opIcall, cycles: 3}
	case 0x9508:
		return op{kind: opRet, cycles: 4}
	case 0x9518:
		return op{kind: opReti, cycles: 4}
	case 0x9588:
		return op{kind: opSleep, cycles: 1}
	case 0x9598: // BREAK does nothing without a debugger
		return op{kind: opNop, cycles: 1}
	case 0x95a8:
		return op{kind: opWdr, cycles: 1}
	case 0x95c8:
		return op{kind: opLpm, cycles: 3}
	case 0x95e8:
		return op{kind: opSpm, cycles: 1}
	}
	return op{}
}

// relative returns the target of a signed offset in the low bits of field. It wraps around flash, as the chip does.
func relative(pc, field uint16, width int) uint16 {
	offset := int16(field<<(16-width)) >> (16 - width)
	return (pc + 1 + uint16(offset)) % flashWords
}

func either(is bool, yes, no opKind) opKind {
	if is {
		return yes
	}
	return no
}
