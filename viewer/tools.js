// What a click does.

import { cssOf, SERIES } from "./colours.js";
import { button, byId, element, swatch, toast } from "./dom.js";
import { isOrbital, isVastFloor } from "./frame.js";
import { add, confine, length, meetPlane, sizeOf, sub } from "./math.js";
import { pickBody, pickMass } from "./pick.js";

/** @import {Frame} from "./frame.js" */
/** @import {Lab} from "./lab.js" */
/** @import {Ray, Vec} from "./math.js" */
/** @import {Pane} from "./pane.js" */

export const TOOLS = ["wood", "steel", "rubber", "water", "heat", "probe"];

/** @param {Lab} lab */
export function addTools(lab) {
  /** @type {Record<string, string>} */
  const colours = { water: "#3d9bea", heat: "#ff6b3d", probe: SERIES[0] };
  for (const { name, color } of lab.materials) colours[name] = cssOf(color.map(Math.sqrt));
  const buttons = TOOLS.map((tool, i) => {
    const choose = () => {
      lab.tool = tool;
      lab.announce();
    };
    const made = button(tool[0].toUpperCase() + tool.slice(1), choose, { title: `Key ${i + 1}` });
    made.prepend(swatch(colours[tool]));
    return made;
  });
  byId("tools").append(element("span", { className: "quiet prompt" }, "Click to add"), ...buttons);
  lab.on(["worlds", "settings"], () => {
    for (const [i, made] of buttons.entries()) made.ariaPressed = String(TOOLS[i] === lab.tool);
  });
  lab.on(["worlds", "frame"], () => {
    byId("tools").hidden = lab.frames.every(isOrbital) || !!lab.active?.hasBoard;
  });
}

/** @type {(pane: Pane, pixel: Vec) => Promise<void>} selects what is at a pixel, or else places something there */
export async function useTool(pane, [x, y]) {
  const { frame, lab, lens } = pane;
  if (!frame) return;
  const ray = lens.ray(x, y);
  const hit = pickBody(frame, ray);
  const body = hit && !isVastFloor(frame.bodies, hit.row) ? frame.bodies.id[hit.row] : 0;
  const isPoint = lab.tool === "probe" || lab.tool === "heat";
  lab.selection = (isPoint ? 0 : body) || pickMass(frame, lens, [x, y]);
  lab.announce();
  if (lab.selection || isOrbital(frame) || pane.hasBoard) return;

  const pos = isPoint ? pointInside(frame, ray) : (hit?.point ?? pointOnGround(frame, ray));
  if (!pos) return toast(isPoint ? "Click inside the box." : "Click on the floor to drop something there.");
  const size = sizeOf(frame.bounds);
  const radius = Math.min(Math.max(0.045 * Math.max(size[0], size[2]), 0.01), 0.2 * Math.min(...size), 4);
  if (lab.tool === "probe") addProbe(lab, pos);
  else if (lab.tool === "heat") await addHeater(pane, pos, 2 * radius);
  else if (lab.tool === "water") {
    const ball = Math.max(1.8 * radius, 2 * frame.pitch);
    await pane.apply({ type: "spawn_fluid", center: dropPoint(frame, pos, ball), radius: ball });
  } else await pane.apply({ type: "spawn_sphere", material: lab.tool, pos: dropPoint(frame, pos, radius), radius });
}

/** @type {(frame: Frame, p: Vec | null) => Vec | null} */
const inside = ({ bounds }, p) => (p && length(sub(confine(bounds, p), p)) < 1e-9 * length(sizeOf(bounds)) ? p : null);

/** @type {(frame: Frame, ray: Ray) => Vec | null} */
function pointOnGround(frame, ray) {
  const point = meetPlane(ray, frame.bounds.min, [0, 1, 0]);
  return frame.container ? inside(frame, point) : point;
}

/** @type {(frame: Frame, ray: Ray) => Vec | null} on the slice if it is showing, or else halfway through the water or the box */
function pointInside(frame, ray) {
  const { bounds, slice, fluid, pitch } = frame;
  if (slice) {
    const normal = [0, 1, 2].map((axis) => Number(axis === slice.axis));
    const onSlice = inside(frame, meetPlane(ray, add(bounds.min, sizeOf(bounds), slice.at), normal));
    if (onSlice) return onSlice;
  }
  const wet = [];
  const [[ox, oy, oz], [dx, dy, dz], p] = [ray.origin, ray.direction, fluid.points];
  for (let i = 0; i < p.length; i += 4) {
    const [x, y, z] = [p[i] - ox, p[i + 1] - oy, p[i + 2] - oz];
    const along = x * dx + y * dy + z * dz;
    if (x * x + y * y + z * z - along * along < pitch * pitch) wet.push(along);
  }
  if (wet.length > 0) return confine(bounds, add(ray.origin, ray.direction, wet.reduce((a, b) => a + b) / wet.length));
  const crossings = [0, 1, 2].map((i) =>
    [bounds.min[i], bounds.max[i]].map((side) => (side - ray.origin[i]) / ray.direction[i]),
  );
  const enter = Math.max(0, ...crossings.map((pair) => Math.min(...pair)));
  const leave = Math.min(...crossings.map((pair) => Math.max(...pair)));
  return enter < leave ? add(ray.origin, ray.direction, (enter + leave) / 2) : null;
}

/** @type {(frame: Frame, ground: Vec, radius: number) => Vec} above a place, clear of the bodies and the water there */
function dropPoint({ bodies, fluid: { points }, bounds, container }, ground, radius) {
  let [x, top, z] = container ? confine(bounds, ground, radius) : ground;
  for (let i = 0; i < bodies.id.length; i++) {
    const isBelow = Math.hypot(bodies.px[i] - x, bodies.pz[i] - z) < bodies.r[i] + radius;
    if (isBelow && !isVastFloor(bodies, i)) top = Math.max(top, bodies.py[i] + bodies.r[i]);
  }
  for (let i = 0; i < points.length; i += 4) {
    if (Math.hypot(points[i] - x, points[i + 2] - z) < 2 * radius) top = Math.max(top, points[i + 1]);
  }
  const above = [x, top + 3 * radius, z];
  return container
    ? confine(bounds, above, 1.3 * radius).map((value, axis) => (axis === 1 ? value : above[axis]))
    : above;
}

/** @type {(lab: Lab, pos: Vec) => void} */
function addProbe(lab, pos) {
  if (lab.probes.length === SERIES.length) toast(`There may be ${SERIES.length} probes. Clear them under Plot.`);
  else lab.probes = [...lab.probes, { label: `probe ${lab.probes.length + 1}`, pos }];
  lab.announce();
}

/** @type {(pane: Pane, pos: Vec, radius: number) => Promise<void>} it warms its ball by 1 K a second */
async function addHeater(pane, pos, radius) {
  const { config } = await pane.call("GET", "");
  const watts = config.systems.heat.volumetric_capacity * (4 / 3) * Math.PI * radius ** 3;
  await pane.apply({ type: "heat_source", pos, radius, power_watts: Number(watts.toPrecision(2)) });
  const { display } = pane.lab;
  if (display.slice !== "off" || display.water === "temperature") return;
  Object.assign(display, { slice: "z", at: (pos[2] - config.bounds.min[2]) / sizeOf(config.bounds)[2] });
  pane.lab.announce();
}
