// The forces on robots' links, as arrows from the points of contact.

import { vectorAt, weightOf } from "../frame.js";
import { Lines } from "../gl/lines.js";
import { add, cross, length, scale } from "../math.js";

/** @import {View} from "../renderer.js" */

const COLOUR = [1, 0.2, 0.85, 1];
/** The arrow of a force that would carry the heaviest robot, in distances of the camera. */
const WEIGHT_LENGTH = 0.12;

export class Contacts {
  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    this.gl = gl;
    this.lines = new Lines(gl);
  }

  /** @param {View} view */
  drawClear({ frame: { bodies, contacts }, lab, lens, uniforms }) {
    if (!lab.display.contacts || contacts.px.length === 0) return;
    const weight = Math.max(...[...new Set(bodies.robot)].filter(Boolean).map((robot) => weightOf(bodies, robot)));
    const segments = [];
    for (let i = 0; i < contacts.px.length; i++) {
      const [point, force] = [vectorAt(contacts, "p", i), vectorAt(contacts, "f", i)];
      // The square root lets a fingertip's touch and a landing share one picture.
      const arrow = scale(force, (WEIGHT_LENGTH * lens.distance) / Math.sqrt(length(force) * weight));
      const tip = add(point, arrow);
      const head = Math.min(0.3, (0.012 * lens.distance) / length(arrow));
      const barbs = [-0.5, 0.5].map((side) => add(tip, add(arrow, cross(arrow, lens.back), side), -head));
      for (const end of [point, ...barbs]) segments.push(...end, 2.5, ...tip, 0, ...COLOUR);
    }
    this.lines.set(segments);
    this.gl.disable(this.gl.DEPTH_TEST); // they point into the links
    this.lines.draw(uniforms);
    this.gl.enable(this.gl.DEPTH_TEST);
  }
}
