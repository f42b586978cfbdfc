package input

import (
	"regexp"
	"slices"
	"strings"

	"github.com/goccy/go-yaml/token"
)

// The limits of YAML. Its parser takes a time that grows as the square of the keys in a mapping and of
// the empty values, and gives each node a copy of its path.
const (
	mostYAMLBytes     = 1 << 20
	mostYAMLTokens    = 100_000
	mostRepeatedBytes = 16 << 20
	mostPathBytes     = 1024
	bytesPerLevel     = 8 // of a path, beside its keys
)

// standardTags are those that agree with how a value is read anyway, and !!str.
var standardTags = []string{"!!str", "!!int", "!!float", "!!bool", "!!null", "!!seq", "!!map"}

// strayNoBreakSpace finds one where YAML needs a plain space.
var strayNoBreakSpace = regexp.MustCompile(`(^-?|:)\x{A0}`)

// isPlain reports whether a token is a scalar that is neither in quotes nor a block. The library drops the tabs in one.
func isPlain(t *token.Token) bool {
	before := t.Prev
	if before != nil && before.Type == token.CommentType {
		before = before.Prev
	}
	isBlock := before != nil && (before.Type == token.LiteralType || before.Type == token.FoldedType)
	return t.Indicator == token.NotIndicator && !isBlock
}

// checkTokens refuses what is not supported, and what the parser would be slow over.
func checkTokens(tokens token.Tokens) error {
	if len(tokens) > mostYAMLTokens {
		return yamlErrorf(tokens[mostYAMLTokens], "there are over %d keys, values and marks, which is the limit; write it as JSON", mostYAMLTokens)
	}
	var path nesting
	hasBegun, hasEnded, directiveLine := false, false, 0
	for _, t := range tokens {
		if i, problem := findUndecoded(t.Value); i >= 0 && t.Type != token.CommentType && strings.Contains(t.Origin, t.Value[i:i+1]) {
			return yamlErrorf(t, "%s", problem)
		}
		switch {
		case t.Type == token.CommentType:
			continue
		case t.Type == token.DocumentHeaderType || t.Type == token.DocumentEndType:
			hasEnded, hasBegun = hasBegun, true
			continue
		case t.Type == token.DirectiveType && !hasBegun:
			directiveLine = t.Position.Line
		case t.Type == token.InvalidType && strings.Contains(t.Origin, "\t"), isPlain(t) && strings.Contains(strings.TrimSpace(t.Origin), "\t"):
			return yamlErrorf(t, "there is a tab; indent with spaces, and put text that has a tab in quotes")
		case isPlain(t) && strayNoBreakSpace.MatchString(t.Value):
			return yamlErrorf(t, "there is a no-break space, as text from a web page has; type a plain space")
		case hasEnded:
			return yamlErrorf(t, "a second document begins; a file holds one")
		case t.Type == token.MappingKeyType:
			return yamlErrorf(t, "a key that is marked by ? is not supported")
		case t.Type == token.TagType && !slices.Contains(standardTags, t.Value):
			return yamlErrorf(t, "the tag %s is not supported; text that starts with ! needs quotes", Shorten(t.Value))
		}
		hasBegun = hasBegun || t.Position.Line != directiveLine
		if err := path.follow(t); err != nil {
			return err
		}
	}
	return nil
}

// nesting follows the mappings and sequences that are open.
type nesting struct {
	levels   []level
	brackets int
	previous *token.Token
	column   int // where the entry that is being read began
}

type level struct {
	indent    int // in half columns, since a dash under a key may share its column
	pathBytes int
	keys      int
	isBracket bool
}

func (n *nesting) top() (l level) {
	if len(n.levels) > 0 {
		l = n.levels[len(n.levels)-1]
	}
	return l
}

// closeTo ends the entries from an indent on, within the innermost bracket, and returns the outermost of them.
func (n *nesting) closeTo(indent int) (closed level) {
	for len(n.levels) > 0 && !n.top().isBracket && n.top().indent >= indent {
		closed, n.levels = n.top(), n.levels[:len(n.levels)-1]
	}
	return closed
}

func (n *nesting) follow(t *token.Token) error {
	previous := n.previous
	if n.previous = t; previous == nil || previous.Position.Line != t.Position.Line || previous.Type == token.SequenceEntryType {
		n.column = t.Position.Column
	}
	opened := level{pathBytes: bytesPerLevel}
	switch t.Type {
	case token.SequenceStartType, token.MappingStartType:
		opened.isBracket = true
		n.brackets++
	case token.SequenceEntryType:
		opened.indent = 2*t.Position.Column + 1
	case token.MappingValueType:
		if opened.indent = 2 * n.column; previous != nil {
			opened.pathBytes += len(previous.Value)
		}
	case token.CollectEntryType, token.SequenceEndType, token.MappingEndType:
		if n.brackets == 0 {
			return nil
		}
		if n.closeTo(0); t.Type != token.CollectEntryType {
			n.levels, n.brackets = n.levels[:len(n.levels)-1], n.brackets-1
		}
		return nil
	default:
		return nil
	}
	if n.brackets == 0 {
		if sibling := n.closeTo(opened.indent); t.Type == token.MappingValueType {
			opened.keys = sibling.keys + 1
		}
	}
	opened.pathBytes += n.top().pathBytes
	switch n.levels = append(n.levels, opened); {
	case opened.pathBytes > mostPathBytes:
		return yamlErrorf(t, "it is nested too deeply; the keys around a value may have %d bytes, with %d more for each level", mostPathBytes, bytesPerLevel)
	case opened.keys > mostMembers:
		return yamlErrorf(t, "a mapping has more than %d keys, which is the limit", mostMembers)
	}
	return nil
}
