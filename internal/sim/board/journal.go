package board

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// Journal gathers what happens on a board for whoever runs it. A nil one gathers nothing.
type Journal struct {
	// Edges has an int64 of nanoseconds and then int32s of the pin and its level, for each.
	Edges []byte
	// Entries has a line of JSON for each line of the console, warning, input and fault.
	Entries []byte
	noted   map[[2]string]bool
}

type entry struct {
	Kind  string  `json:"kind"`
	Time  float64 `json:"time"`
	Text  string  `json:"text,omitempty"`
	Code  string  `json:"code,omitempty"`
	Part  string  `json:"part,omitempty"`
	Input *Input  `json:"input,omitempty"`
}

// Line is one of the console.
type Line struct {
	Time float64 `json:"time"`
	Text string  `json:"text"`
}

func seconds(time int) float64 { return float64(time) / second }

func (j *Journal) edge(time, pin int, high bool) {
	if j != nil {
		j.Edges = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(j.Edges, uint64(time)), uint64(pin)|uint64(asNumber(high))<<32)
	}
}

func (j *Journal) write(e entry) {
	if j != nil {
		text, _ := json.Marshal(e) // its numbers are finite
		j.Entries = append(append(j.Entries, text...), '\n')
	}
}

// note warns of something that would matter on the bench, once for each code and part.
func (b *Board) note(code, part, format string, args ...any) {
	if j, key := b.Journal, [2]string{code, part}; j != nil && !j.noted[key] {
		if j.noted == nil {
			j.noted = map[[2]string]bool{}
		}
		j.noted[key] = true
		j.write(entry{Kind: "warning", Time: seconds(b.Now), Text: fmt.Sprintf(format, args...), Code: code, Part: part})
	}
}

// Console returns the newest lines. They are no part of the state.
func (b *Board) Console() []Line { return append([]Line{}, b.console...) }

func (b *Board) print(text string) {
	const mostLines = 100
	b.console = append(slices.Delete(b.console, 0, max(len(b.console)+1-mostLines, 0)), Line{seconds(b.Now), text})
	b.Journal.write(entry{Kind: "log", Time: seconds(b.Now), Text: text})
}

// Unended returns what the UART has sent of a line.
func (b *Board) Unended() string {
	return strings.ToValidUTF8(strings.TrimSuffix(string(b.unended), "\r"), "\uFFFD")
}

func (b *Board) transmit(x byte) {
	const longestLine = 4096
	if x != '\n' {
		b.unended = append(b.unended, x)
	}
	if x == '\n' || len(b.unended) == longestLine {
		b.print(b.Unended())
		b.unended = b.unended[:0]
	}
}

// Signals visits each number that can be watched, always in one order. Its name is the two words with a dot between.
func (b *Board) Signals(visit func(owner, name string, value float64)) {
	for i := range b.Parts {
		part, s := &b.Parts[i], &b.Devices[i]
		if name := valueNames[part.Kind]; name != "" {
			visit(part.Name, name, s.Value)
		}
		for k := 0; part.Kind == "imu" && k < len(s.Reading); k++ {
			visit(part.Name, [...]string{"ax", "ay", "az", "gx", "gy", "gz"}[k], s.Reading[k])
		}
	}
	for i, label := range b.labels {
		spec, p := &b.Board.Pins[i], &b.Pins[i]
		if visit("pin", label, asNumber(b.level(i))); spec.has("pwm") {
			visit("pwm", label, p.Mean)
		}
		if spec.has("adc") {
			volts, _ := b.volts(i)
			visit("adc", label, float64(b.quantise(volts)))
		}
	}
}

var valueNames = map[string]string{
	"servo": "pulse_us", "encoder": "count", "potentiometer": "level", "rangefinder": "distance", "switch": "pressed", "led": "level", "microphone": "level",
}
