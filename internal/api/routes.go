package api

import (
	"net/http"
	"reflect"

	"worldsim/internal/access"
	"worldsim/internal/host"
)

const worldPath, envPath, racePath = "/v1/worlds/{id}", "/v1/envs/{id}", "/v1/polytrack/races/{id}"

// raceSeparator follows the name of the node, in the id of a cluster's race.
const raceSeparator = "~"

func routes() []route {
	const (
		get, post, put, del     = http.MethodGet, http.MethodPost, http.MethodPut, http.MethodDelete
		ok, created             = http.StatusOK, http.StatusCreated
		w, e                    = worldPath, envPath
		binary                  = "application/octet-stream"
		player, operator, admin = access.Player, access.Operator, access.Admin
	)
	return append([]route{
		plain(get, "/healthz", ok, "Whether the server is up", health).needing(access.Anyone),
		plain(get, "/readyz", ok, "Whether every world is recovered and the store takes writes; 503 if not", ready).needing(access.Anyone),
		{method: get, path: "/metrics", status: ok, role: access.Viewer, summary: "Counters for Prometheus", reply: reflect.TypeFor[raw](), replyMedia: "text/plain", run: getMetrics},
		plain(get, "/v1/me", ok, "What the request's token allows", whoAmI),
		plain(get, "/version", ok, "The release, and the version of its arithmetic", version),
		plain(get, "/openapi.json", ok, "This description", describeAPI),
		plain(get, "/v1/capabilities", ok, "Systems, events, materials, limits, and what is not built", capabilities),
		plain(get, "/v1/examples", ok, "The scenes that are built in", listExamples),
		plain(get, "/v1/examples/{id}/image.png", ok, "A picture of one", getExampleImage, imageParameters...).answering("image/png"),

		posted(post, "/v1/worlds", created, "Create a world", createWorld).doing("create", admin).makingAWorld().at(atLeastLoaded),
		posted(post, "/v1/worlds/from-wdl", created, "Create a world from a scene; its events are only queued", createFromWDL).doing("create", admin).makingAWorld().at(atLeastLoaded),
		posted(post, "/v1/wdl/parse", ok, "Expand a scene into a config and events", parseWDL),
		plain(get, "/v1/worlds", ok, "List the worlds", listWorlds),
		plain(get, w, ok, "A world in brief", getWorld),
		plain(del, w, ok, "Delete a world and its snapshots", deleteWorld).doing("delete", operator),

		posted(post, w+"/events", ok, "Queue events, or apply them now", queueEvents).doing("events", player),
		posted(post, w+"/step", ok, "Apply events, take ticks, and observe", step).doing("step", operator),
		posted(post, w+"/control", ok, "Pause, resume, step once, flush the queue, set the rate, archive, or claim", control).findingWorldFirst().doing("control", operator),
		posted(put, w+"/precision", ok, "Lock a tier, or leave it to the controller", setPrecision).findingWorldFirst().doing("precision", operator),

		plain(get, w+"/state", ok, "A world in brief, with its event errors", getState).inThePast(),
		plain(get, w+"/state/full", ok, "A world as columns", getObservation, viewParameters...).inThePast(),
		posted(post, w+"/observe", ok, "A world as columns, and probes", observe).findingWorldFirst(),
		plain(get, w+"/probe", ok, "One quantity at one point", probe, probeParameters...).inThePast(),
		plain(get, w+"/totals", ok, "Energy, momentum and mass", getTotals).inThePast(),
		plain(get, w+"/shapes", ok, "The name, geometry and material of each body", getShapes).inThePast(),
		posted(post, w+"/raycast", ok, "What each of many rays meets first", raycast).findingWorldFirst(),
		plain(get, w+"/sources", ok, "Emitters, drains and heat sources, with what has passed them", getSources).inThePast(),
		plain(get, w+"/joints", ok, "Each joint's position, velocity and load", getJoints).inThePast(),
		plain(get, w+"/contacts", ok, "The points, normals and forces of the last tick", getContacts),
		plain(get, w+"/scene", ok, "A world as it is now, as WDL to edit", getScene).inThePast(),
		plain(get, w+"/image.png", ok, "A picture of a world", getImage, imageParameters...).answering("image/png").inThePast(),
		plain(get, w+"/frame", ok, "One frame, as a binary stream has it", getFrame, streamParameters[1:]...).answering(binary).inThePast(),
		{
			method: get, path: w + "/stream", status: ok, role: access.Viewer, summary: "Frames, over a WebSocket or as server-sent events",
			query: streamParameters, reply: reflect.TypeFor[host.Frame](), run: stream,
			replyMedia: "text/event-stream", venue: atEntry,
		},

		plain(get, w+"/laws", ok, "The laws in force", getLaws).inThePast(),
		plain(get, w+"/components", ok, "The components, the sets of them in use, and the lineage", getComponents),
		route{
			method: get, path: w + "/entities", status: ok, role: access.Viewer, summary: "The entities as they are",
			query: entitiesParameters, reply: reflect.TypeFor[entitiesReply](), run: getEntities, givesTables: true,
		}.inThePast(),
		plain(post, w+"/entities/stage", ok, "Take a copy part way into its next tick, and return its entities as Arrow", stage).taking(outputsMedia).answering(outputsMedia).needing(operator),
		plain(post, w+"/entities/commit", ok, "Take a tick with the outputs of processors", commit).taking(outputsMedia).doing("step", operator),

		plain(get, w+"/robots", ok, "Each robot's joints, actuators, links and sensors", getRobots).inThePast(),
		plain(get, w+"/vehicles", ok, "Each car's speed, wheels, inputs and progress", getVehicles).inThePast(),
		posted(post, "/v1/robots/dynamics", ok, "A robot's poses, Jacobians and equation of motion in one state", robotDynamics),
		posted(post, "/v1/robots/ik", ok, "The joint positions that bring a link to a place", robotReach),
		posted(post, "/v1/robots/loads", ok, "The most that gravity asks of each joint, and the most that a link can carry", robotLoads),

		plain(get, w+"/board", ok, "The board's signals, console, tunables and panel", getBoard).inThePast(),
		plain(get, w+"/board/cameras/{name}", ok, "What one of the board's cameras sees", getCameraImage, cameraParameters...).answering("image/png").inThePast(),
		route{
			method: post, path: w + "/board/stream", status: ok, summary: "Run the world by a firmware's calls, over an upgraded connection",
			query: []parameter{{"every", "integer", "Ticks between samples of the signals; none if absent"}}, reply: reflect.TypeFor[raw](), replyMedia: binary, run: streamBoard,
		}.doing("firmware", operator),

		plain(get, "/v1/grid/rules", ok, "The built-in rules of grids, with their parameters and presets", listGridRules),
		plain(get, w+"/grid", ok, "The grid's cells, population and mass", getGrid, windowParameters...).inThePast(),
		plain(get, w+"/grid.png", ok, "The grid in its palette, a pixel to a cell", getGridImage, windowParameters...).answering("image/png").inThePast(),
		plain(get, w+"/grid.rle", ok, "A grid of two states as a pattern file", getGridPattern).answering("text/plain; charset=utf-8").inThePast(),
		posted(post, w+"/grid/workers", ok, "Kill or heal one of the grid's workers, or start or stop doing both in turn", changeWorkers).findingWorldFirst().doing("workers", operator),

		plain(post, w+"/snapshots", created, "Take a snapshot", takeSnapshot).doing("snapshot", operator),
		plain(get, w+"/snapshots", ok, "List the snapshots", listSnapshots),
		plain(get, w+"/snapshots/{sid}", ok, "A snapshot as a document", getSnapshot),
		plain(del, w+"/snapshots/{sid}", ok, "Delete a snapshot", deleteSnapshot).doing("delete_snapshot", operator),
		posted(post, w+"/restore", ok, "Go back to a snapshot, a document or a tick", restore).doing("restore", operator),
		posted(post, w+"/fork", created, "Copy a world as it is, or as it was at a tick", fork).doing("fork", operator).onACopy().makingAWorld(),
		posted(post, w+"/rollouts", ok, "Run many copies, each with its own events, and return only how they end", runRollouts).doing("rollouts", operator).onACopy(),

		plain(get, w+"/log", ok, "The commands, with their ticks and actors", getLog, logParameters...),
		plain(get, w+"/history/{table}", ok, "A table of past ticks, as Parquet, Arrow or CSV", getHistory, historyParameters...).answering("application/vnd.apache.parquet").orAnyTable(),
		plain(get, w+"/export", ok, "A world and its past as a .wsim file", export).answering(archiveMedia),
		plain(post, "/v1/worlds/import", created, "Create a world from a .wsim file", importWorld, importParameters...).taking(archiveMedia).doing("import", admin).makingAWorld(),
		plain(get, "/v1/backup", ok, "Every durable world as one .wsim file", backup).answering(archiveMedia).needing(admin),
		plain(post, "/v1/restore", created, "Create the worlds of a backup, with their ids and owners: all, or none if an id is taken", restoreBackup).taking(archiveMedia).doing("import", admin),

		plain(get, "/v1/cluster", ok, "The nodes and their load", getCluster),
		posted(post, w+"/migrate", ok, "Move a world to another node", migrate).findingWorldFirst().doing("migrate", admin),

		posted(post, "/v1/batch/create", created, "Create paused worlds from one config", createBatch).doing("create", admin).at(atLeader),
		posted(post, "/v1/batch/step", ok, "Step worlds in parallel", stepBatch).doing("step", operator),
		posted(post, "/v1/batch/transition", ok, "Step worlds in parallel, each with its own events", transitionBatch).doing("step", operator),
		posted(post, "/v1/batch/inject", ok, "Queue the same events on many worlds", injectBatch).doing("events", player),

		posted(post, "/v1/envs", created, "Create a vector environment from a task", createEnv).doing("create", admin).at(atLeastLoaded),
		plain(get, "/v1/envs", ok, "List the vector environments", listEnvs),
		plain(del, e, ok, "Delete a vector environment", deleteEnv).doing("delete", operator),
		posted(post, e+"/reset", ok, "Start episodes; the reply is as for a step", resetEnv).answering(binary).doing("reset", operator),
		plain(post, e+"/step", ok, "Take float32 actions, and return rewards, observations and endings", stepEnv).taking(binary).answering(binary).doing("step", operator),
		plain(get, e+"/image.png", ok, "A picture of one slot", getEnvImage, slotImageParameters...).answering("image/png"),
	}, raceRoutes()...)
}
