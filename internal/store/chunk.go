package store

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"sync"

	"github.com/klauspost/compress/zstd"

	"worldsim/internal/format/input"
)

const (
	// chunkBytes leaves room for headers under NATS's usual limit of 1 MiB a message.
	chunkBytes = 1000 << 10
	// blobBytes is more than any world takes, and bounds what an archive can make us allocate.
	blobBytes = 1 << 31
)

// Hash is the SHA-256 of a chunk's contents.
type Hash [sha256.Size]byte

func (h Hash) String() string { return hex.EncodeToString(h[:]) }

// MarshalText writes hex.
func (h Hash) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, h[:]), nil }

// UnmarshalText reads hex.
func (h *Hash) UnmarshalText(text []byte) error {
	if len(text) != 2*len(h) {
		return fmt.Errorf("%q is not a hash", input.Shorten(string(text)))
	}
	_, err := hex.Decode(h[:], text)
	return err
}

// Chunk refers to some bytes.
type Chunk struct {
	Hash   Hash   `json:"sha256"`
	Size   int    `json:"size"`
	packed []byte // if they are in memory
}

// Blob is the contents of its chunks, end to end.
type Blob []Chunk

func (b Blob) size() (bytes int) {
	for _, c := range b {
		bytes += c.Size
	}
	return bytes
}

// A packed chunk starts with one of these.
const plain, compressed = 0, 1

// The options are constants, so neither can fail.
var (
	encoder = sync.OnceValue(func() *zstd.Encoder {
		e, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderCRC(false), zstd.WithWindowSize(1<<20), zstd.WithLowerEncoderMem(true))
		return e
	})
	decoder = sync.OnceValue(func() *zstd.Decoder {
		d, _ := zstd.NewReader(nil, zstd.WithDecoderMaxMemory(2*chunkBytes))
		return d
	})
)

// compress tries a sample first: the numbers of things that move do not shrink, and are the bulk.
func compress(data []byte) []byte {
	const sample = 1 << 14
	shrinks := func(packed []byte, from int) bool { return len(packed) < from*3/4 }
	if len(data) < 4*sample || shrinks(encoder().EncodeAll(data[len(data)/2:][:sample], nil), sample) {
		if packed := encoder().EncodeAll(data, []byte{compressed}); shrinks(packed, len(data)) {
			return append([]byte(nil), packed...)
		}
	}
	return append(append(make([]byte, 0, 1+len(data)), plain), data...)
}

// expand checks the contents against their hash.
func expand(packed []byte, hash Hash) (data []byte, err error) {
	if len(packed) > 0 {
		if data = packed[1:]; packed[0] == compressed {
			data, err = decoder().DecodeAll(data, nil)
		}
	}
	if err == nil && sha256.Sum256(data) != hash {
		err = errors.New("its contents do not match its hash")
	}
	return data, err
}

// fetch returns a chunk both packed and expanded.
func (s *Store) fetch(c Chunk) (packed, data []byte, err error) {
	where := "memory"
	if packed = c.packed; packed == nil && s != nil {
		if err = s.awaitChunk(c.Hash); err == nil {
			packed, err = s.backend.GetChunk(c.Hash.String())
		}
		if err != nil && !errors.Is(err, ErrMissing) {
			return nil, nil, input.Errorf(Unavailable, "the store cannot be read: %v", err)
		}
	}
	if err == nil {
		data, err = expand(packed, c.Hash)
	}
	if err == nil && len(data) != c.Size {
		err = fmt.Errorf("it has %d bytes, and not %d", len(data), c.Size)
	}
	if err == nil {
		return packed, data, nil
	}
	if c.packed == nil && s != nil {
		where = s.backend.Locate(c.Hash.String())
		s.distrust(c.Hash)
	}
	return nil, nil, damage("chunk %.16s in %s is damaged: %v", c.Hash, where, err)
}

func (s *Store) read(blob Blob) (whole []byte, err error) {
	for _, c := range blob {
		_, data, err := s.fetch(c)
		switch {
		case err != nil || len(blob) == 1:
			return data, err
		case len(whole)+len(data) > blobBytes:
			return nil, damage("a blob is over the limit of %d bytes", blobBytes)
		}
		whole = append(whole, data...)
	}
	return whole, nil
}
