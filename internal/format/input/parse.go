package input

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// MaxDepth is how deeply JSON may nest.
const MaxDepth = 512

// Parse checks strict JSON. Empty text is null.
func Parse(text []byte) (Value, error) {
	if len(bytes.TrimSpace(text)) == 0 {
		return Value{}, nil
	}
	if !utf8.Valid(text) {
		return Value{}, Errorf("bad_json", "the text is not UTF-8")
	}
	if offset := tooDeepAt(text); offset >= 0 {
		return Value{}, Errorf("bad_json", "%s: nested more than %d levels deep", position(text, offset), MaxDepth)
	}
	if !gjson.ValidBytes(text) {
		return Value{}, syntaxError(text)
	}
	return Value{gjson.ParseBytes(text)}, nil
}

func tooDeepAt(text []byte) int {
	depth, inString := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case inString && c == '\\':
			i++
		case c == '"':
			inString = !inString
		case inString:
		case c == '[' || c == '{':
			if depth++; depth > MaxDepth {
				return i
			}
		case c == ']' || c == '}':
			depth--
		}
	}
	return -1
}

func position(text []byte, offset int) string {
	before := text[:offset]
	lineStart := bytes.LastIndexByte(before, '\n') + 1
	return fmt.Sprintf("line %d, column %d", bytes.Count(before, []byte("\n"))+1, utf8.RuneCount(before[lineStart:])+1)
}

func syntaxError(text []byte) error {
	var syntax *json.SyntaxError
	if !errors.As(json.Unmarshal(text, new(json.RawMessage)), &syntax) {
		return Errorf("bad_json", "the text is not JSON")
	}
	offset, problem := max(int(syntax.Offset)-1, 0), syntax.Error()
	switch found, _ := utf8.DecodeRune(text[offset:]); {
	case int(syntax.Offset) == len(text) && strings.Contains(problem, "end of JSON"):
	case strings.ContainsRune("'‘’“”„", found):
		problem = fmt.Sprintf(`%c is not JSON; a string has a straight " at each end`, found)
	case found >= utf8.RuneSelf: // the library names only its first byte
		problem = fmt.Sprintf("invalid character %#U", found)
	}
	for _, word := range []string{"NaN", "Infinity"} {
		if bytes.HasPrefix(text[offset:], []byte(word)) {
			problem = word + " is not JSON; a number must be finite"
		}
	}
	where := position(text, offset)
	if path := pathAt(text[:offset]); path != "" {
		where += ", in " + Shorten(path)
	}
	return Errorf("bad_json", "%s: %s", where, problem)
}

// pathAt returns the field that is open at the end of the start of a document.
func pathAt(text []byte) string {
	var open []step
	lastFrom, lastTo := 0, 0 // the last string
	for i := 0; i < len(text); i++ {
		switch c, top := text[i], len(open)-1; {
		case c == '"':
			for lastFrom, i = i+1, i+1; i < len(text) && text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
			lastTo = min(i, len(text))
		case c == '{':
			open = append(open, step{index: -1})
		case c == '[':
			open = append(open, step{})
		case top < 0:
		case c == '}' || c == ']':
			open = open[:top]
		case c == ':':
			open[top].key = string(text[lastFrom:lastTo])
		case c == ',' && open[top].index >= 0:
			open[top].index++
		}
	}
	return formatPath(open)
}
