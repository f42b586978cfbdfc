// The floor with its grid, and the edges of the bounds.

import { isOrbital, isPlane } from "../frame.js";
import { Lines } from "../gl/lines.js";
import { Program, square } from "../gl/program.js";
import { LIGHTING, RECTANGLE } from "../gl/shading.js";
import { cornersOf, sizeOf } from "../math.js";

/** @import {Frame} from "../frame.js" */
/** @import {View} from "../renderer.js" */

/** gridLine(place) is how much of a pixel the lines cover, and floorPaint(line) is its colour. */
export const FLOOR = `
uniform float uSpacing;
float grid(vec2 place, float spacing) {
  vec2 at = place / spacing, away = abs(fract(at + 0.5) - 0.5) / fwidth(at);
  return clamp(1.1 - min(away.x, away.y), 0.0, 1.0) * clamp(1.5 - 5.0 * length(fwidth(at)), 0.0, 1.0);
}
float gridLine(vec2 place) { return max(0.4 * grid(place, uSpacing), grid(place, 10.0 * uSpacing)); }
vec3 floorPaint(float line) { return mix(vec3(0.085, 0.1, 0.135), vec3(0.2, 0.24, 0.32), line); }
`;

const FRAGMENT = `${LIGHTING}${FLOOR}
uniform float uFilled;
in vec3 point;
out vec4 colour;
void main() {
  float line = gridLine(point.xz);
  colour = vec4(shade(point, vec3(0, 1, 0), floorPaint(line), 0.0), 1.0) * max(uFilled, 0.7 * line);
}`;

/** @type {(frame: Frame) => boolean} bounds that hold nothing in would only fight with a robot's own floor */
const showsBounds = (frame) =>
  !isOrbital(frame) && (frame.container || !frame.bodies.robot.some((_, row) => isPlane(frame.bodies, row)));

export class Ground {
  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    this.gl = gl;
    this.program = new Program(gl, RECTANGLE, FRAGMENT);
    this.square = square(gl);
    this.edges = new Lines(gl);
  }

  /** @param {Frame} frame */
  update(frame) {
    const corners = showsBounds(frame) ? cornersOf(frame.bounds) : [];
    const colour = [0.55, 0.65, 0.82, frame.container ? 0.5 : 0.15];
    const from = (/** @type {number[]} */ corner, /** @type {number} */ i) =>
      [1, 2, 4].flatMap((axis) => (i & axis ? [] : [...corner, 1.2, ...corners[i | axis], 0, ...colour]));
    this.edges.set(corners.flatMap(from));
  }

  /** @type {(view: View, filled: boolean) => void} */
  #drawFloor({ frame, uniforms }, filled) {
    const [width, , depth] = sizeOf(frame.bounds);
    const uSpacing = 10 ** Math.floor(Math.log10(Math.max(width, depth) / 5));
    const place = { uCorner: frame.bounds.min, uEdgeU: [width, 0, 0], uEdgeV: [0, 0, depth] };
    this.program.use({ ...uniforms, ...place, uSpacing, uFilled: Number(filled) });
    this.square.draw(this.gl.TRIANGLE_STRIP);
  }

  /** @type {(view: View) => boolean} it is only a grid from below, or when it holds nothing up */
  #isFilled({ frame, lens }) {
    return frame.container && lens.eye[1] > frame.bounds.min[1];
  }

  /** @param {View} view */
  drawSolid(view) {
    if (showsBounds(view.frame) && this.#isFilled(view)) this.#drawFloor(view, true);
  }

  /** @param {View} view */
  drawClear(view) {
    if (showsBounds(view.frame) && !this.#isFilled(view)) this.#drawFloor(view, false);
    this.edges.draw(view.uniforms);
  }
}
