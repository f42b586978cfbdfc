package task

import (
	"bytes"
	"encoding/gob"
	"fmt"

	"worldsim/internal/world"
)

// parcel is all that a batch has come to since it was made.
type parcel struct {
	First int
	Mode  Autoreset
	Results
	Slots    []slotParcel
	Warnings [][]string // that have not been taken, by chunk
}

type slotParcel struct {
	World                        []byte // none if it is still the template, or has halted
	Memory                       []float64
	Seed, Episode, Stream, Steps uint64
	Begun, Over                  bool
}

// Pack returns the slots and the Results as bytes, for another process of the same release.
func (b *Batch) Pack() (_ []byte, err error) {
	p := parcel{First: b.first, Mode: b.mode, Results: b.Results, Slots: make([]slotParcel, len(b.slots))}
	for i, s := range b.slots {
		p.Slots[i] = slotParcel{nil, s.memory, s.seed, s.episode, s.stream, s.steps, s.begun, s.over}
		if s.episode == 0 {
			continue
		}
		// The world of a failed episode is only ever looked at, so it need not arrive.
		if p.Slots[i].World, err = s.world.Pack(); err != nil && s.begun {
			return nil, fmt.Errorf("slot %d: %w", b.first+i, err)
		}
	}
	for _, c := range b.chunks {
		p.Warnings = append(p.Warnings, c.warnings.List())
	}
	var packed bytes.Buffer
	err = gob.NewEncoder(&packed).Encode(p)
	return packed.Bytes(), err
}

// Unpack makes a new batch go on as the one that was packed would have. It must have the same task,
// first slot, count and mode. If it fails, nothing changes.
func (b *Batch) Unpack(data []byte) (err error) {
	var p parcel
	if err := gob.NewDecoder(bytes.NewReader(data)).Decode(&p); err != nil {
		return fmt.Errorf("the %d bytes are not a packed batch: %w", len(data), err)
	}
	if err := b.checkFit(&p); err != nil {
		return err
	}
	worlds := make([]*world.World, len(p.Slots))
	for i, s := range p.Slots {
		if worlds[i], err = world.Resume(s.World, b.run.Pool); err != nil && s.Begun {
			return fmt.Errorf("slot %d: %w", b.first+i, err)
		} else if err != nil {
			worlds[i] = b.slots[i].world
		}
	}
	b.Results = p.Results
	for i, from := range p.Slots {
		s := b.slots[i]
		s.world, s.memory, s.begun, s.over = worlds[i], from.Memory, from.Begun, from.Over
		s.seed, s.episode, s.stream, s.steps = from.Seed, from.Episode, from.Stream, from.Steps
	}
	for i, warnings := range p.Warnings {
		b.chunks[i].warnings.Add(warnings...)
	}
	return nil
}

func (b *Batch) checkFit(p *parcel) error {
	count := len(b.slots)
	if p.First != b.first || len(p.Slots) != count || p.Mode != b.mode {
		return fmt.Errorf("the packed batch has %d slots from %d, with autoreset %q; it must have %d from %d, with %q", len(p.Slots), p.First, p.Mode, count, b.first, b.mode)
	}
	fits := len(p.Observations) == len(b.Observations) && len(p.Final) == len(b.Final) && len(p.Warnings) == len(b.chunks) &&
		len(p.Rewards) == count && len(p.Terminated) == count && len(p.Truncated) == count
	for _, s := range p.Slots {
		fits = fits && len(s.Memory) == b.memorySize
	}
	if !fits {
		return fmt.Errorf("the packed batch is of another task; each slot must have %d numbers of observation and %d of variables", b.size, b.memorySize)
	}
	return nil
}
