package api

import (
	"cmp"
	"context"
	"encoding/binary"
	"encoding/json"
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
func (s *subscriber) pumpBinary(ctx context.Context, options world.SheetOptions, send func(frame []byte) error) {
	wakes := time.NewTicker(host.WakeEvery)
	defer wakes.Stop()
	var last *host.SheetFrame
	var sent time.Time
	for {
		if len(s.unanswered) < framesInFlight {
			frame, err := s.live.SheetFrame(ctx, options, last)
			if err != nil || s.call.currentGrant(s.live) == nil {
				return
			}
			if frame != last || time.Since(sent) > time.Second {
				s.unanswered <- struct{}{}
				message, err := packFrame(frame, s.takeWarnings())
				if err != nil || send(message) != nil {
					return
				}
				last, sent = frame, time.Now()
			}
		}
		select {
		case <-wakes.C:
		case <-s.live.Deleted():
			return
		case <-ctx.Done():
			return
		}
	}
}

// packFrame writes the header's length as a uint32, the header as JSON padded with spaces to end
// at a multiple of 8 bytes, and the columns.
func packFrame(frame *host.SheetFrame, warnings []string) ([]byte, error) {
	header, err := json.Marshal(frame)
	if err != nil {
		return nil, err
	}
	header = WithWarnings(header, warnings)
	header = append(header, strings.Repeat(" ", -(4+len(header))&7)...)
	return slices.Concat(binary.LittleEndian.AppendUint32(nil, uint32(len(header))), header, frame.Data), nil
}
