// Package saved writes a text again as other editors and systems save it, for the tests of readers.
package saved

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

// Forms returns files that mean what a text does, by name. It returns none unless the text is UTF-8 with plain line ends.
func Forms(text string) map[string]string {
	if !utf8.ValidString(text) || strings.ContainsAny(text, "\r\x00\x1a\uFEFF") {
		return nil
	}
	windows := strings.ReplaceAll(text, "\n", "\r\n")
	little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows) // all of UTF-8 has a form in UTF-16
	big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(text)
	return map[string]string{
		"BOM": "\uFEFF" + text, "CRLF": windows, "CR": strings.ReplaceAll(text, "\n", "\r"), "UTF-16LE": little, "UTF-16BE": big, "Ctrl-Z": windows + "\x1a",
	}
}
