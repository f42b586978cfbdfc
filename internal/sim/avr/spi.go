package avr

const (
	bitSPIE  = 0x80 // SPCR
	bitSPE   = 0x40
	bitMSTR  = 0x10
	bitSPIF  = 0x80 // SPSR
	bitWCOL  = 0x40
	bitSPI2X = 0x01
)

func (c *Core) isSPIMaster() bool { return c.data[regSPCR]&(bitSPE|bitMSTR) == bitSPE|bitMSTR }

func (c *Core) clearSeenSPIFlags() {
	if c.isSPIFlagSeen {
		c.data[regSPSR] &^= bitSPIF | bitWCOL
		c.isSPIFlagSeen = false
	}
}

// writeSPDR starts a transfer with nothing attached: it takes its time, and the byte goes nowhere.
func (c *Core) writeSPDR() {
	c.clearSeenSPIFlags()
	switch {
	case c.due[eventSPI] != never:
		c.data[regSPSR] |= bitWCOL
	case c.isSPIMaster():
		cyclesPerBit := [4]uint64{4, 16, 64, 128}[c.data[regSPCR]&3] >> (c.data[regSPSR] & bitSPI2X)
		c.due[eventSPI] = c.cycle + 8*cyclesPerBit
	}
}

// fireSPI ends a transfer, in which every bit read was the level of MISO.
func (c *Core) fireSPI() {
	c.data[regSPDR] = 0xff * (c.data[regPINB] >> (pinMISO - 8) & 1)
	c.data[regSPSR] |= bitSPIF
}
