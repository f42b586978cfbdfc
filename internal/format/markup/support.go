package markup

import (
	"fmt"
	"slices"
	"strings"

	"worldsim/internal/format/input"
)

// Support lists, with spaces, what a format's reader knows of.
type Support struct {
	Attributes map[string]string // by element
	// Harmless are the elements and attributes whose loss changes no mechanics.
	Harmless string
}

// WarnOfTheRest names each kind of element that was not used, and each attribute that is not supported.
func (e *Element) WarnOfTheRest(support Support) {
	var lists [2][]string
	seen, harmless := map[string]bool{}, strings.Fields(support.Harmless)
	note := func(e *Element, word, label string) {
		if list := &lists[min(slices.Index(harmless, word)+1, 1)]; !seen[label] && len(*list) < 64 {
			seen[label], *list = true, append(*list, fmt.Sprintf("<%s> (%s)", input.Shorten(label), placeOf(e.file, e.line)))
		}
	}
	var visit func(e *Element)
	visit = func(e *Element) {
		if !e.isUsed {
			note(e, e.Name, e.Name)
			return
		}
		known := strings.Fields(support.Attributes[e.Name])
		for _, a := range e.attributes {
			if name := a.Name.Local; name != "name" && !slices.Contains(known, name) {
				note(e, name, e.Name+" "+name)
			}
		}
		for _, child := range e.Children {
			visit(child)
		}
	}
	visit(e)
	for i, reason := range [2]string{"not supported, so left out: ", "left out, as they are for another program's solver or pictures: "} {
		if len(lists[i]) > 0 {
			e.log.Warnings.Add(reason + strings.Join(lists[i], ", "))
		}
	}
}
