package store

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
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

// message is one of a head, a record, a claim and a tombstone. It is stored as 16 hex digits of checksum,
// and JSON. The checksum is seeded with that of the message before, back to the head.
type message struct {
	World   *Identity       `json:"world,omitempty"`
	Head    Blob            `json:"head,omitempty"`
	Base    uint64          `json:"base,omitempty"` // the sequence of a record's head
	Record  json.RawMessage `json:"record,omitempty"`
	Claim   string          `json:"claim,omitempty"` // the node that took the world over, which has a base too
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
	isFenced       atomic.Bool // another node has appended
	records, bytes int         // since the head
	dead           int         // messages before the head that are not yet trimmed
	tick           uint64      // of the last message
	base, sum      uint64

	inherited *inheritance

	staged     []byte
	stagedHead *head
	stagedTick uint64

	appending sync.Mutex
	last      uint64
	doubts    []uint64 // the hashes of the messages that may follow last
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
	last, err := l.end()
	if err == nil {
		last, err = l.store.backend.Append(l.key, last, data)
		l.doubts = append(l.doubts, xxh3.Hash(data))
	}
	switch l.inDoubt.Store(err != nil); {
	case err == nil:
		l.last, l.doubts = last, nil
	case l.store.isShared:
		// The refusal may be due to one of our own messages that landed late, but opening the world again is right either way.
		l.isFenced.Store(errors.Is(err, ErrFenced))
		return input.Errorf(Unavailable, "the change may or may not have been stored: %v. Send it again with the same Idempotency-Key", err)
	}
	return unwritten(err)
}

// end returns the sequence that the next message must follow.
func (l *worldLog) end() (uint64, error) {
	if !l.inDoubt.Load() {
		return l.last, nil
	}
	switch found, err := l.store.backend.Last(l.key); {
	case err != nil && !errors.Is(err, ErrMissing):
		return 0, err
	case !l.store.isShared || slices.Contains(l.doubts, xxh3.Hash(found.Data)):
		return found.Sequence, nil
	}
	return l.last, nil // if another node's message follows it, the append is fenced
}

func tombstone() []byte {
	data, _ := withSum([]byte(`{"deleted":true}`), 0)
	return data
}

func (l *worldLog) destroy() error {
	l.appending.Lock()
	defer l.appending.Unlock()
	if err := l.append(tombstone()); err != nil {
		return err
	}
	l.destroyed = true
	l.store.trimLater(l.key, 0)
	return nil
}
