// Draws a frame as a stack of layers. To show a new kind of thing, add a layer to the list.

import { isVastFloor, vectorAt } from "./frame.js";
import { bindCanvas, createTexture, Target } from "./gl/target.js";
import { Bodies } from "./layers/bodies.js";
import { Contacts } from "./layers/contacts.js";
import { Ground } from "./layers/ground.js";
import { HeatSlice } from "./layers/heat.js";
import { Joints } from "./layers/joints.js";
import { Masses } from "./layers/masses.js";
import { Particles } from "./layers/particles.js";
import { Planes } from "./layers/planes.js";
import { WaterSurface } from "./layers/surface.js";
import { centreOf, cross, emptyBox, include, length, matrixOf, scale, sizeOf, unit } from "./math.js";

/** @import {Lens} from "./camera.js" */
/** @import {Frame} from "./frame.js" */
/** @import {Uniforms} from "./gl/program.js" */
/** @import {Lab} from "./lab.js" */
/**
 * @typedef {object} View
 * @property {Frame} frame
 * @property {Lab} lab
 * @property {Lens} lens
 * @property {Uniforms} uniforms
 * @property {(matrix: number[]) => void} drawDepth of all that is solid
 */
/**
 * @typedef {object} Layer
 * @property {(frame: Frame, lab: Lab) => void} [update] when the frame has changed
 * @property {(uniforms: Uniforms) => void} [drawDepth] casts a shadow, and hides water
 * @property {(view: View) => void} [drawSolid]
 * @property {(view: View) => void} [drawClear] in order, with premultiplied alpha, writing no depth
 */

const SUN = unit([-0.35, 0.85, 0.4]);
const SHADOW_SIZE = 2048;

export class Renderer {
  /** @type {Frame | null} */
  #drawn = null;

  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    this.gl = gl;
    const particles = new Particles(gl);
    /** @type {Layer[]} */
    this.layers = [new Ground(gl), new Planes(gl), new Bodies(gl), particles, new Joints(gl), new Masses(gl)];
    // Without float targets, the water stays particles.
    particles.standsIn = gl.getExtension("EXT_color_buffer_float") === null;
    if (!particles.standsIn) this.layers.push(new WaterSurface(gl, particles.vertices));
    this.layers.push(new HeatSlice(gl), new Contacts(gl));
    const depth = createTexture(gl, gl.DEPTH_COMPONENT24, SHADOW_SIZE, SHADOW_SIZE, gl.LINEAR);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_COMPARE_MODE, gl.COMPARE_REF_TO_TEXTURE);
    this.shadow = new Target(gl, [SHADOW_SIZE, SHADOW_SIZE], null, depth);
    this.sunView = { matrix: [0], texel: 0 };
  }

  /** @param {number[]} matrix */
  #drawDepth(matrix) {
    for (const layer of this.layers) layer.drawDepth?.({ uMatrix: matrix });
  }

  /** @type {(frame: Frame, lens: Lens, lab: Lab) => void} */
  draw(frame, lens, lab) {
    const { gl, layers } = this;
    gl.enable(gl.DEPTH_TEST);
    gl.disable(gl.BLEND);
    gl.depthMask(true);
    if (frame !== this.#drawn) {
      this.#drawn = frame;
      for (const layer of layers) layer.update?.(frame, lab);
      this.sunView = sunViewOf(frame);
      this.shadow.bind(gl.DEPTH_BUFFER_BIT);
      this.#drawDepth(this.sunView.matrix);
    }
    const uniforms = {
      uMatrix: lens.matrix,
      uEye: lens.eye,
      uDistance: lens.distance,
      uFocal: lens.focal,
      uDepthTerms: lens.depthTerms,
      uViewport: [gl.drawingBufferWidth, gl.drawingBufferHeight],
      uPixelRatio: gl.drawingBufferHeight / lens.height,
      uSun: SUN,
      uSunMatrix: this.sunView.matrix,
      uShadow: this.shadow.texture,
      uShadowTexel: this.sunView.texel,
    };
    /** @type {View} */
    const view = { frame, lab, lens, uniforms, drawDepth: (matrix) => this.#drawDepth(matrix) };
    bindCanvas(gl);
    gl.clearColor(0.106, 0.125, 0.169, 1); // the page's --back
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    for (const layer of layers) layer.drawSolid?.(view);
    gl.enable(gl.BLEND);
    gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
    gl.depthMask(false);
    for (const layer of layers) layer.drawClear?.(view);
  }
}

/** @type {(frame: Frame) => {matrix: number[], texel: number}} a parallel view of the bodies that cast shadows */
function sunViewOf({ bodies, bounds }) {
  let box = emptyBox();
  for (let i = 0; i < bodies.id.length; i++) {
    if (!isVastFloor(bodies, i)) include(box, vectorAt(bodies, "p", i), bodies.r[i]);
  }
  if (!(box.max[0] > box.min[0])) box = bounds;
  const radius = length(sizeOf(box)) / 2;
  const across = unit(cross(SUN, [0, 0, 1]));
  const matrix = matrixOf(centreOf(box), [
    [scale(across, 1 / radius), 0],
    [scale(cross(SUN, across), 1 / radius), 0],
    [scale(SUN, -1 / radius), 0],
    [[0, 0, 0], 1],
  ]);
  return { matrix, texel: (2 * radius) / SHADOW_SIZE };
}
