package input

import (
	"fmt"
	"slices"
)

// mostWarnings keeps a reply small when every one of thousands of events has the same slip.
const mostWarnings = 100

// Warnings is a bounded list of things that were adjusted or ignored.
type Warnings struct {
	list    []string
	more    int
	remarks []string
}

// Add appends warnings.
func (w *Warnings) Add(texts ...string) {
	kept := min(len(texts), mostWarnings-len(w.list))
	w.list, w.more = append(w.list, texts[:kept]...), w.more+len(texts)-kept
}

// Remark appends one that is no slip of the sender's, such as what a robot's file has that is not supported.
func (w *Warnings) Remark(text string) {
	if len(w.remarks) < mostWarnings {
		w.remarks = append(w.remarks, text)
	} else {
		w.remarks[mostWarnings-1] = "and more of the kind"
	}
}

// List returns all the warnings.
func (w *Warnings) List() []string { return append(slices.Clip(w.Slips()), w.remarks...) }

// Slips returns those that a strict reader refuses, ending with a count of any that did not fit.
func (w *Warnings) Slips() []string {
	if w.more > 0 {
		return append(slices.Clip(w.list), fmt.Sprintf("and %d more warnings", w.more))
	}
	return w.list
}
