package jet

import (
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"net"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
)

// Security is how the nodes of a cluster know each other.
type Security struct {
	// Secret is what all the nodes share. For an existing NATS it is a token, user:password, or the text of a .creds file.
	Secret string
	TLS    *tls.Config
}

// Link is a node's way to NATS: a server of its own, or one that exists.
type Link struct {
	url     string
	options []nats.Option
	conns   []*nats.Conn
	// These are nil unless the server is the node's own.
	server *server.Server
	folder *folder
}

// Dial is for an existing NATS, at one URL or several with commas between.
func Dial(urls, node string, security Security) *Link {
	l := &Link{url: urls, options: []nats.Option{nats.Name("worldsim " + node)}}
	switch user, password, isPair := strings.Cut(security.Secret, ":"); {
	case strings.Contains(security.Secret, "BEGIN NATS USER JWT"):
		l.options = append(l.options, nats.UserCredentialBytes([]byte(security.Secret)))
	case isPair:
		l.options = append(l.options, nats.UserInfo(user, password))
	case security.Secret != "":
		l.options = append(l.options, nats.Token(security.Secret))
	}
	if security.TLS != nil {
		l.options = append(l.options, nats.Secure(security.TLS))
	}
	return l
}

// Peer says how to run a NATS server that is one of a cluster's.
type Peer struct {
	Node      string
	Listen    string   // HOST:PORT
	Advertise string   // where the others reach that, if it is elsewhere
	Peers     []string // likewise
	Data      string
	Reserve   uint64 // bytes of free disk under which writes are refused
	Security
}

// Embed takes a directory and starts a server in this process. It does not wait for the peers.
func Embed(p Peer) (*Link, error) {
	options, err := p.options()
	if err != nil {
		return nil, err
	}
	l := &Link{}
	if l.folder, err = openFolder(p.Data, p.Node, p.Reserve); err != nil {
		return nil, err
	}
	if err = l.folder.markAsMade(); err == nil { // at once, so that `worldsim serve` never takes it for its own
		err = l.start(options)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("the node cannot start on %s: %w", p.Listen, err), l.Close())
	}
	l.options = []nats.Option{nats.InProcessServer(l.server), nats.Token(options.Authorization)}
	return l, nil
}

func (p *Peer) options() (*server.Options, error) {
	host, digits, err := net.SplitHostPort(p.Listen)
	if err != nil {
		return nil, err
	}
	port, err := strconv.Atoi(digits)
	options := &server.Options{
		ServerName: p.Node, NoSigs: true, JetStream: true, StoreDir: p.Data, SyncAlways: true, JetStreamMaxStore: math.MaxInt64 / 2,
		// NATS starts no routes unless it listens for clients too. Only this process knows the token.
		Host: "127.0.0.1", Port: server.RANDOM_PORT, Authorization: rand.Text(),
		Cluster: server.ClusterOpts{
			Name: "worldsim", Host: host, Port: port, Advertise: p.Advertise, NoAdvertise: true, TLSConfig: p.TLS, TLSTimeout: 5, ConnectRetries: 30,
			PingInterval: 2 * time.Second, MaxPingsOut: 3, // so that a link that was cut is made anew soon after it heals
			Compression: server.CompressionOpts{Mode: server.CompressionOff},
		},
	}
	var user *url.Userinfo
	if p.Secret != "" {
		options.Cluster.Username, options.Cluster.Password = "worldsim", p.Secret
		user = url.UserPassword(options.Cluster.Username, p.Secret)
	}
	for _, peer := range p.Peers {
		options.Routes = append(options.Routes, &url.URL{Scheme: "nats-route", Host: peer, User: user})
	}
	return options, err
}

func (l *Link) start(options *server.Options) (err error) {
	if l.server, err = server.NewServer(options); err != nil {
		return err
	}
	fatal := make(chan string, 1)
	l.server.SetLogger(peerLogger{logger{fatal, func(error) {}}}, false, false)
	l.server.Start()
	for start := time.Now(); time.Since(start) < patience; {
		select {
		case text := <-fatal:
			return errors.New(text)
		default:
		}
		if l.server.ReadyForConnections(100 * time.Millisecond) {
			return nil
		}
	}
	return errors.New("NATS did not start")
}

// peerLogger is quiet about a peer that is not up, which the cluster reports in its own way.
type peerLogger struct{ logger }

func (l peerLogger) Errorf(format string, args ...any) {
	if strings.HasPrefix(format, "Error trying to connect to route") {
		l.Warnf(format, args...)
	} else {
		l.logger.Errorf(format, args...)
	}
}

// Connect returns a connection that lasts until Close. It must not be called from several goroutines.
func (l *Link) Connect() (*nats.Conn, error) {
	conn, err := nats.Connect(l.url, append(l.options,
		nats.MaxReconnects(-1), nats.ReconnectWait(250*time.Millisecond), nats.IgnoreAuthErrorAbort(), nats.Timeout(10*time.Second),
		nats.PingInterval(2*time.Second), nats.MaxPingsOutstanding(3), nats.ReconnectBufSize(-1), // what could not be sent is stale by then
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { slog.Warn("nats", "error", err) }),
	)...)
	if err != nil {
		return nil, fmt.Errorf("NATS cannot be reached: %w", err)
	}
	if l.conns = append(l.conns, conn); conn.MaxPayload() < 1<<20 {
		return nil, fmt.Errorf("NATS has a max_payload of %d bytes; it must be at least 1 MiB", conn.MaxPayload())
	}
	return conn, nil
}

// IsEmbedded reports whether the other nodes need this one for their majority.
func (l *Link) IsEmbedded() bool { return l.server != nil }

// CaughtUp fails while the node's own replicas are behind, when stopping another node would stall the cluster.
func (l *Link) CaughtUp() error {
	if l.server != nil {
		if health := l.server.Healthz(nil); health.Error != "" {
			return errors.New(health.Error)
		}
	}
	return nil
}

// Close ends the connections and the server, which first hands on whatever it leads.
func (l *Link) Close() error {
	for _, conn := range l.conns {
		conn.Close()
	}
	if l.server != nil {
		l.server.Shutdown()
		l.server.WaitForShutdown()
	}
	if l.folder != nil {
		return l.folder.close()
	}
	return nil
}
