// Play, step, speed and fork.

import { control, fork, playOrPause, stepOnce } from "../actions.js";
import { LONG_TICK } from "../api.js";
import { button, byId, menu, setChoices } from "../dom.js";
import { number } from "../format.js";

/** @import {Lab} from "../lab.js" */

/** @type {(dt: number, rate: number) => [string, string][]} the usual rates, and the present one */
function speeds(dt, rate) {
  /** @type {[number, string][]} */
  const rates = [
    [0.25, "¼×"],
    [0.5, "½×"],
    [1, "1×"],
    [2, "2×"],
    [4, "4×"],
  ];
  if (dt > LONG_TICK) {
    rates.splice(0, rates.length, [1, "Real time"]);
    for (const ticks of [15, 60, 240, 960]) rates.push([ticks * dt, `${ticks} ticks/s`]);
  }
  if (!rates.some(([usual]) => usual === rate)) rates.push([rate, `${number(rate, 3)}×`]);
  return rates.map(([value, label]) => [String(value), label]);
}

/** @param {Lab} lab */
export function addTransport(lab) {
  const play = button("Pause", () => playOrPause(lab), { className: "primary", title: "Space" });
  const speed = menu("Speed", speeds(0, 1), (rate) => control(lab, { action: "set_rate", rate: Number(rate) }));
  const controls = [
    play,
    button("Step", () => stepOnce(lab), { title: "Take one tick (.)" }),
    speed,
    button("Fork", () => fork(lab), { title: "Copy the world, and show both (F)" }),
    button("Reset view", () => lab.resetView(), { title: "R" }),
  ];
  for (const each of controls.slice(0, -1)) each.classList.add("unboarded");
  byId("transport").append(...controls);
  let shown = "";
  lab.on(["worlds", "frame", "settings"], () => {
    const frame = lab.active?.present;
    const state = String([frame?.stats.paused, frame?.stats.rate, frame?.dt]);
    if (state === shown) return;
    shown = state;
    for (const each of controls) each.disabled = !frame;
    if (!frame) return;
    play.textContent = frame.stats.paused ? "Play" : "Pause";
    setChoices(speed, speeds(frame.dt, frame.stats.rate));
    speed.value = String(frame.stats.rate);
  });
}
