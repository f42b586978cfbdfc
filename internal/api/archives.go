package api

import (
	"io"
	"net/http"
	"net/url"
	"time"
	"unicode/utf8"

	"worldsim/internal/cluster"
	"worldsim/internal/format/input"
	"worldsim/internal/host"
	"worldsim/internal/store"
	"worldsim/internal/world"
)

const archiveMedia = "application/x-tar"

func export(c *call) (download, error) {
	live, err := c.world()
	if err != nil {
		return download{}, err
	}
	return c.archive(live.ID, []*host.Live{live}), nil
}

// backup has each world as it was at some moment of the request.
func backup(c *call) (download, error) {
	if c.cluster != nil {
		return c.backupCluster()
	}
	var lives []*host.Live
	for _, live := range c.visibleWorlds() {
		if damage := live.Await(c.context()); damage != nil {
			c.Warnings.Add("left out: " + damage.Error())
			continue
		}
		_ = live.Read(c.context(), func(w *world.World) error { // it fails only if the world or the client has gone
			if w.Config().Durable {
				lives = append(lives, live)
			}
			return nil
		})
	}
	return c.archive("backup", lives), c.context().Err()
}

// backupCluster fails while a world has no node, since it would not be whole.
func (c *call) backupCluster() (download, error) {
	entries, briefs, err := c.summarise()
	var ids []string
	for _, e := range entries {
		switch b, isServed := briefs[e.ID]; {
		case e.Log == "":
		case !isServed:
			return download{}, c.cluster.Unserved(e)
		case b.Damage != "":
			c.Warnings.Add("left out: " + b.Damage)
		default:
			ids = append(ids, e.ID)
		}
	}
	return download{archiveMedia, "backup.wsim", func(out io.Writer) error {
		to := store.NewExporter(out)
		for _, id := range ids {
			err := c.cluster.Follow(c.context(), cluster.World(id), func(on cluster.Peer) error { return c.exportOn(on, id, to) })
			if err != nil && !input.HasCode(err, "world_not_found") {
				return err
			}
		}
		return to.Close()
	}}, err
}

func (c *call) exportOn(on cluster.Peer, id string, to *store.Exporter) error {
	if !on.IsHere() {
		return c.fetch(on, "/v1/worlds/"+url.PathEscape(id)+"/export", to.Append)
	}
	live, err := c.findHere(c.context(), id)
	if err != nil {
		return err
	}
	return live.Export(c.context(), to)
}

func (c *call) archive(name string, lives []*host.Live) download {
	return download{archiveMedia, name + ".wsim", func(out io.Writer) error {
		to := store.NewExporter(out)
		for _, live := range lives {
			err := live.Export(c.context(), to)
			if _, gone := c.host.Find(live.ID); err != nil && (gone == nil || len(lives) == 1) {
				return err
			}
		}
		return to.Close()
	}}
}

// patientBody gives a client its time afresh for each read, since a body may be of any length.
type patientBody struct{ *call }

func (b patientBody) Read(into []byte) (int, error) {
	_ = http.NewResponseController(b.writer).SetReadDeadline(time.Now().Add(readTimeout)) // the read would fail too
	return b.request.Body.Read(into)
}

// discard lets a client that is still sending see why it was refused.
func (b patientBody) discard() { _, _ = io.CopyN(io.Discard, b, 2*maxBodyBytes) }

var importParameters = []parameter{{"id", "string", "The new world's id; the server picks one if it is absent"}, {"name", "string", "The new world's; the exported one's if absent"}}

func importWorld(c *call) (Created, error) {
	var name *string
	if text, given := c.query["name"]; given {
		if name = &text; len(text) > 1024 || !utf8.ValidString(text) {
			return Created{}, c.Failf("?name", "has %d bytes; it must be UTF-8, of at most 1024", len(text))
		}
	}
	body := patientBody{c}
	summary, err := c.host.Import(c.context(), body, host.Naming{Name: name, ID: c.query["id"]})
	if err != nil {
		body.discard()
	}
	return createdReply(summary, err)
}

type restoredReply struct {
	Worlds []string `json:"worlds" doc:"Their ids"`
}

func restoreBackup(c *call) (restoredReply, error) {
	body := patientBody{c}
	ids, err := c.host.RestoreBackup(c.context(), body)
	if err != nil {
		body.discard()
	}
	return restoredReply{append([]string{}, ids...)}, err
}
