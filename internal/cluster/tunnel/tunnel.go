// Package tunnel carries connections between processes over NATS, so that nodes need no other port, secret or certificate.
//
// NATS delivers in order and at most once. Each frame says how many bytes came before it, so a loss
// ends the connection, as does silence. Either end then sees it closed.
package tunnel

import (
	"context"
	"crypto/rand"
	"errors"
	"net"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
)

const (
	prefix = "worldsim.link."
	// An idle end speaks so often, and one that has been silent for so long is taken for dead.
	speakEvery, longestSilence = time.Second, 4 * time.Second
)

// ErrRefused is a Dial that no listener took.
var ErrRefused = errors.New("it does not answer")

// Hub is one process's ends.
type Hub struct {
	Address string

	conn      *nats.Conn
	stopped   chan struct{}
	mu        sync.Mutex
	ends      map[string]*end // by subject
	listeners map[string]*listener
}

// Open takes an address that no other has.
func Open(conn *nats.Conn) (*Hub, error) {
	h := &Hub{Address: strings.ToLower(rand.Text()), conn: conn, stopped: make(chan struct{}), ends: map[string]*end{}, listeners: map[string]*listener{}}
	frames, err := conn.Subscribe(prefix+h.Address+".*", h.receive)
	if err != nil {
		return nil, err
	}
	go h.watch()
	return h, errors.Join(frames.SetPendingLimits(-1, -1), conn.Flush()) // the windows bound what is pending
}

// Close ends every connection.
func (h *Hub) Close() {
	close(h.stopped)
	for _, e := range h.all() {
		e.close()
	}
}

func (h *Hub) all() (ends []*end) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, e := range h.ends {
		ends = append(ends, e)
	}
	return ends
}

func (h *Hub) watch() {
	wakes := time.NewTicker(speakEvery / 2)
	defer wakes.Stop()
	for {
		select {
		case <-wakes.C:
		case <-h.stopped:
			return
		}
		for _, e := range h.all() {
			e.keepAlive()
		}
	}
}

// Dial connects to a listener of another hub, or of this one.
func (h *Hub) Dial(ctx context.Context, address, service string) (net.Conn, error) {
	id := rand.Text()
	e, conn := h.newEnd(prefix+h.Address+".d"+id, prefix+address+".l"+id)
	e.send(opening, []byte(service))
	select {
	case <-e.answered:
		return conn, nil
	case <-e.closed:
		return nil, ErrRefused
	case <-ctx.Done():
		e.close()
		return nil, ctx.Err()
	}
}

func (h *Hub) receive(m *nats.Msg) {
	f, isFrame := readFrame(m.Data) // or else it is NATS's word that the other end has no subscriber
	h.mu.Lock()
	e, l := h.ends[m.Subject], (*listener)(nil)
	if isFrame && f.kind == opening {
		l = h.listeners[string(f.data)]
	}
	h.mu.Unlock()
	switch {
	case e != nil && isFrame:
		e.receive(f)
	case e != nil:
		e.receive(frame{kind: closing})
	case l != nil:
		e, conn := h.newEnd(m.Subject, m.Reply)
		e.send(carrying, nil)
		go l.offer(conn)
	case isFrame && f.kind != closing:
		_ = h.conn.Publish(m.Reply, frame{kind: closing}.bytes()) // or it hears nothing, and gives up
	}
}

type listener struct {
	hub     *Hub
	service string
	conns   chan net.Conn
	closed  chan struct{}
	once    sync.Once
}

// Listen takes the connections that are dialled for a service.
func (h *Hub) Listen(service string) net.Listener {
	l := &listener{hub: h, service: service, conns: make(chan net.Conn), closed: make(chan struct{})}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.listeners[service] = l
	return l
}

func (l *listener) offer(conn net.Conn) {
	select {
	case l.conns <- conn:
	case <-l.closed:
		_ = conn.Close() // a pipe always closes
	}
}

func (l *listener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.conns:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *listener) Close() error {
	l.once.Do(func() {
		l.hub.mu.Lock()
		defer l.hub.mu.Unlock()
		delete(l.hub.listeners, l.service)
		close(l.closed)
	})
	return nil
}

func (l *listener) Addr() net.Addr { return &net.UnixAddr{Net: "nats", Name: l.hub.Address} }
