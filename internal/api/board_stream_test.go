package api

import (
	"encoding/binary"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"

	"worldsim/internal/access"
)

// idler opens the stream of a new world's board. Its function runs that to a time in ms, and returns any failure.
func idler(t *testing.T, c *client) (path string, idle func(ms uint64) string) {
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	path = c.create(`{"dt": 0.001}`)
	c.ok("POST "+path+"/step", `{"events": [{"type": "attach_board", "board": {"name": "b", "logic_volts": 5, "call_ns": 1, "pins": [{"number": 0}]}}]}`)
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, c.url+path+"/board/stream", nil)
	must(err)
	request.Header = http.Header{"Connection": {"Upgrade"}, "Upgrade": {boardProtocol}, "Authorization": {"Bearer " + c.token}}
	response, err := http.DefaultClient.Do(request)
	must(err)
	t.Cleanup(func() { _ = response.Body.Close() })
	conn, order := response.Body.(io.ReadWriter), binary.LittleEndian
	return path, func(ms uint64) string {
		var header [8]uint32
		must(binary.Write(conn, order, [2]uint64{ms * 1e6, 1}))
		must(binary.Read(conn, order, &header))
		failure := make([]byte, header[2])
		_, err := io.ReadFull(conn, failure)
		must(err)
		return string(failure)
	}
}

func TestBoardStreamPaysForItsTicks(t *testing.T) {
	g := serveGuarded(t)
	path, idle := idler(t, g.mint(access.Grant{Actor: "a", Role: access.Admin, Quotas: access.Quotas{CostPerDay: 100}}))
	if first, second := idle(50), idle(500); first != "" || !strings.Contains(second, "cost_per_day") {
		t.Errorf("50 ticks gave %q, and 500 gave %q", first, second)
	}
	g.expect(g.with(access.Admin).ok("GET "+path, ""), "tick=94") // three requests, an event and two exchanges took the rest
}

func TestBoardStreamEndsWithTheRoleThatItNeeds(t *testing.T) {
	g := serveGuarded(t)
	_, idle := idler(t, g.mint(access.Grant{Actor: "a", Role: access.Admin}))
	tokens, err := os.ReadFile(g.file)
	if err == nil {
		err = os.WriteFile(g.file, []byte(strings.ReplaceAll(string(tokens), `"admin"`, `"viewer"`)), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	g.eventually("the run is refused", func() bool { return strings.Contains(idle(2), "needs the role operator") })
}
