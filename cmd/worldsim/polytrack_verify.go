package main

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"worldsim/internal/history"
	"worldsim/internal/polytrack"
	"worldsim/internal/world"
)

func polytrackVerifyCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "verify", Short: "Play a recording from frame 0, and fail unless it finishes", Args: cobra.NoArgs}
	var f raceFlags
	f.declare(cmd)
	claimed := cmd.Flags().Uint32("frame", 0, "fail unless it finishes on this frame, which is its time in ms")
	path := cmd.Flags().String("trace", "", "write every frame's state to a .csv, .parquet or .arrow")
	report := reportFlag(cmd)
	cmd.RunE = func(*cobra.Command, []string) error {
		trace, err := newRaceTrace(*path)
		if err != nil {
			return err
		}
		defer trace.discard()
		engine, err := f.open()
		if err != nil {
			return err
		}
		defer func() { _ = engine.Close() }()
		worker, err := engine.NewWorker()
		if err != nil {
			return failed(err)
		}
		checkpoints := []int{}
		last, err := worker.Play(cmd.Context(), f.course, f.recording, min(max(len(f.recording)+polytrack.Grace, int(*claimed)), polytrack.MaxFrames), func(s *polytrack.State) error {
			if s.NextCheckpoint > len(checkpoints) {
				checkpoints = append(checkpoints, s.Frame)
			}
			return trace.add(s)
		})
		if err == nil {
			err = trace.keep()
		}
		if err != nil {
			return failed(err)
		}
		facts, text := map[string]any{"finish_frame": nil, "checkpoint_frames": checkpoints, "track_id": f.track.ID()}, "no finish"
		if last.Finished {
			facts["finish_frame"], text = last.FinishFrame, fmt.Sprintf("finished on frame %d", last.FinishFrame)
		}
		switch err := report(facts, "%s; checkpoints on frames %v", text, checkpoints); {
		case !last.Finished:
			return failed(fmt.Errorf("the car has passed %d of %d checkpoints at frame %d, and has not finished", len(checkpoints), f.course.Checkpoints(), last.Frame))
		case *claimed != 0 && int(*claimed) != last.FinishFrame:
			return failed(fmt.Errorf("--frame is %d, and the car %s", *claimed, text))
		default:
			return err
		}
	}
	return cmd
}

// traceColumns visits the numbers of a state. Those of a kind that is whole are first.
func traceColumns(s *polytrack.State, visit func(name string, value float32)) {
	bit := func(is bool) float32 { return map[bool]float32{true: 1}[is] }
	visit("inputs", float32(s.Inputs))
	visit("next_checkpoint", float32(s.NextCheckpoint))
	visit("finished", bit(s.Finished))
	visit("collisions", float32(s.Collisions))
	visit("speed_kmh", s.SpeedKMH)
	visit("steering", s.Steering)
	for i, x := range append(s.Position[:], s.Quaternion[:]...) {
		visit([...]string{"px", "py", "pz", "qx", "qy", "qz", "qw"}[i], x)
	}
	for i, w := range s.Wheels {
		wheel := [...]string{"fl", "fr", "rl", "rr"}[i]
		visit("contact_"+wheel, bit(w.Contact))
		visit("suspension_"+wheel, w.SuspensionLength)
		visit("grip_"+wheel, w.Grip)
	}
}

// raceTrace is a table of frames on its way to a file. A nil one does nothing.
type raceTrace struct {
	file     *draft
	buffered *bufio.Writer
	writer   *history.Writer
	rows     world.Rows
}

func newRaceTrace(path string) (*raceTrace, error) {
	const wholeColumns = 4
	if path == "" {
		return nil, nil
	}
	format, isTable := history.FindFormat(strings.TrimPrefix(strings.ToLower(filepath.Ext(path)), "."))
	if !isTable {
		return nil, fmt.Errorf("--trace is %q; it must end in .csv, .parquet or .arrow", path)
	}
	file, err := newDraft(path)
	if err != nil {
		return nil, err
	}
	t := &raceTrace{file: file, buffered: bufio.NewWriter(file), rows: world.Rows{N: 1}}
	traceColumns(&polytrack.State{}, func(name string, _ float32) {
		field := world.Field{Name: name, Kind: world.FloatField}
		if len(t.rows.Fields) < wholeColumns {
			field.Kind = world.WholeField
		}
		t.rows.Fields = append(t.rows.Fields, field)
	})
	t.writer = format.NewWriter(t.buffered, t.rows.Fields)
	return t, nil
}

func (t *raceTrace) add(s *polytrack.State) error {
	if t == nil {
		return nil
	}
	t.rows.Tick, t.rows.Time, t.rows.Columns = uint64(s.Frame), float64(s.Frame)/1000, t.rows.Columns[:0]
	traceColumns(s, func(_ string, value float32) {
		t.rows.Columns = append(t.rows.Columns, binary.LittleEndian.AppendUint64(nil, math.Float64bits(float64(value))))
	})
	return t.writer.Write(&t.rows)
}

func (t *raceTrace) keep() error {
	if t == nil {
		return nil
	}
	if err := cmp.Or(t.writer.Close(), t.buffered.Flush()); err != nil {
		return err
	}
	return t.file.keep()
}

func (t *raceTrace) discard() {
	if t != nil {
		t.file.discard()
	}
}
