// Package api serves a host's worlds over HTTP. It admits, decodes, calls and encodes.
package api

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"worldsim/internal/access"
	"worldsim/internal/cluster"
	"worldsim/internal/format/input"
	"worldsim/internal/host"
	"worldsim/internal/store"
	"worldsim/viewer"
)

// Version is the release.
const Version = "0.2.0"

// Limits of a request. Those on lists are in their tags as well.
const (
	maxBodyBytes   = 32 << 20
	maxHeaderBytes = 64 << 10
	maxStreams     = 1024
	readTimeout    = 12 * time.Second
	// writeTimeout drops a client that has stopped reading a reply or a stream.
	writeTimeout = 30 * time.Second
)

// Server is an http.Handler for the whole API.
type Server struct {
	// Tokens, if it is set before the first request, says who may do what. Otherwise anyone may do all.
	Tokens *access.Tokens

	racing
	host    *host.Host
	replies replies
	metrics metrics
	origins []string
	mux     *http.ServeMux
	streams atomic.Int32
	drawing chan struct{} // held while a picture is drawn

	cluster   *cluster.Node // nil for a server on its own
	errands   errands
	forwarder http.RoundTripper
	buffers   buffers
	seating   sync.Mutex // held while a batch's ids are chosen and taken
}

// New returns a server. Browsers may call it from its own origin and from those listed; "*"
// allows all.
func New(worlds *host.Host, allowedOrigins []string) *Server {
	s := &Server{host: worlds, origins: allowedOrigins, mux: http.NewServeMux(), drawing: make(chan struct{}, 1)}
	s.replies.byKey, s.metrics = map[store.Request]*keptReply{}, newMetrics(s)
	s.declareErrands(nil)
	for _, r := range routes() {
		s.mux.Handle(r.method+" "+r.path, s.handler(r))
		if r.path == worldPath {
			s.mux.Handle(r.method+" "+r.path+"/{$}", s.handler(r))
		}
	}
	s.mux.Handle("GET /{$}", http.RedirectHandler("/viewer/", http.StatusFound))
	s.mux.HandleFunc("/", serveRest)
	return s
}

// serveRest answers whatever no route matches: the viewer's files, or an error.
func serveRest(w http.ResponseWriter, r *http.Request) {
	reading := r.Method == http.MethodGet || r.Method == http.MethodHead
	if reading && viewer.Serve(w, r) {
		return
	}
	id, isWorld := strings.CutPrefix(strings.TrimSuffix(r.URL.Path, "/"), "/v1/worlds/")
	if isWorld && !strings.Contains(id, "/") {
		w.Header().Set("Allow", "GET, DELETE")
		writeError(w, input.Errorf("method_not_allowed", "a world takes GET and DELETE, not %s", r.Method))
		return
	}
	writeError(w, input.Errorf("not_found", "there is no route %s %s; /openapi.json lists them", r.Method, input.Shorten(r.URL.Path)))
}

// ServeHTTP applies the rules that hold for every request, and then routes it.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("X-Content-Type-Options", "nosniff")
	if err := errors.Join(checkHeaderSize(r), checkHost(r), s.checkOrigin(w, r)); err != nil {
		writeError(w, err)
		return
	}
	if r.Header.Get("Origin") != "" {
		w.Header().Set("Access-Control-Expose-Headers", "Retry-After, Content-Disposition, "+warningHeader)
	}
	if r.Method == http.MethodOptions {
		w.Header().Set("Access-Control-Allow-Methods", "GET, POST, PUT, DELETE, OPTIONS")
		w.Header().Set("Access-Control-Allow-Headers", "Content-Type, Authorization, Idempotency-Key, "+writerHeader+", "+noteHeader)
		w.Header().Set("Access-Control-Max-Age", "86400")
		w.WriteHeader(http.StatusNoContent)
		return
	}
	s.mux.ServeHTTP(w, r)
}

func checkHeaderSize(r *http.Request) error {
	size := len(r.RequestURI)
	for name, values := range r.Header {
		for _, value := range values {
			size += len(name) + len(value) + len(": \r\n")
		}
	}
	if size > maxHeaderBytes {
		return input.Errorf("bad_request", "the headers are %d bytes; the limit is %d", size, maxHeaderBytes)
	}
	return nil
}

// Serve answers on a listener until ctx ends. Short requests then finish, and long ones are undone and told to come back.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	requests, cancelRequests := context.WithCancelCause(context.WithoutCancel(ctx))
	defer cancelRequests(nil)
	server := &http.Server{
		Handler: s, ReadTimeout: readTimeout, IdleTimeout: 2 * time.Minute,
		// Well above our own limit, so that the refusal has the usual error body.
		MaxHeaderBytes: 16 * maxHeaderBytes,
		BaseContext:    func(net.Listener) context.Context { return requests },
		ErrorLog:       slog.NewLogLogger(slog.Default().Handler(), slog.LevelInfo),
	}
	failed := make(chan error, 2)
	if s.cluster != nil {
		go s.serveForwarded(requests, s.cluster.Start())
		defer context.AfterFunc(s.cluster.Life(), func() { failed <- context.Cause(s.cluster.Life()) })()
	}
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return errors.Join(err, server.Close())
	case <-ctx.Done():
	}
	if s.cluster != nil {
		s.cluster.Drain()
	}
	cancelRequests(input.Errorf(shuttingDown, "the server is shutting down; send the request again"))
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 3*time.Second)
	defer cancel()
	if server.Shutdown(grace) != nil {
		return server.Close()
	}
	return nil
}
