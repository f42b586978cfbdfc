// Pulling a robot's link by hand. Its place follows from its joints, so only a force can move it.

import { attempt, toast } from "./dom.js";
import { MOTION, vectorAt, weightOf } from "./frame.js";
import { add, length, meetPlane, rotate, scale, sub, unrotate } from "./math.js";

/** @import {Columns} from "./frame.js" */
/** @import {Grip} from "./grab.js" */
/** @import {Vec} from "./math.js" */
/** @import {Pane} from "./pane.js" */

/** The hardest pull, in weights of the robot, and the stretch that gives it, in distances of the camera. */
const [HARDEST, FULL_STRETCH] = [1.5, 0.15];

/** @type {(bodies: Columns, row: number, stretch: Vec, full: number, seconds: number) => Vec} a force that is to last so long */
function springForce(bodies, row, stretch, full, seconds) {
  const spring = scale(stretch, (HARDEST * weightOf(bodies, bodies.robot[row])) / Math.max(length(stretch), full));
  return add(spring, vectorAt(bodies, "v", row), -bodies.m[row] / Math.max(3 * seconds, 0.1)); // more damping would overshoot
}

/** @type {(pane: Pane, row: number, point: Vec) => Grip | null} takes hold of a link at a point, unless it is fixed */
export function pull(pane, row, point) {
  const bodies = pane.frame?.bodies;
  if (bodies?.motion[row] !== MOTION.dynamic) return null;
  const id = bodies.id[row];
  const arm = unrotate(vectorAt(bodies, "q", row, "xyzw"), sub(point, vectorAt(bodies, "p", row)));
  let [goal, isHeld] = [point, true];
  pane.lab.selection = id;
  pane.lab.announce();
  if (pane.isStill) toast("Play the world to pull a link, or pose it under Robots.");

  attempt(async () => {
    for (let lastTick = pane.present?.tick ?? 0; isHeld; await new Promise(requestAnimationFrame)) {
      const frame = pane.present;
      const now = frame?.bodies.id.indexOf(id) ?? -1;
      if (!frame || now < 0) return;
      // Each force lasts as long as the wait before it, so that they neither pile up nor leave gaps.
      const ticks = Math.min(frame.tick - lastTick, Math.ceil(0.25 / frame.dt));
      lastTick = frame.tick;
      if (ticks <= 0) continue;
      const at = add(vectorAt(frame.bodies, "p", now), rotate(vectorAt(frame.bodies, "q", now, "xyzw"), arm));
      const force = springForce(frame.bodies, now, sub(goal, at), FULL_STRETCH * pane.lens.distance, ticks * frame.dt);
      // It acts at the centre: the link will have moved on from `at` by the time that the force arrives.
      await pane.apply({ type: "apply_force", target: { id }, force, ticks });
    }
  });
  return {
    move([x, y]) {
      goal = meetPlane(pane.lens.ray(x, y), point, pane.lens.back) ?? goal;
    },
    release() {
      isHeld = false;
    },
  };
}
