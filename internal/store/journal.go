package store

import (
	"context"
	"encoding/json"
	"time"

	"worldsim/internal/num"
	"worldsim/internal/world"
)

const (
	// sealAfter is the work between checkpoints, and so about the longest that reopening a tick takes.
	sealAfter = 300 * time.Millisecond
	// momentAfter is the same between the copies that serve a short rewind.
	momentAfter = 1500 * time.Microsecond
	// The records and bytes of a log before a head stands for them, and the records of a world that has no log.
	mostLogged, mostLoggedBytes, mostUnfiled = 1024, 4 << 20, 256
	// largestMessage is the longest record that goes in the log. A longer one goes in chunks, with a head.
	largestMessage = 256 << 10
	// costPerByte counts entities' values as work, so that a checkpoint comes before many of them have gathered in memory.
	costPerByte = 10 * time.Nanosecond
)

// Keeper is what the journals of one server share.
type Keeper struct {
	Store *Store // nil if no world is durable
	Pool  *num.Pool
	// Budget returns the bytes of checkpoints and records that one world may keep.
	Budget func(durable bool) int
}

// Journal follows one world. A change is Begin, any number of Notes, and End and Sync, or else
// Undo. Its caller keeps changes apart, and keeps all but Sync and Destroy apart from View.
type Journal struct {
	Identity
	contents
	keeper *Keeper
	packer packer
	log    *worldLog // nil unless the world is durable

	pending *change
	scratch *world.Rows // nil unless the world has a history
	// The work since the last checkpoint and the last moment, and what a checkpoint takes.
	sinceSeal, sinceMoment, sealCost time.Duration
}

// change is one that is under way.
type change struct {
	record    Record // since the last checkpoint within the change
	origin    Origin
	before    contents
	tick, now uint64
	pacing    world.Pacing
	held      int
	hasInputs bool
}

// Start returns the journal of a new world. It takes its ancestry from a view, if one is given.
// Nothing is stored before the first change has ended.
func (k *Keeper) Start(identity Identity, w *world.World, ancestry *View) *Journal {
	j := k.newJournal(identity, w.Config().Durable)
	if ancestry == nil {
		j.begin(w, true, true)
	} else {
		j.branch, j.recent, j.packer.known = ancestry.branch.fork(), ancestry.recent.fork(), ancestry.known
		if j.sinceSeal = ancestry.sinceSeal; w.History() != nil {
			j.Lineage = ancestry.lineageOfFork()
		}
	}
	j.packer.settle(new(j.branch.fork()))
	w.TakeInputs()
	return j
}

func (k *Keeper) newJournal(identity Identity, durable bool) *Journal {
	j := &Journal{Identity: identity, keeper: k}
	if durable && k.Store != nil {
		j.log = newLog(k.Store)
	}
	j.packer.hold = j.store().hold(nil)
	return j
}

func (j *Journal) store() *Store {
	if j.log == nil {
		return nil
	}
	return j.keeper.Store
}

// Durable reports whether the world outlives the process.
func (j *Journal) Durable() bool { return j.log != nil }

// Begin starts a change that means to take some ticks.
func (j *Journal) Begin(w *world.World, origin Origin, ticks int) error {
	if err := j.store().Writable(); err != nil {
		return err
	}
	j.pending = &change{
		record: Record{Origin: origin, Tick: w.Now(), Ticks: uint64(ticks)}, origin: origin,
		before: j.contents, tick: w.Now(), now: w.Now(), pacing: w.Pacing, held: len(j.packer.fresh),
	}
	return nil
}

// Describe adds to what the audit trail shows of the change, which is then recorded even if it did nothing else.
func (j *Journal) Describe(name string, value any) {
	r := &j.pending.record
	if r.Detail == nil {
		r.Detail = map[string]any{}
	}
	r.Detail[name] = value
}

// Undescribe takes a Describe back.
func (j *Journal) Undescribe(name string) {
	r := &j.pending.record
	if delete(r.Detail, name); len(r.Detail) == 0 {
		r.Detail = nil
	}
}

// Note takes in what has happened to the world, which is at most one tick, and what that cost.
func (j *Journal) Note(w *world.World, cost time.Duration) error {
	c := j.pending
	if inputs := w.TakeInputs(); len(inputs) > 0 {
		c.record.Inputs, c.hasInputs = append(c.record.Inputs, inputs...), true
		j.recent.note(inputs)
		for i := range inputs {
			cost += time.Duration(inputs[i].Bulk()) * costPerByte
		}
	}
	if j.sinceSeal, j.sinceMoment = j.sinceSeal+cost, j.sinceMoment+cost; w.Now() == c.now {
		return nil
	}
	c.now = w.Now()
	held := len(j.packer.fresh)
	if j.sample(&j.packer, w); j.sinceMoment >= momentAfter {
		j.keepMoment(w)
	}
	if j.isSealDue() {
		j.seal(w)
	}
	if len(j.packer.fresh) > held {
		return j.store().Writable()
	}
	return nil
}

// keepMoment puts the next one off for long enough that copies take about 2% of the time.
func (j *Journal) keepMoment(w *world.World) {
	const mostMoments, mostBytes, waitPerByte = 16, 32 << 20, 2 * time.Nanosecond
	bytes := w.Footprint()
	if most := min(min(j.keeper.Budget(j.Durable()), mostBytes)/bytes, mostMoments); most > 0 {
		j.recent.add(w, most)
	} else {
		j.recent = recent{}
	}
	j.sinceMoment = min(0, momentAfter-time.Duration(bytes)*waitPerByte)
}

func (j *Journal) isSealDue() bool { return j.sinceSeal >= max(sealAfter, 10*j.sealCost) }

// finished returns the pending record, up to the present.
func (j *Journal) finished(w *world.World) *record {
	r := &record{Record: j.pending.record}
	r.Number, r.At, r.Until = j.Records+1, time.Now().UnixMilli(), w.Now()
	if j.Durable() && !w.Halted() {
		r.Hash = w.Hash()
	}
	return r
}

// split files the pending record, and goes on with another.
func (j *Journal) split(w *world.World) {
	if r := &j.pending.record; r.Action != Ran || len(r.Inputs) > 0 {
		j.add(j.finished(w))
	}
	j.pending.record = Record{Origin: Origin{Action: Ran}, Tick: w.Now()}
}

func (j *Journal) seal(w *world.World) {
	start := time.Now()
	j.split(w)
	j.contents.seal(&j.packer, w)
	j.forget(j.keeper.Budget(j.Durable()))
	j.forgetRows(firstKeptRow(w))
	if j.sinceSeal, j.sealCost = 0, time.Since(start); j.Durable() {
		j.log.needsHead = true
	} else {
		j.packer.turnOver()
	}
}

// IsEventful reports whether the change did more than take ticks.
func (j *Journal) IsEventful(w *world.World) bool {
	c := j.pending
	return c.hasInputs || c.record.Detail != nil || pacingChanged(c.pacing, w.Pacing) || len(j.packer.fresh) > c.held || j.Records != c.before.Records
}

func pacingChanged(a, b world.Pacing) bool {
	a.Backlog = b.Backlog
	return a != b
}

// Drop ends a change that is not eventful without a record. Its ticks follow from the next one's.
func (j *Journal) Drop() { j.pending = nil }

// End makes the change's record. A repeat of its request is to be answered with result.
func (j *Journal) End(w *world.World, result any) (err error) {
	c := j.pending
	if pacingChanged(c.pacing, w.Pacing) {
		c.record.Pacing = new(w.Pacing)
	}
	if c.origin.Key != "" && result != nil {
		if c.record.Result, err = json.Marshal(result); err != nil {
			return err
		}
		j.keepReceipt(Record{Origin: c.origin, Until: w.Now(), Result: c.record.Result}, j.receiptLimit())
	}
	r := j.finished(w)
	if !j.Durable() {
		j.addInMemory(r)
		if c.record = (Record{Origin: Origin{Action: Ran}}); len(j.unfiled) >= mostUnfiled || j.isSealDue() {
			j.seal(w)
		}
		if err = j.packer.takeError(); err == nil {
			j.pending = nil // nothing is left that could fail
		}
		return err
	}
	text, err := r.encode()
	j.add(r)
	if c.record = (Record{Origin: Origin{Action: Ran}}); j.log.wantsHead(len(text)) || r.hasAttachments() || j.isSealDue() {
		j.seal(w)
		j.log.stageHead(j.Identity, j.pack(&j.packer, w))
		j.packer.turnOver()
	} else {
		j.log.stageRecord(text, w.Now())
	}
	if err != nil {
		return err
	}
	return j.packer.takeError()
}

// addInMemory joins a plain step to the one before, or a batch that is stepped for days would hold a record of each.
func (j *Journal) addInMemory(r *record) {
	isPlain := func(r *record) bool { return r.Ticks > 0 && len(r.Inputs) == 0 && r.Pacing == nil && r.Detail == nil }
	if r.Result = nil; isPlain(r) {
		r.Key, r.Digest = "", ""
	}
	last := len(j.unfiled) - 1
	if last < 0 || !isPlain(r) || !isPlain(j.unfiled[last]) || j.unfiled[last].Origin != r.Origin || j.unfiled[last].Until != r.Tick {
		j.add(r)
		return
	}
	before := j.unfiled[last]
	r.Number, r.At, r.Tick, r.Ticks = before.Number, before.At, before.Tick, before.Ticks+r.Ticks
	j.unfiled[last] = r // views have their own copy of this list
}

// Sync returns once the change is stored. If it fails, Undo must follow.
func (j *Journal) Sync() error {
	if j.Durable() {
		if err := unwritten(j.packer.wait()); err != nil {
			return err
		}
		if err := j.log.commit(j.packer.hold); err != nil {
			return err
		}
	}
	j.noteAnswered()
	return nil
}

// Undo returns the world as it was at Begin. It reads nothing from the store.
func (j *Journal) Undo(failed *world.World) (*world.World, error) {
	c := j.pending
	j.contents, j.pending, j.packer.err, j.packer.writing = c.before.fork(), nil, nil, nil
	if j.Durable() && !j.log.inDoubt.Load() {
		j.packer.forgetSince(c.held)
	}
	p, _ := j.play(nil, nil, j.keeper.Pool)
	if err := p.finish(context.Background(), c.tick); err != nil {
		return failed, err
	}
	p.w.Pacing = c.pacing
	p.w.TakeInputs()
	return p.w, nil
}

// IsCheckpointed reports whether a restart would have nothing to replay.
func (j *Journal) IsCheckpointed(w *world.World) bool {
	return !j.Durable() || j.log.records == 0 && j.log.tick == w.Now() && !j.log.inDoubt.Load()
}

// Checkpoint makes the change end with a head.
func (j *Journal) Checkpoint() {
	if j.Durable() {
		j.log.needsHead = true
	}
}

// Destroy ends a durable world for good. It may be called during a change, which then fails.
func (j *Journal) Destroy() error {
	if !j.Durable() {
		return nil
	}
	return j.log.destroy()
}

// Release lets go of the chunks of a world that was destroyed or never stored, once no change is under way.
func (j *Journal) Release() {
	j.packer.settle(nil)
	j.packer.release()
}
