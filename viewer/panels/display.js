// How the water and the heat are shown, and the legends of their colours.

import { cssOf } from "../colours.js";
import { byId, element, field, menu, section } from "../dom.js";
import { within } from "../format.js";

/** @import {Scale} from "../colours.js" */
/** @import {Lab} from "../lab.js" */

/** @param {Scale} scale */
function legend({ title, low, high, stops }) {
  const ramp = element("div", { className: "ramp" });
  ramp.style.background = `linear-gradient(to right, ${stops.map(cssOf).join(", ")})`;
  const ends = [low, (low + high) / 2, high].map((value) => element("span", {}, within(value, high - low)));
  return element("div", { className: "legend" }, title, ramp, element("div", { className: "ends" }, ...ends));
}

/** @param {Lab} lab */
export function addDisplay(lab) {
  const change = (/** @type {Partial<Lab["display"]>} */ settings) => {
    Object.assign(lab.display, settings);
    lab.announce();
  };
  /** @type {[string, string][]} */
  const views = [
    ["surface", "Surface"],
    ["speed", "Particles by speed"],
    ["pressure", "Particles by pressure"],
    ["temperature", "Particles by temperature"],
  ];
  const water = menu("Water", views, (water) => change({ water }));
  const slice = menu(
    "Heat slice",
    [
      ["off", "Off"],
      ["x", "Across x"],
      ["y", "Across y (level)"],
      ["z", "Across z"],
    ],
    (slice) => change({ slice }),
  );
  const at = element("input", {
    type: "range",
    min: "0",
    max: "1",
    step: "0.01",
    oninput: () => change({ at: at.valueAsNumber }),
  });
  const position = field("Position", at);
  section("Display", true, field("Water", water), field("Heat slice", slice), position);

  lab.on(["worlds", "settings"], () => {
    [water.value, slice.value, at.valueAsNumber] = [lab.display.water, lab.display.slice, lab.display.at];
    position.hidden = lab.display.slice === "off";
  });
  lab.on(["worlds", "frame", "settings"], () => {
    const particles = lab.display.water === "surface" ? null : lab.scales.particles;
    const scales = [particles, particles?.title === lab.scales.slice?.title ? null : lab.scales.slice];
    byId("legends").replaceChildren(...scales.flatMap((scale) => (scale ? legend(scale) : [])));
  });
}
