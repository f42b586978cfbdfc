package world

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"worldsim/internal/format/input"
	"worldsim/internal/num"
	"worldsim/internal/sim/entity"
)

func column(t failer, w *World, name string) []float64 {
	t.Helper()
	values, err := w.Column(Entities, name)
	check(t, err)
	return values
}

const threeComponents = `{"type": "define_component", "name": "A", "fields": {"v": "int"}}, {"type": "define_component", "name": "B", "fields": {"v": "str"}},
	{"type": "define_component", "name": "C", "fields": {"v": "list[float]"}}`

// modelled is an entity as a plain map would hold it: each component's one field as JSON.
type modelled struct {
	values map[string]string
	count  int // of A
	isIdle bool
}

func contentsOfWorld(t failer, w *World) map[uint64]string {
	found := map[uint64]string{}
	for _, table := range w.EntityTables(Selection{}, false) {
		for row, id := range entity.Int.List(table.Columns[0]) {
			values := map[string]string{}
			for i, name := range table.Components {
				values[name] = encode(t, entity.Type(table.Fields[i+1].Kind).List(table.Columns[i+1])[row])
			}
			found[uint64(id.(int64))] = fmt.Sprint(values)
		}
	}
	return found
}

func throughCheckpoint(t failer, w *World) *World {
	sections := map[string][][]byte{}
	for _, section := range w.Checkpoint() {
		data, err := section.Encode()
		check(t, err)
		sections[section.Name] = append(sections[section.Name], data)
	}
	opened, err := OpenCheckpoint(sections, fastPool)
	check(t, err)
	return opened
}

// model is what the entities should be, and the events that make them so.
type model struct {
	*rapid.T
	entities map[uint64]*modelled
}

func (m model) drawNames() []string {
	return rapid.SliceOfNDistinct(rapid.SampledFrom([]string{"A", "B", "C"}), 0, 3, rapid.ID).Draw(m.T, "components")
}

// drawValues returns the components of an event, and gives the values to each entity that is to take them.
func (m model) drawValues(names []string, ids []uint64, takes func(id uint64) bool) string {
	var parts []string
	for _, name := range names {
		var each []string
		for _, id := range ids {
			n := rapid.IntRange(0, 3).Draw(m.T, "n")
			each = append(each, map[string]string{"A": fmt.Sprint(n), "B": fmt.Sprintf("%q", strings.Repeat("é", n)), "C": encode(m, make([]float64, n))}[name])
			if e := m.entities[id]; takes(id) {
				if e.values[name] = each[len(each)-1]; name == "A" {
					e.count = n
				}
			}
		}
		parts = append(parts, fmt.Sprintf(`%q: {"v": {"each": [%s]}}`, name, strings.Join(each, ",")))
	}
	return "{" + strings.Join(parts, ",") + "}"
}

func (m model) drawEvent(next *uint64) string {
	names, all := m.drawNames(), slices.Sorted(maps.Keys(m.entities))
	kind := rapid.SampledFrom([]string{"spawn_entities", "update_entities", "add_components", "remove_components", "despawn_entities"}).Draw(m.T, "kind")
	if len(all) == 0 || kind == "spawn_entities" {
		var ids []uint64
		for range rapid.IntRange(1, 4).Draw(m.T, "count") {
			*next++
			ids, m.entities[*next] = append(ids, *next), &modelled{values: map[string]string{}, isIdle: true}
		}
		return fmt.Sprintf(`{"type": "spawn_entities", "count": %d, "components": %s}`, len(ids), m.drawValues(names, ids, func(uint64) bool { return true }))
	}
	ids, changes := rapid.SliceOfNDistinct(rapid.SampledFrom(all), 1, min(len(all), 5), rapid.ID).Draw(m.T, "ids"), map[uint64]bool{}
	more := ""
	for _, id := range ids {
		e := m.entities[id]
		lacks := func(name string) bool { return e.values[name] == "" }
		switch before := len(e.values); kind {
		case "update_entities":
			names, changes[id] = slices.DeleteFunc(names, lacks), true
		case "add_components":
			changes[id] = slices.ContainsFunc(names, lacks)
			e.isIdle = e.isIdle || changes[id]
		case "remove_components":
			maps.DeleteFunc(e.values, func(name, _ string) bool { return slices.Contains(names, name) })
			e.isIdle, more = e.isIdle || len(e.values) < before, `, "components": `+encode(m, append([]string{}, names...))
		default:
			delete(m.entities, id)
		}
	}
	if len(changes) > 0 {
		more = `, "components": ` + m.drawValues(names, ids, func(id uint64) bool { return changes[id] })
	}
	return fmt.Sprintf(`{"type": %q, "ids": %s%s}`, kind, encode(m, ids), more)
}

func (m model) tick() {
	for _, e := range m.entities {
		if e.values["A"] != "" && !e.isIdle {
			e.count++
			e.values["A"] = fmt.Sprint(e.count)
		}
		e.isIdle = false
	}
}

func TestEntitiesAgreeWithAPlainModelAndLeaveTheirForksAlone(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := worldOf(t, `{}`, "%s, %s", threeComponents, lawOf("update", `["A"]`, `"set": {"a.v": "a.v + 1"}`))
		m, next, forks := model{t, map[uint64]*modelled{}}, uint64(0), map[*World]map[uint64]string{}
		for range 30 {
			switch before := w.Hash(); rapid.IntRange(0, 7).Draw(t, "action") {
			case 0:
				m.tick()
				w.ticks(t, 1)
			case 1:
				forks[w.Clone()] = contentsOfWorld(t, w)
			case 2:
				if w = throughCheckpoint(t, throughJSON(t, w)); w.Hash() != before {
					t.Fatal("storing it changed its hash")
				}
			default:
				_, _, err := w.Apply(eventsOf(t, "%s", m.drawEvent(&next)))
				check(t, err)
			}
			want := map[uint64]string{}
			for id, e := range m.entities {
				want[id] = fmt.Sprint(e.values)
			}
			if got := contentsOfWorld(t, w); !maps.Equal(got, want) {
				t.Fatalf("got %v\nwant %v", got, want)
			}
		}
		for fork, had := range forks {
			if !maps.Equal(contentsOfWorld(t, fork), had) {
				t.Fatal("a fork changed with its parent")
			}
		}
	})
}

func TestBadEntityEventChangesNothing(t *testing.T) {
	start := worldOf(t, `{}`, `%s, {"type": "spawn_entities", "count": 2, "components": {"A": {}}}, {"type": "reserve_entities"}`, threeComponents)
	for text, want := range map[string]string{
		`"despawn_entities", "ids": [1, 9]`:                                                   "no entity has the id 9",
		`"despawn_entities", "ids": [1, 1]`:                                                   "comes twice",
		`"update_entities", "ids": 1, "components": {"A": {"v": 1}, "B": {"v": ""}}`:          "entity 1 has no B",
		`"update_entities", "ids": [1, 2], "components": {"A": {"v": {"each": [1]}}}`:         "components.A.v has 1 values; it must have 2",
		`"update_entities", "ids": 1, "components": {"A": {"v": 1.5}}`:                        "a whole number",
		`"update_entities", "ids": 1, "components": {"A": {"w": 1}}`:                          `no field "w"`,
		`"add_components", "ids": 1, "components": {"B": {"v": {"packed": "AQAAAP8="}}}`:      "not UTF-8",
		`"add_components", "ids": 1, "components": {"C": {"v": {"packed": "AwAAAAAAAA=="}}}`:  "cut short",
		`"add_components", "ids": 1, "components": {"BodyLink": {"id": 7}}`:                   "must be that of a body",
		`"remove_components", "ids": 1, "components": ["D"]`:                                  `no component "D"`,
		`"spawn_entities", "id": 2`:                                                           "not reserved",
		`"spawn_entities", "id": 3, "count": 2`:                                               "not reserved",
		`"define_component", "name": "a", "fields": {"v": "int"}`:                             "already defined as A(v: int)",
		`"define_component", "name": "D", "fields": {"v": "list[list[int]]"}`:                 "it must be float, int",
		`"define_component", "name": "D__e"`:                                                  "single underscores",
		`"define_component", "name": "D", "fields": {"v": {"type": "bool", "default": "no"}}`: "true or false",
	} {
		w := start.Clone()
		events, err := ParseEvents(`[{"type": ` + text + `}]`)
		if err == nil {
			_, _, err = w.Apply(events)
		}
		if contains(t, err, want); w.Hash() != start.Hash() {
			t.Errorf("%s changed the world", text)
		}
	}
	_, _, err := start.Apply(eventsOf(t, `{"type": "spawn_entities", "count": 4194304}`))
	contains(t, err, "the limit is 4194304")
}

func TestEntityIDsHaveTheirOwnCounterAndWaitInTheQueue(t *testing.T) {
	w := worldOf(t, `{}`, "%s, %s", ball(num.V(0, 1, 0), ""), threeComponents)
	ids := w.send(t, `{"type": "spawn_entities", "tick": 2, "components": {"A": {"v": 1}}}, {"type": "reserve_entities", "count": 3}, {"type": "spawn_entities", "components": {"A": {"v": 5}}},
		{"type": "spawn_entities", "id": 3, "components": {"A": {"v": 3}}}, %s`, ball(num.V(1, 1, 0), ""))
	w = throughCheckpoint(t, throughJSON(t, w))
	w.ticks(t, 3)
	if got := column(t, w, "entity_id"); !slices.Equal(ids, []uint64{1, 2, 5, 0, 2}) || !slices.Equal(got, []float64{1, 3, 5}) || !slices.Equal(column(t, w, "a__v"), got) {
		t.Errorf("it created %v, and has %v", ids, got)
	}
}

func TestLawReadsOtherEntitiesAsTheyWereBeforeIt(t *testing.T) {
	const n = 100_000 // so that threads share it
	w := worldOf(t, `{}`, `%s, {"type": "spawn_entities", "count": %d, "components": {"A": {}}}, {"type": "add_components", "ids": [1, 7], "components": {"B": {}}}`, threeComponents, n)
	w.ticks(t, 1)
	w.send(t, `{"type": "add_law", "kind": "update", "on": ["A"], "set": {"a.v": "id"}}, %s`, lawOf("update", `["A"]`, `"set": {"a.v": "alive(id - 1) ? entity(id - 1).a.v : -1"}`))
	w.ticks(t, 1)
	values := column(t, w, "a__v")
	for row, id := range column(t, w, "entity_id") {
		if want := map[bool]float64{true: -1, false: id - 1}[id == 1]; values[row] != want {
			t.Fatalf("entity %g has %g", id, values[row])
		}
	}
}

func TestEventLawSpawnsAndDespawnsEntities(t *testing.T) {
	w := worldOf(t, `{}`, `%s, {"type": "spawn_entities", "components": {"A": {}}}, {"type": "add_law", "kind": "update", "on": ["A"], "set": {"a.v": "a.v + 1"}}, %s`, threeComponents,
		lawOf("event", `["A"]`, `"where": "a.v >= 2", "events": [{"type": "spawn_entities", "count": 2, "components": {"A": {}}}, {"type": "despawn_entities", "ids": "$id"}]`))
	if w.ticks(t, 1+2*10); w.entities.Len() != 1<<10 || len(w.EventErrors()) > 0 {
		t.Errorf("ten divisions gave %d cells, and the errors %q", w.entities.Len(), w.EventErrors())
	}
}

func TestBoundEntitySteersItsBodyAndOutlivesIt(t *testing.T) {
	w := worldOf(t, `{}`, `%s, {"type": "spawn_entities", "body": {"name": "drone"}}, %s`, ball(num.V(0, 1, 0), `, "mass": 2, "name": "drone"`),
		lawOf("update", `["BodyLink"]`, `"set": {"bodylink.fy": "2*(-gravity.y + 25*(3 - bodylink.py) - 10*bodylink.vy)", "bodylink.px": 1}`))
	w.ticks(t, 240)
	near(t, "the body", w.rigid.Bodies[0].Pos.Sub(num.V(1, 3, 0)).Len(), 0, 1e-4)
	near(t, "its link", column(t, w, "bodylink__py")[0], w.rigid.Bodies[0].Pos.Y, 0)
	w.send(t, `{"type": "remove", "target": {"name": "drone"}}`)
	w.ticks(t, 2)
	near(t, "its id", column(t, w, "bodylink__id")[0], 0, 0)
}

func TestSnapshotWithWrongEntitiesIsRefused(t *testing.T) {
	text := encode(t, worldOf(t, `{}`, `%s, {"type": "spawn_entities", "components": {"A": {}}}, {"type": "reserve_entities"}, %s`, threeComponents, lawOf("update", `["A"]`, `"set": {"a.v": 1}`)).Document())
	for _, c := range [][3]string{
		{`"entity_id":"AQAAAAAAAAA="`, `"entity_id":"AAAAAAAAAAA="`, "ids must rise"}, {`"entity_id":"AQAAAAAAAAA="`, `"entity_id":"AgAAAAAAAAA="`, "must be unused"},
		{`"a__v":"AAAAAAAAAAA="`, `"a__v":"AAAA"`, "a__v is cut short"}, {`"a__v":`, `"a__w":`, `no column "a__w"`},
		{`"law":{`, `"law":{"compiled":"mine","set":{},`, `compiled law "mine"`}, {`["A"],"n":1`, `["A"],"n":2`, "it must have 2"},
	} {
		_, err := New(DefaultConfig(), nil).Load(&input.Reader{}, parse(t, strings.Replace(text, c[0], c[1], 1)))
		contains(t, err, c[2])
	}
}

func TestLogForgetsBulkyCommands(t *testing.T) {
	w := worldOf(t, `{}`, `%s, {"type": "spawn_entities", "components": {"B": {}}}`, threeComponents)
	events := eventsOf(t, `{"type": "update_entities", "ids": 1, "components": {"B": {"v": %q}}}`, strings.Repeat("x", 1<<18))
	for range 100 {
		_, _, err := w.Apply(events)
		check(t, err)
	}
	if log, forgotten := w.Log(); len(log) > 16 || len(log)+int(forgotten) != 104 {
		t.Errorf("it keeps %d commands, after %d", len(log), forgotten)
	}
}

func TestConstraintOnABoundEntityStopsItsBodyAndOthersKeepTheirAxes(t *testing.T) {
	bound := `{"type": "spawn_entities", "body": {"name": "b"}, "components": {%q: {}}}`
	w := worldOf(t, `{"container": false}`, `%s, %s, `+bound+`, `+bound+`, %s, %s`, threeComponents, ball(num.V(0, 1, 0), `, "name": "b"`), "A", "B",
		lawOf("constraint", `["A", "BodyLink"]`, `"set": {"bodylink.py": "max(bodylink.py, 0.5)"}`),
		`{"type": "add_law", "kind": "constraint", "on": ["B", "BodyLink"], "set": {"bodylink.px": "time"}}`)
	w.ticks(t, 120)
	if b := w.Bodies()[0]; b.Pos.Y != 0.5 || b.Vel.Y < -0.2 || b.Pos.X < 1 {
		t.Errorf("it is at %v, moving %v", b.Pos, b.Vel)
	}
	w.send(t, `{"type": "set_body", "target": {"name": "b"}, "pos": [0, 7, 0]}`)
	if check(t, w.Flush()); !slices.Equal(column(t, w, "bodylink__py"), []float64{7, 7}) {
		t.Errorf("after a command, the entities have %v", column(t, w, "bodylink__py"))
	}
}

func TestLawDoesNotRoundALargeInt(t *testing.T) {
	w := worldOf(t, space, `%s, {"type": "spawn_entities", "components": {"A": {"v": 9007199254740993}}}, %s`, threeComponents,
		lawOf("update", `["A"]`, `"set": {"a.v": "a.v % 2"}`))
	contains(t, w.Tick(), `"rule"`, "a__v", "entity 1", "2^53")
}
