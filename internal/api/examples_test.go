package api

import (
	"encoding/json"
	"testing"

	"worldsim/examples"
)

func (c *client) fromWDL(text string) string {
	c.Helper()
	quoted, _ := json.Marshal(text)
	return "/v1/worlds/" + c.ok("POST /v1/worlds/from-wdl?strict=true", `{"auto_start": false, "wdl": `+string(quoted)+`}`).str("id")
}

func TestEveryExampleRunsAndCanBeWrittenBack(t *testing.T) {
	c := serve(t)
	c.expect(c.ok("GET /v1/examples", ""), "examples.0.id=demo examples.0.description examples.1.wdl")
	for _, example := range examples.All() {
		c.ok("GET /v1/examples/"+example.ID+"/image.png?width=8&height=8", "")
		w := c.fromWDL(example.WDL)
		c.ok("POST "+w+"/control", `{"action": "flush"}`)
		first, written := c.ok("GET "+w, ""), c.ok("GET "+w+"/scene", "")
		again := c.fromWDL(written.str("wdl"))
		c.ok("POST "+again+"/control", `{"action": "flush"}`)
		second := c.ok("GET "+again, "")
		c.expect(second, "event_errors=0 bodies="+first.str("bodies")+" nbody="+first.str("nbody"))
		_, isLossy := written.at("warnings")
		if !isLossy && c.ok("GET "+w+"/totals", "").text != c.ok("GET "+again+"/totals", "").text || second.str("config") != first.str("config") || second.number("fluid") < 0.85*first.number("fluid") {
			t.Errorf("%s came back as %s, from %s", example.ID, second.text, written.str("wdl"))
		}
	}
	c.expect(c.do("GET /v1/examples/nope/image.png", ""), "error.code=not_found")
}

func TestLongTicksMayRunFasterThanSixteenTimes(t *testing.T) {
	c := serve(t)
	w := c.create(`{"dt": 3600}`)
	c.expect(c.ok("POST "+w+"/control", `{"action": "set_rate", "rate": 7200}`), "rate=7200")
	c.expect(c.do("POST "+w+"/control?strict=true", `{"action": "set_rate", "rate": 1e9}`), "error.code=bad_request")
	c.expect(c.ok("GET "+w, ""), "rate=7200")
	c.expect(c.ok("POST "+w+"/control", `{"action": "set_rate", "rate": 1e9}`), "rate=3.6e+06 warnings.0")
}
