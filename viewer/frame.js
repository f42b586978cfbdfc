// Binary frames. The format is in docs/streams.md.

import { emptyBox, include, length, sub } from "./math.js";

/** @import {Material} from "./api.js" */
/** @import {Box, Vec} from "./math.js" */
/** @typedef {Record<string, Float64Array | Float32Array | Uint8Array>} Columns */
/**
 * @typedef {object} Frame
 * @property {number} tick
 * @property {number} time
 * @property {string} hash
 * @property {number} dt
 * @property {Box} bounds
 * @property {boolean} container
 * @property {boolean} [board]
 * @property {number} [vehicles] how many
 * @property {string} [halted]
 * @property {string[]} event_errors
 * @property {number} pitch m between particles
 * @property {string} scalar what each particle's fourth number is
 * @property {[number, number]} kelvin the coldest and the hottest cell
 * @property {Material[]} [materials] the world's own
 * @property {{axis: number, at: number, width: number, height: number} | null} slice
 * @property {{tps: number, tick_ms: number, bodies: number, fluid: number, quality: string, auto: boolean, paused: boolean, rate: number, earliest_tick: number, stalled?: string, chaos?: boolean}} stats
 * @property {Columns} bodies
 * @property {Map<number, import("./surfaces.js").Surface>} surfaces by row of the bodies; the pane adds them
 * @property {Columns} contacts
 * @property {Columns} nbody
 * @property {Columns} heat_sources
 * @property {Columns} ports
 * @property {Columns} joints
 * @property {Columns} fluid
 * @property {Columns} heat
 * @property {import("./grid/session.js").Grid} [grid]
 */

/** The codes of the bodies' shape and motion columns. */
export const SHAPE = { sphere: 0, capsule: 1, box: 2, cylinder: 3, hull: 4, mesh: 5, compound: 6 };
export const MOTION = { dynamic: 0, static: 1, kinematic: 2 };

/** @type {Record<string, Float64ArrayConstructor | Float32ArrayConstructor | Uint8ArrayConstructor>} */
const ARRAYS = { f64: Float64Array, f32: Float32Array, u8: Uint8Array };

/** @type {(message: ArrayBuffer) => Frame} */
export function decodeFrame(message) {
  const start = 4 + new DataView(message).getUint32(0, true);
  const frame = JSON.parse(new TextDecoder().decode(new Uint8Array(message, 4, start - 4)));
  for (const { group, name, type, offset, length } of frame.columns) {
    frame[group] ??= {};
    frame[group][name] = new ARRAYS[type](message, start + offset, length);
  }
  return frame;
}

/** @type {(group: Columns, prefix: string, row: number, axes?: string) => Vec} such as px, py and pz for "p" */
export const vectorAt = (group, prefix, row, axes = "xyz") => [...axes].map((axis) => group[prefix + axis][row]);

/** @type {(frame: Frame) => boolean} point masses take no notice of the container */
export const isOrbital = (frame) => frame.nbody.id.length > 0 && frame.stats.bodies + frame.stats.fluid === 0;

/** @type {(frame: Frame) => boolean} it belongs on the grid page */
export const hasOnlyAGrid = (frame) =>
  !!frame.grid && frame.stats.bodies + frame.stats.fluid + frame.nbody.id.length === 0;

/** @type {(frame: Frame) => boolean} */
export const isHeated = (frame) => frame.kelvin[1] - frame.kelvin[0] > 1e-6;

/** @type {(bodies: Columns, row: number) => boolean} one that would make all else a speck, if it were framed */
export const isVastFloor = (bodies, row) => bodies.motion[row] === MOTION.static && bodies.r[row] > 10;

/** @type {(bodies: Columns, row: number) => boolean} of a robot */
export const isLink = (bodies, row) => bodies.robot[row] > 0;

/** @type {(bodies: Columns, row: number) => boolean} a plane of MJCF's, which is the +z face of a box 2 km wide */
export const isPlane = (bodies, row) =>
  isLink(bodies, row) && isVastFloor(bodies, row) && bodies.shape[row] === SHAPE.box && bodies.sx[row] === 1000;

/** @type {(bodies: Columns, robot: number) => number} of the moving links with that robot column, in N on Earth */
export function weightOf(bodies, robot) {
  let mass = 0;
  for (let i = 0; i < bodies.robot.length; i++) {
    if (bodies.robot[i] === robot && bodies.motion[i] === MOTION.dynamic) mass += bodies.m[i];
  }
  return 9.81 * mass;
}

/** @type {(frame: Frame) => Box} what the camera should hold */
export function extentOf(frame) {
  const { bodies, nbody, fluid } = frame;
  const box = frame.container && !isOrbital(frame) ? structuredClone(frame.bounds) : emptyBox();
  if (!frame.container) {
    for (let i = 0; i < bodies.id.length; i++) {
      const room = bodies.motion[i] !== MOTION.dynamic ? 1 : isLink(bodies, i) ? 1.3 : 3;
      if (!isVastFloor(bodies, i)) include(box, vectorAt(bodies, "p", i), room * bodies.r[i]);
    }
    for (let i = 0; i < fluid.points.length; i += 4) include(box, fluid.points.subarray(i, i + 3), frame.pitch);
  }
  if (nbody.id.length > 0) include(box, ...orbitsOf(nbody));
  return box.max[0] > box.min[0] ? box : frame.bounds;
}

/** @type {(masses: Columns) => [Vec, number]} a ball about the centre of mass, which changes little as they turn */
function orbitsOf(masses) {
  const sum = (/** @type {(row: number) => number} */ term) =>
    Array.from(masses.m, (_, i) => term(i)).reduce((a, b) => a + b);
  const total = sum((i) => masses.m[i]);
  const centre = [masses.px, masses.py, masses.pz].map((column) => sum((i) => masses.m[i] * column[i]) / total);
  let radius = 0;
  for (let i = 0; i < masses.m.length; i++) radius = Math.max(radius, length(sub(vectorAt(masses, "p", i), centre)));
  return [centre, 0.8 * radius]; // the camera frames the corners of a box
}
