package history

import (
	"io"

	"worldsim/internal/format/input"
	"worldsim/internal/world"
)

// A browser goes without the libraries of Parquet and Arrow, for their size.
var errOnlyCSV = input.Errorf("bad_request", "a browser writes tables only as csv; parquet and arrow need a server")

type refusal struct{}

func (refusal) write([]column, int) error { return errOnlyCSV }
func (refusal) close() error              { return errOnlyCSV }

func newParquet(io.Writer, []column) encoder { return refusal{} }
func newArrow(io.Writer, []column) encoder   { return refusal{} }

// WriteArrow fails in a browser.
func WriteArrow(io.Writer, *world.Rows, map[string]string) error { return errOnlyCSV }
