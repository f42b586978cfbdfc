package api

import (
	"worldsim/internal/cluster"
	"worldsim/internal/format/input"
	"worldsim/internal/host"
	"worldsim/internal/store"
	"worldsim/internal/world"
)

// localNode is the name of a server on its own.
const localNode = "local"

func getCluster(c *call) (cluster.Overview, error) {
	if c.cluster != nil {
		return c.cluster.Overview(c.context())
	}
	return cluster.Overview{Node: localNode, Store: []store.Replica{}, Nodes: []cluster.Status{{
		Name: localNode, State: cluster.Up, Version: Version, Numerics: world.Numerics, Threads: c.host.Pool.Threads(),
		Worlds: c.host.Count(), Envs: len(c.host.Envs()), Busy: c.host.Load(), MemoryMB: host.HeapMB(),
	}}}, nil
}

type migrateRequest struct {
	Node string `json:"node" required:"true" range:"[1, 64]" doc:"Its name in /v1/cluster. The present owner is a success"`
}

func migrate(c *call, request *migrateRequest) (host.Summary, error) {
	live, err := c.world()
	if err != nil {
		return host.Summary{}, err
	}
	summary, err := live.Summary(c.context())
	switch {
	case err != nil:
	case c.cluster != nil:
		summary.Node, err = request.Node, c.cluster.Migrate(c.context(), live.ID, request.Node)
	case request.Node != localNode:
		err = input.Errorf(cluster.NoSuchNode, "node is %q; this server is on its own, so it must be %s", input.Shorten(request.Node), localNode)
	}
	return summary, err
}
