package jet

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"log/slog"
	"strconv"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
)

const (
	// JetStream syncs each lone message. An atomic batch is synced once, but is first staged in
	// files of its own, so it pays only for several small messages.
	fewestInBatch, mostInBatch = 8, 1000
	largestInBatch             = 128 << 10
)

type write struct {
	name     string
	after    *uint64 // the sequence that the subject must end at
	data     []byte
	sequence uint64
	done     chan error
}

// writer is the group commit of one stream: all that came while it was syncing goes together.
type writer struct {
	backend *Backend
	which   kind
	queue   chan *write
	stopped chan struct{}
}

func startWriter(b *Backend, which kind) *writer {
	w := &writer{b, which, make(chan *write, mostInBatch), make(chan struct{})}
	go w.run()
	return w
}

func (w *writer) stop() { close(w.stopped) }

var errClosed = errors.New("the store is closed")

func (w *writer) write(name string, after *uint64, data []byte) (uint64, error) {
	one := &write{name: name, after: after, data: data, done: make(chan error, 1)}
	select {
	case w.queue <- one:
	case <-w.stopped:
		return 0, errClosed
	}
	select {
	case err := <-one.done:
		return one.sequence, err
	case <-w.stopped:
		return 0, errClosed
	}
}

func (w *writer) run() {
	for {
		var small, large []*write
		for len(small)+len(large) == 0 || len(w.queue) > 0 && len(small) < mostInBatch {
			select {
			case one := <-w.queue:
				if len(one.data) <= largestInBatch {
					small = append(small, one)
				} else {
					large = append(large, one)
				}
			case <-w.stopped:
				return
			}
		}
		if len(small) >= fewestInBatch && w.send(small) == nil {
			small = nil
		}
		for _, one := range append(small, large...) { // one fenced world refuses a whole batch
			if err := w.send([]*write{one}); err != nil {
				one.done <- err
			}
		}
	}
}

// send stores all or none, and answers the writes only if it succeeds.
func (w *writer) send(group []*write) error {
	if w.backend.isBroken.Load() {
		return errors.New("an earlier write failed")
	}
	last, err := w.publish(group)
	if refusal, ok := errors.AsType[*server.ApiError](err); err != nil && (!ok || !isFenced(refusal)) && len(group) == 1 {
		slog.Error("a write failed", "stream", w.which.stream(), "error", err)
		w.backend.isBroken.Store(true)
	}
	if err != nil {
		return err
	}
	for i, one := range group {
		one.sequence = last - uint64(len(group)-1-i)
	}
	if w.which != chunks {
		w.backend.witness.note(group)
	}
	for _, one := range group {
		one.done <- nil
	}
	return nil
}

func isFenced(refusal *server.ApiError) bool {
	return server.IsNatsErr(refusal, server.JSStreamWrongLastSequenceErrF, server.JSStreamWrongLastSequenceConstantErr)
}

func (w *writer) publish(group []*write) (last uint64, err error) {
	e := w.backend.engine.Load()
	conn, batch := e.conns[w.which], ""
	ctx, cancel := context.WithTimeout(e.writing, patience)
	defer cancel()
	if len(group) > 1 {
		batch = rand.Text()
	}
	var reply *nats.Msg
	for i, one := range group {
		m := &nats.Msg{Subject: w.which.subject(one.name), Data: one.data, Header: nats.Header{}}
		if one.after != nil {
			m.Header.Set(server.JSExpectedLastSubjSeq, strconv.FormatUint(*one.after, 10))
		}
		if batch != "" {
			m.Header.Set(server.JSBatchId, batch)
			m.Header.Set(server.JSBatchSeq, strconv.Itoa(i+1))
		}
		if i < len(group)-1 {
			err = conn.PublishMsg(m)
		} else {
			if batch != "" {
				m.Header.Set(server.JSBatchCommit, "1")
			}
			reply, err = conn.RequestMsgWithContext(ctx, m)
		}
		if err != nil {
			return 0, cmp.Or(context.Cause(e.writing), err)
		}
	}
	var ack server.JSPubAckResponse
	if err := json.Unmarshal(reply.Data, &ack); err != nil {
		return 0, err
	}
	if ack.Error != nil {
		return 0, ack.Error
	}
	return ack.Sequence, nil
}
