package avr

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

const (
	sketchCycles    = 5 * Hz
	microsecond     = Hz / 1_000_000
	edgeTolerance   = 10 * microsecond
	serialFrame     = 10 * 8 * 17 // cycles, at Serial.begin(115200)
	peerSerialTrack = -1
)

type edge struct {
	cycle  uint64
	isHigh bool
}

// trace is what came out of a sketch.
type trace struct {
	edges  [Pins][]edge
	serial []byte
}

func ourTrace(t *testing.T, p *Program) (ours trace) {
	var b bench
	runStimulated(t, p, sketchCycles, serialFrame, &b)
	var isHigh [Pins]bool
	for _, c := range b.callsOf("Drive") {
		if now := Drive(c.value) == High || Drive(c.value) == PulledUp; now != isHigh[c.what] {
			isHigh[c.what] = now
			ours.edges[c.what] = append(ours.edges[c.what], edge{c.cycle, now})
		}
	}
	for _, c := range b.callsOf("Transmit") {
		ours.serial = append(ours.serial, byte(c.value))
	}
	return ours
}

func peerTrace(t *testing.T, elf string) (theirs trace) {
	need(t, "gcc", "gcc")
	need(t, "libsimavr-dev", "/usr/include/simavr/sim_avr.h")
	need(t, "libelf-dev", "/usr/include/libelf.h")
	must(t, buildPeer())
	output, err := exec.Command(filepath.Join(buildDir, "peer"), elf, strconv.Itoa(sketchCycles)).Output()
	must(t, err)
	for line := range strings.Lines(string(output)) {
		var cycle uint64
		var track, value int
		_, err := fmt.Sscan(line, &cycle, &track, &value)
		must(t, err)
		if track == peerSerialTrack {
			theirs.serial = append(theirs.serial, byte(value))
		} else {
			theirs.edges[track] = append(theirs.edges[track], edge{cycle, value == 1})
		}
	}
	return theirs
}

// compareEdges returns how many edges there are on pins 3 to 13, and the worst difference in cycles.
func compareEdges(t *testing.T, ours, theirs trace) (count int, worst uint64) {
	for pin := 3; pin <= 13; pin++ {
		a, b := ours.edges[pin], theirs.edges[pin]
		if len(a) != len(b) {
			t.Errorf("pin %d has %d edges, and in simavr %d\n%v\n%v", pin, len(a), len(b), a[:min(len(a), 8)], b[:min(len(b), 8)])
			continue
		}
		for i := range a {
			difference := max(a[i].cycle, b[i].cycle) - min(a[i].cycle, b[i].cycle)
			if difference > edgeTolerance {
				t.Errorf("pin %d, edge %d: %v, and in simavr %v", pin, i, a[i], b[i])
				break
			}
			worst = max(worst, difference)
		}
		count += len(a)
	}
	return count, worst
}

func TestSketchesGiveTheEdgesThatSimavrGives(t *testing.T) {
	for name, leastEdges := range map[string]int{
		"blink": 10, "servo": 1000, "analog_read": 5000, "wire": 9000, "serial": 2400, "pwm": 38000,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			elf := buildSketch(t, name)
			theirs, ours := peerTrace(t, elf), ourTrace(t, loadProgram(t, elf))
			count, worst := compareEdges(t, ours, theirs)
			if count < leastEdges {
				t.Errorf("%d edges were compared; the sketch makes at least %d", count, leastEdges)
			}
			if string(ours.serial) != string(theirs.serial) || name == "serial" && !strings.Contains(string(ours.serial), " root 316.233\r\n") {
				t.Errorf("the USART sent\n%q\nand in simavr\n%q", ours.serial, theirs.serial)
			}
			t.Logf("%d edges, at worst %.2f µs apart", count, float64(worst)/microsecond)
		})
	}
}

func BenchmarkSketch(b *testing.B) {
	for _, name := range []string{"blink", "servo", "wire", "busy"} {
		b.Run(name, func(b *testing.B) {
			p := loadProgram(b, buildSketch(b, name))
			var out bench
			for b.Loop() {
				out.calls = out.calls[:0]
				runStimulated(b, p, Hz, serialFrame, &out)
			}
			b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "x-real-time")
		})
	}
}
