package avr

const (
	bitEERE      = 0x01 // EECR
	bitEEPE      = 0x02
	bitEEMPE     = 0x04
	bitEERIE     = 0x08
	bitEraseOnly = 0x10
	bitWriteOnly = 0x20
	bitsEEPM     = bitEraseOnly | bitWriteOnly

	eepromBytes      = 1024
	eepromBothCycles = Hz * 34 / 10_000 // 3.4 ms to erase and write
	eepromHalfCycles = Hz * 18 / 10_000 // 1.8 ms for either alone

	unlockCycles = 4 // how long a change-enable bit lasts, here and in the watchdog
)

type eeprom struct {
	cells      [eepromBytes]byte
	armedUntil uint64 // EEMPE is set before this cycle
}

func (c *Core) writeEECR(value byte) {
	control := &c.data[regEECR]
	if *control&bitEEPE != 0 { // busy
		*control = *control&^bitEERIE | value&bitEERIE
		return
	}
	*control = value & (bitsEEPM | bitEERIE)
	cell, isArmed := &c.eeprom.cells[c.word(regEEARL)%eepromBytes], c.cycle < c.eeprom.armedUntil
	switch {
	case value&bitEEPE != 0 && isArmed:
		duration := uint64(eepromHalfCycles)
		switch value & bitsEEPM {
		case bitEraseOnly:
			*cell = 0xff
		case bitWriteOnly:
			*cell &= c.data[regEEDR]
		default:
			*cell, duration = c.data[regEEDR], eepromBothCycles
		}
		*control |= bitEEPE
		c.due[eventEEPROM] = c.cycle + duration
		c.cycle += 2 // the CPU halts
	case value&bitEERE != 0:
		c.data[regEEDR] = *cell
		c.cycle += 4 // the CPU halts
	case value&bitEEMPE != 0 && !isArmed:
		c.eeprom.armedUntil = c.cycle + 1 + unlockCycles
	}
}
