package api

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/coder/websocket"
)

func frameOf(text string) (r reply) {
	r.text = text
	_ = json.Unmarshal([]byte(text), &r.body) // a frame that is not JSON fails every claim
	return r
}

func TestSSESendsFramesWhilePausedAndEndsWithTheWorld(t *testing.T) {
	c := serve(t)
	w := c.create(`{"quality": "low", "systems": {"nbody": {"enabled": true}}}`)
	hash := c.ok("POST "+w+"/step", `{"events": [`+ball+`,`+puddle+`, {"type": "spawn_nbody", "pos": [0, 0, 0], "mass": 1000}]}`).str("state.hash")
	response, err := http.Get(c.url + w + "/stream?format=sse")
	if err != nil || response.Header.Get("Content-Type") != "text/event-stream" {
		t.Fatal(err, response)
	}
	defer func() { _ = response.Body.Close() }()
	lines := bufio.NewReader(response.Body)
	for range 3 {
		line, _ := lines.ReadString('\n')
		frame := frameOf(strings.TrimPrefix(line, "data: "))
		c.expect(frame, `t=frame tick=1 time bounds.min stats.paused=true stats.tps=0 stats.tick_ms=15 stats.fluid=147 stats.auto=true stats.quality=low
			bodies.mat=AA== bodies.qw bodies.vy bodies.id fluid.n=37 fluid.stride=4 nbody.r=zcxMPg== hash=`+hash)
		if blank, _ := lines.ReadString('\n'); blank != "\n" || len(frame.bytes("fluid.speed")) != 4*37 || len(frame.bytes("bodies.r")) != 4 {
			t.Fatalf("a frame is %q then %q", line, blank)
		}
	}
	c.ok("DELETE "+w, "")
	if _, err := io.Copy(io.Discard, lines); err != nil {
		t.Errorf("the stream ended with %v", err)
	}
}

func TestWebSocketCarriesFramesAndEvents(t *testing.T) {
	c := serve(t)
	w := "/v1/worlds/" + c.ok("POST /v1/worlds", "").str("id")
	conn, _, err := websocket.Dial(t.Context(), c.url+w+"/stream", nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, message := range []string{"hello", `{"events": [{"type": "nope"}]}`, `{"events": [` + ball + `]}`} {
		if err := conn.Write(t.Context(), websocket.MessageText, []byte(message)); err != nil {
			t.Fatal(err)
		}
	}
	warnings := ""
	c.eventually("the ball shows in a frame", func() bool {
		_, text, err := conn.Read(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		frame := frameOf(string(text))
		warnings += frame.str("warnings")
		return frame.number("bodies.n") == 1 && strings.Contains(warnings, "events[0].type")
	})
	if err := conn.Close(websocket.StatusNormalClosure, ""); err != nil {
		t.Errorf("the close was not echoed: %v", err)
	}
}

func TestReadersThatStopOrVanishStallNobody(t *testing.T) {
	c := serve(t)
	w := c.create(`{"quality": "high"}`)
	c.ok("POST "+w+"/events", `[{"type": "spawn_fluid", "center": [0, 2, 0], "radius": 1}]`) // a frame is most of a megabyte
	c.ok("POST "+w+"/control", `{"action": "flush"}`)
	var readers []net.Conn
	for range 4 {
		conn, err := net.Dial("tcp", strings.TrimPrefix(c.url, "http://"))
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = conn.Close() }()
		_, _ = fmt.Fprintf(conn, "GET %s/stream?format=sse HTTP/1.1\r\nHost: localhost\r\n\r\n", w)
		if _, err := conn.Read(make([]byte, 1)); err != nil {
			t.Fatal(err)
		}
		readers = append(readers, conn)
	}
	_ = readers[0].Close()
	other := "/v1/worlds/" + c.ok("POST /v1/worlds", "").str("id")
	c.eventually("another world ticks on", func() bool { return c.ok("GET "+other, "").number("tick") > 40 })
	c.expect(c.ok("POST "+w+"/step", ""), "state.tick=1")
	c.ok("DELETE "+w, "")
}

func TestLongStepBlocksNobodyAndEndsWithItsWorld(t *testing.T) {
	c := serve(t)
	busy, other := c.create(`{}`), c.create(`{}`)
	var stepping sync.WaitGroup
	stepping.Go(func() {
		c.expect(c.do("POST "+busy+"/step", `{"ticks": 10000, "events": [{"type": "spawn_fluid", "center": [0, 1, 0], "radius": 0.4}]}`), "error.code=world_not_found")
	})
	c.eventually("the step is under way", func() bool { return c.ok("GET "+busy, "").number("tick") > 0 })
	c.expect(c.ok("POST "+other+"/step", ""), "state.tick=1")
	c.expect(c.ok("GET /v1/worlds", ""), "worlds.0.id="+idOf(busy)+" worlds.1.tick=1")
	c.ok("DELETE "+busy, "")
	stepping.Wait()
}

func TestConcurrentClientsLoseNoTick(t *testing.T) {
	c := serve(t)
	c.ok("POST /v1/batch/create", `{"count": 2, "name_prefix": "w"}`)
	c.ok("POST /v1/batch/inject", `{"ids": ["w-0000", "w-0001"], "events": [`+ball+`]}`)
	var clients sync.WaitGroup
	for _, ids := range []string{`"w-0000", "w-0001"`, `"w-0001", "w-0000"`, `"w-0000"`} {
		clients.Go(func() {
			for range 20 {
				c.do("POST /v1/batch/step", `{"ticks_per_world": 3, "ids": [`+ids+`]}`)
				child := "/v1/worlds/" + c.do("POST /v1/worlds/w-0000/fork", "").str("id")
				c.do("POST "+child+"/control", `{"action": "resume"}`)
				c.do("POST "+child+"/restore", `{"snapshot_id": "`+c.do("POST "+child+"/snapshots", "").str("snapshot_id")+`"}`)
				c.do("GET /v1/worlds", "")
				c.do("DELETE "+child, "")
			}
		})
	}
	clients.Wait()
	c.expect(c.ok("GET /v1/worlds", ""), "worlds.0.tick=180 worlds.1.tick=120")
}

func TestBinaryFramesWaitForTheirAnswersAndSkipAhead(t *testing.T) {
	c := serve(t)
	w := c.create(`{"quality": "low"}`)
	c.ok("POST "+w+"/step", `{"events": [`+ball+`,`+puddle+`, {"type": "set_temperature", "min": [-2, 0, -2], "max": [2, 2, 2], "kelvin": 300}]}`)
	conn, _, err := websocket.Dial(t.Context(), c.url+w+"/stream?format=binary&scalar=temperature&slice=x", nil)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = conn.CloseNow() }()
	next := func() (header reply, data []byte) {
		_, message, err := conn.Read(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		end := 4 + binary.LittleEndian.Uint32(message)
		return frameOf(string(message[4:end])), message[end:]
	}
	header, data := next()
	c.expect(header, "tick=1 stats.fluid=147 kelvin.1=300 slice.axis=0 slice.width=16 columns.2.name=py columns.2.type=f64")
	columns, _ := header.at("columns")
	float := func(fromEnd, index int) float32 {
		offset := header.number(fmt.Sprintf("columns.%d.offset", len(columns.([]any))-fromEnd))
		return math.Float32frombits(binary.LittleEndian.Uint32(data[int(offset)+4*index:]))
	}
	if lastParticle, low, high := float(2, 4*147-1), float(1, 0), float(1, 15); lastParticle != 300 || low != 300 || high != 293.15 || (4+len(header.text))%8 != 0 {
		t.Errorf("the last particle is at %g K, and the slice runs from %g to %g", lastParticle, low, high)
	}

	c.ok("POST "+w+"/step", "")
	next()
	for range 30 {
		c.ok("POST "+w+"/step", "")
	}
	if err := conn.Write(t.Context(), websocket.MessageText, []byte("next")); err != nil {
		t.Fatal(err)
	}
	header, _ = next()
	c.expect(header, "tick=32")
	c.expect(c.do("GET "+w+"/stream?format=sse&slice=w", ""), "error.code=bad_request")
}
