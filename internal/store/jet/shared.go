package jet

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"worldsim/internal/store"
)

// sharedPatience outlasts an election, which takes from 4 to 9 s.
const sharedPatience = 12 * time.Second

// Shared is a backend that the nodes of a cluster share. Raft groups concurrent writes, so it makes no batches of its own.
type Shared struct {
	Log, Chunk *Stream
	// Lease returns why the node may not write now, or nil.
	Lease func() error

	link *Link
	life context.Context
	stop context.CancelFunc
}

// Shared returns the backend. Its streams may not exist yet.
func (l *Link) Shared() (b *Shared, err error) {
	b = &Shared{link: l}
	b.life, b.stop = context.WithCancel(context.Background())
	if b.Log, err = l.Stream("log", false); err == nil {
		b.Chunk, err = l.Stream("chunk", true)
	}
	return b, err
}

func (b *Shared) patience() (context.Context, context.CancelFunc) {
	return context.WithTimeout(b.life, sharedPatience)
}

// Close ends the calls that are under way, and fails any more. It leaves the link open.
func (b *Shared) Close() error {
	b.stop()
	return nil
}

// Writable knows only of this node's disk.
func (b *Shared) Writable() error {
	if err := b.Lease(); err != nil || b.link.folder == nil {
		return err
	}
	return b.link.folder.checkRoom()
}

func (b *Shared) names(of *Stream) ([]string, error) {
	ctx, cancel := b.patience()
	defer cancel()
	names, _, err := of.Names(ctx)
	return names, err
}

// Logs lists their keys.
func (b *Shared) Logs() ([]string, error) { return b.names(b.Log) }

// Append is fenced by the subject's last sequence.
func (b *Shared) Append(key string, after uint64, data []byte) (uint64, error) {
	ctx, cancel := b.patience()
	defer cancel()
	return b.Log.Put(ctx, key, &after, data)
}

// Last may be stale, which an Append after it finds out.
func (b *Shared) Last(key string) (store.Message, error) {
	ctx, cancel := b.patience()
	defer cancel()
	return b.Log.Last(ctx, key)
}

// askTwice is for what ought to exist. A leader that has been deposed, and is about to learn so, may say that it does not.
func askTwice[T any](ask func() (T, error)) (T, error) {
	found, err := ask()
	if errors.Is(err, store.ErrMissing) {
		time.Sleep(time.Second)
		return ask()
	}
	return found, err
}

// From returns the first message of a log at or after a sequence.
func (b *Shared) From(key string, sequence uint64) (store.Message, error) {
	ctx, cancel := b.patience()
	defer cancel()
	return askTwice(func() (store.Message, error) {
		return b.Log.persistInGetting(ctx, server.JSApiMsgGetRequest{Seq: sequence, NextFor: b.Log.prefix + key})
	})
}

// Trim drops the start of a log, or all of it.
func (b *Shared) Trim(key string, before uint64) error {
	ctx, cancel := b.patience()
	defer cancel()
	return b.Log.Purge(ctx, key, before)
}

// Chunks lists them.
func (b *Shared) Chunks() ([]string, error) { return b.names(b.Chunk) }

// PutChunk replaces any of the same name.
func (b *Shared) PutChunk(name string, data []byte) error {
	ctx, cancel := b.patience()
	defer cancel()
	_, err := b.Chunk.Put(ctx, name, nil, data)
	return err
}

// GetChunk returns one.
func (b *Shared) GetChunk(name string) ([]byte, error) {
	ctx, cancel := b.patience()
	defer cancel()
	return askTwice(func() ([]byte, error) { return b.Chunk.anyCopy(ctx, name) })
}

// DeleteChunk frees one, whoever needs it.
func (b *Shared) DeleteChunk(name string) error {
	ctx, cancel := b.patience()
	defer cancel()
	return b.Chunk.Purge(ctx, name, 0)
}

// Locate names a stream.
func (b *Shared) Locate(name string) string {
	if isChunk(name) {
		return "the stream " + b.Chunk.config.Name
	}
	return "the stream " + b.Log.config.Name
}
