package api

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"worldsim/internal/access"
	"worldsim/internal/format/input"
	"worldsim/internal/host"
	"worldsim/internal/world"
)

// call is one request on its way through a route.
type call struct {
	*Server
	// Reader gathers the warnings: first those about the request, then those about what it did.
	input.Reader
	route   *route
	writer  *recorder
	request *http.Request
	ctx     context.Context
	grant   *access.Grant
	caller  host.Caller
	query   map[string]string
	strict  bool
	body    func() ([]byte, error) // once it has been read

	// In a cluster: that no node has what the path names, that this one has not, and the materials that none has.
	isUnknown, wasElsewhere bool
	lacks                   map[string]bool
}

func (s *Server) handler(r route) http.HandlerFunc {
	r = r.settled()
	return func(w http.ResponseWriter, request *http.Request) {
		c := &call{Server: s, route: &r, writer: &recorder{ResponseWriter: w}, request: request, ctx: request.Context()}
		defer c.account(time.Now())
		c.readQuery()
		err := c.admit()
		if err == nil {
			c.caller, c.ctx = callerFor(c.grant, r.action), host.WithCaller(c.ctx, &c.caller)
			c.IsDefined, err = c.hasMaterial, cmp.Or(c.readCallerHeaders(), c.readKey())
		}
		if err == nil {
			err = c.dispatch()
		}
		if err != nil {
			c.fail(err)
		}
	}
}

func (c *call) answer() {
	defer func() {
		cause := recover()
		if err, _ := cause.(error); errors.Is(err, http.ErrAbortHandler) {
			panic(cause)
		}
		if cause != nil {
			c.fail(fmt.Errorf("internal error: %v", cause))
		}
	}()
	var reply any
	var err error
	if c.route.action != "" && c.route.method != http.MethodDelete { // one who is over quota may still tidy up
		err = c.charge(1)
	}
	if err == nil {
		reply, err = c.route.run(c)
	}
	if file, isFile := reply.(download); isFile && err == nil {
		reply, err = nil, c.send(file)
	}
	switch body, isRaw := reply.(raw); {
	case input.HasCode(err, host.Elsewhere):
		c.wasElsewhere = true
	case err != nil:
		c.fail(err)
	case isRaw:
		addWarningHeaders(c.writer.Header(), c.Warnings.List())
		writeBody(c.writer, http.StatusOK, c.route.replyMedia, body)
	case reply != nil:
		writeJSON(c.writer, c.route.status, reply, c.Warnings.List())
	}
}

func (c *call) fail(err error) {
	if errors.Is(err, context.Canceled) && c.ctx.Err() != nil {
		err = context.Cause(c.ctx)
	}
	switch {
	case c.isForwarded() && input.HasCode(err, shuttingDown):
		err = host.ErrElsewhere
	case !c.isForwarded() && input.HasCode(err, host.Elsewhere):
		err = input.Errorf(host.Unreachable, "the node that should answer is leaving, or has left; send the request again")
	}
	writeError(c.writer, err)
}

func (c *call) context() context.Context { return c.ctx }

// world returns that of the path, on the node that has it.
func (c *call) world() (*host.Live, error) {
	id := c.request.PathValue("id")
	live, err := c.host.Find(id)
	switch {
	case c.isUnknown:
		return nil, host.NoSuchWorld(id)
	case err != nil && c.cluster != nil:
		return nil, host.ErrElsewhere
	case err != nil:
		return nil, err
	}
	return live, c.checkAccess(id, live.Maker.Actor)
}

// read runs a function that looks at the world of the path, or at its past if the route and the query say so.
func (c *call) read(read func(*host.Live, *world.World)) error {
	var tick *uint64
	live, err := c.world()
	if err == nil && slices.Contains(c.route.query, atTickParameter) {
		tick, err = c.queryCount(atTickParameter.name)
	}
	if err != nil {
		return err
	}
	warnings, err := live.ReadAt(c.context(), tick, func(w *world.World) error {
		read(live, w)
		return nil
	})
	c.Warnings.Add(warnings...)
	return err
}

// change runs a function that changes the world of the path, and fills the reply.
func (c *call) change(reply any, change func(*host.Live, *world.World) error) error {
	live, err := c.world()
	if err != nil {
		return err
	}
	warnings, err := live.Change(c.context(), reply, func(w *world.World) error { return change(live, w) })
	c.Warnings.Add(warnings...)
	return err
}

// enforceStrict must be called after a request is read and before it changes anything.
func (c *call) enforceStrict() error {
	if warnings := c.Warnings.Slips(); c.strict && len(warnings) > 0 {
		return input.Errorf("bad_request", "strict=true refuses what would be a warning: %s", strings.Join(warnings, "; "))
	}
	return nil
}

func (c *call) readBody() ([]byte, error) {
	if c.body == nil {
		c.body = sync.OnceValues(c.receiveBody)
	}
	return c.body()
}

func (c *call) receiveBody() ([]byte, error) {
	if c.route.requestMedia == outputsMedia && c.request.ContentLength > 0 {
		return c.receiveLargeBody()
	}
	if c.request.ContentLength > maxBodyBytes {
		return nil, errBodyTooLarge
	}
	var text bytes.Buffer
	text.Grow(int(min(max(c.request.ContentLength, 0), 1<<20)) + bytes.MinRead) // a header alone claims little
	if _, err := text.ReadFrom(http.MaxBytesReader(c.writer.ResponseWriter, c.request.Body, maxBodyBytes)); err != nil {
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
	known := []string{"strict", "token"}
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
