// Drawing the grid, and where on the page its cells are.

import { element } from "../dom.js";

/** @import {Grid, Session} from "./session.js" */

/** A frame of more cells than this holds only what is in view. */
const MOST_CELLS = 1 << 20;
const [LEAST_ZOOM, MOST_ZOOM, MOST_PIXELS] = [0.1, 50, 32];

export class Board {
  canvas = element("canvas", { ariaLabel: "The grid" });
  /** The column and the row at the middle of the canvas. */
  centre = [0, 0];
  /** 1 fits the grid to the canvas. */
  zoom = 1;
  showsStrips = true;
  #cells = element("canvas");
  /** @type {Grid | null} */
  #grid = null;
  #isDue = false;
  #settling = 0;

  /** @param {Session} session */
  constructor(session) {
    this.session = session;
    new ResizeObserver(() => this.#moved()).observe(this.canvas);
    session.onGrid((grid) => {
      const before = this.#grid;
      if (grid === before) return;
      this.#grid = grid;
      this.#colour(grid);
      if (grid.width !== before?.width || grid.height !== before.height) this.fit();
      this.redraw();
    });
  }

  /** CSS pixels to a cell. */
  get scale() {
    const { width = 1, height = 1 } = this.#grid ?? {};
    return this.zoom * (Math.min(this.canvas.clientWidth / width, this.canvas.clientHeight / height) || 1);
  }

  /** @type {(event: MouseEvent) => number[]} the column and the row, with fractions */
  cellAt({ clientX, clientY }) {
    const { left, top, width, height } = this.canvas.getBoundingClientRect();
    return [clientX - left - width / 2, clientY - top - height / 2].map((x, i) => this.centre[i] + x / this.scale);
  }

  /** @type {(cell: number[]) => boolean} */
  holds([col, row]) {
    return !!this.#grid && Math.min(col, row) >= 0 && col < this.#grid.width && row < this.#grid.height;
  }

  fit() {
    this.zoom = 1;
    this.centre = [(this.#grid?.width ?? 0) / 2, (this.#grid?.height ?? 0) / 2];
    this.#moved();
  }

  /** @type {(factor: number, about?: number[]) => void} the cell stays where it is on the page */
  zoomBy(factor, about = this.centre) {
    const before = this.zoom;
    this.zoom = Math.min(
      Math.max(before * factor, LEAST_ZOOM),
      Math.max(MOST_ZOOM, (MOST_PIXELS * before) / this.scale),
    );
    this.centre = about.map((x, i) => x + ((this.centre[i] - x) * before) / this.zoom);
    this.#moved();
  }

  /** @param {number[]} pixels */
  panBy(pixels) {
    this.centre = this.centre.map((x, i) => x - pixels[i] / this.scale);
    this.#moved();
  }

  #moved() {
    this.redraw();
    clearTimeout(this.#settling);
    this.#settling = setTimeout(() => this.session.follow(this.#wanted()), 150);
  }

  /** @returns {Record<string, string>} */
  #wanted() {
    const grid = this.#grid;
    if (!grid || grid.width * grid.height <= MOST_CELLS) return {};
    const span = (/** @type {number} */ axis, /** @type {number} */ pixels, /** @type {number} */ cells) => {
      const half = pixels / this.scale / 2;
      const first = Math.min(Math.max(Math.floor(this.centre[axis] - half), 0), cells - 1);
      return [first, Math.max(Math.min(Math.ceil(this.centre[axis] + half), cells) - first, 1)];
    };
    const [col, cols] = span(0, this.canvas.clientWidth, grid.width);
    const [row, rows] = span(1, this.canvas.clientHeight, grid.height);
    const stride = Math.min(Math.max(Math.floor(1 / this.scale), 1), 65536);
    return Object.fromEntries(Object.entries({ row, col, rows, cols, stride }).map(([name, x]) => [name, String(x)]));
  }

  /** @param {Grid} grid */
  #colour({ window, palette, levels }) {
    const image = new ImageData(Math.ceil(window.cols / window.stride), Math.ceil(window.rows / window.stride));
    const rgba = Uint8Array.from({ length: 1024 }, (_, i) => (i % 4 === 3 ? 255 : palette[3 * (i >> 2) + (i % 4)]));
    const [colours, pixels] = [new Uint32Array(rgba.buffer), new Uint32Array(image.data.buffer)];
    for (let i = 0; i < levels.length; i++) pixels[i] = colours[levels[i]];
    Object.assign(this.#cells, { width: image.width, height: image.height });
    this.#cells.getContext("2d")?.putImageData(image, 0, 0);
  }

  redraw() {
    if (this.#isDue) return;
    this.#isDue = true;
    requestAnimationFrame(() => {
      this.#isDue = false;
      this.#draw();
    });
  }

  #draw() {
    const [{ canvas }, grid] = [this, this.#grid];
    Object.assign(canvas, {
      width: canvas.clientWidth * devicePixelRatio,
      height: canvas.clientHeight * devicePixelRatio,
    });
    const [pen, scale] = [canvas.getContext("2d"), this.scale * devicePixelRatio];
    if (!pen || !grid) return;
    const { row, col, stride } = grid.window;
    pen.setTransform(
      scale,
      0,
      0,
      scale,
      canvas.width / 2 - scale * this.centre[0],
      canvas.height / 2 - scale * this.centre[1],
    );
    pen.fillRect(0, 0, grid.width, grid.height);
    pen.imageSmoothingEnabled = scale * stride < 1; // or thin things would come and go
    pen.drawImage(this.#cells, col, row, stride * this.#cells.width, stride * this.#cells.height);
    pen.fillStyle = "#5cb3ff80";
    if (this.showsStrips)
      for (const strip of grid.strips.slice(1)) pen.fillRect(0, strip.row - 0.5 / scale, grid.width, 1 / scale);
  }
}
