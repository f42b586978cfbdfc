package world

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"maps"
	"slices"

	"worldsim/internal/num"
)

// parcel is a checkpoint, and what a checkpoint leaves out.
type parcel struct {
	Numerics int
	Sections []parcelSection
	Pacing   Pacing

	// What a Clone does not have either.
	Salt        uint64
	FrozeOut    bool
	RestingLaws []uint64
}

type parcelSection struct {
	Name string
	Data []byte
}

// Pack returns the world as bytes for another process of the same release. They are not for storing,
// and leave out the laws that are written in Go.
func (w *World) Pack() ([]byte, error) {
	if err := w.haltError(); err != nil {
		return nil, err
	}
	p := parcel{Numerics: Numerics, Pacing: w.Pacing, FrozeOut: w.frozeOut}
	if w.court != nil {
		p.Salt = w.court.salt
		p.RestingLaws = slices.DeleteFunc(slices.Sorted(maps.Keys(w.court.resting)), func(id uint64) bool { return !w.court.resting[id] })
	}
	for _, section := range w.Checkpoint() {
		data, err := section.Encode()
		if err != nil {
			return nil, fmt.Errorf("packing the world's %s: %w", section.Name, err)
		}
		p.Sections = append(p.Sections, parcelSection{section.Name, data})
	}
	var packed bytes.Buffer
	err := gob.NewEncoder(&packed).Encode(p)
	return packed.Bytes(), err
}

// Unpack returns what Clone would have, of the world that was packed.
func Unpack(data []byte, pool *num.Pool) (*World, error) {
	w, err := Resume(data, pool)
	if err == nil {
		w.eventErrors, w.frozeOut, w.court = nil, false, nil
	}
	return w, err
}

// Resume is Unpack for a world that has moved, and not been copied: its laws keep their salt, and
// it does not warn again of what it has warned of.
func Resume(data []byte, pool *num.Pool) (*World, error) {
	var p parcel
	if err := gob.NewDecoder(bytes.NewReader(data)).Decode(&p); err != nil {
		return nil, fmt.Errorf("the %d bytes are not a packed world: %w", len(data), err)
	}
	if p.Numerics != Numerics {
		return nil, fmt.Errorf("the packed world has numerics %d; it must have this release's, %d", p.Numerics, Numerics)
	}
	sections := map[string][][]byte{}
	for _, section := range p.Sections {
		sections[section.Name] = append(sections[section.Name], section.Data)
	}
	w, err := OpenCheckpoint(sections, pool)
	if err != nil {
		return nil, fmt.Errorf("the packed world cannot be opened: %w", err)
	}
	w.Pacing, w.frozeOut, w.notices = p.Pacing, p.FrozeOut, nil
	if p.Salt != 0 || len(p.RestingLaws) > 0 {
		w.convene(0).salt = p.Salt
	}
	for _, id := range p.RestingLaws {
		w.court.resting[id] = true
	}
	return w, nil
}
