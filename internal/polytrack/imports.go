package polytrack

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"

	"worldsim/internal/polytrack/wasm"
)

const (
	i32, f64  = api.ValueTypeI32, api.ValueTypeF64
	pageBytes = 1 << 16
)

// hostFunction is one that the module imports. Its name is a minifier's. A panic in it fails the module's call.
type hostFunction struct {
	name            string
	params, results []api.ValueType
	run             func(memory api.Memory, stack []uint64)
}

func textAt(memory api.Memory, at uint32) string {
	const longest = 200
	view, _ := memory.Read(at, min(longest, memory.Size()-at))
	text, _, _ := bytes.Cut(view, []byte{0})
	return string(text)
}

// moduleFault is the module's own account of a failure.
type moduleFault string

func (f moduleFault) Error() string { return string(f) }

func hostFunctions() []hostFunction {
	ints := func(n int) []api.ValueType { return slices.Repeat([]api.ValueType{i32}, n) }
	return []hostFunction{
		{"a", ints(3), nil, func(memory api.Memory, stack []uint64) {
			message, _ := memory.ReadUint32Le(uint32(stack[0]) + 4)
			panic(moduleFault("it threw " + textAt(memory, message)))
		}},
		{"b", ints(1), nil, func(_ api.Memory, stack []uint64) { panic(moduleFault(fmt.Sprint("it exited with ", int32(stack[0])))) }},
		{"c", nil, nil, func(api.Memory, []uint64) {}},                                                 // clears a keep-alive
		{"d", []api.ValueType{i32, f64}, ints(1), func(_ api.Memory, stack []uint64) { stack[0] = 0 }}, // sets a timer
		{"e", nil, nil, func(api.Memory, []uint64) { panic(moduleFault("it aborted")) }},
		{"f", ints(1), ints(1), func(memory api.Memory, stack []uint64) {
			wanted := int(uint32(stack[0]))
			if stack[0] = 0; growTo(memory, wanted) {
				stack[0] = 1
			}
		}},
		{"g", ints(4), ints(1), func(memory api.Memory, stack []uint64) { // a write, which goes nowhere
			total := uint32(0)
			for i := range uint32(stack[2]) {
				length, _ := memory.ReadUint32Le(uint32(stack[1]) + 8*i + 4)
				total += length
			}
			memory.WriteUint32Le(uint32(stack[3]), total)
			stack[0] = 0
		}},
		{"i", ints(4), nil, func(memory api.Memory, stack []uint64) {
			panic(moduleFault("it failed the assertion " + textAt(memory, uint32(stack[0]))))
		}},
	}
}

func growTo(memory api.Memory, size int) bool {
	_, ok := memory.Grow(uint32(max(size-int(memory.Size())+pageBytes-1, 0) / pageBytes))
	return ok
}

// provideImports makes the module "a". The game reads its clock, h, 42 times a frame, and a call out of wasm is slow.
// So "a" is itself wasm, which defines a clock that stays at 0 and passes on the host's other functions.
func provideImports(ctx context.Context, runtime wazero.Runtime) error {
	const function, constF64, end = 0, 0x44, 0x0b
	host := runtime.NewHostModuleBuilder("host")
	var types, imports, exports [][]byte
	for i, f := range hostFunctions() {
		run := api.GoModuleFunc(func(_ context.Context, caller api.Module, stack []uint64) { f.run(caller.Memory(), stack) })
		host.NewFunctionBuilder().WithGoModuleFunction(run, f.params, f.results).Export(f.name)
		types, exports = append(types, wasm.Signature(f.params, f.results)), append(exports, append(wasm.Sized([]byte(f.name)), function, byte(i)))
		imports = append(imports, append(wasm.Sized([]byte("host")), exports[i]...))
	}
	if _, err := host.Instantiate(ctx); err != nil {
		return err
	}
	clock := byte(len(types))
	_, err := runtime.InstantiateWithConfig(ctx, wasm.Module(map[byte][][]byte{
		wasm.Types: append(types, wasm.Signature(nil, []api.ValueType{f64})), wasm.Imports: imports, wasm.Functions: {{clock}},
		wasm.Exports: append(exports, append(wasm.Sized([]byte("h")), function, clock)), wasm.Code: {wasm.Sized([]byte{0, constF64, 0, 0, 0, 0, 0, 0, 0, 0, end})},
	}), wazero.NewModuleConfig().WithName("a"))
	return err
}
