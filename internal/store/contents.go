package store

import (
	"encoding/json"
	"slices"

	"worldsim/internal/world"
)

// volume is some records of the audit trail, which runs through every branch.
type volume struct {
	First   uint64 `json:"first"`
	Last    uint64 `json:"last"`
	Records Blob   `json:"records"`
}

func (v *volume) blobs() []Blob { return []Blob{v.Records} }

// contents is all that a journal knows of a world. Like a branch, it is cheap to copy.
type contents struct {
	branch
	recent    recent
	volumes   []*volume
	unfiled   []*record // for the next volume
	snapshots []*snapshot
	counters
}

type counters struct {
	Records   uint64    `json:"records"`
	Forgotten uint64    `json:"forgotten"` // the number of the last record that the trail has dropped
	Snapshots uint64    `json:"snapshots"` // the highest number that one has had
	Receipts  []*Record `json:"receipts,omitempty"`
	Standing
}

func (c contents) fork() contents {
	c.branch, c.recent = c.branch.fork(), c.recent.fork()
	c.volumes, c.unfiled, c.snapshots, c.Receipts = slices.Clip(c.volumes), slices.Clone(c.unfiled), slices.Clip(c.snapshots), slices.Clip(c.Receipts)
	return c
}

func (c *contents) eachBlob(visit func(Blob), seen func(any) bool) {
	c.branch.eachBlob(visit, seen)
	eachBlobOf(c.volumes, visit, seen)
	for _, s := range c.snapshots {
		if !seen(s) {
			visit(s.Branch)
			s.branch.eachBlob(visit, seen)
		}
	}
}

// add takes in a finished record.
func (c *contents) add(r *record) {
	if len(r.Inputs) > 0 || r.Hash != "" {
		c.records = append(c.records, r)
	}
	if r.isAudited() || r.Result != nil {
		c.unfiled = append(c.unfiled, r.audited())
	}
	c.Records = r.Number
}

// seal stores all that is in memory, and opens a new segment at w.
func (c *contents) seal(p *packer, w *world.World) {
	if c.branch.seal(p, w); len(c.unfiled) > 0 {
		c.volumes, c.unfiled = append(c.volumes, &volume{c.unfiled[0].Number, c.unfiled[len(c.unfiled)-1].Number, p.putRecords(c.unfiled)}), nil
	}
}

// forget drops the oldest segments beyond some bytes, and likewise the oldest volumes. It keeps the newest of each.
func (c *contents) forget(bytes int) {
	const mostEntries = 8192
	c.segments = newest(c.segments, bytes, mostEntries, func(s *segment) int { return s.Bytes })
	kept := newest(c.volumes, bytes, mostEntries, func(v *volume) int { return v.Records.size() })
	if dropped := len(c.volumes) - len(kept); dropped > 0 {
		c.volumes, c.Forgotten = kept, c.volumes[dropped-1].Last
	}
}

func newest[T any](list []T, bytes, most int, size func(T) int) []T {
	for i, item := range slices.Backward(list) {
		if bytes -= size(item); i < len(list)-1 && (bytes < 0 || len(list)-i > most) {
			return slices.Clone(list[i+1:])
		}
	}
	return list
}

// head is contents as they are stored. It is the root of a durable world.
type head struct {
	blob Blob
	contents
}

func (h *head) eachBlob(visit func(Blob), seen func(any) bool) {
	visit(h.blob)
	h.contents.eachBlob(visit, seen)
}

// headState is the part of a head that is not a list.
type headState struct {
	counters
	Pacing world.Pacing `json:"pacing"`
}

// pack returns the head of contents that have just been sealed at w.
func (c *contents) pack(p *packer, w *world.World) *head {
	stored, pages := c.sections(p, w.Now())
	h := &head{contents: contents{branch: stored, volumes: slices.Clip(c.volumes)}}
	for _, s := range c.snapshots {
		h.snapshots = append(h.snapshots, s.stored(p))
	}
	pages = slices.Concat(pages, pagesOf("log", h.volumes), pagesOf("snapshots", h.snapshots))
	h.blob = p.pack(append(pages, world.JSONSection("head", nil, headState{c.counters, w.Pacing})))
	return h
}

func readHead(from source, blob Blob) (h *head, pacing world.Pacing, err error) {
	found, err := from.sections(blob)
	if err != nil {
		return nil, pacing, err
	}
	h = &head{blob: blob}
	var state headState
	if err := json.Unmarshal(slices.Concat(found["head"]...), &state); err != nil {
		return nil, pacing, asDamage("the head", err)
	}
	h.counters = state.counters
	h.Receipts = slices.DeleteFunc(h.Receipts, func(r *Record) bool { return r == nil })
	if h.branch, err = readBranch(from, found); err == nil {
		h.volumes, err = readPages[*volume](from, found["log"])
	}
	if err == nil {
		h.snapshots, err = readSnapshots(from, found["snapshots"])
	}
	return h, state.Pacing, asDamage("the head", err)
}
