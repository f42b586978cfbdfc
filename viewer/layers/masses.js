// Point masses, with trails. They have no size, so each is drawn against the heaviest.

import { rgbOf, SERIES } from "../colours.js";
import { vectorAt } from "../frame.js";
import { Lines } from "../gl/lines.js";
import { Program, Vertices } from "../gl/program.js";

/** @import {Frame} from "../frame.js" */
/** @import {View} from "../renderer.js" */

const VERTEX = `
layout(location = 0) in vec4 place; // and the radius in pixels
layout(location = 1) in vec4 look; // the colour, and the row
uniform mat4 uMatrix;
uniform float uPixelRatio;
flat out vec4 paint;
void main() {
  gl_Position = uMatrix * vec4(place.xyz, 1.0);
  gl_PointSize = 5.0 * place.w * uPixelRatio;
  paint = look;
}`;

const FRAGMENT = `
uniform float uSelected;
flat in vec4 paint;
out vec4 colour;
void main() {
  float radii = 5.0 * length(gl_PointCoord - 0.5), disc = smoothstep(1.08, 0.92, radii);
  colour = vec4(paint.rgb * 0.45 * pow(max(1.0 - radii / 2.5, 0.0), 2.0), 0.0);
  colour = mix(colour, vec4(mix(vec3(1.0), paint.rgb, min(0.35 + radii * radii, 1.0)), 1.0), disc);
  if (paint.w == uSelected) colour = mix(colour, vec4(0.45, 1.0, 0.75, 1.0), smoothstep(0.22, 0.1, abs(radii - 2.0)));
}`;

const COLOURS = SERIES.map(rgbOf);
/** Only the first TRAILED masses leave trails, of up to TRAIL_LENGTH frames. */
const [TRAILED, TRAIL_LENGTH] = [64, 360];

export class Masses {
  /** @type {Map<number, number[][]>} by id */
  #trails = new Map();
  #tick = -1;

  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    this.gl = gl;
    this.program = new Program(gl, VERTEX, FRAGMENT);
    this.points = new Vertices(gl, 2);
    this.lines = new Lines(gl);
  }

  /** @param {Frame} frame */
  update({ nbody: m, tick }) {
    const n = m.id.length;
    const [points, largest] = [new Float32Array(8 * n), Math.max(13 / n ** 0.25, 1.2)];
    let heaviest = 0;
    for (const mass of m.m) heaviest = Math.max(heaviest, mass);
    for (let i = 0; i < n; i++) {
      const radius = largest * Math.max(Math.cbrt(m.m[i] / heaviest), 0.45);
      points.set([m.px[i], m.py[i], m.pz[i], radius, ...colourOf(m.id[i]), i], 8 * i);
    }
    this.points.set(points);

    const older = tick < this.#tick ? new Map() : this.#trails; // a restore takes the past back
    this.#trails = new Map();
    const segments = [];
    for (let i = 0; i < Math.min(n, TRAILED); i++) {
      const trail = (older.get(m.id[i]) ?? []).slice(-TRAIL_LENGTH);
      if (tick !== this.#tick) trail.push(vectorAt(m, "p", i));
      this.#trails.set(m.id[i], trail);
      for (let k = 1; k < trail.length; k++) {
        segments.push(...trail[k - 1], 2, ...trail[k], 0, ...colourOf(m.id[i]), (0.85 * k) / trail.length);
      }
    }
    this.lines.set(segments);
    this.#tick = tick;
  }

  /** @param {View} view */
  drawClear({ frame, lab, uniforms }) {
    this.lines.draw(uniforms);
    this.program.use({ ...uniforms, uSelected: frame.nbody.id.indexOf(lab.selection) });
    this.points.draw(this.gl.POINTS);
  }
}

/** @param {number} id */
const colourOf = (id) => COLOURS[(id - 1) % COLOURS.length];
