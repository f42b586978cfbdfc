package board

import (
	"math"

	"worldsim/internal/num"
)

type partState struct {
	// Value is a servo's pulse in µs, an encoder's count, a rangefinder's distance, or else a level from 0 to 1.
	Value float64 `json:"value,omitempty" limit:"1e15"`
	Flaws float64 `json:"flaws,omitempty" range:"[0, 10]"` // scales noise, deadband and bounce
	// Next is a servo's next pulse, an IMU's next sample, the end of an echo, or when a microphone forgets its word.
	Next int `json:"next,omitempty" limit:"4e18"`
	// Until is when a servo goes limp, a sound ends, or a person lets a switch go.
	Until    int     `json:"until,omitempty" limit:"4e18"`
	Loudness float64 `json:"loudness,omitempty" range:"[0, 1]"`
	Word     string  `json:"word,omitempty"`

	Reading   [6]float64 `json:"reading,omitzero"` // m/s² and rad/s
	Bias      [3]float64 `json:"bias,omitzero" limit:"1e15"`
	Registers []int      `json:"registers,omitempty" range:"[0, 128]"`
	Pointer   int        `json:"pointer,omitempty" range:"[0, 127]"`
}

// power gives a part its first state.
func (b *Board) power(i int, plant Plant) {
	part, s, pins := &b.Parts[i], &b.Devices[i], b.pinsOf[i]
	switch s.Flaws = 1; part.Kind {
	case "encoder":
		if plant != nil {
			s.Value = b.countOf(i, plant)
		}
		for k, pin := range pins {
			b.setInput(pin, quadrature(int(s.Value))[k], true)
		}
	case "switch":
		b.setInput(pins[0], part.ActiveLow, true)
		return // contacts are known only after a tick
	case "rangefinder":
		b.setInput(pins[1], false, true)
	case "imu":
		s.resetRegisters()
	}
	b.sense(i, plant)
}

// pulse takes one that has just ended on a part's first pin.
func (b *Board) pulse(i int, microseconds float64) {
	const shortest, longest, holdsFor = 300, 3000, second / 10
	switch part, s := &b.Parts[i], &b.Devices[i]; part.Kind {
	case "servo":
		low, high := min(part.PulseUS[0], part.PulseUS[1]), max(part.PulseUS[0], part.PulseUS[1])
		if microseconds < 0.97*low || microseconds > 1.03*high {
			b.note("RUN008", part.Name, "it got a pulse of %.0f µs, and it takes %g to %g µs", microseconds, low, high)
		}
		if microseconds < min(shortest, low) || microseconds > max(longest, high) {
			return
		}
		if s.Until <= b.Now || math.Abs(microseconds-s.Value) > float64(part.DeadbandUS*s.Flaws) {
			s.Value = num.Clamp(microseconds, low, high)
		}
		s.Until = b.Now + holdsFor
	case "rangefinder":
		b.ping(i, microseconds)
	}
}

// ping answers a trigger as an HC-SR04 does: after its burst, with a pulse as long as sound takes there and back.
func (b *Board) ping(i int, trigger float64) {
	const leastTrigger, burst, noEcho, speedOfSound = 9.5, 460_000, 38_000_000, 343.0
	part, s := &b.Parts[i], &b.Devices[i]
	if trigger < leastTrigger {
		b.note("RUN008", part.Name, "it got a trigger of %.1f µs, and it needs 10 µs", trigger)
	}
	if trigger < leastTrigger || b.Now < s.Next {
		return
	}
	width := noEcho
	if s.Value >= 0 && s.Value <= part.Span[1] {
		width = int(2 * second / speedOfSound * max(s.Value+b.gaussian(part.Noise*s.Flaws), part.Span[0], 0))
	}
	s.Next = b.Now + burst + width
	b.schedule(b.Now+burst, b.pinsOf[i][1], true)
	b.schedule(s.Next, b.pinsOf[i][1], false)
}

func (b *Board) actuate(i int, plant Plant) {
	part, s, pins := &b.Parts[i], &b.Devices[i], b.pinsOf[i]
	if len(pins) == 0 {
		return
	}
	switch first := &b.Pins[pins[0]]; part.Kind {
	case "servo":
		if first.Mode == pwmMode && first.Duty > 0 && b.End > s.Next {
			jitter := b.gaussian(softwareJitterUS * s.Flaws * asNumber(b.Board.Pins[pins[0]].SoftwarePWM))
			b.pulse(i, float64(first.Duty/first.Hz*1e6)+jitter)
			s.Next = nextMultiple(b.End-1, first.Hz)
		}
		if share := (s.Value - part.PulseUS[0]) / (part.PulseUS[1] - part.PulseUS[0]); plant != nil {
			plant.Drive(i, part.Span[0]+float64(num.Clamp(share, 0, 1)*(part.Span[1]-part.Span[0])), s.Until > b.Start)
		}
	case "dcmotor":
		switch s.Value = first.Mean; len(pins) {
		case 2:
			s.Value *= 1 - float64(2*b.Pins[pins[1]].Mean)
		case 3:
			s.Value *= b.Pins[pins[1]].Mean - b.Pins[pins[2]].Mean
		}
		if plant != nil {
			plant.Drive(i, s.Value, true)
		}
	case "led":
		s.Value = first.Mean
	}
}

func (b *Board) sense(i int, plant Plant) {
	switch part, s := &b.Parts[i], &b.Devices[i]; {
	case part.Kind == "microphone":
		target, lag := s.Loudness*asNumber(b.Now <= s.Until), part.Release
		if target > s.Value {
			lag = part.Attack
		}
		tick := float64(b.End-b.Start) / second
		s.Value += float64((float64(target) - s.Value) * (tick / (tick + lag)))
	case part.Kind == "switch":
		b.press(i, b.Now <= s.Until || plant != nil && plant.Sense(i, "contact")[0] > part.ForceThreshold)
	case plant == nil:
	case part.Kind == "potentiometer":
		s.Value = num.Clamp((plant.Position(i)-part.Span[0])/(part.Span[1]-part.Span[0]), 0, 1)
	case part.Kind == "encoder":
		b.turn(i, b.countOf(i, plant))
	case part.Kind == "rangefinder":
		s.Value = min(plant.Sense(i, "range")[0], 1e15) // the most that a checkpoint opens with, and far out of range
	case part.Kind == "imu" && b.Now >= s.Next:
		reading := plant.Sense(i, "imu")
		for k := range s.Bias {
			s.Bias[k] += b.gaussian(part.GyroBiasWalk * s.Flaws / math.Sqrt(part.RateHz))
			s.Reading[k], s.Reading[3+k] = reading[k]+b.gaussian(part.Noise*s.Flaws), reading[3+k]+s.Bias[k]+b.gaussian(part.GyroNoise*s.Flaws)
		}
		s.Next = nextMultiple(b.Now, part.RateHz)
	}
}

// press opens or closes a switch, which first chatters. That ends any chatter from before.
func (b *Board) press(i int, isPressed bool) {
	const bounces = 2
	part, s := &b.Parts[i], &b.Devices[i]
	if isPressed == (s.Value == 1) {
		return
	}
	b.cancel(b.pinsOf[i][0], false)
	s.Value, s.Next = asNumber(isPressed), b.Now
	level := isPressed != part.ActiveLow
	b.schedule(s.Next, b.pinsOf[i][0], level)
	for k := 0; k < 2*bounces && part.BounceMS*s.Flaws > 0; k++ {
		s.Next += 1 + int(b.uniform()*part.BounceMS*s.Flaws*1e6/(2*bounces))
		b.schedule(s.Next, b.pinsOf[i][0], level == (k%2 == 1))
	}
}

func (b *Board) countOf(i int, plant Plant) float64 {
	return math.Floor(num.Clamp(plant.Position(i)/(2*math.Pi)*float64(b.Parts[i].CPR), -1e15, 1e15))
}

// quadrature returns A and B at a count. A leads as it rises.
func quadrature(count int) [2]bool { return [2]bool{(count+1)&2 != 0, count&2 != 0} }

// turn spreads the edges of the last tick over this one, since its motion is not yet known.
func (b *Board) turn(i int, count float64) {
	const mostEdges = 4096
	from, to := int(b.Devices[i].Value), int(count)
	n, step := max(to-from, from-to), max(min(to-from, 1), -1)
	if n > mostEdges {
		b.note("RUN009", b.Parts[i].Name, "it moved %d counts in a tick, of which only some %d were made", n, mostEdges)
		n = mostEdges + n%4
	}
	for k := range n {
		was, is := quadrature(from+k*step), quadrature(from+(k+1)*step)
		channel := int(asNumber(was[0] == is[0]))
		b.Edges = append(b.Edges, edge{At: b.Start + (b.End-b.Start)*k/n, Pin: b.pinsOf[i][channel], High: is[channel]})
	}
	b.Devices[i].Value = count
}
