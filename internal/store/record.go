package store

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"worldsim/internal/world"
)

// Origin is who asked for a change, and how.
type Origin struct {
	Actor  string `json:"actor,omitempty"`
	Action string `json:"action"`
	// Key is the request's Idempotency-Key, and Digest tells the request from others.
	Key    string `json:"key,omitempty"`
	Digest string `json:"digest,omitempty"`
}

// Request tells one keyed request from all others.
type Request struct{ actor, key string }

// Request returns what a repeat has in common with the first.
func (o Origin) Request() Request { return Request{o.Actor, o.Key} }

// Ran is the action of ticks that no request stands for: the clock's, and the rest of a long step.
const Ran = "run"

// Record is one change of one world. It is immutable once it is in a list.
type Record struct {
	Number uint64 `json:"n"`
	At     int64  `json:"at"` // Unix milliseconds
	Origin
	Detail map[string]any `json:"detail,omitempty"`
	Tick   uint64         `json:"tick"`
	Ticks  uint64         `json:"ticks,omitempty"` // that a step asked for
	Inputs []world.Input  `json:"inputs,omitempty"`
	// The rest is the world afterwards.
	Until  uint64          `json:"until"`
	Hash   string          `json:"hash,omitempty"`
	Pacing *world.Pacing   `json:"pacing,omitempty"` // if it changed
	Result json.RawMessage `json:"result,omitempty"` // with a key, what to answer a repeat
}

// record is a Record with its encoding, which the log, a segment and a volume all need.
type record struct {
	Record
	text atomic.Pointer[[]byte]
}

func (r *record) encode() ([]byte, error) {
	if text := r.text.Load(); text != nil {
		return *text, nil
	}
	text, err := json.Marshal(&r.Record)
	if err == nil {
		r.text.Store(&text)
	}
	return text, err
}

// attachments yields the columns that follow the record's line.
func (r *Record) attachments(yield func(*world.Written) bool) {
	for i := range r.Inputs {
		for column := range r.Inputs[i].Attachments {
			if !yield(column) {
				return
			}
		}
	}
}

func (r *Record) hasAttachments() bool {
	for range r.attachments {
		return true
	}
	return false
}

// isAudited reports whether the audit trail shows the record.
func (r *Record) isAudited() bool { return r.Action != Ran || len(r.Inputs) > 0 || r.Pacing != nil }

// mostAudited is the most bytes of entities' values that the audit trail shows of one input.
const mostAudited = 16 << 10

// audited returns the record as the audit trail keeps it.
func (r *record) audited() *record {
	isBulky := func(in world.Input) bool { return in.Outputs != nil || in.Bulk() > mostAudited }
	if !slices.ContainsFunc(r.Inputs, isBulky) {
		return r
	}
	var summaries []string
	for _, in := range r.Inputs {
		if isBulky(in) {
			summaries = append(summaries, in.Summary())
		}
	}
	brief := &record{Record: r.Record}
	brief.Inputs, brief.Detail = slices.DeleteFunc(slices.Clone(r.Inputs), isBulky), map[string]any{"in_brief": summaries}
	maps.Copy(brief.Detail, r.Detail)
	return brief
}

// putRecords writes one to a line, each followed by its attachments.
func (p *packer) putRecords(records []*record) (blob Blob) {
	var lines []byte
	for _, r := range records {
		text, err := r.encode()
		if lines = append(append(lines, text...), '\n'); err != nil {
			p.err = err
		}
		for column := range r.attachments {
			blob, lines = slices.Concat(blob, p.put(lines), p.putShared(column.Contents(), column.Attached)), nil
		}
	}
	return append(blob, p.put(lines)...)
}

// readRecords decodes a line only when it is asked for.
func (s *Store) readRecords(blob Blob) (next func() (*record, error), err error) {
	lines, err := s.read(blob)
	return func() (*record, error) {
		if len(lines) == 0 {
			return nil, nil
		}
		var line []byte
		line, lines, _ = bytes.Cut(lines, []byte("\n"))
		r := &record{}
		if err := json.Unmarshal(line, &r.Record); err != nil {
			return r, asDamage("a record", err)
		}
		for column := range r.attachments {
			if column.Size < 0 || column.Size > len(lines) {
				return r, damage("%s has an attachment of %d bytes, and %d follow it", r.String(), column.Size, len(lines))
			}
			column.Attached, lines = lines[:column.Size:column.Size], lines[column.Size:]
		}
		return r, nil
	}, err
}

func listed(records []*record) (next func() (*record, error)) {
	return func() (r *record, _ error) {
		if len(records) > 0 {
			r, records = records[0], records[1:]
		}
		return r, nil
	}
}

// Entry is a record as the audit trail shows it.
type Entry struct {
	Number  uint64         `json:"number" doc:"It rises, with gaps"`
	At      string         `json:"at" doc:"UTC, as in RFC 3339"`
	Tick    uint64         `json:"tick" doc:"The world's, when the command came"`
	Actor   string         `json:"actor" doc:"Empty for the server itself, and without tokens"`
	Action  string         `json:"action"`
	Payload map[string]any `json:"payload"`
	Key     string         `json:"idempotency_key,omitempty"`
}

func (r *Record) entry() Entry {
	e := Entry{r.Number, time.UnixMilli(r.At).UTC().Format("2006-01-02T15:04:05.000Z"), r.Tick, r.Actor, r.Action, map[string]any{}, r.Key}
	e.Key, _, _ = strings.Cut(e.Key, "\n") // what follows tells the worlds of a batch apart
	var events world.Events
	for _, in := range r.Inputs {
		events = append(events, in.Events...)
	}
	if events != nil {
		e.Payload["events"] = events
	}
	if r.Pacing != nil {
		e.Payload["pacing"] = r.Pacing
	}
	if r.Ticks > 0 {
		e.Payload["ticks"] = r.Ticks
	}
	for name, value := range r.Detail {
		e.Payload[name] = value
	}
	return e
}

func (r *Record) String() string {
	return fmt.Sprintf("record %d (%s at tick %d)", r.Number, r.Action, r.Tick)
}
