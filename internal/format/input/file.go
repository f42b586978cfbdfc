package input

import (
	"bytes"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// FileText returns a file as UTF-8 whose lines end in \n. It follows a byte-order mark, and a byte that is not
// text becomes U+FFFD. Some programs end a file with a C string's NUL or with DOS's Ctrl-Z, which it drops.
func FileText[Bytes ~string | ~[]byte](file Bytes) string {
	text, _, _ := transform.String(unicode.BOMOverride(unicode.UTF8.NewDecoder()), string(file)) // these decoders replace, and never fail
	return lineEnds.Replace(strings.TrimRight(text, "\x00\x1a"))
}

// ParseFile reads a document that a person saved: JSON if it starts with { or [, and otherwise YAML.
// Its keys and words are respelt as spelling has them, unless that is nil.
func ParseFile(file []byte, spelling *Spelling) (Value, error) {
	text := FileText(file)
	plain := plainJSON(text)
	if start := bytes.TrimSpace(plain); len(start) == 0 || start[0] == '{' || start[0] == '[' || start[0] == '/' {
		return parseDocument(plain, speller{root: spelling})
	}
	plain, err := yamlToJSON(text)
	if err != nil {
		return Value{}, err
	}
	return parseDocument(plain, speller{root: spelling, isYAML: true})
}

// ParseJSONFile is ParseFile for a document that may not be YAML.
func ParseJSONFile(file []byte, spelling *Spelling) (Value, error) {
	return parseDocument(plainJSON(FileText(file)), speller{root: spelling})
}

func parseDocument(plain []byte, s speller) (Value, error) {
	if i, problem := findUndecoded(string(plain)); i >= 0 && !s.isYAML {
		return Value{}, Errorf("bad_json", "%s: %s", position(plain, i), problem)
	}
	v, err := Parse(plain)
	if err != nil {
		return Value{}, err
	}
	return s.respell(v), nil
}

// findUndecoded returns the place of the first sign of an encoding that FileText does not read, or −1.
func findUndecoded(text string) (i int, problem string) {
	if i := strings.IndexByte(text, 0); i >= 0 {
		return i, "there is a NUL, as in UTF-32 or in UTF-16 with no byte-order mark; save the file as UTF-8"
	}
	return strings.Index(text, "\uFFFD"), "a character is not UTF-8; save the file as UTF-8"
}
