package input

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
)

// blankLines are emptied, since the library takes a tab in one for indentation.
var blankLines = regexp.MustCompile(`(?m)^[ \t]+$`)

// yamlToJSON converts one document. It works from the syntax tree, since the library's decoder reads 1e3 as text
// and 010 as 8, and expands aliases without bound.
func yamlToJSON(text string) ([]byte, error) {
	if len(text) > mostYAMLBytes {
		return nil, Errorf("bad_json", "the text does not start with {, so it is YAML, and has %d bytes; YAML may have %d, so write it as JSON", len(text), mostYAMLBytes)
	}
	tokens := lexer.Tokenize(blankLines.ReplaceAllString(text, "") + "\n")
	if err := checkTokens(tokens); err != nil {
		return nil, err
	}
	file, err := parser.Parse(tokens, 0, parser.AllowDuplicateMapKey()) // they mean what they do in JSON
	if syntax, ok := errors.AsType[yamlSyntaxError](err); ok {
		return nil, yamlErrorf(syntax.GetToken(), "%s", Shorten(syntax.GetMessage()))
	} else if err != nil {
		return nil, Errorf("bad_json", "the text is not YAML: %s", Shorten(err.Error()))
	}
	c := converter{anchors: map[string][]byte{}}
	for _, document := range file.Docs {
		if document.Body == nil || document.Body.Type() == ast.DirectiveType {
			continue
		}
		if err := c.add(document.Body); err != nil {
			return nil, err
		}
	}
	return c.json, nil
}

type yamlSyntaxError interface {
	error
	GetToken() *token.Token
	GetMessage() string
}

func yamlErrorf(at *token.Token, format string, args ...any) error {
	if at == nil {
		return Errorf("bad_json", "in YAML: %s", fmt.Sprintf(format, args...))
	}
	return Errorf("bad_json", "line %d, column %d, in YAML: %s", at.Position.Line, at.Position.Column, fmt.Sprintf(format, args...))
}

type converter struct {
	json     []byte
	anchors  map[string][]byte
	repeated int // bytes that aliases and merges have copied
}

func (c *converter) add(node ast.Node) error {
	switch n := node.(type) {
	case *ast.MappingNode:
		return c.addMapping(n.Values)
	case *ast.MappingValueNode:
		return c.addMapping([]*ast.MappingValueNode{n})
	case *ast.SequenceNode:
		return c.addSequence(n.Values)
	case *ast.AnchorNode:
		start := len(c.json)
		err := c.add(n.Value)
		c.anchors[n.Name.GetToken().Value] = c.json[start:]
		return err
	case *ast.AliasNode:
		name := n.Value.GetToken().Value
		if c.anchors[name] == nil {
			return yamlErrorf(n.Start, "*%s names no anchor that ends before it; text that starts with * needs quotes", Shorten(name))
		}
		return c.repeat(n.Start, c.anchors[name])
	case *ast.TagNode:
		if _, isScalar := n.Value.(ast.ScalarNode); isScalar && n.Start.Value == "!!str" {
			c.addText(textOf(n.Value))
			return nil
		}
		return c.add(n.Value)
	case *ast.LiteralNode:
		c.addText(textOf(n))
	case nil, *ast.NullNode:
		c.json = append(c.json, "null"...)
	default:
		return c.addScalar(n.GetToken())
	}
	return nil
}

func textOf(scalar ast.Node) string {
	if block, isBlock := scalar.(*ast.LiteralNode); isBlock {
		return block.Value.Value
	}
	return scalar.GetToken().Value
}

func (c *converter) addText(text string) {
	quoted := bytes.NewBuffer(c.json)
	encoder := json.NewEncoder(quoted)
	encoder.SetEscapeHTML(false) // messages quote the JSON, and expressions are full of < and >
	_ = encoder.Encode(text)     // strings always encode
	c.json = bytes.TrimSuffix(quoted.Bytes(), []byte("\n"))
}

func (c *converter) repeat(at *token.Token, text []byte) error {
	if c.repeated += len(text); c.repeated > mostRepeatedBytes {
		return yamlErrorf(at, "aliases expand to over %d MiB, which is the limit", mostRepeatedBytes>>20)
	}
	c.json = append(c.json, text...)
	return nil
}

// separate adds a comma, unless a list or an object has only just begun.
func (c *converter) separate() {
	if last := c.json[len(c.json)-1]; last != '[' && last != '{' {
		c.json = append(c.json, ", "...)
	}
}

func (c *converter) addSequence(items []ast.Node) error {
	c.json = append(c.json, '[')
	for _, item := range items {
		c.separate()
		if err := c.add(item); err != nil {
			return err
		}
	}
	c.json = append(c.json, ']')
	return nil
}

func (c *converter) addKey(key string) {
	c.separate()
	c.addText(key)
	c.json = append(c.json, ": "...)
}

// addMapping takes every key as text, so that on, y and 1 stay what they look like.
func (c *converter) addMapping(members []*ast.MappingValueNode) (err error) {
	taken := map[string]bool{}
	for _, m := range members {
		taken[textOf(m.Key)] = true
	}
	c.json = append(c.json, '{')
	for _, m := range members {
		switch m.Key.Type() {
		case ast.MergeKeyType:
			err = c.merge(m, taken)
		case ast.AnchorType, ast.AliasType, ast.TagType:
			err = yamlErrorf(m.Key.GetToken(), "a key has an anchor, an alias or a tag; it must be only text")
		default:
			c.addKey(textOf(m.Key))
			err = c.add(m.Value)
		}
		if err != nil {
			return err
		}
	}
	c.json = append(c.json, '}')
	return nil
}

// merge adds the members that follow <<, apart from those whose keys are taken.
func (c *converter) merge(m *ast.MappingValueNode, taken map[string]bool) error {
	outer := c.json
	c.json = nil
	err := c.add(m.Value)
	sources := Raw(c.json).Value()
	if c.json = outer; !sources.IsList() {
		sources = Raw("[" + sources.Raw() + "]").Value()
	}
	for _, source := range sources.Items {
		if err == nil && !source.IsObject() {
			err = yamlErrorf(m.Start, "<< has %s; it must have a mapping, or a list of them", source)
		}
		for key, member := range source.Members {
			if err == nil && !taken[key] {
				c.addKey(key)
				taken[key], err = true, c.repeat(m.Start, []byte(member.Raw()))
			}
		}
	}
	return err
}

var (
	decimalForm   = regexp.MustCompile(`^([-+]?)(\d+(?:_\d+)*)?(?:\.(\d+(?:_\d+)*)?)?([eE][-+]?\d+)?$`)
	radixForm     = regexp.MustCompile(`^[-+]?0([xX][\da-fA-F]+|o[0-7]+|b[01]+)$`)
	nonFiniteForm = regexp.MustCompile(`(?i)^[-+]?\.(inf|nan)$`)
)

func isQuoted(t *token.Token) bool {
	return t.Type == token.SingleQuoteType || t.Type == token.DoubleQuoteType
}

// addScalar keeps a number's own digits, so that it is rounded once, as it would be from JSON.
func (c *converter) addScalar(t *token.Token) error {
	switch text, number := t.Value, decimalForm.FindStringSubmatch(t.Value); {
	case isQuoted(t):
		c.addText(text)
	case t.Type == token.BoolType:
		c.json = append(c.json, strings.ToLower(text)...)
	case nonFiniteForm.MatchString(text):
		return yamlErrorf(t, "%s is not a finite number", text)
	case radixForm.MatchString(text):
		sign, digits, _ := strings.Cut(strings.TrimPrefix(text, "+"), "0")
		n, err := strconv.ParseUint("0"+digits, 0, 64)
		if err != nil {
			return yamlErrorf(t, "%s has over 64 bits; if it is text, it needs quotes", Shorten(text))
		}
		c.json = strconv.AppendUint(append(c.json, sign...), n, 10)
	case number == nil || number[2]+number[3] == "":
		c.addText(text)
	case len(number[2]) > 1 && number[2][0] == '0':
		return yamlErrorf(t, "%s has a leading zero, which some take for octal; leave it out of a number, or put text in quotes", Shorten(text))
	default:
		digits := strings.TrimPrefix(number[1], "+") + cmp.Or(number[2], "0") + strings.TrimSuffix("."+number[3], ".") + number[4]
		c.json = append(c.json, strings.ReplaceAll(digits, "_", "")...)
	}
	return nil
}
