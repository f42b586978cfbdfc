package avr

const (
	ramStart = 0x100
	ramEnd   = 0x8ff
	ioStart  = 0x20 // the data address of I/O address 0
)

// Data addresses, from the datasheet's "Register Summary".
const (
	regZ      = 30
	regPINB   = 0x23
	regDDRB   = 0x24
	regPORTB  = 0x25
	regPINC   = 0x26
	regDDRC   = 0x27
	regPORTC  = 0x28
	regPIND   = 0x29
	regDDRD   = 0x2a
	regPORTD  = 0x2b
	regTIFR0  = 0x35
	regTIFR1  = 0x36
	regTIFR2  = 0x37
	regPCIFR  = 0x3b
	regEIFR   = 0x3c
	regEIMSK  = 0x3d
	regEECR   = 0x3f
	regEEDR   = 0x40
	regEEARL  = 0x41
	regGTCCR  = 0x43
	regTCCR0A = 0x44
	regTCCR0B = 0x45
	regTCNT0  = 0x46
	regOCR0A  = 0x47
	regOCR0B  = 0x48
	regSPCR   = 0x4c
	regSPSR   = 0x4d
	regSPDR   = 0x4e
	regACSR   = 0x50
	regSMCR   = 0x53
	regMCUSR  = 0x54
	regMCUCR  = 0x55
	regSPL    = 0x5d
	regSPH    = 0x5e
	regSREG   = 0x5f
	regWDTCSR = 0x60
	regCLKPR  = 0x61
	regPRR    = 0x64
	regPCICR  = 0x68
	regEICRA  = 0x69
	regPCMSK0 = 0x6b
	regPCMSK1 = 0x6c
	regPCMSK2 = 0x6d
	regTIMSK0 = 0x6e
	regTIMSK1 = 0x6f
	regTIMSK2 = 0x70
	regADCL   = 0x78
	regADCH   = 0x79
	regADCSRA = 0x7a
	regADCSRB = 0x7b
	regADMUX  = 0x7c
	regDIDR0  = 0x7e
	regDIDR1  = 0x7f
	regTCCR1A = 0x80
	regTCCR1B = 0x81
	regTCCR1C = 0x82
	regTCNT1L = 0x84
	regTCNT1H = 0x85
	regICR1L  = 0x86
	regICR1H  = 0x87
	regOCR1AL = 0x88
	regOCR1AH = 0x89
	regOCR1BL = 0x8a
	regOCR1BH = 0x8b
	regTCCR2A = 0xb0
	regTCCR2B = 0xb1
	regTCNT2  = 0xb2
	regOCR2A  = 0xb3
	regOCR2B  = 0xb4
	regASSR   = 0xb6
	regTWBR   = 0xb8
	regTWSR   = 0xb9
	regTWAR   = 0xba
	regTWDR   = 0xbb
	regTWCR   = 0xbc
	regUCSR0A = 0xc0
	regUCSR0B = 0xc1
	regUCSR0C = 0xc2
	regUBRR0L = 0xc4
	regUDR0   = 0xc6
)

// Bits of the system's control registers.
const (
	bitPORF   = 0x01 // MCUSR
	bitIVSEL  = 0x02 // MCUCR
	bitPUD    = 0x10
	bitAS2    = 0x20 // ASSR
	bitACIC   = 0x04 // ACSR
	bitACIE   = 0x08
	bitACI    = 0x10
	bitACO    = 0x20
	bitCLKPCE = 0x80 // CLKPR
)

func (c *Core) load(address uint16) byte {
	if address >= ramStart && address <= ramEnd {
		return c.data[address]
	}
	return c.loadRegister(address)
}

func (c *Core) loadRegister(address uint16) byte {
	if address > ramEnd {
		c.fail(faultBeyondRAM, address)
		return 0
	}
	switch address {
	case regTCNT0:
		return byte(c.timerCount(0, c.cycle))
	case regTCNT2:
		return byte(c.timerCount(2, c.cycle))
	case regTCNT1L:
		count := c.timerCount(1, c.cycle)
		c.temp = byte(count >> 8)
		return byte(count)
	case regICR1L:
		c.temp = c.data[regICR1H]
	case regTCNT1H, regICR1H:
		return c.temp
	case regADCL, regADCH:
		return c.readADC(address == regADCH)
	case regUDR0:
		return c.readUDR()
	case regSPSR:
		c.isSPIFlagSeen = c.data[regSPSR]&(bitSPIF|bitWCOL) != 0
	case regSPDR:
		c.clearSeenSPIFlags()
	case regEECR:
		return c.data[regEECR] | bit(c.cycle < c.eeprom.armedUntil)*bitEEMPE
	}
	return c.data[address]
}

func (c *Core) store(address uint16, value byte, out Outside) {
	switch {
	case address > ramEnd:
		c.fail(faultBeyondRAM, address)
	case address >= ramStart || address < ioStart || address == regSPL || address == regSPH:
		c.data[address] = value
	case address == regSREG:
		if value&^c.data[regSREG]&flagI != 0 {
			c.enableInterrupts(c.cycle + 1)
		}
		c.data[regSREG] = value
	default:
		c.storeRegister(uint8(address), value, out)
		c.pollADCTrigger(c.cycle)
		c.limit = 0
	}
}

func (c *Core) storeRegister(address, value byte, out Outside) {
	switch address {
	case regPINB, regPINC, regPIND:
		c.data[address+regPORTB-regPINB] ^= value
		c.drivePins(c.cycle, out)
	case regDDRB, regPORTB, regDDRC, regPORTC, regDDRD, regPORTD, regSPCR, regDIDR0, regDIDR1:
		c.data[address] = value
		c.drivePins(c.cycle, out)
	case regMCUCR:
		c.refuse(value, bitIVSEL, faultMovedVectors)
		c.data[address] = value & bitPUD
		c.drivePins(c.cycle, out)
	case regTIFR0, regTIFR1, regTIFR2, regPCIFR, regEIFR:
		c.data[address] &^= value
	case regTCCR0A, regTCCR0B, regTCNT0, regOCR0A, regOCR0B:
		c.writeTimer(0, address, value, out)
	case regTCCR1A, regTCCR1B, regTCCR1C, regTCNT1L, regICR1L, regOCR1AL, regOCR1BL:
		c.writeTimer(1, address, value, out)
	case regTCNT1H, regICR1H, regOCR1AH, regOCR1BH:
		c.temp = value
	case regTCCR2A, regTCCR2B, regTCNT2, regOCR2A, regOCR2B:
		c.writeTimer(2, address, value, out)
	case regGTCCR:
		c.writeGTCCR(value)
	case regPRR:
		c.settleTimers()
		c.data[address] = value
		c.scheduleTimers()
	case regADCSRA:
		c.writeADCSRA(value)
	case regADCL, regADCH: // read only
	case regUCSR0A, regUCSR0B, regUDR0:
		c.writeUSART(address, value, out)
	case regTWSR, regTWDR, regTWCR:
		c.writeTWI(address, value, out)
	case regSPSR:
		c.data[address] = c.data[address]&^bitSPI2X | value&bitSPI2X
	case regSPDR:
		c.writeSPDR()
	case regEECR:
		c.writeEECR(value)
	case regWDTCSR:
		c.writeWDTCSR(value)
	case regMCUSR:
		c.data[address] &= value
	case regCLKPR:
		if value&bitCLKPCE == 0 {
			c.refuse(value, 0x0f, faultDividedClock)
		}
	case regASSR:
		c.refuse(value, bitAS2, faultWatchCrystal)
	case regACSR:
		c.refuse(value, bitACIE|bitACIC, faultComparator)
		c.data[address] = value &^ (bitACI | bitACO)
	default:
		c.data[address] = value
	}
}

// refuse faults if value turns on something that is not emulated.
func (c *Core) refuse(value, forbidden byte, kind uint8) {
	if value&forbidden != 0 {
		c.fail(kind, uint16(value))
	}
}

// storeBit is SBI and CBI. They touch one bit alone, which matters where writing a one toggles a pin or clears a flag.
func (c *Core) storeBit(address uint16, mask, value byte, out Outside) {
	switch address {
	case regPINB, regPINC, regPIND, regTIFR0, regTIFR1, regTIFR2, regPCIFR, regEIFR:
	default:
		value |= c.loadRegister(address) &^ mask
	}
	c.store(address, value, out)
}
