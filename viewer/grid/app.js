// Puts the grid page together.

import { call, gridPageOf, listWorlds, untilReached } from "../api.js";
import { attempt, button, byId, element, toast } from "../dom.js";
import { number } from "../format.js";
import { isExported } from "../page/kernel.js";
import { startScene } from "../page/scene.js";
import { addCluster } from "../panels/cluster.js";
import { addWorldMenu } from "../panels/picker.js";
import { addTimeline } from "../panels/timeline.js";
import { Board } from "./board.js";
import { addBrush } from "./brush.js";
import { addFiles } from "./files.js";
import { addRule } from "./rule.js";
import { Session } from "./session.js";
import { addTransport } from "./transport.js";
import { addWorkers } from "./workers.js";

/** @import {Summary} from "../api.js" */

const query = new URLSearchParams(location.search);
const hasGrid = (/** @type {Summary} */ world) => !!world.config.systems.grid;
const spacePageOf = (/** @type {string} */ id) => `/viewer/?${new URLSearchParams({ world: id })}`;

async function createGrid() {
  const config = { dt: 1e-4, auto_start: false, systems: { grid: { rule: "gray_scott", workers: 4 } } };
  const { id } = await call("POST", "/worlds", { name: "grid", config });
  await call("POST", `/worlds/${id}/control`, { action: "set_rate", rate: 100 * config.dt });
  location.assign(gridPageOf(id));
}

/** @type {(session: Session, board: Board, title: string) => void} */
function addPane(session, board, title) {
  const [readout, notice] = [element("span"), element("p", { className: "notice", hidden: true })];
  const caption = element("div", { className: "caption backed" }, element("b", {}, title), readout);
  byId("panes").append(element("div", { className: "pane" }, board.canvas, caption, notice));
  session.on([], () => {
    const { frame, present } = session;
    const trouble =
      session.trouble ||
      present?.halted ||
      present?.stats.stalled ||
      (frame && !frame.grid ? "The world has no grid here." : "");
    Object.assign(notice, { textContent: trouble, hidden: !trouble });
  });
  session.onGrid(({ width, height, two_state, population, mass, client_stepped }, { tick, stats }) => {
    const census = two_state ? `${population.toLocaleString("en")} alive` : `mass ${number(mass)}`;
    const pace = stats.paused ? "paused" : client_stepped ? "stepped by a client" : `${number(stats.tps, 3)} steps/s`;
    readout.textContent = [`step ${tick.toLocaleString("en")}`, `${width} × ${height}`, census, pace].join(" · ");
  });
}

if (isExported) await startScene();
const [worlds, { rules }] = await untilReached(() => Promise.all([listWorlds(), call("GET", "/grid/rules")]));
const named = worlds.find(({ id }) => id === query.get("world"));
const world = named ?? worlds.find(hasGrid);
if (!named && query.has("world")) toast(`There is no world “${query.get("world")}”.`);
// Each of these opens another page, which an exported page's worlds would not outlast.
if (!isExported) {
  const { list } = addWorldMenu(
    () => world?.id ?? "",
    (other) => location.assign((hasGrid(other) ? gridPageOf : spacePageOf)(other.id)),
  );
  attempt(list);
  byId("worlds").append(button("New grid", createGrid));
}
if (world) {
  const session = new Session(world.id, Math.min(Math.max(Number(query.get("fps")) || 20, 1), 60));
  const board = new Board(session);
  document.title = `${world.name || world.id} · WorldSim`;
  addPane(session, board, world.name || world.id);
  addTransport(session, board, query.get("limit") ?? "1000");
  addTimeline(session);
  addBrush(session, board);
  addRule(session, rules, world.config.systems.grid?.rule);
  addFiles(session, board);
  addWorkers(session, board);
  addCluster(session);
} else {
  const why = isExported ? "This scene has no grid." : "No world has a grid yet. “New grid” makes one.";
  byId("panes").append(element("p", { className: "notice" }, why));
}
