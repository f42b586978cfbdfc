package fuzz

import (
	"bytes"
	"encoding/binary"
	"errors"
	"maps"
	"slices"
	"testing"

	"worldsim/internal/format/input"
	"worldsim/internal/world"
)

func edited(t *testing.T, text, edits []byte) []byte {
	for _, e := range editsOf(edits) {
		var did string
		text, did = e.editAny(text)
		t.Log(did)
	}
	return text
}

// FuzzEvents reads a config and events.
func FuzzEvents(f *testing.F) {
	for _, text := range sceneTexts(f, "*") {
		f.Add(text, noEdit)
	}
	f.Fuzz(func(t *testing.T, text, edits []byte) {
		w, err := start(edited(t, text, edits))
		if refusePanics(t, err); err != nil {
			return
		}
		if checkSound(t, w); !w.Halted() { // a halted world is stored as the commands that halt it
			checkSound(t, w)
		}
		checkDocument(t, w)
	})
}

func FuzzDocument(f *testing.F) {
	for _, w := range sampleWorlds(f, "*") {
		f.Add(encode(f, w.Document()), noEdit)
	}
	f.Fuzz(func(t *testing.T, document, edits []byte) {
		w, err := load(edited(t, document, edits))
		if refusePanics(t, err); err == nil {
			checkDocument(t, w)
			checkSound(t, w)
		}
	})
}

// editSections chooses a section by its length, within bounds, since a long one has more values.
func editSections(t *testing.T, sections map[string][][]byte, edits []edit) {
	var names []string
	for _, name := range slices.Sorted(maps.Keys(sections)) {
		if name != "log" {
			names = append(names, slices.Repeat([]string{name}, min(1+len(sections[name][0])/64, 32))...)
		}
	}
	for _, e := range edits {
		name := names[(e.place+e.choice)%len(names)]
		data, did := e.editAny(bytes.Join(sections[name], nil))
		sections[name] = [][]byte{data}
		t.Log(name, did)
	}
}

// FuzzCheckpoint edits the sections of a sample, and puts data, if there is any, in the place of one.
func FuzzCheckpoint(f *testing.F) {
	var samples []map[string][][]byte
	for i, w := range sampleWorlds(f, "*") {
		samples = append(samples, sectionsOf(f, w))
		f.Add(uint8(i), noEdit, "log", []byte{})
	}
	f.Fuzz(func(t *testing.T, sample uint8, edits []byte, name string, data []byte) {
		sections := maps.Clone(samples[int(sample)%len(samples)])
		if editSections(t, sections, editsOf(edits)); len(data) > 0 {
			sections[name] = [][]byte{data}
		}
		w, err := world.OpenCheckpoint(sections, nil)
		if refusePanics(t, err); err == nil {
			checkSound(t, w)
		}
	})
}

func boardCall(op, unit byte, a, b uint64, data ...byte) []byte {
	order := binary.LittleEndian
	return append(order.AppendUint64(order.AppendUint64(order.AppendUint16([]byte{op, unit}, uint16(len(data))), a), b), data...)
}

// FuzzBoardCalls also wants a call that fails to change nothing, and the others to replay from the log.
func FuzzBoardCalls(f *testing.F) {
	const lastOp, pwmSetup, i2cSetup, uartSetup, mostTicks = 21, 6, 10, 12, 8
	sample := sampleWorlds(f, "board")[0]
	setups := slices.Concat(boardCall(pwmSetup, 0, 1000, 8), boardCall(i2cSetup, 0, 400000, 0), boardCall(uartSetup, 0, 115200, 0))
	for op := range byte(lastOp) {
		f.Add(slices.Concat(setups, boardCall(op+1, 0, 1, 2, 0x3b)))
	}
	f.Add(slices.Concat(setups, boardCall(i2cSetup+1, 0, 104, 6, 0x3b)))
	f.Add(boardCall(lastOp, 0, 0, 0, []byte(`{"name": "gain", "value": 1, "low": 0, "high": 2}`)...))
	f.Fuzz(func(t *testing.T, calls []byte) {
		w, replayed := sample.Clone(), sample.Clone()
		w.TakeInputs() // which starts the record
		for range mostTicks {
			done, err := w.CallBoard(calls)
			if calls = calls[done:]; err != nil || len(calls) == 0 {
				break
			}
			must(t, w.Tick())
		}
		for _, in := range w.TakeInputs() {
			for replayed.Now() < in.Tick {
				must(t, replayed.Tick())
			}
			must(t, replayed.Repeat(in))
		}
		for replayed.Now() < w.Now() {
			must(t, replayed.Tick())
		}
		if replayed.Hash() != w.Hash() {
			t.Fatalf("the log gives another board: %s", encode(t, world.Differ(w, replayed)))
		}
		checkSound(t, w)
	})
}

// FuzzOutputs is the body of a processor's commit.
func FuzzOutputs(f *testing.F) {
	sample := sampleWorlds(f, "entities")[0]
	f.Add([]byte(`[{"priority": 1, "after": 0, "archetype": ["A"], "rows": 2, "despawn": [2],
		"columns": {"a__x": {"attached": 16}, "a__label": {"attached": 9}, "a__on": {"each": [true, false]}, "a__path": [1.5]}}]`),
		noEdit, append(make([]byte, 16), "\x01\x00\x00\x00a\x00\x00\x00\x00"...))
	f.Fuzz(func(t *testing.T, text, edits, attached []byte) {
		var given []world.GivenOutput
		var outputs []world.Output
		w, err := sample.Clone(), decode(edited(t, text, edits), &given)
		if err == nil {
			outputs, err = world.ReadOutputs(&input.Reader{}, w.Components(), given, attached)
		}
		if err == nil {
			err = errors.Join(w.Supply(w.Hash(), outputs), w.Tick())
		}
		if refusePanics(t, err); err == nil {
			checkDocument(t, w)
			checkSound(t, w)
		}
		t.Log(err)
	})
}
