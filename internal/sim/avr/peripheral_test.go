package avr

import (
	"math"
	"slices"
	"testing"
)

// mark toggles pin 13, which must be an output, so that a test can time it.
const mark = "; sbi PINB,5;"

// wantGap checks the time between two calls, which a polling loop may have stretched by up to slack cycles.
func wantGap(t *testing.T, what string, from, to call, cycles, slack uint64) {
	t.Helper()
	if gap := to.cycle - from.cycle; gap < cycles || gap > cycles+slack {
		t.Errorf("%s takes %d cycles; want %d to %d", what, gap, cycles, cycles+slack)
	}
}

func TestPinsReportEachDriveAndReadBack(t *testing.T) {
	p := assemble(t, "sbi PORTC,1; in r16,PINC; sbi DDRC,1; sbi PINC,1; in r17,PINC; cbi DDRC,1; in r18,PINC; 1: rjmp 1b")
	for outside, want := range map[[2]bool][3]byte{{true, false}: {2, 0, 0}, {false, true}: {0, 0, 0}, {true, true}: {2, 0, 2}} {
		c, b := newCore(), new(bench)
		c.SetInput(15, outside[0], outside[1])
		must(t, c.Run(p, 200, b))
		var drives []Drive
		for _, call := range b.calls {
			drives = append(drives, Drive(call.value))
		}
		if got := [3]byte(c.data[16:]); got != want || !slices.Equal(drives, []Drive{PulledUp, High, Low, Floating}) || b.calls[0].what != 15 {
			t.Errorf("with (high, isDriven) = %v it read %v and drove %v", outside, got, b.calls)
		}
	}
}

func TestPinInterruptsFireOnTheirEdges(t *testing.T) {
	const handlers = "; sei; 1: rjmp 1b; .global INT1_vect, PCINT1_vect; INT1_vect: PCINT1_vect: inc r16; reti"
	for setup, want := range map[string]struct {
		pin   int
		count byte
	}{
		"put EICRA,4; put EIMSK,2": {3, 3}, "put EICRA,8; put EIMSK,2": {3, 1}, "put EICRA,12; put EIMSK,2": {3, 2},
		"put PCMSK1,4; put PCICR,2": {16, 3}, "put PCMSK1,8; put PCICR,2": {16, 0},
	} {
		p, c := assemble(t, setup+handlers), newCore()
		for _, isHigh := range []bool{false, true, false, true} {
			c.SetInput(want.pin, isHigh, true)
			must(t, c.Run(p, c.Cycle()+200, new(bench)))
		}
		if c.data[16] != want.count {
			t.Errorf("%s: %d interrupts; want %d", setup, c.data[16], want.count)
		}
	}
}

func TestOneInstructionRunsBetweenInterrupts(t *testing.T) {
	// INT0 senses a low level, so it never stops asking.
	c, b := runListing(t, "sbi DDRB,5; put EIMSK,1; sei"+mark+"inc r16; inc r16; cli; rjmp 9f; .global INT0_vect; INT0_vect: inc r17; sbi PINB,5; reti", 500)
	wantGap(t, "SBI, entry, JMP and INC", b.calls[1], b.calls[2], 2+4+3+1, 0)
	if c.data[16] != 2 || c.data[17] != 3 {
		t.Errorf("main counted %d and the handler %d; want 2 and 3", c.data[16], c.data[17])
	}
}

func TestConversionTakes25ADCClocksAndThen13(t *testing.T) {
	const conversion = "put ADCSRA,0xd7; await ADCSRA,ADIF" + mark
	c, b := runListing(t, "sbi DDRB,5; put ADMUX,0x42;"+conversion+conversion+"lds r16,ADCL; lds r17,ADCH", 10_000)
	marks, samples := b.callsOf("Drive"), b.callsOf("Analog")
	wantGap(t, "the first, after a wait for the ADC's clock,", marks[0], marks[1], (1+25)*128, 16)
	wantGap(t, "the second", marks[1], marks[2], (1+13)*128-4, 8) // 112 µs
	wantGap(t, "holding", samples[1], marks[2], 11*128+64, 8)
	if c.word(16) != 256 {
		t.Errorf("1.252 V reads %d; want 256", c.word(16))
	}
}

func TestADCRunsFreeOrFromATimer(t *testing.T) {
	const handler = "; put ADMUX,0xe1; put ADCSRA,0xec; sei; rjmp 9f; .global ADC_vect; ADC_vect: lds r16,ADCH; put TIFR0,1; reti"
	for setup, period := range map[string]uint64{"nop": 13 * 16, "put ADCSRB,4; put TCCR0B,2": 8 * 256} {
		c, b := runListing(t, setup+handler, 10_000)
		wantGap(t, setup, b.calls[2], b.calls[3], period, 0)
		if c.data[16] != 70 { // 256 · 0.301 / 1.1
			t.Errorf("%s: ADCH is %d; want 70", setup, c.data[16])
		}
	}
}

type steadyVolts struct {
	bench
	volts float64
}

func (s *steadyVolts) Analog(uint64, int) float64 { return s.volts }

func TestADCSaturates(t *testing.T) {
	for volts, want := range map[float64]uint16{-1: 0, 2.5: 512, 5: 1023, math.Inf(1): 1023, math.NaN(): 0} {
		if got := convert(0x40, 0, &steadyVolts{volts: volts}); got != want {
			t.Errorf("%g V reads %d; want %d", volts, got, want)
		}
	}
}

func TestFramesLastTheirBitsAtTheBaudRate(t *testing.T) {
	for setup, frame := range map[string]uint64{
		"put UBRR0L,103": 10 * 16 * 104, "put UBRR0L,16; put UCSR0A,2": serialFrame, "put UBRR0H,1; put UCSR0C,0x2c": 11 * 16 * 257,
	} {
		_, b := runListing(t, "sbi DDRB,5;"+setup+"; put UCSR0B,8; put UDR0,65; put UDR0,66; put UDR0,67; await UCSR0A,TXC0"+mark, 100_000)
		sent := b.callsOf("Transmit")
		if len(sent) != 2 || sent[0].value != 65 || sent[1].value != 66 { // the third found the buffer full
			t.Fatalf("%s: sent %v", setup, sent)
		}
		wantGap(t, "the first frame", b.calls[1], sent[0], 3+frame, 0)
		wantGap(t, "the second", sent[0], sent[1], frame, 0)
		wantGap(t, "TXC", sent[1], b.calls[4], 0, 8)
	}
}

func TestReceiverHoldsThreeBytes(t *testing.T) {
	p, c := assemble(t, "put UCSR0B,0x10; await UCSR0A,DOR0; lds r16,UDR0; lds r17,UDR0; lds r18,UDR0; lds r19,UCSR0A; ret"), newCore()
	taken := []bool{c.Receive(9)}
	must(t, c.Run(p, 100, new(bench)))
	taken = append(taken, c.Receive(1), c.Receive(2), c.Receive(3), c.Receive(4))
	must(t, c.Run(p, 200, new(bench)))
	if got := [4]byte(c.data[16:]); got != [4]byte{1, 2, 3, bitUDRE} || !slices.Equal(taken, []bool{false, true, true, true, false}) {
		t.Errorf("took %v and read %v", taken, got)
	}
}

func TestBusBytesTakeNineClocksAndGiveTheirStatus(t *testing.T) {
	const step = "; await TWCR,TWINT; lds r25,TWSR; st X+,r25;"
	const start, next = "put TWCR,0xa4" + step, "put TWCR,0x84" + step
	c, b := runListing(t, "ldi r26,0; ldi r27,1; put TWBR,72;"+start+"put TWDR,0xd0;"+next+"put TWDR,5;"+next+
		start+"put TWDR,0xd1;"+next+"put TWCR,0xc4"+step+next+"lds r16,TWDR; put TWCR,0xb4"+step+"put TWDR,0x20;"+next+"put TWCR,0x94", 20_000)
	if got := [9]byte(c.data[ramStart:]); got != [9]byte{0x08, 0x18, 0x28, 0x10, 0x40, 0x50, 0x58, 0x08, 0x20} || c.data[16] != 42 {
		t.Errorf("the statuses are % x and the last byte is %d", got, c.data[16])
	}
	const clock = Hz / 100_000
	wantGap(t, "a write", b.calls[0], b.calls[1], 9*clock, 20)
	wantGap(t, "a repeated start and an address", b.calls[1], b.calls[2], 10*clock, 40)
	wantGap(t, "a read", b.calls[2], b.calls[3], 9*clock, 20)
	wantGap(t, "a stop", b.calls[4], b.callsOf("BusStop")[0], clock, 20)
	if c.data[regTWCR] != bitTWEN || len(b.callsOf("BusStop")) != 2 {
		t.Errorf("TWCR ends as %#x after %v", c.data[regTWCR], b.calls)
	}
}

func TestSPITransferEndsWithNothingAttached(t *testing.T) {
	c, b := runListing(t, "sbi PORTB,4; put SPCR,0x51; sbi DDRB,5; put SPDR,1; await SPSR,SPIF"+mark+"in r16,SPDR; in r17,SPSR", 1000)
	wantGap(t, "a byte at 1 MHz", b.calls[1], b.calls[2], 8*16, 12)
	if c.word(16) != 0x00ff {
		t.Errorf("SPDR and SPSR are % x; want ff 00", c.data[16:18])
	}
}

func TestEEPROMKeepsOnlyAnArmedWrite(t *testing.T) {
	const read = "; sbi EECR,EERE; in"
	c, b := runListing(t, "put EEARH,3; put EEDR,7; sbi EECR,EEMPE; lpm; lpm; sbi EECR,EEPE"+read+" r16,EEDR; put EEDR,7;"+
		"sbi DDRB,5; sbi EECR,EEMPE; sbi EECR,EEPE; 1: sbic EECR,EEPE; rjmp 1b"+mark+"put EEDR,0"+read+" r17,EEDR", 60_000)
	wantGap(t, "a write of 3.4 ms", b.calls[0], b.calls[1], 54_400, 12)
	if c.word(16) != 0x07ff || c.eeprom.cells[0x300] != 7 {
		t.Errorf("read % x; want ff 07", c.data[16:18])
	}
}

func TestWatchdogWakesAPoweredDownChipWhoseTimersStand(t *testing.T) {
	c, b := runListing(t, "put TIMSK0,1; put TCCR0B,3; put WDTCSR,0x18; put WDTCSR,0x41; put SMCR,5; sei; sbi DDRB,5; sleep"+mark+
		"in r16,TCNT0; cli; rjmp 9f; .global WDT_vect; WDT_vect: reti", Hz)
	wantGap(t, "32 ms", b.calls[0], b.calls[1], 512_000, 20)
	if c.data[16] > 1 {
		t.Errorf("Timer0 counted to %d", c.data[16])
	}
}
