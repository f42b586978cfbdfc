package store

import (
	"cmp"
	"crypto/sha256"
	"slices"
)

// stored is a chunk that the backend has, or is being given.
type stored struct {
	written chan struct{} // closed once err is set; nil if it was there at the start
	err     error
	sweep   uint64 // the newest sweep during which it was taken up
}

func (c *stored) wait() error {
	if c.written != nil {
		<-c.written
	}
	return c.err
}

// root is anything that refers to blobs. seen reports whether a shared part was visited before.
type root interface {
	eachBlob(visit func(Blob), seen func(part any) bool)
}

// hold keeps chunks from being swept: those of its root, and those put through it since. Only its
// owner calls it. A root must be given to a hold while another hold still has its chunks.
type hold struct {
	store   *Store
	root    root   // guarded by store.mu
	fresh   []Hash // likewise
	writing []*stored
	since   uint64 // the newest sweep before it began
}

func (s *Store) hold(r root) *hold {
	h := &hold{store: s, root: r}
	if s != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.holds[h], h.since = struct{}{}, s.sweeps
	}
	return h
}

func (h *hold) change(change func(s *Store)) {
	if s := h.store; s != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		change(s)
	}
}

// release asks for a sweep only if it may have kept the last one from something.
func (h *hold) release() {
	h.change(func(s *Store) {
		if delete(s.holds, h); len(h.fresh) > 0 || h.since != s.sweeps {
			s.litter.Store(true)
		}
	})
}

// settle lets go of all but a new root.
func (h *hold) settle(r root) {
	h.change(func(s *Store) {
		h.root, h.fresh = r, nil
		s.litter.Store(true)
	})
}

// forgetSince lets go of what was put after the first so many.
func (h *hold) forgetSince(count int) {
	h.change(func(s *Store) {
		h.fresh = slices.Clip(h.fresh[:count])
		s.litter.Store(true)
	})
}

// take holds a chunk. If the store lacks it, the caller is to write it; or else it says so by passing no pending.
func (h *hold) take(hash Hash, pending *stored) (c *stored) {
	h.store.purging.RLock()
	defer h.store.purging.RUnlock()
	h.change(func(s *Store) {
		if c = cmp.Or(s.chunks[hash], pending); c != nil {
			s.chunks[hash], c.sweep = c, s.sweeps
			h.fresh, h.writing = append(h.fresh, hash), append(h.writing, c)
		}
	})
	return c
}

// retake holds a blob that was put some time ago, and reports whether all of it is still there.
func (h *hold) retake(blob Blob) bool {
	return !slices.ContainsFunc(blob, func(c Chunk) bool { return c.packed == nil && h.take(c.Hash, nil) == nil })
}

// put cuts data into chunks, and starts to write those that are new. The data must not change.
func (h *hold) put(data []byte) (blob Blob) {
	for piece := range slices.Chunk(data, chunkBytes) {
		blob = append(blob, h.putChunk(Chunk{Hash: sha256.Sum256(piece), Size: len(piece)}, func() []byte { return compress(piece) }))
	}
	return blob
}

func (h *hold) putChunk(c Chunk, packed func() []byte) Chunk {
	s := h.store
	if s == nil {
		c.packed = packed()
		return c
	}
	if pending := (&stored{written: make(chan struct{})}); h.take(c.Hash, pending) == pending {
		s.writers <- struct{}{}
		go func() {
			if pending.err = s.backend.PutChunk(c.Hash.String(), packed()); pending.err != nil {
				s.distrust(c.Hash)
			}
			<-s.writers
			close(pending.written)
		}()
	}
	return c
}

// wait returns once all that was put is written.
func (h *hold) wait() (err error) {
	for _, c := range h.writing {
		err = cmp.Or(err, c.wait())
	}
	h.writing = nil
	return err
}

func (s *Store) awaitChunk(hash Hash) error {
	s.mu.Lock()
	c := s.chunks[hash]
	s.mu.Unlock()
	if c == nil {
		return nil
	}
	return c.wait()
}

// distrust makes the next put of a chunk write it again.
func (s *Store) distrust(hash Hash) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.chunks, hash)
}
