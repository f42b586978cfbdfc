// Moving a body by hand.

import { attempt, toast } from "./dom.js";
import { isLink, isVastFloor, MOTION, SHAPE, vectorAt } from "./frame.js";
import { add, confine, meetPlane, scale, sub } from "./math.js";
import { pickBody } from "./pick.js";
import { pull } from "./pull.js";

/** @import {Frame} from "./frame.js" */
/** @import {Vec} from "./math.js" */
/** @import {Pane} from "./pane.js" */
/** @typedef {{move: (pixel: Vec) => void, release: () => void}} Grip */

/** @type {(frame: Frame, row: number, goal: Vec) => Vec} the nearest place inside the container */
function reachable({ bodies, bounds, container }, row, goal) {
  if (!container || bodies.motion[row] !== MOTION.dynamic) return goal;
  const thinnest =
    bodies.shape[row] === SHAPE.sphere ? bodies.r[row] : Math.min(...vectorAt(bodies, "s", row).filter(Boolean));
  return confine(bounds, goal, thinnest);
}

/** @type {(pane: Pane, id: number, shift: Vec) => unknown} */
export function nudge(pane, id, shift) {
  const row = pane.frame?.bodies.id.indexOf(id) ?? -1;
  if (!pane.frame || row < 0) return;
  if (isLink(pane.frame.bodies, row)) return toast("A link follows its joints. Move those under Robots.");
  const pos = reachable(pane.frame, row, add(vectorAt(pane.frame.bodies, "p", row), shift));
  return pane.apply({ type: "set_body", target: { id }, pos });
}

/**
 * In a running world a body is steered by its velocity, so that it pushes what is in its way and can be thrown.
 * @type {(frame: Frame, row: number, goal: Vec, lag: number) => object} lag is the real seconds that a command takes to show
 */
function steer({ bodies, stats, dt }, row, goal, lag) {
  if (bodies.motion[row] !== MOTION.dynamic) return { pos: goal };
  if (stats.paused || stats.rate === 0) return { pos: goal, vel: [0, 0, 0] };
  const time = Math.max(0.08, 3 * dt, 3 * lag * stats.tps * dt);
  return { vel: scale(sub(goal, vectorAt(bodies, "p", row)), 1 / time) };
}

/** @type {(pane: Pane, pixel: Vec) => Grip | null} takes hold of the body at a pixel, to move it across the view */
export function grab(pane, pixel) {
  const bodies = pane.frame?.bodies;
  const hit = pane.frame && pickBody(pane.frame, pane.lens.ray(pixel[0], pixel[1]));
  if (!bodies || !hit || isVastFloor(bodies, hit.row)) return null;
  if (isLink(bodies, hit.row)) return pull(pane, hit.row, hit.point);
  const id = bodies.id[hit.row];
  const offset = sub(vectorAt(bodies, "p", hit.row), hit.point);
  let [point, isHeld] = [hit.point, true];
  pane.lab.selection = id;
  pane.lab.announce();

  attempt(async () => {
    for (let [lag, sent] = [0, point]; isHeld || sent !== point; ) {
      const [{ frame }, start] = [pane, performance.now()];
      const row = frame?.bodies.id.indexOf(id) ?? -1;
      if (!frame || row < 0) return;
      const change = steer(frame, row, reachable(frame, row, add(point, offset)), lag);
      const hasMoved = sent !== point;
      sent = point;
      if (hasMoved || !("pos" in change)) await pane.apply({ type: "set_body", target: { id }, ...change });
      await new Promise(requestAnimationFrame);
      lag = (performance.now() - start) / 1000;
    }
  });
  return {
    move([x, y]) {
      point = meetPlane(pane.lens.ray(x, y), hit.point, pane.lens.back) ?? point;
    },
    release() {
      isHeld = false;
    },
  };
}
