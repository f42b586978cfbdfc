package avr

const (
	bitWDIF = 0x80 // WDTCSR
	bitWDIE = 0x40
	bitWDP3 = 0x20
	bitWDCE = 0x10
	bitWDE  = 0x08
	bitsWDP = bitWDP3 | 0x07

	shortestWatchdogCycles = 2048 * Hz / 128_000 // 16 ms of its own 128 kHz oscillator
)

type watchdog struct {
	restartedAt   uint64
	unlockedUntil uint64 // WDE may be cleared, and the time-out changed, before this cycle
}

func (c *Core) writeWDTCSR(value byte) {
	before := c.data[regWDTCSR]
	guarded := before&(bitsWDP|bitWDE) | value&bitWDE
	switch {
	case value&(bitWDCE|bitWDE) == bitWDCE|bitWDE:
		c.watchdog.unlockedUntil = c.cycle + 2 + unlockCycles // the register is out of OUT's reach, and a store takes two
	case c.cycle < c.watchdog.unlockedUntil:
		guarded, c.watchdog.unlockedUntil = value&(bitsWDP|bitWDE), 0
	}
	c.data[regWDTCSR] = guarded | value&bitWDIE | before&bitWDIF&^value
	if before&(bitWDE|bitWDIE) == 0 {
		c.watchdog.restartedAt = c.cycle
	}
	c.restartWatchdog(c.watchdog.restartedAt)
}

// restartWatchdog counts from the given cycle. The time-out is the first multiple of the period that is not yet past.
func (c *Core) restartWatchdog(from uint64) {
	control := c.data[regWDTCSR]
	c.watchdog.restartedAt, c.due[eventWatchdog] = from, never
	if control&(bitWDE|bitWDIE) != 0 {
		period := uint64(shortestWatchdogCycles) << (control&7 | control&bitWDP3>>2)
		c.due[eventWatchdog] = c.cycle + period - (c.cycle-from)%period
		c.limit = min(c.limit, c.due[eventWatchdog])
	}
}

// fireWatchdog interrupts if it may, but resets if WDE is set and the last interrupt was never served.
func (c *Core) fireWatchdog(now uint64) {
	if control := c.data[regWDTCSR]; control&bitWDE != 0 && control&(bitWDIE|bitWDIF) != bitWDIE {
		c.fail(faultWatchdog, 0)
		return
	}
	c.data[regWDTCSR] |= bitWDIF
	c.restartWatchdog(now)
}
