package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	"worldsim/internal/format/input"
	"worldsim/internal/world"
)

// Found is a durable world that has not been loaded.
type Found struct {
	Identity
	keeper     *Keeper
	key        string
	head, last Message
	damage     error
	read       sync.Once
}

// Worlds lists the durable worlds. It reads two messages of each. One that is too damaged to
// give its id has its key for one.
func (k *Keeper) Worlds() (found []*Found, err error) {
	s := k.Store
	keys, err := s.backend.Logs()
	if err != nil {
		return nil, err
	}
	for _, key := range keys {
		f := &Found{Identity: Identity{ID: key}, keeper: k, key: key}
		deleted, err := f.identify()
		if deleted {
			s.trimLater(key, 0)
			continue
		}
		if found = append(found, f); err != nil {
			f.damage = f.damaged(err)
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.unread = len(found)
	return found, nil
}

// Key names its log.
func (f *Found) Key() string { return f.key }

func (f *Found) damaged(cause error) error {
	if input.HasCode(cause, Unavailable) {
		return cause
	}
	return damage("its log in %s is damaged: %v", f.keeper.Store.backend.Locate(f.key), cause)
}

// identify learns what it can, even from a log that has lost its end.
func (f *Found) identify() (deleted bool, err error) {
	backend := f.keeper.Store.backend
	f.last, err = backend.Last(f.key)
	f.head = f.last
	m, _, unreadable := readMessage(f.last.Data)
	if m.Deleted && err == nil {
		return true, nil
	}
	if m.Base != 0 {
		if f.head, unreadable = backend.From(f.key, m.Base); unreadable == nil && f.head.Sequence != m.Base {
			unreadable = fmt.Errorf("message %d: %w", m.Base, ErrMissing)
		}
		m, _, _ = readMessage(f.head.Data)
	}
	if m.World != nil {
		f.Identity = *m.World
	} else if unreadable == nil {
		unreadable = errors.New("it has no head")
	}
	if err != nil {
		return false, err
	}
	return false, unreadable
}

func (f *Found) countAsRead() {
	f.read.Do(func() {
		s := f.keeper.Store
		s.mu.Lock()
		defer s.mu.Unlock()
		s.unread = max(s.unread-1, 0) // a shared store counts none
		s.litter.Store(true)
	})
}

// Destroy deletes a world that could not be loaded.
func (f *Found) Destroy() error {
	err := unwritten(f.keeper.Store.backend.Trim(f.key, 0))
	if err == nil {
		f.countAsRead()
	}
	return err
}

// messages returns the head and the records after it, once their chain holds.
func (f *Found) messages(l *worldLog) (head Blob, records []*record, err error) {
	for at := f.head; ; {
		m, claimed, err := readMessage(at.Data)
		if err == nil {
			if _, l.sum = withSum(at.Data[sumDigits:], l.sum); l.sum != claimed {
				err = errors.New("its checksum does not follow from the messages before it")
			}
		}
		switch r := (&record{}); {
		case at.Sequence == f.head.Sequence:
			head = m.Head
		case err == nil && m.Claim != "":
			l.dead++
		case err == nil:
			records, err = append(records, r), json.Unmarshal(m.Record, &r.Record)
			l.records, l.bytes = l.records+1, l.bytes+len(at.Data)
		}
		if err != nil {
			return nil, nil, f.damaged(fmt.Errorf("message %d: %w", at.Sequence, err))
		}
		if at.Sequence >= f.last.Sequence {
			return head, records, nil
		}
		if at, err = l.store.backend.From(f.key, at.Sequence+1); err != nil {
			return nil, nil, f.damaged(err)
		}
	}
}

// Load rebuilds the world as it was after its last record, and the rows of history since its head.
func (f *Found) Load(ctx context.Context) (*Journal, *world.World, error) {
	if f.damage != nil {
		return nil, nil, f.damage
	}
	j := f.keeper.newJournal(f.Identity, true)
	j.log.key, j.log.needsHead, j.log.base, j.log.last = f.key, false, f.head.Sequence, f.last.Sequence
	w, err := f.replay(ctx, j)
	if err == nil {
		err = j.inheritReceipts()
	}
	if err != nil {
		j.packer.release()
		return nil, nil, err
	}
	if first, err := j.log.store.backend.From(f.key, 1); err == nil && first.Sequence < j.log.base {
		j.log.store.trimLater(f.key, j.log.base)
	}
	f.countAsRead()
	return j, w, nil
}

func (f *Found) replay(ctx context.Context, j *Journal) (*world.World, error) {
	blob, records, err := f.messages(j.log)
	if err != nil {
		return nil, err
	}
	w, numerics, err := j.open(ctx, source{Store: j.store()}, blob)
	if err != nil {
		return nil, err
	}
	until := w.Now()
	for _, r := range records {
		j.add(r)
		if until = r.Until; r.Result != nil {
			j.keepReceipt(r.Record, mostReceipts)
		}
	}
	p := player{w: w, next: listed(records), checks: numerics == world.Numerics, ticked: func(w *world.World) { j.sample(&j.packer, w) }}
	if err := p.finish(ctx, until); err != nil && ctx.Err() == nil {
		return nil, asDamage("its log", err)
	}
	w.TakeInputs() // they are in the records already
	if j.log.tick, j.log.needsHead = until, !p.checks; !p.checks && len(records) > 0 {
		w.RecordErrors(fmt.Sprintf("tick %d: %s", w.Now(), otherNumerics(numerics)))
	}
	if len(records) > 0 {
		j.sinceSeal = sealAfter // or a world that is restarted often would never be checkpointed
	}
	return w, errors.Join(ctx.Err(), unwritten(j.packer.wait()))
}

func otherNumerics(stored int) string {
	return fmt.Sprintf("ticks that were first taken under numerics %d were replayed under %d, so the state may differ from what it was", stored, world.Numerics)
}

// open takes the contents of a stored head, and returns its world and the numerics that wrote it.
func (j *Journal) open(ctx context.Context, from source, blob Blob) (w *world.World, numerics int, err error) {
	h, pacing, err := readHead(from, blob)
	if err != nil {
		return nil, 0, err
	}
	j.packer.settle(h)
	j.contents = h.fork()
	if j.branch, w, err = h.resume(ctx, from.Store, j.keeper.Pool); err != nil {
		return nil, 0, err
	}
	if !(pacing.BudgetMS > 0) {
		return nil, 0, input.Errorf(Damaged, "the head has no pacing")
	}
	w.Pace(pacing)
	w.TakeInputs()
	return w, h.segments[len(h.segments)-1].Numerics, nil
}
