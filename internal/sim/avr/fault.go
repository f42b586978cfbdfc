package avr

import "fmt"

// Fault is a crash of the program, or its use of something that is not emulated.
type Fault struct {
	PC     uint32 // byte address, as in avr-objdump's listing
	Reason string
}

func (f *Fault) Error() string {
	return fmt.Sprintf("the program stopped at address 0x%04x: %s", f.PC, f.Reason)
}

// The numbers of the kinds are stored: add new ones at the end.
const (
	faultNone uint8 = iota
	faultIllegalOpcode
	faultErasedFlash
	faultBeyondFlash
	faultBeyondRAM
	faultStackOverflow
	faultStackUnderflow
	faultRestart
	faultNoHandler
	faultWatchdog
	faultSPM
	faultDividedClock
	faultMovedVectors
	faultWatchCrystal
	faultComparator
	faultUSARTMode
	faultTimerMode
	faultKinds
)

// fault is a Fault in a form that a Core can hold.
type fault struct {
	kind   uint8
	pc     uint16 // in words
	detail uint16 // the opcode, address, vector or value at fault
}

// fail stops the core after this instruction. The first fault is the one that is kept.
func (c *Core) fail(kind uint8, detail uint16) {
	if c.fault.kind == faultNone {
		c.fault = fault{kind, c.pc, detail}
	}
	c.limit = 0
}

func (f fault) asError() error {
	if f.kind == faultNone {
		return nil
	}
	return &Fault{PC: 2 * uint32(f.pc), Reason: f.reason()}
}

func (f fault) reason() string {
	switch f.kind {
	case faultIllegalOpcode:
		return fmt.Sprintf("opcode 0x%04x is not an instruction of the ATmega328P", f.detail)
	case faultErasedFlash:
		return "it ran past the program, into erased flash"
	case faultBeyondFlash:
		return "it ran or jumped past the end of flash, 0x7fff"
	case faultBeyondRAM:
		return fmt.Sprintf("data address 0x%04x is beyond the end of RAM, 0x%04x", f.detail, ramEnd)
	case faultStackOverflow:
		return fmt.Sprintf("the stack ran into the I/O registers at 0x%04x; RAM starts at 0x%04x", f.detail, ramStart)
	case faultStackUnderflow:
		return fmt.Sprintf("the stack is at 0x%04x, beyond the end of RAM, 0x%04x", f.detail, ramEnd)
	case faultRestart:
		return "it jumped to address 0, as a null function pointer or an overwritten stack does"
	case faultNoHandler:
		return fmt.Sprintf("interrupt %s_vect is enabled but has no handler", vectors[int(f.detail)%len(vectors)].name)
	case faultWatchdog:
		return "the watchdog ran out and reset the chip"
	case faultSPM:
		return "SPM, which writes to flash, is not emulated"
	case faultDividedClock:
		return fmt.Sprintf("CLKPR = 0x%02x divides the clock; only 16 MHz is emulated", f.detail)
	case faultMovedVectors:
		return fmt.Sprintf("MCUCR = 0x%02x sets IVSEL; only vectors at address 0 are emulated", f.detail)
	case faultWatchCrystal:
		return fmt.Sprintf("ASSR = 0x%02x sets AS2; Timer2 can only run from the system clock", f.detail)
	case faultComparator:
		return fmt.Sprintf("ACSR = 0x%02x sets ACIE or ACIC; the analog comparator is not emulated", f.detail)
	case faultUSARTMode:
		return "UCSR0B and UCSR0C choose a synchronous, SPI or 9-bit mode; only asynchronous frames of 5 to 8 bits are emulated"
	default:
		return fmt.Sprintf("Timer%d counts in waveform mode %d, which the datasheet reserves", f.detail>>8, f.detail&0xff)
	}
}
