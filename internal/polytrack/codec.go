// Package polytrack runs the physics module of the game PolyTrack 0.6, frame for frame as the game does, and reads and
// writes its tracks and recordings. The module and its assets are the user's own.
package polytrack

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"worldsim/internal/format/input"
)

const (
	base62Digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"
	// A digit whose bits 1 to 4 are set carries 5 bits, so that none is over 61.
	shortDigit = 0b11110
	// mostInflated is some 30 times the largest track that comes with the game.
	mostInflated = 16 << 20
)

func decodeBase62(text string) (data []byte, err error) {
	bits, count := 0, 0
	for i, letter := range text {
		digit := strings.IndexRune(base62Digits, letter)
		if digit < 0 {
			return nil, fmt.Errorf("character %d is %q; it must be a letter or a digit", i+1, letter)
		}
		if bits, count = bits|digit<<count, count+6; digit&shortDigit == shortDigit {
			count--
		}
		if count >= 8 {
			data, bits, count = append(data, byte(bits)), bits>>8, count-8
		}
	}
	return data, nil
}

func encodeBase62(data []byte) (text []byte) {
	for at := 0; at < 8*len(data); {
		bits := int(data[at/8])
		if at/8+1 < len(data) {
			bits |= int(data[at/8+1]) << 8
		}
		digit := bits >> (at % 8) & 63
		if at += 6; digit&shortDigit == shortDigit {
			digit, at = digit&31, at-1
		}
		text = append(text, base62Digits[digit])
	}
	return text
}

func inflate(packed []byte) ([]byte, error) {
	var data []byte
	r, err := zlib.NewReader(bytes.NewReader(packed))
	if err == nil {
		data, err = io.ReadAll(io.LimitReader(r, mostInflated+1))
	}
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return nil, errors.New("it is cut off; copy all of it")
	case err != nil:
		return nil, fmt.Errorf("it is damaged (%w)", err)
	case len(data) > mostInflated:
		return nil, fmt.Errorf("it inflates to over %d MiB, which is the limit", mostInflated>>20)
	}
	return data, nil
}

func deflate(data []byte) []byte {
	var packed bytes.Buffer
	w, _ := zlib.NewWriterLevel(&packed, zlib.BestCompression) // nothing fails in memory
	_, _ = w.Write(data)
	_ = w.Close()
	return packed.Bytes()
}

// pasted returns a string without what an editor or a person adds: marks, spaces, and lines of comment.
func pasted(file string) string {
	var text strings.Builder
	for line := range strings.Lines(input.FileText(file)) {
		if line = strings.Join(strings.FieldsFunc(line, input.IsBlank), ""); !strings.HasPrefix(line, "#") && !strings.HasPrefix(line, "//") {
			text.WriteString(line)
		}
	}
	return text.String()
}

// cursor reads little-endian numbers. Past the end it gives zeros, and is short.
type cursor struct {
	rest    []byte
	isShort bool
}

func (c *cursor) bytes(n int) []byte {
	if n > len(c.rest) {
		c.rest, c.isShort = nil, true
		return nil
	}
	taken := c.rest[:n]
	c.rest = c.rest[n:]
	return taken
}

func (c *cursor) uint(width int) (n int) {
	for i, b := range c.bytes(width) {
		n |= int(b) << (8 * i)
	}
	return n
}

func (c *cursor) float() float32 { return math.Float32frombits(uint32(c.uint(4))) }

func (c *cursor) floats(into []float32) {
	for i := range into {
		into[i] = c.float()
	}
}

func appendUint(data []byte, n, width int) []byte {
	for i := range width {
		data = append(data, byte(n>>(8*i)))
	}
	return data
}

func appendFloats(data []byte, list ...float32) []byte {
	for _, x := range list {
		data = binary.LittleEndian.AppendUint32(data, math.Float32bits(x))
	}
	return data
}
