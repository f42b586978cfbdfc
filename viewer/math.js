/** @typedef {number[]} Vec three numbers, or four for a quaternion */
/** @typedef {{min: Vec, max: Vec}} Box */
/** @typedef {{origin: Vec, direction: Vec}} Ray with a unit direction */

/** @type {(x: number, low: number, high: number) => number} */
export const clamp = (x, low, high) => Math.min(Math.max(x, low), high);
/** @type {(a: Vec, b: Vec, s?: number) => Vec} a + s·b */
export const add = (a, b, s = 1) => a.map((x, i) => x + s * b[i]);
/** @type {(a: Vec, b: Vec) => Vec} */
export const sub = (a, b) => add(a, b, -1);
/** @type {(a: Vec, s: number) => Vec} */
export const scale = (a, s) => a.map((x) => x * s);
/** @type {(a: Vec, b: Vec) => number} */
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
/** @type {(a: Vec, b: Vec) => Vec} */
export const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
/** @type {(a: Vec) => number} */
export const length = (a) => Math.hypot(...a);
/** @type {(a: Vec) => Vec} */
export const unit = (a) => scale(a, 1 / length(a));

/** @type {(q: Vec, v: Vec) => Vec} turns v back by the quaternion */
export function unrotate(q, v) {
  const t = scale(cross(v, q), 2);
  return add(add(v, t, q[3]), cross(t, q));
}

/** @type {(q: Vec, v: Vec) => Vec} */
export const rotate = (q, v) => unrotate([-q[0], -q[1], -q[2], q[3]], v);

/** @type {(box: Box) => Vec} */
export const sizeOf = (box) => sub(box.max, box.min);
/** @type {(box: Box) => Vec} */
export const centreOf = (box) => add(box.min, sizeOf(box), 0.5);
/** @type {(box: Box) => Vec[]} bit k of the index picks the high side of axis k */
export const cornersOf = (box) =>
  [0, 1, 2, 3, 4, 5, 6, 7].map((i) => box.min.map((low, axis) => ((i >> axis) & 1 ? box.max[axis] : low)));
/** @type {(box: Box, p: Vec, inset?: number) => Vec} the nearest point that is inset inside the box */
export const confine = (box, p, inset = 0) => p.map((x, i) => clamp(x, box.min[i] + inset, box.max[i] - inset));

/** @returns {Box} */
export const emptyBox = () => ({ min: [Infinity, Infinity, Infinity], max: [-Infinity, -Infinity, -Infinity] });

/** @type {(box: Box, p: ArrayLike<number>, radius?: number) => void} grows the box to hold a ball */
export function include(box, p, radius = 0) {
  for (let axis = 0; axis < 3; axis++) {
    box.min[axis] = Math.min(box.min[axis], p[axis] - radius);
    box.max[axis] = Math.max(box.max[axis], p[axis] + radius);
  }
}

/** @type {(ray: Ray, point: Vec, normal: Vec) => Vec | null} */
export function meetPlane(ray, point, normal) {
  const distance = dot(sub(point, ray.origin), normal) / dot(ray.direction, normal);
  return distance > 0 && Number.isFinite(distance) ? add(ray.origin, ray.direction, distance) : null;
}

/**
 * Returns the matrix, by columns, that takes p to (row·(p − origin) + offset) for each of four rows.
 * @type {(origin: Vec, rows: [Vec, number][]) => number[]}
 */
export function matrixOf(origin, rows) {
  const full = rows.map(([row, offset]) => [...row, offset - dot(row, origin)]);
  return [0, 1, 2, 3].flatMap((column) => full.map((row) => row[column]));
}
