package input

import (
	"bytes"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// FileText returns a file as UTF-8. It follows a byte-order mark, and a byte that is not text becomes U+FFFD.
func FileText(file []byte) []byte {
	text, _, _ := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), file) // these decoders replace, and never fail
	return text
}

// ParseFile is Parse for JSON that a person wrote, which may have comments and trailing commas.
func ParseFile(text []byte) (Value, error) { return Parse(blankTrailingCommas(BlankComments(text))) }

// outsideStrings visits each byte that is not in a string, and each opening quote. visit returns the last byte that it took.
func outsideStrings(text []byte, visit func(i int) int) {
	for i, inString := 0, false; i < len(text); i++ {
		switch isQuote := text[i] == '"'; {
		case !inString:
			i, inString = visit(i), isQuote
		case text[i] == '\\':
			i++
		default:
			inString = !isQuote
		}
	}
}

// BlankComments returns a copy with each // comment as spaces, so that errors keep their line and column.
func BlankComments(text []byte) []byte {
	out := bytes.Clone(text)
	outsideStrings(out, func(i int) int {
		for isComment := bytes.HasPrefix(out[i:], []byte("//")); isComment && i < len(out) && out[i] != '\n' && out[i] != '\r'; i++ {
			out[i] = ' '
		}
		return i
	})
	return out
}

func blankTrailingCommas(text []byte) []byte {
	outsideStrings(text, func(i int) int {
		if text[i] != ',' {
			return i
		}
		if rest := bytes.TrimLeft(text[i+1:], " \t\r\n"); len(rest) > 0 && (rest[0] == ']' || rest[0] == '}') {
			text[i] = ' '
		}
		return i
	})
	return text
}
