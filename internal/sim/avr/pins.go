package avr

import (
	"fmt"
	"math/bits"
)

// Drive is what the chip does to a pin.
type Drive uint8

// A pin is an input, with or without its pull-up, or an output.
const (
	Floating Drive = iota
	PulledUp
	Low
	High
)

// Pins that have a second job.
const (
	pinRX   = 0
	pinTX   = 1
	pinINT0 = 2 // INT1 is the next
	pinT0   = 4 // T1 is the next
	pinAIN0 = 6
	pinICP1 = 8
	pinMISO = 12
	pinA0   = 14
	pinSDA  = 18
	pinSCL  = 19

	allPins = 1<<Pins - 1
)

// pins holds a bit per pin in each field.
type pins struct {
	output, high         uint32 // the chip's Drive, as last reported
	driven, drivenToHigh uint32 // what the outside does
}

// SetInput says what the outside puts on a pin from now on. An undriven input reads high with its pull-up and
// low without; an output reads what the chip drives. It panics unless 0 <= pin < Pins.
func (c *Core) SetInput(pin int, high, isDriven bool) {
	if pin < 0 || pin >= Pins {
		panic(fmt.Sprintf("avr: pin is %d; an Uno has 0 to %d", pin, Pins-1))
	}
	c.pins.driven = c.pins.driven&^(1<<pin) | uint32(bit(isDriven))<<pin
	c.pins.drivenToHigh = c.pins.drivenToHigh&^(1<<pin) | uint32(bit(isDriven && high))<<pin
	c.sensePins()
	c.limit = 0
}

// byPin joins three registers, of ports D, B and C, into a bit per pin.
func (c *Core) byPin(portD, portB, portC byte) uint32 {
	return uint32(c.data[portD]) | uint32(c.data[portB]&0x3f)<<8 | uint32(c.data[portC]&0x3f)<<pinA0
}

// drivePins works out each pin's Drive, as "Alternate Port Functions" has it, and reports the changes.
func (c *Core) drivePins(now uint64, out Outside) {
	output, port := c.byPin(regDDRD, regDDRB, regDDRC), c.byPin(regPORTD, regPORTB, regPORTC)
	connected, levels := c.compareOutputs()
	high := port&^connected | levels
	if c.data[regUCSR0B]&bitRXEN != 0 {
		output &^= 1 << pinRX
	}
	if c.data[regUCSR0B]&bitTXEN != 0 {
		output |= 1 << pinTX
		high |= 1 << pinTX
	}
	if c.data[regTWCR]&bitTWEN != 0 {
		output &^= 1<<pinSDA | 1<<pinSCL
	}
	if c.isSPIMaster() {
		output &^= 1 << pinMISO
	}
	high &= output
	if c.data[regMCUCR]&bitPUD == 0 {
		high |= port &^ output
	}
	changed := (output ^ c.pins.output) | (high ^ c.pins.high)
	c.pins.output, c.pins.high = output, high
	c.sensePins()
	for ; changed != 0; changed &= changed - 1 {
		pin := bits.TrailingZeros32(changed)
		out.Drive(now, pin, Drive(output>>pin&1<<1|high>>pin&1))
	}
}

// How INT0 and INT1 sense their pins, by two bits each of EICRA.
const (
	senseLow = iota
	senseChange
	senseFall
	senseRise
)

// sensePins updates the PIN registers and acts on their edges. An output's own edges count too.
func (c *Core) sensePins() {
	fromOutside := c.pins.driven &^ c.pins.output
	disabled := uint32(c.data[regDIDR0]&0x3f)<<pinA0 | uint32(c.data[regDIDR1]&3)<<pinAIN0
	levels := (c.pins.high&^fromOutside | c.pins.drivenToHigh&fromOutside) &^ disabled
	changed := levels ^ c.byPin(regPIND, regPINB, regPINC)
	if changed == 0 {
		return
	}
	c.data[regPIND], c.data[regPINB], c.data[regPINC] = byte(levels), byte(levels>>8)&0x3f, byte(levels>>pinA0)
	hasEdge := func(pin int, isRising bool) bool { return changed>>pin&1 != 0 && (levels>>pin&1 != 0) == isRising }

	watched := changed & c.byPin(regPCMSK2, regPCMSK0, regPCMSK1)
	c.data[regPCIFR] |= bit(watched>>8&0x3f != 0) | bit(watched>>pinA0 != 0)<<1 | bit(watched&0xff != 0)<<2
	for i := range 2 {
		sense := c.data[regEICRA] >> (2 * i) & 3
		if sense != senseLow && hasEdge(pinINT0+i, sense == senseRise) || sense == senseChange && hasEdge(pinINT0+i, true) {
			c.data[regEIFR] |= 1 << i
		}
		// The timers take their edges as an event, since SetInput has no Outside for their outputs.
		if clock := c.clockSelect(i); clock >= clockFallingEdge && hasEdge(pinT0+i, clock == clockRisingEdge) {
			c.timers[i].pendingEdges++
			c.due[eventTimerPins] = c.cycle
		}
	}
	if hasEdge(pinICP1, c.data[regTCCR1B]&bitICES != 0) {
		c.timers[1].isCapturing = true
		c.due[eventTimerPins] = c.cycle
	}
}

// externalRequests returns a bit each for INT0 and INT1. A low level needs no flag: it asks for as long as it lasts.
func (c *Core) externalRequests() byte {
	sense := c.data[regEICRA]
	byLevel := bit(sense&3 == senseLow) | bit(sense>>2&3 == senseLow)<<1
	return (c.data[regEIFR]&^byLevel | byLevel&^(c.data[regPIND]>>pinINT0)) & c.data[regEIMSK] & 3
}
