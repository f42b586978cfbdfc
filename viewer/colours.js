// Colour scales, and the ranges that they span.

import { isHeated } from "./frame.js";

/** @import {Frame} from "./frame.js" */
/** @typedef {{title: string, low: number, high: number, stops: number[][]}} Scale with five sRGB stops */

/** For things that only need telling apart. */
export const SERIES = ["#ffc861", "#6cbcff", "#ff8577", "#86e3a2", "#d3a6ff", "#6ee7e0"];

/** @type {(hex: string) => number[]} */
export const rgbOf = (hex) => [1, 3, 5].map((at) => Number.parseInt(hex.slice(at, at + 2), 16) / 255);

/** @type {(rgb: number[]) => string} */
export const cssOf = (rgb) => `rgb(${rgb.map((x) => Math.round(255 * x)).join(" ")})`;

const FLOW = ["#2b3a94", "#2b83c9", "#37c2b1", "#a4e37a", "#fff7a1"].map(rgbOf);
const HEAT = ["#16205c", "#69309a", "#d2426f", "#fb9140", "#fff3b0"].map(rgbOf);

/** @type {(frames: Frame[]) => Scale} */
export function temperatureScale(frames) {
  const kelvins = frames.flatMap((frame) => frame.kelvin);
  const low = Math.min(...kelvins);
  return { title: "Temperature, K", low, high: frames.some(isHeated) ? Math.max(...kelvins) : low + 1, stops: HEAT };
}

/** @type {(frame: Frame) => number} a round number above nearly all of the particles' values */
function ceilingOf(frame) {
  const { points } = frame.fluid;
  const stride = 4 * Math.ceil(points.length / 4 / 1000);
  const sample = Float32Array.from(
    { length: Math.ceil(points.length / stride) },
    (_, i) => points[stride * i + 3],
  ).sort();
  const most = Math.max(sample[Math.floor(0.98 * sample.length)], frame.scalar === "speed" ? 0.1 : 10);
  const decade = 10 ** Math.floor(Math.log10(most));
  return decade * ([1, 1.5, 2, 3, 5, 7].find((step) => step * decade >= most) ?? 10);
}

/**
 * Returns the scale of the particles' scalar. It keeps the last one while that is near enough, so that the colours do not flicker.
 * @type {(frames: Frame[], last: Scale | null) => Scale}
 */
export function particleScale(frames, last) {
  const title = frames[0].scalar === "speed" ? "Speed, m/s" : "Pressure, Pa";
  const high = Math.max(...frames.map(ceilingOf));
  if (last?.title === title && high <= last.high && high > 0.4 * last.high) return last;
  return { title, low: 0, high, stops: FLOW };
}

/** @type {(scale: Scale) => Record<string, number[]>} what the shaders' ramp takes */
export const rampUniforms = ({ low, high, stops }) => ({ uRange: [low, high - low], uStops: stops.flat() });
