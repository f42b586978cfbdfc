package api

import (
	"encoding/base64"
	"encoding/json"
	"net/http"
	"testing"

	"worldsim/internal/world"
)

func TestCarThatHaltedItsWorldIsAConflict(t *testing.T) {
	c := serve(t)
	w := c.create(`{"dt": 0.02, "bounds": {"min": [-30, 0, -30], "max": [30, 20, 30]}}`)
	c.ok("POST "+w+"/step", `{"ticks": 2, "events": [{"type": "spawn_vehicle", "pos": [0, 0.5, 0]}]}`)
	snapshot := c.ok("GET "+w+"/snapshots/"+c.ok("POST "+w+"/snapshots", "").str("snapshot_id"), "")
	document, _ := snapshot.at("snapshot")
	document.(map[string]any)["rigid"].(map[string]any)["wz"] = base64.StdEncoding.EncodeToString([]byte(packed(1e29)))
	body, _ := json.Marshal(map[string]any{"snapshot": document})
	c.ok("POST "+w+"/restore", string(body))
	c.refused(c.do("POST "+w+"/step", ""), http.StatusConflict, world.Halted)
	c.refused(c.do("GET "+w+"/vehicles", ""), http.StatusConflict, world.Halted)
	c.ok("GET "+w+"/vehicles?at_tick=1", "")
}
