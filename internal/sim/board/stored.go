package board

import (
	"encoding/base64"
	"encoding/json"
	"slices"

	"github.com/zeebo/xxh3"

	"worldsim/internal/format/input"
	"worldsim/internal/sim/avr"
)

// Stored is a board as a snapshot holds it.
type Stored struct {
	Setup *Setup `json:"setup" required:"true"`
	State state  `json:"state" required:"true"`
	Core  string `json:"core,omitempty"` // base64
}

// Store returns what shares memory with the board.
func (b *Board) Store() Stored {
	s := Stored{Setup: b.Setup, State: b.state}
	if b.core != nil {
		packed, _ := b.core.AppendBinary(nil) // it never fails
		s.Core = base64.StdEncoding.EncodeToString(packed)
	}
	return s
}

// Digests returns those of the setup and of the state.
func (b *Board) Digests() (setup, state uint64) {
	s := b.Store()
	s.Setup = nil
	text, _ := json.Marshal(s) // its numbers are finite
	return b.digest, xxh3.Hash(text)
}

// Open checks what tags cannot.
func Open(r *input.Reader, s *Stored) (b *Board, err error) {
	b = &Board{state: s.State}
	if err := r.Key("setup", func() error { b.Wiring, err = Wire(r, s.Setup); return err }); err != nil {
		return nil, err
	}
	if flaw := b.flaw(); flaw != "" {
		return nil, r.Failf("state", "does not fit its setup: %s", flaw)
	}
	if b.program == nil {
		return b, nil
	}
	b.core = &avr.Core{}
	packed, err := base64.StdEncoding.DecodeString(s.Core)
	if err == nil {
		err = b.core.UnmarshalBinary(packed)
	}
	if err != nil {
		return nil, r.Failf("core", "cannot be read: %v", err)
	}
	if b.Fault == "" && b.core.Cycle() < b.cycleAt(b.Start) {
		return nil, r.Failf("core", "is at cycle %d; it must have reached %d", b.core.Cycle(), b.cycleAt(b.Start))
	}
	return b, nil
}

func (b *Board) flaw() string {
	isIMU := func(i int) bool { return i < len(b.Parts) && b.Parts[i].Kind == "imu" }
	switch pins := len(b.Board.Pins); {
	case len(b.Pins) != pins || len(b.Devices) != len(b.Parts):
		return "it must have a row for each pin and each part"
	case b.End <= b.Start || b.End-b.Start > LongestTick || b.Now < b.Start:
		return "its start must be at most now, and before its end by at most 0.1 s"
	case b.OnPin >= pins || slices.ContainsFunc(b.Edges, func(e edge) bool { return e.Pin >= pins }):
		return "it names a pin that there is not"
	case slices.ContainsFunc(b.Pins, func(p pinState) bool { return p.Mode == pwmMode && p.Hz < 1e-3 }):
		return "a pin has PWM and no frequency"
	case slices.ContainsFunc(b.Pins, func(p pinState) bool {
		return p.Since < b.Start || p.Since > b.End || p.Area < 0 || p.Area > float64(p.Since-b.Start)
	}):
		return "a pin's since must be within the tick, and its area from 0 to the time from start to since"
	case b.Addressed > 0 && !isIMU(b.Addressed-1):
		return "it addresses a part that is not on a bus"
	}
	for i := range b.Devices {
		if isIMU(i) && len(b.Devices[i].Registers) != registerCount {
			return "an IMU must have 128 registers"
		}
	}
	return ""
}
