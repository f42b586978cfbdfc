package api

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httputil"
	"strings"
	"sync"
	"time"

	"worldsim/internal/cluster"
	"worldsim/internal/format/input"
	"worldsim/internal/host"
)

// venue is which node of a cluster answers a route.
type venue int

const (
	byPath  venue = iota // until settled
	atEntry              // the one that was asked, with the help of any others
	atOwner              // that which has the world or the environment of the path
	atRace
	atLeastLoaded
	atLeader // always the same, so that batches do not race for ids
)

func (r route) settled() route {
	switch {
	case r.venue != byPath:
		return r
	case strings.HasPrefix(r.path, worldPath) || strings.HasPrefix(r.path, envPath):
		return r.at(atOwner)
	case strings.HasPrefix(r.path, racePath):
		return r.at(atRace)
	}
	return r.at(atEntry)
}

// guardedHeader says that the node that forwards a request has tokens.
const guardedHeader = "Worldsim-Guarded"

type forwardedKey struct{}

// serveForwarded answers other nodes for as long as this one is in the cluster.
func (s *Server) serveForwarded(requests context.Context, listener net.Listener) {
	server := &http.Server{
		Handler: s.mux, ReadHeaderTimeout: time.Minute, ErrorLog: slog.NewLogLogger(slog.Default().Handler(), slog.LevelInfo),
		BaseContext: func(net.Listener) context.Context { return context.WithValue(requests, forwardedKey{}, true) },
	}
	context.AfterFunc(s.cluster.Life(), func() { _ = server.Close() }) // its listener always closes
	_ = server.Serve(listener)                                         // it ends only so
}

func (c *call) isForwarded() bool { return c.request.Context().Value(forwardedKey{}) != nil }

func (c *call) key() cluster.Key {
	return cluster.Key{IsEnv: strings.HasPrefix(c.route.path, envPath), ID: c.request.PathValue("id")}
}

// dispatch has the request answered, here or by another node. An error has not been written.
func (c *call) dispatch() error {
	switch {
	case c.cluster == nil:
	case c.isForwarded() && c.Tokens == nil && c.request.Header.Get(guardedHeader) != "":
		return input.Errorf("forbidden", "node %q runs without --tokens, and another with them; all must have the same", c.cluster.Name())
	case c.isForwarded():
	case c.route.venue == atOwner:
		return c.follow()
	case c.route.venue == atRace:
		node, _, _ := strings.Cut(c.request.PathValue("id"), raceSeparator)
		on, _ := c.cluster.Named(node) // or else it is not found here
		return c.answerOn(on)
	case c.route.venue == atLeader:
		return c.cluster.Persist(c.context(), func() error { return c.answerOn(c.cluster.Leader()) })
	case c.route.venue == atLeastLoaded:
		return c.cluster.Persist(c.context(), func() error { return c.answerOn(c.placement()) })
	}
	return c.answerHere()
}

func (c *call) follow() error {
	err := c.cluster.Follow(c.context(), c.key(), c.answerOn)
	switch {
	case !input.HasCode(err, "world_not_found", "env_not_found"):
		return err
	case c.cluster.WasDeletedBy(c.key(), c.caller.Origin):
		writeJSON(c.writer, http.StatusOK, deletedReply{c.key().ID}, nil)
		return nil
	}
	c.isUnknown = true // the route may have a fault of the request to report first
	return c.answerHere()
}

// placement prefers the node that may have kept the reply to the same request.
func (c *call) placement() cluster.Peer {
	if earlier := c.cluster.Made(c.caller.Origin); earlier != nil {
		if owner, isUp := c.cluster.Owner(earlier); isUp {
			return owner
		}
	}
	return c.cluster.Pick()
}

func (c *call) answerHere() error {
	if c.cluster != nil && c.route.venue == atOwner && !c.isUnknown {
		c.cluster.Expect(c.context(), c.key())
	}
	before := c.Reader
	if err := c.once(c.answer); err != nil || !c.wasElsewhere {
		return err
	}
	c.Reader, c.wasElsewhere = before, false
	return host.ErrElsewhere
}

// isRepeatable reports whether a request that may have been applied can be sent again.
func (c *call) isRepeatable() bool {
	return c.route.action == "" || c.route.action == "rollouts" || c.caller.Key != ""
}

func (c *call) answerOn(on cluster.Peer) error {
	if on.IsHere() {
		return c.answerHere()
	}
	body, err := c.readBody()
	if err != nil {
		return err
	}
	// The owner may be just done, and the client would then never learn that it was.
	const grace = 2 * time.Second
	ctx, cancel := context.WithCancel(context.WithoutCancel(c.context()))
	defer cancel()
	defer context.AfterFunc(c.context(), func() { time.AfterFunc(grace, cancel) })()
	proxy := httputil.ReverseProxy{
		Transport: c.forwarder, BufferPool: &c.buffers, ErrorLog: slog.NewLogLogger(slog.Default().Handler(), slog.LevelDebug),
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL.RawQuery = c.request.URL.RawQuery // which the proxy tidies
			if r.Out.Body, r.Out.ContentLength, r.Out.TransferEncoding = nil, int64(len(body)), nil; len(body) > 0 {
				r.Out.Body = io.NopCloser(bytes.NewReader(body))
			}
			c.address(r.Out, on)
		},
		ModifyResponse: checkMisdirection,
		ErrorHandler: func(_ http.ResponseWriter, _ *http.Request, cause error) {
			err = cluster.Lost(context.Background(), on, cause)
		},
	}
	if proxy.ServeHTTP(patientWriter{c.writer}, c.request.WithContext(ctx)); c.isRepeatable() {
		return cluster.Repeatable(err)
	}
	return err
}

func (c *call) address(r *http.Request, to cluster.Peer) {
	r.URL.Scheme, r.URL.Host = "http", to.Host()
	r.Header.Del("Expect")
	if r.Header.Del(guardedHeader); c.Tokens != nil {
		r.Header.Set(guardedHeader, "true")
		r.Header.Set("Authorization", "Bearer "+c.secret())
	}
}

func checkMisdirection(r *http.Response) error {
	if r.StatusCode == http.StatusMisdirectedRequest {
		return host.ErrElsewhere
	}
	return nil
}

// patientWriter gives a client its time afresh for each write.
type patientWriter struct{ *recorder }

func (w patientWriter) Write(data []byte) (int, error) {
	_ = http.NewResponseController(w.recorder).SetWriteDeadline(time.Now().Add(writeTimeout)) // the write would fail too
	return w.recorder.Write(data)
}

// fetch reads the reply of another node to a GET, as the caller.
func (c *call) fetch(on cluster.Peer, path string, read func(io.Reader) error) error {
	request, err := http.NewRequestWithContext(c.context(), http.MethodGet, path, nil)
	if err != nil {
		return err
	}
	c.address(request, on)
	response, err := c.forwarder.RoundTrip(request)
	if err != nil {
		return cluster.Repeatable(cluster.Lost(c.context(), on, err))
	}
	if response.StatusCode != http.StatusOK {
		err = cmp.Or(checkMisdirection(response), readRefusal(response.Body))
	} else {
		err = read(response.Body)
	}
	return errors.Join(err, response.Body.Close())
}

// buffers saves the proxy from making one for each request.
type buffers struct{ pool sync.Pool }

const bufferBytes = 32 << 10

func (b *buffers) Get() []byte {
	if buffer, isKept := b.pool.Get().(*[bufferBytes]byte); isKept {
		return buffer[:]
	}
	return make([]byte, bufferBytes)
}

func (b *buffers) Put(buffer []byte) { b.pool.Put((*[bufferBytes]byte)(buffer)) }
