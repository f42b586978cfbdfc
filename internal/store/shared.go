package store

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"

	lru "github.com/hashicorp/golang-lru/v2"
)

// Share returns one node's store on a backend that others write to as well. It deletes no chunk: the
// cluster deletes those that no node keeps.
func Share(backend Backend) *Store {
	s := newStore(backend)
	s.isShared = true
	s.answered, _ = lru.New[answered, *Record](mostAnswered) // only a size under 1 fails
	go s.keepTidy()
	return s
}

// Kept returns the chunks that this node refers to, or would not write again. Any other that it
// comes to need, it writes anew, unless it opens another world.
func (s *Store) Kept() []Hash {
	s.mu.Lock()
	holds, known := s.copyHolds(), slices.Collect(maps.Keys(s.chunks))
	s.mu.Unlock()
	kept := mark(holds)
	for _, hash := range known {
		kept[hash] = true
	}
	return slices.Collect(maps.Keys(kept))
}

// DistrustAll is for a node that was out of the cluster, and so was not asked what it kept.
func (s *Store) DistrustAll() {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.chunks)
}

// Key names a durable world's log, and is empty for any other.
func (j *Journal) Key() string {
	if !j.Durable() {
		return ""
	}
	return j.log.key
}

// IsFenced reports whether the last change failed because another node has the world.
func (j *Journal) IsFenced() bool { return j.Durable() && j.log.isFenced.Load() }

// IsTombstone reports whether a log that ends in a message is of a world that was deleted.
func IsTombstone(last Message) bool {
	m, _, err := readMessage(last.Data)
	return err == nil && m.Deleted
}

// Claim appends to a world's log, after which no earlier owner can. It returns nil if the world was
// deleted, or never stored. mayClaim must fail once another node could have been given the world.
func (k *Keeper) Claim(key string, identity Identity, node string, mayClaim func() error) (*Found, error) {
	for {
		f := &Found{Identity: identity, keeper: k, key: key}
		isDeleted, err := f.identify()
		isEmpty := errors.Is(err, ErrMissing) && f.last.Sequence == 0
		switch {
		case isDeleted:
			k.Store.trimLater(key, 0)
			return nil, nil
		case err != nil && !isEmpty:
			f.damage = f.damaged(err)
			return f, nil
		}
		claim := tombstone() // its maker may yet try to write its first head
		if !isEmpty {
			_, sum, _ := readMessage(f.last.Data)                                // identify has read it
			body, _ := json.Marshal(message{Base: f.head.Sequence, Claim: node}) // this always encodes
			claim, _ = withSum(body, sum)
		}
		if err := mayClaim(); err != nil { // after the read, so that a later owner's claim would fence this one
			return nil, err
		}
		sequence, err := k.Store.backend.Append(key, f.last.Sequence, claim)
		if err == nil && !isEmpty {
			f.last = Message{sequence, claim}
			return f, nil
		}
		if err != nil && !errors.Is(err, ErrFenced) {
			return nil, err
		}
	}
}
