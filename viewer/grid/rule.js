// The menus of rules and presets, and a slider for each parameter.

import { attempt, button, element, field, group, menu, section, setChoices } from "../dom.js";
import { number } from "../format.js";

/** @import {Grid, Param, Rule, Session} from "./session.js" */

/** @type {[string, string][]} */
const KIN_OF_LIFE = [
  ["B36/S23", "HighLife"],
  ["B3678/S34678", "Day & Night"],
  ["B2/S", "Seeds"],
];

/**
 * A slider that follows the server, except while it is being moved.
 * @param {string} name
 * @param {Pick<Param, "min" | "max" | "step" | "description">} range
 * @param {(value: number) => Promise<unknown>} change
 */
export function slider(name, { min, max, step, description = "" }, change) {
  const input = element("input", {
    type: "range",
    min: String(min),
    max: String(max),
    step: String(step || "any"),
    ariaLabel: name,
  });
  const shown = element("output");
  let [isBusy, known] = [false, /** @type {number | number[]} */ (0)];
  const show = (value = known, most = Number(input.max)) => {
    known = value;
    if (isBusy) return;
    const values = [value].flat();
    Object.assign(input, { max: Math.max(most, values[0]), value: values[0], disabled: values.length > 1 });
    shown.textContent = values.map((x) => number(x, 3)).join(", ");
  };
  input.oninput = async () => {
    shown.textContent = number(input.valueAsNumber, 3);
    if (isBusy) return;
    isBusy = true;
    for (let sent = Number.NaN; sent !== input.valueAsNumber; ) {
      sent = input.valueAsNumber;
      await attempt(() => change(sent));
    }
    isBusy = false;
  };
  const row = field(name, element("div", { className: "knob" }, input, shown));
  row.title = description;
  return { row, show };
}

/**
 * @param {Session} session
 * @param {Rule[]} builtIn
 * @param {string | {name: string}} [first] the world's rule as its config has it, so that the menu can come back to it
 */
export function addRule(session, builtIn, first) {
  const own = typeof first === "object" ? first : null;
  const rules = menu("Rule", [], (name) =>
    session.restart({ type: "reset_grid", rule: name === own?.name ? own : name }),
  );
  const presets = menu("Preset", [], (preset) => preset && session.restart({ type: "reset_grid", preset }));
  const edges = menu(
    "Edges",
    [
      ["torus", "Wrap around"],
      ["dead", "Dead"],
    ],
    (boundary) => session.restart({ type: "reset_grid", boundary }),
  );
  const [about, knobs] = [element("p", { className: "quiet" }), element("div", { className: "knobs" })];
  const clear = button("Clear", () => session.restart({ type: "reset_grid", init: "empty" }));
  const presetRow = field("Preset", presets);
  section("Rule", true, field("Rule", rules), presetRow, field("Edges", edges), about, knobs, group(clear));

  /** @type {[string, ReturnType<typeof slider>][]} */
  let sliders = [];
  /** @param {Grid} grid */
  const rebuild = ({ info, preset, boundary }) => {
    const labels = new Map([...builtIn, own ?? info, info].map(({ name }) => [name, name.replaceAll("_", " ")]));
    for (const [name, label] of KIN_OF_LIFE) labels.set(name, `${label} (${name})`);
    setChoices(rules, [...labels]);
    const names = Object.keys(info.presets ?? {});
    setChoices(
      presets,
      ["", ...names].map((name) => [name, name.replaceAll("_", " ") || "–"]),
    );
    [rules.value, presets.value, edges.value, presetRow.hidden] = [info.name, preset, boundary, names.length === 0];
    about.textContent = info.description ?? "";
    sliders = Object.entries(info.params ?? {}).map(([name, param]) => [
      name,
      slider(name, { ...param, max: param.usual_max ?? param.max }, (value) =>
        session.apply({ type: "set_grid_params", params: { [name]: value } }),
      ),
    ]);
    knobs.replaceChildren(...sliders.map(([, { row }]) => row));
  };
  let built = "";
  session.onGrid((grid) => {
    const wanted = JSON.stringify([grid.info, grid.preset, grid.boundary]);
    if (wanted !== built) rebuild(grid);
    built = wanted;
    for (const [name, { show }] of sliders) show(grid.params?.[name]);
    for (const [each, value] of /** @type {const} */ ([
      [rules, grid.rule],
      [presets, grid.preset],
      [edges, grid.boundary],
    ])) {
      if (document.activeElement !== each) each.value = value; // a change may have been refused
    }
  });
}
