package api

import (
	"net/http"
	"reflect"

	"worldsim/internal/host"
)

const worldPath = "/v1/worlds/{id}"

func routes() []route {
	const (
		get, post, put, del = http.MethodGet, http.MethodPost, http.MethodPut, http.MethodDelete
		ok, created         = http.StatusOK, http.StatusCreated
		w, e                = worldPath, "/v1/envs/{id}"
		binary              = "application/octet-stream"
	)
	return []route{
		plain(get, "/healthz", ok, "Whether the server is up", health),
		plain(get, "/version", ok, "The release, and the version of its arithmetic", version),
		plain(get, "/openapi.json", ok, "This description", describeAPI),
		plain(get, "/v1/capabilities", ok, "Systems, events, materials, limits, and what is not built", capabilities),
		plain(get, "/v1/examples", ok, "The scenes that are built in", listExamples),
		plain(get, "/v1/examples/{id}/image.png", ok, "A picture of one", getExampleImage, imageParameters...).answering("image/png"),

		posted(post, "/v1/worlds", created, "Create a world", createWorld),
		posted(post, "/v1/worlds/from-wdl", created, "Create a world from a scene; its events are only queued", createFromWDL),
		posted(post, "/v1/wdl/parse", ok, "Expand a scene into a config and events", parseWDL),
		plain(get, "/v1/worlds", ok, "List the worlds", listWorlds),
		plain(get, w, ok, "A world in brief", getWorld),
		plain(del, w, ok, "Delete a world and its snapshots", deleteWorld),

		posted(post, w+"/events", ok, "Queue events", queueEvents),
		posted(post, w+"/step", ok, "Apply events, take ticks, and observe", step),
		posted(post, w+"/control", ok, "Pause, resume, step once, flush the queue or set the rate", control).findingWorldFirst(),
		posted(put, w+"/precision", ok, "Lock a tier, or leave it to the controller", setPrecision).findingWorldFirst(),

		plain(get, w+"/state", ok, "A world in brief, with its event errors", getState),
		plain(get, w+"/state/full", ok, "A world as columns", getObservation, viewParameters...),
		posted(post, w+"/observe", ok, "A world as columns, and probes", observe).findingWorldFirst(),
		plain(get, w+"/probe", ok, "One quantity at one point", probe, probeParameters...),
		plain(get, w+"/totals", ok, "Energy, momentum and mass", getTotals),
		plain(get, w+"/shapes", ok, "The name, geometry and material of each body", getShapes),
		posted(post, w+"/raycast", ok, "What each of many rays meets first", raycast).findingWorldFirst(),
		plain(get, w+"/sources", ok, "Emitters, drains and heat sources, with what has passed them", getSources),
		plain(get, w+"/joints", ok, "Each joint's position, velocity and load", getJoints),
		plain(get, w+"/contacts", ok, "The points, normals and forces of the last tick", getContacts),
		plain(get, w+"/scene", ok, "A world as it is now, as WDL to edit", getScene),
		plain(get, w+"/image.png", ok, "A picture of a world", getImage, imageParameters...).answering("image/png"),
		{
			method: get, path: w + "/stream", status: ok, summary: "Frames, over a WebSocket or as server-sent events",
			query: streamParameters, reply: reflect.TypeFor[host.Frame](), run: stream,
			replyMedia: "text/event-stream",
		},

		plain(post, w+"/snapshots", created, "Take a snapshot", takeSnapshot),
		plain(get, w+"/snapshots", ok, "List the snapshots", listSnapshots),
		plain(get, w+"/snapshots/{sid}", ok, "A snapshot as a document", getSnapshot),
		plain(del, w+"/snapshots/{sid}", ok, "Delete a snapshot", deleteSnapshot),
		posted(post, w+"/restore", ok, "Restore a snapshot, by id or from a document", restore),
		posted(post, w+"/fork", created, "Copy a world as it is now", fork),

		posted(post, "/v1/batch/create", created, "Create paused worlds from one config", createBatch),
		posted(post, "/v1/batch/step", ok, "Step worlds in parallel", stepBatch),
		posted(post, "/v1/batch/transition", ok, "Step worlds in parallel, each with its own events", transitionBatch),
		posted(post, "/v1/batch/inject", ok, "Queue the same events on many worlds", injectBatch),

		posted(post, "/v1/envs", created, "Create a vector environment from a task", createEnv),
		plain(get, "/v1/envs", ok, "List the vector environments", listEnvs),
		plain(del, e, ok, "Delete a vector environment", deleteEnv),
		posted(post, e+"/reset", ok, "Start episodes; the reply is as for a step", resetEnv).answering(binary),
		plain(post, e+"/step", ok, "Take float32 actions, and return rewards, observations and endings", stepEnv).taking(binary).answering(binary),
		plain(get, e+"/image.png", ok, "A picture of one slot", getEnvImage, slotImageParameters...).answering("image/png"),
	}
}
