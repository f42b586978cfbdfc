// Joints, as lines from each body's centre to its anchor, and between the anchors.

import { Lines } from "../gl/lines.js";

/** @import {Frame} from "../frame.js" */
/** @import {View} from "../renderer.js" */

const COLOUR = [0.95, 0.85, 0.55, 0.9];

export class Joints {
  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    this.lines = new Lines(gl);
  }

  /** @param {Frame} frame */
  update({ joints: { paths } }) {
    const segments = [];
    for (let at = 0; at < paths.length; at += 3) {
      const isLastPoint = at % 12 === 9;
      if (!isLastPoint)
        segments.push(...paths.subarray(at, at + 3), 2, ...paths.subarray(at + 3, at + 6), 0, ...COLOUR);
    }
    this.lines.set(segments);
  }

  /** @param {View} view */
  drawClear({ uniforms }) {
    this.lines.draw(uniforms);
  }
}
