// Package board is a microcontroller's board and the parts that are wired to it, in virtual time.
//
// Its clock counts nanoseconds. Firmware acts within the tick from Start to End: it reads the sensors as they were at
// Start, and the tick is then taken with each output's mean over it.
package board

import (
	"cmp"
	"slices"

	"worldsim/internal/num"
	"worldsim/internal/sim/avr"
)

const second = 1_000_000_000

// LongestTick is in ns, and bounds the work of an emulated chip.
const LongestTick = second / 10

// Board is one at some time.
type Board struct {
	*Wiring
	state
	core *avr.Core // nil unless it is emulated

	// Outcome is that of the last call, once the board is Ready.
	Outcome Outcome
	// Journal, if it is not nil, is told what happens.
	Journal *Journal
	console []Line
	unended []byte // of the line that the UART is sending
}

// state is what can change a later tick. Every field is left out of its JSON when it is zero, so that a new one keeps old hashes.
type state struct {
	Start int `json:"start,omitempty" limit:"4e18"`
	End   int `json:"end,omitempty" limit:"4e18"`
	Now   int `json:"now,omitempty" limit:"4e18"`
	// The call under way lasts to Until. What it awaits may end it sooner, though not before Earliest.
	Until    int `json:"until,omitempty" limit:"4e18"`
	Earliest int `json:"earliest,omitempty" limit:"4e18"`
	Awaits   int `json:"awaits,omitempty" range:"[0, 3]"`
	OnPin    int `json:"on_pin,omitempty"`

	Seed  uint64 `json:"seed,omitempty"`
	Draws uint64 `json:"draws,omitempty"`

	Pins     []pinState  `json:"pins,omitempty" range:"[0, 255]"`
	Devices  []partState `json:"parts,omitempty" range:"[0, 256]"`
	Edges    []edge      `json:"edges,omitempty" range:"[0, 2000000]"` // soonest first
	Tunables []Tunable   `json:"tunables,omitempty" range:"[0, 64]"`
	buses
	Fault string `json:"fault,omitempty"`
}

// What a call may await.
const (
	nothing = iota
	interrupt
	lowLevel
	highLevel
)

// edge is a change that a part will make to an input.
type edge struct {
	At     int  `json:"at" limit:"4e18"`
	Pin    int  `json:"pin"`
	High   bool `json:"high"`
	LetsGo bool `json:"lets_go,omitempty"`
}

// Plant is the robot that the parts are on. Each method takes the place of a part.
type Plant interface {
	// Position returns that of its joint, in rad or m.
	Position(part int) float64
	// Sense reads a kind of robot sensor in its frame.
	Sense(part int, kind string) [10]float64
	// Drive sets its actuator's control, or lets its joint go limp.
	Drive(part int, control float64, isPowered bool)
}

// New returns a board that has just been powered, at a time. The plant is nil if there is no robot.
func New(w *Wiring, seed uint64, now, tick int, plant Plant) *Board {
	b := &Board{Wiring: w, state: state{Start: now, End: now + tick, Now: now, Seed: seed, Pins: make([]pinState, len(w.Board.Pins)), Devices: make([]partState, len(w.Parts))}}
	if w.program != nil {
		b.core = &avr.Core{}
		b.core.Reset()
		b.Booted = now
	}
	for i := range b.Pins {
		b.Pins[i].Since = now
	}
	for i := range w.Parts {
		b.power(i, plant)
	}
	return b
}

// Copy returns another that shares nothing which changes, or nil for nil.
func (b *Board) Copy() *Board {
	if b == nil {
		return nil
	}
	c := &Board{Wiring: b.Wiring, state: b.state, Outcome: b.Outcome, console: slices.Clone(b.console), unended: slices.Clone(b.unended)}
	c.Pins, c.Devices, c.Edges, c.Tunables, c.Inbox = slices.Clone(b.Pins), slices.Clone(b.Devices), slices.Clone(b.Edges), slices.Clone(b.Tunables), slices.Clone(b.Inbox)
	for i := range c.Devices {
		c.Devices[i].Registers = slices.Clone(c.Devices[i].Registers)
	}
	if b.core != nil {
		c.core = new(*b.core)
	}
	return c
}

// Ready reports whether the last call is over, and another can begin in this tick.
func (b *Board) Ready() bool { return b.Now >= b.Until && b.Now < b.End }

// BeforeTick runs the board to the end of the tick, and drives the plant with what it put out.
func (b *Board) BeforeTick(plant Plant) {
	if b.core != nil {
		b.emulate()
	}
	for len(b.Edges) > 0 && b.Edges[0].At < b.End {
		b.playEdge(b.End)
	}
	for i := range b.Pins {
		p := &b.Pins[i]
		b.accrue(p, b.End)
		p.Mean, p.Area = p.Area/float64(b.End-b.Start), 0
	}
	for i := range b.Parts {
		b.actuate(i, plant)
	}
}

// AfterTick reads the plant, and begins a tick of some nanoseconds.
func (b *Board) AfterTick(plant Plant, tick int) {
	b.Start, b.Now, b.End = b.End, b.End, b.End+tick
	for i := range b.Parts {
		b.sense(i, plant)
	}
	b.sortEdges()
	b.settle()
}

// sortEdges puts in order those that encoders have appended. One at a time would take quadratic work.
func (b *Board) sortEdges() {
	slices.SortStableFunc(b.Edges, func(x, y edge) int { return cmp.Compare(x.At, y.At) })
}

// cancel drops a pin's later edges: those that let it go, or else the others.
func (b *Board) cancel(pin int, letsGo bool) {
	b.Edges = slices.DeleteFunc(b.Edges, func(e edge) bool { return e.Pin == pin && e.LetsGo == letsGo && e.At > b.Now })
}

// settle takes the clock as far as the call under way goes in this tick.
func (b *Board) settle() {
	for {
		if b.Awaits == interrupt && b.Pending() > 0 || b.Awaits >= lowLevel && b.level(b.OnPin) == (b.Awaits == highLevel) {
			b.Awaits, b.Until, b.Outcome.Value = nothing, max(b.Now, b.Earliest), 1
		}
		if !b.playEdge(min(max(b.Until, b.Now)+1, b.End)) {
			break
		}
	}
	if b.Now = max(b.Now, min(b.Until, b.End)); b.Now >= b.Until {
		b.Awaits = nothing
	}
}

func (b *Board) schedule(at, pin int, high bool) { b.insert(edge{At: at, Pin: pin, High: high}) }

func (b *Board) insert(e edge) {
	i := len(b.Edges)
	for i > 0 && b.Edges[i-1].At > e.At {
		i--
	}
	b.Edges = slices.Insert(b.Edges, i, e)
	if b.core != nil {
		b.core.StopAt(b.cycleAt(e.At))
	}
}

// playEdge makes the first edge, if that comes before a time.
func (b *Board) playEdge(before int) bool {
	if len(b.Edges) == 0 || b.Edges[0].At >= before {
		return false
	}
	const few = 64 // are moved down, which keeps their memory for the next tick
	e := b.Edges[0]
	if b.Now = max(b.Now, e.At); len(b.Edges) > few {
		b.Edges = b.Edges[1:]
	} else {
		b.Edges = slices.Delete(b.Edges, 0, 1)
	}
	b.setInput(e.Pin, e.High, !e.LetsGo)
	return true
}

func (b *Board) uniform() float64 {
	b.Draws++
	return num.Unit(num.Mix(b.Seed, b.Draws))
}
