// The keyboard, and the help that lists it.

import { fork, playOrPause, removeSelection, selectNext, stepOnce } from "./actions.js";
import { attempt, definitions, element, section } from "./dom.js";
import { nudge } from "./grab.js";
import { add, scale } from "./math.js";
import { TOOLS, useTool } from "./tools.js";

/** @import {Lab} from "./lab.js" */

const HELP = [
  ["Click", "Add something, or select a body"],
  ["Drag", "Move a body, or orbit"],
  ["Shift-drag", "Pan; also the right button, or two fingers"],
  ["Wheel", "Zoom; also + and −, or a pinch"],
  ["Arrows", "Orbit. With Shift, move the selection or pan"],
  ["Space", "Play or pause"],
  [". (full stop)", "Take one tick"],
  ["1 to 6", "Choose what to add"],
  ["Enter", "Add it in the middle of the view"],
  ["N, Esc", "Select the next thing, or none"],
  ["Delete", "Remove the selection"],
  ["F", "Fork"],
  ["R", "Reset the view"],
];

/** @type {Record<string, number[]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

/** @type {(lab: Lab, arrow: number[], isShifted: boolean) => unknown} */
function steer({ camera, active, selection }, [across, up], isShifted) {
  if (!isShifted) return camera.orbit(0.1 * across, 0.1 * up);
  if (!active?.frame?.bodies.id.includes(selection)) return camera.pan(0.05 * across, 0.05 * up);
  return nudge(active, selection, scale(add([0, up, 0], camera.axes[0], across), 0.02 * camera.distance));
}

/** @param {Lab} lab */
function placeInMiddle({ active, camera }) {
  if (!active?.frame) return;
  const below = [camera.target[0], active.frame.bounds.min[1], camera.target[2]];
  const pixel = active.lens.project(["probe", "heat"].includes(active.lab.tool) ? camera.target : below);
  if (pixel) return useTool(active, pixel);
}

/** @type {(lab: Lab, event: KeyboardEvent) => (() => unknown) | undefined} */
function actionOf(lab, { key, shiftKey }) {
  if (ARROWS[key]) return () => steer(lab, ARROWS[key], shiftKey);
  if (TOOLS[Number(key) - 1]) return () => Object.assign(lab, { tool: TOOLS[Number(key) - 1] });
  return {
    " ": () => playOrPause(lab),
    ".": () => stepOnce(lab),
    "+": () => lab.camera.zoom(1.2),
    "=": () => lab.camera.zoom(1.2),
    "-": () => lab.camera.zoom(1 / 1.2),
    enter: () => placeInMiddle(lab),
    escape: () => Object.assign(lab, { selection: 0 }),
    delete: () => removeSelection(lab),
    backspace: () => removeSelection(lab),
    n: () => selectNext(lab),
    f: () => fork(lab),
    r: () => lab.resetView(),
  }[key.toLowerCase()];
}

/** @param {Lab} lab */
export function addKeys(lab) {
  section("Help", false, element("dl", {}, ...definitions(HELP)));
  addEventListener("keydown", (event) => {
    const owner = /** @type {Element} */ (event.target);
    const presses = [" ", "Enter"].includes(event.key) && owner.closest("button, summary");
    if (event.ctrlKey || event.metaKey || event.altKey || presses || owner.closest("input, select, dialog")) return;
    const action = actionOf(lab, event);
    if (!action) return;
    event.preventDefault();
    attempt(action);
    lab.announce();
  });
}
