package board

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"strings"
)

// The operations of a call. docs/board-api.md gives the arguments of each.
const (
	opSleep = iota + 1
	opTime
	opPinMode
	opWrite
	opRead
	opPWMSetup
	opPWMDuty
	opPWMWidth
	opADC
	opI2CSetup
	opI2CTransfer
	opUARTSetup
	opUARTWrite
	opUARTRead
	opIRQ
	opTakeIRQ
	opWait
	opFrame
	opWord
	opLog
	opTunable
)

const (
	callBytes = 20
	// longestWait, ns, is some 30 years, which stands for any longer one.
	longestWait = 1 << 60
)

// call is one thing that firmware asks of its board.
type call struct {
	op, unit, a, b int
	data           []byte
}

// Outcome is what a call returns.
type Outcome struct {
	Value int
	Data  []byte
	// Camera, if it is not nil, is one whose picture is to take the place of Data. Value is its width<<16 | height.
	Camera *Part
}

// Perform makes as many of some packed calls as begin in this tick, and returns their bytes. One that fails changes nothing.
func (b *Board) Perform(calls []byte) (done int, err error) {
	if b.core != nil && len(calls) > 0 {
		return 0, errors.New("the board runs firmware of its own, so it takes no calls")
	}
	for rest := calls; len(rest) > 0 && b.Ready(); rest = calls[done:] {
		end := callBytes
		if len(rest) >= callBytes {
			end += int(binary.LittleEndian.Uint16(rest[2:]))
		}
		if len(rest) < end {
			return done, fmt.Errorf("a call is cut off after %d of its %d bytes", len(rest), end)
		}
		c := call{int(rest[0]), int(rest[1]), int(binary.LittleEndian.Uint64(rest[4:])), int(binary.LittleEndian.Uint64(rest[12:])), rest[callBytes:end]}
		b.Outcome = Outcome{}
		takes, err := b.perform(&c)
		if err != nil {
			return done, err
		}
		b.Earliest, done = b.Now+b.Board.CallNS, done+end
		b.Until = max(b.Earliest, b.Now+min(takes, longestWait))
		b.settle()
		if c.op == opTime {
			b.Outcome.Value = b.Until
		}
	}
	return done, nil
}

func within(what string, value, low, high int) error {
	if value < low || value > high {
		return fmt.Errorf("%s is %d; it must be from %d to %d", what, value, low, high)
	}
	return nil
}

// perform returns how long a call takes, if that is longer than any call does.
func (b *Board) perform(c *call) (takes int, err error) {
	switch c.op {
	case opSleep:
		if c.b != 0 {
			b.Awaits = interrupt
		}
		return c.a, nil
	case opTime:
	case opPinMode, opWrite, opRead, opIRQ, opWait:
		return b.digital(c)
	case opTakeIRQ:
		b.Outcome.Value = b.takeInterrupt()
	case opPWMSetup:
		b.Outcome.Value, err = b.startPWM(c.unit, c.a, c.b)
	case opPWMDuty:
		if err = within("the duty's whole", c.b, 1, math.MaxInt); err == nil {
			err = b.setDuty(c.unit, c.a, c.b)
		}
	case opPWMWidth:
		err = b.setDuty(c.unit, c.a, 0)
	case opADC:
		return b.convert(c)
	case opI2CSetup, opI2CTransfer:
		return b.useI2C(c)
	case opUARTSetup, opUARTWrite, opUARTRead:
		return b.useUART(c)
	case opFrame:
		return b.capture(c)
	case opWord:
		err = b.takeWord(c.unit)
	case opLog:
		b.print(strings.ToValidUTF8(string(c.data), "\uFFFD"))
	case opTunable:
		err = b.readTunable(c.data)
	default:
		err = within("the operation", c.op, opSleep, opTunable)
	}
	return 0, err
}

func (b *Board) digital(c *call) (takes int, err error) {
	function, most := "", 2
	switch {
	case c.op == opPinMode && c.a >= inputMode && c.a <= pullDown:
		function, most = [...]string{"", "digital_out", "pull_up", "pull_down"}[c.a], pullDown
	case c.op == opPinMode || c.op == opIRQ:
		most = 3
	}
	pin, err := b.pin(c.unit, function)
	if err == nil {
		err = within("the mode or level", c.a, 0, most)
	}
	if err != nil {
		return 0, err
	}
	switch p := &b.Pins[pin]; c.op {
	case opPinMode:
		b.change(pin, func(p *pinState) { p.Mode = c.a })
	case opWrite:
		if p.Mode != outputMode && p.Mode != pwmMode {
			b.note("RUN005", "pin "+b.labels[pin], "it is written while it is an input, which drives nothing")
		}
		b.change(pin, func(p *pinState) {
			if p.Out = c.a == 1 || c.a == 2 && !p.Out; p.Mode == pwmMode {
				p.Mode = outputMode
			}
		})
	case opRead:
		b.Outcome.Value = int(asNumber(b.level(pin)))
	case opIRQ:
		p.Triggers, p.IsPending = c.a, false
	case opWait:
		b.Awaits, b.OnPin = lowLevel+min(c.a, 1), pin
		return c.b, nil
	}
	return 0, nil
}

func (b *Board) takeInterrupt() int {
	for i := range b.Pins {
		if p := &b.Pins[i]; p.IsPending {
			p.IsPending = false
			return b.Board.Pins[i].Number
		}
	}
	return -1
}

func (b *Board) convert(c *call) (takes int, err error) {
	pin, err := b.pin(c.unit, "adc")
	if err == nil {
		err = within("the number of bits", c.a, 0, 32)
	}
	if err != nil {
		return 0, err
	}
	if b.Outcome.Value = b.quantise(b.sample(pin)); c.a > 0 {
		b.Outcome.Value = b.Outcome.Value * (1<<c.a - 1) / (1<<b.Board.ADCBits - 1)
	}
	return b.Board.CallNS + b.Board.ADCNS, nil
}

// nth returns the place of a part among all, from its place among those of its kind.
func (b *Board) nth(kind string, index int) (int, error) {
	seen := 0
	for i := range b.Parts {
		if b.Parts[i].Kind == kind {
			if seen++; seen > index {
				return i, nil
			}
		}
	}
	return 0, fmt.Errorf("there is no %s %d; the robot has %d, counted from 0", kind, index, seen)
}

// capture waits for a camera's next frame.
func (b *Board) capture(c *call) (takes int, err error) {
	const mostSide = 2048
	i, err := b.nth("camera", c.unit)
	if err := errors.Join(err, within("the width", c.a, 0, mostSide), within("the height", c.b, 0, mostSide)); err != nil {
		return 0, err
	}
	camera := &b.Parts[i]
	if c.a == 0 || c.b == 0 {
		c.a, c.b = camera.Width, camera.Height
	}
	b.Outcome = Outcome{Value: c.a<<16 | c.b, Camera: camera}
	return nextMultiple(b.Now, camera.RateHz) - b.Now, nil
}

// nextMultiple returns the first time after another at which a period of some frequency ends.
func nextMultiple(after int, hz float64) int {
	period := max(int(second/hz), 1)
	return (after/period + 1) * period
}

func (b *Board) takeWord(index int) error {
	i, err := b.nth("microphone", index)
	if err == nil {
		if s := &b.Devices[i]; b.Now < s.Next {
			b.Outcome.Data, s.Word = []byte(s.Word), ""
		}
	}
	return err
}
