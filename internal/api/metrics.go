package api

import (
	"cmp"
	"log/slog"
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"worldsim/internal/format/input"
)

type metrics struct {
	requests *prometheus.HistogramVec
	handler  http.Handler
}

func newMetrics(s *Server) metrics {
	registry := prometheus.NewRegistry()
	m := metrics{handler: promhttp.HandlerFor(registry, promhttp.HandlerOpts{}), requests: prometheus.NewHistogramVec(prometheus.HistogramOpts{
		Name: "worldsim_request_seconds", Help: "Time to answer a request.", Buckets: prometheus.ExponentialBuckets(0.00025, 4, 9),
	}, []string{"method", "route", "status"})}
	gauge := func(name, help string, value func() int) prometheus.Collector {
		return prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: "worldsim_" + name, Help: help}, func() float64 { return float64(value()) })
	}
	registry.MustRegister(m.requests, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
		gauge("worlds", "Worlds that the server holds.", s.host.Count),
		gauge("worlds_recovering", "Worlds that are still to be loaded.", s.host.Recovering),
		gauge("worlds_damaged", "Worlds that cannot be opened.", s.host.Damaged),
		gauge("streams", "Streams that are open.", func() int { return int(s.streams.Load()) }),
		gauge("store_chunks", "Chunks in the data directory.", func() int { return s.host.Store().ChunkCount() }),
		gauge("store_writable", "1 unless the disk is full or the store has failed.", func() int {
			return map[bool]int{true: 1}[s.host.Store().Writable() == nil]
		}),
		prometheus.NewCounterFunc(prometheus.CounterOpts{Name: "worldsim_ticks_total", Help: "Ticks taken by live worlds."}, func() float64 { return float64(s.host.Ticks()) }),
	)
	return m
}

// account logs no query, which may hold a token.
func (c *call) account(since time.Time) {
	took, status := time.Since(since).Seconds(), cmp.Or(c.writer.status, http.StatusOK)
	c.metrics.requests.WithLabelValues(c.route.method, c.route.path, strconv.Itoa(status)).Observe(took)
	level := slog.LevelDebug
	if status == http.StatusUnauthorized || status == http.StatusForbidden {
		level = slog.LevelInfo
	}
	if slog.Default().Enabled(c.context(), level) {
		actor := ""
		if c.grant != nil {
			actor = c.grant.Actor
		}
		slog.Log(c.context(), level, "request", "method", c.request.Method, "path", input.Shorten(c.request.URL.Path), "status", status, "actor", actor, "seconds", took)
	}
}

func getMetrics(c *call) (any, error) {
	c.metrics.handler.ServeHTTP(c.writer, c.request)
	return nil, nil
}

type readyReply struct {
	Ready bool `json:"ready"`
}

// ready gives no detail, since anyone may ask.
func ready(c *call) (readyReply, error) {
	if c.host.Recovering() > 0 {
		return readyReply{}, input.Errorf(notReady, "worlds are still being recovered")
	}
	if c.cluster != nil && c.cluster.Ready() != nil {
		return readyReply{}, input.Errorf(notReady, "the node is joining, catching up or draining, or has no majority")
	}
	if c.host.Store().Writable() != nil {
		return readyReply{}, input.Errorf(notReady, "the store takes no writes")
	}
	return readyReply{true}, nil
}
