// Package markup reads XML into a bounded tree whose elements know their lines. The readers of attributes
// keep the first error in the Log and go on with a fallback, so that a caller need check only once.
package markup

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"worldsim/internal/format/input"
)

// The most that all the documents of one Log may hold.
const (
	MaxElements = 100_000
	MaxDepth    = 600
)

// Log is what has gone wrong with some documents.
type Log struct {
	Err      error
	Warnings input.Warnings
	elements int
}

// Element is a tag. Its name and those of its attributes are in lower case.
type Element struct {
	Name     string
	Children []*Element
	// Defaults are asked, in order, for the attributes that it lacks.
	Defaults []*Element

	attributes []xml.Attr
	file       string // "" for the main one
	line       int
	isUsed     bool
	log        *Log
}

// asides are comments, which people fill with dashes that XML forbids, and declarations, since the text is already UTF-8.
var asides = regexp.MustCompile(`(?s)<!--.*?-->|<\?.*?\?>`)

func placeOf(file string, line int) string {
	if file == "" {
		return fmt.Sprint("line ", line)
	}
	return fmt.Sprintf("line %d of %q", line, input.Shorten(path.Base(file)))
}

// Parse returns the outermost element, or nil if it fails.
func (l *Log) Parse(file string, text []byte) *Element {
	plain := asides.ReplaceAllStringFunc(input.FileText(text), func(aside string) string { return strings.Repeat("\n", strings.Count(aside, "\n")) })
	decoder, open := xml.NewDecoder(strings.NewReader(plain)), []*Element{{}}
	for l.Err == nil {
		line, _ := decoder.InputPos()
		token, err := decoder.Token()
		if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
			l.Err = fmt.Errorf("%s is not XML: %s", placeOf(file, syntax.Line), input.Shorten(syntax.Msg))
		} else if errors.Is(err, io.EOF) && len(open[0].Children) == 1 {
			return open[0].Children[0].Use()
		} else if err != nil {
			l.Err = fmt.Errorf("%s ends the text, which has %d outermost elements; XML must have one", placeOf(file, line), len(open[0].Children))
		}
		switch t := token.(type) {
		case xml.Directive:
			if strings.Contains(string(t), "ENTITY") {
				l.Err = fmt.Errorf("<!ENTITY> at %s is refused, since entities can expand without bound; write the text out", placeOf(file, line))
			}
		case xml.StartElement:
			e, parent := l.newElement(t, file, line), open[len(open)-1]
			if open, parent.Children = append(open, e), append(parent.Children, e); len(open) > MaxDepth {
				e.Failf("is nested more than %d deep, which is the limit", MaxDepth)
			}
		case xml.EndElement:
			open = open[:len(open)-1]
		}
	}
	return nil
}

func (l *Log) newElement(start xml.StartElement, file string, line int) *Element {
	e := &Element{Name: strings.ToLower(start.Name.Local), file: file, line: line, log: l}
	for _, a := range start.Attr {
		if a.Name.Local = strings.ToLower(a.Name.Local); a.Name.Space == "" && a.Name.Local != "xmlns" {
			e.attributes = append(e.attributes, a)
		}
	}
	if l.elements++; l.elements > MaxElements {
		e.Failf("is beyond the limit of %d elements", MaxElements)
	}
	if strings.Contains(start.Name.Space, "xacro") {
		e.Failf("is a xacro macro; run xacro on the file, and give what that writes")
	}
	return e
}

// String names the element and its place.
func (e *Element) String() string {
	if name, isNamed := e.own("name"); isNamed {
		return fmt.Sprintf("<%s name=%q> at %s", input.Shorten(e.Name), input.Shorten(name), placeOf(e.file, e.line))
	}
	return fmt.Sprintf("<%s> at %s", input.Shorten(e.Name), placeOf(e.file, e.line))
}

// Failf keeps an error about the element, unless there is one already.
func (e *Element) Failf(format string, args ...any) {
	if e.log.Err == nil {
		e.log.Err = fmt.Errorf("%s %s", e, fmt.Sprintf(format, args...))
	}
}

// Warnf adds a warning about the element.
func (e *Element) Warnf(format string, args ...any) {
	e.log.Warnings.Add(fmt.Sprintf("%s %s", e, fmt.Sprintf(format, args...)))
}

// Use marks the element as understood.
func (e *Element) Use() *Element {
	e.isUsed = true
	return e
}

// All uses and returns the children that have any of some names.
func (e *Element) All(names ...string) (found []*Element) {
	for _, child := range e.Children {
		if slices.Contains(names, child.Name) {
			found = append(found, child.Use())
		}
	}
	return found
}

// First uses and returns the first child of a name, or else an empty one in this one's place.
func (e *Element) First(name string) (child *Element, exists bool) {
	if i := slices.IndexFunc(e.Children, func(c *Element) bool { return c.Name == name }); i >= 0 {
		return e.Children[i].Use(), true
	}
	return &Element{Name: name, file: e.file, line: e.line, log: e.log}, false
}

// Child is First for one that may be absent.
func (e *Element) Child(name string) *Element {
	child, _ := e.First(name)
	return child
}
