package fuzz

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
)

// Changed bytes seldom leave JSON or base64 whole, so targets also take edits, which change one value each.
type edit struct {
	place        int
	choice, cell int
}

// noEdit is a seed that changes nothing, and that has the length of one edit.
var noEdit = make([]byte, 4)

func editsOf(data []byte) (edits []edit) {
	const mostEdits = 3
	for ; len(data) >= len(noEdit) && len(edits) < mostEdits; data = data[len(noEdit):] {
		if word := binary.LittleEndian.Uint32(data); word != 0 {
			mixed := (uint64(word) * 0x9e3779b97f4a7c15) >> 16 // so that any changed byte leads somewhere new
			edits = append(edits, edit{int(mixed >> 24), int(mixed >> 12 & 0xfff), int(mixed & 0xfff)})
		}
	}
	return edits
}

var awkwardNumbers = []float64{0, -1, 1, 2, 3, 7, 0.5, 255, 1e-7, 1e-300, 1e6, 1 << 31, 1<<32 - 1, 9e15, 1e29, -1e29, 1e308}

// editBytes overwrites a number of any width, or changes the length.
func (e edit) editBytes(data []byte) []byte {
	x := slices.Concat(awkwardNumbers, []float64{math.NaN(), math.Inf(1)})[e.choice/8%(len(awkwardNumbers)+2)]
	var value any
	switch e.choice % 8 {
	case 0:
		return slices.Clone(data[:e.cell%(len(data)+1)])
	case 1:
		value = uint8(e.choice / 8 % 12)
	case 2:
		value = int32(max(-1, min(x, math.MaxInt32)))
	case 3:
		value = float32(x)
	default:
		value = x
	}
	cell, _ := binary.Append(nil, binary.LittleEndian, value)
	data = slices.Clone(data)
	copy(data[e.cell%max(len(data)/len(cell), 1)*len(cell):], cell)
	return data
}

func (e edit) editValue(old any, others []any) any {
	if e.cell%8 == 0 {
		return []any{nil, "", "x", true, []any{}, map[string]any{}, []any{nil}, json.Number("18446744073709551615")}[e.choice%8]
	}
	switch old := old.(type) {
	case json.Number:
		return awkwardNumbers[e.choice%len(awkwardNumbers)]
	case bool:
		return !old
	case string:
		if data, err := base64.StdEncoding.DecodeString(old); err == nil && len(old) > 0 && e.choice%5 > 0 { // a word may look like base64
			return e.editBytes(data)
		}
	case []any:
		if i := e.choice % max(len(old), 1); len(old) > 0 && e.cell%2 == 0 {
			return append(slices.Clone(old), old[i])
		} else if len(old) > 0 {
			return slices.Delete(slices.Clone(old), i, i+1)
		}
	}
	alike := slices.DeleteFunc(others, func(other any) bool { return fmt.Sprintf("%T", other) != fmt.Sprintf("%T", old) })
	text, _ := json.Marshal(alike[e.choice%len(alike)])
	return json.RawMessage(text)
}

// editJSON reports false for what is not JSON. It says what it did, for a failure's log.
func (e edit) editJSON(text []byte) (edited []byte, did string, isJSON bool) {
	var root any
	decoder := json.NewDecoder(bytes.NewReader(text))
	if decoder.UseNumber(); !json.Valid(text) || decoder.Decode(&root) != nil {
		return text, "", false
	}
	var values []any
	var paths []string
	var setters []func(any)
	var walk func(path string, value any, set func(any))
	walk = func(path string, value any, set func(any)) {
		if value == "" || path == ".replay_log" { // an empty column, and what changes no tick
			return
		}
		values, paths, setters = append(values, value), append(paths, path), append(setters, set)
		switch value := value.(type) {
		case []any:
			for i, item := range value {
				walk(fmt.Sprintf("%s[%d]", path, i), item, func(v any) { value[i] = v })
			}
		case map[string]any:
			for _, key := range slices.Sorted(maps.Keys(value)) {
				walk(path+"."+key, value[key], func(v any) { value[key] = v })
			}
		}
	}
	if walk("", root, func(v any) { root = v }); len(values) == 0 {
		return text, "", true
	}
	i := e.place % len(values)
	value := e.editValue(values[i], values)
	setters[i](value)
	edited, _ = json.Marshal(root)
	shown, _ := json.Marshal(value)
	return edited, fmt.Sprintf("%s = %.200s", paths[i], shown), true
}

// editAny edits data as JSON if it is that, or else one line if that is, or else its bytes.
func (e edit) editAny(data []byte) (edited []byte, did string) {
	if edited, did, isJSON := e.editJSON(data); isJSON {
		return edited, did
	}
	lines := bytes.Split(data, []byte("\n"))
	i := e.cell % len(lines)
	if edited, did, isJSON := e.editJSON(lines[i]); isJSON {
		lines[i] = edited
		return bytes.Join(lines, []byte("\n")), fmt.Sprintf("line %d: %s", i, did)
	}
	edited = e.editBytes(data)
	return edited, fmt.Sprintf("%.64x", edited)
}
