package cluster

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"

	"worldsim/internal/format/input"
	"worldsim/internal/host"
)

// Errand is a function that one node runs for another, as the caller of the context. Its types are sent as gob.
type Errand[Ask, Answer any] struct {
	node *Node
	name string
	do   func(context.Context, *Ask) (Answer, error)
}

type asking[Ask any] struct {
	Caller host.Caller
	Ask    *Ask
}

type answering[Answer any] struct {
	Answer  Answer
	Refusal *input.Error
}

// Declare must come before Start. With no node, the errand is only ever run here.
func Declare[Ask, Answer any](n *Node, name string, do func(context.Context, *Ask) (Answer, error)) Errand[Ask, Answer] {
	e := Errand[Ask, Answer]{n, name, do}
	if n != nil {
		n.errands.HandleFunc("POST /"+name, e.serve)
	}
	return e
}

func (e Errand[Ask, Answer]) serve(w http.ResponseWriter, r *http.Request) {
	in, out := asking[Ask]{Ask: new(Ask)}, answering[Answer]{}
	err := gob.NewDecoder(r.Body).Decode(&in)
	if _, _ = io.Copy(io.Discard, r.Body); err == nil { // only then does net/http notice a caller that has gone
		in.Caller.Since = time.Now()
		out.Answer, err = e.do(host.WithCaller(r.Context(), &in.Caller), in.Ask)
	}
	if errors.Is(err, context.Canceled) && r.Context().Err() != nil {
		err = context.Cause(r.Context())
	}
	if refusal, isRefusal := errors.AsType[*input.Error](err); isRefusal {
		out = answering[Answer]{Refusal: refusal}
	} else if err != nil {
		out = answering[Answer]{Refusal: &input.Error{Code: "internal", Message: fmt.Sprintf("node %q: %v", e.node.Name(), err)}}
	}
	_ = gob.NewEncoder(w).Encode(out) // the caller then finds the answer cut short
}

// Peer is a node that work is sent to. The zero value is this one.
type Peer struct {
	Name    string
	address string
	threads int
}

// IsHere reports whether it is this node.
func (p Peer) IsHere() bool { return p.address == "" }

// Host is what a URL must have for Transport to reach the node.
func (p Peer) Host() string { return p.address }

func (n *Node) peer(m *member) Peer {
	if m.Address == n.hub.Address {
		return Peer{Name: m.Name}
	}
	return Peer{m.Name, m.Address, m.Threads}
}

// Run fails with host.ErrElsewhere if the node was not reached, and is in doubt if it was then lost.
func (e Errand[Ask, Answer]) Run(ctx context.Context, on Peer, ask *Ask) (answer Answer, err error) {
	if on.IsHere() {
		return e.do(ctx, ask)
	}
	var body bytes.Buffer
	if err := gob.NewEncoder(&body).Encode(asking[Ask]{*host.CallerOf(ctx), ask}); err != nil {
		return answer, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://"+on.address+"/"+e.name, &body)
	if err != nil {
		return answer, err
	}
	response, err := e.node.sender.RoundTrip(request)
	if err != nil {
		return answer, Lost(ctx, on, err)
	}
	defer func() { _ = response.Body.Close() }() // it was only read
	var out answering[Answer]
	if err := gob.NewDecoder(response.Body).Decode(&out); err != nil {
		return answer, Lost(ctx, on, err)
	}
	if _, _ = io.Copy(io.Discard, response.Body); out.Refusal != nil { // a body that is read to its end leaves its connection for the next
		return answer, out.Refusal
	}
	return out.Answer, nil
}

// Lost returns the error of a request to another node that got no answer.
func Lost(ctx context.Context, on Peer, cause error) error {
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case input.HasCode(cause, host.Elsewhere):
		return host.ErrElsewhere
	}
	return host.InDoubt(fmt.Sprintf("node %q did not answer", on.Name))
}

// Transport carries requests to the API of a Peer.
func (n *Node) Transport() http.RoundTripper { return n.transport(apiService) }

func (n *Node) transport(service string) *http.Transport {
	return &http.Transport{
		MaxIdleConnsPerHost: 64, IdleConnTimeout: 20 * time.Second, DisableCompression: true, WriteBufferSize: 16 << 10,
		DialContext: func(ctx context.Context, _, address string) (net.Conn, error) {
			address, _, _ = net.SplitHostPort(address) // net/http added the port
			conn, err := n.hub.Dial(ctx, address, service)
			if err != nil {
				return nil, host.ErrElsewhere
			}
			return conn, nil
		},
	}
}
