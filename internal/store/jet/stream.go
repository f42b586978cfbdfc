package jet

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"worldsim/internal/format/input"
	"worldsim/internal/store"
)

var errEmptyReply = errors.New("its reply is empty")

// Stream is a replicated stream of messages under names. Its calls try again through an election,
// until their context ends.
type Stream struct {
	conn   *nats.Conn
	js     jetstream.JetStream
	config jetstream.StreamConfig
	prefix string
	// LongestTry bounds the wait for one answer, which grows in case the server is only slow.
	LongestTry time.Duration
}

// Stream returns one on a connection of its own. With keepsLast, a message replaces the last of its name.
func (l *Link) Stream(name string, keepsLast bool) (s *Stream, err error) {
	s = &Stream{prefix: "worldsim." + name + ".", LongestTry: 3 * time.Second}
	s.config = jetstream.StreamConfig{
		Name: "WORLDSIM_" + strings.ToUpper(name), Subjects: []string{s.prefix + ">"}, Storage: jetstream.FileStorage, Replicas: 3,
		Metadata: map[string]string{formatKey: strconv.Itoa(store.Format)},
	}
	if keepsLast {
		s.config.MaxMsgsPerSubject, s.config.AllowDirect = 1, true
	}
	if s.conn, err = l.Connect(); err != nil {
		return nil, err
	}
	if s.conn.ConnectedClusterName() == "" {
		s.config.Replicas = 1
	}
	s.js, err = jetstream.New(s.conn)
	return s, err
}

const formatKey = "worldsim.format"

// Create makes the stream unless it exists. It tries once.
func (s *Stream) Create(ctx context.Context) error {
	stream, err := s.js.Stream(ctx, s.config.Name)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		stream, err = s.js.CreateStream(ctx, s.config)
	}
	if err != nil {
		return err
	}
	if format := stream.CachedInfo().Config.Metadata[formatKey]; format != s.config.Metadata[formatKey] {
		return fmt.Errorf("the stream %s is of format %q; %w", s.config.Name, format, store.ErrOtherFormat)
	}
	return nil
}

// persist calls try until that succeeds or has a final answer. A leader that has died answers nothing, so each try is short.
func (s *Stream) persist(ctx context.Context, try func(context.Context) error) error {
	const firstWait, pause = time.Second, 50 * time.Millisecond
	for wait := firstWait; ; {
		attempt, cancel := context.WithTimeout(ctx, wait)
		err := try(attempt)
		cancel()
		if err == nil || errors.Is(err, store.ErrMissing) || errors.Is(err, store.ErrFenced) {
			return err
		}
		if errors.Is(err, context.DeadlineExceeded) {
			wait = min(wait+firstWait/2, s.LongestTry)
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return input.Errorf(store.Unavailable, "JetStream has no majority, or cannot be reached (%v)", err)
		}
	}
}

// call is one request to the stream's leader.
func (s *Stream) call(ctx context.Context, subject string, request, reply any) error {
	text, _ := json.Marshal(request) // these always encode
	m, err := s.conn.RequestWithContext(ctx, fmt.Sprintf(subject, s.config.Name), text)
	if err != nil {
		return err
	}
	return json.Unmarshal(m.Data, reply)
}

// Put stores a message. If after is given, the last of its name must have that sequence, or there must be none and it is 0.
func (s *Stream) Put(ctx context.Context, name string, after *uint64, data []byte) (sequence uint64, err error) {
	m := &nats.Msg{Subject: s.prefix + name, Data: data}
	if after != nil {
		m.Header = nats.Header{server.JSExpectedLastSubjSeq: {strconv.FormatUint(*after, 10)}}
	}
	mayHaveLanded := false
	err = s.persist(ctx, func(ctx context.Context) error {
		var ack server.JSPubAckResponse
		reply, err := s.conn.RequestMsgWithContext(ctx, m)
		if err == nil {
			err = json.Unmarshal(reply.Data, &ack)
		}
		switch {
		case err == nil && ack.Error == nil && ack.PubAck != nil:
			sequence = ack.Sequence
			return nil
		case err != nil || !server.IsNatsErr(ack.Error, server.JSStreamWrongLastSequenceErrF):
			mayHaveLanded = true
			return cmp.Or(err, ack.ToError(), errEmptyReply)
		case !mayHaveLanded:
			return store.ErrFenced
		}
		sequence, err = s.findOwn(ctx, m, *after)
		return err
	})
	return sequence, err
}

// findOwn tells whether what refused a message was an earlier try of it, or another writer.
func (s *Stream) findOwn(ctx context.Context, m *nats.Msg, after uint64) (uint64, error) {
	last, err := s.get(ctx, server.JSApiMsgGetRequest{LastFor: m.Subject})
	switch isMissing := errors.Is(err, store.ErrMissing); {
	case err != nil && !isMissing:
		return 0, err
	case isMissing && after == 0 || !isMissing && last.Sequence <= after:
		return 0, errors.New("what refused it cannot be read yet")
	case isMissing || !bytes.Equal(last.Data, m.Data):
		return 0, store.ErrFenced
	}
	return last.Sequence, nil
}

func (s *Stream) get(ctx context.Context, request server.JSApiMsgGetRequest) (store.Message, error) {
	var reply server.JSApiMsgGetResponse
	switch err := s.call(ctx, server.JSApiMsgGetT, request, &reply); {
	case err != nil:
		return store.Message{}, err
	case server.IsNatsErr(reply.Error, server.JSNoMessageFoundErr):
		return store.Message{}, store.ErrMissing
	case reply.Message == nil:
		return store.Message{}, cmp.Or(reply.ToError(), errEmptyReply)
	}
	return store.Message{Sequence: reply.Message.Sequence, Data: reply.Message.Data}, nil
}

func (s *Stream) persistInGetting(ctx context.Context, request server.JSApiMsgGetRequest) (m store.Message, err error) {
	err = s.persist(ctx, func(ctx context.Context) (err error) {
		m, err = s.get(ctx, request)
		return err
	})
	return m, err
}

// Last asks the leader for the last message of a name.
func (s *Stream) Last(ctx context.Context, name string) (store.Message, error) {
	return s.persistInGetting(ctx, server.JSApiMsgGetRequest{LastFor: s.prefix + name})
}

// anyCopy is for a name whose messages are all alike. It tries the nearest replica before the leader, which answers in base64.
func (s *Stream) anyCopy(ctx context.Context, name string) ([]byte, error) {
	briefly, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	m, err := s.conn.RequestWithContext(briefly, fmt.Sprintf(server.JSDirectGetLastBySubjectT, s.config.Name, s.prefix+name), nil)
	if err == nil && m.Header.Get(server.JSSequence) != "" {
		return m.Data, nil
	}
	last, err := s.Last(ctx, name)
	return last.Data, err
}

// After returns some of the messages that follow a sequence, in order and with none left out. Any replica
// answers, so there may be more even if it returns none.
func (s *Stream) After(ctx context.Context, sequence uint64) (found []store.Named, err error) {
	request, _ := json.Marshal(server.JSApiMsgGetRequest{Seq: sequence + 1, NextFor: s.prefix + ">", Batch: 4096, MaxBytes: 4 << 20}) // it always encodes
	err = s.persist(ctx, func(ctx context.Context) error {
		replies, err := s.conn.SubscribeSync(s.conn.NewInbox())
		if err != nil {
			return err
		}
		defer func() { _ = replies.Unsubscribe() }() // it fails only if the connection has gone
		found, err = nil, s.conn.PublishRequest(fmt.Sprintf(server.JSDirectMsgGetT, s.config.Name), replies.Subject, request)
		for last := "0"; err == nil; {
			var m *nats.Msg
			switch m, err = replies.NextMsgWithContext(ctx); {
			case err != nil:
			case m.Header.Get("Status") == strconv.Itoa(http.StatusNotFound) || m.Header.Get("Description") == "EOB":
				return nil
			case m.Header.Get(server.JSLastSequence) != last:
				return fmt.Errorf("a batch of messages was broken: %v", m.Header)
			default:
				last = m.Header.Get(server.JSSequence)
				one := store.Named{Name: strings.TrimPrefix(m.Header.Get(server.JSSubject), s.prefix)}
				one.Data = m.Data
				one.Sequence, err = strconv.ParseUint(last, 10, 64)
				found = append(found, one)
			}
		}
		return err
	})
	return found, err
}

// Purge drops the messages of a name that come before a sequence, or all if that is 0.
func (s *Stream) Purge(ctx context.Context, name string, before uint64) error {
	return s.persist(ctx, func(ctx context.Context) error {
		var reply server.JSApiStreamPurgeResponse
		err := s.call(ctx, server.JSApiStreamPurgeT, server.JSApiStreamPurgeRequest{Subject: s.prefix + name, Sequence: before}, &reply)
		return cmp.Or(err, reply.ToError())
	})
}

// Names lists them, with a sequence that the stream had reached before.
func (s *Stream) Names(ctx context.Context) (names []string, reached uint64, err error) {
	stream, err := s.js.Stream(ctx, s.config.Name)
	if err != nil {
		return nil, 0, err
	}
	reached = stream.CachedInfo().State.LastSeq
	info, err := stream.Info(ctx, jetstream.WithSubjectFilter(">"))
	if err != nil {
		return nil, 0, err
	}
	for subject := range info.State.Subjects {
		names = append(names, strings.TrimPrefix(subject, s.prefix))
	}
	return names, reached, nil
}

// Replicas returns them with the leader first. It tries once.
func (s *Stream) Replicas(ctx context.Context) ([]store.Replica, error) {
	stream, err := s.js.Stream(ctx, s.config.Name)
	if err != nil {
		return nil, err
	}
	group := cmp.Or(stream.CachedInfo().Cluster, &jetstream.ClusterInfo{Leader: s.conn.ConnectedServerName()})
	var replicas []store.Replica
	if group.Leader != "" {
		replicas = append(replicas, store.Replica{Name: group.Leader, Leader: true, Current: true})
	}
	for _, peer := range group.Replicas {
		replicas = append(replicas, store.Replica{Name: peer.Name, Current: peer.Current && !peer.Offline})
	}
	return replicas, nil
}
