package api

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"worldsim/internal/access"
)

type guarded struct {
	*client
	file string
}

func serveGuarded(t *testing.T) guarded {
	file := filepath.Join(t.TempDir(), "tokens.json")
	if _, err := access.Mint(file, []access.Grant{{Actor: "nobody", Role: access.Viewer}}); err != nil {
		t.Fatal(err)
	}
	return guarded{serveWith(t, func(s *Server) {
		var err error
		if s.Tokens, err = access.Load(file); err != nil {
			t.Fatal(err)
		}
	}), file}
}

func (g guarded) mint(grant access.Grant) *client {
	secrets, err := access.Mint(g.file, []access.Grant{grant})
	if err != nil {
		g.Fatal(err)
	}
	return g.as(secrets[0])
}

func (g guarded) with(role access.Role) *client {
	return g.mint(access.Grant{Actor: string(role), Role: role})
}

// leastRole is stated apart from the routes, so that a new one must be thought about twice.
func leastRole(method, path string) access.Role {
	last := path[strings.LastIndex(path, "/")+1:]
	switch {
	case last == "healthz" || last == "readyz":
		return access.Anyone
	case last == "backup" || path == "/v1/restore" || method == "POST" && slices.Contains([]string{"worlds", "from-wdl", "import", "create", "envs", "migrate"}, last):
		return access.Admin
	case method == "GET" || slices.Contains([]string{"parse", "observe", "raycast", "dynamics", "ik", "loads"}, last):
		return access.Viewer
	case last == "events" || last == "inject":
		return access.Player
	}
	return access.Operator
}

func TestEachRouteRefusesEachRoleThatLacksIt(t *testing.T) {
	g := serveGuarded(t)
	callers := map[access.Role]*client{access.Anyone: g.client}
	for _, role := range access.Roles() {
		callers[role] = g.with(role)
	}
	paths, _ := callers[access.Viewer].ok("GET /openapi.json", "").at("paths")
	walked := 0
	for path, methods := range paths.(map[string]any) {
		for method, operation := range methods.(map[string]any) {
			method = strings.ToUpper(method)
			least := leastRole(method, path)
			if walked++; operation.(map[string]any)["x-role"] != string(least) {
				t.Errorf("%s %s does not say that it needs %s", method, path, least)
			}
			for role, c := range callers {
				r, want := c.do(method+" "+strings.NewReplacer("{", "", "}", "").Replace(path), "{}"), 403
				if role == access.Anyone {
					want = 401
				}
				if isRefused := r.status == 401 || r.status == 403; isRefused == role.Includes(least) || isRefused && r.status != want {
					t.Errorf("%s %s answers %s with %d", method, path, role, r.status)
				}
			}
		}
	}
	if walked != len(routes()) {
		t.Errorf("%d of %d routes are described", walked, len(routes()))
	}
	g.refused(g.as("ws_wrong").do("GET /v1/worlds", ""), 401, "unauthorized")
	g.refused(g.do("POST /v1/worlds?token="+callers[access.Admin].token, ""), 401, "unauthorized")
}

func TestLogNamesWhoDidWhat(t *testing.T) {
	g := serveGuarded(t)
	admin, player := g.with(access.Admin), g.with(access.Player)
	w := admin.create(`{}`)
	admin.ok("POST "+w+"/step", `{"ticks": 3}`)
	player.ok("POST "+w+"/events", "["+ball+"]")
	player.ok("POST "+w+"/control", `{"action": "flush"}`)
	g.refused(player.do("POST "+w+"/control", `{"action": "resume"}`), 403, "forbidden")
	admin.ok("POST "+w+"/restore", `{"at_tick": 1}`)
	page := player.ok("GET "+w+"/log?limit=3", "")
	g.expect(page, `entries.0.action=create entries.1.actor=admin entries.1.payload.ticks=3 entries.2.actor=player entries.2.tick=3 entries.2.payload.events.0.type=spawn_sphere`)
	g.expect(player.ok("GET "+w+"/log?after="+page.str("next"), ""), "entries.0.action=flush entries.1.action=restore entries.1.payload.to_tick=1 next=<nil>")
	g.expect(player.ok("GET "+w+"/log?actor=player", ""), "entries.0.action=events")
}

func TestConfinedTokenSeesOnlyItsOwnAndTheShared(t *testing.T) {
	g := serveGuarded(t)
	teacher := g.with(access.Admin)
	lesson, secret := teacher.create(`{}`), teacher.create(`{}`)
	student := g.mint(access.Grant{Actor: "student", Role: access.Admin, Confined: true, Shared: []string{idOf(lesson)}})
	for _, r := range routes() {
		if strings.HasPrefix(r.path, worldPath) {
			path := strings.NewReplacer(worldPath, secret, "{table}", "totals").Replace(r.path) + "?format=sse"
			g.refused(student.do(r.method+" "+path, `{"action": "pause", "events": [], "rays": [], "at_tick": 0, "ticks": 1, "rollouts": [{}]}`), 404, "world_not_found")
		}
	}
	g.refused(student.do("POST /v1/batch/step", `{"ids": ["`+idOf(secret)+`"], "ticks_per_world": 1}`), 404, "world_not_found")
	for _, call := range []string{"POST " + lesson + "/step", "DELETE " + lesson, "POST " + lesson + "/snapshots"} {
		g.refused(student.do(call, ""), 403, "forbidden")
	}
	own := student.ok("POST "+lesson+"/fork", "").str("id")
	student.ok("POST /v1/worlds/"+own+"/step", "")
	if seen := student.ok("GET /v1/worlds", "").text + student.ok("GET /v1/backup", "").text; strings.Contains(seen, idOf(secret)) || !strings.Contains(seen, own) {
		t.Errorf("it sees %s", seen)
	}
}

func TestStreamsNeedTokensAndEndWithThem(t *testing.T) {
	g := serveGuarded(t)
	admin, viewer := g.with(access.Admin), g.with(access.Viewer)
	w := admin.create(`{}`)
	conn, _, err := websocket.Dial(t.Context(), g.url+w+"/stream?token="+viewer.token, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = conn.CloseNow() }()
	if err := conn.Write(t.Context(), websocket.MessageText, []byte(`{"events": [`+ball+`]}`)); err != nil {
		t.Fatal(err)
	}
	g.eventually("the events are refused", func() bool {
		_, frame, _ := conn.Read(t.Context())
		return strings.Contains(string(frame), "needs the role player")
	})
	if err := os.WriteFile(g.file, []byte(`{"tokens": []}`), 0o600); err != nil {
		t.Fatal(err)
	}
	g.eventually("the stream ends", func() bool { _, _, err := conn.Read(t.Context()); return err != nil })
}

func TestQuotasRefuseWholeRequests(t *testing.T) {
	g := serveGuarded(t)
	c := g.mint(access.Grant{Actor: "a", Role: access.Admin, Quotas: access.Quotas{CommandsPerTick: 3, CostPerDay: 100, Worlds: 1}})
	w := c.create(`{}`)
	c.ok("POST "+w+"/events", "["+repeat(ball, 2)+"]")
	for call, body := range map[string]string{w + "/fork": "", w + "/events": "[" + repeat(ball, 2) + "]", w + "/step": `{"ticks": 100}`} {
		r := c.do("POST "+call, body)
		if g.refused(r, 429, "quota_exceeded"); r.header.Get("Retry-After") == "" {
			t.Errorf("%s gives no Retry-After", call)
		}
	}
	for _, events := range []int{1, 3} {
		c.ok("POST "+w+"/step", fmt.Sprintf(`{"events": [%s]}`, repeat(ball, events)))
	}
	g.expect(c.ok("GET "+w, ""), "bodies=6 tick=2")
}
