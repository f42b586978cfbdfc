// The floor with its grid, and the edges of the bounds.

import { isOrbital } from "../frame.js";
import { Lines } from "../gl/lines.js";
import { Program, square } from "../gl/program.js";
import { LIGHTING, RECTANGLE } from "../gl/shading.js";
import { cornersOf, sizeOf } from "../math.js";

/** @import {Frame} from "../frame.js" */
/** @import {View} from "../renderer.js" */

const FRAGMENT = `${LIGHTING}
uniform float uSpacing, uFilled;
in vec3 point;
out vec4 colour;
float grid(float spacing) {
  vec2 at = point.xz / spacing, away = abs(fract(at + 0.5) - 0.5) / fwidth(at);
  return clamp(1.1 - min(away.x, away.y), 0.0, 1.0) * clamp(1.5 - 5.0 * length(fwidth(at)), 0.0, 1.0);
}
void main() {
  float line = max(0.4 * grid(uSpacing), grid(10.0 * uSpacing));
  vec3 paint = mix(vec3(0.085, 0.1, 0.135), vec3(0.2, 0.24, 0.32), line);
  colour = vec4(shade(point, vec3(0, 1, 0), paint, 0.0), 1.0) * max(uFilled, 0.7 * line);
}`;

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
    const corners = isOrbital(frame) ? [] : cornersOf(frame.bounds);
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
    if (!isOrbital(view.frame) && this.#isFilled(view)) this.#drawFloor(view, true);
  }

  /** @param {View} view */
  drawClear(view) {
    if (!isOrbital(view.frame) && !this.#isFilled(view)) this.#drawFloor(view, false);
    this.edges.draw(view.uniforms);
  }
}
