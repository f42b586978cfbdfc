// Package avr emulates the ATmega328P of an Arduino Uno. It counts every cycle, but visits a peripheral only when it acts.
//
// Decode a flash image once with [NewProgram], [Core.Reset] a [Core], and [Core.Run] it against an [Outside].
// The sources are Microchip's ATmega328P datasheet, whose chapters the comments name, and its AVR Instruction Set Manual.
//
// An instruction reads and writes I/O registers in its first cycle, so a pin moves up to two cycles early.
//
// These raise a [Fault], as they are not emulated: SPM, a divided system clock, moved interrupt vectors, Timer2 on a
// watch crystal, the analog comparator's interrupt and capture, and the USART's synchronous, SPI and 9-bit modes.
//
// These are simplified. The USART, TWI and SPI exchange whole bytes and put no bits on their pins, and a frame
// starts without waiting for the baud clock. Nothing addresses the chip as a TWI or SPI slave. AREF is tied to 5 V,
// the die is at 25 °C and the comparator reads 0. Inputs have no synchroniser or noise canceller. PRR and the deeper
// sleep modes stop only the timers, and waking needs no oscillator start-up.
// There are no fuses and no bootloader: the program starts at address 0.
package avr

import "math/bits"

// Hz is the clock rate, in cycles per second.
const Hz = 16_000_000

// Pins is the number of pins, as Arduino counts them: D0-D7 are PD0-7, D8-D13 are PB0-5 and 14-19 (A0-A5) are PC0-5.
const Pins = 20

// Outside is what the chip is wired to. Calls come in order of cycle, and may use
// the core's Cycle, StopAt, SetInput and Receive.
type Outside interface {
	// Drive reports every change of a pin, those of the timers' compare outputs included. Pins start Floating.
	Drive(cycle uint64, pin int, drive Drive)
	// Analog returns the volts at A0-A5. AVcc is 5 V and the internal reference 1.1 V.
	Analog(cycle uint64, channel int) float64
	// Transmit takes a byte from the USART as its last stop bit ends.
	Transmit(cycle uint64, b byte)
	// BusStart takes the 7-bit address that follows a start, or a repeated start, on the TWI bus.
	BusStart(cycle uint64, address byte, read bool) (ack bool)
	// BusWrite takes a byte for the addressed device.
	BusWrite(cycle uint64, b byte) (ack bool)
	// BusRead returns a byte from the addressed device.
	BusRead(cycle uint64) byte
	// BusStop ends the transfer.
	BusStop(cycle uint64)
}

// An event is something a peripheral does at a known cycle. Those of one cycle happen in this order.
const (
	eventTimer0 = iota
	eventTimer1
	eventTimer2
	eventTimerPins
	eventADC
	eventUSART
	eventTWI
	eventSPI
	eventEEPROM
	eventWatchdog
	eventCount
)

const (
	never     = ^uint64(0)
	lastCycle = 1 << 62 // 9,000 years: time ends here, so that no sum of cycles overflows
)

// Core is the whole state of one chip. It holds no pointers, so assignment forks it. Reset or restore it before use.
type Core struct {
	cycle uint64
	pc    uint16 // in words

	// These three last for one Run, and are zero outside it.
	until    uint64
	limit    uint64 // instructions run undisturbed up to this cycle; zero asks for a look at events and interrupts
	requests uint32 // a bit per vector that is both flagged and enabled

	data      [ramEnd + 1]byte // registers, I/O registers and SRAM
	enabledAt uint64           // the cycle at which I was set: one more instruction runs before any interrupt
	isAsleep  bool
	fault     fault

	due             [eventCount]uint64
	pins            pins
	timers          [3]timer
	prescalerOrigin [2]uint64 // when the prescalers, of Timer0 with Timer1 and of Timer2, were last reset
	temp            byte      // the high byte of a 16-bit access to Timer1
	adc             adc
	usart           usart
	twi             twi
	isSPIFlagSeen   bool // SPSR was read with SPIF set, so an access to SPDR clears it
	eeprom          eeprom
	watchdog        watchdog
}

// Reset makes c a new chip at cycle 0, with its EEPROM erased and nothing driving its pins.
func (c *Core) Reset() {
	*c = Core{enabledAt: never}
	for i := range c.due {
		c.due[i] = never
	}
	for i := range c.eeprom.cells {
		c.eeprom.cells[i] = 0xff
	}
	c.setWord(regSPL, ramEnd)
	c.data[regMCUSR] = bitPORF
	c.data[regUCSR0A], c.data[regUCSR0C] = bitUDRE, 0x06
	c.data[regTWSR], c.data[regTWAR], c.data[regTWDR] = twiIdle, 0xfe, 0xff
}

// Cycle returns the number of cycles since Reset.
func (c *Core) Cycle() uint64 { return c.cycle }

// Run runs p until Cycle() >= until, which it may pass by the rest of an instruction or of an interrupt's entry.
// Time ends at cycle 2⁶². How a span is cut into calls changes nothing. The error is a *[Fault], which stays until Reset.
func (c *Core) Run(p *Program, until uint64, out Outside) error {
	c.until = min(until, lastCycle)
	for {
		nextEvent := c.fireDueEvents(out)
		if c.fault.kind != faultNone || c.cycle >= c.until {
			break
		}
		c.limit = min(c.until, nextEvent)
		c.requests = c.interruptRequests()
		if c.requests != 0 && c.data[regSREG]&flagI != 0 {
			if c.cycle != c.enabledAt {
				c.enterInterrupt(p, bits.TrailingZeros32(c.requests))
				continue
			}
			c.limit = c.cycle + 1
		}
		if c.isAsleep {
			c.cycle = c.limit
		} else {
			c.execute(p, out)
		}
	}
	c.until, c.limit, c.requests = 0, 0, 0
	return c.fault.asError()
}

// StopAt lowers the until of the running call to Run. It is for use inside an Outside method.
func (c *Core) StopAt(cycle uint64) {
	c.until = min(c.until, cycle)
	c.limit = 0
}

// fireDueEvents brings the peripherals up to the present, in order, and returns the cycle of the next event.
func (c *Core) fireDueEvents(out Outside) uint64 {
	for {
		event, now := 0, c.due[0]
		for i := 1; i < eventCount; i++ {
			if c.due[i] < now {
				event, now = i, c.due[i]
			}
		}
		if now > c.cycle {
			return now
		}
		c.due[event] = never
		switch event {
		case eventTimer0, eventTimer1, eventTimer2:
			c.fireTimer(event, now, out)
		case eventTimerPins:
			c.fireTimerPins(now, out)
		case eventADC:
			c.fireADC(now, out)
		case eventUSART:
			c.fireUSART(now, out)
		case eventTWI:
			c.fireTWI(now, out)
		case eventSPI:
			c.fireSPI()
		case eventEEPROM:
			c.data[regEECR] &^= bitEEPE
		case eventWatchdog:
			c.fireWatchdog(now)
		}
		c.pollADCTrigger(now)
	}
}

func (c *Core) word(address uint8) uint16 {
	return uint16(c.data[address]) | uint16(c.data[int(address)+1])<<8
}

func (c *Core) setWord(address uint8, value uint16) {
	c.data[address], c.data[int(address)+1] = byte(value), byte(value>>8)
}

// bit is 1 for true and 0 for false.
func bit(is bool) byte {
	if is {
		return 1
	}
	return 0
}
