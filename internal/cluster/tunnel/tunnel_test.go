package tunnel

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
)

func twoHubs(t *testing.T) (near, far *Hub) {
	s, err := server.NewServer(&server.Options{DontListen: true, NoSigs: true})
	if err != nil {
		t.Fatal(err)
	}
	s.Start()
	t.Cleanup(s.Shutdown)
	open := func() *Hub {
		conn, err := nats.Connect("", nats.InProcessServer(s))
		if err != nil {
			t.Fatal(err)
		}
		hub, err := Open(conn)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { hub.Close(); conn.Close() })
		return hub
	}
	return open(), open()
}

func dialEcho(t *testing.T, near, far *Hub) net.Conn {
	listener := far.Listen("echo")
	go func() {
		if conn, err := listener.Accept(); err == nil {
			_, _ = io.Copy(conn, conn)
			_ = conn.Close()
		}
	}()
	conn, err := near.Dial(t.Context(), far.Address, "echo")
	if err != nil {
		t.Fatal(err)
	}
	return conn
}

func TestBytesArriveWholeThroughManyWindows(t *testing.T) {
	near, far := twoHubs(t)
	conn, sent, random := dialEcho(t, near, far), make([]byte, 8*window), rand.NewChaCha8([32]byte{})
	_, _ = random.Read(sent)
	go func() {
		for rest, sizes := sent, rand.New(random); len(rest) > 0; {
			n, _ := conn.Write(rest[:min(len(rest), 1<<sizes.IntN(21))])
			rest = rest[max(n, 1):]
		}
	}()
	received := make([]byte, len(sent))
	if _, err := io.ReadFull(conn, received); err != nil || !bytes.Equal(sent, received) {
		t.Errorf("the echo differs: %v", err)
	}
}

func TestALostFrameEndsTheConnection(t *testing.T) {
	near, far := twoHubs(t)
	conn := dialEcho(t, near, far)
	e := near.all()[0]
	e.mu.Lock()
	e.sent += 3
	e.mu.Unlock()
	_, _ = conn.Write([]byte("after a gap"))
	if echo, err := io.ReadAll(conn); len(echo) > 0 || err != nil {
		t.Errorf("it gave %q, %v", echo, err)
	}
}

func TestDialIsRefusedWithNoListener(t *testing.T) {
	near, far := twoHubs(t)
	for _, address := range []string{far.Address, "nobody"} {
		if _, err := near.Dial(t.Context(), address, "echo"); !errors.Is(err, ErrRefused) {
			t.Errorf("%s: %v", address, err)
		}
	}
}
