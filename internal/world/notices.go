package world

import (
	"fmt"

	"worldsim/internal/format/input"
)

// Notices is what applying commands and ticking had to say.
type Notices struct {
	All         input.Warnings
	Adjustments input.Warnings // those that are not failures, and so are not in the event errors
	Uncreated   Events         // the spawns that failed
}

// HasNotices reports whether TakeNotices would return any.
func (w *World) HasNotices() bool { return w.notices != nil }

// TakeNotices returns the notices since the last call.
func (w *World) TakeNotices() Notices {
	notices := or(w.notices, Notices{})
	w.notices = nil
	return notices
}

func (w *World) note() *Notices {
	if w.notices == nil {
		w.notices = &Notices{}
	}
	return w.notices
}

func (w *World) warnf(format string, args ...any) {
	text := fmt.Sprintf("tick %d: ", w.tick) + fmt.Sprintf(format, args...)
	w.note().All.Add(text)
	w.note().Adjustments.Add(text)
}

// Warn adds to the notices.
func (w *World) Warn(texts ...string) {
	if len(texts) > 0 {
		w.note().All.Add(texts...)
	}
}

// ForgetErrors empties the event errors.
func (w *World) ForgetErrors() { w.eventErrors = nil }

// RecordErrors adds to the event errors.
func (w *World) RecordErrors(texts ...string) {
	if len(texts) > 0 {
		w.eventErrors = new(keepNewest(append(or(w.eventErrors, nil), texts...), MaxEventErrors))
	}
}
