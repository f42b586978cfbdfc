package input

import (
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
)

// field is what the tags of one struct field say.
type field struct {
	name, alias, code, doc   string
	index                    []int
	typ                      reflect.Type
	required, lenient, clamp bool
	fallback                 Value
	allowed                  interval
	limit                    float64
	enum                     []string
}

type interval struct {
	text              string // empty if anything is allowed
	low, high         float64
	openLow, openHigh bool
}

func (i *interval) holds(x float64) bool {
	return i.text == "" || (x > i.low || x == i.low && !i.openLow) && (x < i.high || x == i.high && !i.openHigh)
}

// String describes the interval in words.
func (i *interval) String() string {
	number := func(x float64) string {
		if x == math.Floor(x) && math.Abs(x) < 1e8 {
			return strconv.FormatFloat(x, 'f', 0, 64)
		}
		return strconv.FormatFloat(x, 'g', -1, 64)
	}
	if !i.openLow && !i.openHigh {
		return "from " + number(i.low) + " to " + number(i.high)
	}
	words := map[bool]string{false: "at least ", true: "above "}[i.openLow] + number(i.low)
	if !math.IsInf(i.high, 1) {
		words += map[bool]string{false: " and at most ", true: " and below "}[i.openHigh] + number(i.high)
	}
	return words
}

var fieldCache sync.Map // reflect.Type to []field; an entry never changes

// fieldsOf returns the fields of a struct that have a key, those of embedded structs included.
func fieldsOf(t reflect.Type) []field {
	if cached, ok := fieldCache.Load(t); ok {
		return cached.([]field)
	}
	var fields []field
	for _, f := range reflect.VisibleFields(t) {
		name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		if name == "" || name == "-" {
			continue
		}
		tag := f.Tag.Get
		fields = append(fields, field{
			name: name, alias: tag("alias"), code: tag("code"), doc: tag("doc"), index: f.Index, typ: f.Type,
			required: tag("required") == "true", lenient: tag("lenient") == "true", clamp: tag("clamp") == "true",
			fallback: defaultOf(tag("default")), allowed: intervalOf(tag("range")),
			limit: numberOf(tag("limit")), enum: strings.Fields(tag("enum")),
		})
	}
	fieldCache.Store(t, fields)
	return fields
}

func defaultOf(text string) Value {
	if text != "" && !gjson.Valid(text) {
		text = strconv.Quote(text)
	}
	return Value{gjson.Parse(text)}
}

func intervalOf(text string) interval {
	if text == "" {
		return interval{}
	}
	low, high, _ := strings.Cut(text[1:len(text)-1], ", ")
	return interval{text, numberOf(low), numberOf(high), text[0] == '(', text[len(text)-1] == ')'}
}

func numberOf(text string) float64 {
	if text == "" {
		return math.MaxFloat64
	}
	x, err := strconv.ParseFloat(text, 64)
	if err != nil {
		panic(fmt.Sprintf("input: bad tag: %v", err))
	}
	return x
}
