package avr

// timerLayout is what differs between the three timers.
type timerLayout struct {
	control, count, flags byte    // TCCRnA, which TCCRnB follows; TCNTn; TIFRn
	compare               [2]byte // OCRnA and OCRnB
	force                 byte    // the register of the FOC strobes
	pins                  [2]int  // OCnA and OCnB
	maxCount              uint16
	powerBit              byte    // in PRR
	prescaler             int     // index of Core.prescalerOrigin
	shifts                [8]int8 // log2 of the cycles per count, by clock select
}

const noClock = -1

var timerLayouts = [3]timerLayout{
	{regTCCR0A, regTCNT0, regTIFR0, [2]byte{regOCR0A, regOCR0B}, regTCCR0B, [2]int{6, 5}, 0xff, 0x20, 0, [8]int8{noClock, 0, 3, 6, 8, 10, noClock, noClock}},
	{regTCCR1A, regTCNT1L, regTIFR1, [2]byte{regOCR1AL, regOCR1BL}, regTCCR1C, [2]int{9, 10}, 0xffff, 0x08, 0, [8]int8{noClock, 0, 3, 6, 8, 10, noClock, noClock}},
	{regTCCR2A, regTCNT2, regTIFR2, [2]byte{regOCR2A, regOCR2B}, regTCCR2B, [2]int{11, 3}, 0xff, 0x40, 1, [8]int8{noClock, 0, 3, 5, 6, 7, 8, 10}},
}

const (
	bitTOV  = 0x01 // TIFRn
	bitOCFA = 0x02
	bitOCFB = 0x04
	bitICF  = 0x20
	bitICES = 0x40 // TCCR1B
	bitFOCA = 0x80 // FOCnB is the next one down
	bitFOCB = 0x40
	bitTSM  = 0x80 // GTCCR, whose low two bits reset the prescalers

	clockFallingEdge = 6 // of pin T0 or T1
	clockRisingEdge  = 7
)

// What a compare match does to its output, by the COM bits.
const (
	outputOff = iota
	outputToggle
	outputClear
	outputSet
)

type waveform uint8

const (
	waveReserved       waveform = iota
	wavePlain                   // normal and CTC
	waveFast                    // takes new compare values as it wraps
	wavePhase                   // up and down, taking them at TOP
	wavePhaseFrequency          // up and down, taking them at BOTTOM
)

// Tops that a register holds; any other is the count itself.
const (
	topCompareA = 0
	topCapture  = 1
)

type timerMode struct {
	wave waveform
	top  uint16
}

func (m timerMode) isPWM() bool       { return m.wave >= waveFast }
func (m timerMode) isDualSlope() bool { return m.wave >= wavePhase }

// The datasheet's tables "Waveform Generation Mode Bit Description".
var (
	narrowModes = [8]timerMode{
		{wavePlain, 0xff}, {wavePhase, 0xff}, {wavePlain, topCompareA}, {waveFast, 0xff},
		{waveReserved, 0xff}, {wavePhase, topCompareA}, {waveReserved, 0xff}, {waveFast, topCompareA},
	}
	wideModes = [16]timerMode{
		{wavePlain, 0xffff}, {wavePhase, 0xff}, {wavePhase, 0x1ff}, {wavePhase, 0x3ff},
		{wavePlain, topCompareA}, {waveFast, 0xff}, {waveFast, 0x1ff}, {waveFast, 0x3ff},
		{wavePhaseFrequency, topCapture}, {wavePhaseFrequency, topCompareA}, {wavePhase, topCapture}, {wavePhase, topCompareA},
		{wavePlain, topCapture}, {waveReserved, 0xffff}, {waveFast, topCapture}, {waveFast, topCompareA},
	}
)

func (c *Core) modeNumber(n int) byte {
	control := timerLayouts[n].control
	return c.data[control]&3 | c.data[control+1]>>1&(4|8*bit(n == 1))
}

func (c *Core) timerMode(n int) timerMode {
	if n == 1 {
		return wideModes[c.modeNumber(n)]
	}
	return narrowModes[c.modeNumber(n)]
}

func (c *Core) timerTop(n int, mode timerMode) uint16 {
	switch mode.top {
	case topCompareA:
		return c.timers[n].compare[0]
	case topCapture:
		return c.word(regICR1L)
	}
	return mode.top
}

func (c *Core) clockSelect(n int) byte { return c.data[timerLayouts[n].control+1] & 7 }

// isTimerPowered reports whether PRR and the sleep mode leave the timer its clock.
func (c *Core) isTimerPowered(n int) bool {
	if c.data[regPRR]&timerLayouts[n].powerBit != 0 {
		return false
	}
	mode := c.sleepMode()
	return !c.isAsleep || mode == sleepIdle || n == 2 && (mode == sleepPowerSave || mode == sleepExtendedStandby)
}

// clockShift returns log2 of the cycles per count, or noClock.
func (c *Core) clockShift(n int) int8 {
	layout := &timerLayouts[n]
	shift := layout.shifts[c.clockSelect(n)]
	if isHeld := c.data[regGTCCR]>>layout.prescaler&1 != 0; isHeld && shift > 0 || !c.isTimerPowered(n) {
		return noClock
	}
	return shift
}

// outputAction returns the COM bits of channel 0 (A) or 1 (B). In PWM, only A toggles, and only with TOP in a register.
func (c *Core) outputAction(n, channel int) byte {
	action := c.data[timerLayouts[n].control] >> (6 - 2*channel) & 3
	if action == outputToggle {
		if mode := c.timerMode(n); mode.isPWM() && (channel == 1 || mode.top > topCapture) {
			return outputOff
		}
	}
	return action
}

// compareOutputs returns the pins that timers have taken over, and which of those are high.
func (c *Core) compareOutputs() (connected, high uint32) {
	for n := range timerLayouts {
		if c.data[timerLayouts[n].control]>>4 == 0 {
			continue
		}
		for channel, pin := range timerLayouts[n].pins {
			if c.outputAction(n, channel) != outputOff {
				connected |= 1 << pin
				high |= uint32(bit(c.timers[n].isOutputHigh[channel])) << pin
			}
		}
	}
	return connected, high
}
