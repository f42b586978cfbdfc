// A small line chart against time.

import { duration, within } from "../format.js";

/** @typedef {{colour: string, isDashed: boolean, points: number[][]}} Series its points are a time and a value */

/** @type {(canvas: HTMLCanvasElement, all: Series[], range?: (number | null)[]) => void} an end of the range that is null follows the values */
export function drawChart(canvas, all, range = []) {
  const { clientWidth: width, clientHeight: height } = canvas;
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  const pen = canvas.getContext("2d");
  const points = all.flatMap((series) => series.points).filter((point) => point.every(Number.isFinite));
  if (!pen || points.length === 0) return;
  const [[start, end], [low, high]] = [0, 1].map((axis) => {
    const [least, most] = [Math.min, Math.max].map(
      (pick, side) =>
        (axis === 1 ? range[side] : null) ??
        points.reduce((x, point) => pick(x, point[axis]), (axis === 1 ? range[1 - side] : null) ?? points[0][axis]),
    );
    const margin = most - least > 1e-9 * Math.abs(most) ? 0 : 1e-3 * Math.abs(most) || 1;
    return [least - axis * margin, most + margin];
  });
  pen.scale(devicePixelRatio, devicePixelRatio);
  Object.assign(pen, {
    font: "11px system-ui, sans-serif",
    fillStyle: "#9aa6ba",
    textBaseline: "middle",
    lineJoin: "round",
  });
  const levels = [low, (low + high) / 2, high];
  const labels = levels.map((value) => within(value, high - low));
  const [left, top, bottom] = [
    Math.max(38, ...labels.map((label) => pen.measureText(label).width + 6)),
    7,
    height - 18,
  ];
  const xOf = (/** @type {number} */ time) => left + ((width - left - 2) * (time - start)) / (end - start);
  const yOf = (/** @type {number} */ value) => bottom - ((bottom - top) * (value - low)) / (high - low);

  pen.fillText(duration(start), left, height - 6);
  pen.textAlign = "right";
  pen.fillText(duration(end), width, height - 6);
  for (const [i, value] of levels.entries()) pen.fillText(labels[i], left - 5, yOf(value));
  pen.fillStyle = "#323b4d";
  for (const value of levels) pen.fillRect(left, Math.round(yOf(value)), width - left, 1);
  pen.rect(0, 0, width, bottom + 3); // a value beyond the range leaves the chart
  pen.clip();
  for (const { colour, isDashed, points } of all) {
    Object.assign(pen, { strokeStyle: colour, lineWidth: 1.6 });
    pen.setLineDash(isDashed ? [4, 3] : []);
    pen.beginPath();
    for (const [time, value] of points) pen.lineTo(xOf(time), yOf(value));
    pen.stroke();
    const [time, value] = points.at(-1) ?? [];
    Object.assign(pen, { fillStyle: colour }).fillRect(xOf(time) - 2, yOf(value) - 2, 4, 4);
  }
}
