package polytrack

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
)

// knownBuild is the SHA-256 of the module of versions 0.6.0 to 0.6.3. Another may give its exports other names.
const knownBuild = "d4ef02676973d41afc34b23b5248f6950b35dc4cc7e3047e3a9c6bd88e4c180e"

// Engine is the module, compiled once. Any goroutine may use it.
type Engine struct {
	runtime  wazero.Runtime
	compiled wazero.CompiledModule
	blank    *Snapshot // of a worker that has the assets and no car
}

// NewEngine takes the contents of polytrack_physics.wasm and of an assets file.
func NewEngine(module, assetsFile []byte) (*Engine, error) {
	if build := fmt.Sprintf("%x", sha256.Sum256(module)); build != knownBuild {
		return nil, fmt.Errorf("the module is a different build, with the SHA-256 %s; it must be polytrack_physics.wasm of PolyTrack 0.6.0 to 0.6.3, %s", build, knownBuild)
	}
	return NewEngineOfAnyBuild(module, assetsFile)
}

// NewEngineOfAnyBuild trusts a module to have the known build's imports and exports.
func NewEngineOfAnyBuild(module, assetsFile []byte) (*Engine, error) {
	const mostPages = 16384 // 1 GiB for a worker
	shapes, err := parseAssets(assetsFile)
	if err != nil {
		return nil, err
	}
	ctx := context.Background()
	e := &Engine{runtime: wazero.NewRuntimeWithConfig(ctx, wazero.NewRuntimeConfig().WithMemoryLimitPages(mostPages))}
	if err = provideImports(ctx, e.runtime); err == nil {
		e.compiled, err = e.runtime.CompileModule(ctx, module)
	}
	for _, name := range "klmnopqruw" {
		if err == nil && (e.compiled.ExportedFunctions()[string(name)] == nil || e.compiled.ExportedMemories()["j"] == nil) {
			err = fmt.Errorf("the module is a different build: it does not export the memory j and the function %c", name)
		}
	}
	if err == nil {
		err = e.makeBlank(shapes)
	}
	if err != nil {
		return nil, errors.Join(err, e.Close())
	}
	return e, nil
}

// Close frees the engine and its workers.
func (e *Engine) Close() error { return e.runtime.Close(context.Background()) }

func (e *Engine) instantiate() (*Worker, error) {
	module, err := e.runtime.InstantiateModule(context.Background(), e.compiled, wazero.NewModuleConfig().WithName(""))
	if err != nil {
		return nil, err
	}
	return &Worker{engine: e, module: module, memory: module.Memory(), step: module.ExportedFunction("r")}, nil
}

func (e *Engine) makeBlank(shapes *assets) error {
	w, err := e.instantiate()
	if err != nil {
		return err
	}
	w.call("k")
	w.out = uint32(w.call("l", recordBytes))
	hull := w.lend(shapes.hull)
	w.call("n", api.EncodeF32(shapes.massOffset), hull, uint64(len(shapes.hull)/4))
	w.call("m", hull)
	for _, k := range shapes.kinds {
		vertices := w.lend(k.vertices)
		args := withFloats([]uint64{uint64(k.id), vertices, uint64(len(k.vertices) / 4), api.EncodeI32(k.detector)}, k.box[:]...)
		w.call("o", withFloats(append(args, uint64(k.hasStart)), k.start[:]...)...)
		w.call("m", vertices)
	}
	e.blank, err = w.Snapshot()
	return errors.Join(err, w.Close())
}

// NewWorker returns one with no cars.
func (e *Engine) NewWorker() (*Worker, error) {
	w, err := e.instantiate()
	if err == nil {
		err = w.Restore(e.blank)
	}
	return w, err
}

func withFloats(args []uint64, list ...float32) []uint64 {
	for _, x := range list {
		args = append(args, api.EncodeF32(x))
	}
	return args
}
