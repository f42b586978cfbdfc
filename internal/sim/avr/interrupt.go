package avr

// vectors is the datasheet's "Interrupt Vectors", in order of priority, each with the flag that entering it clears.
var vectors = [...]struct {
	name           string
	register, flag byte
}{
	{name: "RESET"},
	{"INT0", regEIFR, 1},
	{"INT1", regEIFR, 2},
	{"PCINT0", regPCIFR, 1},
	{"PCINT1", regPCIFR, 2},
	{"PCINT2", regPCIFR, 4},
	{"WDT", regWDTCSR, bitWDIF},
	{"TIMER2_COMPA", regTIFR2, bitOCFA},
	{"TIMER2_COMPB", regTIFR2, bitOCFB},
	{"TIMER2_OVF", regTIFR2, bitTOV},
	{"TIMER1_CAPT", regTIFR1, bitICF},
	{"TIMER1_COMPA", regTIFR1, bitOCFA},
	{"TIMER1_COMPB", regTIFR1, bitOCFB},
	{"TIMER1_OVF", regTIFR1, bitTOV},
	{"TIMER0_COMPA", regTIFR0, bitOCFA},
	{"TIMER0_COMPB", regTIFR0, bitOCFB},
	{"TIMER0_OVF", regTIFR0, bitTOV},
	{"SPI_STC", regSPSR, bitSPIF},
	{name: "USART_RX"},
	{name: "USART_UDRE"},
	{"USART_TX", regUCSR0A, bitTXC},
	{"ADC", regADCSRA, bitADIF},
	{name: "EE_READY"},
	{name: "ANALOG_COMP"},
	{name: "TWI"},
}

const (
	vectorWatchdog = 6
	entryCycles    = 4 // to push the return address, and as many again to wake
)

// interruptRequests returns a bit for each of vectors that is flagged and enabled.
func (c *Core) interruptRequests() uint32 {
	d := &c.data
	both := func(register, bits byte) uint32 { return uint32(bit(d[register]&bits == bits)) }
	byPriority := func(flags byte) uint32 { return uint32(flags>>1&3 | flags&bitTOV<<2) } // A, B, overflow
	timer1, usart := d[regTIFR1]&d[regTIMSK1], d[regUCSR0A]&d[regUCSR0B]
	return uint32(c.externalRequests())<<1 |
		uint32(d[regPCIFR]&d[regPCICR]&7)<<3 |
		both(regWDTCSR, bitWDIF|bitWDIE)<<vectorWatchdog |
		byPriority(d[regTIFR2]&d[regTIMSK2])<<7 |
		uint32(bit(timer1&bitICF != 0))<<10 |
		byPriority(timer1)<<11 |
		byPriority(d[regTIFR0]&d[regTIMSK0])<<14 |
		both(regSPSR, bitSPIF)&both(regSPCR, bitSPIE)<<17 |
		uint32(bit(usart&bitRXC != 0))<<18 |
		uint32(bit(usart&bitUDRE != 0))<<19 |
		uint32(bit(usart&bitTXC != 0))<<20 |
		both(regADCSRA, bitADIF|bitADIE)<<21 |
		uint32(bit(d[regEECR]&(bitEERIE|bitEEPE) == bitEERIE))<<22 |
		both(regTWCR, bitTWINT|bitTWIE)<<24
}

// enableInterrupts sets I, in an instruction that ends at the given cycle.
func (c *Core) enableInterrupts(end uint64) {
	c.data[regSREG] |= flagI
	c.enabledAt = end
	if c.requests != 0 {
		c.limit = 0
	}
}

func (c *Core) enterInterrupt(p *Program, vector int) {
	target := uint16(2 * vector)
	if !p.hasHandler(target) {
		c.fail(faultNoHandler, uint16(vector))
		return
	}
	c.data[vectors[vector].register] &^= vectors[vector].flag
	if vector == vectorWatchdog && c.data[regWDTCSR]&bitWDE != 0 {
		c.data[regWDTCSR] &^= bitWDIE // the next time-out resets
	}
	c.pollADCTrigger(c.cycle)
	if c.isAsleep {
		c.setAsleep(false)
		c.cycle += entryCycles
	}
	c.data[regSREG] &^= flagI
	c.pushAddress(c.pc)
	c.pc = target
	c.cycle += entryCycles
}

// SMCR holds the sleep mode above its enable bit.
const (
	bitSE = 0x01

	sleepIdle            = 0
	sleepQuietADC        = 1
	sleepPowerSave       = 3
	sleepExtendedStandby = 7
)

func (c *Core) sleepMode() byte { return c.data[regSMCR] >> 1 & 7 }

func (c *Core) sleep() {
	if c.data[regSMCR]&bitSE == 0 {
		return
	}
	c.setAsleep(true)
	if c.sleepMode() == sleepQuietADC {
		c.startConversion(c.nextADCClock())
	}
	c.limit = 0
}

func (c *Core) setAsleep(isAsleep bool) {
	c.settleTimers()
	c.isAsleep = isAsleep
	c.scheduleTimers()
}
