// Driving a car by keyboard, and its readouts.

import { attempt, definitions, element, field, menu, section, setChoices } from "../dom.js";
import { rotate } from "../math.js";

/** @import {Frame} from "../frame.js" */
/** @import {Lab} from "../lab.js" */
/** @import {Pane} from "../pane.js" */
/**
 * As /vehicles gives it.
 * @typedef {{id: number, name?: string, time: number, speed_kmh: number, finish_time: number | null, next_checkpoint: number, course: object[]}} Vehicle
 */

const POLL_MS = 150;

/** @type {Record<string, string>} by the key's place, so that WASD keeps its shape on any layout */
const INPUTS = {
  ArrowUp: "up",
  ArrowRight: "right",
  ArrowDown: "down",
  ArrowLeft: "left",
  KeyW: "up",
  KeyD: "right",
  KeyS: "down",
  KeyA: "left",
  KeyR: "reset",
};

/** @type {(car: Vehicle) => string[][]} */
function readoutsOf({ speed_kmh, time, finish_time, next_checkpoint, course }) {
  const rows = [["Speed", `${Math.round(speed_kmh)} km/h`]];
  if (course.length === 0) return rows;
  return [
    ...rows,
    ["Checkpoints", `${next_checkpoint} of ${course.length - 1}`],
    [finish_time === null ? "Time" : "Finished in", `${(finish_time ?? time).toFixed(2)} s`],
  ];
}

/** @type {(lab: Lab, id: number) => void} puts the camera behind a car */
function chase({ active, camera }, id) {
  const bodies = active?.frame?.bodies;
  const row = bodies?.id.indexOf(id) ?? -1;
  if (!bodies || row < 0) return;
  const nose = rotate([bodies.qx[row], bodies.qy[row], bodies.qz[row], bodies.qw[row]], [0, 0, 1]);
  camera.target = [bodies.px[row], bodies.py[row], bodies.pz[row]];
  Object.assign(camera, { yaw: Math.atan2(-nose[0], -nose[2]), distance: 14 * bodies.r[row], isPlaced: true });
}

/** @param {Lab} lab */
export function addDriving(lab) {
  /** @type {{pane: Pane | null, frame: Frame | null, cars: Vehicle[]}} the last reply, and what was showing when it was asked for */
  let known = { pane: null, frame: null, cars: [] };
  let chosen = 0;
  /** @type {Set<string>} */
  const held = new Set();
  /** @type {{pane: Pane, id: number} | null} the car that the held keys went to */
  let pressed = null;
  /** @type {Promise<unknown>} requests go one at a time, so that a release never overtakes its press */
  let sending = Promise.resolve();

  const driven = () =>
    known.pane === lab.active ? (known.cars.find(({ id }) => id === chosen) ?? known.cars[0]) : undefined;
  const send = () => {
    if (!pressed) return;
    const { pane, id } = pressed;
    const inputs = Object.fromEntries([...held].map((code) => [INPUTS[code], true]));
    sending = sending.then(() => attempt(() => pane.apply({ type: "set_controls", target: { id }, ...inputs })));
    if (held.size === 0) pressed = null;
  };

  const chooser = menu("Vehicle", [], (id) => {
    chosen = Number(id);
    chooser.blur(); // or the arrows would go on choosing
  });
  const keys = element("input", { type: "checkbox", checked: true, ariaLabel: "Drive by keyboard" });
  const follows = element("input", { type: "checkbox", ariaLabel: "Follow the car" });
  follows.onchange = () => {
    if (follows.checked) chase(lab, driven()?.id ?? 0);
    else lab.resetView();
    lab.announce();
  };
  const readouts = element("dl");
  const hint = element("span", { className: "quiet" }, "Arrows or WASD drive. R goes back to the last checkpoint.");
  const knobs = element("div", { className: "knobs" }, chooser, field("Keyboard", keys), field("Follow", follows));
  const panel = section("Driving", true, knobs, readouts, hint);
  panel.parentElement?.prepend(panel);

  /** @param {KeyboardEvent} event */
  const press = (event) => {
    const [car, pane] = [driven(), lab.active];
    const isTyping = /** @type {Element} */ (event.target).closest(
      "input:not([type=checkbox]), textarea, select, dialog",
    );
    const isChord = event.ctrlKey || event.metaKey || event.altKey || event.shiftKey;
    if (!car || !pane || !keys.checked || !INPUTS[event.code] || isTyping || isChord) return;
    event.preventDefault();
    event.stopPropagation(); // these keys would also move the camera
    if (held.has(event.code)) return;
    held.add(event.code);
    pressed ??= { pane, id: car.id };
    send();
  };
  addEventListener("keydown", press, { capture: true });
  addEventListener("keyup", ({ code }) => held.delete(code) && send());
  addEventListener("blur", () => {
    held.clear();
    send();
  });
  lab.on(["frame"], () => follows.checked && chase(lab, driven()?.id ?? 0));

  const keepPolling = async () => {
    const [pane, frame] = [lab.active, lab.active?.frame ?? null];
    if (!pane || !frame?.vehicles) known = { pane, frame, cars: [] };
    else if (frame !== known.frame && !document.hidden && !pane.isLost) {
      const reply = await pane.call("GET", `/vehicles${pane.pastQuery}`).catch(() => null); // the pane reports a lost server
      if (reply) known = { pane, frame, cars: reply.vehicles };
    }
    const car = driven();
    panel.hidden = !car;
    if (car) {
      setChoices(
        chooser,
        known.cars.map(({ id, name }) => [String(id), name ?? `vehicle · ${id}`]),
      );
      if (chooser.value !== String(car.id)) chooser.value = String(car.id);
      readouts.replaceChildren(...definitions(readoutsOf(car)));
    }
    setTimeout(keepPolling, POLL_MS);
  };
  keepPolling();
}
