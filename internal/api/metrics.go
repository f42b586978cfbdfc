package api

import (
	"cmp"
	"log/slog"
	"net/http"
	"time"

	"worldsim/internal/format/input"
)

// account logs no query, which may hold a token.
func (c *call) account(since time.Time) {
	took, status := time.Since(since).Seconds(), cmp.Or(c.writer.status, http.StatusOK)
	c.metrics.observe(c.route, status, took)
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
