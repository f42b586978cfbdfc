package api

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/coder/websocket"

	"worldsim/internal/access"
	"worldsim/internal/format/input"
	"worldsim/internal/host"
	"worldsim/internal/world"
)

// stream serves frames. Each stream asks for the newest frame when it is ready for one, so a
// slow reader skips frames, holds no lock while it writes, and delays nobody.
func stream(c *call) (any, error) {
	upgrade := strings.EqualFold(c.request.Header.Get("Upgrade"), "websocket")
	if !upgrade && c.query["format"] != "sse" && !strings.Contains(c.request.Header.Get("Accept"), "text/event-stream") {
		return nil, input.Errorf("upgrade_required", "a stream needs a WebSocket upgrade, ?format=sse, or Accept: text/event-stream")
	}
	if version := c.request.Header.Get("Sec-WebSocket-Version"); upgrade && (version != "13" || c.request.Header.Get("Sec-WebSocket-Key") == "") {
		return nil, input.Errorf("bad_request", "Sec-WebSocket-Version is %q; a WebSocket needs version 13 and a Sec-WebSocket-Key", input.Shorten(version))
	}
	if c.query["format"] == "binary" && !upgrade {
		return nil, input.Errorf("upgrade_required", "?format=binary needs a WebSocket upgrade")
	}
	options, err := readSheetOptions(c)
	if err != nil {
		return nil, err
	}
	live, err := c.world()
	if err == nil {
		err = c.enforceStrict()
	}
	if err != nil {
		return nil, err
	}
	defer c.streams.Add(-1)
	if c.streams.Add(1) > maxStreams {
		return nil, input.Errorf(world.LimitExceeded, "%d streams are open, which is the limit", maxStreams)
	}
	s := &subscriber{call: c, live: live, warnings: c.Warnings}
	if c.query["format"] == "binary" {
		s.sheet, s.unanswered = &options, make(chan struct{}, framesInFlight)
	}
	if upgrade {
		s.overWebSocket(c.writer.ResponseWriter, c.request)
	} else {
		s.overSSE(c.context(), c.writer)
	}
	return nil, nil
}

type subscriber struct {
	call *call
	live *host.Live
	// A binary stream has options, and a token for each frame that its client has yet to answer.
	sheet      *world.SheetOptions
	unanswered chan struct{}

	mu       sync.Mutex
	warnings input.Warnings // for the next frame
}

// pump sends frames until the world is deleted or the reader has gone.
func (s *subscriber) pump(ctx context.Context, send func(frame []byte) error) {
	wakes := time.NewTicker(host.WakeEvery)
	defer wakes.Stop()
	for {
		frame, err := s.live.Frame(ctx)
		if err != nil || s.call.currentGrant(s.live) == nil {
			return
		}
		text, err := frame.JSON()
		if err != nil || send(WithWarnings(text, s.takeWarnings())) != nil {
			return
		}
		select {
		case <-wakes.C:
		case <-ctx.Done():
			return
		}
	}
}

func (s *subscriber) takeWarnings() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	list := s.warnings.List()
	s.warnings = input.Warnings{}
	return list
}

func (s *subscriber) overSSE(ctx context.Context, w http.ResponseWriter) {
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("Cache-Control", "no-cache")
	control := http.NewResponseController(w)
	s.pump(ctx, func(frame []byte) error {
		if err := control.SetWriteDeadline(time.Now().Add(writeTimeout)); err != nil {
			return err
		}
		if _, err := fmt.Fprintf(w, "data: %s\n\n", frame); err != nil {
			return err
		}
		return control.Flush()
	})
}

func (s *subscriber) overWebSocket(w http.ResponseWriter, r *http.Request) {
	// The origin has been checked, as for every request.
	conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true})
	if err != nil {
		return // Accept has answered
	}
	conn.SetReadLimit(maxBodyBytes)
	ctx, stop := context.WithCancel(r.Context())
	defer stop()
	go func() {
		defer stop()
		for {
			_, message, err := conn.Read(ctx)
			if err != nil {
				return
			}
			select {
			case <-s.unanswered:
			default:
			}
			s.receive(ctx, message)
		}
	}()
	sender := func(kind websocket.MessageType) func([]byte) error {
		return func(frame []byte) error {
			writing, cancel := context.WithTimeout(ctx, writeTimeout)
			defer cancel()
			return conn.Write(writing, kind, frame)
		}
	}
	if s.sheet != nil {
		s.pumpBinary(ctx, *s.sheet, sender(websocket.MessageBinary))
	} else {
		s.pump(ctx, sender(websocket.MessageText))
	}
	_ = conn.Close(websocket.StatusNormalClosure, "") // it may be closed already
}

// receive queues the events of a client's message, and ignores any other message. What went
// wrong is told in the warnings of the next frame.
func (s *subscriber) receive(ctx context.Context, message []byte) {
	body, err := input.Parse(message)
	if err != nil && !strings.Contains(string(message), `"events"`) || err == nil && body.Get("events").Absent() {
		return
	}
	r := input.Reader{IsDefined: s.call.hasMaterial}
	var request eventsRequest
	if err == nil {
		err = r.Decode(body, &request)
	}
	if err == nil {
		err = s.queue(ctx, request.Events.Events)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.warnings.Add(r.Warnings.List()...); err != nil {
		s.warnings.Add("no event of the message was queued: " + err.Error())
	}
}

func (s *subscriber) queue(ctx context.Context, events world.Events) error {
	grant := s.call.currentGrant(s.live)
	if grant == nil {
		return host.NoSuchWorld(s.live.ID)
	}
	err := cmp.Or(checkRole(grant, access.Player, "sending events"), checkControl(grant, s.live))
	if err == nil {
		_, err = s.call.spend(grant, 1+len(events))
	}
	if err == nil {
		_, err = s.live.Enqueue(host.WithCaller(ctx, new(callerFor(grant, "events"))), events)
	}
	return err
}
