// The state of the selected body or point mass.

import { removeSelection } from "../actions.js";
import { attempt, button, definitions, element, group, section } from "../dom.js";
import { number, vector } from "../format.js";
import { MOTION, SHAPE, vectorAt } from "../frame.js";

/** @import {Columns} from "../frame.js" */
/** @import {Lab} from "../lab.js" */

/** @type {(things: Columns, row: number) => string[][]} */
const motionOf = (things, row) => [
  ["Mass", `${number(things.m[row])} kg`],
  ["Position", `${vector(vectorAt(things, "p", row))} m`],
  ["Velocity", `${vector(vectorAt(things, "v", row))} m/s`],
];

/** @type {(bodies: Columns, row: number, lab: Lab) => string[][]} */
function describeBody(bodies, row, lab) {
  const size = vectorAt(bodies, "s", row);
  const sizes = {
    [SHAPE.sphere]: `radius ${number(bodies.r[row])}`,
    [SHAPE.capsule]: `radius ${number(size[0])}, length ${number(2 * bodies.r[row])}`,
    [SHAPE.cylinder]: `radius ${number(size[0])}, length ${number(2 * size[1])}`,
    [SHAPE.box]: size.map((half) => number(2 * half)).join(" × "),
  };
  const built = `${lab.active?.frame?.surfaces.get(row)?.summary ?? "…"}, within ${number(bodies.r[row])}`;
  const kind = [
    Object.keys(MOTION)[bodies.motion[row]],
    lab.materialOf(bodies.mat_id[row], lab.active?.frame?.materials).name,
    Object.keys(SHAPE)[bodies.shape[row]],
  ];
  return [
    ["Kind", kind.join(" ")],
    ["Size", `${sizes[bodies.shape[row]] ?? built} m`],
    ...motionOf(bodies, row),
    ["Spin", `${vector(vectorAt(bodies, "w", row))} rad/s`],
    ["Quaternion", vector(vectorAt(bodies, "q", row, "xyzw"))],
    ["Temperature", `${number(bodies.temperature[row], 5)} K`],
  ];
}

/** @param {Lab} lab */
export function addInspector(lab) {
  const hint = element("p", { className: "quiet" }, "Click a body to read its state, or drag it to move it.");
  const state = element("dl");
  const actions = group(button("Remove", () => removeSelection(lab)));
  section("Selection", true, hint, state, actions);
  let named = { id: 0, name: "" };

  const lookUpName = async () => {
    const { id } = named;
    /** @type {{shapes: {id: number, name?: string}[]} | undefined} */
    const reply = await lab.active?.call("GET", "/shapes");
    if (named.id === id) named.name = reply?.shapes.find((shape) => shape.id === id)?.name ?? "";
    update();
  };

  const update = () => {
    const [frame, id] = [lab.active?.frame, lab.selection];
    const [body, mass] = [frame?.bodies.id.indexOf(id) ?? -1, frame?.nbody.id.indexOf(id) ?? -1];
    if (named.id !== id) {
      named = { id, name: "" };
      if (body >= 0) attempt(lookUpName);
    }
    hint.hidden = body >= 0 || mass >= 0;
    state.hidden = actions.hidden = !hint.hidden;
    if (!frame || state.hidden) return;
    const rows =
      body >= 0 ? describeBody(frame.bodies, body, lab) : [["Kind", "point mass"], ...motionOf(frame.nbody, mass)];
    state.replaceChildren(...definitions([["Id", named.name ? `${id}, “${named.name}”` : String(id)], ...rows]));
  };
  lab.on(["worlds", "frame", "settings"], update);
}
