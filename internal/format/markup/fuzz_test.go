package markup

import (
	"fmt"
	"strings"
	"testing"

	"worldsim/internal/format/saved"
)

// outline returns the elements of a text with their lines and attributes, or its error.
func outline(text string) string {
	var log Log
	var out strings.Builder
	var visit func(e *Element)
	visit = func(e *Element) {
		fmt.Fprintf(&out, "(%s@%d", e.Name, e.line)
		for _, a := range e.attributes {
			fmt.Fprintf(&out, " %s=%s", a.Name.Local, e.Text(a.Name.Local))
		}
		for _, child := range e.Children {
			visit(child)
		}
		out.WriteString(")")
	}
	root := log.Parse("", []byte(text))
	if root == nil {
		return log.Err.Error()
	}
	visit(root)
	return out.String()
}

const untidy = "\n<?xml version='1.0' encoding='latin1'?>\n<Robot NAME=' Rex &amp; co '><!-- a -- b\n<c/> -->\n<Link/></Robot>\n"

func TestElementsKeepTheirLinesAndTheirValuesCase(t *testing.T) {
	if got := outline(untidy); got != "(robot@3 name=Rex & co(link@5))" {
		t.Error(got)
	}
}

func FuzzXML(f *testing.F) {
	f.Add(untidy)
	f.Add("<!DOCTYPE a><a xmlns:x='y'><x:b c=\"1 2\">\n<![CDATA[d]]></x:b></a>")
	f.Fuzz(func(t *testing.T, text string) {
		want := outline(text)
		if want[0] != '(' && (!strings.Contains(want, "line ") || len(want) > 600) {
			t.Fatalf("the error is %s", want)
		}
		for name, form := range saved.Forms(text) {
			if got := outline(form); got != want {
				t.Fatalf("with %s: got %s; want %s", name, got, want)
			}
		}
	})
}
