// An orbiting camera. Its depths are in units of its own distance, so it works at any scale.

import { add, centreOf, clamp, cornersOf, cross, dot, matrixOf, scale, sub, unit } from "./math.js";

/** @import {Box, Ray, Vec} from "./math.js" */

const TAN_HALF_ANGLE = 0.3;
const [NEAR, FAR] = [0.02, 200];

export class Camera {
  yaw = 0.44;
  pitch = 0.36;
  distance = 10;
  target = [0, 0, 0];
  /** Whether the user has panned or zoomed, after which the camera stops following the scene. */
  isPlaced = false;

  /** @returns {Vec[]} right, up and back */
  get axes() {
    const { yaw, pitch } = this;
    const back = [Math.sin(yaw) * Math.cos(pitch), Math.sin(pitch), Math.cos(yaw) * Math.cos(pitch)];
    const right = [Math.cos(yaw), 0, -Math.sin(yaw)];
    return [right, cross(back, right), back];
  }

  /** @type {(across: number, up: number) => void} in radians */
  orbit(across, up) {
    this.yaw += across;
    this.pitch = clamp(this.pitch + up, -1.55, 1.55);
  }

  /** @type {(across: number, up: number) => void} in shares of the view's height */
  pan(across, up) {
    const [right, upward] = this.axes;
    const height = 2 * TAN_HALF_ANGLE * this.distance;
    this.target = add(add(this.target, right, across * height), upward, up * height);
    this.isPlaced = true;
  }

  /** @param {number} factor above 1 to come closer */
  zoom(factor) {
    this.distance = clamp(this.distance / factor, 1e-12, 1e32);
    this.isPlaced = true;
  }

  /** @type {(box: Box, aspect: number) => number} the distance from its centre at which all of a box is seen */
  distanceFor(box, aspect) {
    const [right, up, back] = this.axes;
    const needed = cornersOf(box).map((corner) => {
      const p = sub(corner, centreOf(box));
      return (
        dot(p, back) + Math.max(Math.abs(dot(p, right)) / aspect / 0.92, Math.abs(dot(p, up)) / 0.86) / TAN_HALF_ANGLE
      );
    });
    return Math.max(...needed);
  }

  /** @type {(box: Box, aspect: number) => void} */
  fit(box, aspect) {
    this.target = centreOf(box);
    this.distance = this.distanceFor(box, aspect);
    // The near corner hangs lowest, so centre what is seen. That makes room for the tools too.
    const lens = this.lens(aspect, 1);
    const heights = cornersOf(box).map((corner) => lens.project(corner)?.[1] ?? 0.5);
    this.pan(0, 0.49 - (Math.min(...heights) + Math.max(...heights)) / 2);
    this.isPlaced = false;
  }

  /** @type {(width: number, height: number) => Lens} */
  lens(width, height) {
    return new Lens(this, width, height);
  }
}

/** The camera at one moment, on a picture of some size. Pixels run right and down. */
export class Lens {
  /**
   * @param {Camera} camera
   * @param {number} width
   * @param {number} height
   */
  constructor(camera, width, height) {
    const [right, up, back] = camera.axes;
    this.right = right;
    this.up = up;
    this.back = back;
    this.width = width;
    this.height = height;
    this.distance = camera.distance;
    this.eye = add(camera.target, this.back, camera.distance);
    /** In pixels. */
    this.focal = height / 2 / TAN_HALF_ANGLE;
    /** The device depth of a point w away is depthScale + depthOffset / w. */
    this.depthTerms = [(FAR + NEAR) / (FAR - NEAR), (-2 * FAR * NEAR) / (FAR - NEAR)];
    const forward = scale(this.back, -1 / camera.distance);
    this.matrix = matrixOf(this.eye, [
      [scale(this.right, (2 * this.focal) / width / camera.distance), 0],
      [scale(this.up, (2 * this.focal) / height / camera.distance), 0],
      [scale(forward, this.depthTerms[0]), this.depthTerms[1]],
      [forward, 0],
    ]);
  }

  /** @type {(x: number, y: number) => Ray} */
  ray(x, y) {
    const through = add(
      add(scale(this.back, -this.focal), this.right, x - this.width / 2),
      this.up,
      this.height / 2 - y,
    );
    return { origin: this.eye, direction: unit(through) };
  }

  /** @type {(point: Vec) => Vec | null} its pixel, unless it is behind the camera */
  project(point) {
    const p = sub(point, this.eye);
    const perMetre = -this.focal / dot(p, this.back);
    if (!(perMetre > 0)) return null;
    return [this.width / 2 + perMetre * dot(p, this.right), this.height / 2 - perMetre * dot(p, this.up)];
  }
}
