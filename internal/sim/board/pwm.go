package board

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// timedPulses, in place of a number of bits, asks for pulses that an interrupt times, as Arduino's Servo library does.
const timedPulses = 255

// softwareJitterUS is the standard deviation of a pulse that a Linux thread times. It is an estimate.
const softwareJitterUS = 20

func sameNumber(a, b *int) bool { return a != nil && b != nil && *a == *b }

// bitsAt returns the resolution that a timer has at a frequency.
func (s *Spec) bitsAt(hz float64) (bits int) {
	for bits < s.PWMBits && hz*float64(int(2)<<bits) <= s.PWMClockHz {
		bits++
	}
	return bits
}

// startPWM returns the bits that it grants.
func (b *Board) startPWM(number, millihertz, wanted int) (int, error) {
	const usualHz, softwareBits, mostHz = 1000, 16, 1e9
	function := "pwm"
	if wanted == timedPulses {
		function = "digital_out"
	}
	pin, err := b.pin(number, function)
	if err != nil {
		return 0, err
	}
	spec := &b.Board.Pins[pin]
	hz, isTimerless := cmp.Or(float64(millihertz)/1000, spec.Hz, usualHz), wanted == timedPulses || spec.SoftwarePWM
	bits := b.Board.bitsAt(hz)
	if isTimerless {
		bits = softwareBits
	}
	if hz < 0 || hz > mostHz || bits == 0 || wanted < 0 {
		return 0, fmt.Errorf("PWM of %d bits at %g Hz cannot be made; the frequency must be above 0 and at most %g Hz", wanted, hz, min(b.Board.PWMClockHz/2, mostHz))
	}
	if !isTimerless {
		if err := b.claimTimer(pin, hz); err != nil {
			return 0, err
		}
	}
	if wanted != timedPulses && wanted > bits {
		b.note("RUN003", "pin "+b.labels[pin], "its PWM has %d bits at %g Hz, and not the %d that were asked for", bits, hz, wanted)
	}
	if spec.SoftwarePWM {
		b.note("RUN004", "pin "+b.labels[pin], "its PWM is timed by software, so pulses jitter by some %d µs", softwareJitterUS)
	}
	bits = min(bits, cmp.Or(wanted, bits))
	b.change(pin, func(p *pinState) {
		p.Duty, p.Mode, p.Hz, p.Bits, p.IsTimerless = p.output(), pwmMode, hz, bits, isTimerless
	})
	return bits, nil
}

// claimTimer refuses a pin for which the hardware has run out, and retunes the pins that share its timer.
func (b *Board) claimTimer(pin int, hz float64) error {
	spec, rates := &b.Board.Pins[pin], []float64{hz}
	var others []int
	for i := range b.Pins {
		if p := &b.Pins[i]; i != pin && p.Mode == pwmMode && !p.IsTimerless {
			if others = append(others, i); !slices.Contains(rates, p.Hz) {
				rates = append(rates, p.Hz)
			}
			if other := &b.Board.Pins[i]; sameNumber(spec.Channel, other.Channel) && (spec.Timer == nil || sameNumber(spec.Timer, other.Timer)) {
				return fmt.Errorf("pins %d and %d have one PWM channel between them; use a pin of another", other.Number, spec.Number)
			}
		}
	}
	if len(others) >= b.Board.PWMChannels {
		return fmt.Errorf("%s has %d PWM channels, and all are in use", b.Board.Name, b.Board.PWMChannels)
	}
	if spec.Timer == nil && len(rates) > b.Board.PWMTimers {
		return fmt.Errorf("%s can make %d PWM frequencies at once, and %g Hz would be one more; use one of %v", b.Board.Name, b.Board.PWMTimers, hz, rates[1:])
	}
	for _, i := range others {
		if p := &b.Pins[i]; sameNumber(spec.Timer, b.Board.Pins[i].Timer) && p.Hz != hz {
			b.note("RUN002", "pin "+b.labels[i], "it shares a timer with pin %d, which changed its PWM from %g Hz to %g Hz", spec.Number, p.Hz, hz)
			p.Hz, p.Bits = hz, min(p.Bits, b.Board.bitsAt(hz))
		}
	}
	return nil
}

// setDuty takes a share of a period, which is a whole of some units, or else of nanoseconds.
func (b *Board) setDuty(number, share, whole int) error {
	pin, err := b.pin(number, "")
	if err != nil {
		return err
	}
	p := &b.Pins[pin]
	if p.Mode != pwmMode {
		return fmt.Errorf("pin %d was given a duty before its PWM was set up", number)
	}
	period, steps := cmp.Or(float64(whole), second/p.Hz), float64(int(1)<<p.Bits)
	if share < 0 || float64(share) > period {
		return fmt.Errorf("pin %d was given a duty of %d; it must be from 0 to %.0f", number, share, period)
	}
	b.change(pin, func(p *pinState) { p.Duty = math.Round(float64(share)/period*steps) / steps })
	return nil
}
