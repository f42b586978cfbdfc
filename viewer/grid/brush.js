// What the pointer does: paint, erase, pan and zoom.

import { attempt, button, byId, element } from "../dom.js";

/** @import {Board} from "./board.js" */
/** @import {Session} from "./session.js" */

/** @type {(session: Session, board: Board) => void} */
export function addBrush(session, board) {
  const { canvas } = board;
  let tool = "Paint";
  const tools = ["Paint", "Erase", "Pan"].map((name) => button(name, () => choose(name)));
  const choose = (/** @type {string} */ name) => {
    tool = name;
    for (const each of tools) each.ariaPressed = String(each.textContent === name);
  };
  choose(tool);
  const radius = element("input", {
    type: "range",
    min: "0",
    max: "30",
    value: "3",
    ariaLabel: "Brush",
    title: "The brush's radius",
  });
  byId("tools").append(
    ...tools,
    radius,
    button("Fit", () => board.fit(), { title: "Show the whole grid (R)" }),
  );

  /** @type {object[]} the dabs that wait for the last request to end */
  let waiting = [];
  let isSending = false;
  const flush = async () => {
    if (isSending || waiting.length === 0) return;
    const dabs = waiting.slice(0, 4096);
    [isSending, waiting] = [true, waiting.slice(dabs.length)];
    await attempt(() => session.apply(...dabs));
    isSending = false;
    flush();
  };
  /** @type {(from: number[], to: number[], value: number) => void} leaves no gap, however fast the pointer is */
  const stroke = (from, to, value) => {
    const dabs = Math.max(
      Math.ceil(Math.hypot(to[0] - from[0], to[1] - from[1]) / Math.max(radius.valueAsNumber / 2, 1)),
      1,
    );
    for (let i = 1; i <= dabs; i++) {
      const [col, row] = from.map((x, axis) => Math.floor(x + ((to[axis] - x) * i) / dabs));
      if (board.holds([col, row])) waiting.push({ type: "paint_grid", row, col, radius: radius.valueAsNumber, value });
    }
    flush();
  };

  /** @type {Map<number, PointerEvent>} the latest of each pointer that is down */
  const held = new Map();
  let doing = tool;
  canvas.oncontextmenu = (event) => event.preventDefault();
  canvas.onpointerdown = (event) => {
    event.preventDefault();
    canvas.setPointerCapture(event.pointerId);
    held.set(event.pointerId, event);
    doing = held.size > 1 || event.shiftKey || event.button === 1 ? "Pan" : event.button === 2 ? "Erase" : tool;
    if (doing !== "Pan") stroke(board.cellAt(event), board.cellAt(event), Number(doing === "Paint"));
  };
  canvas.onpointermove = (event) => {
    const before = held.get(event.pointerId);
    if (!before) return;
    held.set(event.pointerId, event);
    if (doing !== "Pan") return stroke(board.cellAt(before), board.cellAt(event), Number(doing === "Paint"));
    const other = [...held.values()].find((each) => each !== event);
    if (!other) return board.panBy([event.clientX - before.clientX, event.clientY - before.clientY]);
    const apart = (/** @type {PointerEvent} */ one) =>
      Math.hypot(one.clientX - other.clientX, one.clientY - other.clientY) || 1;
    board.zoomBy(apart(event) / apart(before), board.cellAt(other));
  };
  canvas.onpointerup = canvas.onpointercancel = (event) => held.delete(event.pointerId);
  canvas.onwheel = (event) => {
    event.preventDefault();
    if (event.deltaY !== 0) board.zoomBy(event.deltaY < 0 ? 1.1 : 1 / 1.1, board.cellAt(event));
  };
}
