// The tiles of a world that has a board. Python's worldsim.robotics.gui describes them.

import { byId, element, messageOf } from "../dom.js";
import { CONTROLS } from "./controls.js";
import { READOUTS } from "./readouts.js";

/** @import {Lab} from "../lab.js" */
/** @import {Pane} from "../pane.js" */
/**
 * @typedef {object} Board as /board gives it
 * @property {number} tick
 * @property {number} time
 * @property {string} name
 * @property {string} [fault]
 * @property {Record<string, number | null>} signals
 * @property {{name: string, width: number, height: number}[]} cameras
 * @property {string[]} microphones
 * @property {{time: number, text: string}[]} console
 * @property {{name: string, value: number, low: number, high: number}[]} tunables
 * @property {string} [unended]
 * @property {any} [panel]
 */
/** @typedef {{parts: Node[], update?: (board: Board) => void}} Tile */
/** @typedef {(settings: any, pane: Pane, board: Board) => Tile} TileMaker it throws if the board lacks what the settings name */

const SHORTEST_POLL_MS = 100;

const MAKERS = new Map(Object.entries({ ...READOUTS, ...CONTROLS }));

/** @type {(board: Board) => object[]} for a board that was given none */
const defaultTiles = ({ cameras, microphones, signals }) => [
  { kind: "status" },
  ...cameras.map(({ name }) => ({ kind: "camera", title: name, camera: name })),
  ...microphones.map((microphone) => ({ kind: "speak", microphone })),
  { kind: "log", title: "firmware log" },
  { kind: "text", label: "serial input", target: "0" },
  { kind: "values", title: "signals", rows: Object.keys(signals).map((signal) => ({ label: signal, signal })) },
  { kind: "tunables", title: "tunables" },
];

/** @type {(settings: any, pane: Pane, board: Board) => {element: HTMLElement, update: (board: Board) => void}} one that is wrong says so, and spares the rest */
function buildTile(settings, pane, board) {
  const heading = settings?.title ? [element("h3", {}, String(settings.title))] : [];
  const made = element("div", { className: "tile" }, ...heading);
  /** @type {Tile | null} */
  let tile = null;
  const guard = (/** @type {() => void} */ action) => {
    try {
      action();
    } catch (error) {
      tile = null;
      made.replaceChildren(...heading, element("p", { className: "warnings" }, messageOf(error)));
    }
  };
  guard(() => {
    const make = MAKERS.get(settings?.kind);
    if (!make)
      throw new Error(`A tile's kind is “${settings?.kind}”; it must be one of ${[...MAKERS.keys()].join(", ")}.`);
    tile = make(settings, pane, board);
    made.append(...tile.parts);
  });
  return { element: made, update: (now) => guard(() => tile?.update?.(now)) };
}

/** @param {Lab} lab */
export function addDashboard(lab) {
  const [title, grid] = [element("summary"), element("div", { className: "tiles" })];
  const fault = element("p", { className: "fault", role: "alert", hidden: true });
  const panel = element(
    "details",
    { open: true, hidden: true },
    title,
    element("div", { className: "section" }, fault, grid),
  );
  byId("panels").prepend(panel);
  /** @type {{key: string, tiles: ReturnType<typeof buildTile>[], pollMs: number}} */
  let built = { key: "", tiles: [], pollMs: SHORTEST_POLL_MS };

  /** @type {(pane: Pane, board: Board) => void} */
  const show = (pane, board) => {
    const key = JSON.stringify([pane.id, board.panel, board.panel?.panels ? [] : Object.keys(board.signals)]);
    if (key !== built.key) {
      const {
        panels,
        columns = 1,
        fps = Infinity,
      } = Array.isArray(board.panel?.panels) ? board.panel : { panels: defaultTiles(board) };
      /** @type {typeof built.tiles} */
      const tiles = panels.map((/** @type {unknown} */ settings) => buildTile(settings, pane, board));
      built = { key, tiles, pollMs: Math.min(Math.max(1000 / fps || 0, SHORTEST_POLL_MS), 10_000) };
      grid.replaceChildren(...tiles.map((tile) => tile.element));
      title.textContent = String(board.panel?.title ?? board.name);
      document.body.style.setProperty("--columns", String(Math.max(Math.min(Number(columns) || 1, tiles.length), 1)));
    }
    if (fault.textContent !== (board.fault ?? "")) fault.textContent = board.fault ?? "";
    [fault.hidden, panel.hidden] = [!board.fault, false];
    for (const tile of built.tiles) tile.update(board);
  };

  lab.on(["worlds", "frame", "settings"], () => {
    document.body.classList.toggle("boarded", !!lab.active?.hasBoard);
    panel.hidden ||= !lab.active?.hasBoard;
  });
  const keepPolling = async () => {
    const [pane, start] = [lab.active, performance.now()];
    try {
      if (!pane?.hasBoard || pane.isLost || document.hidden) return;
      const board = await pane.call("GET", "/board").catch(() => null); // the pane reports a lost server
      if (board && pane === lab.active) show(pane, board);
    } finally {
      setTimeout(keepPolling, Math.max(built.pollMs - (performance.now() - start), SHORTEST_POLL_MS / 2));
    }
  };
  keepPolling();
}
