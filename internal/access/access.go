// Package access says who may do what: tokens, their roles, and their quotas.
package access

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"slices"

	"worldsim/internal/format/input"
)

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

// entry is a token in a file, which has either the secret or its hash.
type entry struct {
	Grant
	Secret string `json:"token,omitempty"`
	Hash   string `json:"sha256,omitempty"`
}

var (
	secretForm = regexp.MustCompile(`^[A-Za-z0-9._~-]{16,256}$`)
	hashForm   = regexp.MustCompile(`^[0-9a-f]{64}$`)
)

// Validate never repeats a secret.
func (e *entry) Validate(r *input.Reader) error {
	switch {
	case (e.Secret == "") == (e.Hash == ""):
		return r.Failf("", "must have one of token and sha256")
	case e.Secret != "" && !secretForm.MatchString(e.Secret):
		return r.Failf("token", "has %d characters; it must have from 16 to 256, each a letter, a digit or one of . _ ~ -", len(e.Secret))
	case e.Hash != "" && !hashForm.MatchString(e.Hash):
		return r.Failf("sha256", "is %q; it must be 64 lower-case hex digits", input.Shorten(e.Hash))
	case len(e.Shared) > 0 && !e.Confined:
		return r.Failf("shared", "lists worlds, so confined must be true")
	}
	return nil
}

func hashOf(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

func newSecret() string { return "ws_" + rand.Text() }
