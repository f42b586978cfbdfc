// Shows one world's stream. It uses only public routes.

import { draw } from "./draw.js";

/** @param {string} id */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const canvas = /** @type {HTMLCanvasElement} */ (element("scene"));
const picker = /** @type {HTMLSelectElement} */ (element("worlds"));

const camera = { yaw: 0.3, pitch: 0.02, zoom: 1.2 };
/** @type {string[]} */
let colours = [];
/** @type {import("./draw.js").Frame | undefined} */
let frame;
/** @type {WebSocket | undefined} */
let socket;
let smoothing = 0.06;
let drawQueued = false;

/**
 * @param {string} path
 * @param {object} [body] makes it a POST
 */
async function call(path, body) {
  const response = await fetch(path, body && { method: "POST", body: JSON.stringify(body) });
  const reply = await response.json();
  if (reply.error) throw new Error(reply.error.message);
  return reply;
}

const worldPath = () => `/v1/worlds/${encodeURIComponent(picker.value)}`;

/** @param {unknown} problem */
function report(problem) {
  element("message").textContent = problem instanceof Error ? problem.message : String(problem);
}

function render() {
  drawQueued = false;
  if (!frame) return;
  draw(canvas, frame, camera, colours, smoothing);
  const s = frame.stats;
  element("pause").textContent = s.paused ? "Resume" : "Pause";
  element("stats").textContent =
    `${s.time.toFixed(1)} s · ${s.tps.toFixed(0)} ticks/s · ${s.tick_ms.toFixed(1)} ms a tick · ` +
    `${s.bodies} bodies · ${s.fluid} particles · ${s.quality}`;
}

function watch() {
  socket?.close();
  socket = new WebSocket(`${location.origin.replace("http", "ws")}${worldPath()}/stream`);
  socket.onmessage = (message) => {
    frame = JSON.parse(message.data);
    if (!drawQueued) requestAnimationFrame(render);
    drawQueued = true;
  };
  history.replaceState(null, "", `#${picker.value}`);
}

// Keeps the list of worlds current, and reconnects after a break.
async function refresh() {
  /** @type {{ id: string, name: string | null }[]} */
  const worlds = (await call("/v1/worlds")).worlds;
  if (worlds.map((w) => w.id).join() !== Array.from(picker.options, (o) => o.value).join()) {
    const chosen = picker.value || location.hash.slice(1);
    picker.replaceChildren(...worlds.map((w) => new Option(w.name ?? w.id, w.id, false, w.id === chosen)));
  }
  if (worlds.length === 0) {
    element("stats").textContent = "No worlds yet. Create one with POST /v1/worlds, or run: worldsim demo";
    return;
  }
  if (!socket || socket.readyState === WebSocket.CLOSED) watch();
  const seen = await call(`${worldPath()}/state/full?include_fluid=1&fluid_stride=256`);
  smoothing = seen.fluid.h;
  element("heat").textContent = `mean temperature ${seen.temperature_mean?.toFixed(2)} K`;
}

picker.onchange = watch;
element("pause").onclick = () => {
  call(`${worldPath()}/control`, { action: frame?.stats.paused ? "resume" : "pause" }).catch(report);
};
element("drop").onclick = ({ target }) => {
  if (!(target instanceof HTMLButtonElement) || !frame) return;
  const { min, max } = frame.bounds;
  const along = [0.25 + Math.random() / 2, 0.8, 0.25 + Math.random() / 2];
  const pos = along.map((share, axis) => min[axis] + share * (max[axis] - min[axis]));
  const event = { type: "spawn_sphere", material: target.value, radius: 0.15, pos };
  call(`${worldPath()}/events`, [event])
    .then(() => call(`${worldPath()}/control`, { action: "flush" }))
    .then((reply) => report(reply.warnings?.join(" ") ?? ""), report);
};
canvas.onpointermove = ({ buttons, movementX, movementY }) => {
  if (!buttons) return;
  camera.yaw -= movementX / 200;
  camera.pitch = Math.max(-1.5, Math.min(1.5, camera.pitch + movementY / 200));
};
canvas.onwheel = (event) => {
  event.preventDefault();
  camera.zoom *= Math.exp(-event.deltaY / 1000);
};

/** @type {{ color: number[] }[]} */
const materials = (await call("/v1/capabilities")).materials;
colours = materials.map(({ color }) => `color(srgb-linear ${color.join(" ")})`);
const poll = () =>
  refresh()
    .then(() => report(""), report)
    .finally(() => setTimeout(poll, 2000));
poll();
