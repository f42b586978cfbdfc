package host

import (
	"runtime"
	"runtime/metrics"
	"sync"
	"time"

	"worldsim/internal/format/input"
	"worldsim/internal/world"
)

// memoryGuard keeps many requests, each within its own limits, from exhausting the machine together.
type memoryGuard struct {
	mu        sync.Mutex
	collected time.Time
}

func heapBytes() uint64 {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

// CheckMemory refuses to let anything grow while the process holds more than MaxMemory.
func (h *Host) CheckMemory() error { return h.checkRoomFor(0) }

func (h *Host) checkRoomFor(bytes uint64) error {
	if h.MaxMemory == 0 || heapBytes()+bytes <= h.MaxMemory {
		return nil
	}
	h.memory.mu.Lock()
	defer h.memory.mu.Unlock()
	if time.Since(h.memory.collected) > time.Second { // some of it may be garbage
		runtime.GC()
		h.memory.collected = time.Now()
	}
	if held := heapBytes() + bytes; held > h.MaxMemory {
		return input.Errorf(world.LimitExceeded, "the server would hold %d MB, and its limit is %d MB; delete worlds or snapshots, or raise --max-memory", held/1e6, h.MaxMemory/1e6)
	}
	return nil
}
