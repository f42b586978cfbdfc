package main

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"worldsim/internal/history"
	"worldsim/internal/num"
	"worldsim/internal/render"
	"worldsim/internal/store"
	"worldsim/internal/world"
)

// output is what a run leaves in a file.
type output interface {
	// see is called at the start and after every tick.
	see(w *world.World, file io.Writer) error
	finish(w *world.World, name *string, file io.Writer) error
}

type outputFlags struct {
	path, size, table string
	ticks             int
}

// choose checks the flags before any work is done.
func (f outputFlags) choose(pool *num.Pool) (output, error) {
	view := render.DefaultView()
	width, height, _ := strings.Cut(strings.ToLower(f.size), "x")
	view.Width, _ = strconv.Atoi(width)
	view.Height, _ = strconv.Atoi(height)
	kind := strings.TrimPrefix(strings.ToLower(filepath.Ext(f.path)), ".")
	format, isTable := history.FindFormat(kind)
	switch frames := min(f.ticks+1, mostMoments); {
	case min(view.Width, view.Height) < 1 || max(view.Width, view.Height) > render.MaxSide:
		return nil, fmt.Errorf("--size is %q; it must be a width and a height from 1 to %d, such as 1280x720", f.size, render.MaxSide)
	case f.table != "" && (!isTable || !slices.Contains(world.HistoryTables(), f.table)):
		return nil, fmt.Errorf("--table is %q; it must be one of %s, with an --output that is a table", f.table, strings.Join(world.HistoryTables(), ", "))
	case f.path == "":
		return nil, nil
	case isTable:
		return &tableOutput{format: format, table: f.table}, nil
	case kind == "wsim":
		return &archiveOutput{keeper: unbounded(pool), ticks: f.ticks}, nil
	case kind == "gif" && frames*view.Width*view.Height > mostAnimationPixels:
		return nil, fmt.Errorf("--size is %q; an animation of %d frames may have at most %d pixels in each", f.size, frames, mostAnimationPixels/frames)
	case kind == "gif" || kind == "png":
		return &pictureOutput{kind == "gif", f.ticks, render.Film{View: view, Pool: pool}}, nil
	}
	return nil, fmt.Errorf("--output is %q; it must end in .png, .gif, .csv, .parquet, .arrow or .wsim", f.path)
}

// A run is sampled at most mostMoments times, and an animation is held in memory, a byte to a pixel.
const mostMoments, mostAnimationPixels = 300, 1 << 30

type pictureOutput struct {
	animated bool
	ticks    int
	film     render.Film
}

// see makes an animation play in real time where 20 frames a second allow that, and otherwise faster.
func (o *pictureOutput) see(w *world.World, _ io.Writer) error {
	const frameTime = 0.05 // s
	stride := max(num.FloorIn(math.Round(frameTime/w.DT()), 1, math.MaxInt32), num.Chunks(o.ticks, mostMoments))
	if tick := int(w.Now()); tick%stride != 0 && tick != o.ticks {
		return nil
	}
	if o.film.Follow(render.Capture(w)); o.animated {
		o.film.AddFrame(num.FloorIn(math.Round(100*float64(stride)*w.DT()), 2, 5))
	}
	return nil
}

func (o *pictureOutput) finish(_ *world.World, _ *string, file io.Writer) error {
	if o.animated {
		return o.film.WriteGIF(file)
	}
	return render.WritePNG(file, o.film.Still())
}

// tableOutput has the rows that a server's history would.
type tableOutput struct {
	format history.Format
	table  string
	writer *history.Writer
	rows   world.Rows
}

func defaultTable(w *world.World) string {
	switch config := w.History(); {
	case config != nil && len(config.Tables) == 1:
		return config.Tables[0]
	case len(w.Bodies()) > 0:
		return "bodies"
	case len(w.PointMasses()) > 0:
		return "nbody"
	case len(w.Components()) > 0:
		return world.Entities
	case w.Grid() != nil:
		return "census"
	}
	return "totals"
}

func (o *tableOutput) see(w *world.World, file io.Writer) error {
	if o.writer == nil {
		o.table = cmp.Or(o.table, defaultTable(w))
		fields := world.HistoryFields(o.table)
		if o.table == world.Entities {
			fields = (&world.Selection{Shown: w.ComponentsToCome()}).Fields()
		}
		o.writer = o.format.NewWriter(file, fields)
		return nil
	}
	if config := w.History(); config != nil && w.Now()%config.Every != 0 {
		return nil
	}
	var err error
	w.Sample(o.table, &o.rows, func(_ string, rows *world.Rows) { err = cmp.Or(err, o.writer.Write(rows)) })
	return err
}

func (o *tableOutput) finish(*world.World, *string, io.Writer) error { return o.writer.Close() }

// archiveOutput journals the run as one step.
type archiveOutput struct {
	keeper  *store.Keeper
	ticks   int
	journal *store.Journal
	seen    time.Time
}

func (o *archiveOutput) see(w *world.World, _ io.Writer) error {
	defer func() { o.seen = time.Now() }()
	if o.journal != nil {
		return o.journal.Note(w, time.Since(o.seen))
	}
	o.journal = o.keeper.Start(store.Identity{ID: "run"}, w, nil)
	return o.journal.Begin(w, store.Origin{Action: "step"}, o.ticks)
}

func (o *archiveOutput) finish(w *world.World, name *string, file io.Writer) error {
	o.journal.Name = name
	if err := o.journal.End(w, nil); err != nil {
		return err
	}
	to := store.NewExporter(file)
	if err := to.Add(o.journal.View(w), w); err != nil {
		return err
	}
	return to.Close()
}

// recording is an output and its file. A nil one does nothing.
type recording struct {
	output   output
	file     *draft
	buffered *bufio.Writer
}

func (f outputFlags) start(pool *num.Pool) (*recording, error) {
	out, err := f.choose(pool)
	if err != nil {
		return nil, err
	}
	return record(out, f.path)
}

func record(out output, path string) (*recording, error) {
	if out == nil {
		return nil, nil
	}
	file, err := newDraft(path)
	if err != nil {
		return nil, err
	}
	return &recording{out, file, bufio.NewWriter(file)}, nil
}

func (r *recording) see(w *world.World) error {
	if r == nil {
		return nil
	}
	return r.output.see(w, r.buffered)
}

func (r *recording) save(w *world.World, name *string) error {
	if r == nil {
		return nil
	}
	if err := cmp.Or(r.output.finish(w, name, r.buffered), r.buffered.Flush()); err != nil {
		return err
	}
	return r.file.keep()
}

func (r *recording) discard() {
	if r != nil {
		r.file.discard()
	}
}
