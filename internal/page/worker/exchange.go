//go:build js

package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"syscall/js"
)

// exchange is one request, on a MessagePort of its own. The page gets any number of a stream's frames and then the
// reply, as {status, body}. It sends a stream strings, and null to leave.
type exchange struct {
	bytes.Buffer // the reply
	status       int
	header       http.Header
	port         js.Value
	received     chan js.Value
}

func newExchange(port js.Value) *exchange {
	return &exchange{header: http.Header{}, port: port, received: make(chan js.Value)}
}

func (e *exchange) Header() http.Header { return e.header }

func (e *exchange) WriteHeader(status int) { e.status = status }

// answer takes a request as {method, path, body}.
func (e *exchange) answer(server http.Handler, asked js.Value) {
	defer func() {
		if cause := recover(); cause != nil { // as under net/http, it ends only this request
			e.Reset()
			http.Error(e, fmt.Sprint(cause), http.StatusInternalServerError)
		}
		reply := bufferOf(e.Bytes())
		e.port.Call("postMessage", map[string]any{"status": cmp.Or(e.status, http.StatusOK), "body": reply}, []any{reply})
	}()
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	listener := js.FuncOf(func(_ js.Value, args []js.Value) any {
		message := args[0].Get("data")
		go func() { // a listener must not block
			select {
			case e.received <- message:
			case <-ctx.Done():
			}
		}()
		return nil
	})
	defer listener.Release()
	e.port.Set("onmessage", listener)
	defer e.port.Set("onmessage", nil)

	body := strings.NewReader(asked.Get("body").String())
	if request, err := http.NewRequestWithContext(ctx, asked.Get("method").String(), asked.Get("path").String(), body); err != nil {
		http.Error(e, err.Error(), http.StatusBadRequest)
	} else {
		server.ServeHTTP(e, request)
	}
}

func (e *exchange) Receive(ctx context.Context) ([]byte, error) {
	select {
	case message := <-e.received:
		if message.IsNull() {
			return nil, io.EOF
		}
		return []byte(message.String()), nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (e *exchange) Send(_ context.Context, message []byte, _ bool) error {
	frame := bufferOf(message)
	e.port.Call("postMessage", frame, []any{frame})
	return nil
}

func bufferOf(data []byte) js.Value {
	array := js.Global().Get("Uint8Array").New(len(data))
	js.CopyBytesToJS(array, data)
	return array.Get("buffer")
}
