package api

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"slices"
	"strings"
	"time"

	"worldsim/internal/format/input"
	"worldsim/internal/host"
	"worldsim/internal/world"
)

var streamParameters = append([]parameter{
	{"format", "string", "sse for server-sent events, or binary for binary frames over a WebSocket"},
	{"scalar", "string", "With binary, the fourth number of each particle: speed, pressure or temperature"},
	{"slice", "string", "With binary, x, y or z for a plane of temperatures across that axis"},
	{"at", "number", "Where the slice is, from 0 to 1 of the bounds; 0.5 if absent"},
}, windowParameters...)

func readSheetOptions(c *call) (world.SheetOptions, error) {
	options := world.SheetOptions{Scalar: "speed", At: 0.5}
	for _, word := range []struct {
		name    string
		into    *string
		allowed []string
	}{{"scalar", &options.Scalar, []string{"speed", "pressure", "temperature"}}, {"slice", &options.Slice, []string{"x", "y", "z"}}} {
		text, given := c.query[word.name]
		if given && !slices.Contains(word.allowed, text) {
			return options, c.Failf("?"+word.name, "is %q; it must be one of %s", input.Shorten(text), strings.Join(word.allowed, ", "))
		}
		if given {
			*word.into = text
		}
	}
	err := cmp.Or(queryWithin(c, "at", &options.At, 0, 1), c.queryWindow(&options.Window))
	return options, err
}

// framesInFlight is how many binary frames a client may have yet to answer. A browser reads its
// socket however far behind the page is, so only the page's answers can tell that it is slow.
const framesInFlight = 2

// pumpBinary sends a frame when the world has changed, and otherwise once a second.
func (s *subscriber) pumpBinary(ctx context.Context, send func(frame []byte) error) {
	wakes := time.NewTicker(host.WakeEvery)
	defer wakes.Stop()
	for sent := (time.Time{}); s.checkSight(ctx) == nil; {
		if len(s.unanswered) < framesInFlight {
			isNew, err := s.refresh(ctx)
			if err != nil {
				return
			}
			if isNew || time.Since(sent) > time.Second {
				s.unanswered <- struct{}{}
				if sent = time.Now(); send(packFrame(WithWarnings(s.frame.JSON, s.takeWarnings()), s.frame.Data)) != nil {
					return
				}
			}
		}
		select {
		case <-wakes.C:
		case <-ctx.Done():
			return
		}
	}
}

// packFrame writes the header's length as a uint32, the header as JSON padded with spaces to end
// at a multiple of 8 bytes, and the columns.
func packFrame(header, columns []byte) []byte {
	padding := bytes.Repeat([]byte{' '}, -(4+len(header))&7)
	return slices.Concat(binary.LittleEndian.AppendUint32(nil, uint32(len(header)+len(padding))), header, padding, columns)
}
