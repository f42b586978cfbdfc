package api

import (
	"encoding/binary"
	"image/png"
	"strings"
	"testing"
)

const counter = `"task": {"scene": "{}", "action_low": [0], "action_high": [9], "randomize": {"n": "0"}, "actions": {"n": "n + action"},
	"observations": ["n", "-n"], "reward": "1 / (5 - n)", "terminated": "n > 2"}`

func packed(arrays ...any) string {
	var out []byte
	for _, array := range arrays {
		out, _ = binary.Append(out, binary.LittleEndian, array)
	}
	return string(out)
}

func TestEnvironmentOnTheWire(t *testing.T) {
	c := serve(t)
	created := c.ok("POST /v1/envs", `{`+counter+`, "count": 2, "autoreset": "same_step"}`)
	c.expect(created, "count=2 action_size=1 observation_size=2")
	e := "/v1/envs/" + created.str("id")
	c.expect(c.do("POST "+e+"/step", packed([]float32{1, 1})), "error.code=bad_request")
	if reset := c.ok("POST "+e+"/reset", `{"seeds": [18446744073709551615, null], "sedes": 1}`); len(reset.text) != 36 || !strings.Contains(reset.header.Get(warningHeader), "sedes%20is%20not") {
		t.Errorf("%d bytes, %v", len(reset.text), reset.header)
	}
	zero := float32(0)
	want := packed([]float64{0.25, 0.5}, []float32{1, -1, 0, -zero}, []float32{3, -3}, []bool{false, true}, []bool{false, false})
	if got := c.ok("POST "+e+"/step", packed([]float32{1, 3})).text; got != want {
		t.Errorf("got %x, want %x", got, want)
	}
	for _, bad := range [][3]string{
		{"POST E/step", "abc", "bad_actions"}, {"POST E/step", packed([]float32{1, 10}), "bad_actions"},
		{"POST E/reset", `{"seeds": [1]}`, "bad_request"}, {"POST E/reset", `{"seeds": [-1, 0]}`, "bad_request"}, {"POST E/reset", `{"mask": [true]}`, "bad_request"},
		{"GET E/image.png?slot=2", "", "bad_request"}, {"POST E/step", packed([]float32{4, 0}), "episode_failed"},
		{"POST /v1/envs", `{}`, "bad_task"}, {"POST /v1/envs", `{` + counter + `, "count": 65537}`, "bad_count"},
		{"POST /v1/envs", `{` + strings.Replace(counter, `"n", "-n"`, repeat(`"n"`, 200), 1) + `, "count": 65536}`, "limit_exceeded"},
	} {
		c.expect(c.do(strings.Replace(bad[0], " E", " "+e, 1), bad[1]), "error.code="+bad[2])
	}
	c.expect(c.ok("GET /v1/envs", ""), "envs.0.autoreset=same_step")
	c.ok("DELETE "+e, "")
	c.expect(c.do("POST "+e+"/reset", ""), "error.code=env_not_found")
}

func TestImageAndShapes(t *testing.T) {
	c := serve(t)
	w := c.create(`{}`)
	c.ok("POST "+w+"/step", `{"events": [`+ball+`, {"type": "spawn_box", "name": "a", "pos": [1, 1, 1], "half_extents": [0.1, 0.2, 0.3], "motion": "static"}]}`)
	c.expect(c.ok("GET "+w+"/shapes", ""), "shapes.0.kind=sphere shapes.0.radius=0.1 shapes.1.name=a shapes.1.half_extents.2=0.3 shapes.1.motion=static")
	r := c.ok("GET "+w+"/image.png?width=40&height=30&yaw=-10", "")
	if size, err := png.DecodeConfig(strings.NewReader(r.text)); err != nil || size.Width != 40 || size.Height != 30 || r.header.Get("Content-Type") != "image/png" {
		t.Errorf("%v, %v, %v", size, err, r.header)
	}
	for _, query := range []string{"width=0", "height=99999", "width=1.5", "zoom=NaN", "pitch=up"} {
		name, _, _ := strings.Cut(query, "=")
		if r := c.do("GET "+w+"/image.png?"+query, ""); r.status != 400 || !strings.Contains(r.str("error.message"), name) {
			t.Errorf("%s: %s", query, r.text)
		}
	}
}
