// Mouse, pen and touch on a pane: a click places or selects, and a drag moves a body or the camera.

import { attempt } from "./dom.js";
import { grab } from "./grab.js";
import { useTool } from "./tools.js";

/** @import {Grip} from "./grab.js" */
/** @import {Pane} from "./pane.js" */

/** A press that moves less than this, in pixels, is a click. */
const SLOP = 5;

/** @param {Pane} pane */
export function watchPointer(pane) {
  const { canvas, lab } = pane;
  /** @type {Map<number, number[]>} where each pointer that is down was last */
  const pointers = new Map();
  /** @type {{start: number[], isClick: boolean, pans: boolean, grip: Grip | null}} */
  let gesture = { start: [0, 0], isClick: false, pans: false, grip: null };
  const redraw = () => {
    for (const each of lab.panes) each.redraw();
  };

  canvas.onpointerdown = (event) => {
    const start = [event.offsetX, event.offsetY];
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, start);
    gesture.grip?.release();
    const pans = event.button !== 0 || event.shiftKey || pointers.size > 1;
    gesture = { start, isClick: !pans, pans, grip: null };
    lab.active = pane;
    lab.announce();
  };

  canvas.onpointermove = (event) => {
    const [last, now] = [pointers.get(event.pointerId), [event.offsetX, event.offsetY]];
    if (!last || (gesture.isClick && Math.hypot(now[0] - last[0], now[1] - last[1]) < SLOP)) return;
    if (gesture.isClick) gesture = { ...gesture, isClick: false, grip: grab(pane, gesture.start) };
    pointers.set(event.pointerId, now);
    const [dx, dy] = [0, 1].map((axis) => (now[axis] - last[axis]) / canvas.clientHeight / pointers.size);
    const other = [...pointers].find(([id]) => id !== event.pointerId)?.[1];
    if (other) {
      const span = (/** @type {number[]} */ [x, y]) => Math.max(Math.hypot(x - other[0], y - other[1]), SLOP);
      lab.camera.zoom(span(now) / span(last));
    }
    if (gesture.grip) gesture.grip.move(now);
    else if (gesture.pans) lab.camera.pan(-dx, dy);
    else lab.camera.orbit(-4 * dx, 4 * dy);
    redraw();
  };

  canvas.onpointerup = canvas.onpointercancel = (event) => {
    if (!pointers.delete(event.pointerId)) return;
    const { start, isClick, grip } = gesture;
    gesture = { ...gesture, isClick: false, grip: null };
    grip?.release();
    if (isClick && event.type === "pointerup") attempt(() => useTool(pane, start));
  };

  canvas.oncontextmenu = (event) => event.preventDefault();
  const zoom = (/** @type {WheelEvent} */ event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
    lab.camera.zoom(Math.exp(-pixels * (event.ctrlKey ? 0.01 : 0.0012))); // a touchpad's pinch sets ctrlKey
    redraw();
  };
  canvas.addEventListener("wheel", zoom, { passive: false });
}
