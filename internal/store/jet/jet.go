// Package jet is a store's backend on NATS JetStream. A Backend runs that in this process, and listens on no
// port. A Shared one is replicated among the nodes of a cluster, over a Link.
package jet

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"worldsim/internal/format/input"
	"worldsim/internal/store"
)

const patience = 30 * time.Second

// kind is one of the two streams. All logs share one, since what a batch costs hardly depends on its size.
type kind int

const (
	logs kind = iota
	chunks
	kinds
)

func (k kind) stream() string { return [...]string{"LOG", "CHUNKS"}[k] }

func (k kind) subject(name string) string { return [...]string{"log.", "chunk."}[k] + name }

// Backend is a data directory that is open.
type Backend struct {
	folder  *folder
	witness *witness
	writers [kinds]*writer

	engine   atomic.Pointer[engine]
	mending  sync.Mutex
	isBroken atomic.Bool // a write failed, after which JetStream may have stopped
	mended   time.Time
}

// Open takes a directory for this process alone, and makes it if there is none. Writes are
// refused while its disk has less than reserve bytes free.
func Open(path string, reserve uint64) (_ *Backend, err error) {
	b := &Backend{}
	if b.folder, err = openFolder(path, "", reserve); err != nil {
		return nil, err
	}
	e, err := startEngine(b.folder)
	if err == nil {
		if b.witness, err = openWitness(b.folder.join(witnessName)); err != nil {
			e.stop()
		}
	}
	if err != nil {
		return nil, errors.Join(err, b.folder.close())
	}
	b.engine.Store(e)
	for which := range kinds {
		b.writers[which] = startWriter(b, which)
	}
	return b, nil
}

// Close must not be called during a write.
func (b *Backend) Close() error {
	for _, w := range b.writers {
		w.stop()
	}
	b.engine.Load().stop()
	return errors.Join(b.witness.close(), b.folder.close())
}

// Writable also starts JetStream again after a failure, once there is room.
func (b *Backend) Writable() error {
	if err := b.folder.checkRoom(); err != nil || !b.isBroken.Load() {
		return err
	}
	return b.mend()
}

func (b *Backend) mend() error {
	b.mending.Lock()
	defer b.mending.Unlock()
	if b.isBroken.Load() && time.Since(b.mended) > time.Second {
		b.engine.Load().stop()
		e, err := startEngine(b.folder)
		if b.mended = time.Now(); err != nil {
			slog.Error("the store could not be reopened", "error", err)
		} else {
			b.engine.Store(e)
			b.isBroken.Store(false)
			slog.Info("the store was reopened")
		}
	}
	if b.isBroken.Load() {
		return input.Errorf(store.Unavailable, "the store in %s failed, and is being reopened", b.folder.path)
	}
	return nil
}

func (b *Backend) withStream(which kind, use func(context.Context, jetstream.Stream) error) error {
	if b.isBroken.Load() {
		_ = b.mend() // until it is mended, it may still serve reads
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	err := use(ctx, b.engine.Load().streams[which])
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return store.ErrMissing
	}
	return err
}

func (b *Backend) names(which kind) (names []string, err error) {
	err = b.withStream(which, func(ctx context.Context, stream jetstream.Stream) error {
		info, err := stream.Info(ctx, jetstream.WithSubjectFilter(">"))
		if err != nil {
			return err
		}
		for subject := range info.State.Subjects {
			names = append(names, strings.TrimPrefix(subject, which.subject("")))
		}
		return nil
	})
	return names, err
}

// Logs includes those that were acknowledged and have been lost whole.
func (b *Backend) Logs() ([]string, error) {
	keys, err := b.names(logs)
	keys = slices.AppendSeq(keys, maps.Keys(b.witness.all()))
	slices.Sort(keys)
	return slices.Compact(keys), err
}

// Append is fenced by the subject's last sequence.
func (b *Backend) Append(key string, after uint64, data []byte) (uint64, error) {
	return b.writers[logs].write(key, &after, data)
}

func (b *Backend) get(which kind, get func(context.Context, jetstream.Stream) (*jetstream.RawStreamMsg, error)) (m store.Message, err error) {
	err = b.withStream(which, func(ctx context.Context, stream jetstream.Stream) error {
		raw, err := get(ctx, stream)
		if err == nil {
			m = store.Message{Sequence: raw.Sequence, Data: raw.Data}
		}
		return err
	})
	return m, err
}

func (b *Backend) last(which kind, name string) (store.Message, error) {
	return b.get(which, func(ctx context.Context, stream jetstream.Stream) (*jetstream.RawStreamMsg, error) {
		return stream.GetLastMsgForSubject(ctx, which.subject(name))
	})
}

// Last returns what there is, beside the error, if the log has lost its end.
func (b *Backend) Last(key string) (store.Message, error) {
	m, err := b.last(logs, key)
	if acknowledged := b.witness.of(key); m.Sequence < acknowledged && (err == nil || errors.Is(err, store.ErrMissing)) {
		return m, fmt.Errorf("message %d was acknowledged, and has been lost", acknowledged)
	}
	return m, err
}

// From returns the first message of a log at or after a sequence.
func (b *Backend) From(key string, sequence uint64) (store.Message, error) {
	return b.get(logs, func(ctx context.Context, stream jetstream.Stream) (*jetstream.RawStreamMsg, error) {
		return stream.GetMsg(ctx, sequence, jetstream.WithGetMsgSubject(logs.subject(key)))
	})
}

func (b *Backend) purge(which kind, name string, before uint64) error {
	return b.withStream(which, func(ctx context.Context, stream jetstream.Stream) error {
		return stream.Purge(ctx, jetstream.WithPurgeSubject(which.subject(name)), jetstream.WithPurgeSequence(before))
	})
}

// Trim drops the start of a log, or all of it.
func (b *Backend) Trim(key string, before uint64) error {
	if before == 0 {
		if err := b.witness.forget(key); err != nil {
			return err
		}
	}
	return b.purge(logs, key, before)
}

// Chunks lists them.
func (b *Backend) Chunks() ([]string, error) { return b.names(chunks) }

// PutChunk replaces any of the same name.
func (b *Backend) PutChunk(name string, data []byte) error {
	_, err := b.writers[chunks].write(name, nil, data)
	return err
}

// GetChunk returns one.
func (b *Backend) GetChunk(name string) ([]byte, error) {
	m, err := b.last(chunks, name)
	return m.Data, err
}

// DeleteChunk frees one.
func (b *Backend) DeleteChunk(name string) error { return b.purge(chunks, name, 0) }

// Locate names the folder of a stream's messages.
func (b *Backend) Locate(name string) string {
	if isChunk(name) {
		return b.folder.locate(chunks.stream())
	}
	return b.folder.locate(logs.stream())
}

func isChunk(name string) bool { return len(name) == 2*len(store.Hash{}) }
