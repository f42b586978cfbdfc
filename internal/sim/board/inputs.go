package board

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"worldsim/internal/format/input"
)

// Input is something that a person does to a board.
type Input struct {
	Kind     string   `json:"kind" required:"true" enum:"pin analog text say tune call" doc:"Set a pin's level or volts, type on the UART, speak, turn a tunable, or press a button that only a client acts on"`
	Target   string   `json:"target,omitempty" range:"[0, 256]" doc:"A pin's number, a switch, a microphone, a tunable or a button"`
	Value    *float64 `json:"value,omitempty" limit:"1e15" doc:"The level, the volts, the loudness from 0 to 1, or the tunable's value. Without one, a pin is let go"`
	Text     string   `json:"text,omitempty" range:"[0, 4096]" doc:"What is typed, or the word"`
	Duration float64  `json:"duration,omitempty" range:"[0, 1e6]" doc:"s that a sound lasts, 0.4 if absent, or that a pin is held"`
}

// Tunable is a number that may be changed during a run.
type Tunable struct {
	Name  string  `json:"name"`
	Value float64 `json:"value"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
}

const mostFlaws, mostTunables, mostInbox = 10, 64, 65536

// AllTunables returns the firmware's, and then how flawed each part is.
func (b *Board) AllTunables() []Tunable {
	all := append([]Tunable{}, b.Tunables...)
	for i := range b.Parts {
		if p := &b.Parts[i]; p.Noise+p.GyroNoise+p.GyroBiasWalk+p.DeadbandUS+p.BounceMS > 0 {
			all = append(all, Tunable{p.Name + ".flaws", b.Devices[i].Flaws, 0, mostFlaws})
		}
	}
	return all
}

// readTunable declares one the first time. The data is its first value, its least and its most, and then its name.
func (b *Board) readTunable(data []byte) error {
	const numbers, mostName = 24, 200
	if len(data) <= numbers || len(data) > numbers+mostName || !utf8.Valid(data[numbers:]) {
		return fmt.Errorf("a tunable needs a name of 1 to %d bytes of UTF-8", mostName)
	}
	number := func(i int) float64 { return math.Float64frombits(binary.LittleEndian.Uint64(data[8*i:])) }
	t := Tunable{string(data[numbers:]), number(0), number(1), number(2)}
	i := slices.IndexFunc(b.Tunables, func(known Tunable) bool { return known.Name == t.Name })
	if i < 0 {
		if isOrdered := -1e15 <= t.Low && t.Low <= t.Value && t.Value <= t.High && t.High <= 1e15; !isOrdered {
			return fmt.Errorf("the tunable %q is %g; it must be from its low, %g, to its high, %g, which must be within ±1e15", t.Name, t.Value, t.Low, t.High)
		}
		if i = len(b.Tunables); i == mostTunables {
			return fmt.Errorf("the tunable %q would pass the limit of %d", t.Name, mostTunables)
		}
		b.Tunables = append(b.Tunables, t)
	}
	b.Outcome.Value = int(math.Float64bits(b.Tunables[i].Value))
	return nil
}

// Take acts on an input now, or fails and changes nothing.
func (b *Board) Take(in *Input) (err error) {
	value := *cmp.Or(in.Value, new(1.0))
	switch in.Kind {
	case "pin", "analog":
		err = b.touch(in, value)
	case "text":
		err = b.typeText(in.Text)
	case "say":
		err = b.say(in, value)
	case "tune":
		err = b.tune(in.Target, value)
	}
	if err == nil {
		b.Journal.write(entry{Kind: "input", Time: seconds(b.Start), Input: in})
		b.settle()
	}
	return err
}

func (b *Board) touch(in *Input, value float64) error {
	if i := b.partNamed(in.Target); i >= 0 && b.Parts[i].Kind == "switch" && in.Kind == "pin" {
		if b.Devices[i].Until = 0; in.Value != nil && value != 0 {
			b.Devices[i].Until = b.Now + cmp.Or(int(in.Duration*second), longestWait)
		}
		return nil
	}
	number, err := strconv.Atoi(in.Target)
	if err != nil {
		return fmt.Errorf("target is %q; it must be a pin's number, or the name of a switch", input.Shorten(in.Target))
	}
	pin, err := b.pin(number, "")
	switch {
	case err != nil:
		return err
	case in.Kind == "analog" && math.Abs(value) > 1000:
		return fmt.Errorf("value is %g; it must be from -1000 to 1000 V", value)
	}
	switch b.cancel(pin, true); in.Kind {
	case "analog":
		b.setInput(pin, value > b.Board.LogicVolts/2, true)
		b.Pins[pin].IsHeld, b.Pins[pin].Volts = true, value
	default:
		if b.insert(edge{b.Now, pin, value != 0, in.Value == nil}); in.Duration > 0 {
			b.insert(edge{At: b.Now + int(in.Duration*second), Pin: pin, LetsGo: true})
		}
	}
	return nil
}

func (b *Board) typeText(text string) error {
	if len(b.Inbox)+len(text) > mostInbox {
		return fmt.Errorf("the firmware has left %d bytes unread, and %d more would pass the limit of %d", len(b.Inbox), len(text), mostInbox)
	}
	if len(b.Inbox) == 0 {
		b.Typed = b.Now
	}
	for _, x := range []byte(text) {
		b.Inbox = append(b.Inbox, int(x))
	}
	return nil
}

// say is heard by the microphone that it names, or else by all.
func (b *Board) say(in *Input, loudness float64) error {
	if loudness < 0 || loudness > 1 {
		return fmt.Errorf("value is %g; a loudness must be from 0 to 1", loudness)
	}
	names, isHeard := []string{}, false
	for i := range b.Parts {
		if part, s := &b.Parts[i], &b.Devices[i]; part.Kind == "microphone" {
			if names = append(names, part.Name); in.Target == "" || in.Target == part.Name {
				s.Loudness, s.Until, s.Word, s.Next, isHeard = loudness, b.Now+int(cmp.Or(in.Duration, 0.4)*second), in.Text, b.Now+int(part.WordHold*second), true
			}
		}
	}
	if !isHeard {
		return fmt.Errorf("target is %q; the microphones are %q", input.Shorten(in.Target), names)
	}
	return nil
}

func (b *Board) tune(name string, value float64) error {
	var names []string
	for i, t := range b.AllTunables() {
		switch names = append(names, t.Name); {
		case t.Name != name:
			continue
		case value < t.Low || value > t.High:
			return fmt.Errorf("value is %g; %q goes from %g to %g", value, name, t.Low, t.High)
		case i < len(b.Tunables):
			b.Tunables[i].Value = value
		default:
			b.Devices[b.partNamed(strings.TrimSuffix(name, ".flaws"))].Flaws = value
		}
		return nil
	}
	return fmt.Errorf("target is %q; the tunables are %q", input.Shorten(name), names)
}
