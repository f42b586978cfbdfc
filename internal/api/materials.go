package api

import (
	"context"
	"slices"
	"strings"

	"worldsim/internal/access"
	"worldsim/internal/cluster"
	"worldsim/internal/host"
	"worldsim/internal/world"
)

// materialAsk is about one world, or with no id any that the grant sees.
type materialAsk struct {
	Name, ID string
	Grant    access.Grant
}

// hasMaterial asks the world of the path, or for a batch any world. If that fails, the request will too.
func (c *call) hasMaterial(name string) (has bool) {
	ask := &materialAsk{Name: name, Grant: *c.grant}
	askOn := func(on cluster.Peer) (err error) {
		has, err = c.errands.material.Run(c.context(), on, ask)
		return cluster.Repeatable(err)
	}
	switch isBatch := strings.HasPrefix(c.route.path, "/v1/batch/"); {
	case strings.HasPrefix(c.route.path, worldPath):
		ask.ID = c.request.PathValue("id")
		_ = c.cluster.Follow(c.context(), cluster.World(ask.ID), askOn)
	case !isBatch || c.lacks[name]:
	case c.cluster == nil:
		_ = askOn(cluster.Peer{})
	case !slices.ContainsFunc(c.cluster.Everyone(), func(on cluster.Peer) bool { return askOn(on) == nil && has }):
		if c.lacks == nil {
			c.lacks = map[string]bool{}
		}
		c.lacks[name] = true
	}
	return has
}

func (s *Server) hasMaterialHere(ctx context.Context, ask *materialAsk) (has bool, err error) {
	lives := make([]*host.Live, 1)
	if ask.ID == "" {
		lives = s.host.Worlds()
	} else if lives[0], err = s.findHere(ctx, ask.ID); err != nil {
		return false, err
	}
	for i := 0; i < len(lives) && !has; i++ {
		if ask.Grant.Sees(lives[i].ID, lives[i].Maker.Actor) {
			err = lives[i].Read(ctx, func(w *world.World) error { has = w.HasMaterial(ask.Name); return nil })
		}
	}
	return has, err
}
