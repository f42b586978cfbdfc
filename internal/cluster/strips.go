package cluster

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"slices"
	"time"

	"worldsim/internal/cluster/tunnel"
	"worldsim/internal/host"
	"worldsim/internal/sim/grid"
)

// lender is the nodes that step the strips of this process's grids.
type lender struct {
	*directory
	hub  *tunnel.Hub
	self Status
}

// others leaves out a node as soon as it has missed a beat or two, since a strip is quickly done again here.
func (l *lender) others() []*member {
	return slices.DeleteFunc(l.up(l.self.Numerics), func(m *member) bool { return m.Address == l.hub.Address || time.Since(m.seen) > 3*beatEvery })
}

func (l *lender) Nodes() int { return 1 + len(l.others()) }

func (l *lender) Dial(worker int) (io.ReadWriteCloser, string) {
	others := l.others()
	if turn := worker % (1 + len(others)); turn > 0 {
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		if conn, err := l.hub.Dial(ctx, others[turn-1].Address, stripService); err == nil {
			return conn, others[turn-1].Name
		}
	}
	return nil, l.self.Name
}

func serveStrips(listener net.Listener, h *host.Host) {
	for {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		go func() {
			defer h.CountBusy(time.Now())
			err := h.CheckMemory()
			if err == nil {
				err = grid.ServeStrip(conn, h.Pool)
			}
			if err = errors.Join(err, conn.Close()); err != nil {
				slog.Debug("a strip was left to its owner", "error", err)
			}
		}()
	}
}
