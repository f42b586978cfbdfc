package host

import (
	"runtime"
	"runtime/metrics"
	"sync"
	"time"

	"worldsim/internal/format/input"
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

// HeapMB returns what the process holds.
func HeapMB() int { return int(heapBytes() / 1e6) }

// IsFull reports whether the host is at its limit of worlds or of memory.
func (h *Host) IsFull() bool { return h.Count() >= h.MaxWorlds || h.CheckMemory() != nil }

// CheckMemory refuses to let anything grow while the process holds more than MaxMemory.
func (h *Host) CheckMemory() error { return h.CheckRoomFor(0) }

// CheckRoomFor is CheckMemory before some bytes are added.
func (h *Host) CheckRoomFor(bytes uint64) error {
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
		return input.Errorf(OutOfMemory, "the server would hold %d MB, and its limit is %d MB; delete worlds or snapshots, or raise --max-memory", held/1e6, h.MaxMemory/1e6)
	}
	return nil
}

// budget returns the bytes of its past that one world may keep. Those in memory share a quarter of MaxMemory.
func (h *Host) budget(durable bool) int {
	const mostInMemory = 64e6
	switch {
	case durable:
		return h.Retain
	case h.MaxMemory == 0:
		return min(h.Retain, mostInMemory)
	}
	return min(h.Retain, mostInMemory, int(h.MaxMemory/4)/max(h.Count(), 1))
}
