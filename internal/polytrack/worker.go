package polytrack

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/tetratelabs/wazero/api"
)

// recordBytes holds a car's id and its longest state.
const recordBytes = 4 + 223

// Car names one of a worker's.
type Car uint32

type carState struct {
	course *Course
	frame  int
}

// ledger is what the host keeps beside the module's memory.
type ledger struct {
	out     uint32 // where the module writes a state
	cars    map[Car]carState
	lastCar Car
}

// Worker is one instance of the module, for one goroutine at a time. Its cars never meet.
type Worker struct {
	engine *Engine
	module api.Module
	memory api.Memory
	step   api.Function
	stack  [7]uint64
	ledger
	fault  error     // until a Restore
	recent *Snapshot // whose pages the next may share
	record []byte    // of the last step, in the module's memory
}

// Close frees the worker.
func (w *Worker) Close() error { return w.module.Close(context.Background()) }

func (w *Worker) fail(err error) {
	if fault, isOwn := errors.AsType[moduleFault](err); isOwn {
		err = fault // without wasm's stack trace
	}
	w.fault = fmt.Errorf("the module failed, so its worker must be restored or closed: %w", err)
}

// call returns an export's result. After a failure it does nothing.
func (w *Worker) call(name string, args ...uint64) uint64 {
	if w.fault != nil {
		return 0
	}
	results, err := w.module.ExportedFunction(name).Call(context.Background(), args...)
	if err != nil {
		w.fail(err)
	}
	return append(results, 0)[0]
}

// lend copies data to memory that the caller must free.
func (w *Worker) lend(data []byte) uint64 {
	at := w.call("l", uint64(max(len(data), 1)))
	if w.fault == nil && (at == 0 || !w.memory.Write(uint32(at), data)) {
		w.fail(fmt.Errorf("it has no memory for %d bytes more", len(data)))
	}
	return at
}

// AddCar puts one at the start of a course.
func (w *Worker) AddCar(c *Course) (Car, error) {
	w.lastCar++
	mountain, parts := w.lend(c.mountain), w.lend(c.parts)
	args := withFloats([]uint64{uint64(w.lastCar), mountain, uint64(len(c.mountain) / 4)}, c.mountainOffset[:]...)
	w.call("p", withFloats(append(args, parts, uint64(len(c.parts)/partBytes)), c.start[:]...)...)
	w.call("m", mountain)
	if w.call("m", parts); w.fault != nil {
		return 0, w.fault
	}
	w.cars[w.lastCar] = carState{course: c}
	return w.lastCar, nil
}

func noSuchCar(car Car) error { return fmt.Errorf("the worker has no car %d", car) }

// RemoveCar frees one.
func (w *Worker) RemoveCar(car Car) error {
	if _, has := w.cars[car]; !has {
		return noSuchCar(car)
	}
	w.call("q", uint64(car))
	delete(w.cars, car)
	return w.fault
}

// Step drives a car for one frame, and fills its state.
func (w *Worker) Step(car Car, inputs Inputs, into *State) error {
	now, has := w.cars[car]
	switch {
	case w.fault != nil:
		return w.fault
	case !has:
		return noSuchCar(car)
	case inputs >= 1<<keys:
		return fmt.Errorf("the inputs are %d; they must be under %d", inputs, 1<<keys)
	case now.frame == MaxFrames:
		return fmt.Errorf("car %d is at frame %d, where the game stops", car, MaxFrames)
	}
	w.stack[0], w.stack[1+keys] = uint64(car), uint64(w.out)
	for key := range keys {
		w.stack[1+key] = uint64(inputs >> key & 1)
	}
	if err := w.step.CallWithStack(context.Background(), w.stack[:]); err != nil {
		w.fail(err)
		return w.fault
	}
	record, _ := w.memory.Read(w.out+4, recordBytes-4) // the module allocated it
	w.record, w.cars[car] = record[:into.read(record)], carState{now.course, now.frame + 1}
	now.course.aim(into)
	return nil
}

// Snapshot is a worker and all its cars. It never changes, and any worker of its engine may restore it.
type Snapshot struct {
	engine *Engine
	pages  [][]byte
	stack  uint64 // the module's only global
	ledger
}

// Snapshot copies only the pages of memory that have changed since the worker's last Snapshot or Restore.
func (w *Worker) Snapshot() (*Snapshot, error) {
	s := &Snapshot{engine: w.engine, stack: w.call("w"), ledger: ledger{w.out, maps.Clone(w.cars), w.lastCar}}
	if w.fault != nil {
		return nil, w.fault
	}
	zeros := make([]byte, pageBytes)
	for memory, _ := w.memory.Read(0, w.memory.Size()); len(memory) > 0; memory = memory[pageBytes:] {
		page := zeros
		if w.recent != nil && len(s.pages) < len(w.recent.pages) {
			page = w.recent.pages[len(s.pages)]
		}
		if !bytes.Equal(page, memory[:pageBytes]) {
			page = bytes.Clone(memory[:pageBytes])
		}
		s.pages = append(s.pages, page)
	}
	w.recent = s
	return s, nil
}

// Restore takes all of the worker's cars back to a snapshot's, and mends a worker that has failed.
func (w *Worker) Restore(s *Snapshot) error {
	if s.engine != w.engine {
		return errors.New("the snapshot is of another engine")
	}
	if !growTo(w.memory, len(s.pages)*pageBytes) {
		return errors.New("there is no memory for the snapshot")
	}
	memory, _ := w.memory.Read(0, w.memory.Size())
	for _, page := range s.pages {
		memory = memory[copy(memory, page):]
	}
	clear(memory)
	w.ledger, w.fault, w.recent = ledger{s.out, map[Car]carState{}, s.lastCar}, nil, s
	maps.Copy(w.cars, s.cars)
	w.call("u", s.stack)
	return w.fault
}

// Play drives a new car by a recording until it finishes, or for at most some frames. visit may be nil.
func (w *Worker) Play(ctx context.Context, c *Course, r Recording, frames int, visit func(*State) error) (last State, err error) {
	car, err := w.AddCar(c)
	for err == nil && !last.Finished && last.Frame < frames {
		if err = errors.Join(ctx.Err(), w.Step(car, r.At(last.Frame), &last)); err == nil && visit != nil {
			err = visit(&last)
		}
	}
	if w.fault == nil {
		err = errors.Join(err, w.RemoveCar(car))
	}
	return last, err
}
