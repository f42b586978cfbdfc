// A plane of temperatures. It shows through water, but not through solids.

import { rampUniforms } from "../colours.js";
import { Program, square } from "../gl/program.js";
import { RAMP, RECTANGLE } from "../gl/shading.js";
import { createTexture } from "../gl/target.js";
import { add, sizeOf } from "../math.js";

/** @import {Frame} from "../frame.js" */
/** @import {View} from "../renderer.js" */

// Float textures cannot be filtered everywhere, so this interpolates by itself.
const FRAGMENT = `${RAMP}
uniform sampler2D uCells;
in vec2 share;
out vec4 colour;
void main() {
  vec2 size = vec2(textureSize(uCells, 0)), at = clamp(share * size - 0.5, vec2(0.0), size - 1.001), f = fract(at);
  ivec2 cell = ivec2(at);
  float low = mix(texelFetch(uCells, cell, 0).r, texelFetch(uCells, cell + ivec2(1, 0), 0).r, f.x);
  float high = mix(texelFetch(uCells, cell + ivec2(0, 1), 0).r, texelFetch(uCells, cell + ivec2(1, 1), 0).r, f.x);
  float kelvin = mix(low, high, f.y), disturbed = smoothstep(0.0, 0.08, abs(kelvin - 293.15) / uRange.y);
  colour = mix(0.4, 0.92, disturbed) * vec4(ramp(kelvin), 1.0); // what is behind shows where nothing is happening
}`;

export class HeatSlice {
  /** @type {WebGLTexture | null} */
  #cells = null;

  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    this.gl = gl;
    this.program = new Program(gl, RECTANGLE, FRAGMENT);
    this.square = square(gl);
  }

  /** @param {Frame} frame */
  update({ slice, heat }) {
    const { gl } = this;
    gl.deleteTexture(this.#cells);
    this.#cells = slice && createTexture(gl, gl.R32F, slice.width, slice.height, gl.NEAREST);
    if (slice) gl.texSubImage2D(gl.TEXTURE_2D, 0, 0, 0, slice.width, slice.height, gl.RED, gl.FLOAT, heat.slice);
  }

  /** @param {View} view */
  drawClear({ frame: { slice, bounds }, lab, uniforms }) {
    if (!slice || !this.#cells || !lab.scales.slice) return;
    const edges = [0, 1, 2].map((axis) => sizeOf(bounds).map((side, i) => (i === axis ? side : 0)));
    const [uEdgeU, uEdgeV] = edges.filter((_, axis) => axis !== slice.axis);
    const uCorner = add(bounds.min, edges[slice.axis], Math.max(slice.at, 0.002)); // just clear of the floor
    this.program.use({ ...uniforms, ...rampUniforms(lab.scales.slice), uCorner, uEdgeU, uEdgeV, uCells: this.#cells });
    this.square.draw(this.gl.TRIANGLE_STRIP);
  }
}
