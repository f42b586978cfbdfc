package avr

const (
	bitRXC   = 0x80 // UCSR0A; UCSR0B has the enables of these three at the same places
	bitTXC   = 0x40
	bitUDRE  = 0x20
	bitDOR   = 0x08
	bitU2X   = 0x02
	bitMPCM  = 0x01
	bitRXEN  = 0x10 // UCSR0B
	bitTXEN  = 0x08
	bitUCSZ2 = 0x04
	bitsMode = 0xc0 // UCSR0C
	bitUPM1  = 0x20
	bitUSBS  = 0x08
)

type usart struct {
	sending, waiting byte    // the transmitter's shift register and its buffer
	received         [3]byte // the receiver's two buffers, then its shift register
	receivedCount    uint8
}

// Receive says that a byte has fully arrived at the USART. It is lost, and the result
// is false, if the receiver is off or already holds three bytes.
func (c *Core) Receive(b byte) (taken bool) {
	u := &c.usart
	if c.data[regUCSR0B]&bitRXEN == 0 {
		return false
	}
	if int(u.receivedCount) == len(u.received) {
		c.data[regUCSR0A] |= bitDOR
		return false
	}
	u.received[u.receivedCount] = b & c.dataMask()
	u.receivedCount++
	c.data[regUCSR0A] |= bitRXC
	c.limit = 0
	return true
}

func (c *Core) dataBits() byte { return 5 + c.data[regUCSR0C]>>1&3 }
func (c *Core) dataMask() byte { return 0xff >> (8 - c.dataBits()) }

// frameCycles is the length of a start bit, the data, the parity bit if any, and the stop bits.
func (c *Core) frameCycles() uint64 {
	format := c.data[regUCSR0C]
	frameBits := 2 + c.dataBits() + bit(format&bitUPM1 != 0) + bit(format&bitUSBS != 0)
	samplesPerBit := uint64(16) >> bit(c.data[regUCSR0A]&bitU2X != 0)
	return uint64(frameBits) * samplesPerBit * uint64(c.word(regUBRR0L)&0xfff+1)
}

func (c *Core) refuseUSARTMode() {
	c.refuse(c.data[regUCSR0C], bitsMode, faultUSARTMode)
	c.refuse(c.data[regUCSR0B], bitUCSZ2, faultUSARTMode)
}

func (c *Core) readUDR() byte {
	c.refuseUSARTMode()
	u := &c.usart
	b := u.received[0]
	if u.receivedCount > 0 {
		u.received = [3]byte{u.received[1], u.received[2]}
		u.receivedCount--
	}
	c.data[regUCSR0A] &^= bitDOR | bit(u.receivedCount == 0)*bitRXC
	return b
}

func (c *Core) writeUSART(address, value byte, out Outside) {
	status := &c.data[regUCSR0A]
	switch address {
	case regUCSR0A:
		*status = *status&^(bitU2X|bitMPCM|value&bitTXC) | value&(bitU2X|bitMPCM)
	case regUCSR0B:
		c.data[address] = value
		if value&bitRXEN == 0 {
			c.usart.receivedCount = 0
			*status &^= bitRXC | bitDOR
		}
		c.drivePins(c.cycle, out)
	case regUDR0:
		if c.data[regUCSR0B]&bitTXEN == 0 || *status&bitUDRE == 0 {
			return // the chip ignores it
		}
		c.refuseUSARTMode()
		c.usart.waiting = value
		*status &^= bitUDRE
		if c.due[eventUSART] == never {
			c.startFrame(c.cycle)
		}
	}
}

func (c *Core) startFrame(now uint64) {
	c.usart.sending = c.usart.waiting & c.dataMask()
	c.data[regUCSR0A] |= bitUDRE
	c.due[eventUSART] = now + c.frameCycles()
}

func (c *Core) fireUSART(now uint64, out Outside) {
	sent := c.usart.sending
	if c.data[regUCSR0A]&bitUDRE == 0 {
		c.startFrame(now)
	} else {
		c.data[regUCSR0A] |= bitTXC
	}
	out.Transmit(now, sent)
}
