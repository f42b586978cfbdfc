package avr

const (
	bitTWINT = 0x80 // TWCR
	bitTWEA  = 0x40
	bitTWSTA = 0x20
	bitTWSTO = 0x10
	bitTWWC  = 0x08
	bitTWEN  = 0x04
	bitTWIE  = 0x01
	bitsTWPS = 0x03 // TWSR
)

// The master's status codes, from "Transmission Modes". The code for a NACK is twiNack above that for the ACK.
const (
	twiStarted        = 0x08
	twiRestarted      = 0x10
	twiWriteAddressed = 0x18
	twiWritten        = 0x28
	twiReadAddressed  = 0x40
	twiRead           = 0x50
	twiNack           = 0x08
	twiIdle           = 0xf8
)

// What the master is doing, or will do with its next byte. The numbers are stored.
const (
	busFree uint8 = iota
	busStarting
	busRestarting
	busAddressing
	busWriting
	busReading
	busStopping
	busPhases
)

type twi struct{ phase uint8 }

// busClock is the period of SCL, in cycles. A start or a stop takes one, and a byte with its acknowledgement nine.
func (c *Core) busClock() uint64 {
	return 16 + 2*uint64(c.data[regTWBR])<<(2*(c.data[regTWSR]&bitsTWPS))
}

func (c *Core) setBusStatus(status byte) { c.data[regTWSR] = c.data[regTWSR]&bitsTWPS | status }

func (c *Core) writeTWI(address, value byte, out Outside) {
	control := &c.data[regTWCR]
	switch address {
	case regTWSR:
		c.data[address] = c.data[address]&^bitsTWPS | value&bitsTWPS
	case regTWDR:
		if *control&bitTWINT == 0 {
			*control |= bitTWWC
			return
		}
		*control &^= bitTWWC
		c.data[address] = value
	case regTWCR:
		*control = value&^(bitTWINT|bitTWWC) | *control&(bitTWINT|bitTWWC)&^(value&bitTWINT)
		switch {
		case value&bitTWEN == 0:
			c.due[eventTWI] = never
			c.releaseBus(c.cycle, out)
		case value&bitTWINT != 0 && c.due[eventTWI] == never:
			c.startBusStep(c.cycle)
		}
		c.drivePins(c.cycle, out)
	}
}

func (c *Core) startBusStep(now uint64) {
	control, isFree := &c.data[regTWCR], c.twi.phase == busFree
	if isFree {
		*control &^= bitTWSTO // there is nothing to stop
	}
	clocks := uint64(1)
	switch {
	case *control&bitTWSTO != 0:
		c.twi.phase = busStopping
	case *control&bitTWSTA != 0 && isFree:
		c.twi.phase = busStarting
	case *control&bitTWSTA != 0:
		c.twi.phase = busRestarting
	case isFree:
		return
	default:
		clocks = 9
	}
	c.setBusStatus(twiIdle)
	c.due[eventTWI] = now + clocks*c.busClock()
}

func (c *Core) releaseBus(now uint64, out Outside) {
	if c.twi.phase != busFree {
		out.BusStop(now)
	}
	c.twi.phase = busFree
	c.data[regTWCR] &^= bitTWSTO
	c.setBusStatus(twiIdle)
}

func (c *Core) fireTWI(now uint64, out Outside) {
	status, ack, b := byte(twiIdle), true, c.data[regTWDR]
	switch c.twi.phase {
	case busStopping:
		c.releaseBus(now, out)
		c.startBusStep(now) // a start may be waiting
		return
	case busStarting:
		status, c.twi.phase = twiStarted, busAddressing
	case busRestarting:
		status, c.twi.phase = twiRestarted, busAddressing
	case busAddressing:
		isRead := b&1 != 0
		status, c.twi.phase = twiWriteAddressed, busWriting
		if isRead {
			status, c.twi.phase = twiReadAddressed, busReading
		}
		ack = out.BusStart(now, b>>1, isRead)
	case busWriting:
		status, ack = twiWritten, out.BusWrite(now, b)
	case busReading:
		status, ack = twiRead, c.data[regTWCR]&bitTWEA != 0
		c.data[regTWDR] = out.BusRead(now)
	}
	c.setBusStatus(status + bit(!ack)*twiNack)
	c.data[regTWCR] |= bitTWINT
}
