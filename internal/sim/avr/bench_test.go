package avr

import (
	"fmt"
	"testing"
)

// What the bench puts in, as testdata/peer.c does too.
const (
	pulseCycles  = 1234567 // pin 2 toggles
	letterCycles = 3000017 // a letter arrives
	benchDevice  = 0x68
)

var benchVolts = [6]float64{0, 0.301, 1.252, 2.504, 3.325, 5}

// call is one use of Outside.
type call struct {
	cycle       uint64
	method      string
	what, value int
}

func (c call) String() string {
	return fmt.Sprintf("%s(%d, %d)@%d", c.method, c.what, c.value, c.cycle)
}

// bench is an Outside that records. Its TWI device adds up what is written, and each read gives that sum and then adds 37.
type bench struct {
	calls  []call
	sum    byte
	onCall func(call)
}

func (b *bench) note(c call) {
	b.calls = append(b.calls, c)
	if b.onCall != nil {
		b.onCall(c)
	}
}

func (b *bench) Drive(cycle uint64, pin int, drive Drive) {
	b.note(call{cycle, "Drive", pin, int(drive)})
}
func (b *bench) Transmit(cycle uint64, value byte) { b.note(call{cycle, "Transmit", 0, int(value)}) }
func (b *bench) BusStop(cycle uint64)              { b.note(call{cycle, "BusStop", 0, 0}) }

func (b *bench) Analog(cycle uint64, channel int) float64 {
	b.note(call{cycle, "Analog", channel, 0})
	return benchVolts[channel]
}

func (b *bench) BusStart(cycle uint64, address byte, read bool) bool {
	b.note(call{cycle, "BusStart", int(address), int(bit(read))})
	return address == benchDevice
}

func (b *bench) BusWrite(cycle uint64, value byte) bool {
	b.note(call{cycle, "BusWrite", 0, int(value)})
	b.sum += value
	return true
}

func (b *bench) BusRead(cycle uint64) byte {
	b.note(call{cycle, "BusRead", 0, int(b.sum)})
	b.sum += 37
	return b.sum - 37
}

func (b *bench) callsOf(method string) (calls []call) {
	for _, c := range b.calls {
		if c.method == method {
			calls = append(calls, c)
		}
	}
	return calls
}

// runStimulated runs a new core with the bench's pulses and letters, which arrive a frame of the given length late.
func runStimulated(t testing.TB, p *Program, until, letterDelay uint64, out Outside) {
	t.Helper()
	var c Core
	c.Reset()
	for pulse, letter := uint64(1), uint64(1); c.Cycle() < until; {
		pulseAt, letterAt := pulse*pulseCycles, letter*letterCycles+letterDelay
		if err := c.Run(p, min(pulseAt, letterAt, until), out); err != nil {
			t.Fatal(err)
		}
		if c.Cycle() >= pulseAt {
			c.SetInput(2, pulse%2 == 1, true)
			pulse++
		}
		if c.Cycle() >= letterAt {
			c.Receive('a' + byte(letter%26))
			letter++
		}
	}
}
