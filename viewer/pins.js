// Labels that stand at places in the world: probes, heaters, emitters and drains.

import { SERIES } from "./colours.js";
import { element } from "./dom.js";
import { number } from "./format.js";
import { vectorAt } from "./frame.js";

/** @import {Lens} from "./camera.js" */
/** @import {Frame} from "./frame.js" */
/** @import {Lab} from "./lab.js" */

const MOST_OF_A_KIND = 16;

/** @param {number} watts */
const power = (watts) => (Math.abs(watts) >= 1000 ? `${number(watts / 1000, 3)} kW` : `${number(watts, 3)} W`);

/** @type {(holder: HTMLElement, frame: Frame, lens: Lens, lab: Lab) => void} */
export function placePins(holder, { heat_sources: sources, ports }, lens, lab) {
  const pins = [
    ...Array.from(sources.power_w.subarray(0, MOST_OF_A_KIND), (watts, i) => ({
      label: power(watts),
      pos: vectorAt(sources, "p", i),
      colour: watts < 0 ? "#59d8ff" : "#ff6b3d",
    })),
    ...Array.from(ports.flow.subarray(0, MOST_OF_A_KIND), (flow, i) => ({
      label: `${number(1000 * flow, 3)} L/s ${ports.drain[i] ? "out" : "in"}`,
      pos: vectorAt(ports, "p", i),
      colour: "#dfe9ff",
    })),
    ...lab.probes.map((probe, i) => ({ ...probe, colour: SERIES[i] })),
  ];
  while (holder.children.length > pins.length) holder.lastElementChild?.remove();
  for (const [i, { label, pos, colour }] of pins.entries()) {
    const pin = /** @type {HTMLElement} */ (
      holder.children[i] ?? holder.appendChild(element("span", { className: "pin" }))
    );
    const pixel = lens.project(pos);
    Object.assign(pin, { textContent: label, hidden: !pixel });
    pin.style.setProperty("--colour", colour);
    if (pixel) pin.style.translate = `${pixel[0]}px ${pixel[1]}px`;
  }
}
