package api

import (
	"bufio"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"

	"worldsim/internal/access"
	"worldsim/internal/format/input"
	"worldsim/internal/host"
	"worldsim/internal/sim/board"
	"worldsim/internal/world"
)

const boardProtocol = "worldsim-board"

// How an exchange ends.
const (
	exchangeStopped = iota
	exchangeDone
	exchangeFailed
)

// streamBoard lets a client's firmware run the world, in the frames of docs/board-api.md.
func streamBoard(c *call) (any, error) {
	every, err := c.queryCount("every")
	if err != nil {
		return nil, err
	}
	live, err := c.world()
	if err != nil {
		return nil, err
	}
	if !strings.EqualFold(c.request.Header.Get("Upgrade"), boardProtocol) {
		return nil, input.Errorf("upgrade_required", "a board's stream needs the header Upgrade: %s", boardProtocol)
	}
	if _, err := getBoard(c); err != nil {
		return nil, err
	}
	defer c.streams.Add(-1)
	if err := c.countStream(); err != nil {
		return nil, err
	}
	conn, buffered, err := http.NewResponseController(c.writer.ResponseWriter).Hijack()
	if err != nil {
		return nil, input.Errorf("upgrade_required", "a board's stream needs HTTP/1.1")
	}
	defer func() { _ = conn.Close() }()
	defer context.AfterFunc(c.context(), func() { _ = conn.Close() })()
	s := &boardStream{call: c, bench: host.Bench{Live: live, Every: *cmp.Or(every, new(uint64))}, in: buffered.Reader}
	s.bench.Pay = func() error { return c.charge(1) }
	reply := []byte("HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: " + boardProtocol + "\r\n\r\n")
	for err = conn.SetDeadline(time.Time{}); err == nil; {
		if _, err = conn.Write(reply); err == nil {
			reply, err = s.next(reply[:0])
		}
	}
	return nil, nil
}

type boardStream struct {
	*call
	bench host.Bench
	in    *bufio.Reader
	calls []byte
}

// next reads a request, and appends its reply.
func (s *boardStream) next(reply []byte) ([]byte, error) {
	const mostCallBytes, headerBytes = 4 << 20, 32
	order := binary.LittleEndian
	var header [16]byte
	if _, err := io.ReadFull(s.in, header[:]); err != nil {
		return nil, err
	}
	size := int(order.Uint32(header[12:]))
	if size > mostCallBytes {
		return nil, errors.New("a request is too large")
	}
	s.calls = append(s.calls[:0], make([]byte, size)...)
	if _, err := io.ReadFull(s.in, s.calls); err != nil {
		return nil, err
	}
	x := host.Exchange{Calls: s.calls, Limit: int(order.Uint64(header[:])), Idle: order.Uint32(header[8:]) != 0}
	reply, start, err := s.exchange(&x, append(reply, make([]byte, headerBytes)...))
	ending := exchangeStopped
	if input.HasCode(err, host.Elsewhere) {
		err = errors.New("the world has moved to another node of the cluster; start the run again")
	}
	if err != nil {
		ending, reply = exchangeFailed, append(reply[:headerBytes], err.Error()...)
	} else if x.IsDone {
		ending = exchangeDone
	}
	b := &s.bench
	for i, n := range [...]int{ending, size - len(x.Calls), len(reply) - headerBytes, len(b.Samples), len(b.Edges), len(b.Entries)} {
		order.PutUint32(reply[4*i:], uint32(n))
	}
	order.PutUint64(reply[24:], uint64(start))
	reply = append(append(append(reply, b.Samples...), b.Edges...), b.Entries...)
	b.Samples, b.Edges, b.Entries = b.Samples[:0], b.Edges[:0], b.Entries[:0]
	return reply, nil
}

// exchange appends the last call's outcome, and returns the time at which the world's tick starts.
func (s *boardStream) exchange(x *host.Exchange, reply []byte) (_ []byte, start int, err error) {
	const refused = 2
	grant := s.currentGrant(s.bench.ID, s.bench.Maker.Actor)
	if grant == nil {
		return reply, 0, errors.New("the token no longer allows this")
	}
	if err := cmp.Or(checkRole(grant, access.Operator, "running firmware"), checkControl(grant, s.bench.ID, s.bench.Maker.Actor)); err != nil {
		return reply, 0, err
	}
	s.grant = grant
	if err := s.charge(1); err != nil {
		return reply, 0, err
	}
	var outcome board.Outcome
	var now, pending, status int
	var frame shot
	err = s.bench.Exchange(s.context(), x, func(w *world.World, b *board.Board) {
		if outcome, start, now, pending = b.Outcome, b.Start, b.Now, b.Pending(); x.IsDone && outcome.Camera != nil {
			frame, x.Refusal = takeShot(w, outcome.Camera.Name)
		}
	})
	if err != nil || !x.IsDone {
		return reply, start, err
	}
	if x.Refusal != nil {
		status, outcome.Data = refused, []byte(x.Refusal.Error())
	} else if frame.scene != nil {
		frame.view.Width, frame.view.Height = outcome.Value>>16, outcome.Value&0xffff
		picture, err := s.develop(frame)
		if err != nil {
			return reply, start, err
		}
		for i := 0; i < len(picture.Pix); i += 4 {
			outcome.Data = append(outcome.Data, picture.Pix[i:i+3]...)
		}
	}
	order := binary.LittleEndian
	reply = order.AppendUint64(order.AppendUint64(reply, uint64(outcome.Value)), uint64(now))
	reply = order.AppendUint32(order.AppendUint16(order.AppendUint16(reply, uint16(status)), uint16(pending)), uint32(len(outcome.Data)))
	return append(reply, outcome.Data...), start, nil
}
