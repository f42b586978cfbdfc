// One world's grid as the page knows it. Controls read it, change it, and listen to it.

import { call, request, send, worldPath } from "../api.js";
import { decodeFrame } from "../frame.js";
import { Stream } from "../stream.js";

/** @import {Frame} from "../frame.js" */
/** @typedef {{default: number, min: number, max: number, step?: number, usual_max?: number, description?: string}} Param */
/** @typedef {{name: string, description?: string, params?: Record<string, Param>, presets?: Record<string, object>}} Rule */
/**
 * @typedef {object} Grid
 * @property {string} rule
 * @property {Rule} info
 * @property {Record<string, number | number[]> | null} params
 * @property {string} preset
 * @property {string} boundary
 * @property {number} width
 * @property {number} height
 * @property {number} population
 * @property {number} mass
 * @property {boolean} client_stepped
 * @property {boolean} two_state
 * @property {number} max_workers
 * @property {{row: number, col: number, rows: number, cols: number, stride: number}} window what levels holds
 * @property {{row: number, rows: number, step_ms: number, halo_ms: number, node?: string}[]} strips
 * @property {Uint8Array} palette
 * @property {Uint8Array} levels
 */

export class Session {
  /** @type {Frame | null} */
  present = null;
  /** @type {number | null} */
  pastTick = null;
  /** Why no frames come, or empty. */
  trouble = "";
  /** @type {Frame | null} */
  #past = null;
  #isFetchingPast = false;
  /** @type {Record<string, string>} */
  #window = {};
  /** @type {(() => void)[]} */
  #listeners = [];
  /** @type {Promise<unknown>} */
  #sending = Promise.resolve();
  #nextAnswer = 0;

  /**
   * @param {string} id
   * @param {number} fps
   */
  constructor(id, fps) {
    this.id = id;
    this.stream = new Stream(
      id,
      (frame) => this.#receive(frame, 1000 / fps),
      () => this.#isThere(),
    );
    this.stream.follow({});
  }

  /** The timeline asks a page for its active world. */
  get active() {
    return this;
  }

  get frame() {
    return this.#past ?? this.present;
  }

  /** @type {(changes: unknown, listener: () => void) => void} it is called at every change, and at once */
  on(_, listener) {
    this.#listeners.push(listener);
    listener();
  }

  /** @param {(grid: Grid, frame: Frame) => void} listener */
  onGrid(listener) {
    this.on([], () => this.frame?.grid && listener(this.frame.grid, this.frame));
  }

  announce() {
    for (const listener of this.#listeners) listener();
  }

  /** @type {(frame: Frame, period: number) => void} */
  #receive(frame, period) {
    Object.assign(this, { present: frame, trouble: "" });
    if (this.pastTick !== null && this.pastTick >= frame.tick) this.pastTick = this.#past = null;
    this.announce();
    this.#nextAnswer = Math.max(this.#nextAnswer + period, performance.now());
    setTimeout(() => requestAnimationFrame(() => this.stream.answer(1)), this.#nextAnswer - performance.now());
  }

  async #isThere() {
    this.trouble = await request("GET", worldPath(this.id)).then(
      () => "",
      (error) => `${error.message} Trying again…`,
    );
    this.announce();
    return this.trouble === "";
  }

  /** @param {Record<string, string>} window the part of a vast grid that is in view */
  follow(window) {
    if (String(new URLSearchParams(window)) === String(new URLSearchParams(this.#window))) return;
    this.#window = window;
    this.stream.follow(window);
    if (this.pastTick !== null) this.lookAt(this.pastTick).catch(() => {});
  }

  /** @param {number | null} tick */
  async lookAt(tick) {
    this.pastTick = tick;
    if (tick === null) this.#past = null;
    this.announce();
    if (tick === null || this.#isFetchingPast) return;
    this.#isFetchingPast = true;
    try {
      const query = new URLSearchParams({ ...this.#window, at_tick: String(tick) });
      const frame = decodeFrame(await (await send("GET", `${worldPath(this.id)}/frame?${query}`)).arrayBuffer());
      if (this.pastTick !== null) this.#past = frame;
    } finally {
      this.#isFetchingPast = false;
    }
    if (this.pastTick === tick) this.announce();
    else await this.lookAt(this.pastTick);
  }

  /** @type {(method: string, route: string, body?: object) => Promise<any>} requests arrive in the order they were made */
  call(method, route, body) {
    const reply = this.#sending.then(() => call(method, worldPath(this.id) + route, body));
    this.#sending = reply.catch(() => {});
    return reply;
  }

  /** @param {...object} events */
  async apply(...events) {
    await this.lookAt(null);
    return this.call("POST", "/events", { events, now: true });
  }

  /** @param {object} body */
  async control(body) {
    await this.lookAt(null);
    return this.call("POST", "/control", body);
  }

  /** @param {object} event one that starts the grid again */
  async restart(event) {
    await this.control({ action: "pause" });
    await this.apply(event);
  }
}
