package api

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"worldsim/internal/host"
	"worldsim/internal/num"
	"worldsim/internal/world"
)

const (
	ball   = `{"type": "spawn_sphere", "pos": [0, 2, 0], "radius": 0.1}`
	puddle = `{"type": "spawn_fluid", "center": [0, 0.5, 0], "radius": 0.15}`
)

func TestMain(m *testing.M) {
	slog.SetLogLoggerLevel(slog.LevelError)
	m.Run()
}

type client struct {
	*testing.T
	url, token string
	stop       func()
}

func serve(t *testing.T, origins ...string) *client {
	return serveWith(t, func(s *Server) { s.origins = origins })
}

func serveWith(t *testing.T, prepare func(*Server)) *client {
	pool := num.NewPool(2, true)
	handler := New(host.New(pool), nil)
	prepare(handler)
	server := httptest.NewServer(handler)
	stop := sync.OnceFunc(func() {
		if err := handler.host.Close(); err != nil {
			t.Error(err)
		}
		server.Close()
		pool.Close()
	})
	t.Cleanup(stop)
	return &client{T: t, url: server.URL, stop: stop}
}

func (c client) as(token string) *client {
	c.token = token
	return &c
}

// refused checks a failure's status and code.
func (c *client) refused(r reply, status int, code string) {
	c.Helper()
	if r.status != status || r.str("error.code") != code {
		c.Errorf("want %d %s, got %d %.300s", status, code, r.status, r.text)
	}
}

type reply struct {
	status int
	header http.Header
	text   string
	body   any
}

// do sends "METHOD path" with headers given as name, value, ….
func (c *client) do(call, body string, headers ...string) reply {
	c.Helper()
	method, path, _ := strings.Cut(call, " ")
	request, err := http.NewRequest(method, c.url+path, strings.NewReader(body))
	if err != nil {
		c.Fatal(err)
	}
	if c.token != "" {
		request.Header.Set("Authorization", "Bearer "+c.token)
	}
	for ; len(headers) > 0; headers = headers[2:] {
		if request.Header.Set(headers[0], headers[1]); headers[0] == "Host" {
			request.Host = headers[1]
		}
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		c.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	text, _ := io.ReadAll(response.Body)
	r := reply{status: response.StatusCode, header: response.Header, text: string(text)}
	_ = json.Unmarshal(text, &r.body) // the viewer's files are not JSON
	return r
}

func (c *client) ok(call, body string, headers ...string) reply {
	c.Helper()
	r := c.do(call, body, headers...)
	if r.status/100 != 2 {
		c.Fatalf("%s: %d %s", call, r.status, r.text)
	}
	return r
}

// create returns the path of a new paused world.
func (c *client) create(config string) string {
	c.Helper()
	return "/v1/worlds/" + c.ok("POST /v1/worlds", `{"auto_start": false, "config": `+config+`}`).str("id")
}

func idOf(path string) string { return strings.TrimPrefix(path, "/v1/worlds/") }

// at follows a path such as "worlds.0.id", and reports whether it is there.
func (r reply) at(path string) (value any, found bool) {
	value, found = r.body, true
	for key := range strings.SplitSeq(path, ".") {
		index, _ := strconv.Atoi(key)
		if list, isList := value.([]any); isList && index < len(list) {
			value = list[index]
		} else {
			object, _ := value.(map[string]any)
			value, found = object[key]
		}
	}
	return value, found
}

func (r reply) str(path string) string {
	value, _ := r.at(path)
	return fmt.Sprint(value)
}

func (r reply) number(path string) float64 {
	x, _ := strconv.ParseFloat(r.str(path), 64)
	return x
}

func (r reply) bytes(path string) []byte {
	packed, _ := base64.StdEncoding.DecodeString(r.str(path))
	return packed
}

func (r reply) column(path string) []float64 { return world.F64(r.bytes(path)).Values() }

// expect checks "path=value" for a value, and a bare path for being there.
func (c *client) expect(r reply, claims string) {
	c.Helper()
	for claim := range strings.FieldsSeq(claims) {
		path, want, hasValue := strings.Cut(claim, "=")
		if _, found := r.at(path); !found || hasValue && r.str(path) != want {
			c.Errorf("want %s, got %s in %.400s", claim, r.str(path), r.text)
		}
	}
}

// eventually waits for something that the clock brings about. The deadline only ends a test that has failed.
func (c *client) eventually(what string, happened func() bool) {
	c.Helper()
	for deadline := time.Now().Add(time.Minute); !happened(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			c.Fatalf("never happened: %s", what)
		}
	}
}

func repeat(item string, n int) string { return strings.Repeat(item+",", n-1) + item }
