// Package access says who may do what: tokens, their roles, and their quotas.
package access

import "slices"

// Role is a set of rights. Each has those of the one before.
type Role string

// The roles. Anyone needs no token.
const (
	Anyone   Role = "anyone"
	Viewer   Role = "viewer"
	Player   Role = "player"
	Operator Role = "operator"
	Admin    Role = "admin"
)

// Roles returns those that a token can have, least first.
func Roles() []Role { return []Role{Viewer, Player, Operator, Admin} }

// Includes reports whether r has the rights of another.
func (r Role) Includes(other Role) bool {
	return slices.Index(Roles(), r) >= slices.Index(Roles(), other)
}

// Quotas are an actor's. 0 is none.
type Quotas struct {
	CommandsPerTick int `json:"commands_per_tick,omitempty" range:"[0, 1e9]" doc:"Events for one world at one tick"`
	CostPerDay      int `json:"cost_per_day,omitempty" range:"[0, 1e15]" doc:"Changes, events and ticks in a UTC day"`
	Worlds          int `json:"worlds,omitempty" range:"[0, 1e9]"`
}

// Grant is what a token allows.
type Grant struct {
	Actor    string   `json:"actor" range:"[1, 128]" required:"true"`
	Role     Role     `json:"role" required:"true" enum:"viewer player operator admin"`
	Confined bool     `json:"confined,omitempty" doc:"It sees only the worlds that its actor made, and those that are shared"`
	Shared   []string `json:"shared,omitempty" range:"[0, 1024]" doc:"Ids of worlds that a confined token may read and fork"`
	Quotas   Quotas   `json:"quotas,omitzero"`
}

// Unrestricted returns the grant of every request to a server without tokens.
func Unrestricted() *Grant { return &Grant{Role: Admin} }

// Controls reports whether the grant reaches what an actor owns.
func (g *Grant) Controls(owner string) bool { return !g.Confined || g.Actor == owner }

// Sees reports whether the grant may read a world.
func (g *Grant) Sees(id, owner string) bool {
	return g.Controls(owner) || slices.Contains(g.Shared, id)
}
