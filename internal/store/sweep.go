package store

import (
	"log/slog"
	"maps"
	"time"
)

// keepTidy frees disk in the background, and rests longer after long work.
func (s *Store) keepTidy() {
	const pause = 2 * time.Second
	defer close(s.stopped)
	for wait := pause; ; {
		select {
		case <-s.stop:
			return
		case <-time.After(wait):
		}
		start := time.Now()
		if err := s.Tidy(); err != nil {
			slog.Warn("disk could not be freed", "error", err)
			s.litter.Store(true)
		}
		wait = min(max(pause, 4*time.Since(start)), 5*pause)
	}
}

// Tidy drops the log messages that heads stand for, and the chunks that nothing refers to.
func (s *Store) Tidy() error {
	s.mu.Lock()
	trims := maps.Clone(s.trims)
	s.mu.Unlock()
	for key, before := range trims {
		if s.isStopping() {
			return nil
		}
		if err := s.backend.Trim(key, before); err != nil {
			return err
		}
		s.mu.Lock()
		if s.trims[key] == before {
			delete(s.trims, key)
		}
		s.mu.Unlock()
	}
	if !s.litter.Swap(false) {
		return nil
	}
	garbage, sweep := s.findGarbage()
	for _, hash := range garbage {
		if s.isStopping() {
			return nil
		}
		if err := s.purge(hash, sweep); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) isStopping() bool {
	select {
	case <-s.stop:
		return true
	default:
		return false
	}
}

func (s *Store) trimLater(key string, before uint64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.trims[key] = before
}

// findGarbage marks without the lock: roots are immutable, and a chunk that is taken up
// meanwhile carries this sweep's number.
func (s *Store) findGarbage() (garbage []Hash, sweep uint64) {
	s.mu.Lock()
	if s.unread > 0 {
		s.mu.Unlock()
		return nil, 0
	}
	s.sweeps++
	sweep, holds := s.sweeps, s.copyHolds()
	s.mu.Unlock()

	live := mark(holds)
	s.mu.Lock()
	defer s.mu.Unlock()
	for hash := range s.chunks {
		if !live[hash] {
			garbage = append(garbage, hash)
		}
	}
	return garbage, sweep
}

// copyHolds is called with mu held.
func (s *Store) copyHolds() []hold {
	holds := make([]hold, 0, len(s.holds))
	for h := range s.holds {
		holds = append(holds, hold{root: h.root, fresh: h.fresh})
	}
	return holds
}

func mark(holds []hold) map[Hash]bool {
	live, seen := map[Hash]bool{}, newVisits()
	for _, h := range holds {
		for _, hash := range h.fresh {
			live[hash] = true
		}
		if h.root != nil {
			h.root.eachBlob(func(blob Blob) {
				for _, c := range blob {
					live[c.Hash] = true
				}
			}, seen)
		}
	}
	return live
}

func newVisits() (seen func(part any) bool) {
	visited := map[any]bool{}
	return func(part any) bool {
		before := visited[part]
		visited[part] = true
		return before
	}
}

func (s *Store) purge(hash Hash, sweep uint64) error {
	if s.awaitChunk(hash) != nil {
		return nil
	}
	s.purging.Lock()
	defer s.purging.Unlock()
	s.mu.Lock()
	c := s.chunks[hash]
	isUnused := c != nil && c.sweep < sweep
	if isUnused {
		delete(s.chunks, hash)
	}
	s.mu.Unlock()
	if !isUnused || s.isShared {
		return nil
	}
	return s.backend.DeleteChunk(hash.String())
}
