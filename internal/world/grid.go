package world

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"

	"worldsim/internal/format/input"
	"worldsim/internal/num"
	"worldsim/internal/sim/grid"
)

// NoGrid is the error code for a world that has none.
const NoGrid = "no_grid"

// ErrNoGrid is the refusal of whatever needs a grid.
var ErrNoGrid = input.Errorf(NoGrid, "the world has no grid; give it one with the config systems.grid, or the event reset_grid")

// Create is New for a config that may have a grid, which it fills.
func Create(config Config, pool *num.Pool) (w *World, err error) {
	if w = New(config, pool); config.Systems.Grid != nil {
		w.grid, err = grid.Start(config.Systems.Grid, config.Seed)
	}
	return w, input.Recode("bad_config", err)
}

// GridBytes returns the memory that a grid takes while it runs: this generation and the next.
func (c *Config) GridBytes() int {
	if c.Systems.Grid == nil {
		return 0
	}
	return 2 * c.Systems.Grid.Compiled().Bytes()
}

// Grid returns the grid, for reading only, or nil.
func (w *World) Grid() *grid.System { return w.grid }

// IsClientStepped reports whether a tick is of no use unless a client works it out.
func (w *World) IsClientStepped() bool { return w.grid != nil && w.grid.IsExternal() }

// LoseStrip wipes a worker's rows, and takes them again from a world that should be the same. If it fails, the caller must throw w away.
func (w *World) LoseStrip(worker int, rebuilt *World) error {
	before := w.Hash()
	if rebuilt.grid == nil || rebuilt.grid.Layout != w.grid.Layout {
		return errors.New("the checkpoint and the log give another grid")
	}
	first, rows := w.grid.StripAt(worker)
	w.grid.LoseRows(first, rows)
	if w.grid.TakeRows(first, rows, rebuilt.grid); w.Hash() != before {
		return fmt.Errorf("the checkpoint and the log do not give rows %d to %d as they were", first, first+rows-1)
	}
	return nil
}

// gridState is a grid beside its config. A checkpoint has the cells as sections.
type gridState struct {
	Seed  string `json:"seed_hex" required:"true"`
	Cells string `json:"cells,omitempty"`
}

const gridCells = "grid/cells"

func (w *World) gridSections() []Section {
	if w.grid == nil {
		return nil
	}
	sections := []Section{JSONSection("grid", nil, gridState{Seed: hex64(w.grid.Seed)})}
	bands, digests := w.grid.Bands()
	for i, band := range bands {
		sections = append(sections, Section{gridCells, Contents{digests[i], len(band)}, func() ([]byte, error) { return band, nil }})
	}
	return sections
}

// storedGrid is written only when a document is, which may be long after.
type storedGrid struct{ *grid.System }

func (s storedGrid) MarshalJSON() ([]byte, error) {
	bands, _ := s.Bands()
	text := fmt.Appendf(nil, `{"seed_hex":%q,"cells":"`, hex64(s.Seed))
	return append(base64.StdEncoding.AppendEncode(text, slices.Concat(bands...)), `"}`...), nil
}

// loadGrid takes the cells from the value, or from a checkpoint's bands. Without either it keeps the grid that there is, if
// the config still fits it, and otherwise starts one.
func (w *World) loadGrid(r *input.Reader, v input.Value, bands [][]byte) (err error) {
	switch config := w.config.Systems.Grid; {
	case config == nil && !v.Absent():
		return r.Failf("grid", "is given, and the config has no systems.grid; it needs that")
	case config == nil:
		w.grid = nil
	case v.Absent() && w.grid != nil && w.grid.Layout == config.Compiled().Layout:
		w.grid.SetRule(config.Compiled())
	case v.Absent():
		w.grid, err = grid.Start(config, w.config.Seed)
	default:
		var s gridState
		if err := r.DecodeKey("grid", v, &s); err != nil {
			return err
		}
		seed, seedErr := parseHex64(s.Seed)
		cells, cellsErr := base64.StdEncoding.DecodeString(s.Cells)
		if seedErr != nil {
			return r.Failf("grid.seed_hex", "is %q; it must be at most 16 hex digits", input.Shorten(s.Seed))
		}
		w.grid = grid.Blank(config.Compiled(), seed)
		if err := cmp.Or(cellsErr, w.grid.Load(append(bands, cells)...)); err != nil {
			return r.Failf("grid.cells", "cannot be read: %v", err)
		}
	}
	return err
}

func (w *World) differInGrid(other *World) *Difference {
	a, b := w.grid, other.grid
	if a == nil || b == nil || a.Layout != b.Layout {
		return nil // the config shows it
	}
	if place, ours, theirs := a.Differ(b); place >= 0 {
		return &Difference{"grid.cells", &place, ours, theirs}
	}
	if a.Seed != b.Seed {
		return &Difference{Column: "grid.seed", A: hex64(a.Seed), B: hex64(b.Seed)}
	}
	return nil
}
