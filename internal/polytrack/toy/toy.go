// Package toy stands in for the game in tests.
package toy

import (
	"slices"

	"worldsim/internal/polytrack/wasm"
)

// Module has the game's imports and exports. A car's speed counts its steps of Up, it finishes at 1,000 of them, and Reset aborts.
func Module() []byte {
	const get, number, load, store, store8, add, shift, equal, call, when, end, f32, i32, f64 = 0x20, 0x41, 0x28, 0x36, 0x3a, 0x6a, 0x74, 0x46, 0x10, 0x04, 0x0b, 0x7d, 0x7f, 0x7c
	const grow, abort, clock, toFloat, drop, void = 0, 1, 2, 0xb2, 0x1a, 0x40
	join := slices.Concat[[]byte]
	ints, floats := func(n int) []byte { return slices.Repeat([]byte{i32}, n) }, func(n int) []byte { return slices.Repeat([]byte{f32}, n) }
	// A car's frame, distance and finish are at 16 times its id, and the end of the heap is at 0.
	car, heap, page := []byte{get, 0, number, 4, shift}, []byte{number, 0, load, 2, 0}, []byte{number, 0x80, 0x80, 4}
	field := func(offset byte) []byte { return join(car, []byte{load, 2, offset}) }
	set := func(offset byte, value ...[]byte) []byte { return join(car, join(value...), []byte{store, 2, offset}) }
	put := func(how, offset byte, value ...[]byte) []byte {
		return join([]byte{get, 6}, join(value...), []byte{how, 0, offset})
	}
	types := [][]byte{wasm.Signature(ints(1), ints(1)), wasm.Signature(nil, nil), wasm.Signature(nil, []byte{f64})}
	sections := map[byte][][]byte{wasm.Memories: {{0, 1}}, wasm.Exports: {{1, 'j', 2, 0}}, wasm.Imports: {{1, 'a', 1, 'f', 0, 0}, {1, 'a', 1, 'e', 0, 1}, {1, 'a', 1, 'h', 0, 2}}}
	define := func(name byte, params, results []byte, code ...[]byte) {
		sections[wasm.Exports] = append(sections[wasm.Exports], []byte{1, name, 0, byte(len(types))})
		sections[wasm.Functions], types = append(sections[wasm.Functions], []byte{byte(len(types))}), append(types, wasm.Signature(params, results))
		sections[wasm.Code] = append(sections[wasm.Code], wasm.Sized(join([]byte{0}, join(code...), []byte{end})))
	}
	define('k', nil, nil, []byte{number, 0}, page, []byte{store, 2, 0})
	define('l', ints(1), ints(1), heap, []byte{number, 0}, heap, []byte{get, 0, add, store, 2, 0}, heap, []byte{call, grow, drop})
	define('m', ints(1), nil)
	define('n', join(floats(1), ints(2)), nil)
	define('o', join(ints(4), floats(6), ints(1), floats(3)), nil)
	define('p', join(ints(3), floats(3), ints(2), floats(7)), nil)
	define('q', ints(1), nil)
	define('r', ints(7), nil, []byte{get, 5, when, void, call, abort, end, call, clock, drop},
		set(0, field(0), []byte{number, 1, add}), set(4, field(4), []byte{get, 1, add}),
		put(store, 4, field(0)), put(store, 7, field(4), []byte{toFloat, 0xbc}), put(store, 11, []byte{number, 0}),
		field(4), []byte{number, 0xe8, 7, equal, when, void}, put(store8, 11, []byte{number, 2}), put(store, 12, field(0)), []byte{end})
	define('u', ints(1), nil)
	define('w', nil, ints(1), []byte{number, 0})
	sections[wasm.Types] = types
	return wasm.Module(sections)
}

// Message is what the game would post of its assets.
const Message = `{"messageType": 0, "carMassOffset": 0.6, "carCollisionShapeVertices": {"2": 3, "0": 1, "1": -0},
	"trackParts": [{"id": 5, "vertices": [1, 2, 3, 4, 5, 6, 7, 8, 9], "detector": null, "startOffset": [0, 1, 2]},
		{"id": 6, "vertices": {}, "detector": {"type": 1, "center": [1, 2, 3], "size": [4, 5, 6]}, "startOffset": null}]}`
