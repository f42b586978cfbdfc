// One world on the page: its stream, its canvas, and the words over it.

import { call, listWorlds, send, worldPath } from "./api.js";
import { attempt, button, element, messageOf, toast } from "./dom.js";
import { count, duration, number } from "./format.js";
import { decodeFrame } from "./frame.js";
import { placePins } from "./pins.js";
import { watchPointer } from "./pointer.js";
import { Renderer } from "./renderer.js";
import { Stream } from "./stream.js";
import { Surfaces } from "./surfaces.js";

/** @import {Summary} from "./api.js" */
/** @import {Frame} from "./frame.js" */
/** @import {Lab} from "./lab.js" */

const NO_WEBGL =
  "This browser has no WebGL2, so it cannot draw the world. Turn on hardware acceleration, or try another browser. The controls and plots still work.";

export class Pane {
  /** @type {Frame | null} */
  frame = null;
  /** @type {Frame | null} the stream's newest, which is the frame unless the past is showing */
  present = null;
  /** @type {number | null} the tick that is showing in place of the present */
  pastTick = null;
  #isFetchingPast = false;
  #options = "";
  /** @type {Renderer | null} */
  #renderer = null;
  /** @type {WebGL2RenderingContext | null} */
  #gl = null;
  #troubles = { stream: "", graphics: "" };
  #request = 0;
  #wasDown = false;
  #surfaces = new Surfaces(
    () => this.call("GET", `/shapes${this.pastQuery}`),
    () => this.#showSurfaces(),
  );

  /**
   * @param {Lab} lab
   * @param {Summary} world
   */
  constructor(lab, { id, name }) {
    this.lab = lab;
    this.id = id;
    this.name = name;
    this.path = worldPath(id);
    this.canvas = element("canvas", { tabIndex: 0, ariaLabel: "The world. Keys are listed under Help." });
    this.readout = element("span");
    this.notice = element("p", { className: "notice", role: "alert", hidden: true });
    this.pins = element("div");
    const caption = element("div", { className: "caption" }, element("b", {}, name || id), this.readout);
    const hide = () => lab.show(lab.panes.filter((pane) => pane !== this));
    const close = button("×", hide, { className: "close", ariaLabel: "Stop showing this world" });
    this.element = element("section", { className: "pane" }, this.canvas, this.pins, caption, close, this.notice);
    this.stream = new Stream(
      id,
      (frame) => this.#receive(frame),
      () => this.#findAgain(),
    );
    this.resizes = new ResizeObserver(() => (lab.camera.isPlaced ? this.redraw() : lab.fit()));
    this.resizes.observe(this.element);
    this.canvas.addEventListener("webglcontextlost", (event) => {
      event.preventDefault(); // which asks for it back
      this.#renderer = null;
      this.#troubles.graphics = "The browser took the graphics away. Waiting for them to come back…";
      this.redraw();
    });
    this.canvas.addEventListener("webglcontextrestored", () => this.#startGraphics());
    this.#startGraphics();
    watchPointer(this);
  }

  #startGraphics() {
    this.#gl = this.canvas.getContext("webgl2", { alpha: false, preserveDrawingBuffer: true }); // so that "Save image" works
    try {
      this.#renderer = this.#gl && new Renderer(this.#gl);
      this.#troubles.graphics = this.#gl ? "" : NO_WEBGL;
    } catch (error) {
      this.#troubles.graphics = `WebGL2 failed: ${messageOf(error)}`;
    }
    this.redraw();
  }

  dispose() {
    this.stream.close();
    this.resizes.disconnect();
    cancelAnimationFrame(this.#request);
    this.#request = -1; // so that it is never drawn again
    this.#gl?.getExtension("WEBGL_lose_context")?.loseContext(); // a page may have only a few
  }

  get isLost() {
    return this.#troubles.stream !== "";
  }

  /** Whether firmware steps the world, in which case the page must only queue events. */
  get hasBoard() {
    return !!this.present?.board;
  }

  /** Whether no tick is coming. */
  get isStill() {
    const stats = this.present?.stats;
    return !this.hasBoard && (!stats || stats.paused || stats.rate === 0);
  }

  /** What a read adds to its route, to be of the moment that is showing. */
  get pastQuery() {
    return this.pastTick === null ? "" : `?at_tick=${this.pastTick}`;
  }

  /**
   * Shows a past tick, or the present for null. The world is not changed.
   * @param {number | null} tick
   */
  async lookAt(tick) {
    this.pastTick = tick;
    if (tick === null && this.present) this.#show(this.present);
    if (this.#isFetchingPast) return;
    this.#isFetchingPast = true;
    try {
      const wanted = () => (this.pastTick === null ? "" : `${this.path}/frame${this.pastQuery}&${this.#options}`);
      for (let fetched = ""; wanted() !== "" && wanted() !== fetched; ) {
        fetched = wanted();
        const frame = decodeFrame(await (await send("GET", fetched)).arrayBuffer());
        if (this.pastTick !== null) this.#show(frame);
      }
    } finally {
      this.#isFetchingPast = false;
    }
  }

  get lens() {
    return this.lab.camera.lens(Math.max(this.element.clientWidth, 1), Math.max(this.element.clientHeight, 1));
  }

  /** @type {(method: string, route: string, body?: object) => Promise<any>} calls one of this world's routes */
  async call(method, route, body) {
    if (this.hasBoard && ["/control", "/restore", "/fork"].includes(route))
      throw new Error("Firmware is stepping this world, so the page cannot play, step, fork or restore it.");
    const reply = await call(method, this.path + route, body);
    if (method !== "GET" && this.pastTick !== null) await this.lookAt(null); // a change is to the present
    return reply;
  }

  /** @type {(...events: object[]) => Promise<(number | null)[]>} applies events now, and returns what they create */
  async apply(...events) {
    const { created } = await this.call("POST", "/events", { events });
    await this.flush();
    return created;
  }

  /** Applies the events that are waiting, unless the firmware's next tick is to. */
  async flush() {
    if (!this.hasBoard) await this.call("POST", "/control", { action: "flush" });
  }

  /** Follows a change of the lab's settings. */
  refresh() {
    const { water, slice, at } = this.lab.display;
    const options = {
      ...(water !== "surface" && { scalar: water }),
      ...(slice !== "off" && { slice, at: String(at) }),
    };
    this.stream.follow(options);
    const [before, now] = [this.#options, String(new URLSearchParams(options))];
    this.#options = now;
    if (now !== before && this.pastTick !== null) attempt(() => this.lookAt(this.pastTick));
    this.element.classList.toggle("active", this === this.lab.active);
    this.redraw();
  }

  redraw() {
    this.#request ||= requestAnimationFrame(() => {
      this.#request = 0;
      this.#draw();
    });
  }

  /** @param {Frame} frame */
  #receive(frame) {
    const known = this.present?.event_errors;
    for (const error of frame.event_errors) if (known && !known.includes(error)) toast(error);
    this.present = frame;
    this.#troubles.stream = "";
    this.#wasDown = false;
    this.#show(this.pastTick === null ? frame : (this.frame ?? frame));
  }

  /** @param {Frame} frame */
  #show(frame) {
    this.frame = { ...frame, surfaces: this.#surfaces.of(frame.bodies) };
    this.lab.receive();
    this.redraw();
  }

  #showSurfaces() {
    this.frame &&= { ...this.frame, surfaces: this.#surfaces.of(this.frame.bodies) };
    this.redraw();
  }

  /** A server that has restarted may hold the same scene under another id. */
  async #findAgain() {
    const worlds = await listWorlds().catch(() => null);
    if (worlds?.some(({ id }) => id === this.id)) return true;
    this.#wasDown ||= worlds === null;
    const successor = this.#wasDown && worlds?.find(({ name }) => name !== null && name === this.name);
    if (successor && this.lab.panes.includes(this)) this.lab.show([successor]);
    this.#troubles.stream = worlds
      ? "This world no longer exists. Pick another, or open a scene."
      : "The server cannot be reached. Reconnecting…";
    this.redraw();
    return false;
  }

  #draw() {
    const { frame, canvas, lens, lab } = this;
    const halt = frame?.halted && `The world halted at ${frame.halted}. Restore a snapshot to revive it.`;
    const trouble = this.#troubles.stream || halt || frame?.stats.stalled || this.#troubles.graphics;
    if (this.notice.textContent !== trouble) Object.assign(this.notice, { textContent: trouble, hidden: !trouble });
    if (!frame) return;
    const [width, height] = [lens.width, lens.height].map((side) => Math.round(side * Math.min(devicePixelRatio, 2)));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    this.#renderer?.draw(frame, lens, lab);
    placePins(this.pins, frame, lens, lab);
    this.readout.textContent = describe(frame, this.pastTick !== null);
    this.stream.answer();
  }
}

/** @type {(frame: Frame, isPast: boolean) => string} */
function describe({ time, tick, stats, nbody, dt, board }, isPast) {
  const isSlow = stats.tps * dt < 0.9 * stats.rate;
  const pace = `${number(stats.tps, 2)} ticks/s${isSlow ? ` (${number(stats.tps * dt, 2)}× real time)` : ""}`;
  return [
    duration(time),
    `tick ${tick}`,
    isPast
      ? "in the past"
      : board
        ? "stepped by firmware"
        : stats.paused
          ? "paused"
          : `${pace} · ${stats.tick_ms.toFixed(1)} ms a tick`,
    stats.bodies && count(stats.bodies, "body", "bodies"),
    stats.fluid && `${count(stats.fluid, "particle", "particles")} · ${stats.quality}`,
    nbody.id.length && count(nbody.id.length, "point mass", "point masses"),
  ]
    .filter(Boolean)
    .join(" · ");
}
