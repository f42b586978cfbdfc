package board

import "worldsim/internal/sim/avr"

// chip wires an emulated ATmega328P to the board.
type chip Board

// A cycle at 16 MHz is 125/2 ns.
func (b *Board) cycleAt(time int) uint64 { return uint64(max(time-b.Booted, 0)*2+124) / 125 }

func (c *chip) at(cycle uint64) *Board {
	c.Now = max(c.Now, c.Booted+int(cycle*125/2))
	return (*Board)(c)
}

// emulate runs the chip to the end of the tick. One that has crashed leaves its pins as they are.
func (b *Board) emulate() {
	if len(b.Inbox) > 0 && b.core.Receive(byte(b.Inbox[0])) {
		b.Inbox = b.Inbox[1:]
	}
	for b.Fault == "" && b.core.Cycle() < b.cycleAt(b.End) {
		until := b.End
		if len(b.Edges) > 0 {
			until = min(until, b.Edges[0].At)
		}
		if err := b.core.Run(b.program, b.cycleAt(until), (*chip)(b)); err != nil {
			b.Fault = err.Error()
			b.Journal.write(entry{Kind: "fault", Time: seconds((*chip)(b).at(b.core.Cycle()).Now), Text: b.Fault})
		}
		for len(b.Edges) > 0 && b.cycleAt(b.Edges[0].At) <= b.core.Cycle() && b.Edges[0].At < b.End {
			b.playEdge(b.End)
		}
	}
}

func (c *chip) Drive(cycle uint64, pin int, drive avr.Drive) {
	c.at(cycle).change(c.place[pin], func(p *pinState) {
		p.Mode, p.Out = [...]int{inputMode, pullUp, outputMode, outputMode}[drive], drive == avr.High
	})
}

func (c *chip) Analog(cycle uint64, channel int) float64 {
	const a0 = 14
	return c.at(cycle).sample(c.place[a0+channel])
}

func (c *chip) Transmit(cycle uint64, x byte) { c.at(cycle).transmit(x) }

func (c *chip) BusStart(cycle uint64, address byte, _ bool) bool {
	return len(c.Board.I2C) > 0 && c.at(cycle).address(c.Board.I2C[0], int(address))
}

func (c *chip) BusWrite(cycle uint64, x byte) bool {
	if c.Addressed > 0 {
		c.at(cycle).writeRegister(x)
	}
	return c.Addressed > 0
}

func (c *chip) BusRead(cycle uint64) byte {
	if c.Addressed == 0 {
		return 0xff // the pull-ups
	}
	return c.at(cycle).readRegister()
}

func (c *chip) BusStop(uint64) { c.Addressed = 0 }
