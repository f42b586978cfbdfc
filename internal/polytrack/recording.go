package polytrack

import (
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
)

// Inputs is the keys that are held for a frame.
type Inputs uint8

// The keys.
const (
	Up Inputs = 1 << iota
	Right
	Down
	Left
	Reset
)

const keys = 5

// MaxFrames is where the game stops a race.
const MaxFrames = 5_999_999

// Recording is the inputs of each step. The last stay held for ever.
type Recording []Inputs

// At returns the inputs of a step.
func (r Recording) At(step int) Inputs {
	if len(r) == 0 {
		return 0
	}
	return r[min(step, len(r)-1)]
}

// ParseRecording reads the game's string.
func ParseRecording(text string) (Recording, error) {
	r, err := parseRecording(strings.TrimRight(pasted(text), "="))
	if err != nil {
		return nil, fmt.Errorf("the recording cannot be read: %w", err)
	}
	return r, nil
}

func parseRecording(text string) (r Recording, err error) {
	if text == "" || strings.HasPrefix(text, "PolyTrack") {
		return nil, errors.New("it is empty, or it is a track")
	}
	data, err := base64.RawURLEncoding.DecodeString(text)
	if err != nil {
		return nil, fmt.Errorf("it is cut off, or is not URL-safe base64 (%w)", err)
	}
	if data, err = inflate(data); err != nil {
		return nil, err
	}
	c := cursor{rest: data}
	for key := range keys {
		for frame, left := 0, c.uint(3); left > 0 && !c.isShort; left-- {
			if frame += c.uint(3); frame > MaxFrames {
				return nil, fmt.Errorf("a key changes at frame %d; the last is %d", frame, MaxFrames)
			}
			r = append(r, make(Recording, max(frame+1-len(r), 0))...)
			r[frame] ^= 1 << key
		}
	}
	if c.isShort || len(c.rest) > 0 {
		return nil, errors.New("it does not hold five lists of frames and no more")
	}
	for i := 1; i < len(r); i++ {
		r[i] ^= r[i-1]
	}
	return r, nil
}

// String returns what the game reads.
func (r Recording) String() string {
	var data []byte
	for key := range keys {
		var gaps []byte
		last, held := 0, Inputs(0)
		for frame, inputs := range r {
			if now := inputs >> key & 1; now != held {
				gaps, last, held = appendUint(gaps, frame-last, 3), frame, now
			}
		}
		data = append(appendUint(data, len(gaps)/3, 3), gaps...)
	}
	return base64.RawURLEncoding.EncodeToString(deflate(data))
}
