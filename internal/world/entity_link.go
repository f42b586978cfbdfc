package world

import (
	"encoding/binary"
	"fmt"
	"iter"

	"worldsim/internal/format/input"
	"worldsim/internal/num"
	"worldsim/internal/sim/entity"
	"worldsim/internal/sim/rigid"
)

// bodyLink is the component that binds an entity to a body. Its place and velocity are the body's, and
// its force acts on the body in every tick. An id of 0 is no body.
var bodyLink = func() *entity.Component {
	var c entity.Component
	text := input.Raw(`{"name": "BodyLink", "fields": {"id": "int", "px": "float", "py": "float", "pz": "float",
		"vx": "float", "vy": "float", "vz": "float", "fx": "float", "fy": "float", "fz": "float"}}`)
	if err := new(input.Reader).Decode(text.Value(), &c); err != nil {
		panic(err)
	}
	return &c
}()

const linkID = "bodylink__id"

// Where each vector is, after the id.
const linkPos, linkVel, linkForce = 1, 4, 7

// knownComponents has the built-in one too.
func (w *World) knownComponents() entity.Components { return w.entities.Components.With(bodyLink) }

// link is the BodyLink columns of a table.
type link struct {
	*entity.Table
	first int
}

func (l link) vector(which, row int) num.Vec3 {
	c := l.Columns[l.first+which:]
	return num.V(c[0].Number(row), c[1].Number(row), c[2].Number(row))
}

func (l link) setVector(which, row int, v num.Vec3) {
	for axis := range 3 {
		l.Own(l.first+which+axis).SetNumber(row, v.At(axis))
	}
}

type linkedRow struct {
	link
	row, body int // the body is −1 if it is gone
}

// linked yields each entity that has the id of a body.
func (c *court) linked() iter.Seq[linkedRow] {
	return func(yield func(linkedRow) bool) {
		isIndexed := false
		for _, t := range c.w.entities.Tables {
			if !t.Components.Has(bodyLink.Name) {
				continue
			}
			if !isIndexed {
				clear(c.bodyAt)
				for i := range c.w.rigid.Bodies {
					c.bodyAt[c.w.rigid.Bodies[i].ID] = i + 1
				}
				isIndexed = true
			}
			l := link{t, t.Index(linkID)}
			for row := range t.Len() {
				id := binary.LittleEndian.Uint64(t.Columns[l.first].Cells()[entity.Word*row:])
				if id != 0 && !yield(linkedRow{l, row, c.bodyAt[id] - 1}) {
					return
				}
			}
		}
	}
}

// pullLinks copies the bodies' motion to their entities, and unbinds those whose body is gone.
func (c *court) pullLinks() {
	for l := range c.linked() {
		if l.body < 0 {
			l.Own(l.first).SetNumber(l.row, 0)
			continue
		}
		b := &c.w.rigid.Bodies[l.body]
		l.setVector(linkPos, l.row, b.Pos)
		l.setVector(linkVel, l.row, b.Vel)
	}
}

// refreshLinks shows entities what commands have done to their bodies.
func (w *World) refreshLinks() {
	if len(w.entities.Tables) > 0 {
		w.convene(0).pullLinks()
	}
}

// merged returns now, but for the axes along which edited differs from pulled.
func merged(now, pulled, edited num.Vec3) num.Vec3 {
	pick := func(axis int) float64 {
		if edited.At(axis) != pulled.At(axis) {
			return edited.At(axis)
		}
		return now.At(axis)
	}
	return num.V(pick(0), pick(1), pick(2))
}

// pushLinks copies back each number that has changed since pullLinks, in the order of the entities.
// After constraints, a shift with no change of velocity acts as a wall does.
func (c *court) pushLinks(areConstraints bool) error {
	type edit struct {
		linkedRow
		pos, vel num.Vec3 // as they were pulled
	}
	var moved []edit
	for l := range c.linked() {
		if b := &c.w.rigid.Bodies[l.body]; l.vector(linkPos, l.row) != b.Pos || l.vector(linkVel, l.row) != b.Vel {
			moved = append(moved, edit{l, b.Pos, b.Vel})
		}
	}
	for _, l := range moved {
		b, ownVel := &c.w.rigid.Bodies[l.body], l.vector(linkVel, l.row)
		pos := merged(b.Pos, l.pos, l.vector(linkPos, l.row))
		vel := stopAlong(pos.Sub(b.Pos), merged(b.Vel, l.vel, ownVel), areConstraints && ownVel == l.vel)
		if !pos.Within(1e9) || !vel.Within(1e6) || b.Motion == rigid.Static && vel != (num.Vec3{}) {
			return fmt.Errorf("entity %d would put its body at %v moving %v; it must be within 1e9 m and 1e6 m/s, and still if it is static", l.ID(l.row), pos, vel)
		}
		if b.Robot != 0 {
			return fmt.Errorf("entity %d would move its body, but %w", l.ID(l.row), errLink)
		}
		b.Pos, b.Vel = pos, vel
		c.w.rigid.Nudge(l.body)
	}
	if len(moved) > 0 {
		c.pullLinks()
	}
	return nil
}

// pushLinked adds each entity's force to those of a step.
func (c *court) pushLinked() error {
	for l := range c.linked() {
		switch force := l.vector(linkForce, l.row); {
		case force == num.Vec3{}:
		case !force.Within(1e15) || c.w.rigid.Bodies[l.body].Motion != rigid.Dynamic:
			return fmt.Errorf("entity %d pushes its body with %v; the force must be within 1e15 N, and the body dynamic", l.ID(l.row), force)
		default:
			c.w.rigid.Forces = append(c.w.rigid.Forces, rigid.Force{Body: int32(l.body), Force: force, Remaining: 1})
		}
	}
	return nil
}

// checkLinks refuses a batch that names a body which is not there.
func (w *World) checkLinks(b *entity.Batch) error {
	if b.Given(linkID) == nil {
		return nil
	}
	known := map[uint64]bool{0: true}
	for i := range w.rigid.Bodies {
		known[w.rigid.Bodies[i].ID] = true
	}
	for _, cell := range entity.Int.Each(b.Given(linkID)) {
		if id := binary.LittleEndian.Uint64(cell); !known[id] {
			return fmt.Errorf("BodyLink.id is %d; it must be that of a body, or 0", int64(id))
		}
	}
	return nil
}
