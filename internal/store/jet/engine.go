package jet

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"strings"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// engine is a running JetStream.
type engine struct {
	server *server.Server
	// writing ends when JetStream gives up on a file, after which it leaves writes unanswered.
	writing context.Context
	// Each stream has a connection of its own, so that a record does not wait behind a chunk.
	conns   [kinds]*nats.Conn
	streams [kinds]jetstream.Stream
}

func startEngine(f *folder) (*engine, error) {
	s, err := server.NewServer(&server.Options{
		ServerName: "worldsim", DontListen: true, NoSigs: true, JetStream: true, StoreDir: f.path,
		SyncAlways:        true,              // or it syncs every two minutes
		JetStreamMaxStore: math.MaxInt64 / 2, // the folder has its own check
		WriteDeadline:     patience,
	})
	if err != nil {
		return nil, err
	}
	writing, giveUp := context.WithCancelCause(context.Background())
	e := &engine{server: s, writing: writing}
	fatal := make(chan string, 1)
	s.SetLogger(logger{fatal, giveUp}, false, false)
	s.Start()
	select {
	case text := <-fatal:
		err = errors.New(text)
	default:
		err = e.connect(f)
	}
	if err != nil {
		e.stop()
		return nil, fmt.Errorf("the store in %s cannot be opened: %w", f.path, err)
	}
	return e, nil
}

func (e *engine) connect(f *folder) (err error) {
	if !e.server.ReadyForConnections(patience) {
		return errors.New("JetStream did not start")
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	for which := range kinds {
		if e.conns[which], err = nats.Connect("", nats.InProcessServer(e.server), nats.NoReconnect(), nats.Timeout(patience)); err != nil {
			return err
		}
		js, err := jetstream.New(e.conns[which])
		if err != nil {
			return err
		}
		config := jetstream.StreamConfig{Name: which.stream(), Subjects: []string{which.subject("*")}, Storage: jetstream.FileStorage, AllowAtomicPublish: true}
		if which == chunks { // a direct read may be stale, which a chunk never is
			config.MaxMsgsPerSubject, config.AllowDirect = 1, true
		}
		if f.isNew {
			e.streams[which], err = js.CreateOrUpdateStream(ctx, config)
		} else if e.streams[which], err = js.Stream(ctx, config.Name); errors.Is(err, jetstream.ErrStreamNotFound) {
			if cause := f.checkRoomToRecover(); cause != nil {
				return cause
			}
			return fmt.Errorf("%s is missing or damaged; restore a backup into a new directory", f.streamPath(config.Name, "meta.inf"))
		}
		if err != nil {
			return err
		}
	}
	return f.markAsMade()
}

func (e *engine) stop() {
	for _, conn := range e.conns {
		conn.Close()
	}
	e.server.Shutdown()
	e.server.WaitForShutdown()
}

// logger passes on what JetStream has to say of trouble.
type logger struct {
	fatal  chan string
	giveUp context.CancelCauseFunc
}

func (logger) Noticef(string, ...any) {}
func (logger) Debugf(string, ...any)  {}
func (logger) Tracef(string, ...any)  {}

// Warnf is quiet, because every start after a crash has warnings.
func (logger) Warnf(format string, args ...any) {
	slog.Debug("jetstream", "message", fmt.Sprintf(format, args...))
}

func (l logger) Errorf(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	if _, cause, isFinal := strings.Cut(text, "critical write error: "); isFinal {
		l.giveUp(errors.New(cause))
	}
	slog.Error("jetstream", "message", text)
}

func (l logger) Fatalf(format string, args ...any) {
	select {
	case l.fatal <- fmt.Sprintf(format, args...):
	default:
		l.Errorf(format, args...)
	}
}
