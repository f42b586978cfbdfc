package tunnel

import (
	"encoding/binary"
	"net"
	"sync"
	"time"
)

// window is the most bytes that an end may have sent and the other not yet taken.
const window, largestFrame = 1 << 20, 128 << 10

// The kinds of frame.
const (
	opening = iota + 1 // its data names the service
	carrying
	closing
)

type frame struct {
	kind        byte
	sent, taken uint64 // bytes, before this frame
	data        []byte
}

const headerBytes = 17

func (f frame) bytes() []byte {
	order := binary.LittleEndian
	return append(order.AppendUint64(order.AppendUint64(append(make([]byte, 0, headerBytes+len(f.data)), f.kind), f.sent), f.taken), f.data...)
}

func readFrame(data []byte) (frame, bool) {
	if len(data) < headerBytes {
		return frame{}, false
	}
	return frame{data[0], binary.LittleEndian.Uint64(data[1:]), binary.LittleEndian.Uint64(data[9:]), data[headerBytes:]}, true
}

// end is one side of a connection. Its user has the other end of a pipe, which gives it deadlines.
type end struct {
	hub              *Hub
	own, other       string // subjects
	pipe             net.Conn
	answered, closed chan struct{}

	mu             sync.Mutex
	changed        *sync.Cond
	sent, acked    uint64 // of our bytes
	received       uint64 // of theirs, as are the next two
	taken, told    uint64
	inbox          [][]byte
	heard, spoke   time.Time
	isAnswered     bool
	isDone, isShut bool // the other end has sent its last, and this one has
}

func (h *Hub) newEnd(own, other string) (*end, net.Conn) {
	inner, outer := net.Pipe()
	e := &end{hub: h, own: own, other: other, pipe: inner, answered: make(chan struct{}), closed: make(chan struct{}), heard: time.Now(), spoke: time.Now()}
	e.changed = sync.NewCond(&e.mu)
	h.mu.Lock()
	h.ends[own] = e
	h.mu.Unlock()
	go e.pumpOut()
	go e.pumpIn()
	return e, outer
}

func (e *end) send(kind byte, data []byte) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.sendLocked(kind, data)
}

// sendLocked leaves a failure for the other end to notice, as it does any other loss.
func (e *end) sendLocked(kind byte, data []byte) {
	_ = e.hub.conn.PublishRequest(e.other, e.own, frame{kind, e.sent, e.taken, data}.bytes())
	if e.told, e.spoke = e.taken, time.Now(); kind == carrying {
		e.sent += uint64(len(data))
	}
}

func (e *end) receive(f frame) {
	e.mu.Lock()
	defer e.mu.Unlock()
	defer e.changed.Broadcast()
	if f.kind != carrying || f.sent != e.received || e.received+uint64(len(f.data)) > e.taken+window+largestFrame {
		e.isDone = true
	}
	if e.isDone {
		return
	}
	if e.heard, e.acked = time.Now(), f.taken; len(f.data) > 0 {
		e.inbox, e.received = append(e.inbox, f.data), e.received+uint64(len(f.data))
	}
	if !e.isAnswered {
		e.isAnswered = true
		close(e.answered)
	}
}

func (e *end) pumpOut() {
	defer e.close()
	for buffer := make([]byte, 4<<10); ; {
		n, err := e.pipe.Read(buffer)
		if err != nil {
			return
		}
		e.mu.Lock()
		for e.sent-e.acked >= window && !e.isShut && !e.isDone {
			e.changed.Wait()
		}
		if !e.isShut && !e.isDone {
			e.sendLocked(carrying, buffer[:n])
		}
		if e.mu.Unlock(); n == len(buffer) && n < largestFrame {
			buffer = make([]byte, largestFrame)
		}
	}
}

// pumpIn delivers all that came before the other end closed.
func (e *end) pumpIn() {
	for {
		data := e.next()
		if data == nil {
			e.close()
			return
		}
		if _, err := e.pipe.Write(data); err != nil {
			return // pumpOut may still have the last of what the user wrote, and then closes
		}
		e.mu.Lock()
		if e.taken += uint64(len(data)); e.taken-e.told >= window/4 && !e.isShut {
			e.sendLocked(carrying, nil)
		}
		e.mu.Unlock()
	}
}

func (e *end) next() (data []byte) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for len(e.inbox) == 0 && !e.isDone && !e.isShut {
		e.changed.Wait()
	}
	if len(e.inbox) > 0 {
		data, e.inbox[0], e.inbox = e.inbox[0], nil, e.inbox[1:]
	}
	return data
}

func (e *end) keepAlive() {
	e.mu.Lock()
	isDead := !e.isDone && time.Since(e.heard) > longestSilence
	if !isDead && !e.isDone && !e.isShut && time.Since(e.spoke) >= speakEvery/2 {
		e.sendLocked(carrying, nil)
	}
	if e.mu.Unlock(); isDead {
		e.close()
	}
}

func (e *end) close() {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.isShut {
		return
	}
	e.isShut = true
	e.sendLocked(closing, nil)
	e.changed.Broadcast()
	close(e.closed)
	_ = e.pipe.Close() // a pipe always closes
	e.hub.mu.Lock()
	defer e.hub.mu.Unlock()
	delete(e.hub.ends, e.own)
}
