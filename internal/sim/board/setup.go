package board

import (
	"encoding/base64"
	"encoding/json"
	"slices"
	"strconv"

	"github.com/zeebo/xxh3"

	"worldsim/internal/format/firmware"
	"worldsim/internal/format/input"
	"worldsim/internal/num"
	"worldsim/internal/sim/avr"
)

// Setup is all of a board that never changes.
type Setup struct {
	Board    Spec      `json:"board" required:"true"`
	Parts    []Part    `json:"parts,omitempty" range:"[0, 256]"`
	Firmware string    `json:"firmware,omitempty" range:"[0, 8000000]" doc:"Intel HEX or an ELF file as base64, for the emulated ATmega328P. Without it, call_board drives the pins"`
	Panel    input.Raw `json:"panel,omitempty" doc:"What the viewer shows beside the scene"`
}

// Spec is what a kind of board can do, and how long it takes.
type Spec struct {
	Name        string    `json:"name" required:"true" range:"[1, 100]"`
	LogicVolts  float64   `json:"logic_volts" required:"true" range:"(0, 100]"`
	CallNS      int       `json:"call_ns" required:"true" range:"[1, 1e9]" doc:"What any call costs"`
	ADCBits     int       `json:"adc_bits" range:"[0, 24]"`
	ADCVolts    float64   `json:"adc_volts" range:"[0, 100]" doc:"Full scale"`
	ADCNS       int       `json:"adc_ns" range:"[0, 1e9]"`
	PWMClockHz  float64   `json:"pwm_clock_hz" range:"[0, 1e12]"`
	PWMBits     int       `json:"pwm_bits" range:"[0, 30]"`
	PWMTimers   int       `json:"pwm_timers" range:"[0, 256]" doc:"How many frequencies it can make at once"`
	PWMChannels int       `json:"pwm_channels" range:"[0, 256]"`
	I2C         []int     `json:"i2c,omitempty" range:"[0, 16]" doc:"The numbers of its buses"`
	UART        []int     `json:"uart,omitempty" range:"[0, 16]"`
	Pins        []PinSpec `json:"pins" required:"true" range:"[1, 255]"`
}

// PinSpec is what one pin can do.
type PinSpec struct {
	Number      int      `json:"number" range:"[0, 254]"`
	Functions   []string `json:"functions,omitempty" range:"[0, 6]" doc:"Of digital_in, digital_out, adc, pwm, pull_up and pull_down"`
	Timer       *int     `json:"timer,omitempty" doc:"Pins of one timer share a frequency"`
	Channel     *int     `json:"channel,omitempty" doc:"Pins of one channel cannot both be used"`
	Hz          float64  `json:"hz,omitempty" range:"[0, 1e9]" doc:"Of its PWM, unless another is asked for"`
	SoftwarePWM bool     `json:"software_pwm,omitempty"`
}

func (p *PinSpec) has(function string) bool { return slices.Contains(p.Functions, function) }

// Part is something that is wired to a board. Each kind reads only its own fields.
type Part struct {
	Kind  string `json:"kind" required:"true" enum:"servo dcmotor encoder potentiometer imu rangefinder switch led microphone camera"`
	Name  string `json:"name" required:"true" range:"[1, 200]" doc:"A servo or a motor drives the robot's actuator of this name"`
	Pins  []int  `json:"pins,omitempty" range:"[0, 3]" doc:"A motor's PWM and then direction, an encoder's A and B, or a rangefinder's trigger and echo"`
	Joint string `json:"joint,omitempty" range:"[0, 200]" doc:"Of an encoder or a potentiometer"`
	Link  string `json:"link,omitempty" range:"[0, 200]" doc:"That pos and quat are in"`
	num.Pose

	Span       [2]float64 `json:"span,omitzero" limit:"1e6" doc:"A servo's travel or a potentiometer's, rad, or a rangefinder's least and most, m"`
	PulseUS    [2]float64 `json:"pulse_us,omitzero" limit:"1e6" doc:"At the two ends of a servo's span"`
	DeadbandUS float64    `json:"deadband_us,omitempty" range:"[0, 1e6]"`
	CPR        int        `json:"cpr,omitempty" range:"[0, 1e9]" doc:"An encoder's edges in a turn"`
	Volts      float64    `json:"volts,omitempty" range:"[0, 1000]" doc:"The most that a potentiometer or a microphone gives"`
	Noise      float64    `json:"noise,omitempty" range:"[0, 1e6]" doc:"Standard deviation, in V, m or m/s²"`

	Bus          int     `json:"bus,omitempty"`
	Address      int     `json:"address,omitempty" range:"[0, 127]"`
	BusMaxHz     float64 `json:"bus_max_hz,omitempty" range:"[0, 1e9]"`
	RateHz       float64 `json:"rate_hz,omitempty" range:"[0, 1e6]" doc:"Of an IMU or a camera"`
	GyroNoise    float64 `json:"gyro_noise,omitempty" range:"[0, 1e6]" doc:"rad/s"`
	GyroBiasWalk float64 `json:"gyro_bias_walk,omitempty" range:"[0, 1e6]" doc:"rad/s in √s"`

	ForceThreshold float64 `json:"force_threshold,omitempty" range:"[0, 1e15]" doc:"N on its link that close a switch"`
	BounceMS       float64 `json:"bounce_ms,omitempty" range:"[0, 1000]"`
	ActiveLow      bool    `json:"active_low,omitempty"`

	Attack   float64 `json:"attack,omitempty" range:"[0, 1e6]" doc:"s"`
	Release  float64 `json:"release,omitempty" range:"[0, 1e6]" doc:"s"`
	WordHold float64 `json:"word_hold,omitempty" range:"[0, 1e6]" doc:"s"`

	Width  int     `json:"width,omitempty" range:"[0, 2048]"`
	Height int     `json:"height,omitempty" range:"[0, 2048]"`
	FovY   float64 `json:"fovy,omitempty" range:"[0, 180)" doc:"Degrees"`
}

// pinCounts is the least and the most for each kind.
var pinCounts = map[string][2]int{
	"servo": {0, 1}, "dcmotor": {0, 3}, "encoder": {2, 2}, "potentiometer": {1, 1}, "rangefinder": {2, 2}, "switch": {1, 1}, "led": {1, 1}, "microphone": {1, 1},
}

// Validate wants what the kind cannot do without.
func (p *Part) Validate(r *input.Reader) error {
	const least = 1e-3
	is := func(kinds ...string) bool { return slices.Contains(kinds, p.Kind) }
	switch count := pinCounts[p.Kind]; {
	case len(p.Pins) < count[0] || len(p.Pins) > count[1]:
		return r.Failf("pins", "has %d; a %s takes from %d to %d", len(p.Pins), p.Kind, count[0], count[1])
	case is("servo", "potentiometer", "rangefinder") && p.Span[0] == p.Span[1]:
		return r.Failf("span", "is %v; a %s needs two numbers that differ", p.Span, p.Kind)
	case is("servo") && p.PulseUS[0] == p.PulseUS[1]:
		return r.Failf("pulse_us", "is %v; a servo needs two numbers that differ", p.PulseUS)
	case is("imu", "camera") && p.RateHz < least:
		return r.Failf("rate_hz", "is %g; it must be at least %g", p.RateHz, least)
	case is("encoder") && p.CPR == 0:
		return r.Failf("cpr", "is 0; an encoder needs at least 1")
	case is("camera") && (p.Width == 0 || p.Height == 0 || p.FovY < least):
		return r.Failf("", "is a camera of %d by %d with a fovy of %g; all three must be above 0", p.Width, p.Height, p.FovY)
	}
	return nil
}

// Wiring is a setup made ready to run. Worlds share it.
type Wiring struct {
	*Setup
	digest  uint64
	program *avr.Program
	place   [256]int // of each pin number, or −1
	labels  []string // of each pin
	pinsOf  [][]int  // the places of each part's pins
	partsOn [][]int  // the parts on each pin
}

// Wire checks that the parts fit the board, and reads any firmware.
func Wire(r *input.Reader, s *Setup) (*Wiring, error) {
	const mostPanel = 1 << 20
	if stored, _ := json.Marshal(s.Panel); len(stored) > mostPanel { // escapes may make it longer than it came
		return nil, r.Failf("panel", "takes %d bytes to store; at most %d are allowed", len(stored), mostPanel)
	}
	w := &Wiring{Setup: s, pinsOf: make([][]int, len(s.Parts)), partsOn: make([][]int, len(s.Board.Pins))}
	num.Fill(w.place[:], -1)
	for i, pin := range s.Board.Pins {
		if w.place[pin.Number] >= 0 {
			return nil, r.Failf("board.pins", "has %d twice; each must have a number of its own", pin.Number)
		}
		if pin.has("adc") && (s.Board.ADCBits == 0 || s.Board.ADCVolts < 1e-3) {
			return nil, r.Failf("board", "has the function adc on pin %d, so its adc_bits and adc_volts must be above 0", pin.Number)
		}
		w.place[pin.Number], w.labels = i, append(w.labels, strconv.Itoa(pin.Number))
	}
	for i, part := range s.Parts {
		if s.partNamed(part.Name) != i {
			return nil, r.Failf("parts", "has %q twice; each must have a name of its own", part.Name)
		}
		for _, number := range part.Pins {
			pin, err := w.pin(number, "")
			if err != nil {
				return nil, r.Failf("parts", "has %q, and %v", part.Name, err)
			}
			w.pinsOf[i], w.partsOn[pin] = append(w.pinsOf[i], pin), append(w.partsOn[pin], i)
		}
	}
	hashed := *s
	hashed.Panel = nil
	text, err := json.Marshal(&hashed)
	if w.digest = xxh3.Hash(text); err != nil || s.Firmware == "" {
		return w, err
	}
	return w, w.flash(r)
}

// Equals reports whether two are of the same board, parts and firmware.
func (w *Wiring) Equals(other *Wiring) bool { return w.digest == other.digest }

func (s *Setup) partNamed(name string) int {
	return slices.IndexFunc(s.Parts, func(p Part) bool { return p.Name == name })
}

func (w *Wiring) flash(r *input.Reader) error {
	if slices.Contains(w.place[:avr.Pins], -1) {
		return r.Failf("firmware", "is for an ATmega328P, and %q lacks some of its pins, 0 to %d", w.Board.Name, avr.Pins-1)
	}
	file, err := base64.StdEncoding.DecodeString(w.Firmware)
	if err == nil {
		file, err = firmware.Read(file)
	}
	if err == nil {
		w.program, err = avr.NewProgram(file)
	}
	if err != nil {
		return r.Failf("firmware", "cannot be used: %v", err)
	}
	return nil
}
