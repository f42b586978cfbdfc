package board

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"worldsim/internal/num"
)

// firstPort, in place of a number, is whichever the board lists first.
const firstPort = 255

// buses has an entry for each port in the order of the Spec. All UARTs share a console.
type buses struct {
	I2CHz [16]int `json:"i2c_hz,omitzero" limit:"1e9"`
	Baud  [16]int `json:"baud,omitzero" limit:"1e9"`
	// Sent is when the last byte that was written will have gone.
	Sent int `json:"sent,omitempty" limit:"4e18"`
	// Inbox is typed text, of which the first byte began to arrive at Typed.
	Inbox []int `json:"inbox,omitempty" range:"[0, 65536]"`
	Typed int   `json:"typed,omitempty" limit:"4e18"`
	// Addressed is 1 more than the place of the part that a transfer is with. Its first byte sets that part's pointer.
	Addressed  int  `json:"addressed,omitempty"`
	HasPointed bool `json:"pointed,omitempty"`
	// Booted is when an emulated chip was at cycle 0.
	Booted int `json:"booted,omitempty" limit:"4e18"`
}

func (b *Board) port(kind string, numbers []int, unit int) (int, error) {
	if i := slices.Index(numbers, unit); i >= 0 || unit == firstPort && len(numbers) > 0 {
		return max(i, 0), nil
	}
	return 0, fmt.Errorf("%s has no %s %d; it has %v", b.Board.Name, kind, unit, numbers)
}

func (b *Board) useI2C(c *call) (takes int, err error) {
	const usualHz, mostHz, bitsPerByte, startAndStop = 100_000, 5_000_000, 9, 2
	port, err := b.port("I²C bus", b.Board.I2C, c.unit)
	if err != nil {
		return 0, err
	}
	if c.op == opI2CSetup {
		if err = within("the I²C frequency", c.a, 1, mostHz); err == nil {
			b.I2CHz[port] = c.a
		}
		return 0, err
	}
	if err := errors.Join(within("the I²C address", c.a, 0, 127), within("the number of bytes to read", c.b, 0, math.MaxUint16)); err != nil {
		return 0, err
	}
	hz, bytes := cmp.Or(b.I2CHz[port], usualHz), 1
	if b.Outcome.Value = -1; b.address(b.Board.I2C[port], c.a) {
		if part := &b.Parts[b.Addressed-1]; part.BusMaxHz > 0 && float64(hz) > part.BusMaxHz {
			b.note("RUN006", part.Name, "its bus is clocked at %d Hz, and it is rated for %g Hz", hz, part.BusMaxHz)
		}
		for _, x := range c.data {
			b.writeRegister(x)
		}
		for range c.b {
			b.Outcome.Data = append(b.Outcome.Data, b.readRegister())
		}
		b.Outcome.Value, b.Addressed, bytes = c.b, 0, 1+len(c.data)+c.b+min(len(c.data), c.b, 1) // a repeated start sends the address again
	}
	return b.Board.CallNS + (bitsPerByte*bytes+startAndStop)*second/hz, nil
}

func (b *Board) useUART(c *call) (takes int, err error) {
	const usualBaud, mostBaud, bitsPerByte, fifoBytes = 115_200, 20_000_000, 10, 128
	port, err := b.port("UART", b.Board.UART, c.unit)
	if err != nil {
		return 0, err
	}
	perByte := bitsPerByte * second / cmp.Or(b.Baud[port], usualBaud)
	switch c.op {
	case opUARTSetup:
		if err = within("the baud rate", c.a, 1, mostBaud); err == nil {
			b.Baud[port] = c.a
		}
	case opUARTWrite:
		for _, x := range c.data {
			b.transmit(x)
		}
		b.Sent = max(b.Sent, b.Now) + perByte*len(c.data)
		takes = b.Sent - fifoBytes*perByte - b.Now
	default:
		arrived := min(max(b.Now-b.Typed, 0)/perByte, len(b.Inbox))
		taken := min(arrived, max(c.a, 0))
		for _, x := range b.Inbox[:taken] {
			b.Outcome.Data = append(b.Outcome.Data, byte(x))
		}
		b.Inbox, b.Typed, b.Outcome.Value = b.Inbox[taken:], b.Typed+taken*perByte, arrived-taken
	}
	return takes, err
}

// The registers of an MPU-6050, from InvenSense's register map.
const (
	gyroConfig, accelConfig, intStatus, firstReading, powerManagement, whoAmI = 0x1b, 0x1c, 0x3a, 0x3b, 0x6b, 0x75
	registerCount, resetBit, sleepBit                                         = 128, 0x80, 0x40
)

func (s *partState) resetRegisters() {
	s.Registers = make([]int, registerCount)
	s.Registers[powerManagement], s.Registers[whoAmI] = sleepBit, 0x68
}

// address begins a transfer, and reports whether a part answers. That one holds its readings still until the next.
func (b *Board) address(bus, address int) bool {
	const gravity, roomTemperature = 9.80665, -3920 // (25 − 36.53 °C) · 340
	b.Addressed, b.HasPointed = 1+slices.IndexFunc(b.Parts, func(p Part) bool { return p.Kind == "imu" && p.Bus == bus && p.Address == address }), false
	if b.Addressed == 0 {
		return false
	}
	s := &b.Devices[b.Addressed-1]
	perAccel, perGyro := float64(int(16384)>>(s.Registers[accelConfig]>>3&3))/gravity, 131*180/math.Pi/float64(int(1)<<(s.Registers[gyroConfig]>>3&3))
	r := &s.Reading
	for i, x := range [7]float64{r[0] * perAccel, r[1] * perAccel, r[2] * perAccel, roomTemperature, r[3] * perGyro, r[4] * perGyro, r[5] * perGyro} {
		word := int(math.Round(num.Clamp(x, math.MinInt16, math.MaxInt16)))
		s.Registers[firstReading+2*i], s.Registers[firstReading+2*i+1] = word>>8&0xff, word&0xff
	}
	s.Registers[intStatus] = 1
	return true
}

func (b *Board) writeRegister(x byte) {
	switch s := &b.Devices[b.Addressed-1]; {
	case !b.HasPointed:
		s.Pointer, b.HasPointed = int(x)%registerCount, true
	case s.Pointer == powerManagement && x&resetBit != 0:
		s.resetRegisters()
	default:
		if s.Pointer != whoAmI {
			s.Registers[s.Pointer] = int(x)
		}
		s.Pointer = (s.Pointer + 1) % registerCount
	}
}

func (b *Board) readRegister() byte {
	s := &b.Devices[b.Addressed-1]
	if s.Pointer >= firstReading && s.Pointer < firstReading+14 && s.Registers[powerManagement]&sleepBit != 0 {
		b.note("RUN007", b.Parts[b.Addressed-1].Name, "it is read while asleep, when a real one gives zeros")
	}
	x := s.Registers[s.Pointer]
	s.Pointer = (s.Pointer + 1) % registerCount
	return byte(x)
}
