// Rigid bodies, as instances of one mesh for each kind of shape. A hull, mesh or compound has its own.

import { isPlane, SHAPE } from "../frame.js";
import { Program, Vertices } from "../gl/program.js";
import { LIGHTING } from "../gl/shading.js";
import { boxMesh, cylinderMesh, roundMesh } from "./meshes.js";

/** @import {Frame} from "../frame.js" */
/** @import {Uniforms} from "../gl/program.js" */
/** @import {Lab} from "../lab.js" */
/** @import {View} from "../renderer.js" */
/** @import {Surface} from "../surfaces.js" */

const VERTEX = `
layout(location = 0) in vec4 vertex;
layout(location = 1) in vec4 vertexNormal;
layout(location = 2) in vec4 place; // and a capsule's half height
layout(location = 3) in vec4 turn;
layout(location = 4) in vec4 extent; // and 1 for a box, or -1 for a surface with no pattern
layout(location = 5) in vec4 look; // the colour, and the row
uniform mat4 uMatrix;
out vec3 point, normal, local;
flat out vec4 size, paint;
vec3 rotate(vec3 v) { return v + 2.0 * cross(turn.xyz, cross(turn.xyz, v) + turn.w * v); }
void main() {
  local = vertex.xyz * extent.xyz + vec3(0, vertex.w * place.w, 0);
  point = place.xyz + rotate(local);
  normal = rotate(vertexNormal.xyz);
  size = extent;
  paint = look;
  gl_Position = uMatrix * vec4(point, 1.0);
}`;

// A box's edges and every other octant of a round body are darker, so that spin shows.
const FRAGMENT = `${LIGHTING}
uniform float uSelected;
in vec3 point, normal, local;
flat in vec4 size, paint;
out vec4 colour;
void main() {
  vec3 pixel = fwidth(local) + 1e-12, side = clamp(local / pixel, -1.0, 1.0);
  vec3 rim = clamp((abs(local) - size.xyz + 0.07 * min(size.x, min(size.y, size.z))) / pixel, 0.0, 1.0);
  float dark = size.w > 0.5 ? clamp(rim.x + rim.y + rim.z - 1.0, 0.0, 1.0) : 0.5 - 0.5 * side.x * side.y * side.z;
  if (size.w < -0.5) dark = 0.0;
  vec3 n = normalize(size.w < -0.5 && !gl_FrontFacing ? -normal : normal), base = paint.rgb * paint.rgb;
  colour = vec4(shade(point, n, base * (1.0 - 0.42 * dark) + 0.012 * (1.0 - dark), 0.35), 1.0);
  float outline = size.w > 0.5 ? dark : smoothstep(0.5, 0.3, dot(n, normalize((uEye - point) / uDistance)));
  if (paint.w == uSelected) colour.rgb = mix(colour.rgb, vec3(0.45, 1.0, 0.75), 0.08 + 0.85 * outline);
}`;

/** Above this many, round bodies get a coarser mesh. */
const MANY = 600;

export class Bodies {
  /** @type {Map<Surface, Vertices>} */
  #surfaces = new Map();

  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    this.gl = gl;
    this.program = new Program(gl, VERTEX, FRAGMENT);
    this.depthProgram = new Program(gl, VERTEX, "void main() {}");
    this.meshes = [roundMesh(40), roundMesh(12), boxMesh(), cylinderMesh(48)].map((mesh) =>
      new Vertices(gl, 2, 4).set(mesh),
    );
  }

  /** @type {(frame: Frame, lab: Lab) => void} */
  update({ bodies: b, surfaces, materials }, lab) {
    const colourOf = (/** @type {number} */ row) =>
      surfaces.get(row)?.colour ?? lab.materialOf(b.mat_id[row], materials).color;
    /** @type {number[][]} */
    const instances = [[], [], [], []];
    for (let i = 0; i < b.id.length; i++) {
      if (b.shape[i] >= SHAPE.hull || isPlane(b, i)) continue;
      const isCylinder = b.shape[i] === SHAPE.cylinder;
      const isBox = b.shape[i] === SHAPE.box;
      const isCapsule = b.shape[i] === SHAPE.capsule;
      const radius = isCapsule ? b.sx[i] : b.r[i];
      const into = instances[isBox ? 2 : isCylinder ? 3 : Number(b.id.length > MANY)];
      into.push(b.px[i], b.py[i], b.pz[i], isCapsule ? b.sy[i] : 0, b.qx[i], b.qy[i], b.qz[i], b.qw[i]);
      if (isBox) into.push(b.sx[i], b.sy[i], b.sz[i], 1);
      else if (isCylinder) into.push(b.sx[i], b.sy[i], b.sx[i], 0);
      else into.push(radius, radius, radius, 0);
      into.push(...colourOf(i), i);
    }
    for (const [i, mesh] of this.meshes.entries()) mesh.setInstances(instances[i]);

    const unused = this.#surfaces;
    this.#surfaces = new Map();
    for (const [i, surface] of surfaces) {
      if (b.shape[i] < SHAPE.hull) continue;
      const mesh = unused.get(surface) ?? new Vertices(this.gl, 2, 4).set(surface.vertices);
      const pose = [b.px[i], b.py[i], b.pz[i], 0, b.qx[i], b.qy[i], b.qz[i], b.qw[i]];
      mesh.setInstances([...pose, 1, 1, 1, -1, ...colourOf(i), i]);
      this.#surfaces.set(surface, mesh);
      unused.delete(surface);
    }
    for (const mesh of unused.values()) mesh.dispose();
  }

  #drawMeshes() {
    const { gl } = this;
    gl.enable(gl.CULL_FACE);
    for (const mesh of this.meshes) mesh.draw(gl.TRIANGLES);
    gl.disable(gl.CULL_FACE);
    for (const mesh of this.#surfaces.values()) mesh.draw(gl.TRIANGLES);
  }

  /** @param {Uniforms} uniforms */
  drawDepth(uniforms) {
    this.depthProgram.use(uniforms);
    this.#drawMeshes();
  }

  /** @param {View} view */
  drawSolid({ frame, lab, uniforms }) {
    this.program.use({ ...uniforms, uSelected: frame.bodies.id.indexOf(lab.selection) });
    this.#drawMeshes();
  }
}
