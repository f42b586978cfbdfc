package api

import (
	"cmp"
	"encoding/json"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"worldsim/internal/format/input"
	"worldsim/internal/host"
	"worldsim/internal/store"
	"worldsim/internal/world"
)

var atTickParameter = parameter{"at_tick", "integer", "Show the world as it was when this tick had just been reached"}

// inThePast lets a route that uses call.read look at any tick.
func (r route) inThePast() route {
	r.query = append(slices.Clone(r.query), atTickParameter)
	return r
}

// queryCount returns nil for a parameter that is not given.
func (c *call) queryCount(name string) (*uint64, error) {
	text, given := c.query[name]
	if !given {
		return nil, nil
	}
	count, err := strconv.ParseUint(text, 10, 64)
	if err != nil {
		return nil, c.Failf("?"+name, "is %q; it must be a whole number, 0 or more", input.Shorten(text))
	}
	return &count, nil
}

// queryCounts reads the parameters that are given over their defaults.
func (c *call) queryCounts(names []string, into ...*uint64) error {
	for i, name := range names {
		count, err := c.queryCount(name)
		if err != nil {
			return err
		}
		if count != nil {
			*into[i] = *count
		}
	}
	return nil
}

type atTick struct {
	AtTick *uint64 `json:"at_tick" code:"bad_tick" doc:"The state as it was when this tick had just been reached, before later commands"`
}

type forkRequest struct {
	host.Naming
	atTick
}

func fork(c *call, request *forkRequest) (Created, error) {
	live, err := c.world()
	if err != nil {
		return Created{}, err
	}
	summary, warnings, err := live.Fork(c.context(), request.Naming, request.AtTick)
	c.Warnings.Add(warnings...)
	return createdReply(summary, err)
}

const maxLogPage = 10_000

var logParameters = []parameter{
	{"after", "integer", "Only entries with a higher number; the last reply's next"},
	{"limit", "integer", "From 1 to 10000; 100 if absent"},
	{"actor", "string", "Only this actor's"},
	{"noted", "boolean", "Only those whose request had a Worldsim-Note"},
}

type logReply struct {
	Entries   []store.Entry `json:"entries"`
	Next      *uint64       `json:"next" doc:"The after of the next page; null on the last"`
	Forgotten uint64        `json:"forgotten" doc:"Entries up to this number are no longer kept"`
}

func getLog(c *call) (reply logReply, err error) {
	const mostEvents = 4 * world.MaxEvents
	after, limit, events := uint64(0), 100, 0
	live, err := c.world()
	if err = cmp.Or(err, c.queryCounts([]string{"after"}, &after), queryWithin(c, "limit", &limit, 1, maxLogPage)); err != nil {
		return reply, err
	}
	actor, byActor := c.query["actor"]
	reply.Entries = []store.Entry{}
	onlyNoted := c.queryFlag("noted")
	err = live.WithView(c.context(), nil, func(v *store.View) (err error) {
		reply.Forgotten, err = v.Log(after, func(e store.Entry) bool {
			if byActor && e.Actor != actor || onlyNoted && e.Payload["note"] == nil {
				return true
			}
			if len(reply.Entries) == limit || events > mostEvents {
				reply.Next = new(reply.Entries[len(reply.Entries)-1].Number)
				return false
			}
			listed, _ := e.Payload["events"].(world.Events)
			reply.Entries, events = append(reply.Entries, e), events+len(listed)
			return true
		})
		return err
	})
	return reply, err
}

var historyParameters = append([]parameter{
	{"from", "integer", "The first tick; 0 if absent"},
	{"to", "integer", "The last tick, which is included; the present if absent"},
	{"format", "string", "parquet (the default), arrow or csv"},
}, selectionParameters...)

func getHistory(c *call) (download, error) {
	q := host.Query{Table: c.request.PathValue("table"), To: math.MaxUint64, Components: c.queryList("components"), Exact: c.queryFlag("exact")}
	format, formatErr := c.queryFormat("parquet")
	ids, idsErr := c.queryIDs()
	live, err := c.world()
	switch err = cmp.Or(err, c.queryCounts([]string{"from", "to"}, &q.From, &q.To)); {
	case err != nil:
		return download{}, err
	case !slices.Contains(world.HistoryTables(), q.Table):
		return download{}, input.Errorf("not_found", "there is no table %q; there are %s", input.Shorten(q.Table), strings.Join(world.HistoryTables(), ", "))
	case q.Table != world.Entities && len(q.Components)+len(ids) > 0:
		return download{}, c.Failf("?components", "or ?ids is given for %s; only the table entities takes them", q.Table)
	case q.From > q.To:
		return download{}, c.Failf("?from", "is %d; it must be at most to, %d", q.From, q.To)
	}
	q.IDs = ids
	return download{format.Media, q.Table + "." + format.Name, func(out io.Writer) error {
		return live.WriteHistory(c.context(), format, out, q)
	}}, cmp.Or(formatErr, idsErr, c.enforceStrict())
}

func getFrame(c *call) (raw, error) {
	options, err := readSheetOptions(c)
	var frame *host.SheetFrame
	if err == nil {
		err = c.read(func(live *host.Live, w *world.World) { frame = live.SheetOf(w, options) })
	}
	if err != nil {
		return nil, err
	}
	header, err := json.Marshal(frame)
	return packFrame(header, frame.Data), err
}
