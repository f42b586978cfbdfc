package main

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/coder/websocket"
)

const patience = time.Minute

// client remembers its first failure, and sends nothing after it.
type client struct {
	url      string
	requests int
	err      error
}

func (c *client) fail(what string, err error) {
	if err != nil {
		c.err = cmp.Or(c.err, fmt.Errorf("%s: %w", what, err))
	}
}

// do sends a request such as "GET /version". Each has an idempotency key, as the Python client's do.
func (c *client) do(line, body string) []byte {
	if c.err != nil {
		return nil
	}
	reply, err := c.exchange(line, body, patience)
	c.fail(line, err)
	return reply
}

// abandon leaves before the reply.
func (c *client) abandon(line, body string) {
	if _, err := c.exchange(line, body, 10*time.Millisecond); !errors.Is(err, context.DeadlineExceeded) {
		c.fail(line, err)
	}
}

func (c *client) exchange(line, body string, limit time.Duration) ([]byte, error) {
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	method, path, _ := strings.Cut(line, " ")
	request, err := http.NewRequestWithContext(ctx, method, c.url+path, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	c.requests++
	request.Header.Set("Idempotency-Key", strconv.Itoa(c.requests))
	request.Header.Set("Worldsim-Note", strings.Repeat("n", 3000)) // so that a log soon reaches its bound
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	reply, err := io.ReadAll(response.Body)
	if response.StatusCode >= http.StatusMultipleChoices {
		err = fmt.Errorf("%s: %s", response.Status, reply)
	}
	return reply, errors.Join(err, response.Body.Close())
}

// create returns the id of what a request made.
func (c *client) create(line, body string) string {
	var made struct {
		ID       string `json:"id"`
		Snapshot string `json:"snapshot_id"`
	}
	c.fail(line, json.Unmarshal(c.do(line, body), &made))
	return cmp.Or(made.Snapshot, made.ID)
}

// openStream waits for a first frame, and reads no more. A rude end resets the connection.
func (c *client) openStream(world, format string, isRude bool) (end func()) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	var wire *net.TCPConn
	dialer := &http.Client{Transport: &http.Transport{DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, network, address)
		wire, _ = conn.(*net.TCPConn)
		return conn, err
	}}}
	open := openSocket
	if format == "format=sse" {
		open = openEvents
	}
	leave, err := open(ctx, dialer, c.url+world+"/stream?"+format)
	c.fail("a stream of "+world, err)
	return func() {
		defer cancel()
		if err != nil {
			return
		}
		if isRude {
			c.fail("a reset", errors.Join(wire.SetLinger(0), wire.Close()))
		}
		_ = leave() // fails after a reset, or once the world is gone
	}
}

func openSocket(ctx context.Context, dialer *http.Client, url string) (leave func() error, err error) {
	socket, _, err := websocket.Dial(ctx, url, &websocket.DialOptions{HTTPClient: dialer})
	if err != nil {
		return nil, err
	}
	socket.SetReadLimit(-1)
	_, _, err = socket.Read(ctx)
	return func() error { return socket.Close(websocket.StatusNormalClosure, "") }, err
}

func openEvents(ctx context.Context, dialer *http.Client, url string) (leave func() error, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	response, err := dialer.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		return nil, errors.Join(errors.New(response.Status), response.Body.Close())
	}
	_, err = bufio.NewReader(response.Body).ReadString('\n')
	return response.Body.Close, err
}
