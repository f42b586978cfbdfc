// The triangles of hulls, meshes and compounds, and the colours of links. Frames do not carry them, so they are
// fetched once for each body.

import { isLink, SHAPE } from "./frame.js";
import { boxMesh, cylinderMesh, flatMesh, roundMesh } from "./layers/meshes.js";
import { add, rotate } from "./math.js";

/** @import {Columns} from "./frame.js" */
/** @import {Vec} from "./math.js" */
/**
 * A body or a part, as /shapes gives it. Each has only the fields of its kind.
 * @typedef {{id: number, kind: string, radius: number, half_height?: number, half_extents?: Vec, points?: Vec[],
 *   vertices: Vec[], triangles?: number[][], parts?: Shape[], pos: Vec, quat: Vec, color?: Vec}} Shape
 */
/** @typedef {{vertices: Float32Array, summary: string, colour?: Vec}} Surface vertices are as in layers/meshes.js, in the body's frame */

/** @type {(part: Shape) => number[]} */
function partMesh(part) {
  const { kind, radius, half_height: half = 0, triangles, quat } = part;
  const stretch = triangles ? [1, 1, 1] : (part.half_extents ?? [radius, kind === "cylinder" ? half : radius, radius]);
  let mesh;
  if (triangles) mesh = flatMesh(part.points ?? part.vertices, triangles);
  else if (kind === "box") mesh = boxMesh();
  else mesh = kind === "cylinder" ? cylinderMesh(32) : roundMesh(24);
  const placed = [];
  for (let i = 0; i < mesh.length; i += 8) {
    const local = [mesh[i] * stretch[0], mesh[i + 1] * stretch[1] + mesh[i + 3] * half, mesh[i + 2] * stretch[2]];
    placed.push(...add(part.pos, rotate(quat, local)), 0, ...rotate(quat, mesh.slice(i + 4, i + 7)), 0);
  }
  return placed;
}

/** @type {(shape: Shape) => Surface} */
function surfaceOf({ parts, points, vertices, triangles = [], color }) {
  const [count, noun] = parts
    ? [parts.length, "part"]
    : points
      ? [points.length, "corner"]
      : [triangles.length, "triangle"];
  return {
    vertices: new Float32Array(parts ? parts.flatMap(partMesh) : flatMesh(points ?? vertices, triangles)),
    summary: `${count} ${noun}${count === 1 ? "" : "s"}`,
    colour: color,
  };
}

export class Surfaces {
  /** @type {Map<string, Surface | null>} null for a body that had gone by the time of the reply */
  #known = new Map();
  #isFetching = false;

  /**
   * @param {() => Promise<{shapes: Shape[]}>} fetchShapes
   * @param {() => void} onArrival
   */
  constructor(fetchShapes, onArrival) {
    this.fetchShapes = fetchShapes;
    this.onArrival = onArrival;
  }

  /** @type {(bodies: Columns) => Map<number, Surface>} those that have arrived, by row; it asks for the rest */
  of(bodies) {
    const [byRow, kept, missing] = [new Map(), new Map(), new Map()];
    for (let row = 0; row < bodies.id.length; row++) {
      if (bodies.shape[row] < SHAPE.hull && !isLink(bodies, row)) continue;
      const key = `${bodies.id[row]} ${bodies.shape[row]} ${bodies.r[row]}`; // a restore may give an id to another body
      const surface = this.#known.get(key);
      if (surface === undefined) missing.set(bodies.id[row], key);
      else kept.set(key, surface);
      if (surface) byRow.set(row, surface);
    }
    this.#known = kept;
    if (missing.size > 0 && !this.#isFetching) this.#fetch(missing);
    return byRow;
  }

  /** @param {Map<number, string>} keys by id */
  async #fetch(keys) {
    this.#isFetching = true;
    const reply = await this.fetchShapes().catch(() => null); // the pane reports a lost server, and the next frame asks again
    this.#isFetching = false;
    if (!reply) return;
    const shapes = new Map(reply.shapes.map((shape) => [shape.id, shape]));
    for (const [id, key] of keys) {
      const shape = shapes.get(id);
      this.#known.set(key, shape ? surfaceOf(shape) : null);
    }
    this.onArrival();
  }
}
