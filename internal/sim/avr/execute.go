package avr

// execute runs instructions until the cycle reaches c.limit, which an instruction may lower.
func (c *Core) execute(p *Program, out Outside) {
	reg := &c.data
	for c.cycle < c.limit {
		o := &p.ops[c.pc%flashWords]
		next := o.next
		switch o.kind {
		case opIllegal:
			c.fail(faultIllegalOpcode, o.k)
		case opErased:
			c.fail(faultErasedFlash, 0)
		case opSpm:
			c.fail(faultSPM, 0)
		case opNop:

		case opAdd:
			reg[o.d] = c.add(reg[o.d], reg[o.r], 0)
		case opAdc:
			reg[o.d] = c.add(reg[o.d], reg[o.r], reg[regSREG]&flagC)
		case opSub:
			reg[o.d] = c.subtract(reg[o.d], reg[o.r])
		case opSubi:
			reg[o.d] = c.subtract(reg[o.d], o.r)
		case opSbc:
			reg[o.d] = c.subtractWithCarry(reg[o.d], reg[o.r])
		case opSbci:
			reg[o.d] = c.subtractWithCarry(reg[o.d], o.r)
		case opCp:
			c.subtract(reg[o.d], reg[o.r])
		case opCpc:
			c.subtractWithCarry(reg[o.d], reg[o.r])
		case opCpi:
			c.subtract(reg[o.d], o.r)
		case opNeg:
			reg[o.d] = c.subtract(0, reg[o.d])
		case opAnd:
			reg[o.d] = c.logic(reg[o.d]&reg[o.r], false)
		case opAndi:
			reg[o.d] = c.logic(reg[o.d]&o.r, false)
		case opOr:
			reg[o.d] = c.logic(reg[o.d]|reg[o.r], false)
		case opOri:
			reg[o.d] = c.logic(reg[o.d]|o.r, false)
		case opEor:
			reg[o.d] = c.logic(reg[o.d]^reg[o.r], false)
		case opCom:
			reg[o.d] = c.logic(^reg[o.d], false)
			reg[regSREG] |= flagC
		case opInc:
			reg[o.d] = c.logic(reg[o.d]+1, reg[o.d] == 0x7f)
		case opDec:
			reg[o.d] = c.logic(reg[o.d]-1, reg[o.d] == 0x80)
		case opAsr:
			reg[o.d] = c.shiftRight(reg[o.d], reg[o.d]&0x80)
		case opLsr:
			reg[o.d] = c.shiftRight(reg[o.d], 0)
		case opRor:
			reg[o.d] = c.shiftRight(reg[o.d], reg[regSREG]<<7)
		case opSwap:
			reg[o.d] = reg[o.d]<<4 | reg[o.d]>>4
		case opAdiw:
			before := c.word(o.d)
			after := before + o.k
			c.setWord(o.d, c.wordResult(after, after&^before, before&^after))
		case opSbiw:
			before := c.word(o.d)
			after := before - o.k
			c.setWord(o.d, c.wordResult(after, before&^after, after&^before))
		case opMultiply:
			c.multiply(reg[o.d], reg[o.r], o.k)

		case opMov:
			reg[o.d] = reg[o.r]
		case opMovw:
			c.setWord(o.d, c.word(o.r))
		case opLdi:
			reg[o.d] = o.r
		case opLoad:
			reg[o.d] = c.load(o.k)
		case opLoadOffset:
			reg[o.d] = c.load(c.word(o.r) + o.k)
		case opLoadIncrement:
			address := c.word(o.r)
			c.setWord(o.r, address+1)
			reg[o.d] = c.load(address)
		case opLoadDecrement:
			address := c.word(o.r) - 1
			c.setWord(o.r, address)
			reg[o.d] = c.load(address)
		case opStore:
			c.store(o.k, reg[o.d], out)
		case opStoreOffset:
			c.store(c.word(o.r)+o.k, reg[o.d], out)
		case opStoreIncrement:
			address := c.word(o.r)
			c.store(address, reg[o.d], out)
			c.setWord(o.r, address+1)
		case opStoreDecrement:
			address := c.word(o.r) - 1
			c.store(address, reg[o.d], out)
			c.setWord(o.r, address)
		case opLpm:
			address := c.word(regZ)
			c.setWord(regZ, address+o.k)
			reg[o.d] = p.flash[address%flashBytes]
		case opPush:
			c.push(reg[o.d])
		case opPop:
			reg[o.d] = c.pop()

		case opJump:
			next = o.k
		case opSpin: // every turn but the last that starts before the limit
			c.cycle += (c.limit - c.cycle - 1) / uint64(o.cycles) * uint64(o.cycles)
			next = o.k
		case opIjmp:
			next = c.word(regZ)
		case opCall:
			c.pushAddress(next)
			next = o.k
		case opIcall:
			c.pushAddress(next)
			next = c.word(regZ)
		case opRet:
			next = c.popAddress()
		case opReti:
			next = c.popAddress()
			c.enableInterrupts(c.cycle + uint64(o.cycles))
		case opBranchIfSet:
			if reg[regSREG]&o.r != 0 {
				next = o.k
				c.cycle++
			}
		case opBranchIfClear:
			if reg[regSREG]&o.r == 0 {
				next = o.k
				c.cycle++
			}
		case opCpse:
			if reg[o.d] == reg[o.r] {
				next = c.skip(p, next)
			}
		case opSkipIfBit:
			if c.loadRegister(uint16(o.d))&o.r == byte(o.k) {
				next = c.skip(p, next)
			}

		case opStoreBit:
			c.storeBit(uint16(o.d), o.r, byte(o.k), out)
		case opSetFlag:
			c.store(regSREG, reg[regSREG]|o.r, out)
		case opClearFlag:
			reg[regSREG] &^= o.r
		case opBst:
			c.setFlags(flagT, bit(reg[o.d]&o.r != 0)*flagT)
		case opBld:
			reg[o.d] = reg[o.d]&^o.r | bit(reg[regSREG]&flagT != 0)*o.r
		case opSleep:
			c.sleep()
		case opWdr:
			c.restartWatchdog(c.cycle)
		}
		c.cycle += uint64(o.cycles)
		if next-1 >= flashWords-1 { // 0 wraps around, so one test finds both ends
			c.failJump(next)
			return
		}
		c.pc = next
	}
}

func (c *Core) failJump(target uint16) {
	if target == 0 {
		c.fail(faultRestart, 0)
	} else {
		c.fail(faultBeyondFlash, 0)
	}
}

// skip passes over the instruction at pc, at a cycle a word.
func (c *Core) skip(p *Program, pc uint16) uint16 {
	pc %= flashWords
	next := p.ops[pc].next
	c.cycle += uint64(next - pc)
	return next
}

func (c *Core) push(value byte) {
	if top := c.word(regSPL); c.isOnStack(top) {
		c.data[top] = value
		c.setWord(regSPL, top-1)
	}
}

func (c *Core) pop() byte {
	top := c.word(regSPL) + 1
	if !c.isOnStack(top) {
		return 0
	}
	c.setWord(regSPL, top)
	return c.data[top]
}

// isOnStack faults unless the address is in SRAM.
func (c *Core) isOnStack(address uint16) bool {
	switch {
	case address < ramStart:
		c.fail(faultStackOverflow, address)
	case address > ramEnd:
		c.fail(faultStackUnderflow, address)
	default:
		return true
	}
	return false
}

func (c *Core) pushAddress(pc uint16) {
	c.push(byte(pc))
	c.push(byte(pc >> 8))
}

func (c *Core) popAddress() uint16 {
	high := c.pop()
	return uint16(high)<<8 | uint16(c.pop())
}
