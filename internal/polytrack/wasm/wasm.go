// Package wasm writes the few parts of WebAssembly's binary format that a tiny module needs.
package wasm

import (
	"encoding/binary"
	"slices"
)

// The ids of sections.
const (
	Types     = 1
	Imports   = 2
	Functions = 3
	Memories  = 5
	Exports   = 7
	Code      = 10
)

// Sized puts its length before some data.
func Sized(data []byte) []byte { return append(binary.AppendUvarint(nil, uint64(len(data))), data...) }

// Signature returns an item of Types.
func Signature(params, results []byte) []byte {
	return slices.Concat([]byte{0x60}, Sized(params), Sized(results))
}

// Module joins the items of each section.
func Module(sections map[byte][][]byte) []byte {
	module := []byte("\x00asm\x01\x00\x00\x00")
	for id := byte(Types); id <= Code; id++ {
		if items := sections[id]; items != nil {
			module = append(append(module, id), Sized(append(binary.AppendUvarint(nil, uint64(len(items))), slices.Concat(items...)...))...)
		}
	}
	return module
}
