// The water as its particles, coloured by their scalar.

import { rampUniforms } from "../colours.js";
import { Program, Vertices } from "../gl/program.js";
import { RAMP } from "../gl/shading.js";

/** @import {Frame} from "../frame.js" */
/** @import {View} from "../renderer.js" */

/** A vertex shader that makes each particle a square sprite of uRadius, which is in camera distances. */
export const SPRITE = `
layout(location = 0) in vec4 particle;
uniform mat4 uMatrix;
uniform float uRadius, uFocal, uPixelRatio;
out float away, value;
void main() {
  gl_Position = uMatrix * vec4(particle.xyz, 1.0);
  away = gl_Position.w;
  value = particle.w;
  gl_PointSize = max(2.0 * uRadius * uFocal * uPixelRatio / away, 1.5);
}`;

/** ball() returns the normal of a sprite's ball, as the camera sees it, and gives the fragment its depth. */
export const BALL = `
uniform float uRadius;
uniform vec2 uDepthTerms;
in float away, value;
vec3 ball() {
  vec2 at = vec2(2.0, -2.0) * (gl_PointCoord - 0.5);
  if (dot(at, at) > 1.0) discard;
  float towards = sqrt(1.0 - dot(at, at));
  gl_FragDepth = 0.5 + 0.5 * (uDepthTerms.x + uDepthTerms.y / (away - uRadius * towards));
  return vec3(at, towards);
}`;

const FRAGMENT = `${BALL}${RAMP}
out vec4 colour;
void main() {
  colour = vec4(ramp(value) * (0.6 + 0.45 * max(dot(ball(), vec3(-0.3, 0.55, 0.78)), 0.0)), 1.0);
}`;

export class Particles {
  /** Whether to draw them even when a surface is asked for. */
  standsIn = false;

  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    this.gl = gl;
    this.program = new Program(gl, SPRITE, FRAGMENT);
    this.vertices = new Vertices(gl, 1);
  }

  /** @param {Frame} frame */
  update(frame) {
    this.vertices.set(frame.fluid.points);
  }

  /** @param {View} view */
  drawSolid({ frame, lab, lens, uniforms }) {
    if (!lab.scales.particles || (lab.display.water === "surface" && !this.standsIn)) return;
    this.program.use({
      ...uniforms,
      ...rampUniforms(lab.scales.particles),
      uRadius: (0.45 * frame.pitch) / lens.distance,
    });
    this.vertices.draw(this.gl.POINTS);
  }
}
