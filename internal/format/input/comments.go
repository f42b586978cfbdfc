package input

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// plainJSON turns comments, trailing commas and unusual spaces into spaces. Every other byte keeps its place.
func plainJSON(text string) []byte {
	plain := []byte(text)
	last, beforeLast := -1, -1 // the places of the last two bytes that count
	for i := 0; i < len(text); {
		if end := i + asideLength(text[i:]); end > i {
			for ; i < end; i++ {
				if plain[i] != '\n' {
					plain[i] = ' '
				}
			}
			continue
		}
		switch c := text[i]; {
		case strings.HasPrefix(text[i:], "/*"): // it never ends, so let the error be here
			return plain
		case c == '"':
			for i++; i < len(text) && text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
		case (c == ']' || c == '}') && beforeLast >= 0 && text[last] == ',' && text[beforeLast] != '[' && text[beforeLast] != '{':
			plain[last] = ' '
		}
		beforeLast, last, i = last, i, i+1
	}
	return plain
}

// asideLength returns the bytes of the comment or the space that a text starts with, or 0.
func asideLength(text string) int {
	switch first, size := utf8.DecodeRuneInString(text); {
	case first == '#' || strings.HasPrefix(text, "//"):
		comment, _, _ := strings.Cut(text, "\n")
		return len(comment)
	case strings.HasPrefix(text, "/*"):
		if comment, _, ends := strings.Cut(text[2:], "*/"); ends {
			return len(comment) + len("/**/")
		}
	case IsBlank(first):
		return size
	}
	return 0
}

// IsBlank reports whether a character is a space, or one of no width such as comes with text from a web page.
func IsBlank(r rune) bool { return unicode.IsSpace(r) || r == '\u200B' || r == '\uFEFF' }

// AppendItems adds lines of JSON to the list that is a member of a JSON file, and keeps the rest as it was written.
// The file must be one that ParseJSONFile reads, and must have that list.
func AppendItems(file []byte, key string, items []string) string {
	text := FileText(file)
	document, _ := Parse(plainJSON(text))
	list := document.getInAnyCase(key)
	end := list.json.Index + len(list.Raw()) - 1
	itemsEnd := list.json.Index + len(strings.TrimSpace(list.Raw()[:len(list.Raw())-1]))
	comma, gap := ",", strings.TrimRight(text[itemsEnd:end], " \t\n")
	if list.Len() == 0 || strings.Contains(string(plainJSON(gap)), ",") {
		comma = ""
	}
	return text[:itemsEnd] + comma + gap + "\n    " + strings.Join(items, ",\n    ") + "\n  " + text[end:]
}
