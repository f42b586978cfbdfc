package world

import (
	"fmt"
	"slices"

	"worldsim/internal/format/input"
	"worldsim/internal/sim/entity"
	"worldsim/internal/sim/state"
)

type defineComponent struct {
	eventHeader
	entity.Component
}

func (e *defineComponent) review(r *input.Reader, p *prospect) (err error) {
	p.components, err = p.components.Define(&e.Component)
	return input.Prefix(r.Path("")+": ", err)
}

func (e *defineComponent) apply(w *World, _ uint64) error {
	if _, err := w.knownComponents().Define(&e.Component); err != nil {
		return err
	}
	return w.entities.Define(&e.Component)
}

// componentValues is embedded by events that carry fields.
type componentValues struct {
	Components input.Raw `json:"components,omitempty" doc:"For each component, an object of fields. A field is one value, {\"each\": [a value for each entity]} or {\"packed\": their cells in base64}"`
}

func (e *componentValues) bulk() int { return len(e.Components) }

func (*componentValues) wakes() systems { return usesEntities }

func (e *componentValues) read(r *input.Reader, known entity.Components, rows int) (b *entity.Batch, err error) {
	err = r.Key("components", func() error {
		b, err = known.ReadBatch(r, e.Components.Value(), rows)
		return err
	})
	return b, err
}

// change runs a change with the values, and then brings any new BodyLink up to date.
func (e *componentValues) change(w *World, rows int, change func(*entity.Batch) error) error {
	b, err := e.read(&input.Reader{}, w.knownComponents(), rows)
	if err == nil {
		err = w.checkLinks(b)
	}
	if err == nil {
		err = change(b)
	}
	if err != nil || !b.Components.Has(bodyLink.Name) {
		return err
	}
	w.convene(0).pullLinks()
	return w.entities.Define(bodyLink)
}

// reservation is entity ids that have been set aside and not yet used.
type reservation struct {
	First uint64 `col:"first" required:"true"`
	Last  uint64 `col:"last" required:"true"`
}

var reservationSchema = state.Declare[reservation]("reserved_entities")

// entityMaker is an event that takes ids from the entities' own counter.
type entityMaker interface{ newEntities() uint64 }

type reserveEntities struct {
	eventHeader
	Count int `json:"count" default:"1" range:"[1, 4194304]"`
}

func (e *reserveEntities) newEntities() uint64 { return uint64(e.Count) }

func (e *reserveEntities) review(r *input.Reader, p *prospect) error { return p.takeIDs(r, e) }

func (p *prospect) takeIDs(r *input.Reader, e entityMaker) error {
	if p.newIDs += e.newEntities(); p.entityIDs+p.newIDs > entity.MaxID {
		return input.Recode(LimitExceeded, r.Failf("count", "would take entity ids to %d; the limit is %d", p.entityIDs+p.newIDs, entity.MaxID))
	}
	return nil
}

func (e *reserveEntities) apply(w *World, id uint64) error {
	if len(w.reserved) >= MaxReservations {
		return fmt.Errorf("%d runs of ids are reserved, which is the limit", MaxReservations)
	}
	w.reserved = append(w.reserved, reservation{id, id + uint64(e.Count) - 1})
	return nil
}

type spawnEntities struct {
	reserveEntities
	componentValues
	ID   *uint64 `json:"id,omitempty" range:"[1, 2147483647]" doc:"The first of their ids, if reserve_entities gave those"`
	Body *Target `json:"body,omitempty" doc:"Gives them a BodyLink to this body"`
}

func (e *spawnEntities) newEntities() uint64 {
	if e.ID != nil {
		return 0
	}
	return uint64(e.Count)
}

func (e *spawnEntities) review(r *input.Reader, p *prospect) error {
	if _, err := e.read(r, p.components, e.Count); err != nil {
		return err
	}
	return p.takeIDs(r, e)
}

func (e *spawnEntities) apply(w *World, id uint64) error {
	first, last := or(e.ID, id), or(e.ID, id)+uint64(e.Count)-1
	i := slices.IndexFunc(w.reserved, func(run reservation) bool { return run.First <= first && last <= run.Last })
	if e.ID != nil && i < 0 {
		return fmt.Errorf("the id %d is not reserved, or has been used; it must be one that reserve_entities gave, and used once", first)
	}
	return e.change(w, e.Count, func(b *entity.Batch) error {
		if e.Body != nil {
			body, err := w.body(e.Body)
			if err != nil {
				return err
			}
			b.Put(bodyLink, 0, w.rigid.Bodies[body].ID)
		}
		b.Complete()
		if err := w.entities.Spawn(first, b); err != nil || e.ID == nil {
			return err
		}
		rest := []reservation{{w.reserved[i].First, first - 1}, {last + 1, w.reserved[i].Last}}
		w.reserved = slices.Replace(w.reserved, i, i+1, slices.DeleteFunc(rest, func(run reservation) bool { return run.First > run.Last })...)
		return nil
	})
}

// IDs is those of some entities.
type IDs []uint64

// Read also takes one bare.
func (ids *IDs) Read(r *input.Reader, v input.Value) error {
	if _, isOne := v.Number(); isOne {
		*ids = IDs{0}
		return r.Decode(v, &(*ids)[0])
	}
	if n := v.Len(); n < 1 || n > entity.MaxEntities {
		return r.Failf("", "is %s; it must be an entity's id, or a list of 1 to %d", v, entity.MaxEntities)
	}
	return r.Decode(v, (*[]uint64)(ids))
}

// Schema allows both forms.
func (IDs) Schema(input.Schemas) input.Schema {
	return input.Schema{"type": []string{"integer", "array"}, "items": input.Schema{"type": "integer"}}
}

type despawnEntities struct {
	eventHeader
	IDs IDs `json:"ids" required:"true"`
}

func (e *despawnEntities) bulk() int { return entity.Word * len(e.IDs) }

func (e *despawnEntities) apply(w *World, _ uint64) error { return w.entities.Despawn(e.IDs) }

type updateEntities struct {
	despawnEntities
	componentValues
}

func (e *updateEntities) bulk() int { return e.despawnEntities.bulk() + e.componentValues.bulk() }

func (e *updateEntities) review(r *input.Reader, p *prospect) error {
	_, err := e.read(r, p.components, len(e.IDs))
	return err
}

func (e *updateEntities) apply(w *World, _ uint64) error {
	return e.change(w, len(e.IDs), func(b *entity.Batch) error { return w.entities.Update(e.IDs, b) })
}

type addComponents struct{ updateEntities }

func (e *addComponents) apply(w *World, _ uint64) error {
	return e.change(w, len(e.IDs), func(b *entity.Batch) error {
		b.Complete()
		return w.entities.Reshape(e.IDs, b, nil)
	})
}

type removeComponents struct {
	despawnEntities
	Components []string `json:"components" required:"true" range:"[0, 256]" doc:"Their names. One that an entity does not have is passed over"`
}

func (e *removeComponents) review(r *input.Reader, p *prospect) error {
	_, err := p.components.Pick(e.Components)
	return input.Prefix(r.Path("components")+": ", err)
}

func (e *removeComponents) apply(w *World, _ uint64) error {
	removed, err := w.knownComponents().Pick(e.Components)
	if err != nil {
		return err
	}
	return w.entities.Reshape(e.IDs, &entity.Batch{}, removed)
}
