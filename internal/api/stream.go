package api

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/coder/websocket"

	"worldsim/internal/access"
	"worldsim/internal/cluster"
	"worldsim/internal/format/input"
	"worldsim/internal/host"
	"worldsim/internal/world"
)

// stream serves frames. Each stream asks for the newest frame when it is ready for one, so a
// slow reader skips frames, holds no lock while it writes, and delays nobody.
func stream(c *call) (any, error) {
	socket, hasSocket := c.writer.ResponseWriter.(Socket)
	upgrade := strings.EqualFold(c.request.Header.Get("Upgrade"), "websocket")
	if !upgrade && !hasSocket && c.query["format"] != "sse" && !strings.Contains(c.request.Header.Get("Accept"), "text/event-stream") {
		return nil, input.Errorf("upgrade_required", "a stream needs a WebSocket upgrade, ?format=sse, or Accept: text/event-stream")
	}
	if version := c.request.Header.Get("Sec-WebSocket-Version"); upgrade && (version != "13" || c.request.Header.Get("Sec-WebSocket-Key") == "") {
		return nil, input.Errorf("bad_request", "Sec-WebSocket-Version is %q; a WebSocket needs version 13 and a Sec-WebSocket-Key", input.Shorten(version))
	}
	if c.query["format"] == "binary" && !upgrade && !hasSocket {
		return nil, input.Errorf("upgrade_required", "?format=binary needs a WebSocket upgrade")
	}
	options, err := readSheetOptions(c)
	if err != nil {
		return nil, err
	}
	s := &subscriber{call: c, ask: frameAsk{ID: c.request.PathValue("id"), IsSheet: c.query["format"] == "binary", Options: options}, warnings: c.Warnings}
	if s.maker, err = c.makerOf(c.context(), s.ask.ID); err == nil {
		err = cmp.Or(c.checkAccess(s.ask.ID, s.maker), c.enforceStrict())
	}
	if err != nil {
		return nil, err
	}
	defer c.streams.Add(-1)
	if err := c.countStream(); err != nil {
		return nil, err
	}
	if s.ask.IsSheet {
		s.unanswered = make(chan struct{}, framesInFlight)
	}
	switch {
	case hasSocket:
		ctx, stop := context.WithCancel(c.request.Context())
		defer stop()
		s.overSocket(ctx, stop, socket)
	case upgrade:
		s.overWebSocket(c.writer.ResponseWriter, c.request)
	default:
		s.overSSE(c.context(), c.writer)
	}
	return nil, nil
}

// countStream adds one, which the caller takes off again either way.
func (s *Server) countStream() error {
	if s.streams.Add(1) > maxStreams {
		return input.Errorf(world.LimitExceeded, "%d streams are open, which is the limit", maxStreams)
	}
	return nil
}

// subscriber stays on the node that its client came to, and so outlasts a move of its world.
type subscriber struct {
	call  *call
	maker string
	ask   frameAsk
	frame frameAnswer // the newest
	// A binary stream has a token for each frame that its client has yet to answer.
	unanswered chan struct{}

	mu       sync.Mutex
	warnings input.Warnings // for the next frame
}

// pump sends frames until the world is deleted or the reader has gone.
func (s *subscriber) pump(ctx context.Context, send func(frame []byte) error) {
	wakes := time.NewTicker(host.WakeEvery)
	defer wakes.Stop()
	for {
		if _, err := s.refresh(ctx); err != nil || send(WithWarnings(s.frame.JSON, s.takeWarnings())) != nil {
			return
		}
		select {
		case <-wakes.C:
		case <-ctx.Done():
			return
		}
	}
}

type frameAsk struct {
	ID      string
	IsSheet bool
	Options world.SheetOptions
	Seen    uint64 // a revision, or 0
}

// frameAnswer is empty if the world has not changed.
type frameAnswer struct {
	Revision   uint64
	JSON, Data []byte
}

func (s *Server) frameHere(ctx context.Context, ask *frameAsk) (answer frameAnswer, err error) {
	live, err := s.findHere(ctx, ask.ID)
	if err != nil {
		return answer, err
	}
	if ask.IsSheet {
		sheet, err := live.SheetFrame(ctx, ask.Options, ask.Seen)
		if err != nil || sheet == nil {
			return answer, err
		}
		header, err := json.Marshal(sheet)
		return frameAnswer{sheet.Revision, header, sheet.Data}, err
	}
	frame, err := live.Frame(ctx)
	if err != nil || frame.Revision == ask.Seen {
		return answer, err
	}
	text, err := frame.JSON()
	return frameAnswer{Revision: frame.Revision, JSON: text}, err
}

// refresh waits out a failover.
func (s *subscriber) refresh(ctx context.Context) (isNew bool, err error) {
	const failover = 20 * time.Second
	var answer frameAnswer
	for start := time.Now(); ; time.Sleep(100 * time.Millisecond) {
		err = s.call.cluster.Follow(ctx, cluster.World(s.ask.ID), func(on cluster.Peer) (err error) {
			answer, err = s.call.errands.frame.Run(ctx, on, &s.ask)
			return err
		})
		if !input.HasCode(err, host.Unreachable) || ctx.Err() != nil || time.Since(start) > failover {
			break
		}
	}
	if isNew = err == nil && answer.Revision != 0; isNew {
		s.frame, s.ask.Seen = answer, answer.Revision
	}
	return isNew, cmp.Or(err, s.checkSight(ctx))
}

// checkSight fails once the world has been deleted, or the token no longer sees it.
func (s *subscriber) checkSight(ctx context.Context) error {
	maker, err := s.call.makerOf(ctx, s.ask.ID)
	switch {
	case input.HasCode(err, host.Unreachable):
		maker = s.maker
	case err != nil:
		return err
	}
	if maker != s.maker || s.call.currentGrant(s.ask.ID, maker) == nil {
		return host.NoSuchWorld(s.ask.ID)
	}
	return nil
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
	defer stop() // only after the close, since a read that is cancelled drops the connection
	s.overSocket(ctx, stop, webSocket{conn})
	_ = conn.Close(websocket.StatusNormalClosure, "") // it may be closed already
}

// Socket carries messages both ways. A ResponseWriter that is one takes the place of a WebSocket.
type Socket interface {
	Receive(ctx context.Context) ([]byte, error)
	Send(ctx context.Context, message []byte, isBinary bool) error
}

type webSocket struct{ *websocket.Conn }

func (w webSocket) Receive(ctx context.Context) ([]byte, error) {
	_, message, err := w.Read(ctx)
	return message, err
}

func (w webSocket) Send(ctx context.Context, message []byte, isBinary bool) error {
	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	if isBinary {
		return w.Write(ctx, websocket.MessageBinary, message)
	}
	return w.Write(ctx, websocket.MessageText, message)
}

// overSocket calls stop, which must end ctx, when the client has gone.
func (s *subscriber) overSocket(ctx context.Context, stop func(), socket Socket) {
	go func() {
		defer stop()
		for {
			message, err := socket.Receive(ctx)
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
	send := func(frame []byte) error { return socket.Send(ctx, frame, s.ask.IsSheet) }
	if s.ask.IsSheet {
		s.pumpBinary(ctx, send)
	} else {
		s.pump(ctx, send)
	}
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
	id := s.ask.ID
	grant := s.call.currentGrant(id, s.maker)
	if grant == nil {
		return host.NoSuchWorld(id)
	}
	err := cmp.Or(s.checkSight(ctx), checkRole(grant, access.Player, "sending events"), checkControl(grant, id, s.maker))
	if err == nil {
		_, err = s.call.spend(grant, 1+len(events))
	}
	if err != nil {
		return err
	}
	ctx = host.WithCaller(ctx, new(callerFor(grant, "events")))
	return s.call.cluster.Follow(ctx, cluster.World(id), func(on cluster.Peer) error {
		_, err := s.call.errands.enqueue.Run(ctx, on, &enqueueAsk{id, checked[world.Events]{events}})
		return err
	})
}

type enqueueAsk struct {
	ID     string
	Events checked[world.Events]
}

func (s *Server) enqueueHere(ctx context.Context, ask *enqueueAsk) (bool, error) {
	live, err := s.findHere(ctx, ask.ID)
	if err == nil {
		_, err = live.Enqueue(ctx, ask.Events.value)
	}
	return true, err
}
