package world

import (
	"encoding/binary"
	"fmt"
	"math"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"worldsim/internal/format/input"
	"worldsim/internal/sim/board"
)

// The operations, as docs/board-api.md numbers them.
const (
	sleepOp, modeOp, writeOp, readOp, pwmOp, dutyOp, widthOp, adcOp = 1, 3, 4, 5, 6, 7, 8, 9
	i2cSetupOp, i2cOp, uartSetupOp, uartWriteOp, uartReadOp         = 10, 11, 12, 13, 14
	irqOp, takeIRQOp, waitOp, wordOp, lastOp                        = 15, 16, 17, 19, 21
)

const millisecond = 1_000_000

// The rig is a turntable under a wall, 1 m up. Its back-EMF is its damping, so it runs at 10 rad/s at a control of 1.
const turntable = `<mujoco><worldbody><geom type="box" size="1 1 0.1" pos="0 0 1.1"/><body name="table">
	<joint name="spin" axis="0 0 1" damping="0.1"/><geom type="cylinder" size="0.05 0.01" mass="1"/></body></worldbody>
	<actuator><motor name="drive" joint="spin"/></actuator></mujoco>`

const rigParts = `{"kind": "dcmotor", "name": "drive", "pins": [0, 1]},
	{"kind": "encoder", "name": "enc", "joint": "spin", "pins": [2, 3], "cpr": 400},
	{"kind": "potentiometer", "name": "pot", "joint": "spin", "pins": [4], "span": [-100, 300], "volts": 3.3, "noise": 0.01},
	{"kind": "rangefinder", "name": "sonar", "link": "table", "pins": [5, 6], "span": [0.02, 4]},
	{"kind": "imu", "name": "imu", "link": "table", "address": 104, "rate_hz": 200, "bus_max_hz": 400000},
	{"kind": "switch", "name": "button", "link": "table", "pins": [7], "bounce_ms": 2, "force_threshold": 1, "active_low": true},
	{"kind": "microphone", "name": "mic", "pins": [8], "volts": 3, "attack": 0.005, "release": 0.1, "word_hold": 1}`

func boardEvent(parts string) string {
	pins := []string{`{"number": 30, "functions": ["digital_in"]}`}
	for i := range 12 {
		pins = append(pins, fmt.Sprintf(`{"number": %d, "timer": %d, "functions": ["digital_in", "digital_out", "adc", "pwm", "pull_up"]}`, i, i/2))
	}
	return fmt.Sprintf(`{"type": "attach_board", "target": {"name": "rig"}, "parts": [%s], "sites": [{"name": "rim", "link": "table", "pos": [0.05, 0, 0]}],
		"board": {"name": "b", "logic_volts": 3.3, "call_ns": 1000, "adc_bits": 12, "adc_volts": 3.3, "adc_ns": 9000, "pwm_clock_hz": 8e7,
			"pwm_bits": 16, "pwm_timers": 6, "pwm_channels": 4, "i2c": [0], "uart": [0], "pins": [%s]}}`, parts, strings.Join(pins, ","))
}

type rig struct {
	*World
	t       failer
	journal *board.Journal
}

func newRig(t failer) rig {
	w := New(configOf(t, `{"dt": 0.001, "container": false}`), nil)
	r := rig{w, t, &board.Journal{}}
	r.do(`{"type": "spawn_robot", "name": "rig", "xml": %q}, %s`, turntable, boardEvent(rigParts))
	return r
}

func (r rig) do(format string, args ...any) {
	_, _, err := r.Apply(eventsOf(r.t, format, args...))
	check(r.t, err)
}

// try makes a call, and ticks until it is over.
func (r rig) try(op, unit, a, b int, data ...byte) (board.Outcome, error) {
	order := binary.LittleEndian
	r.board.Journal = r.journal
	_, err := r.CallBoard(append(order.AppendUint64(order.AppendUint64(order.AppendUint16([]byte{byte(op), byte(unit)}, uint16(len(data))), uint64(a)), uint64(b)), data...))
	for !r.board.Ready() {
		check(r.t, r.Tick())
	}
	return r.board.Outcome, err
}

func (r rig) call(op, unit, a, b int, data ...byte) board.Outcome {
	outcome, err := r.try(op, unit, a, b, data...)
	check(r.t, err)
	return outcome
}

func (r rig) lasts(op, unit, a, b int, data ...byte) float64 {
	before := r.board.Now
	r.call(op, unit, a, b, data...)
	return float64(r.board.Now - before)
}

func (r rig) signal(name string) float64 {
	report, err := r.DescribeBoard()
	check(r.t, err)
	return float64(report.Signals[name])
}

func (r rig) spinAt(percent int) {
	r.call(pwmOp, 0, 20_000_000, 0)
	r.call(dutyOp, 0, percent, 100)
	r.call(sleepOp, 0, 300*millisecond, 0)
}

func TestMotorRunsAtTheSpeedOfItsDuty(t *testing.T) {
	r := newRig(t)
	r.spinAt(30)
	near(t, "speed", r.signal("spin.velocity"), 10*math.Round(0.3*2048)/2048, 1e-6) // 80 MHz leaves 11 bits at 20 kHz
	near(t, "rim", r.signal("rim.y"), 0.05*math.Sin(r.signal("spin.angle")), 1e-9)
	r.call(modeOp, 1, 1, 0)
	r.call(writeOp, 1, 1, 0)
	r.call(sleepOp, 0, 300*millisecond, 0)
	near(t, "speed in reverse", r.signal("spin.velocity"), -3, 0.01)
}

func TestPulseShorterThanATickGivesItsImpulse(t *testing.T) {
	r := newRig(t)
	r.call(modeOp, 0, 1, 0)
	r.call(writeOp, 0, 1, 0)
	r.call(sleepOp, 0, 249_000, 0)
	r.call(writeOp, 0, 0, 0)
	r.call(sleepOp, 0, 300*millisecond, 0)
	near(t, "angle", r.signal("spin.angle"), 250e-6/0.1, 1e-4) // impulse / damping
}

func TestInterruptsCountAnEncodersEdges(t *testing.T) {
	r := newRig(t)
	r.spinAt(50)
	r.call(irqOp, 2, 1, 0)
	rises, forward := 0, 0
	for end := r.board.Now + 1000*millisecond; r.board.Now < end; {
		if r.call(sleepOp, 0, end-r.board.Now, 1); r.call(takeIRQOp, 0, 0, 0).Value == 2 {
			rises, forward = rises+1, forward+1-r.call(readOp, 3, 0, 0).Value
		}
	}
	near(t, "rises of A", float64(rises), 5/(2*math.Pi)*100, 1)
	near(t, "those with B low", float64(forward), float64(rises), 0)
}

func TestADCQuantisesANoisyPotentiometer(t *testing.T) {
	const n = 4000
	r, sum, squares := newRig(t), 0.0, 0.0
	for range n {
		x := float64(r.call(adcOp, 4, 0, 0).Value)
		sum, squares = sum+x, squares+x*x
	}
	near(t, "mean", sum/n, 1024-0.5, 0.6)
	near(t, "deviation", math.Sqrt(squares/n-sum*sum/n/n), 0.01/3.3*4096, 0.5)
	near(t, "time", float64(r.board.Now), n*10_000, 0)
	r.do(`{"type": "board_input", "kind": "analog", "target": "4", "value": 5}`)
	near(t, "a clipped reading", float64(r.call(adcOp, 4, 16, 0).Value), 65535, 0)
	r.wantWarning(t, "RUN001")
}

func (r rig) wantWarning(t *testing.T, code string) {
	t.Helper()
	if n := strings.Count(string(r.journal.Entries), code); n != 1 {
		t.Errorf("%s was given %d times, in %s", code, n, r.journal.Entries)
	}
}

func TestEchoLastsAsLongAsSoundTakes(t *testing.T) {
	r := newRig(t)
	r.call(modeOp, 5, 1, 0)
	for _, trigger := range []int{2000, 10_000} {
		r.call(writeOp, 5, 1, 0)
		r.call(sleepOp, 0, trigger, 0)
		r.call(writeOp, 5, 0, 0)
		near(t, "echoes", float64(r.call(waitOp, 6, 1, 5*millisecond).Value), float64(trigger/10_000), 0)
	}
	near(t, "the echo, ns", r.lasts(waitOp, 6, 0, 50*millisecond), 2e9/343, 2)
	r.wantWarning(t, "RUN008")
}

func TestIMUAnswersInItsRegistersAtTheSpeedOfItsBus(t *testing.T) {
	r := newRig(t)
	r.spinAt(25)
	near(t, "an absent device", float64(r.call(i2cOp, 0, 0x50, 1).Value), -1, 0)
	near(t, "WHO_AM_I", float64(r.call(i2cOp, 0, 0x68, 1, 0x75).Data[0]), 0x68, 0)
	r.call(i2cOp, 0, 0x68, 0, 0x1b, 1<<3) // ±500°/s
	near(t, "17 bytes at 100 kHz, ns", r.lasts(i2cOp, 0, 0x68, 14, 0x3b), 1000+(17*9+2)*10_000, 0)
	word := func(i int) float64 { return float64(int16(binary.BigEndian.Uint16(r.board.Outcome.Data[2*i:]))) }
	near(t, "az, g", word(2)/16384, 1, 0.001)
	near(t, "gz, °/s", word(6)/65.5, 2.5*180/math.Pi, 0.02)
	r.call(i2cSetupOp, 0, 1_000_000, 0)
	r.call(i2cOp, 0, 0x68, 14, 0x3b)
	r.wantWarning(t, "RUN006")
	r.wantWarning(t, "RUN007")
}

func TestUARTTakesItsTimeBothWays(t *testing.T) {
	r := newRig(t)
	r.call(uartSetupOp, 0, 10_000, 0) // a byte in a millisecond
	near(t, "a write beyond the FIFO, ns", r.lasts(uartWriteOp, 0, 0, 0, []byte(strings.Repeat("x", 146)+"\r\n")...), 20*millisecond, 0)
	r.do(`{"type": "board_input", "kind": "text", "text": "héllo"}`)
	r.call(sleepOp, 0, 3*millisecond, 0)
	if got, lines := string(r.call(uartReadOp, 0, 99, 0).Data), r.board.Console(); got != "hé" || len(lines) != 1 || len(lines[0].Text) != 146 {
		t.Errorf("it read %q and printed %v", got, lines)
	}
}

func TestSwitchBouncesAndMicrophoneHears(t *testing.T) {
	r := newRig(t)
	r.do(`{"type": "board_input", "kind": "pin", "target": "button", "value": 1, "duration": 0.1},
		{"type": "board_input", "kind": "say", "text": "go", "value": 0.5, "duration": 0.1}`)
	r.call(sleepOp, 0, 50*millisecond, 0)
	near(t, "edges of a press", float64(len(r.journal.Edges)/16), 5, 0)
	near(t, "the pressed pin", float64(r.call(readOp, 7, 0, 0).Value), 0, 0)
	near(t, "loudness", r.signal("mic.level"), 0.5, 0.001)
	r.call(sleepOp, 0, 150*millisecond, 0)
	near(t, "loudness one release later", r.signal("mic.level"), 0.5/math.E, 0.003)
	near(t, "the pin that was let go", float64(r.call(readOp, 7, 0, 0).Value), 1, 0)
	if first, second := r.call(wordOp, 0, 0, 0), r.call(wordOp, 0, 0, 0); string(first.Data) != "go" || len(second.Data) > 0 {
		t.Errorf("it heard %q and then %q", first.Data, second.Data)
	}
}

func TestPWMHardwareRunsOut(t *testing.T) {
	r := newRig(t)
	r.call(pwmOp, 10, 50_000, 0)
	r.call(pwmOp, 11, 1_000_000, 0)
	r.wantWarning(t, "RUN002")
	_, err := r.try(widthOp, 10, 1_500_000, 0)
	contains(t, err, "1500000", "from 0 to 1000000")
	r.call(pwmOp, 0, 0, 0)
	r.call(pwmOp, 9, 0, 0)
	_, err = r.try(pwmOp, 5, 0, 0)
	contains(t, err, "4 PWM channels")
	_, err = r.try(modeOp, 30, 1, 0)
	contains(t, err, "pin 30", "digital_out", "0, 1, 2")
}

func TestBadBoardsAreRefusedByName(t *testing.T) {
	for parts, want := range map[string]string{
		`{"kind": "led", "name": "x", "pins": [99]}`:                                 "no pin 99",
		`{"kind": "encoder", "name": "x", "pins": [1]}`:                              "from 2 to 2",
		`{"kind": "camera", "name": "x", "rate_hz": 1}`:                              "above 0",
		`{"kind": "dcmotor", "name": "x"}`:                                           `["drive"]`,
		`{"kind": "switch", "name": "x", "pins": [1], "link": "toe"}`:                `"toe"`,
		`{"kind": "dcmotor", "name": "drive"}, {"kind": "dcmotor", "name": "drive"}`: "twice",
	} {
		r := newRig(t)
		before := r.board.Wiring
		events, err := ParseEvents("[" + boardEvent(parts) + "]")
		if err == nil {
			_, _, err = r.Apply(events)
		}
		if contains(t, err, want); r.board.Wiring != before {
			t.Errorf("%s replaced the board", parts)
		}
	}
	r := newRig(t)
	damaged := strings.Replace(encode(t, r.Document()), `"state":{`, `"state":{"on_pin":200,`, 1)
	_, err := r.Load(&input.Reader{}, parse(t, damaged))
	contains(t, err, "board.state", "pin")
}

func TestAnyCallsForkReopenAndReplay(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		numbers := rapid.SampledFrom([]int{0, 1, 1, 1, 2, 3, 0x68, 255, 20_000, 3 * millisecond, -1, math.MinInt64})
		act := func(rigs ...rig) {
			op, unit, a, b := rapid.IntRange(0, lastOp+1).Draw(t, "op"), rapid.IntRange(0, 12).Draw(t, "unit"), numbers.Draw(t, "a"), numbers.Draw(t, "b")
			data, poke := rapid.SliceOfN(rapid.Byte(), 0, 30).Draw(t, "data"), rapid.SampledFrom([]string{
				`"kind": "call"`, `"kind": "text", "text": "é"`, `"kind": "say", "text": "hi"`, `"kind": "pin", "target": "button", "value": 1, "duration": 0.002`,
				`"kind": "pin", "target": "9", "value": 1, "duration": 0.002`, `"kind": "tune", "target": "pot.flaws", "value": 3`,
			}).Draw(t, "input")
			for _, r := range rigs {
				r.do(`{"type": "board_input", %s}`, poke)
				before := r.Hash()
				if _, err := r.try(op, unit, a, b, data...); err != nil && r.Hash() != before {
					t.Fatalf("a call changed the world and failed: %v", err)
				}
			}
		}
		r := newRig(t)
		r.call(pwmOp, 0, 0, 0)
		r.call(dutyOp, 0, 2, 3)
		for range 15 {
			act(r)
		}
		rigs := []rig{r, {r.Clone(), t, nil}, {throughJSON(t, r.World), t, nil}, {throughCheckpoint(t, r.World), t, nil}}
		for range 10 {
			act(rigs...)
		}
		log, _ := r.Log()
		replayed, err := Replay(r.Config(), log, r.Now(), nil)
		check(t, err)
		for i, each := range append(rigs, rig{World: replayed}) {
			if d := Differ(r.World, each.World); d != nil {
				t.Fatalf("copy %d differs: %+v", i, d)
			}
		}
	})
}

func TestBoardOutlivesItsRobot(t *testing.T) {
	r := newRig(t)
	r.spinAt(50)
	r.do(`{"type": "remove", "target": {"name": "rig"}}`)
	count, reopened := r.signal("enc.count"), rig{throughJSON(t, r.World), t, nil}
	for _, each := range []rig{r, reopened} {
		each.call(sleepOp, 0, 10*millisecond, 0)
	}
	if near(t, "count", r.signal("enc.count"), count, 0); count < 80 || r.Hash() != reopened.Hash() {
		t.Errorf("it counted %g, and the hashes are %s and %s", count, r.Hash(), reopened.Hash())
	}
}

func (r rig) wantReopened(t *testing.T) {
	t.Helper()
	for _, reopened := range []*World{throughJSON(t, r.World), throughCheckpoint(t, r.World)} {
		if d := Differ(r.World, reopened); d != nil {
			t.Errorf("reopened, it differs: %+v", d)
		}
	}
}

func TestSetupThatIsAcceptedReopens(t *testing.T) {
	r := newRig(t)
	for i := range 20 {
		r.do("%s", boardEvent(fmt.Sprintf(`{"kind": "imu", "name": "imu", "link": "table", "rate_hz": 100, "quat": [0.1, 0.2, 0.3, 0.%d7]}`, i)))
		r.wantReopened(t)
	}
	// Each < is stored as six bytes.
	_, err := ParseEvents(`[{"panel": "` + strings.Repeat("<", 200_000) + `", ` + boardEvent("")[1:] + "]")
	contains(t, err, "panel", "1200002 bytes")
}

func TestNewerHoldOfAPinReplacesTheOlder(t *testing.T) {
	r := newRig(t)
	for _, seconds := range []float64{0.01, 1e6, 1e6, 0.05} {
		r.do(`{"type": "board_input", "kind": "pin", "target": "9", "value": 1, "duration": %g}`, seconds)
	}
	r.call(sleepOp, 0, 20*millisecond, 0)
	near(t, "ns that it stays high", r.lasts(waitOp, 9, 0, 100*millisecond), 30*millisecond, 0)
	near(t, "edges that wait", float64(len(r.board.Edges)), 0, 0)
}

func TestSwitchThatIsWorkedFasterThanItBouncesKeepsUp(t *testing.T) {
	r := newRig(t)
	r.do(`{"type": "board_input", "kind": "tune", "target": "button.flaws", "value": 10}`)
	for i := range 200 {
		r.do(`{"type": "board_input", "kind": "pin", "target": "button", "value": %d}`, i%2)
		r.ticks(t, 1)
	}
	r.ticks(t, 21) // it bounces for at most 20 ms
	near(t, "edges that wait", float64(len(r.board.Edges)), 0, 0)
	near(t, "the pressed pin", r.signal("pin.7"), 0, 0)
}

func TestManyFastEncodersMakeTheirEdgesInOrder(t *testing.T) {
	const encoders = 100
	r, parts := newRig(t), `{"kind": "dcmotor", "name": "drive", "pins": [0]}`
	for i := range encoders {
		parts += fmt.Sprintf(`, {"kind": "encoder", "name": "e%d", "joint": "spin", "pins": [2, 3], "cpr": 1000000000}`, i)
	}
	r.do("%s", boardEvent(parts))
	r.call(modeOp, 0, 1, 0)
	r.call(writeOp, 0, 1, 0)
	r.ticks(t, 2)
	edges := r.board.Edges
	near(t, "edges that wait", float64(len(edges)), encoders*4096, encoders*3)
	for i := 1; i < len(edges); i++ {
		if edges[i].At < edges[i-1].At {
			t.Fatalf("edge %d is at %d ns, after one at %d", i, edges[i].At, edges[i-1].At)
		}
	}
}

func TestCallEventLeavesNoJournalBehind(t *testing.T) {
	r := newRig(t)
	attached, err := r.Board()
	check(t, err)
	attached.Journal = r.journal
	r.do(`{"type": "call_board", "calls": "AgAAAAAAAAAAAAAAAAAAAAAAAAA="}`)
	if attached.Journal = nil; r.board.Journal != nil || r.board.Now != 1000 {
		t.Errorf("at %d ns the journal is %v", r.board.Now, r.board.Journal)
	}
}

func TestOutputsThatNoPinCouldMakeAreRefused(t *testing.T) {
	r := newRig(t)
	for _, row := range []string{`{"area":1e19}`, `{"since":4e18}`, `{"area":-1e19}`} {
		damaged := strings.Replace(encode(t, r.Document()), `"pins":[{},{}`, `"pins":[{},`+row, 1)
		_, err := r.Load(&input.Reader{}, parse(t, damaged))
		contains(t, err, "board.state", "area")
	}
}
