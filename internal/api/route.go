package api

import (
	"reflect"

	"worldsim/internal/access"
)

// route is one method on one path. The OpenAPI description is made from the routes.
type route struct {
	method, path, summary string
	status                int
	query                 []parameter
	role                  access.Role // the least that may call it
	// action is its name in the audit trail. A route without one only reads.
	action string
	// onlyCopies says that it leaves the world of its path as it is.
	onlyCopies     bool
	request, reply reflect.Type
	// requestMedia and replyMedia are the media types of bodies that are not JSON.
	requestMedia, replyMedia string
	// givesTables says that ?format may choose any of the formats of history.
	givesTables bool
	// worldFirst reports an unknown world before a wrong field. WorldSim 0.1 does so on some routes.
	worldFirst bool
	venue      venue
	// run returns the reply, or nil if it has written its own.
	run func(c *call) (any, error)
}

type parameter struct{ name, kind, doc string }

// plain declares a route that reads no body.
func plain[Reply any](method, path string, status int, summary string, run func(*call) (Reply, error), query ...parameter) route {
	return route{
		method: method, path: path, summary: summary, status: status, role: access.Viewer, query: query, reply: reflect.TypeFor[Reply](),
		run: func(c *call) (any, error) {
			if err := c.enforceStrict(); err != nil {
				return nil, err
			}
			return run(c)
		},
	}
}

// posted declares a route that reads a JSON body.
func posted[Request, Reply any](method, path string, status int, summary string, run func(*call, *Request) (Reply, error)) route {
	return route{
		method: method, path: path, summary: summary, status: status, role: access.Viewer, request: reflect.TypeFor[Request](), reply: reflect.TypeFor[Reply](),
		run: func(c *call) (any, error) {
			var request Request
			if err := c.decode(&request); err != nil {
				return nil, err
			}
			return run(c, &request)
		},
	}
}

// answering declares a reply that is not JSON. The route returns it as a raw.
func (r route) answering(media string) route {
	r.replyMedia = media
	return r
}

func (r route) orAnyTable() route {
	r.givesTables = true
	return r
}

// taking declares a body that the route reads itself.
func (r route) taking(media string) route {
	r.requestMedia = media
	return r
}

func (r route) findingWorldFirst() route {
	r.worldFirst = true
	return r
}

// doing declares a route that changes something.
func (r route) doing(action string, role access.Role) route {
	r.action, r.role = action, role
	return r
}

func (r route) needing(role access.Role) route {
	r.role = role
	return r
}

func (r route) at(v venue) route {
	r.venue = v
	return r
}

func (r route) onACopy() route {
	r.onlyCopies = true
	return r
}
