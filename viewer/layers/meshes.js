// Unit shapes as triangles. A vertex is its position, the end of a capsule that it is on, its normal, and 0.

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
