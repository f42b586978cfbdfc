package avr

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func sameCalls(t *rapid.T, got, want []call) {
	if !slices.Equal(got, want) {
		t.Fatalf("the calls differ:\n%v\n%v", got, want)
	}
}

func TestCrashesAreFaultsThatSayWhy(t *testing.T) {
	const mainAddress = 0x80 // after avr-libc's vectors and start-up code
	for listing, want := range map[string]Fault{
		"nop; .word 0x9519":                      {mainAddress + 2, "opcode 0x9519"},
		"jmp 0x1000":                             {0x1000, "erased flash"},
		"jmp 0x8000":                             {mainAddress, "past the end of flash"},
		"lds r0,0x900":                           {mainAddress, "0x0900 is beyond"},
		"sts 0xffff,r0":                          {mainAddress, "0xffff is beyond"},
		"rcall main":                             {mainAddress, "stack ran into the I/O registers"},
		"pop r0; pop r0; pop r0":                 {mainAddress + 4, "stack is at 0x0900"},
		"icall":                                  {mainAddress, "address 0"},
		"put UCSR0B,0x20; sei; 1: rjmp 1b":       {mainAddress + 8, "USART_UDRE_vect is enabled but has no handler"},
		"put WDTCSR,8; put WDTCSR,0; 1: rjmp 1b": {mainAddress + 12, "watchdog"},
		"spm":                                    {mainAddress, "SPM"},
		"put CLKPR,0x80; put CLKPR,1":            {mainAddress + 8, "CLKPR = 0x01"},
		"put ASSR,0x20":                          {mainAddress + 2, "AS2"},
		"put MCUCR,2":                            {mainAddress + 2, "IVSEL"},
		"put ACSR,8":                             {mainAddress + 2, "comparator"},
		"put UCSR0B,0x0c; put UDR0,1":            {mainAddress + 8, "9-bit"},
		"put TCCR2B,0x0a; 1: rjmp 1b":            {mainAddress + 6, "Timer2 counts in waveform mode 4"},
	} {
		p, c := assemble(t, listing), newCore()
		var fault *Fault
		if err := c.Run(p, Hz, new(bench)); !errors.As(err, &fault) || fault.PC != want.PC || !strings.Contains(fault.Reason, want.Reason) {
			t.Errorf("%s: %v; want %v", listing, err, &want)
			continue
		}
		before := *c
		if err := c.Run(p, 2*Hz, nil); err == nil || err.Error() != fault.Error() || *c != before {
			t.Errorf("%s: it went on after the fault: %v", listing, err)
		}
	}
}

func TestAFedWatchdogDoesNotBite(t *testing.T) {
	if c, _ := runListing(t, "put WDTCSR,8; 1: wdr; rjmp 1b", 3*shortestWatchdogCycles); c.data[regWDTCSR] != bitWDE {
		t.Errorf("WDTCSR is %#x", c.data[regWDTCSR])
	}
}

func TestAYearOfDoingNothingIsSkipped(t *testing.T) {
	const year = 365 * 86_400 * Hz
	for _, listing := range []string{"ret", "put SMCR,1; sei; sleep; spm"} {
		if c, _ := runListing(t, listing, year); c.Cycle()-year > 1 {
			t.Errorf("%s: stopped at cycle %d", listing, c.Cycle())
		}
	}
}

func TestStopAtEndsTheRunEarly(t *testing.T) {
	p, c := assemble(t, "put TCCR0A,0x40; put TCCR0B,5; sbi DDRD,6; put SMCR,1; sleep"), newCore()
	b := &bench{onCall: func(edge call) {
		if Drive(edge.value) == High {
			c.StopAt(edge.cycle + 10)
			c.StopAt(edge.cycle + 20) // it only lowers
		}
	}}
	must(t, c.Run(p, Hz, b))
	if c.Cycle() != 1024+10 {
		t.Errorf("stopped at cycle %d after %v", c.Cycle(), b.calls)
	}
}

func TestProgramMustFitFlash(t *testing.T) {
	for size, fits := range map[int]bool{0: false, 1: true, flashBytes: true, flashBytes + 1: false} {
		if _, err := NewProgram(make([]byte, size)); (err == nil) != fits {
			t.Errorf("%d bytes: %v", size, err)
		}
	}
}

// scrambler writes random values to the peripherals for ever, with every vector handled.
func scrambler(random *rand.Rand) *Program {
	const reti, sei, sleep, ldi, lds, sts, jmp = 0x9518, 0x9478, 0x9588, 0xe000, 0x9100, 0x9300, 0x940c
	start := uint16(2 * len(vectors))
	words := append([]uint16{jmp, start}, slices.Repeat([]uint16{reti}, int(start)-2)...)
	allowed := map[uint16]uint16{
		regSPL: 0, regSPH: 0, regCLKPR: 0, regASSR: 0, regACSR: 0, regMCUCR: bitPUD, regWDTCSR: bitWDIE, regUCSR0B: 0xfb,
		regUCSR0C: 0x3f, regUBRR0L + 1: 0, regTCCR0B: 0xc7, regTCCR1B: 0xcf, regTCCR2B: 0xc7, regSMCR: bitSE,
	}
	for range 600 {
		address, value := ioStart+uint16(random.IntN(regUDR0-ioStart+1)), uint16(random.IntN(256))
		mask, isGuarded := allowed[address]
		if isGuarded {
			value &= mask
		}
		if !isGuarded || mask != 0 {
			words = append(words, ldi|value&0xf0<<4|value&15, sts, address, lds, address)
		}
	}
	return programOf(append(words, sei, sleep, jmp, start)...)
}

func drawRandom(t *rapid.T) *rand.Rand {
	return rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
}

func TestCutsCopiesAndRestoresGoOnAlike(t *testing.T) {
	goOnAlike := func(t *rapid.T, p *Program, random *rand.Rand, until uint64) {
		whole, pieces := newCore(), newCore()
		var wholeCalls, pieceCalls bench
		wholeCalls.onCall = func(c call) { whole.SetInput(2+c.what%8, c.value%2 == 0, true) }
		pieceCalls.onCall = func(c call) { pieces.SetInput(2+c.what%8, c.value%2 == 0, true) }
		if err := whole.Run(p, until, &wholeCalls); err != nil {
			t.Fatal(err)
		}
		for pieces.Cycle() < until {
			if err := pieces.Run(p, min(until, pieces.Cycle()+random.Uint64N(1<<random.IntN(13))), &pieceCalls); err != nil {
				t.Fatal(err)
			}
			fork := *pieces
			stored, _ := fork.AppendBinary(nil)
			if pieces = new(Core); pieces.UnmarshalBinary(stored) != nil || *pieces != fork {
				t.Fatalf("the state at cycle %d does not come back: %v", fork.cycle, pieces.UnmarshalBinary(stored))
			}
		}
		sameCalls(t, pieceCalls.calls, wholeCalls.calls)
		if *pieces != *whole {
			t.Fatal("the states differ")
		}
		if !slices.IsSortedFunc(wholeCalls.calls, func(a, b call) int { return int(a.cycle) - int(b.cycle) }) {
			t.Fatal("the calls are out of order")
		}
	}
	t.Run("scrambled peripherals", func(t *testing.T) {
		check(t, func(t *rapid.T) {
			random := drawRandom(t)
			goOnAlike(t, scrambler(random), random, 50_000)
		})
	})
	t.Run("sketch", func(t *testing.T) {
		p := loadProgram(t, buildSketch(t, "busy"))
		check(t, func(t *rapid.T) { goOnAlike(t, p, drawRandom(t), 120_000) })
	})
}

func TestRandomFlashAndStateNeverPanic(t *testing.T) {
	accepted := 0
	check(t, func(t *rapid.T) {
		random, words := drawRandom(t), make([]uint16, flashWords)
		for i := range words {
			words[i] = uint16(random.Uint32())
		}
		programs, healthy := []*Program{programOf(words...), scrambler(random)}, newCore()
		_ = healthy.Run(programs[1], 3000, new(bench)) // any state will do
		stored, _ := healthy.AppendBinary(nil)
		for range 40 {
			damaged := slices.Clone(stored)
			for range random.IntN(200) {
				damaged[11+random.IntN(ramStart)] = byte(random.Uint32()) // the registers
			}
			for range random.IntN(12) {
				damaged[random.IntN(len(damaged))] = byte(random.Uint32())
			}
			var c Core
			if c.UnmarshalBinary(damaged) != nil {
				continue
			}
			accepted++
			until := c.Cycle() + 3000
			for range 20 { // past a fault, to reach more of the flash
				if err := c.Run(programs[accepted%2], until, new(bench)); err == nil && c.Cycle() < until {
					t.Fatalf("it stopped at cycle %d, before %d", c.Cycle(), until)
				}
				c.fault, c.pc = fault{}, uint16(random.IntN(flashWords))
			}
		}
	})
	if accepted < 1000 {
		t.Errorf("only %d damaged states were run", accepted)
	}
}

func TestBadStoredStatesAreRefusedByName(t *testing.T) {
	for want, damage := range map[string]func(*Core){
		"pc is 16384; it must be 0 to 16383": func(c *Core) { c.pc = flashWords },
		"event cycle is 5":                   func(c *Core) { c.cycle, c.due[eventADC] = Hz, 5 },
		"USART received count is 4":          func(c *Core) { c.usart.receivedCount = 4 },
	} {
		c, target := newCore(), newCore()
		damage(c)
		stored, _ := c.AppendBinary(nil)
		if err := target.UnmarshalBinary(stored); err == nil || !strings.Contains(err.Error(), want) || *target != *newCore() {
			t.Errorf("got %v; want %q and no change", err, want)
		}
	}
	for data, want := range map[string]string{"": "length is 0", "\x01\x00": "length is 2", "\x02": "version is 2"} {
		if err := newCore().UnmarshalBinary([]byte(data)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v; want %q", err, want)
		}
	}
}

// The stored form is hashed, so a change to it or to what the chip does must be deliberate.
func TestStoredFormIsPinned(t *testing.T) {
	c := newCore()
	must(t, c.Run(scrambler(rand.New(rand.NewPCG(1, 2))), 100_000, new(bench)))
	stored, _ := c.AppendBinary(nil)
	if got := fmt.Sprintf("%.8x", sha256.Sum256(stored)); got != "d347ec10a832b669" {
		t.Errorf("the hash of its %d bytes is %s", len(stored), got)
	}
}

func TestRunDoesNotAllocate(t *testing.T) {
	p, c, b := scrambler(rand.New(rand.NewPCG(1, 2))), newCore(), &bench{calls: make([]call, 0, 1<<16)}
	if allocations := testing.AllocsPerRun(5, func() { must(t, c.Run(p, c.Cycle()+20_000, b)) }); allocations != 0 {
		t.Errorf("%v allocations a run", allocations)
	}
}
