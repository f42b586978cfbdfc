package input

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Error is input that was refused. Code is one of the API's error codes, or empty to leave
// the choice to the caller.
type Error struct{ Code, Message string }

func (e *Error) Error() string { return e.Message }

// Errorf returns an Error.
func Errorf(code, format string, args ...any) error {
	return &Error{code, fmt.Sprintf(format, args...)}
}

// HasCode reports whether err is an Error with one of some codes.
func HasCode(err error, codes ...string) bool {
	refusal, ok := errors.AsType[*Error](err)
	return ok && slices.Contains(codes, refusal.Code)
}

// Recode returns err with the given code in place of its own.
func Recode(code string, err error) error {
	if err == nil {
		return nil
	}
	return &Error{code, err.Error()}
}

// DefaultCode gives err a code if it has none.
func DefaultCode(code string, err error) error {
	if coded, ok := errors.AsType[*Error](err); ok && coded.Code != "" {
		return coded
	}
	return Recode(code, err)
}

// Prefix puts text before the message of an Error, and keeps its code.
func Prefix(text string, err error) error {
	if coded, ok := errors.AsType[*Error](err); ok {
		return &Error{coded.Code, text + coded.Message}
	}
	return err
}

// Shorten cuts a user's text to a length that fits in a message.
func Shorten(text string) string {
	const longest = 80
	if len(text) <= longest {
		return text
	}
	return strings.ToValidUTF8(text[:longest], "") + "…"
}
