// The planes of robots' files. Only the part about the camera is drawn, since triangles 2 km wide lose their depth.

import { isPlane, vectorAt } from "../frame.js";
import { Program, square } from "../gl/program.js";
import { LIGHTING, RECTANGLE } from "../gl/shading.js";
import { add, dot, rotate, scale, sub } from "../math.js";
import { FLOOR } from "./ground.js";

/** @import {View} from "../renderer.js" */

const FRAGMENT = `${LIGHTING}${FLOOR}
uniform vec3 uAcross, uAlong;
in vec3 point;
in vec2 share;
out vec4 colour;
void main() {
  vec3 paint = floorPaint(gridLine(vec2(dot(point, uAcross), dot(point, uAlong))));
  float haze = smoothstep(0.1, 0.5, length(share - 0.5));
  colour = vec4(mix(shade(point, cross(uAcross, uAlong), paint, 0.0), vec3(0.106, 0.125, 0.169), haze), 1.0);
}`;

/** How far a plane is drawn, in distances of the camera. */
const REACH = 8;

export class Planes {
  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    this.gl = gl;
    this.program = new Program(gl, RECTANGLE, FRAGMENT);
    this.square = square(gl);
  }

  /** @param {View} view */
  drawSolid({ frame: { bodies }, lens, uniforms }) {
    for (let i = 0; i < bodies.robot.length; i++) {
      if (!isPlane(bodies, i)) continue;
      const turn = vectorAt(bodies, "q", i, "xyzw");
      const [uAcross, uAlong, normal] = [0, 1, 2].map((axis) =>
        rotate(
          turn,
          [0, 1, 2].map((k) => Number(k === axis)),
        ),
      );
      const height = dot(sub(lens.eye, vectorAt(bodies, "p", i)), normal) - bodies.sz[i];
      if (height <= 0) continue; // from below it would hide everything
      const [uEdgeU, uEdgeV] = [uAcross, uAlong].map((edge) => scale(edge, 2 * REACH * lens.distance));
      const uCorner = add(add(lens.eye, normal, -height), add(uEdgeU, uEdgeV), -0.5);
      const uSpacing = 10 ** Math.floor(Math.log10(lens.distance / 6));
      this.program.use({ ...uniforms, uAcross, uAlong, uCorner, uEdgeU, uEdgeV, uSpacing });
      this.square.draw(this.gl.TRIANGLE_STRIP);
    }
  }
}
