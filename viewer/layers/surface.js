// The water as one surface, made in screen space as in internal/render/water.go: particles leave a
// depth and a thickness in each pixel, the depths are smoothed, and their slope is the normal.

import { Program, square } from "../gl/program.js";
import { bindCanvas, createTexture, Target } from "../gl/target.js";
import { length, scale, sizeOf, sub } from "../math.js";
import { BALL, SPRITE } from "./particles.js";

/** @import {Vertices} from "../gl/program.js" */
/** @import {View} from "../renderer.js" */

/** In pitches: the least that closes the gaps of a lattice. */
const DROP_RADIUS = 0.85;
/** The surface is made at no more pixels than this, and stretched. */
const MOST_PIXELS = 900_000;

const SCREEN = `
layout(location = 0) in vec4 corner;
out vec2 uv;
void main() {
  uv = corner.xy;
  gl_Position = vec4(2.0 * uv - 1.0, 0.0, 1.0);
}`;

const DEPTH = `${BALL}
out float depth;
void main() { depth = away - uRadius * ball().z; }`;

// In pitches. Each drop is a soft blob that holds one cubic pitch.
const THICKNESS = `${BALL}
out float thickness;
void main() { thickness = 0.88 * pow(ball().z, 2.0); }`;

// Taking both sides or neither keeps a sloping surface flat up to its edge.
const SMOOTH = `
uniform sampler2D uSource;
uniform vec2 uAxis;
uniform float uPitch, uReach;
in vec2 uv;
out float depth;
void main() {
  depth = texture(uSource, uv).r;
  if (depth == 0.0) return;
  float reach = max(uReach / depth, 1.0), step = ceil(reach / 7.0), sum = depth, weights = 1.0;
  for (float k = step; k <= reach; k += step) {
    float before = textureLod(uSource, uv - k * uAxis, 0.0).r, after = textureLod(uSource, uv + k * uAxis, 0.0).r;
    float bend = abs(before + after - 2.0 * depth) / (5.0 * uPitch);
    float weight = min(before, after) > 0.0 ? (1.0 - k / (reach + step)) * max(1.0 - bend, 0.0) : 0.0;
    sum += weight * (before + after);
    weights += 2.0 * weight;
  }
  depth = sum / weights;
}`;

// Drops bulge through the container, so the surface is cut by it, and drawn flat against it.
const SHADE = `
uniform sampler2D uSource, uThickness;
uniform vec2 uSize;
uniform vec3 uSun, uRight, uUp, uBack, uLow, uHigh; // the container is from the eye, in camera distances
uniform float uSurfaceFocal, uDeep, uPitch;
in vec2 uv;
out vec4 colour;
vec3 pointAt(vec2 at) { return vec3((at - 0.5) * uSize / uSurfaceFocal, -1.0) * texture(uSource, at).r; }
vec3 tangent(vec3 here, vec2 step) { // on the gentler side, so that it does not reach over an edge
  vec3 ahead = pointAt(uv + step / uSize) - here, behind = here - pointAt(uv - step / uSize);
  return abs(ahead.z) < abs(behind.z) ? ahead : behind;
}
void main() {
  vec3 here = pointAt(uv);
  colour = vec4(0);
  if (here.z == 0.0) return;
  mat3 toWorld = mat3(uRight, uUp, uBack);
  vec3 normal = toWorld * normalize(cross(tangent(here, vec2(2, 0)), tangent(here, vec2(0, 2))) + vec3(0, 0, 1e-14));
  vec3 ray = toWorld * (here / -here.z) + 1e-9, toEye = -normalize(ray);
  vec3 enters = min(uLow / ray, uHigh / ray), leaves = max(uLow / ray, uHigh / ray);
  float enter = max(enters.x, max(enters.y, enters.z)), across = min(leaves.x, min(leaves.y, leaves.z)) - enter;
  vec3 wall = -sign(ray) * step(enter, enters);
  normal = normalize(mix(normal, wall, smoothstep(0.3, 0.15, (-here.z - enter) * abs(dot(ray, wall)) / uPitch)));

  float thickness = texture(uThickness, uv).r, absorbed = 1.0 - exp(-thickness / uDeep);
  vec3 own = mix(vec3(0.13, 0.6, 0.86), vec3(0.05, 0.34, 0.74), absorbed) * (0.7 + 0.5 * max(dot(normal, uSun), 0.0));
  colour = vec4(own, 1.0) * (0.4 + 0.32 * absorbed);
  float mirrored = 0.04 + 0.1 * max(normal.y, 0.0) + 0.7 * pow(1.0 - abs(dot(normal, toEye)), 2.5);
  vec3 sky = mix(vec3(0.12, 0.36, 0.62), vec3(0.66, 0.87, 1.0), smoothstep(-0.05, 0.55, reflect(-toEye, normal).y));
  colour = mix(colour, vec4(sky, 1.0), mirrored);
  colour = mix(colour, vec4(1), 0.5 * pow(max(dot(normal, normalize(uSun + toEye)), 0.0), 150.0));
  colour *= smoothstep(0.02, 0.45, thickness) * clamp(across * uSurfaceFocal / 2.0, 0.0, 1.0);
}`;

const COPY = `
uniform sampler2D uSource;
in vec2 uv;
out vec4 colour;
void main() { colour = texture(uSource, uv); }`;

export class WaterSurface {
  /** @type {Record<"front" | "spare" | "thickness" | "shaded", Target> | null} */
  #targets = null;
  /** @type {WebGLTexture | null} */
  #hidden = null;

  /**
   * @param {WebGL2RenderingContext} gl
   * @param {Vertices} particles
   */
  constructor(gl, particles) {
    this.gl = gl;
    this.particles = particles;
    this.square = square(gl);
    this.depth = new Program(gl, SPRITE, DEPTH);
    this.thickness = new Program(gl, SPRITE, THICKNESS);
    this.smooth = new Program(gl, SCREEN, SMOOTH);
    this.shade = new Program(gl, SCREEN, SHADE);
    this.copy = new Program(gl, SCREEN, COPY);
  }

  /** @param {number[]} size */
  #targetsOf(size) {
    const { gl } = this;
    if (this.#targets && String(this.#targets.front.size) === String(size)) return this.#targets;
    for (const target of Object.values(this.#targets ?? {})) target.dispose();
    gl.deleteTexture(this.#hidden);
    const texture = (/** @type {number} */ format, /** @type {number} */ filter) =>
      createTexture(gl, format, size[0], size[1], filter);
    this.#hidden = texture(gl.DEPTH_COMPONENT24, gl.NEAREST);
    this.#targets = {
      front: new Target(gl, size, texture(gl.R32F, gl.NEAREST), this.#hidden),
      spare: new Target(gl, size, texture(gl.R32F, gl.NEAREST), null),
      thickness: new Target(gl, size, texture(gl.R16F, gl.NEAREST), this.#hidden),
      shaded: new Target(gl, size, texture(gl.RGBA8, gl.LINEAR), null),
    };
    return this.#targets;
  }

  /** @param {View} view */
  drawClear({ frame, lab, lens, uniforms, drawDepth }) {
    if (lab.display.water !== "surface" || this.particles.count === 0) return;
    const { gl } = this;
    const ratio = Math.min(gl.drawingBufferHeight / lens.height, Math.sqrt(MOST_PIXELS / (lens.width * lens.height)));
    const size = [lens.width, lens.height].map((side) => Math.ceil(side * ratio));
    const { front, spare, thickness, shaded } = this.#targetsOf(size);
    const pitch = frame.pitch / lens.distance;
    const drops = { ...uniforms, uPixelRatio: ratio, uRadius: DROP_RADIUS * pitch };

    gl.disable(gl.BLEND);
    gl.depthMask(true);
    thickness.bind(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    gl.colorMask(false, false, false, false);
    drawDepth(lens.matrix);
    gl.colorMask(true, true, true, true);
    gl.depthMask(false);
    gl.enable(gl.BLEND);
    gl.blendFunc(gl.ONE, gl.ONE);
    this.thickness.use(drops);
    this.particles.draw(gl.POINTS);

    gl.disable(gl.BLEND);
    gl.depthMask(true);
    front.bind(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT); // whole behind solids, where it has no thickness to show
    this.depth.use(drops);
    this.particles.draw(gl.POINTS);

    gl.disable(gl.DEPTH_TEST);
    gl.depthMask(false);
    for (const pitches of [2.2, 1.4, 0.4]) {
      const reach = { uPitch: pitch, uReach: pitches * pitch * lens.focal * ratio };
      this.#pass(spare, this.smooth, { ...reach, uSource: front.texture, uAxis: [1 / size[0], 0] });
      this.#pass(front, this.smooth, { ...reach, uSource: spare.texture, uAxis: [0, 1 / size[1]] });
    }
    const [uLow, uHigh] = [frame.bounds.min, frame.bounds.max].map((corner, high) =>
      frame.container ? scale(sub(corner, lens.eye), 1 / lens.distance) : scale([1, 1, 1], high ? 1e3 : -1e3),
    );
    this.#pass(shaded, this.shade, {
      uSource: front.texture,
      uThickness: thickness.texture,
      uSize: size,
      uSurfaceFocal: lens.focal * ratio,
      uSun: uniforms.uSun,
      uRight: lens.right,
      uUp: lens.up,
      uBack: lens.back,
      uLow,
      uHigh,
      uPitch: pitch,
      uDeep: Math.max(length(sizeOf(frame.bounds)) / 5 / frame.pitch, 4),
    });

    gl.enable(gl.BLEND);
    gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
    this.#pass(null, this.copy, { uSource: shaded.texture });
    gl.enable(gl.DEPTH_TEST);
  }

  /** @type {(into: Target | null, program: Program, uniforms: View["uniforms"]) => void} */
  #pass(into, program, uniforms) {
    if (into) into.bind();
    else bindCanvas(this.gl);
    program.use(uniforms);
    this.square.draw(this.gl.TRIANGLE_STRIP);
  }
}
