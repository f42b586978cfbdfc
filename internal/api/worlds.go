package api

import (
	"worldsim/internal/host"
	"worldsim/internal/wdl"
	"worldsim/internal/world"
)

type createRequest struct {
	host.Naming
	Config    *world.Config `json:"config"`
	AutoStart *bool         `json:"auto_start" lenient:"true" doc:"Overrides the config's"`
}

// Created is the reply of every route that makes one world.
type Created struct {
	ID    string       `json:"id"`
	World host.Summary `json:"world"`
}

func createdReply(summary host.Summary, err error) (Created, error) {
	return Created{summary.ID, summary}, err
}

func configOrDefault(given *world.Config) world.Config {
	if given == nil {
		return world.DefaultConfig()
	}
	return *given
}

func createWorld(c *call, request *createRequest) (Created, error) {
	config := configOrDefault(request.Config)
	if request.AutoStart != nil {
		config.AutoStart = *request.AutoStart
	}
	return c.create(&config, request.Naming, func() (*world.World, error) { return world.Create(config, c.host.Pool) })
}

func (c *call) create(config *world.Config, as host.Naming, build func() (*world.World, error)) (Created, error) {
	if bytes := config.GridBytes(); bytes > 0 {
		if err := c.host.CheckRoomFor(uint64(bytes)); err != nil {
			return Created{}, err
		}
	}
	w, err := build()
	if err != nil {
		return Created{}, err
	}
	return createdReply(c.host.Add(c.context(), w, as, ""))
}

type wdlRequest struct {
	WDL string `json:"wdl" required:"true" doc:"The scene as text"`
}

func parseWDL(c *call, request *wdlRequest) (wdl.Scene, error) {
	scene, err := wdl.Parse(&c.Reader, []byte(request.WDL))
	if err != nil {
		return wdl.Scene{}, err
	}
	return *scene, c.enforceStrict()
}

type fromWDLRequest struct {
	wdlRequest
	AutoStart *bool `json:"auto_start" doc:"Overrides the scene's"`
}

func createFromWDL(c *call, request *fromWDLRequest) (Created, error) {
	scene, err := parseWDL(c, &request.wdlRequest)
	if err != nil {
		return Created{}, err
	}
	if request.AutoStart != nil {
		scene.Config.AutoStart = *request.AutoStart
	}
	return c.create(&scene.Config, host.Naming{Name: scene.Name}, func() (*world.World, error) { return scene.Build(c.host.Pool) })
}

type listReply struct {
	Worlds listOf[host.Summary] `json:"worlds"`
}

func listWorlds(c *call) (reply listReply, err error) {
	if c.cluster != nil {
		reply.Worlds, err = c.listCluster()
		return reply, err
	}
	summaries, err := host.Summaries(c.context(), c.visibleWorlds())
	reply.Worlds = make(listOf[host.Summary], len(summaries))
	for i := range summaries {
		reply.Worlds[i] = &summaries[i]
	}
	return reply, err
}

func getWorld(c *call) (summary host.Summary, err error) {
	err = c.read(func(live *host.Live, w *world.World) { summary = live.Summarise(w) })
	return summary, err
}

type deletedReply struct {
	Deleted string `json:"deleted"`
}

func deleteWorld(c *call) (deletedReply, error) {
	live, err := c.world()
	if err != nil {
		return deletedReply{}, err
	}
	return deletedReply{live.ID}, live.Delete(c.context())
}
