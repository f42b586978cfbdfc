package determinism

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"worldsim"
)

// follower is a program for the ATmega328P that copies A0 to the duty of D6, for ever.
var follower = []uint16{
	0x9a56,         // sbi DDRD, 6
	0xe803, 0xbd04, // TCCR0A = fast PWM on OC0A
	0xe002, 0xbd05, // TCCR0B = clock / 8
	0xe600, 0x9300, 0x007c, // ADMUX = AVcc, left adjusted
	0xee07, 0x9300, 0x007a, // ADCSRA = running free
	0x9100, 0x0079, 0xbd07, // OCR0A = ADCH
	0xcffc, // rjmp to that
}

func intelHex(words []uint16) string {
	record := []byte{byte(2 * len(words)), 0, 0, 0}
	for _, word := range words {
		record = append(record, byte(word), byte(word>>8))
	}
	var sum byte
	for _, b := range record {
		sum -= b
	}
	return fmt.Sprintf(":%X\n:00000001FF\n", append(record, sum))
}

// boardScene has a chip lift a pendulum, the less hard the higher a noisy potentiometer says it is.
func boardScene() string {
	const pendulum = `<mujoco><worldbody><body name="arm"><joint name="pivot" axis="0 1 0" damping="0.1"/>
		<geom type="sphere" size="0.02" pos="0 0 -0.2" mass="0.5"/></body></worldbody><actuator><motor name="m" joint="pivot"/></actuator></mujoco>`
	var pins []string
	for i := range 20 {
		pins = append(pins, fmt.Sprintf(`{"number": %d}`, i))
	}
	return fmt.Sprintf(`{"world": {"dt": 0.002, "container": false}, "events": [{"type": "spawn_robot", "name": "r", "xml": %q},
		{"type": "attach_board", "target": {"name": "r"}, "firmware": %q,
			"board": {"name": "uno", "logic_volts": 5, "call_ns": 1, "adc_volts": 5, "pins": [%s]},
			"parts": [{"kind": "dcmotor", "name": "m", "pins": [6]}, {"kind": "encoder", "name": "e", "joint": "pivot", "pins": [2, 3], "cpr": 1000},
				{"kind": "potentiometer", "name": "p", "joint": "pivot", "pins": [14], "span": [1, 0], "volts": 5, "noise": 0.05},
				{"kind": "imu", "name": "i", "link": "arm", "rate_hz": 100, "noise": 0.1, "gyro_bias_walk": 0.01}]}]}`,
		pendulum, base64.StdEncoding.EncodeToString([]byte(intelHex(follower))), strings.Join(pins, ","))
}

func TestGoldenBoard(t *testing.T) {
	const golden = "1ffd2dfca99ba77e"
	engine := worldsim.NewEngine(1)
	t.Cleanup(engine.Close)
	w, err := engine.NewWorld(boardScene())
	must(t, err)
	must(t, w.Step(50))
	snapshot, err := w.Snapshot()
	must(t, err)
	reopened, err := engine.Open(snapshot)
	must(t, err)
	for i, each := range []*worldsim.World{w.Fork(), reopened, w} {
		must(t, each.Step(350))
		if warnings := each.Warnings(); each.Hash() != golden || warnings != nil {
			t.Errorf("copy %d: hash %s and warnings %q; want %s", i, each.Hash(), warnings, golden)
		}
	}
	x, err := w.Column("bodies", "px")
	must(t, err)
	if swing := -x[0] / 0.2; swing < 0.45 || swing > 0.55 { // 1 − θ = 0.981 sin θ
		t.Errorf("sin θ is %g; it should have come to 0.49", swing)
	}
}
