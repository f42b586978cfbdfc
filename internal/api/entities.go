package api

import (
	"cmp"
	"io"
	"slices"
	"strconv"
	"strings"

	"worldsim/internal/format/input"
	"worldsim/internal/history"
	"worldsim/internal/host"
	"worldsim/internal/sim/entity"
	"worldsim/internal/store"
	"worldsim/internal/world"
)

type lawsReply struct {
	Laws []world.LawReport `json:"laws" doc:"By priority"`
}

func getLaws(c *call) (reply lawsReply, err error) {
	err = c.read(func(_ *host.Live, w *world.World) { reply.Laws = w.Laws() })
	return reply, err
}

type archetypeCount struct {
	Components []string `json:"components"`
	N          int      `json:"n"`
}

type componentsReply struct {
	Tick       uint64             `json:"tick"`
	Components []entity.Component `json:"components"`
	Archetypes []archetypeCount   `json:"archetypes" doc:"The sets of components that entities have now"`
	Recorded   [][]string         `json:"recorded" doc:"The sets that history has rows of"`
	Lineage    []store.Ancestor   `json:"lineage" doc:"The worlds that first had the ticks before this one was forked, oldest first; only with history"`
}

func getComponents(c *call) (reply componentsReply, err error) {
	reply = componentsReply{0, []entity.Component{}, []archetypeCount{}, [][]string{}, []store.Ancestor{}}
	live, err := c.world()
	if err != nil {
		return reply, err
	}
	err = live.WithView(c.context(), func(w *world.World) error {
		for _, component := range w.Components() {
			reply.Components = append(reply.Components, *component)
		}
		for _, t := range w.EntityTables(world.Selection{}, false) {
			reply.Archetypes = append(reply.Archetypes, archetypeCount{t.Components, t.N})
		}
		return nil
	}, func(v *store.View) error {
		reply.Tick, reply.Lineage = v.Now, append(reply.Lineage, v.Lineage...)
		for _, stream := range v.Streams() {
			if components, isOfEntities := world.ComponentsOf(stream); isOfEntities {
				reply.Recorded = append(reply.Recorded, components)
			}
		}
		return nil
	})
	return reply, err
}

var selectionParameters = []parameter{
	{"components", "string", "Of entities: only those that have these, and only their fields. Names, with commas"},
	{"ids", "string", "Of entities: only these, with commas"},
	{"exact", "boolean", "Of entities: only those that have no other components"},
}

func (c *call) queryList(name string) []string {
	return strings.FieldsFunc(c.query[name], func(r rune) bool { return r == ',' || r == ' ' })
}

func (c *call) queryIDs() (ids []uint64, err error) {
	for _, text := range c.queryList("ids") {
		id, err := strconv.ParseUint(text, 10, 64)
		if ids = append(ids, id); err != nil {
			return nil, c.Failf("?ids", "has %q; it must be whole numbers, with commas", input.Shorten(text))
		}
	}
	if _, given := c.query["ids"]; given && ids == nil {
		return nil, c.Failf("?ids", "is empty; it must be whole numbers, with commas")
	}
	return ids, nil
}

func (c *call) queryFormat(fallback string, others ...string) (history.Format, error) {
	name := cmp.Or(c.query["format"], fallback)
	format, isKnown := history.FindFormat(name)
	if !isKnown && !slices.Contains(others, name) {
		return format, c.Failf("?format", "is %q; it must be %s", input.Shorten(name), strings.Join(append(others, "parquet, arrow or csv"), ", "))
	}
	format.Name = name
	return format, nil
}

var entitiesParameters = append([]parameter{{"format", "string", "json (the default), or one table as parquet, arrow or csv"}}, selectionParameters...)

type entityColumns struct {
	archetypeCount
	Columns input.Object[any] `json:"columns" doc:"A list of values for entity_id, and for each component__field"`
}

type entitiesReply struct {
	Tick   uint64          `json:"tick"`
	Tables []entityColumns `json:"tables" doc:"One for each set of components"`
}

const maxJSONValues = 1 << 22

// getEntities answers with an entitiesReply, or a download. It works on a copy, which costs nothing for entities.
func getEntities(c *call) (any, error) {
	format, formatErr := c.queryFormat("json", "json")
	ids, idsErr := c.queryIDs()
	isExact := c.queryFlag("exact")
	var w *world.World
	err := c.read(func(_ *host.Live, found *world.World) { w = found.EntitiesAlone() })
	if err = cmp.Or(err, formatErr, idsErr, c.enforceStrict()); err != nil {
		return nil, err
	}
	picked, err := w.Select(c.queryList("components"), ids)
	if err != nil {
		return nil, err
	}
	picked.Exact = isExact
	tables := w.EntityTables(picked, false)
	if format.Name == "json" {
		return listEntities(w.Now(), tables, picked.Fields())
	}
	return download{format.Media, "entities." + format.Name, func(out io.Writer) error {
		writer := format.NewWriter(out, picked.Fields())
		for _, t := range tables {
			if err := writer.Write(t.Rows); err != nil {
				return err
			}
		}
		return writer.Close()
	}}, nil
}

func listEntities(tick uint64, tables []world.EntityTable, shown []world.Field) (entitiesReply, error) {
	reply, values := entitiesReply{tick, []entityColumns{}}, 0
	for _, t := range tables {
		table := entityColumns{archetypeCount: archetypeCount{t.Components, t.N}}
		for i, field := range t.Fields {
			if !slices.ContainsFunc(shown, func(f world.Field) bool { return f.Name == field.Name }) {
				continue
			}
			if values += len(t.Columns[i]) / entity.Word; values > maxJSONValues {
				return reply, input.Errorf(world.LimitExceeded, "the reply would have over %d values, which is the limit; pick fewer, or use format=arrow", maxJSONValues)
			}
			table.Columns = append(table.Columns, input.Member[any]{Key: field.Name, Value: entity.Type(field.Kind).List(t.Columns[i])})
		}
		reply.Tables = append(reply.Tables, table)
	}
	return reply, nil
}
