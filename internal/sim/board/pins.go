package board

import (
	"fmt"
	"math"
	"strings"

	"worldsim/internal/num"
	"worldsim/internal/sim/avr"
)

// The modes of a pin. Firmware sets the first four by number.
const (
	inputMode = iota
	outputMode
	pullUp
	pullDown
	pwmMode
)

// The edges that interrupt, as bits.
const rising, falling = 1, 2

type pinState struct {
	Mode int  `json:"mode,omitempty" range:"[0, 4]"`
	Out  bool `json:"out,omitempty"`
	// The outside drives it to In, or holds it at Volts.
	IsDriven bool    `json:"driven,omitempty"`
	In       bool    `json:"in,omitempty"`
	IsHeld   bool    `json:"held,omitempty"`
	Volts    float64 `json:"volts,omitempty" limit:"1e6"`

	Hz          float64 `json:"hz,omitempty" range:"[0, 1e9]"`
	Bits        int     `json:"bits,omitempty" range:"[0, 30]"`
	Duty        float64 `json:"duty,omitempty" range:"[0, 1]"`
	IsTimerless bool    `json:"timerless,omitempty"`

	Triggers  int  `json:"triggers,omitempty" range:"[0, 3]"`
	IsPending bool `json:"pending,omitempty"`

	Rose int `json:"rose,omitempty" limit:"4e18"`
	// Area is its output's integral in this tick up to Since, ns. Mean is its output over the last tick.
	Since int     `json:"since,omitempty" limit:"4e18"`
	Area  float64 `json:"area,omitempty" limit:"1e19"`
	Mean  float64 `json:"mean,omitempty" range:"[0, 1]"`
}

// pin returns the place of a pin that has a function, which may be "".
func (w *Wiring) pin(number int, function string) (int, error) {
	exists := number >= 0 && number < len(w.place) && w.place[number] >= 0
	if exists && (function == "" || w.Board.Pins[w.place[number]].has(function)) {
		return w.place[number], nil
	}
	var able []string
	for i := range w.Board.Pins {
		if function == "" || w.Board.Pins[i].has(function) {
			able = append(able, w.labels[i])
		}
	}
	if !exists && function == "" {
		return 0, fmt.Errorf("%s has no pin %d; it has %s", w.Board.Name, number, strings.Join(able, ", "))
	}
	if len(able) == 0 {
		able = []string{"none"}
	}
	return 0, fmt.Errorf("pin %d of %s cannot do %s; those that can are %s", number, w.Board.Name, function, strings.Join(able, ", "))
}

func (p *pinState) output() float64 {
	if p.Mode == pwmMode {
		return p.Duty
	}
	return asNumber(p.Mode == outputMode && p.Out)
}

func asNumber(is bool) float64 {
	if is {
		return 1
	}
	return 0
}

// level is what a pin reads as. One that floats is low, and PWM makes no edges.
func (b *Board) level(pin int) bool {
	switch p := &b.Pins[pin]; {
	case p.Mode == outputMode:
		return p.Out
	case p.Mode == pwmMode:
		return p.Duty == 1
	case p.IsDriven:
		return p.In
	default:
		return p.Mode == pullUp
	}
}

func (b *Board) accrue(p *pinState, until int) {
	until = min(until, b.End) // an instruction may run over
	p.Area, p.Since = p.Area+float64(p.output()*float64(until-p.Since)), until
}

// change alters a pin now, and passes on any edge that this makes.
func (b *Board) change(pin int, alter func(*pinState)) {
	p, was := &b.Pins[pin], b.level(pin)
	b.accrue(p, b.Now)
	alter(p)
	high := b.level(pin)
	if high == was {
		return
	}
	b.Journal.edge(b.Now, b.Board.Pins[pin].Number, high)
	if high {
		p.Rose, p.IsPending = b.Now, p.IsPending || p.Triggers&rising != 0
		return
	}
	p.IsPending = p.IsPending || p.Triggers&falling != 0
	for _, part := range b.partsOn[pin] {
		if p.Mode == outputMode && b.pinsOf[part][0] == pin {
			b.pulse(part, float64(b.Now-p.Rose)/1000)
		}
	}
}

func (b *Board) setInput(pin int, high, isDriven bool) {
	b.change(pin, func(p *pinState) { p.IsDriven, p.In, p.IsHeld = isDriven, high, false })
	if number := b.Board.Pins[pin].Number; b.core != nil && number < avr.Pins {
		b.core.SetInput(number, high, isDriven)
	}
}

// Pending returns how many pins have an interrupt waiting.
func (b *Board) Pending() (n int) {
	for i := range b.Pins {
		if b.Pins[i].IsPending {
			n++
		}
	}
	return n
}

// volts returns what is on a pin, and the standard deviation of its noise.
func (b *Board) volts(pin int) (volts, noise float64) {
	if p := &b.Pins[pin]; p.IsHeld {
		return p.Volts, 0
	}
	for _, i := range b.partsOn[pin] {
		if part, s := &b.Parts[i], &b.Devices[i]; part.Kind == "potentiometer" || part.Kind == "microphone" {
			return float64(s.Value * part.Volts), float64(part.Noise * s.Flaws)
		}
	}
	return float64(asNumber(b.level(pin)) * b.Board.LogicVolts), 0
}

// sample is volts with the noise added.
func (b *Board) sample(pin int) float64 {
	volts, noise := b.volts(pin)
	if full := b.Board.ADCVolts; volts > full*1.001 || volts < 0 {
		b.note("RUN001", "pin "+b.labels[pin], "%.3g V is outside the ADC's range of 0 to %g V, so readings clip", volts, full)
	}
	return volts + b.gaussian(noise)
}

func (b *Board) quantise(volts float64) int {
	steps := 1 << b.Board.ADCBits
	return num.FloorIn(volts/b.Board.ADCVolts*float64(steps), 0, steps-1)
}

// gaussian is Box and Muller's.
func (b *Board) gaussian(deviation float64) float64 {
	if deviation == 0 {
		return 0
	}
	return float64(deviation * math.Sqrt(-2*num.Log(1-b.uniform())) * num.Cos(2*math.Pi*b.uniform()))
}
