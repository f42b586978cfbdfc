package avr

const (
	bitADEN  = 0x80 // ADCSRA
	bitADSC  = 0x40
	bitADATE = 0x20
	bitADIF  = 0x10
	bitADIE  = 0x08
	bitADLAR = 0x20 // ADMUX

	supplyVolts      = 5.0
	bandgapVolts     = 1.1
	thermometerVolts = 0.314 // at 25 °C

	channelThermometer = 8
	channelBandgap     = 14
	referenceInternal  = 3
	adcSteps           = 1024
)

// adc converts in two events, as in "Prescaling and Conversion Timing": it samples, and 11.5 of its clocks later it is done.
type adc struct {
	enabledAt      uint64 // its prescaler counts from here
	selection      byte   // ADMUX when the conversion started
	sample, result uint16
	isWarm         bool // it has converted since it was enabled
	isHolding      bool // it has sampled
	isLocked       bool // ADCL has been read and ADCH has not
	isTriggerHigh  bool
}

// adcTriggers holds the flag of each source in ADCSRB. Free running and the comparator have none.
var adcTriggers = [8]struct{ register, flag byte }{
	2: {regEIFR, 1}, {regTIFR0, bitOCFA}, {regTIFR0, bitTOV}, {regTIFR1, bitOCFB}, {regTIFR1, bitTOV}, {regTIFR1, bitICF},
}

// adcHalfClock is in cycles.
func (c *Core) adcHalfClock() uint64 { return 1 << (max(c.data[regADCSRA]&7, 1) - 1) }

func (c *Core) nextADCClock() uint64 {
	period := 2 * c.adcHalfClock()
	return c.cycle + period - (c.cycle-c.adc.enabledAt)%period
}

func (c *Core) writeADCSRA(value byte) {
	before := c.data[regADCSRA]
	c.data[regADCSRA] = value&^(bitADSC|bitADIF) | before&bitADSC | before&bitADIF&^value
	if value&bitADEN == 0 {
		c.data[regADCSRA] &^= bitADSC
		c.adc.isWarm, c.due[eventADC] = false, never
		return
	}
	if before&bitADEN == 0 {
		c.adc.enabledAt = c.cycle
	}
	if value&bitADSC != 0 {
		c.startConversion(c.nextADCClock())
	}
}

// startConversion does nothing unless the ADC is on and idle. One takes 13 ADC clocks, and the first 25.
func (c *Core) startConversion(start uint64) {
	if c.data[regADCSRA]&(bitADEN|bitADSC) != bitADEN {
		return
	}
	c.data[regADCSRA] |= bitADSC
	halfClocks := uint64(27)
	if c.adc.isWarm {
		halfClocks = 3
	}
	c.adc.selection, c.adc.isWarm, c.adc.isHolding = c.data[regADMUX], true, false
	c.due[eventADC] = start + halfClocks*c.adcHalfClock()
}

// pollADCTrigger starts a conversion if the chosen flag has risen. That resets the prescaler and costs half a clock.
func (c *Core) pollADCTrigger(now uint64) {
	trigger := adcTriggers[c.data[regADCSRB]&7]
	isHigh := c.data[trigger.register]&trigger.flag != 0
	if isHigh && !c.adc.isTriggerHigh && c.data[regADCSRA]&(bitADATE|bitADSC) == bitADATE {
		c.adc.enabledAt = now
		c.startConversion(now + c.adcHalfClock())
	}
	c.adc.isTriggerHigh = isHigh
}

func (c *Core) fireADC(now uint64, out Outside) {
	if !c.adc.isHolding {
		c.adc.isHolding, c.due[eventADC] = true, now+23*c.adcHalfClock()
		c.adc.sample = convert(c.adc.selection, now, out)
		return
	}
	if !c.adc.isLocked {
		c.adc.result = c.adc.sample
	}
	c.data[regADCSRA] = c.data[regADCSRA]&^bitADSC | bitADIF
	if isFreeRunning := c.data[regADCSRA]&bitADATE != 0 && c.data[regADCSRB]&7 == 0; isFreeRunning {
		c.startConversion(now)
	}
}

// convert returns 1024·V/Vref, which saturates as the chip does.
func convert(selection byte, now uint64, out Outside) uint16 {
	volts, reference := 0.0, supplyVolts
	switch channel := int(selection & 15); {
	case channel < Pins-pinA0:
		volts = out.Analog(now, channel)
	case channel == channelThermometer:
		volts = thermometerVolts
	case channel == channelBandgap:
		volts = bandgapVolts
	}
	if selection>>6 == referenceInternal {
		reference = bandgapVolts
	}
	if steps := volts * adcSteps / reference; steps > 0 { // false for NaN too
		return uint16(min(steps, adcSteps-1))
	}
	return 0
}

func (c *Core) readADC(isHighByte bool) byte {
	result := c.adc.result
	if c.data[regADMUX]&bitADLAR != 0 {
		result <<= 6
	}
	c.adc.isLocked = !isHighByte
	return byte(result >> (8 * bit(isHighByte)))
}
