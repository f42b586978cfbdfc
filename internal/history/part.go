// Package history keeps the rows of a world's ticks, and writes them as Parquet, Arrow and CSV.
package history

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"worldsim/internal/sim/entity"
	"worldsim/internal/world"
)

// Builder packs the rows of one table, tick after tick. A copy may be read while the original
// goes on, and Fork gives one that may go on too.
//
// A part is a line of JSON that lists the fields. Then each tick has its number as a uint64, its
// time as a float64, its rows as a uint32, and for each field a uint32 length and that many bytes.
// A length of 0 repeats the tick before, so what does not move costs nothing.
type Builder struct {
	Table    string
	From, To uint64
	Packed   []byte
	newest   [][2]int // where each field's last values lie
}

// Fork returns a builder that shares no memory that either will write.
func (b Builder) Fork() Builder {
	b.Packed = slices.Clip(b.Packed)
	return b
}

// Add appends a tick, unless it has no rows.
func (b *Builder) Add(rows *world.Rows) {
	if rows.N == 0 {
		return
	}
	out, newest := b.Packed, slices.Clone(b.newest)
	if len(out) == 0 {
		out, newest, b.From = appendFields(out, rows), make([][2]int, len(rows.Columns)), rows.Tick
	}
	out = appendClock(out, rows)
	for i, column := range rows.Columns {
		if bytes.Equal(column, out[newest[i][0]:newest[i][1]]) {
			out = binary.LittleEndian.AppendUint32(out, 0)
			continue
		}
		if cap(out)-len(out) < 4+len(column) {
			out = slices.Grow(out, len(out)+4+len(column)) // append grows a large slice by only a quarter
		}
		out = append(binary.LittleEndian.AppendUint32(out, uint32(len(column))), column...)
		newest[i] = [2]int{len(out) - len(column), len(out)}
	}
	b.Packed, b.newest, b.To = out, newest, rows.Tick
}

func appendFields(out []byte, rows *world.Rows) []byte {
	header, _ := json.Marshal(rows.Fields) // strings always encode
	return append(append(out, header...), '\n')
}

func appendClock(out []byte, rows *world.Rows) []byte {
	out = binary.LittleEndian.AppendUint64(out, rows.Tick)
	out = binary.LittleEndian.AppendUint64(out, math.Float64bits(rows.Time))
	return binary.LittleEndian.AppendUint32(out, uint32(rows.N))
}

// Frames returns what comes before each column in a part of just these rows.
func Frames(rows *world.Rows) (frames [][]byte) {
	frame := appendClock(appendFields(nil, rows), rows)
	for _, column := range rows.Columns {
		frames, frame = append(frames, binary.LittleEndian.AppendUint32(frame, uint32(len(column)))), nil
	}
	return frames
}

var errCutShort = errors.New("the rows are cut short")

// Read calls visit for the ticks of a part that are from one to another, with the fields that were stored.
func Read(part []byte, from, to uint64, visit func(*world.Rows) error) error {
	var rows world.Rows
	header, part, _ := bytes.Cut(part, []byte("\n"))
	if err := json.Unmarshal(header, &rows.Fields); err != nil || len(rows.Fields) == 0 {
		return fmt.Errorf("the fields cannot be read from %.40q", header)
	}
	rows.Columns = make([][]byte, len(rows.Fields))
	for len(part) > 0 {
		if len(part) < 20 {
			return errCutShort
		}
		rows.Tick, rows.Time = binary.LittleEndian.Uint64(part), math.Float64frombits(binary.LittleEndian.Uint64(part[8:]))
		rows.N, part = int(min(binary.LittleEndian.Uint32(part[16:]), entity.MaxEntities)), part[20:]
		for i := range rows.Fields {
			if len(part) < 4 || uint64(len(part)-4) < uint64(binary.LittleEndian.Uint32(part)) {
				return errCutShort
			}
			end := 4 + int(binary.LittleEndian.Uint32(part))
			if end > 4 {
				rows.Columns[i] = part[4:end]
			}
			part = part[end:]
		}
		if rows.Tick < from || rows.Tick > to {
			continue
		}
		if err := check(&rows); err != nil {
			return err
		}
		if err := visit(&rows); err != nil {
			return err
		}
	}
	return nil
}

func check(rows *world.Rows) error {
	for i, field := range rows.Fields {
		kind := entity.Type(field.Kind)
		if field.Kind == world.WholeField {
			kind = entity.Float
		}
		if field.Kind == world.TextField {
			if len(rows.Columns[i]) < rows.N { // or a few bytes could claim millions of rows
				return errCutShort
			}
			continue
		}
		if err := kind.Check(rows.Columns[i], rows.N); err != nil {
			return fmt.Errorf("at tick %d, %s %w", rows.Tick, field.Name, err)
		}
	}
	return nil
}
