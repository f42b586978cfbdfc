package store

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"worldsim/internal/format/input"
)

// Identity is what a server knows of a world before it is loaded.
type Identity struct {
	ID    string  `json:"id"`
	Name  *string `json:"name,omitempty"`
	Maker Origin  `json:"maker"` // its actor owns the world
}

// message is one of a head, a record and a tombstone. It is stored as 16 hex digits of checksum,
// and JSON. The checksum is seeded with that of the message before, back to the head.
type message struct {
	World   *Identity       `json:"world,omitempty"`
	Head    Blob            `json:"head,omitempty"`
	Base    uint64          `json:"base,omitempty"` // the sequence of a record's head
	Record  json.RawMessage `json:"record,omitempty"`
	Deleted bool            `json:"deleted,omitempty"`
}

const sumDigits = 16

func withSum(body []byte, seed uint64) (data []byte, sum uint64) {
	sum = xxh3.HashSeed(body, seed)
	return append(fmt.Appendf(make([]byte, 0, sumDigits+len(body)), "%016x", sum), body...), sum
}

// readMessage also returns the checksum that the message claims.
func readMessage(data []byte) (m message, sum uint64, err error) {
	if len(data) < sumDigits {
		return m, 0, errors.New("it is cut short")
	}
	sum, err = strconv.ParseUint(string(data[:sumDigits]), 16, 64)
	return m, sum, cmp.Or(err, json.Unmarshal(data[sumDigits:], &m))
}

// worldLog is the end of one world's log. Its key is never used again, though its id may be.
type worldLog struct {
	store *Store
	key   string

	needsHead bool
	// inDoubt is set after an append that failed, and so may or may not have landed.
	inDoubt        atomic.Bool
	records, bytes int    // since the head
	dead           int    // messages before the head that are not yet trimmed
	tick           uint64 // of the last message
	base, sum      uint64

	staged     []byte
	stagedHead *head
	stagedTick uint64

	appending sync.Mutex
	last      uint64
	destroyed bool
}

func newLog(s *Store) *worldLog { return &worldLog{store: s, key: rand.Text(), needsHead: true} }

func (l *worldLog) wantsHead(recordBytes int) bool {
	return l.needsHead || l.inDoubt.Load() || recordBytes > largestMessage || l.records >= mostLogged || l.bytes >= mostLoggedBytes
}

func (l *worldLog) stageRecord(text []byte, tick uint64) {
	l.staged, l.stagedHead, l.stagedTick = fmt.Appendf(nil, `{"base":%d,"record":%s}`, l.base, text), nil, tick
}

func (l *worldLog) stageHead(identity Identity, h *head) {
	l.staged, _ = json.Marshal(message{World: &identity, Head: h.blob}) // these always encode
	l.stagedHead, l.stagedTick = h, h.segments[len(h.segments)-1].To
}

// commit appends what was staged. A head becomes the root of a hold.
func (l *worldLog) commit(of *hold) error {
	body, h, seed := l.staged, l.stagedHead, l.sum
	if l.staged, l.stagedHead = nil, nil; h != nil {
		seed = 0
	}
	data, sum := withSum(body, seed)
	l.appending.Lock()
	defer l.appending.Unlock()
	if err := l.append(data); err != nil {
		return err
	}
	if l.sum, l.tick = sum, l.stagedTick; h == nil {
		l.records, l.bytes = l.records+1, l.bytes+len(data)
		return nil
	}
	of.settle(h)
	l.base, l.dead = l.last, l.dead+l.records+1+l.bytes>>10
	l.needsHead, l.records, l.bytes = false, 0, 0
	if worthTrimming := 64; l.dead >= worthTrimming {
		l.dead = 0
		l.store.trimLater(l.key, l.base)
	}
	return nil
}

// append supersedes a message that is in doubt: what follows one is a head or a tombstone.
func (l *worldLog) append(data []byte) error {
	if l.destroyed {
		return input.Errorf("world_not_found", "the world has been deleted")
	}
	after := l.last
	if l.inDoubt.Load() {
		found, err := l.store.backend.Last(l.key)
		if err != nil && !errors.Is(err, ErrMissing) {
			return unwritten(err)
		}
		after = found.Sequence
	}
	last, err := l.store.backend.Append(l.key, after, data)
	if l.inDoubt.Store(err != nil); err == nil {
		l.last = last
	}
	return unwritten(err)
}

func (l *worldLog) destroy() error {
	l.appending.Lock()
	defer l.appending.Unlock()
	tombstone, _ := withSum([]byte(`{"deleted":true}`), 0)
	if err := l.append(tombstone); err != nil {
		return err
	}
	l.destroyed = true
	l.store.trimLater(l.key, 0)
	return nil
}
