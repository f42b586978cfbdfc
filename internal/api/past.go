package api

import (
	"cmp"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"worldsim/internal/format/input"
	"worldsim/internal/history"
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
	naming
	atTick
}

func fork(c *call, request *forkRequest) (Created, error) {
	live, err := c.world()
	if err != nil {
		return Created{}, err
	}
	summary, warnings, err := live.Fork(c.context(), request.Name, request.AtTick)
	c.Warnings.Add(warnings...)
	return createdReply(summary, err)
}

const maxLogPage = 10_000

var logParameters = []parameter{
	{"after", "integer", "Only entries with a higher number; the last reply's next"},
	{"limit", "integer", "From 1 to 10000; 100 if absent"},
	{"actor", "string", "Only this actor's"},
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
	err = live.WithView(c.context(), nil, func(v *store.View) (err error) {
		reply.Forgotten, err = v.Log(after, func(e store.Entry) bool {
			if byActor && e.Actor != actor {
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

var historyParameters = []parameter{
	{"from", "integer", "The first tick; 0 if absent"},
	{"to", "integer", "The last tick, which is included; the present if absent"},
	{"format", "string", "parquet (the default), arrow or csv"},
}

func getHistory(c *call) (download, error) {
	table, from, to := c.request.PathValue("table"), uint64(0), uint64(math.MaxUint64)
	format, isKnown := history.FindFormat(cmp.Or(c.query["format"], "parquet"))
	live, err := c.world()
	switch err = cmp.Or(err, c.queryCounts([]string{"from", "to"}, &from, &to)); {
	case err != nil:
		return download{}, err
	case world.HistoryFields(table) == nil:
		return download{}, input.Errorf("not_found", "there is no table %q; there are %s", input.Shorten(table), strings.Join(world.HistoryTables(), ", "))
	case !isKnown:
		return download{}, c.Failf("?format", "is %q; it must be parquet, arrow or csv", input.Shorten(c.query["format"]))
	case from > to:
		return download{}, c.Failf("?from", "is %d; it must be at most to, %d", from, to)
	}
	return download{format.Media, table + "." + format.Name, func(out io.Writer) error {
		return live.WriteHistory(c.context(), format, out, table, from, to)
	}}, nil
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
	return packFrame(frame, nil)
}
