package avr

import (
	"testing"

	"pgregory.net/rapid"
)

// lastPulse returns the high time and the period, in cycles, of the last whole wave on a pin.
func lastPulse(b *bench, pin int) (high, period uint64) {
	var rise, fall uint64
	for _, c := range b.callsOf("Drive") {
		switch {
		case c.what != pin:
		case Drive(c.value) == Low:
			fall = c.cycle
		case Drive(c.value) == High:
			if rise != 0 {
				high, period = fall-rise, c.cycle-rise
			}
			rise = c.cycle
		}
	}
	return high, period
}

// The datasheet's periods: CTC 2N(1+TOP), fast PWM N(1+TOP), phase correct 2N·TOP, with N the prescaler.
func TestWaveformsHaveTheDatasheetsPeriodAndDuty(t *testing.T) {
	for name, w := range map[string]struct {
		setup        string
		pin          int
		high, period uint64
	}{
		"normal toggle":        {"put TCCR0A,0x40; put TCCR0B,1", 6, 256, 512},
		"CTC toggle":           {"put OCR2A,9; put TCCR2A,0x42; put TCCR2B,3", 11, 32 * 10, 2 * 32 * 10},
		"CTC to ICR1":          {"put TCCR1A,0x10; put TCCR1B,0x18; put ICR1H,1; put ICR1L,0; put TCCR1B,0x19", 10, 257, 514},
		"fast":                 {"put OCR0B,63; put TCCR0A,0x23; put TCCR0B,3", 5, 64 * 64, 64 * 256},
		"fast, inverted":       {"put OCR0B,63; put TCCR0A,0x33; put TCCR0B,2", 5, 8 * 192, 8 * 256},
		"fast, spike at 0":     {"put TCCR0A,0x83; put TCCR0B,2", 6, 8, 8 * 256},
		"fast, steady at TOP":  {"put OCR0A,255; put TCCR0A,0x83; put TCCR0B,1", 6, 0, 0},
		"fast, to OCR2A":       {"put OCR2A,99; put OCR2B,24; put TCCR2A,0x23; put TCCR2B,0x09", 3, 25, 100},
		"fast, 10 bits masked": {"put TCCR1A,0x83; put OCR1AH,0x05; put OCR1AL,0; put TCCR1B,0x09", 9, 257, 1024},
		"fast, 50 Hz servo":    {"put TCCR1A,0x82; put TCCR1B,0x18; put ICR1H,0x9c; put ICR1L,0x3f; put OCR1AH,0x0b; put OCR1AL,0xb7; put TCCR1B,0x1a", 9, 24000, 320000},
		"phase, analogWrite":   {"put TCCR1B,3; put TCCR1A,0x81; put OCR1AH,0; put OCR1AL,100", 9, 2 * 64 * 100, 2 * 64 * 255},
		"phase, inverted":      {"put OCR2B,30; put TCCR2A,0x31; put TCCR2B,4", 3, 2 * 64 * 225, 2 * 64 * 255},
		"phase, steady at 0":   {"put TCCR2A,0x81; put TCCR2B,1", 11, 0, 0},
		"phase, steady at TOP": {"put OCR2A,255; put TCCR2A,0x81; put TCCR2B,1", 11, 0, 0},
		"phase and frequency":  {"put TCCR1A,0x20; put TCCR1B,0x10; put ICR1H,1; put ICR1L,0x90; put OCR1BH,0; put OCR1BL,50; put TCCR1B,0x11", 10, 100, 800},
		"stopped by PRR":       {"put PRR,0x20; put TCCR0A,0x40; put TCCR0B,1", 6, 0, 0},
	} {
		_, b := runListing(t, "put DDRB,0x0e; put DDRD,0x68;"+w.setup, 1_000_000)
		if high, period := lastPulse(b, w.pin); high != w.high || period != w.period {
			t.Errorf("%s: high for %d of %d cycles; want %d of %d", name, high, period, w.high, w.period)
		}
	}
}

func TestNewDutyWaitsForTheNextPeriod(t *testing.T) {
	const setup = "put DDRD,0x40; put OCR0A,99; put TCCR0A,0x83; put TCCR0B,2; await PIND,6; put OCR0A,19"
	_, b := runListing(t, setup, 5000)
	first, second := b.calls[2].cycle-b.calls[1].cycle, b.calls[4].cycle-b.calls[3].cycle
	if first != 800 || second != 160 {
		t.Errorf("the pulses last %d and %d cycles; want 800 and 160", first, second)
	}
}

// Arduino's Servo library starts this way, so its first pulse waits for the counter to wrap.
func TestWritingTheCountBlocksTheNextMatch(t *testing.T) {
	_, b := runListing(t, "put TCCR0A,0x40; put TCNT0,0; sbi DDRD,6; put TCCR0B,1", 400)
	wantGap(t, "the first match", b.calls[0], b.calls[1], 3+257, 0)
}

func TestHighBytesGoThroughOneTemporaryRegister(t *testing.T) {
	c, _ := runListing(t, "put OCR1BH,0x12; put TCNT1L,0xff; put TCCR1B,1; lds r16,TCNT1H; put TCCR1B,0; lds r17,TCNT1L; lds r18,ICR1H; lds r19,OCR1BH", 200)
	if got := [4]byte(c.data[16:]); got != [4]byte{0x12, 0x04, 0x13, 0} { // it counts five cycles
		t.Errorf("read % x", got)
	}
}

func TestInputCaptureLatchesTheCountAtTheChosenEdge(t *testing.T) {
	p, c := assemble(t, "sbi DDRB,5; put TCCR1B,0x41; 1: rjmp 1b"), newCore()
	var b bench
	must(t, c.Run(p, 1000, &b))
	want := c.Cycle() - (b.calls[0].cycle + 3)
	c.SetInput(pinICP1, true, true)
	must(t, c.Run(p, 2000, &b))
	c.SetInput(pinICP1, false, true)
	must(t, c.Run(p, 3000, &b))
	if got := c.word(regICR1L); uint64(got) != want || c.data[regTIFR1]&bitICF == 0 {
		t.Errorf("ICR1 = %d and TIFR1 = %#x; want %d and ICF1", got, c.data[regTIFR1], want)
	}
}

func TestTimerCountsEdgesOnItsPin(t *testing.T) {
	c, _ := runListing(t, "put TCCR0B,7; sbi DDRD,4; ldi r17,10; 1: sbi PIND,4; dec r17; brne 1b; in r16,TCNT0", 500)
	if c.data[16] != 5 {
		t.Errorf("ten toggles count %d rising edges", c.data[16])
	}
}

// The plain reference steps the counter at every count, where the core skips to the next event.
func TestLazyTimerMatchesOneThatStepsEveryCount(t *testing.T) {
	idle := programOf(0, 0xcfff)
	check(t, func(t *rapid.T) {
		n := rapid.IntRange(0, 2).Draw(t, "timer")
		layout, lazy := &timerLayouts[n], newCore()
		var lazyCalls, eagerCalls bench
		lazy.data[regDDRB], lazy.data[regDDRD] = 0xff, 0xff
		lazy.setWord(regICR1L, rapid.Uint16Range(0, 600).Draw(t, "ICR1"))
		for _, register := range []byte{layout.compare[0], layout.compare[1], layout.count, layout.control} {
			lazy.store(uint16(register), rapid.Byte().Draw(t, "value"), &lazyCalls)
		}
		lazy.store(uint16(layout.control+1), rapid.ByteRange(0, 3).Draw(t, "WGM")<<3|1, &lazyCalls)
		if lazy.timerMode(n).wave == waveReserved {
			t.Skip()
		}
		eager, lazyCalls := *lazy, bench{}
		for lazy.Cycle() < 3000 {
			if err := lazy.Run(idle, lazy.Cycle()+37, &lazyCalls); err != nil {
				t.Fatal(err)
			}
			for eager.cycle < lazy.Cycle() {
				eager.cycle++
				eager.stepTimer(n, eager.cycle, &eagerCalls)
			}
			if lazy.timerCount(n, lazy.cycle) != eager.timers[n].count || lazy.data != eager.data {
				t.Fatalf("at cycle %d the count is %d; want %d, and the same flags", lazy.cycle, lazy.timerCount(n, lazy.cycle), eager.timers[n].count)
			}
			lazy.data[layout.flags], eager.data[layout.flags] = 0, 0
		}
		sameCalls(t, lazyCalls.calls, eagerCalls.calls)
	})
}
