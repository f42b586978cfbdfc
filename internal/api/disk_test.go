package api

import (
	"errors"
	"sync/atomic"
	"testing"

	"worldsim/internal/format/input"
	"worldsim/internal/store"
	"worldsim/internal/store/jet"
)

// disk is a real data directory whose faults a test controls.
type disk struct {
	store.Backend
	full, failing, losingReplies atomic.Bool
	reading                      chan struct{} // if it is set, chunks cannot be read until it is closed
	store                        *store.Store
}

func (d *disk) Writable() error {
	if d.full.Load() {
		return input.Errorf(store.Full, "the disk is full")
	}
	return d.Backend.Writable()
}

func (d *disk) Append(key string, after uint64, data []byte) (uint64, error) {
	if d.failing.Load() {
		return 0, errors.New("input/output error")
	}
	sequence, err := d.Backend.Append(key, after, data)
	if d.losingReplies.Load() {
		return 0, errors.New("timed out")
	}
	return sequence, err
}

func (d *disk) GetChunk(name string) ([]byte, error) {
	if d.reading != nil {
		<-d.reading
	}
	return d.Backend.GetChunk(name)
}

func (d *disk) serve(t *testing.T, path string) *client {
	t.Helper()
	return serveWith(t, func(s *Server) {
		var err error
		if d.Backend, err = jet.Open(path, 0); err == nil {
			d.store, err = store.Open(d)
		}
		if err == nil {
			err = s.host.Open(d.store)
		}
		if err != nil {
			t.Fatal(err)
		}
	})
}

// durable is a server that can be started again on its directory.
type durable struct {
	*client
	*disk
	path string
}

func serveDurably(t *testing.T) *durable {
	d := &durable{disk: &disk{}, path: t.TempDir()}
	d.client = d.serve(t, d.path)
	return d
}

// restart after a crash finds only the log, since the last checkpoint cannot be written.
func (d *durable) restart(crash bool) {
	d.full.Store(crash)
	d.stop()
	d.disk = &disk{}
	d.client = d.serve(d.T, d.path)
}

func (d *durable) chunks() int {
	if err := d.store.Tidy(); err != nil {
		d.Fatal(err)
	}
	return d.store.ChunkCount()
}
