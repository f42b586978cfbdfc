package store

import (
	"context"
	"errors"
	"slices"

	"worldsim/internal/format/input"
	"worldsim/internal/history"
	"worldsim/internal/num"
	"worldsim/internal/world"
)

// segment is a checkpoint, and the records that lead on from it.
type segment struct {
	From uint64 `json:"from"`
	To   uint64 `json:"to"`
	// Reached says that the checkpoint is of the moment when its tick was reached, before any input.
	Reached bool `json:"reached,omitempty"`
	// Jump says that it does not follow from the segment before.
	Jump     bool   `json:"jump,omitempty"`
	Numerics int    `json:"numerics"`
	Hash     string `json:"hash"`  // of the checkpoint
	Bytes    int    `json:"bytes"` // that the segment before does not share
	State    Blob   `json:"state"`
	Records  Blob   `json:"records,omitempty"`
}

func (s *segment) blobs() []Blob { return []Blob{s.State, s.Records} }

func (s *segment) earliest() uint64 {
	if s.Reached {
		return s.From
	}
	return s.From + 1
}

// part is some rows of a history table. Any that it holds outside From and To do not count.
type part struct {
	Table string `json:"table"`
	From  uint64 `json:"from"`
	To    uint64 `json:"to"`
	Rows  Blob   `json:"rows"`
}

func (p *part) blobs() []Blob { return []Blob{p.Rows} }

// branch is a world's ancestry. Its lists are only ever appended to or replaced, so a copy can be
// read while the original goes on.
type branch struct {
	segments []*segment
	parts    []*part
	// The open segment is in memory. Its State is nil until something needs it stored.
	open    segment
	start   *world.World // never ticked
	records []*record
	rows    []history.Builder // not yet in parts
}

// fork returns a branch that may go on by itself.
func (b branch) fork() branch {
	b.segments, b.parts, b.records, b.rows = slices.Clip(b.segments), slices.Clip(b.parts), slices.Clip(b.records), slices.Clone(b.rows)
	for i := range b.rows {
		b.rows[i] = b.rows[i].Fork()
	}
	return b
}

func (b *branch) eachBlob(visit func(Blob), seen func(any) bool) {
	eachBlobOf(b.segments, visit, seen)
	eachBlobOf(b.parts, visit, seen)
	visit(b.open.State)
}

// begin opens a segment at a world.
func (b *branch) begin(w *world.World, reached, jump bool) {
	b.open, b.start, b.records = segment{From: w.Now(), Reached: reached, Jump: jump, Numerics: world.Numerics}, w.Clone(), nil
	b.start.RecordErrors(w.EventErrors()...)
}

// closed returns the open segment as it would be stored.
func (b *branch) closed(p *packer, tick uint64) *segment {
	if b.open.State == nil {
		b.open.State, b.open.Hash = p.pack(b.start.Checkpoint()), b.start.Hash()
	}
	s := b.open
	s.To, s.Records = tick, p.putRecords(b.records)
	shared := map[Hash]bool{}
	for i := 0; len(b.segments) > 0 && i < len(b.segments[len(b.segments)-1].State); i++ {
		shared[b.segments[len(b.segments)-1].State[i].Hash] = true
	}
	for _, c := range slices.Concat(s.State, s.Records) {
		if !shared[c.Hash] {
			s.Bytes += c.Size
		}
	}
	return &s
}

// seal stores the rows and the open segment, and opens another at w. A halted world cannot be a
// checkpoint, so its segment stays open.
func (b *branch) seal(p *packer, w *world.World) {
	b.spillRows(p, 0)
	hasInputs := slices.ContainsFunc(b.records, func(r *record) bool { return len(r.Inputs) > 0 })
	if w.Halted() || w.Now() == b.open.From && !hasInputs {
		return
	}
	reached := !slices.ContainsFunc(b.records, func(r *record) bool { return len(r.Inputs) > 0 && r.Inputs[len(r.Inputs)-1].Tick == w.Now() })
	b.segments = append(b.segments, b.closed(p, w.Now()))
	b.begin(w, reached, false)
}

// cut drops all that came after a tick was reached.
func (b *branch) cut(p *packer, tick uint64) (isOpen bool) {
	*b = b.fork()
	if slices.ContainsFunc(b.rows, func(rows history.Builder) bool { return rows.To > tick }) {
		b.spillRows(p, 0)
	}
	var parts []*part
	for _, old := range b.parts {
		if old.To > tick && old.From <= tick {
			parts = append(parts, &part{old.Table, old.From, tick, old.Rows})
		} else if old.To <= tick {
			parts = append(parts, old)
		}
	}
	if b.parts = parts; tick >= b.open.earliest() {
		b.records = recordsBefore(b.records, tick)
		return true
	}
	for len(b.segments) > 0 && b.segments[len(b.segments)-1].earliest() > tick {
		b.segments = b.segments[:len(b.segments)-1]
	}
	if last := len(b.segments) - 1; last >= 0 {
		shorter := *b.segments[last]
		shorter.To = min(shorter.To, tick)
		b.segments = append(slices.Clip(b.segments[:last]), &shorter)
	}
	return false
}

func recordsBefore(records []*record, tick uint64) []*record {
	end := slices.IndexFunc(records, func(r *record) bool { return r.Until >= tick })
	if end < 0 {
		return records
	}
	last, kept := records[end], slices.Clip(records[:end])
	if last.Tick >= tick {
		return kept
	}
	shorter := &record{Record: last.Record}
	shorter.Inputs = slices.DeleteFunc(slices.Clone(last.Inputs), func(in world.Input) bool { return in.Tick >= tick })
	shorter.Until, shorter.Hash = tick, ""
	return append(kept, shorter)
}

// Earliest returns the first tick that can be reopened, which may be past the present.
func (b *branch) Earliest() uint64 {
	for _, s := range b.segments {
		if s.earliest() <= s.To {
			return s.earliest()
		}
	}
	return b.open.earliest()
}

// play returns a player at the start of a segment, or of the open one if that is nil.
func (b *branch) play(from *Store, s *segment, pool *num.Pool) (*player, error) {
	if s == nil {
		w := b.start.Clone()
		w.RecordErrors(b.start.EventErrors()...)
		return &player{w: w, next: listed(b.records)}, nil
	}
	found, err := from.unpack(s.State)
	if err != nil {
		return nil, err
	}
	w, err := world.OpenCheckpoint(found, pool)
	if err == nil && (w.Now() != s.From || s.Numerics == world.Numerics && w.Hash() != s.Hash) {
		err = errors.New("it is not the state that was stored")
	}
	if err != nil {
		return nil, asDamage("a checkpoint", err)
	}
	next, err := from.readRecords(s.Records)
	return &player{w: w, next: next}, err
}

// find returns the segment that leads to a tick, or nil for the open one.
func (b *branch) find(tick, now uint64) (*segment, error) {
	if tick > now || tick < b.Earliest() {
		return nil, input.Errorf(BadTick, "at_tick is %d; it must be from %d, the earliest that is kept, to %d", tick, b.Earliest(), now)
	}
	next := b.open.earliest()
	if tick >= next {
		return nil, nil
	}
	for _, s := range slices.Backward(b.segments) {
		switch {
		case tick > s.To:
			return nil, input.Errorf(BadTick, "at_tick is %d, which the world never had: a restore took it from %d to %d", tick, s.To, next)
		case tick >= s.earliest():
			return s, nil
		}
		next = s.From
	}
	return nil, damage("no segment has tick %d", tick)
}

// sections returns the stored form of a branch that seal has been called on. The open segment comes last.
func (b *branch) sections(p *packer, tick uint64) (stored branch, pages []world.Section) {
	stored = branch{segments: append(slices.Clip(b.segments), b.closed(p, tick)), parts: slices.Clip(b.parts)}
	return stored, append(pagesOf("segments", stored.segments), pagesOf("history", stored.parts)...)
}

func readBranch(from source, found sections) (b branch, err error) {
	if b.segments, err = readPages[*segment](from, found["segments"]); err == nil && len(b.segments) == 0 {
		err = errors.New("it has no segment")
	}
	if err == nil {
		b.parts, err = readPages[*part](from, found["history"])
	}
	return b, asDamage("a list of checkpoints", err)
}

// resume opens the last segment of a stored branch, and returns the world at its end.
func (b branch) resume(ctx context.Context, from *Store, pool *num.Pool) (branch, *world.World, error) {
	last := b.segments[len(b.segments)-1]
	p, err := b.play(from, last, pool)
	if err != nil {
		return b, nil, err
	}
	b.segments = slices.Clip(b.segments[:len(b.segments)-1])
	b.begin(p.w, last.Reached, last.Jump)
	b.open.State, b.open.Hash, b.open.Numerics = last.State, last.Hash, last.Numerics
	if last.Numerics != world.Numerics { // what follows is ours
		b.open.Numerics, b.open.Hash, b.open.Jump = world.Numerics, p.w.Hash(), true
	}
	for r, err := p.next(); r != nil; r, err = p.next() {
		if b.records = append(b.records, r); err != nil {
			return b, nil, err
		}
	}
	p.next = listed(b.records)
	return b.fork(), p.w, p.finish(ctx, last.To)
}
