package world

import (
	"fmt"
	"io"
	"net"
	"strings"
	"sync/atomic"
	"testing"

	"worldsim/internal/num"
	"worldsim/internal/sim/grid"
)

// twoNodes steps every strip but the first over a pipe.
type twoNodes struct{ sessions atomic.Int64 }

func (*twoNodes) Nodes() int { return 2 }

func (n *twoNodes) Dial(worker int) (io.ReadWriteCloser, string) {
	if worker == 0 {
		n.sessions.Add(1)
		return nil, "home"
	}
	ours, theirs := net.Pipe()
	go func() { _, _ = grid.ServeStrip(theirs, nil), theirs.Close() }()
	return ours, "away"
}

func TestLookingAheadChangesNoResultAndWastesLittle(t *testing.T) {
	const life, paint = `"game_of_life"`, `"type": "paint_grid", "row": 5, "col": 5`
	eachTick := func(event string) string {
		return fmt.Sprintf(`{"type": "add_law", "kind": "event", "where": "floor(time * 60 + 0.5) %% 2 == 0", "events": [{%s}]}`, event)
	}
	var undisturbed float64
	for _, c := range []struct {
		name, rule, history, events string
		sessions                    int64
	}{
		{"undisturbed", life, "null", "", 1},
		{"queued events", life, "null", `{"tick": 20, ` + paint + `}, {"tick": 23, "type": "reset_grid"}`, 2},
		{"sparse census", life, `{"every": 25}`, "", 4},
		{"dense census", life, `{"every": 7}`, "", 0},
		{"history of other things", life, `{"tables": ["bodies"]}`, "", 1},
		{"a law that paints", life, "null", eachTick(paint), 1},
		{"a law that resets", life, "null", eachTick(`"type": "reset_grid"`), 1},
		{"a rule that fails", `{"channels": ["a"], "set": {"a": "sqrt(40 - tick) * uniform(0, 0.1)"}}`, "null", "", 1},
	} {
		var nodes twoNodes
		run := func(afar num.Afar) (*World, string) {
			pool := num.NewPool(1, true)
			pool.Afar = afar
			w, err := Create(configOf(t, fmt.Sprintf(`{"history": %s, "systems": {"grid": {"rule": %s, "width": 33, "height": 41, "workers": 3}}}`, c.history, c.rule)), pool)
			check(t, err)
			w.send(t, "%s", c.events)
			for left := 100; left > 0 && err == nil; left-- {
				w.ExpectTicks(left)
				err = w.Tick()
			}
			if strings.Contains(c.name, "fails") != w.Halted() {
				t.Errorf("%s: the error is %v", c.name, err)
			}
			return w, fmt.Sprint(w.Now(), w.Hash(), err)
		}
		_, want := run(nil)
		w, got := run(&nodes)
		if _, mass := w.grid.Census(); c.name == "undisturbed" {
			undisturbed = mass
		} else if c.events != "" && mass == undisturbed {
			t.Errorf("%s: the events did nothing", c.name)
		}
		if got != want || nodes.sessions.Load() != c.sessions {
			t.Errorf("%s: %s in %d sessions, want %s in %d", c.name, got, nodes.sessions.Load(), want, c.sessions)
		}
		if strips := encode(t, w.Sheet(SheetOptions{}).Grid.Strips); c.name == "undisturbed" && strings.Count(strips, `"node":"away"`) != 2 {
			t.Errorf("the strips are %s", strips)
		}
	}
}
