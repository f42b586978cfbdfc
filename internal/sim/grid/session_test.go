package grid

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"pgregory.net/rapid"

	"worldsim/internal/num"
)

// cluster has three nodes, of which worker 0's is the owner.
type cluster struct {
	budgets              []int // by worker, the bytes after which its connection is cut
	onDial               func()
	serving              sync.WaitGroup
	dials, served, bytes atomic.Int64
}

func (c *cluster) Nodes() int { return 3 }

func (c *cluster) Dial(worker int) (io.ReadWriteCloser, string) {
	node := fmt.Sprint("node", worker%3)
	if worker == 0 {
		if c.dials.Add(1); c.onDial != nil {
			c.onDial()
		}
	}
	if worker%3 == 0 {
		return nil, node
	}
	ours, theirs := net.Pipe()
	far := &metered{theirs, c, math.MaxInt}
	if c.budgets != nil {
		far.left = c.budgets[worker]
	}
	c.serving.Go(func() {
		if ServeStrip(far, fast) == nil {
			c.served.Add(1)
		}
		_ = theirs.Close()
	})
	return ours, node
}

// metered is the far end of a connection.
type metered struct {
	net.Conn
	cluster *cluster
	left    int
}

func (m *metered) pass(p []byte, move func([]byte) (int, error)) (n int, err error) {
	if m.left > 0 {
		n, err = move(p[:min(len(p), m.left)])
	}
	m.cluster.bytes.Add(int64(n))
	if m.left -= n; m.left == 0 && n < len(p) {
		err = errors.New("the node was killed")
	}
	return n, err
}

func (m *metered) Read(p []byte) (int, error)  { return m.pass(p, m.Conn.Read) }
func (m *metered) Write(p []byte) (int, error) { return m.pass(p, m.Conn.Write) }

// run takes n ticks as a world does, and calls then after each. It returns the tick that it reached.
func (c *cluster) run(s *System, run *num.Runner, n uint64, then func(tick uint64)) (tick uint64, err error) {
	var clock atomic.Int64
	run.Pool = num.NewPool(2, true)
	run.Pool.Afar, run.Pool.Clock = c, func() int64 { return clock.Add(1000) }
	defer run.Pool.Close()
	defer c.serving.Wait()
	for s.ExpectUntil(n); tick < n; tick++ {
		if s.MayLookAhead(run.Pool, tick) {
			s.LookAhead(run, tick, math.MaxUint64)
		}
		if err := s.Step(run, tick); err != nil {
			return tick, err
		}
		if then != nil {
			then(tick)
		}
	}
	return tick, nil
}

func (c *cluster) steps(t failer, s *System, n int, then func(tick uint64)) *System {
	t.Helper()
	if _, err := c.run(s, &num.Runner{}, uint64(n), then); err != nil {
		t.Fatal(err)
	}
	return s
}

// placed is lopsided, and gives NaN in any row that is not on the grid.
const placed = `{"channels": ["a"], "convolutions": {"u": {"weights": [[0, 0.3, 0], [0.1, 0.2, 0], [0, 0.1, 0.2]]}}, "init": {"a": "uniform(0, 1)"},
	"set": {"a": "u + 0.05 * sqrt(row / height) * sqrt((height - 1 - row) / height) + normal(0.02, 0.01) + 0.001 * tick"}}`

func TestStripsAfarChangeNoBit(t *testing.T) {
	rules := []string{`"B36/S23"`, `"B03/S23"`, placed}
	gently := map[string]string{"smoothlife": `, "params": {"euler": 1}`, "smoothlife_rafler": `, "params": {"dt": 0.01}`} // or noise dies at once
	for _, rule := range Catalogue() {
		rules = append(rules, fmt.Sprintf("%q%s", rule.Name, gently[rule.Name]))
	}
	for _, rule := range rules {
		for _, boundary := range []string{"torus", "dead"} {
			start := func(workers int) *System {
				s := started(t, `{"rule": %s, "width": 67, "height": 223, "boundary": %q, "workers": %d}`, rule, boundary, workers)
				if strings.Contains(rule, "lenia") {
					return s.scatter(0.27)
				}
				return s.scatter(0.7)
			}
			const n = 31
			want := start(1).steps(t, fast, n)
			if _, mass := want.Census(); mass == 0 || want.hash() == start(1).steps(t, fast, n-1).hash() {
				t.Errorf("%s, %s: it has died or come to rest, which tests nothing", rule, boundary)
			}
			for workers, afar := range map[int]int64{2: 1, 3: 2, 7: 4} {
				var c cluster
				if got := c.steps(t, start(workers), n, nil); got.hash() != want.hash() || c.served.Load() != afar {
					t.Errorf("%s, %s, %d workers: the hash is %x, want %x; %d strips were served", rule, boundary, workers, got.hash(), want.hash(), c.served.Load())
				}
			}
		}
	}
}

func drawGrid(t *rapid.T) (alone, shared *System) {
	rule, boundary := rapid.SampledFrom([]string{`"game_of_life"`, `"gray_scott"`, placed}).Draw(t, "rule"), rapid.SampledFrom([]string{"torus", "dead"}).Draw(t, "boundary")
	width, height := rapid.SampledFrom([]int{5, 63, 70}).Draw(t, "width"), rapid.IntRange(7, 60).Draw(t, "height")
	start := func(workers int) *System {
		return started(t, `{"rule": %s, "width": %d, "height": %d, "boundary": %q, "workers": %d}`, rule, width, height, boundary, workers).scatter(0.7)
	}
	return start(1), start(rapid.SampledFrom([]int{2, 3, 7}).Draw(t, "workers"))
}

func TestStripOfAKilledNodeIsRebuilt(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want, got := drawGrid(t)
		n, rng := rapid.IntRange(8, 30).Draw(t, "generations"), num.NewRNG(rapid.Uint64().Draw(t, "seed"))
		var whole, cut cluster
		whole.steps(t, got.Copy(nil), n, nil)
		for range got.workers {
			cut.budgets = append(cut.budgets, int(rng.Uniform(0, 1.2*float64(whole.bytes.Load()/whole.served.Load()))))
		}
		if cut.steps(t, got, n, nil).hash() != want.steps(t, nil, n).hash() {
			t.Fatalf("it differs after cuts at %v", cut.budgets)
		}
		afar := int64(0)
		for i := range got.workers {
			if got.TimingOf(i).Node != "node0" {
				afar++
			}
		}
		if afar != cut.served.Load() {
			t.Fatalf("%d strips are reported on other nodes, and %d finished there", afar, cut.served.Load())
		}
	})
}

func TestTicksWithinASessionCanBeReadAndWritten(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want, got := drawGrid(t)
		whole := Window{0, 0, got.Height, got.Width, 1}
		uses := []func(s *System) any{
			func(s *System) any { return s.hash() },
			func(s *System) any { return s.Copy(nil).steps(t, nil, 1).hash() },
			func(s *System) any { return fmt.Sprint(s.Census()) },
			func(s *System) any { _, digests := s.Bands(); return digests },
			func(s *System) any { return s.Values(whole) },
			func(s *System) any { return s.AppendLevels(nil, whole) },
			func(s *System) any { return s.At(0, 3, 3) },
			func(s *System) any { s.Paint(0, 3, 3, 2, 1); return nil },
			func(s *System) any { s.LoseRows(2, 2); return nil },
			func(s *System) any { other := *s.Rule; other.IsTorus = !s.IsTorus; s.SetRule(&other); return nil },
		}
		plan := rapid.MapOfN(rapid.Uint64Max(23), rapid.IntRange(0, len(uses)-1), 1, 4).Draw(t, "uses")
		var c cluster
		c.steps(t, got, 24, func(tick uint64) {
			if err := want.Step(&num.Runner{}, tick); err != nil {
				t.Fatal(err)
			}
			if i, isUsed := plan[tick]; isUsed && fmt.Sprint(uses[i](got)) != fmt.Sprint(uses[i](want)) {
				t.Fatalf("use %d differs after tick %d", i, tick)
			}
		})
		if got.hash() != want.hash() || c.served.Load() == 0 {
			t.Fatalf("it differs at the end, with %d strips served", c.served.Load())
		}
	})
}

func TestFarNodesDoTheWorkAndOnlyEdgesPass(t *testing.T) {
	const n = 200
	s := started(t, `{"width": 300, "height": 300, "workers": 3}`)
	var here atomic.Int64
	step := s.step
	s.step = func(p *piece) error { here.Add(int64(p.end - p.first)); return step(p) }
	var c cluster
	c.steps(t, s, n, func(tick uint64) {
		if tick == 0 {
			s.Copy(nil) // as the journal does after a slow tick
		}
	})
	if share := float64(here.Load()) / (n * 300); share < 1.0/3 || share > 1.25/3+1.0/n || s.outlook.strikes > 0 {
		t.Errorf("the owner of one strip in three stepped %g of the rows, and counts %d sessions as wasted", share, s.outlook.strikes)
	}
	if grids := float64(c.bytes.Load()) / float64(s.Bytes()); grids > n/25 {
		t.Errorf("%d generations sent the bytes of %g grids", n, grids)
	}
	for i := range 3 {
		if got := s.TimingOf(i); got.Node != fmt.Sprint("node", i) || got.Step <= 0 && i == 0 {
			t.Errorf("worker %d reports %+v", i, got)
		}
	}
}

func TestWastedSessionsGrowRare(t *testing.T) {
	for name, use := range map[string]func(s *System){"paint": func(s *System) { s.Paint(0, 1, 1, 0, 1) }, "read": func(s *System) { s.Census() }} {
		var c cluster
		s := started(t, `{"width": 20, "height": 200, "workers": 2}`)
		if c.steps(t, s, 10*mostGenerations, func(uint64) { use(s) }); c.dials.Load() > 3 {
			t.Errorf("a %s at each tick wasted %d sessions in the time of 10", name, c.dials.Load())
		}
	}
}

func TestRuleFailsAtItsOwnTick(t *testing.T) {
	for _, row := range []int{0, 15, 29} {
		start := func(workers int) *System {
			return started(t, `{"width": 9, "height": 30, "workers": %d, "rule": {"channels": ["a"], "set": {"a": "row == %d ? sqrt(12 - tick) : uniform(0, 1)"}}}`, workers, row)
		}
		var c cluster
		got, want := start(3), start(1).steps(t, nil, 13)
		tick, err := c.run(got, &num.Runner{}, 40, nil)
		if wanted := want.Step(&num.Runner{}, 13); wanted == nil || fmt.Sprint(err) != wanted.Error() || tick != 13 || got.hash() != want.hash() || c.dials.Load() != 1 {
			t.Errorf("after %d sessions, tick %d gave %v, want %v", c.dials.Load(), tick, err, wanted)
		}
	}
}

func TestAbandonEndsASession(t *testing.T) {
	var run num.Runner
	c, s := cluster{onDial: run.Abandon}, started(t, `{"width": 64, "height": 64, "workers": 3}`)
	if _, err := c.run(s, &run, 100, nil); err != nil || c.served.Load() > 0 || c.dials.Load() != 1 {
		t.Errorf("%d strips of %d sessions were finished: %v", c.served.Load(), c.dials.Load(), err)
	}
}

func TestSessionLengths(t *testing.T) {
	for _, c := range []struct {
		config      string
		wanted      uint64
		least, most int
	}{
		{`"workers": 3`, 7, 0, 0}, {`"workers": 3`, 8, 8, 8}, {`"workers": 3`, 2050, 2050, 2050}, {`"workers": 3`, 1e6, 2048, 2048},
		{`"rule": "lenia", "width": 1024, "height": 1024, "workers": 3`, 1e6, 30, 100}, // 4.8 ms a generation
		{`"rule": "lenia", "width": 8192, "height": 8192, "workers": 3`, 1e6, 8, 8},
		{`"rule": "lenia", "width": 8192, "height": 8192, "workers": 256`, 1e6, 0, 0}, // its halos would be many grids
	} {
		config, err := read("{" + c.config + "}")
		if err != nil {
			t.Fatal(err)
		}
		if got := config.rule.sessionLength(c.wanted); got < c.least || got > c.most {
			t.Errorf("%s: %d of %d generations, want %d to %d", c.config, got, c.wanted, c.least, c.most)
		}
	}
}

func TestServeStripRefusesGarbage(t *testing.T) {
	s := started(t, `{"rule": "gray_scott", "width": 8, "height": 16, "workers": 2}`)
	var sent bytes.Buffer
	visit := tour{s.Rule, 1, 0, 1, 2}
	if err := errors.Join(visit.invite(&sent, s.rows(s.cells.words, 8, 8)), writeWords(&sent, make([]uint64, visit.haloWords(0)))); err != nil {
		t.Fatal(err)
	}
	good := sent.Bytes()
	serve := func(stream []byte) string {
		return fmt.Sprint(ServeStrip(struct {
			io.Reader
			io.Writer
		}{bytes.NewReader(stream), io.Discard}, nil))
	}
	spoil := func(at int) []byte {
		stream := slices.Clone(good)
		binary.LittleEndian.PutUint64(stream[at:], math.MaxUint64)
		return stream
	}
	for want, stream := range map[string][]byte{
		"<nil>": good, "version is": spoil(0), "the limit is": spoil(8), "digest": spoil(16), "worker is": spoil(40), "generations is": spoil(48),
		"reading the settings": spoil(56), "has NaN": spoil(len(good) - 8), "width": bytes.Replace(good, []byte(`"width":8`), []byte(`"width":0`), 1),
	} {
		if got := serve(stream); !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		at, stream := rapid.IntRange(0, len(good)-1).Draw(t, "at"), slices.Clone(good)
		stream[at] = rapid.Byte().Draw(t, "byte")
		if short, changed := serve(good[:at]), serve(stream); short == "<nil>" || strings.Contains(short+changed, "internal error") {
			t.Fatalf("cut short: %s; changed: %s", short, changed)
		}
	})
}
