package api

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"worldsim/internal/format/input"
	"worldsim/internal/host"
	"worldsim/internal/world"
)

// route is one method on one path. The OpenAPI description is made from the routes.
type route struct {
	method, path, summary string
	status                int
	query                 []parameter
	request, reply        reflect.Type
	// requestMedia and replyMedia are the media types of bodies that are not JSON.
	requestMedia, replyMedia string
	// worldFirst reports an unknown world before a wrong field. WorldSim 0.1 does so on some routes.
	worldFirst bool
	// run returns the reply, or nil if it has written its own.
	run func(c *call) (any, error)
}

type parameter struct{ name, kind, doc string }

// plain declares a route that reads no body.
func plain[Reply any](method, path string, status int, summary string, run func(*call) (Reply, error), query ...parameter) route {
	return route{
		method: method, path: path, summary: summary, status: status, query: query, reply: reflect.TypeFor[Reply](),
		run: func(c *call) (any, error) {
			if err := c.enforceStrict(); err != nil {
				return nil, err
			}
			return run(c)
		},
	}
}

// posted declares a route that reads a JSON body.
func posted[Request, Reply any](method, path string, status int, summary string, run func(*call, *Request) (Reply, error)) route {
	return route{
		method: method, path: path, summary: summary, status: status, request: reflect.TypeFor[Request](), reply: reflect.TypeFor[Reply](),
		run: func(c *call) (any, error) {
			var request Request
			if err := c.decode(&request); err != nil {
				return nil, err
			}
			return run(c, &request)
		},
	}
}

// answering declares a reply that is not JSON. The route returns it as a raw.
func (r route) answering(media string) route {
	r.replyMedia = media
	return r
}

// taking declares a body that the route reads itself.
func (r route) taking(media string) route {
	r.requestMedia = media
	return r
}

func (r route) findingWorldFirst() route {
	r.worldFirst = true
	return r
}

// call is one request on its way through a route.
type call struct {
	*Server
	// Reader gathers the warnings: first those about the request, then those about what it did.
	input.Reader
	route   *route
	writer  http.ResponseWriter
	request *http.Request
	query   map[string]string
	strict  bool
}

func (s *Server) handler(r route) http.HandlerFunc {
	return func(w http.ResponseWriter, request *http.Request) {
		defer func() {
			if cause := recover(); cause != nil {
				writeError(w, fmt.Errorf("internal error: %v", cause))
			}
		}()
		c := &call{Server: s, route: &r, writer: w, request: request}
		c.readQuery()
		reply, err := r.run(c)
		switch body, isRaw := reply.(raw); {
		case err != nil:
			writeError(w, err)
		case isRaw:
			writeRaw(w, r.replyMedia, body, c.Warnings.List())
		case reply != nil:
			writeJSON(w, r.status, reply, c.Warnings.List())
		}
	}
}

func (c *call) context() context.Context { return c.request.Context() }

func (c *call) world() (*host.Live, error) { return c.host.Find(c.request.PathValue("id")) }

// read runs a function that looks at the world of the path.
func (c *call) read(read func(*host.Live, *world.World)) error {
	live, err := c.world()
	if err != nil {
		return err
	}
	return live.Read(c.context(), func(w *world.World) error {
		read(live, w)
		return nil
	})
}

// change runs a function that changes the world of the path.
func (c *call) change(change func(*host.Live, *world.World) error) error {
	live, err := c.world()
	if err != nil {
		return err
	}
	warnings, err := live.Change(c.context(), func(w *world.World) error { return change(live, w) })
	c.Warnings.Add(warnings...)
	return err
}

// enforceStrict must be called after a request is read and before it changes anything.
func (c *call) enforceStrict() error {
	if warnings := c.Warnings.List(); c.strict && len(warnings) > 0 {
		return input.Errorf("bad_request", "strict=true refuses what would be a warning: %s", strings.Join(warnings, "; "))
	}
	return nil
}

func (c *call) readBody() ([]byte, error) {
	if c.request.ContentLength > maxBodyBytes {
		return nil, errBodyTooLarge
	}
	var text bytes.Buffer
	text.Grow(int(min(max(c.request.ContentLength, 0), 1<<20)) + bytes.MinRead) // a header alone claims little
	if _, err := text.ReadFrom(http.MaxBytesReader(c.writer, c.request.Body, maxBodyBytes)); err != nil {
		if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
			return nil, errBodyTooLarge
		}
		return nil, input.Errorf("bad_request", "the body did not arrive whole within %v", readTimeout)
	}
	return text.Bytes(), nil
}

func (c *call) decode(request any) error {
	text, err := c.readBody()
	if err != nil {
		return err
	}
	body, err := input.Parse(text)
	if err == nil && c.route.worldFirst {
		_, err = c.world()
	}
	if err != nil {
		return err
	}
	if _, readsItself := request.(input.Custom); !readsItself && !body.Absent() && !body.IsObject() {
		c.Warnings.Add(fmt.Sprintf("the body is %s and was ignored; it must be an object", body))
		body = input.Value{}
	}
	if err := c.Decode(body, request); err != nil {
		return err
	}
	return c.enforceStrict()
}

// readQuery leaves a plus as it is, so that x=1e+3 is a number.
func (c *call) readQuery() {
	if c.request.URL.RawQuery == "" {
		return
	}
	c.query = map[string]string{}
	known := []string{"strict"}
	for _, p := range c.route.query {
		known = append(known, p.name)
	}
	unescape := func(text string) string {
		if plain, err := url.PathUnescape(text); err == nil {
			return plain
		}
		return text
	}
	for pair := range strings.SplitSeq(c.request.URL.RawQuery, "&") {
		name, value, _ := strings.Cut(pair, "=")
		name = unescape(name)
		if _, repeated := c.query[name]; repeated {
			c.Warnf("?"+name, "is given twice; the first was used")
		} else if c.query[name] = unescape(value); name != "" && !slices.Contains(known, name) {
			c.WarnUnknown("?"+name, known)
		}
	}
	c.strict = c.queryFlag("strict")
}

func (c *call) queryFlag(name string) bool {
	switch text, given := c.query[name]; {
	case text == "1" || text == "true" || text == "yes":
		return true
	case given && text != "0" && text != "false" && text != "no":
		c.Warnf("?"+name, "is %q, which counts as false; true is 1, true or yes", input.Shorten(text))
	}
	return false
}

// queryNumber returns a parameter, or with a warning the fallback if it cannot be read.
func (c *call) queryNumber(name string, fallback float64) float64 {
	text, given := c.query[name]
	if !given {
		return fallback
	}
	x, err := strconv.ParseFloat(text, 64)
	if err != nil && !math.IsInf(x, 0) {
		c.Warnf("?"+name, "is %q, so %g was used; it must be a number", input.Shorten(text), fallback)
		return fallback
	}
	return x
}
