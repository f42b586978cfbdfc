// Line segments of a width in pixels, which WebGL's own lines cannot have.

import { Program, Vertices } from "./program.js";

/** @import {Uniforms} from "./program.js" */

const VERTEX = `
layout(location = 0) in vec4 corner;
layout(location = 1) in vec4 from;
layout(location = 2) in vec4 to;
layout(location = 3) in vec4 colour;
uniform mat4 uMatrix;
uniform vec2 uViewport;
uniform float uPixelRatio;
out vec4 paint;
void main() {
  vec4 a = uMatrix * vec4(from.xyz, 1.0), b = uMatrix * vec4(to.xyz, 1.0);
  const float near = 0.021; // an end behind the camera is cut off
  if (a.w < near && b.w > near) a = mix(a, b, (near - a.w) / (b.w - a.w));
  if (b.w < near && a.w > near) b = mix(b, a, (near - b.w) / (a.w - b.w));
  vec2 along = normalize((b.xy / b.w - a.xy / a.w) * uViewport + 1e-9);
  gl_Position = mix(a, b, corner.x);
  gl_Position.xy += vec2(-along.y, along.x) * corner.y * from.w * uPixelRatio / uViewport * gl_Position.w;
  paint = vec4(colour.rgb * colour.a, colour.a);
}`;

const FRAGMENT = `
in vec4 paint;
out vec4 colour;
void main() { colour = paint; }`;

export class Lines {
  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    this.gl = gl;
    this.program = new Program(gl, VERTEX, FRAGMENT);
    this.vertices = new Vertices(gl, 1, 3).set([0, -1, 0, 0, 1, -1, 0, 0, 0, 1, 0, 0, 1, 1, 0, 0]);
  }

  /** @param {number[]} segments for each: from, the width, to, 0, and red, green, blue and opacity */
  set(segments) {
    this.vertices.setInstances(segments);
  }

  /** @param {Uniforms} uniforms */
  draw(uniforms) {
    this.program.use(uniforms);
    this.vertices.draw(this.gl.TRIANGLE_STRIP);
  }
}
