// What is under the pointer.

import { SHAPE, vectorAt } from "./frame.js";
import { add, clamp, cross, dot, length, sub, unrotate } from "./math.js";

/** @import {Lens} from "./camera.js" */
/** @import {Columns, Frame} from "./frame.js" */
/** @import {Ray, Vec} from "./math.js" */

/** @type {(bodies: Columns, row: number, p: Vec) => number} from a point in the body's frame to its surface */
function distanceTo(bodies, row, p) {
  const size = vectorAt(bodies, "s", row);
  if (bodies.shape[row] === SHAPE.box) return length(p.map((x, axis) => Math.max(Math.abs(x) - size[axis], 0)));
  if (bodies.shape[row] === SHAPE.capsule) return length([p[0], p[1] - clamp(p[1], -size[1], size[1]), p[2]]) - size[0];
  if (bodies.shape[row] === SHAPE.cylinder) return Math.max(Math.hypot(p[0], p[2]) - size[0], Math.abs(p[1]) - size[1]);
  return length(p) - bodies.r[row];
}

/** @type {(vertices: Float32Array, origin: Vec, direction: Vec) => number} to the first triangle (Möller and Trumbore) */
function rayToTriangles(vertices, origin, direction) {
  let nearest = Infinity;
  for (let i = 0; i < vertices.length; i += 24) {
    const [a, b, c] = [i, i + 8, i + 16].map((at) => [vertices[at], vertices[at + 1], vertices[at + 2]]);
    const [ab, ac, offset] = [sub(b, a), sub(c, a), sub(origin, a)];
    const [p, q] = [cross(direction, ac), cross(offset, ab)];
    const [u, v, t] = [dot(offset, p), dot(direction, q), dot(ac, q)].map((x) => x / dot(ab, p));
    if (u >= 0 && v >= 0 && u + v <= 1 && t >= 0) nearest = Math.min(nearest, t);
  }
  return nearest;
}

/**
 * Returns the first body that a ray meets. Each step is as long as the distance to the surface, so none passes through.
 * @type {(frame: Frame, ray: Ray) => {row: number, point: Vec} | null}
 */
export function pickBody({ bodies, surfaces }, ray) {
  let [row, nearest] = [-1, Infinity];
  for (let i = 0; i < bodies.id.length; i++) {
    const offset = sub(ray.origin, [bodies.px[i], bodies.py[i], bodies.pz[i]]);
    const along = -dot(offset, ray.direction);
    if (length(add(offset, ray.direction, along)) > bodies.r[i]) continue;
    const turn = vectorAt(bodies, "q", i, "xyzw");
    const [origin, direction] = [unrotate(turn, offset), unrotate(turn, ray.direction)];
    if (bodies.shape[i] >= SHAPE.hull) {
      const distance = rayToTriangles(surfaces.get(i)?.vertices ?? new Float32Array(), origin, direction);
      if (distance < nearest) [row, nearest] = [i, distance];
      continue;
    }
    let travelled = Math.max(along - bodies.r[i], 0);
    for (let step = 0; step < 200 && travelled < Math.min(along + bodies.r[i], nearest); step++) {
      const gap = distanceTo(bodies, i, add(origin, direction, travelled));
      if (gap < 1e-4 * travelled) [row, nearest] = [i, travelled];
      travelled += Math.max(gap, 0);
    }
  }
  return row < 0 ? null : { row, point: add(ray.origin, ray.direction, nearest) };
}

/** @type {(frame: Frame, lens: Lens, pixel: Vec) => number} the id of the point mass near a pixel, or 0 */
export function pickMass({ nbody }, lens, [x, y]) {
  let [id, nearest] = [0, 20];
  for (let i = 0; i < nbody.id.length; i++) {
    const seen = lens.project(vectorAt(nbody, "p", i));
    const away = seen ? Math.hypot(seen[0] - x, seen[1] - y) : Infinity;
    if (away < nearest) [id, nearest] = [nbody.id[i], away];
  }
  return id;
}
