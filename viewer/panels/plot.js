// A live plot of the energy, or of what the probes read.

import { request } from "../api.js";
import { SERIES } from "../colours.js";
import { button, download, element, group, menu, section, swatch } from "../dom.js";
import { number } from "../format.js";
import { drawChart } from "./chart.js";

/** @import {Lab} from "../lab.js" */
/** @import {Pane} from "../pane.js" */
/** @typedef {{tick: number, time: number, values: number[]}} Sample a value that is missing is NaN */
/** @typedef {{label: string, unit: string, names?: string[]}} Quantity without names, it has a series for each probe */

/** @type {Record<string, Quantity>} */
const QUANTITIES = {
  energy: { label: "Mechanical energy", unit: "J", names: ["kinetic", "potential", "total"] },
  thermal: { label: "Thermal energy", unit: "J", names: ["above 293.15 K"] },
  temperature: { label: "Probes: temperature", unit: "K" },
  pressure: { label: "Probes: pressure", unit: "Pa" },
  speed: { label: "Probes: speed", unit: "m/s" },
  height: { label: "Probes: water level", unit: "m" },
  density: { label: "Probes: density", unit: "kg/m³" },
};
const SAMPLE_EVERY_MS = 80;
const [SAMPLES_SHOWN, SAMPLES_KEPT] = [300, 20_000];

/** @type {(pane: Pane, quantity: string) => Promise<Sample>} */
async function measure({ path, lab }, quantity) {
  if (QUANTITIES[quantity].names) {
    const totals = await request("GET", `${path}/totals`);
    const [kinetic, potential] = [totals.kinetic_energy ?? Number.NaN, totals.potential_energy ?? Number.NaN];
    const values =
      quantity === "energy" ? [kinetic, potential, kinetic + potential] : [totals.thermal_energy ?? Number.NaN];
    return { tick: totals.tick, time: totals.time, values };
  }
  const { observation, probes } = await request("POST", `${path}/observe`, {
    probes: lab.probes.map(({ pos }) => ({ pos, quantity })),
  });
  const size = (/** @type {{reading: {value: number | number[]}}} */ { reading }) =>
    Array.isArray(reading.value) ? Math.hypot(...reading.value) : reading.value;
  return { tick: observation.tick, time: observation.time, values: probes.map(size) };
}

/** @param {Lab} lab */
export function addPlot(lab) {
  /** @type {WeakMap<Pane, Sample[]>} */
  let histories = new WeakMap();
  let probeCount = 0;
  const names = () => QUANTITIES[quantity.value].names ?? lab.probes.map(({ label }) => label);
  const choose = (/** @type {string} */ chosen) => {
    quantity.value = chosen;
    histories = new WeakMap();
    draw();
  };
  const quantity = menu(
    "Plot",
    Object.entries(QUANTITIES).map(([value, { label, unit }]) => [value, `${label}, ${unit}`]),
    choose,
  );
  const [canvas, key] = [
    element("canvas", { className: "chart", ariaLabel: "The plot" }),
    element("div", { className: "key" }),
  ];

  const draw = () => {
    const series = lab.panes.flatMap((pane, side) => {
      const shown = (histories.get(pane) ?? []).slice(-SAMPLES_SHOWN);
      return names().map((_, i) => ({
        colour: SERIES[i],
        isDashed: side > 0,
        points: shown.map(({ time, values }) => [time, values[i]]),
      }));
    });
    drawChart(canvas, series);
    const latest = (lab.active && histories.get(lab.active)?.at(-1)?.values) ?? [];
    const entries = names().map((name, i) =>
      element("span", {}, swatch(SERIES[i]), `${name} ${Number.isFinite(latest[i]) ? number(latest[i], 5) : ""}`),
    );
    const note =
      entries.length === 0
        ? "Choose Probe, and click in the world."
        : lab.panes.length > 1
          ? "The second world is dashed."
          : "";
    key.replaceChildren(...entries, element("span", { className: "quiet" }, note));
  };

  /** @param {Pane} pane */
  const sample = async (pane) => {
    const [into, history] = [histories, histories.get(pane) ?? []];
    const last = history.at(-1);
    const isKnown = last && last.tick === pane.frame?.tick && last.values.length === names().length;
    if (!pane.frame || isKnown || names().length === 0 || pane.isLost || pane.pastTick !== null) return;
    const next = await measure(pane, quantity.value);
    while ((history.at(-1)?.tick ?? -1) >= next.tick) history.pop(); // a restore takes the past back
    if (history.push(next) > SAMPLES_KEPT) history.shift();
    into.set(pane, history);
  };

  // Only ids and numbers go in, so no cell can be taken for a formula.
  const csv = () => {
    const { unit } = QUANTITIES[quantity.value];
    const rows = lab.panes.flatMap((pane) =>
      (histories.get(pane) ?? []).map(({ tick, time, values }) => [
        pane.id,
        tick,
        time,
        ...names().map((_, i) => (Number.isFinite(values[i]) ? values[i] : "")),
      ]),
    );
    const header = ["world", "tick", "time (s)", ...names().map((name) => `${name} (${unit.replace("³", "^3")})`)];
    return `${[header, ...rows].join("\r\n")}\r\n`;
  };

  const clearProbes = button("Clear probes", () => {
    lab.probes = [];
    lab.announce();
  });
  const panel = section(
    "Plot",
    true,
    quantity,
    canvas,
    key,
    group(
      button("Download CSV", () => download(`${quantity.value}.csv`, csv())),
      clearProbes,
    ),
  );
  lab.on(["worlds", "settings"], () => {
    const [before, isOfProbes] = [probeCount, !QUANTITIES[quantity.value].names];
    probeCount = lab.probes.length;
    clearProbes.hidden = probeCount === 0;
    if (probeCount > before && !isOfProbes) choose(lab.active?.frame?.stats.fluid ? "pressure" : "temperature");
    if (probeCount < before && isOfProbes) choose("energy");
  });

  const keepSampling = async () => {
    const start = performance.now();
    if (panel.open && !document.hidden) {
      await Promise.allSettled(lab.panes.map(sample)); // a pane says when its world cannot be reached
      draw();
    }
    // A measurement holds its world up, so a slow one is taken seldom.
    setTimeout(keepSampling, Math.max(SAMPLE_EVERY_MS, performance.now() - start));
  };
  keepSampling();
}
