package main

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"worldsim/internal/num"
	"worldsim/internal/polytrack"
)

// searchNote is kept beside a search's output, so that the same command goes on from it.
type searchNote struct {
	Version  int    `json:"version"`
	Task     string `json:"task"` // the track, the first recording, the seed and the first frame
	Attempts int    `json:"attempts"`
	Best     string `json:"recording"`
}

type searchJob struct {
	polytrack.Search
	output, task string
}

func (j *searchJob) notePath() string { return j.output + ".search" }

func (j *searchJob) resume() error {
	var note searchNote
	text, err := os.ReadFile(j.notePath())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil {
		err = json.Unmarshal(text, &note)
	}
	if err == nil && (note.Version != 1 || note.Task != j.task || note.Attempts < 0) {
		err = errors.New("it is of another track, recording, seed or first frame")
	}
	if err == nil {
		j.Best, err = polytrack.ParseRecording(note.Best)
	}
	if j.Attempts = note.Attempts; err != nil {
		return failed(fmt.Errorf("cannot resume from %s: %w; delete it, or give another --output", j.notePath(), err))
	}
	return nil
}

func (j *searchJob) save() error {
	note := searchNote{1, j.task, j.Attempts, j.Best.String()}
	text, err := json.Marshal(note)
	return errors.Join(err, replaceFile(j.notePath(), text), replaceFile(j.output, []byte(note.Best+"\n")))
}

// run ends well when ctx does, with what it has found.
func (j *searchJob) run(ctx context.Context, attempts int) error {
	progress := newProgress(attempts, "attempts")
	defer func() { _ = progress.Clear() }()
	for saved := (time.Time{}); j.Attempts < attempts; {
		show(progress, j.Attempts, attempts, len(j.Best))
		isFaster, err := j.Advance(ctx)
		if ctx.Err() != nil {
			break
		}
		if err == nil && (isFaster || time.Since(saved) > 5*time.Second) {
			saved, err = time.Now(), j.save()
		}
		if err != nil {
			return failed(err)
		}
	}
	return j.save()
}

func show(progress *progressbar.ProgressBar, done, all, frames int) {
	progress.Describe(fmt.Sprintf("best %.3f s", float64(frames)/1000))
	_ = progress.Set(min(done, all)) // the terminal may be gone
}

func polytrackSearchCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "search", Short: "Make a recording faster. Run it again to go on from where it stopped", Args: cobra.NoArgs}
	var f raceFlags
	var j searchJob
	f.declare(cmd)
	cmd.Flags().StringVar(&j.output, "output", "", "the file for the best recording; OUTPUT.search keeps the search's place")
	cmd.Flags().Uint64Var(&j.Seed, "seed", 1, "of the changes that are tried")
	cmd.Flags().IntVar(&j.From, "from", 0, "the first frame that may change; -1000 is the last second")
	attempts := cmd.Flags().Uint32("attempts", 1024, fmt.Sprintf("in all, with those of earlier runs; they are made %d at a time", polytrack.Round))
	report := reportFlag(cmd)
	cmd.RunE = withPool(cmd, func(pool *num.Pool, _ []string) error {
		if j.output == "" || j.output == f.recordingPath {
			return fmt.Errorf("--output is %q; it must name a file other than --recording", j.output)
		}
		engine, err := f.open()
		if err != nil {
			return err
		}
		defer func() { _ = engine.Close() }()
		j.Best, j.task = f.recording, fmt.Sprintf("%s %x %d %d", f.track.ID(), sha256.Sum256(fmt.Append(nil, []polytrack.Inputs(f.recording))), j.Seed, j.From)
		if err := j.resume(); err != nil {
			return err
		}
		if err := j.Start(cmd.Context(), engine, f.course, min(pool.Threads(), polytrack.Round)); err != nil {
			return failed(err)
		}
		before := len(j.Best)
		if err := j.run(cmd.Context(), int(*attempts)); err != nil {
			return err
		}
		facts := map[string]any{"finish_frame": len(j.Best), "finish_frame_before": before, "attempts": j.Attempts}
		return report(facts, "from frame %d to %d after %d attempts, in %s", before, len(j.Best), j.Attempts, j.output)
	})
	return cmd
}
