//go:build !js

package api

import (
	"cmp"
	"crypto/rand"
	"net/http"
	"sync"

	"worldsim/internal/access"
	"worldsim/internal/format/input"
	"worldsim/internal/polytrack"
	"worldsim/internal/world"
)

const maxRaces = 64 // each takes 25 to 50 MB

// racing is the part of a Server that runs PolyTrack.
type racing struct {
	// PolyTrack, if it is set before the first request, runs races.
	PolyTrack *polytrack.Engine
	races     races
}

func raceRoutes() []route {
	const post, ok, operator = http.MethodPost, http.StatusOK, access.Operator
	return []route{
		posted(post, "/v1/polytrack/races", http.StatusCreated, "Put a car of the game PolyTrack at the start of a track", createRace).doing("create", operator),
		plain(http.MethodGet, racePath, ok, "The car's state, and its inputs as a recording", getRace),
		plain(http.MethodDelete, racePath, ok, "Delete a race", deleteRace).doing("delete", operator),
		posted(post, racePath+"/step", ok, "Hold some keys for some frames, or until the finish", stepRace).doing("step", operator),
		plain(post, racePath+"/reset", ok, "Go back to the start", resetRace).doing("reset", operator),
	}
}

// races are held only in memory.
type races struct {
	sync.Mutex
	byID map[string]*race
}

type race struct {
	sync.Mutex
	*polytrack.Race // nil once it is deleted
	owner           string
}

type raceRequest struct {
	Track string `json:"track" required:"true" doc:"The game's export string"`
}

type raceReply struct {
	ID        string          `json:"id"`
	State     polytrack.State `json:"state"`
	Recording string          `json:"recording,omitempty" doc:"A step gives it only at the finish"`
}

func createRace(c *call, request *raceRequest) (raceReply, error) {
	if c.PolyTrack == nil {
		return raceReply{}, input.Errorf("polytrack_off", "the server was started without --polytrack-wasm and --polytrack-assets")
	}
	var course *polytrack.Course
	track, err := polytrack.ParseTrack(request.Track)
	if err == nil {
		course, err = track.Prepare()
	}
	if err := cmp.Or(input.DefaultCode("bad_track", err), c.host.CheckMemory()); err != nil {
		return raceReply{}, err
	}
	started, err := polytrack.NewRace(c.PolyTrack, course)
	if err != nil {
		return raceReply{}, input.DefaultCode("bad_track", err)
	}
	c.races.Lock()
	defer c.races.Unlock()
	if len(c.races.byID) == maxRaces {
		return raceReply{}, cmp.Or(started.Close(), input.Errorf(world.LimitExceeded, "there are %d races, which is the limit; delete one", maxRaces))
	}
	if c.races.byID == nil {
		c.races.byID = map[string]*race{}
	}
	id := rand.Text()
	if c.cluster != nil {
		id = c.cluster.Name() + raceSeparator + id
	}
	c.races.byID[id] = &race{Race: started, owner: c.caller.Actor}
	return raceReply{ID: id, State: started.State}, nil
}

// useRace holds the race of the path while it is used.
func (c *call) useRace(use func(r *race, reply *raceReply) error) (raceReply, error) {
	reply := raceReply{ID: c.request.PathValue("id")}
	c.races.Lock()
	r := c.races.byID[reply.ID]
	c.races.Unlock()
	if r != nil {
		r.Lock()
		defer r.Unlock()
	}
	if r == nil || r.Race == nil || !c.grant.Controls(r.owner) {
		return reply, input.Errorf("not_found", "there is no race %q", input.Shorten(reply.ID))
	}
	err := use(r, &reply)
	if r.Race != nil {
		reply.State = r.State
	}
	return reply, err
}

func getRace(c *call) (raceReply, error) {
	return c.useRace(func(r *race, reply *raceReply) error { reply.Recording = r.Inputs.String(); return nil })
}

func resetRace(c *call) (raceReply, error) {
	return c.useRace(func(r *race, _ *raceReply) error { return r.Restart() })
}

type raceStep struct {
	Inputs int `json:"inputs" range:"[0, 31]" doc:"The sum of 1 up, 2 right, 4 down, 8 left and 16 reset"`
	Frames int `json:"frames" default:"1" range:"[1, 60000]" doc:"Milliseconds"`
}

func stepRace(c *call, step *raceStep) (raceReply, error) {
	return c.useRace(func(r *race, reply *raceReply) error {
		if left := polytrack.MaxFrames - r.State.Frame; step.Frames > left {
			return c.Failf("frames", "is %d; the game stops after %d more", step.Frames, left)
		}
		err := c.charge(step.Frames)
		if err == nil {
			err = r.Hold(c.context(), polytrack.Inputs(step.Inputs), step.Frames)
		}
		if r.State.Finished {
			reply.Recording = r.Inputs.String()
		}
		return err
	})
}

func deleteRace(c *call) (deletedReply, error) {
	reply, err := c.useRace(func(r *race, reply *raceReply) error {
		c.races.Lock()
		delete(c.races.byID, reply.ID)
		c.races.Unlock()
		defer func() { r.Race = nil }()
		return r.Close()
	})
	return deletedReply{reply.ID}, err
}
