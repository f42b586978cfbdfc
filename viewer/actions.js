// What both a button and a key can do.

import { toast } from "./dom.js";

/** @import {Lab} from "./lab.js" */

/** @type {(lab: Lab, body: object) => Promise<unknown>} worlds side by side share one clock's controls */
export const control = (lab, body) =>
  Promise.all(lab.panes.map((pane) => pane.present && pane.call("POST", "/control", body)));

/** @param {Lab} lab */
export const playOrPause = (lab) => control(lab, { action: lab.active?.present?.stats.paused ? "resume" : "pause" });

/** @param {Lab} lab */
export async function stepOnce(lab) {
  await control(lab, { action: "pause" });
  await control(lab, { action: "step" });
}

/** @param {Lab} lab */
export async function fork(lab) {
  const parent = lab.active;
  if (!parent) return;
  const { world } = await parent.call("POST", "/fork", {
    name: `fork of ${(parent.name || parent.id).slice(0, 200)}`,
    at_tick: parent.pastTick,
  });
  lab.show([parent, world]);
}

/** @param {Lab} lab */
export async function removeSelection(lab) {
  if (!lab.selection) return toast("Nothing is selected.");
  await lab.active?.apply({ type: "remove", target: { id: lab.selection } });
}

/** @param {Lab} lab */
export function selectNext(lab) {
  const frame = lab.active?.frame;
  const ids = frame ? [...frame.bodies.id, ...frame.nbody.id] : [];
  lab.selection = ids[ids.indexOf(lab.selection) + 1] ?? 0;
  lab.announce();
}
