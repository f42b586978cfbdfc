// What the page is showing. Panels read it, change it, and listen to it.

import { gridPageOf } from "./api.js";
import { Camera } from "./camera.js";
import { particleScale, temperatureScale } from "./colours.js";
import { byId } from "./dom.js";
import { extentOf, hasOnlyAGrid, isHeated, isOrbital } from "./frame.js";
import { add, centreOf, emptyBox, include, length, sub } from "./math.js";
import { isExported } from "./page/kernel.js";
import { handOver } from "./page/scene.js";
import { Pane } from "./pane.js";

/** @import {Material, Summary} from "./api.js" */
/** @import {Scale} from "./colours.js" */
/** @import {Frame} from "./frame.js" */
/** @import {Vec} from "./math.js" */
/**
 * worlds: the panes have changed. frame: one has a new frame. settings: anything else has.
 * @typedef {"worlds" | "frame" | "settings"} Change
 */

export class Lab {
  /** @type {Pane[]} one world, or two side by side under one camera */
  panes = [];
  /** @type {Pane | null} the one that the panels act on */
  active = null;
  camera = new Camera();
  /** water is surface or a scalar, and slice is off or an axis. */
  display = { water: "surface", slice: "off", at: 0.5, contacts: true };
  /** @type {{particles: Scale | null, slice: Scale | null}} */
  scales = { particles: null, slice: null };
  tool = "wood";
  /** The id of a body or a point mass, or 0. A fork keeps ids, so it holds for both panes. */
  selection = 0;
  /** @type {{label: string, pos: Vec}[]} */
  probes = [];
  /** @type {Map<string, string>} the scenes that this page made worlds from, by id */
  sources = new Map();
  /** @type {Record<Change, (() => void)[]>} */
  #listeners = { worlds: [], frame: [], settings: [] };
  #isFresh = true;

  /** @param {Material[]} materials */
  constructor(materials) {
    this.materials = materials;
  }

  /** @type {(id: number, own?: Material[]) => Material} a world's own have the ids from 128 on */
  materialOf(id, own = []) {
    return this.materials[id] ?? own[id - 128];
  }

  /** @type {(changes: Change[], listener: () => void) => void} it is called at once too */
  on(changes, listener) {
    for (const change of changes) this.#listeners[change].push(listener);
    listener();
  }

  /** @param {Change} change */
  announce(change = "settings") {
    this.#updateScales();
    for (const listener of this.#listeners[change]) listener();
    if (change !== "frame") for (const pane of this.panes) pane.refresh();
  }

  /** @returns {Frame[]} */
  get frames() {
    return this.panes.flatMap((pane) => pane.frame ?? []);
  }

  /**
   * Shows these worlds, and makes the last the active one. If none of them was showing, it starts afresh.
   * @param {Summary[]} worlds
   */
  show(worlds) {
    const kept = this.panes.filter((pane) => worlds.some(({ id }) => id === pane.id));
    for (const pane of this.panes) if (!kept.includes(pane)) pane.dispose();
    if (kept.length === 0) {
      Object.assign(this, {
        camera: new Camera(),
        selection: 0,
        probes: [],
        display: { ...this.display, slice: "off" },
      });
      this.#isFresh = true;
    }
    this.panes = worlds.map((world) => kept.find((pane) => pane.id === world.id) ?? new Pane(this, world));
    this.active = this.panes.at(-1) ?? null;
    byId("panes").replaceChildren(...this.panes.map((pane) => pane.element));
    this.announce("worlds");
  }

  /** @param {string} id */
  gridPage(id) {
    return isExported ? handOver(this.sources.get(id)) : gridPageOf(id);
  }

  /** Takes in a pane's new frame. */
  receive() {
    const [frame] = this.frames;
    const isFirst = this.#isFresh;
    this.#isFresh = false;
    if (isFirst && this.panes.length === 1 && hasOnlyAGrid(frame)) location.replace(this.gridPage(this.panes[0].id));
    if (isFirst) this.resetView();
    else if (!this.camera.isPlaced) this.#keepInView();
    this.announce("frame");
    if (isFirst && isHeated(frame) && frame.stats.bodies + frame.stats.fluid === 0) {
      this.display.slice = "z"; // there would be nothing else to see
      this.announce();
    }
  }

  #extent() {
    const box = emptyBox();
    for (const { min, max } of this.frames.map(extentOf)) for (const corner of [min, max]) include(box, corner);
    return box;
  }

  #aspect() {
    const { clientWidth, clientHeight } = this.panes[0].element;
    return clientWidth / clientHeight || 1;
  }

  resetView() {
    this.camera = new Camera();
    if (this.frames.every(isOrbital)) this.camera.pitch = 0.9;
    this.fit();
  }

  fit() {
    if (this.frames.length > 0) this.camera.fit(this.#extent(), this.#aspect());
    for (const pane of this.panes) pane.redraw();
  }

  /** Follows what is leaving the picture. A container stays where it is. */
  #keepInView() {
    if (this.frames.every((frame) => frame.container && frame.nbody.id.length === 0)) return;
    const [{ camera }, box] = [this, this.#extent()];
    const drift = sub(centreOf(box), camera.target);
    const away = length(drift) / camera.distance;
    camera.target = add(camera.target, drift, away > 0.1 ? 1 - 0.1 / away : 0); // it may be a tenth off centre
    camera.distance = Math.max(camera.distance, 0.9 * camera.distanceFor(box, this.#aspect()));
  }

  /** Both panes share the scales, so that their colours can be compared. */
  #updateScales() {
    const { frames, scales } = this;
    const wet = frames.filter((frame) => frame.stats.fluid > 0);
    if (wet.length === 0) scales.particles = null;
    else
      scales.particles =
        wet[0].scalar === "temperature" ? temperatureScale(frames) : particleScale(wet, scales.particles);
    scales.slice = frames.some((frame) => frame.slice) ? temperatureScale(frames) : null;
  }
}
