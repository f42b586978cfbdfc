// Package store keeps each world's past: its checkpoints, the records of what changed it, and its
// history. docs/format.md has the format.
//
// All three are immutable chunks, named by their hashes. A world's journal lists them, so a fork
// or a snapshot is a copy of a list. A durable world also writes each record to a Backend's log,
// and now and then a head that stands for all the records before it. One that is not durable
// keeps its chunks in memory, and has no log.
package store

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	lru "github.com/hashicorp/golang-lru/v2"

	"worldsim/internal/format/input"
)

// Format is the version of data directories and archives.
const Format = 1

// Error codes.
const (
	Full        = "storage_full"
	Unavailable = "storage_unavailable"
	Damaged     = "data_damaged"
	BadTick     = "bad_tick"
	KeyReused   = "idempotency_key_reused"
)

// ErrMissing is a Backend's answer for a message or a chunk that it does not have.
var ErrMissing = errors.New("it is missing")

// ErrFenced is a Backend's answer to an Append that another writer came before.
var ErrFenced = errors.New("another node has taken the world")

// Message is one entry of a world's log. Sequences rise, with gaps.
type Message struct {
	Sequence uint64
	Data     []byte
}

// Backend is a log for each world, and chunks by name. A write returns once it would survive a crash.
type Backend interface {
	// Logs lists the keys of the worlds.
	Logs() ([]string, error)
	// Append fails unless the log's last message is after, or it has none and after is 0.
	Append(key string, after uint64, data []byte) (sequence uint64, err error)
	// Last fails if a message that Append acknowledged has been lost.
	Last(key string) (Message, error)
	// From returns the first message at or after a sequence.
	From(key string, sequence uint64) (Message, error)
	// Trim drops the messages before a sequence, or the whole log if that is 0.
	Trim(key string, before uint64) error

	Chunks() ([]string, error)
	PutChunk(name string, data []byte) error
	GetChunk(name string) ([]byte, error)
	DeleteChunk(name string) error

	// Writable returns why there is no room for new data, or nil.
	Writable() error
	// Locate names the file or the folder that holds a log, or a chunk.
	Locate(name string) string
	Close() error
}

// Store is the durable worlds of a server. A nil Store keeps chunks in memory.
type Store struct {
	backend Backend
	// isShared says that other nodes write to the backend too. A sweep then only forgets chunks.
	isShared bool
	answered *lru.Cache[answered, *Record] // if it is shared, receipts beyond those that heads list
	pages    *lru.Cache[Hash, any]         // of lists, so that a world and its forks share them once they are loaded
	writers  chan struct{}                 // bounds the chunks that are being compressed and written

	purging sync.RWMutex // held while a chunk is deleted, so that nobody takes it for stored
	mu      sync.Mutex
	chunks  map[Hash]*stored
	holds   map[*hold]struct{}
	sweeps  uint64
	trims   map[string]uint64
	unread  int // worlds whose chunks are not known, because they are not loaded or are damaged
	litter  atomic.Bool

	stop, stopped chan struct{}
}

// Open reads the names of the chunks. Nothing is deleted until Worlds has been called, and each
// of them loaded or destroyed.
func Open(backend Backend) (*Store, error) {
	names, err := backend.Chunks()
	if err != nil {
		return nil, err
	}
	s := newStore(backend)
	s.unread = 1
	for _, name := range names {
		var hash Hash
		if hash.UnmarshalText([]byte(name)) == nil {
			s.chunks[hash] = &stored{}
		}
	}
	s.litter.Store(true)
	go s.keepTidy()
	return s, nil
}

func newStore(backend Backend) *Store {
	const cachedPages, concurrentWrites = 4096, 64
	pages, _ := lru.New[Hash, any](cachedPages) // only a size under 1 fails
	return &Store{
		backend: backend, pages: pages, writers: make(chan struct{}, concurrentWrites), chunks: map[Hash]*stored{}, holds: map[*hold]struct{}{},
		trims: map[string]uint64{}, stop: make(chan struct{}), stopped: make(chan struct{}),
	}
}

// Close closes the backend.
func (s *Store) Close() error {
	if s == nil {
		return nil
	}
	close(s.stop)
	<-s.stopped
	for range cap(s.writers) { // a change that was undone may have left some at work
		s.writers <- struct{}{}
	}
	defer func() {
		for range cap(s.writers) {
			<-s.writers
		}
	}()
	return s.backend.Close()
}

// Writable returns why a durable world cannot be changed now, or nil.
func (s *Store) Writable() error {
	if s == nil {
		return nil
	}
	return s.backend.Writable()
}

// ChunkCount returns how many chunks are stored.
func (s *Store) ChunkCount() int {
	if s == nil {
		return 0
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.chunks)
}

// unwritten gives a backend's failure a code.
func unwritten(err error) error {
	if _, hasCode := errors.AsType[*input.Error](err); hasCode || err == nil {
		return err
	}
	return input.Errorf(Unavailable, "the change could not be stored, and was not made: %v", err)
}

func damage(format string, args ...any) error {
	return input.Errorf(Damaged, "%s", fmt.Sprintf(format, args...))
}

// asDamage is for what went wrong in making sense of stored bytes.
func asDamage(what string, err error) error {
	if err == nil || input.HasCode(err, Damaged, Unavailable) {
		return err
	}
	return damage("%s cannot be read: %v", what, err)
}
