//go:build !js

package api

import (
	"net/http"
	"strconv"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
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

func (m metrics) observe(r *route, status int, seconds float64) {
	m.requests.WithLabelValues(r.method, r.path, strconv.Itoa(status)).Observe(seconds)
}

func getMetrics(c *call) (any, error) {
	c.metrics.handler.ServeHTTP(c.writer, c.request)
	return nil, nil
}
