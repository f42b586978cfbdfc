// Unit shapes as triangles. A vertex is its position, the end of a capsule that it is on, its normal, and 0.

import { cross, sub, unit } from "../math.js";

/** @type {(corners: number[][]) => number[]} */
const quad = ([a, b, c, d]) => [a, b, c, a, c, d].flat();

/**
 * Returns a ball whose halves can be drawn apart into a capsule.
 * @param {number} sides a multiple of 4
 */
export function roundMesh(sides) {
  const rings = [-1, 1].flatMap((end) =>
    Array.from({ length: sides / 4 + 1 }, (_, i) => ({
      end,
      latitude: (2 * Math.PI * i) / sides + ((end - 1) * Math.PI) / 4,
    })),
  );
  const vertex = (/** @type {number} */ ring, /** @type {number} */ side) => {
    const [{ end, latitude }, longitude] = [rings[ring], (2 * Math.PI * side) / sides];
    const normal = [
      Math.cos(latitude) * Math.sin(longitude),
      Math.sin(latitude),
      Math.cos(latitude) * Math.cos(longitude),
    ];
    return [...normal, end, ...normal, 0];
  };
  return rings
    .slice(1)
    .flatMap((_, ring) =>
      Array.from({ length: sides }, (_, side) =>
        quad([vertex(ring, side), vertex(ring, side + 1), vertex(ring + 1, side + 1), vertex(ring + 1, side)]),
      ).flat(),
    );
}

export function boxMesh() {
  return [0, 1, 2, 3, 4, 5].flatMap((face) => {
    const [axis, side] = [face % 3, face < 3 ? 1 : -1];
    const turned = (/** @type {number[]} */ v) => v.map((_, i) => v[(i + 3 - axis) % 3]);
    const corner = (/** @type {number} */ u, /** @type {number} */ v) => [
      ...turned([side, side * u, v]),
      0,
      ...turned([side, 0, 0]),
      0,
    ];
    return quad([corner(-1, -1), corner(1, -1), corner(1, 1), corner(-1, 1)]);
  });
}

/** @param {number} sides */
export function cylinderMesh(sides) {
  const out = (/** @type {number} */ side) => [
    Math.sin((2 * Math.PI * side) / sides),
    0,
    Math.cos((2 * Math.PI * side) / sides),
  ];
  /** @type {(radial: number[], y: number, normal: number[]) => number[]} */
  const vertex = (radial, y, normal) => [radial[0], y, radial[2], 0, ...normal, 0];
  return Array.from({ length: sides }, (_, side) => {
    const [a, b, centre] = [out(side), out(side + 1), [0, 0, 0]];
    return [
      ...quad([vertex(a, -1, a), vertex(b, -1, b), vertex(b, 1, b), vertex(a, 1, a)]),
      ...[centre, a, b].flatMap((radial) => vertex(radial, 1, [0, 1, 0])),
      ...[centre, b, a].flatMap((radial) => vertex(radial, -1, [0, -1, 0])),
    ];
  }).flat();
}

/** @type {(points: number[][], triangles: number[][]) => number[]} each triangle with its own normal */
export const flatMesh = (points, triangles) =>
  triangles.flatMap((triangle) => {
    const [a, b, c] = triangle.map((corner) => points[corner]);
    const normal = unit(cross(sub(b, a), sub(c, a)));
    return Number.isFinite(normal[0]) ? [a, b, c].flatMap((point) => [...point, 0, ...normal, 0]) : [];
  });
