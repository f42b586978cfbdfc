// The tiles that only show.

import { send } from "../api.js";
import { SERIES } from "../colours.js";
import { definitions, element, messageOf, swatch } from "../dom.js";
import { duration, number } from "../format.js";
import { drawChart } from "../panels/chart.js";

/** @import {Board, TileMaker} from "./dashboard.js" */
/** @typedef {{before: string, plus: boolean, digits: number, style: string, after: string}} Format the parts of one of Python's */

/** What stands in place of the value of a misspelt signal. */
const ABSENT = "no such signal";

/** @type {(board: Board, signal: string, write?: (x: number) => string) => string} */
const reading = ({ signals }, signal, write = number) =>
  Object.hasOwn(signals, signal) ? write(signals[signal] ?? Number.NaN) : ABSENT;

/** @type {(x: number, format: Format) => string} */
function formatted(x, { before, plus, digits, style, after }) {
  const writers = {
    f: () => x.toFixed(digits),
    e: () => x.toExponential(digits),
    "%": () => `${(100 * x).toFixed(digits)}%`,
  };
  const text = Object.hasOwn(writers, style) ? writers[/** @type {"f"} */ (style)]() : number(x, digits || 1);
  return `${before}${plus && x >= 0 ? "+" : ""}${text}${after}`;
}

/** @type {TileMaker} */
function camera({ camera: name, width, height }, pane, { cameras }) {
  const known = cameras.find((each) => each.name === name);
  if (!known)
    throw new Error(
      `There is no camera “${name}”. The board has: ${cameras.map((each) => each.name).join(", ") || "none"}.`,
    );
  const canvas = element("canvas", {
    width: known.width,
    height: known.height,
    role: "img",
    ariaLabel: `Camera ${name}`,
  });
  canvas.style.width = `min(100%, ${Math.min(width ?? 1e4, ((height ?? 1e4) * known.width) / known.height)}px)`;
  const trouble = element("p", { className: "warnings", hidden: true });
  let [drawnTick, isFetching] = [-1, false];
  const update = async (/** @type {Board} */ { tick }) => {
    if (isFetching || tick === drawnTick) return;
    [drawnTick, isFetching] = [tick, true];
    try {
      const response = await send("GET", `${pane.path}/board/cameras/${encodeURIComponent(name)}`);
      const picture = await createImageBitmap(await response.blob());
      canvas.getContext("2d")?.drawImage(picture, 0, 0, canvas.width, canvas.height);
      picture.close();
      trouble.hidden = true;
    } catch (error) {
      Object.assign(trouble, { textContent: messageOf(error), hidden: false });
    }
    isFetching = false;
  };
  return { parts: [canvas, trouble], update };
}

/** @type {TileMaker} */
function values({ rows, format }) {
  const list = element("dl", { className: "readings" });
  const write = format ? (/** @type {number} */ x) => formatted(x, format) : number;
  /** @type {(board: Board) => string[][]} */
  const read = (board) =>
    rows.map((/** @type {{label: string, signal: string}} */ row) => [row.label, reading(board, row.signal, write)]);
  return { parts: [list], update: (board) => list.replaceChildren(...definitions(read(board))) };
}

/** @type {TileMaker} */
function meter({ signal, range: [min, max] = [0, 1], width = 220, height = 22, warn_above, unit = "" }) {
  const [bar, text] = [element("meter", { min, max, ariaLabel: signal }), element("span")];
  Object.assign(bar.style, { minWidth: `min(100%, ${width}px)`, height: `${height}px` });
  const speck = 1e-6 * (bar.max - bar.min); // a level that decays never reaches 0
  if (typeof warn_above === "number") Object.assign(bar, { high: warn_above, optimum: min });
  const update = (/** @type {Board} */ board) => {
    bar.value = Number.isFinite(board.signals[signal]) ? board.signals[signal] : min;
    text.textContent = reading(board, signal, (x) => `${number(Math.abs(x) < speck ? 0 : x)} ${unit}`.trim());
  };
  return { parts: [element("div", { className: "dial" }, element("span", {}, signal), text, bar)], update };
}

/** @type {TileMaker} */
function trace({ signals, window = 5, range, width = 320, height = 140 }) {
  const canvas = element("canvas", { className: "chart", role: "img", ariaLabel: `Plot of ${signals.join(", ")}` });
  Object.assign(canvas.style, { maxWidth: `${width}px`, height: `${height}px` });
  const key = element("div", { className: "key" });
  /** @type {{signal: string, colour: string, isDashed: boolean, points: number[][]}[]} */
  const series = signals.map((/** @type {string} */ signal, /** @type {number} */ i) => ({
    signal,
    colour: SERIES[i % SERIES.length],
    isDashed: i >= SERIES.length,
    points: [],
  }));
  const update = (/** @type {Board} */ board) => {
    for (const each of series) {
      each.points = each.points.filter(([time]) => time >= board.time - window && time < board.time);
      each.points.push([board.time, board.signals[each.signal] ?? Number.NaN]);
    }
    drawChart(canvas, series, range);
    key.replaceChildren(
      ...series.map(({ signal, colour }) => element("span", {}, swatch(colour), `${signal} ${reading(board, signal)}`)),
    );
  };
  return { parts: [canvas, key], update };
}

/** @type {TileMaker} */
function log({ lines = 10, characters = 52 }) {
  const box = element("pre", {
    className: "console",
    role: "log",
    tabIndex: 0,
    ariaLabel: "What the firmware printed",
  });
  Object.assign(box.style, { height: `${lines}lh`, maxWidth: `${characters}ch` });
  const update = (/** @type {Board} */ board) => {
    const ended = board.console.map(({ time, text }) => `${time.toFixed(3)}  ${text.trimEnd()}`);
    const printed = [...ended, ...(board.unended ? [board.unended] : [])].join("\n");
    if (printed === box.textContent) return; // which keeps a selection
    const wasAtEnd = box.scrollTop + box.clientHeight >= box.scrollHeight - 4;
    box.textContent = printed;
    if (wasAtEnd) box.scrollTop = box.scrollHeight;
  };
  return { parts: [box], update };
}

/** @type {TileMaker} */
function status() {
  const list = element("dl", { className: "readings" });
  /** @type {number[][]} the real and the simulated time of the recent polls, in s */
  let moments = [];
  const update = (/** @type {Board} */ { name, time }) => {
    const now = performance.now() / 1000;
    moments = [...moments.filter(([real], i) => real > now - 2 || i === moments.length - 1), [now, time]];
    const speed = (time - moments[0][1]) / (now - moments[0][0]);
    const pace = speed > 0 ? `${number(speed, 2)}× real time` : "standing still";
    list.replaceChildren(
      ...definitions([
        ["Board", name],
        ["Time", duration(time)],
        ["Pace", pace],
      ]),
    );
  };
  return { parts: [list], update };
}

export const READOUTS = { camera, values, meter, trace, log, status };
