package api

import (
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"worldsim/internal/access"
	"worldsim/internal/format/input"
	"worldsim/internal/host"
)

// secret is the request's token. A browser cannot set a header on a WebSocket or an image, so a GET may have it in the query.
func (c *call) secret() string {
	scheme, secret, _ := strings.Cut(c.request.Header.Get("Authorization"), " ")
	if strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(secret)
	}
	if c.route.method == http.MethodGet {
		return c.query["token"]
	}
	return ""
}

// admit comes before anything is looked up, so that a refusal does not tell whether a world exists.
func (c *call) admit() error {
	if c.grant = access.Unrestricted(); c.Tokens == nil || c.route.role == access.Anyone {
		return nil
	}
	if c.grant = c.Tokens.Find(c.secret()); c.grant == nil {
		c.writer.Header().Set("WWW-Authenticate", `Bearer realm="WorldSim"`)
		if c.secret() == "" {
			return input.Errorf("unauthorized", "this server needs a token, in the header Authorization: Bearer TOKEN")
		}
		return input.Errorf("unauthorized", "the token is not one of this server's")
	}
	if c.grant.Role == access.Player && c.isFlush() {
		return nil
	}
	return checkRole(c.grant, c.route.role, c.route.method+" "+c.route.path)
}

func checkRole(grant *access.Grant, needed access.Role, deed string) error {
	if grant.Role.Includes(needed) {
		return nil
	}
	return input.Errorf("forbidden", "%s needs the role %s, and the token of %q has %s", deed, needed, grant.Actor, grant.Role)
}

// isFlush reports whether the request only applies the queue, without which a player could not act on a paused world.
func (c *call) isFlush() bool {
	if c.route.action != "control" {
		return false
	}
	var request controlRequest
	text, unread := c.readBody()
	body, err := input.Parse(text)
	return unread == nil && err == nil && new(input.Reader).Decode(body, &request) == nil && request.Action == "flush"
}

// currentGrant is for a stream, which outlasts changes to the tokens. It is nil once the world is out of its sight.
func (c *call) currentGrant(id, maker string) *access.Grant {
	if c.Tokens == nil {
		return c.grant
	}
	if grant := c.Tokens.Find(c.secret()); grant != nil && grant.Sees(id, maker) {
		return grant
	}
	return nil
}

// checkAccess hides the worlds that a confined token does not see, and guards the shared ones.
func (c *call) checkAccess(id, maker string) error {
	switch {
	case !c.grant.Sees(id, maker):
		return host.NoSuchWorld(id)
	case c.route.action != "" && !c.route.onlyCopies:
		return checkControl(c.grant, id, maker)
	}
	return nil
}

func checkControl(grant *access.Grant, id, maker string) error {
	if grant.Controls(maker) {
		return nil
	}
	return input.Errorf("forbidden", "world %q is shared with %q only to read; fork it to change it", id, grant.Actor)
}

func (c *call) visibleWorlds() (lives []*host.Live) {
	for _, live := range c.host.Worlds() {
		if c.grant.Sees(live.ID, live.Maker.Actor) {
			lives = append(lives, live)
		}
	}
	return lives
}

func (c *call) findEnv() (*host.Env, error) {
	id := c.request.PathValue("id")
	env, err := c.host.FindEnv(id)
	switch {
	case err != nil && c.cluster != nil && !c.isUnknown:
		return nil, host.ErrElsewhere
	case err != nil || env.Index > 0 || !c.grant.Controls(env.Owner):
		return nil, host.NoSuchEnv(id)
	}
	return env, nil
}

// spend takes from the day's quota. Each change costs 1, and so does each event and each tick of each world.
func (s *Server) spend(grant *access.Grant, cost int) (wait time.Duration, err error) {
	if grant.Quotas.CostPerDay == 0 {
		return 0, nil
	}
	spent, wait := s.Tokens.Spend(grant, cost)
	if wait > 0 {
		err = input.Errorf(host.OverQuota, "a cost of %d after %d today would pass the quota cost_per_day of %q, %d", cost, spent, grant.Actor, grant.Quotas.CostPerDay)
	}
	return wait, err
}

func (c *call) charge(cost int) error {
	wait, err := c.spend(c.grant, cost)
	if err != nil {
		c.writer.Header().Set("Retry-After", strconv.Itoa(int(wait.Seconds())+1))
	}
	return err
}

func callerFor(grant *access.Grant, action string) host.Caller {
	caller := host.Caller{Since: time.Now(), CommandsPerTick: grant.Quotas.CommandsPerTick, Worlds: grant.Quotas.Worlds}
	caller.Actor, caller.Action, caller.IsPlayer = grant.Actor, action, !grant.Role.Includes(access.Operator)
	return caller
}

const writerHeader, noteHeader, maxNoteBytes = "Worldsim-Writer", "Worldsim-Note", 8192

func (c *call) readCallerHeaders() error {
	note, err := url.PathUnescape(c.request.Header.Get(noteHeader))
	if err != nil || len(note) > maxNoteBytes || !utf8.ValidString(note) {
		return input.Errorf("bad_request", "%s is %q; it must be up to %d bytes of UTF-8, percent-encoded", noteHeader, input.Shorten(c.request.Header.Get(noteHeader)), maxNoteBytes)
	}
	if c.caller.Note, c.caller.Writer = note, c.request.Header.Get(writerHeader); len(c.caller.Writer) > maxKeyBytes || !utf8.ValidString(c.caller.Writer) {
		return input.Errorf("bad_request", "%s is %q; it must be up to %d bytes of UTF-8", writerHeader, input.Shorten(c.caller.Writer), maxKeyBytes)
	}
	return nil
}

type meReply struct {
	Actor string `json:"actor" doc:"Empty on a server without tokens"`
	access.Grant
}

func whoAmI(c *call) (meReply, error) { return meReply{c.grant.Actor, *c.grant}, nil }
