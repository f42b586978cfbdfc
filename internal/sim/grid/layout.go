package grid

import (
	"fmt"
	"math/bits"
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/zeebo/xxh3"

	"worldsim/internal/num"
)

// lanes is the float32s in a vector.
const lanes = 8

// Layout is how rows lie in words, one after another.
//
// A row of bits has column c at bit c + 1, between copies of what lies beyond its two ends, so that a kernel can run
// over many rows as one. A row of float32s has each channel in turn, padded with zeros to whole vectors.
type Layout struct {
	Width, Height, Depth int // the depth is the number of channels
	IsBits, IsTorus      bool
}

// pitch is the float32s that one channel takes in a row.
func (l *Layout) pitch() int { return num.Chunks(l.Width, lanes) * lanes }

// Stride is the words in a row.
func (l *Layout) Stride() int {
	if l.IsBits {
		return num.Chunks(l.Width+2, 64)
	}
	return l.Depth * l.pitch() / 2
}

// Bytes is the size of all the rows.
func (l *Layout) Bytes() int { return 8 * l.Stride() * l.Height }

// rows returns some that lie together.
func (l *Layout) rows(words []uint64, first, count int) []uint64 {
	return words[first*l.Stride():][:count*l.Stride()]
}

// as views words as another type. Every processor that we build for is little-endian.
func as[T byte | float32](words []uint64) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(words))), len(words)*8/int(unsafe.Sizeof(T(0))))
}

// channel returns one of a row, with its padding.
func (l *Layout) channel(row []uint64, channel int) []float32 {
	return as[float32](row)[channel*l.pitch():][:l.pitch()]
}

func bitAt(row []uint64, bit int) uint64 { return row[bit>>6] >> (bit & 63) & 1 }

func (l *Layout) get(row []uint64, channel, col int) float32 {
	if l.IsBits {
		return float32(bitAt(row, col+1))
	}
	return l.channel(row, channel)[col]
}

// set takes a value from 0 to 1. A row of bits then needs tidy.
func (l *Layout) set(row []uint64, channel, col int, value float64) {
	switch word, bit := (col+1)>>6, uint64(1)<<((col+1)&63); {
	case !l.IsBits:
		l.channel(row, channel)[col] = clip(value)
	case value >= 0.5:
		row[word] |= bit
	default:
		row[word] &^= bit
	}
}

// clip does what the kernels do.
func clip(value float64) float32 {
	if x := float32(value); x > 1e-12 {
		return min(x, 1)
	}
	return 0
}

// tidy makes all that is not a cell of some rows follow from those that are.
func (l *Layout) tidy(rows []uint64) {
	stride, width := l.Stride(), l.Width
	if !l.IsBits {
		for floats, pitch := as[float32](rows), l.pitch(); len(floats) > 0 && width < pitch; floats = floats[pitch:] {
			clear(floats[width:pitch])
		}
		return
	}
	wraps, end := uint64(0), uint((width+1)&63)
	if l.IsTorus {
		wraps = 1
	}
	for at := 0; at < len(rows); at += stride {
		row := rows[at : at+stride]
		first, last := row[0]>>1&wraps, row[width>>6]>>(uint(width)&63)&wraps
		row[0] = row[0]&^1 | last
		row[len(row)-1] = row[len(row)-1]&(1<<end-1) | first<<end
	}
}

// cells is all the rows. Copies of a world share them until one of them writes.
type cells struct {
	words   []uint64
	shared  atomic.Bool // and so never written again
	digests atomic.Pointer[[]uint64]
}

// bandBytes is the size of the fixed pieces that are hashed and stored.
const bandBytes = 1000 << 10

func (c *cells) bands() [][]byte { return slices.Collect(slices.Chunk(as[byte](c.words), bandBytes)) }

func (c *cells) bandDigests() []uint64 {
	if c.digests.Load() == nil {
		var digests []uint64
		for _, band := range c.bands() {
			digests = append(digests, xxh3.Hash(band))
		}
		c.digests.Store(&digests)
	}
	return *c.digests.Load()
}

// check is for rows that came from outside, and tidies them.
func (l *Layout) check(words []uint64) error {
	if l.tidy(words); l.IsBits {
		return nil
	}
	for i, x := range as[float32](words) {
		if !(x >= 0 && x <= 1) {
			return fmt.Errorf("has %v in row %d, column %d; a cell must be from 0 to 1", x, i/(2*l.Stride()), i%l.pitch())
		}
	}
	return nil
}

// census returns how many cells of a channel are at least a half, and the sum of them all.
func (l *Layout) census(words []uint64, channel int) (population int, mass float64) {
	for i := range l.Height {
		row := l.rows(words, i, 1)
		if l.IsBits {
			for _, word := range row {
				population += bits.OnesCount64(word)
			}
			population -= int(bitAt(row, 0) + bitAt(row, l.Width+1))
			mass = float64(population)
			continue
		}
		for _, x := range l.channel(row, channel) {
			if mass += float64(x); x >= 0.5 {
				population++
			}
		}
	}
	return population, mass
}
