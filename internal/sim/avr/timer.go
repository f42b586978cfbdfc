package avr

// timer is a counter that is stepped only where something happens: as it leaves BOTTOM, TOP, MAX or a compare value.
// Between those events its count follows from the cycle.
type timer struct {
	count        uint16 // as of countedAt
	countedAt    uint64
	isFalling    bool
	compare      [2]uint16 // in force; the OCR registers are their buffers
	isOutputHigh [2]bool
	isMatchMuted bool   // a write to TCNT blocks the matches of the next count
	pendingEdges uint16 // of the external clock
	isCapturing  bool
}

// counts returns how many times the prescaler has fired by a cycle.
func (c *Core) counts(n int, cycle uint64, shift int8) uint64 {
	return (cycle - c.prescalerOrigin[timerLayouts[n].prescaler]) >> shift
}

// timerCount returns the count at a cycle before the timer's next event.
func (c *Core) timerCount(n int, now uint64) uint16 {
	t, shift := &c.timers[n], c.clockShift(n)
	if shift == noClock {
		return t.count
	}
	steps := uint16(c.counts(n, now, shift) - c.counts(n, t.countedAt, shift))
	if t.isFalling {
		steps = -steps
	}
	return (t.count + steps) & timerLayouts[n].maxCount
}

// settleTimer must come before a change to what the count depends on, and scheduleTimer after it.
func (c *Core) settleTimer(n int, now uint64) {
	c.timers[n].count, c.timers[n].countedAt = c.timerCount(n, now), now
}

func (c *Core) scheduleTimer(n int) {
	t, layout, shift := &c.timers[n], &timerLayouts[n], c.clockShift(n)
	if shift == noClock {
		c.due[eventTimer0+n] = never
		return
	}
	var quiet uint16 // counts in which nothing happens; a mark that is behind wraps to a distance that is too long
	switch {
	case t.count == 0 || t.isMatchMuted:
	case t.isFalling:
		quiet = min(t.count-1, t.count-t.compare[0], t.count-t.compare[1])
	default:
		top := c.timerTop(n, c.timerMode(n))
		quiet = min(layout.maxCount-t.count, top-t.count, t.compare[0]-t.count, t.compare[1]-t.count)
	}
	c.due[eventTimer0+n] = c.prescalerOrigin[layout.prescaler] + (c.counts(n, t.countedAt, shift)+uint64(quiet)+1)<<shift
}

func (c *Core) settleTimers() {
	for n := range c.timers {
		c.settleTimer(n, c.cycle)
	}
}

func (c *Core) scheduleTimers() {
	for n := range c.timers {
		c.scheduleTimer(n)
	}
}

func (c *Core) fireTimer(n int, now uint64, out Outside) {
	c.settleTimer(n, now-1)
	c.stepTimer(n, now, out)
}

// fireTimerPins acts on the edges that sensePins saw at T0, T1 and ICP1.
func (c *Core) fireTimerPins(now uint64, out Outside) {
	for n := range 2 {
		edges := c.timers[n].pendingEdges
		c.timers[n].pendingEdges = 0
		for ; edges > 0 && c.isTimerPowered(n) && c.clockSelect(n) >= clockFallingEdge; edges-- {
			c.stepTimer(n, now, out)
		}
	}
	if c.timers[1].isCapturing && c.timerMode(1).top != topCapture && c.isTimerPowered(1) {
		c.setWord(regICR1L, c.timerCount(1, now))
		c.data[regTIFR1] |= bitICF
	}
	c.timers[1].isCapturing = false
}

// stepTimer is one count. As in "Timer/Counter Timing Diagrams", a match acts when the counter leaves the value.
func (c *Core) stepTimer(n int, now uint64, out Outside) {
	t, layout, mode := &c.timers[n], &timerLayouts[n], c.timerMode(n)
	if mode.wave == waveReserved {
		c.fail(faultTimerMode, uint16(n)<<8|uint16(c.modeNumber(n)))
	}
	outputsBefore, left := t.isOutputHigh, t.count
	isAtTop := left == c.timerTop(n, mode) && !t.isFalling
	if t.isMatchMuted && mode.top <= topCapture && left != layout.maxCount {
		isAtTop = false // a TOP in a register is found by a match, which is blocked too
	}
	if mode.isDualSlope() {
		t.isFalling = left != 0 && (t.isFalling || isAtTop)
		if mode.wave == wavePhase && isAtTop || mode.wave == wavePhaseFrequency && left == 0 {
			c.loadCompares(n, mode)
		}
	}
	for channel, compare := range t.compare {
		switch {
		case left == compare && !t.isMatchMuted:
			c.data[layout.flags] |= bitOCFA << channel
			c.matchOutput(n, channel, t.isFalling)
		case mode.isDualSlope() && isAtTop && compare < left:
			c.restartOutput(n, channel, outputSet) // as if it had matched on the way up, which keeps the pulse symmetric
		}
	}

	switch {
	case t.isFalling:
		t.count--
	case isAtTop:
		t.count = 0
	default:
		t.count = (left + 1) & layout.maxCount
	}
	if mode.wave == waveFast && isAtTop {
		c.loadCompares(n, mode)
		c.restartOutput(n, 0, outputClear)
		c.restartOutput(n, 1, outputClear)
	}
	overflows := t.count == 0 && (mode.isPWM() || left == layout.maxCount)
	c.data[layout.flags] |= bit(overflows)*bitTOV | bit(isAtTop && mode.top == topCapture)*bitICF
	t.countedAt, t.isMatchMuted = now, false
	c.scheduleTimer(n)
	if t.isOutputHigh != outputsBefore {
		c.drivePins(now, out)
	}
}

func (c *Core) matchOutput(n, channel int, isFalling bool) {
	isHigh := &c.timers[n].isOutputHigh[channel]
	switch action := c.outputAction(n, channel); action {
	case outputToggle:
		*isHigh = !*isHigh
	case outputClear, outputSet:
		*isHigh = (action == outputSet) != isFalling
	}
}

// restartOutput starts a slope of PWM: the output goes high if its action is highFor, and low if it is the opposite.
func (c *Core) restartOutput(n, channel int, highFor byte) {
	if action := c.outputAction(n, channel); action >= outputClear {
		c.timers[n].isOutputHigh[channel] = action == highFor
	}
}

// loadCompares takes the compare values from their buffers. Bits above a fixed TOP are masked.
func (c *Core) loadCompares(n int, mode timerMode) {
	layout := &timerLayouts[n]
	mask := layout.maxCount
	if mode.top > topCapture {
		mask = mode.top
	}
	for channel, register := range layout.compare {
		c.timers[n].compare[channel] = c.word(register) & mask
	}
}

func (c *Core) writeTimer(n int, address, value byte, out Outside) {
	t, layout := &c.timers[n], &timerLayouts[n]
	c.settleTimer(n, c.cycle)
	wide := (uint16(c.temp)<<8 | uint16(value)) & layout.maxCount
	switch address {
	case layout.count:
		t.count, t.isMatchMuted = wide, true
	case regOCR1AL, regOCR1BL:
		c.setWord(address, wide)
	case regICR1L:
		if c.timerMode(n).top == topCapture { // it is read only in the other modes
			c.setWord(address, wide)
		}
	case layout.force:
		c.data[address] = value &^ (bitFOCA | bitFOCB)
		for channel := range t.compare {
			if value&(bitFOCA>>channel) != 0 && !c.timerMode(n).isPWM() {
				c.matchOutput(n, channel, false)
			}
		}
	default:
		c.data[address] = value
	}
	mode := c.timerMode(n)
	if !mode.isPWM() {
		c.loadCompares(n, mode)
	}
	t.isFalling = t.isFalling && mode.isDualSlope()
	c.scheduleTimer(n)
	c.drivePins(c.cycle, out)
}

// writeGTCCR resets prescalers. With TSM they stay in reset, and start when a later write lets them go.
func (c *Core) writeGTCCR(value byte) {
	c.settleTimers()
	for i := range c.prescalerOrigin {
		if (value|c.data[regGTCCR])>>i&1 != 0 {
			c.prescalerOrigin[i] = c.cycle
		}
	}
	c.data[regGTCCR] = value & (bitTSM | 3) * bit(value&bitTSM != 0)
	c.scheduleTimers()
}
