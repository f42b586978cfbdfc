package store

import (
	"bytes"
	"encoding/json"
	"slices"
	"sync"
	"time"

	"worldsim/internal/format/input"
)

const (
	// mostReceipts is how many a head lists. The server's own replies cover the rest, while it lasts.
	mostReceipts = 32
	// A world that is opened again answers the keyed requests of so long before, up to a count, for as long again.
	inheritedTime, mostInherited = 5 * time.Minute, 1 << 15
	// mostAnswered is how many more a node keeps for all its worlds, since a batch's own reply stays with the node that was asked.
	mostAnswered = 1 << 16
)

type answered struct {
	world   string
	request Request
}

func (j *Journal) isInCluster() bool { return j.keeper.Store != nil && j.keeper.Store.isShared }

// noteAnswered is called once a change is stored.
func (j *Journal) noteAnswered() {
	if j.isInCluster() && len(j.Receipts) > 0 {
		newest := j.Receipts[len(j.Receipts)-1]
		j.keeper.Store.answered.Add(answered{j.ID, newest.Request()}, newest)
	}
}

// Receipt returns the record of an earlier request with the same key, or nil.
func (j *Journal) Receipt(o Origin) (*Record, error) {
	if o.Key == "" {
		return nil, nil
	}
	for _, r := range j.Receipts {
		if r.Request() == o.Request() {
			return r, o.Repeats(r.Origin)
		}
	}
	if j.isInCluster() {
		if r, isKept := j.keeper.Store.answered.Peek(answered{j.ID, o.Request()}); isKept {
			return r, o.Repeats(r.Origin)
		}
	}
	if j.Durable() && j.log.inherited != nil {
		if r := j.log.inherited.find(o.Request()); r != nil {
			return r, o.Repeats(r.Origin)
		}
	}
	return nil, nil
}

// Repeats returns an error unless o is the same request as an earlier one with its key.
func (o Origin) Repeats(earlier Origin) error {
	if o.Digest == earlier.Digest {
		return nil
	}
	return input.Errorf(KeyReused, "the Idempotency-Key %q was used for another request; each must have its own", input.Shorten(o.Key))
}

// receiptLimit is 1 for a world that never leaves this process: the server's own replies last as long as
// it does, and the one is for a batch that was cut short.
func (j *Journal) receiptLimit() int {
	if j.Durable() || j.isInCluster() {
		return mostReceipts
	}
	return 1
}

// keepReceipt remembers the newest requests that had keys.
func (c *contents) keepReceipt(r Record, most int) {
	if r.Key != "" {
		r.Inputs, r.Detail, r.Pacing = nil, nil, nil
		c.Receipts = append(c.Receipts[max(len(c.Receipts)-most+1, 0):], &r)
	}
}

// inheritance is the receipts of requests that another process answered. A client that is waiting to
// try again may be overtaken by any number of others, so the head's few would not do.
type inheritance struct {
	mu        sync.Mutex
	byRequest map[Request]*Record
}

func (h *inheritance) find(request Request) *Record {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.byRequest[request]
}

func (h *inheritance) forget() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.byRequest = nil
}

// inheritReceipts reads them from the audit trail. A change that a checkpoint split has its key in its
// first record and its result in its last.
func (j *Journal) inheritReceipts() error {
	records, err := j.recentTrail()
	h, keyed := &inheritance{byRequest: map[Request]*Record{}}, Origin{}
	for _, r := range records {
		if r.Action != Ran {
			keyed = r.Origin
		}
		if r.Result != nil && keyed.Key != "" {
			h.byRequest[keyed.Request()] = &Record{Origin: keyed, Until: r.Until, Result: r.Result}
		}
	}
	if len(h.byRequest) > 0 {
		j.log.inherited = h
		time.AfterFunc(inheritedTime, h.forget)
	}
	if input.HasCode(err, Damaged) { // the world itself is whole
		return nil
	}
	return err
}

// brief is as much of a record as a receipt needs.
type brief struct {
	Origin
	At     int64           `json:"at"`
	Until  uint64          `json:"until"`
	Result json.RawMessage `json:"result"`
}

// recentTrail returns the end of the audit trail, oldest first, if any request has had a key.
func (j *Journal) recentTrail() (records []brief, err error) {
	if len(j.Receipts) == 0 {
		return nil, nil
	}
	for _, r := range j.unfiled {
		records = append(records, brief{r.Origin, r.At, r.Until, r.Result})
	}
	since := time.Now().Add(-inheritedTime).UnixMilli()
	for _, v := range slices.Backward(j.volumes) {
		if len(records) >= mostInherited || len(records) > 0 && records[0].At < since {
			break
		}
		lines, err := j.store().read(v.Records)
		if err != nil {
			return records, err
		}
		var older []brief
		for line := range bytes.Lines(lines) { // the trail has no attachments
			var r brief
			if json.Unmarshal(line, &r) == nil {
				older = append(older, r)
			}
		}
		records = append(older, records...)
	}
	return records, nil
}
