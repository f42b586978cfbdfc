// The joints, actuators and keyframes of the active world's robots.

import { button, element, field, group, menu, section, setChoices } from "../dom.js";
import { number } from "../format.js";
import { clamp } from "../math.js";
import { dial } from "./dial.js";
import { robotOpener } from "./robot-opener.js";

/** @import {Frame} from "../frame.js" */
/** @import {Lab} from "../lab.js" */
/** @import {Pane} from "../pane.js" */
/**
 * As /robots gives them.
 * @typedef {{name: string, kind: string, qpos_index: number, range: number[] | null, follows?: boolean, motor?: string, target?: number}} Joint
 * @typedef {{name: string, joints: string[], range: number[] | null, control: number}} Actuator
 * @typedef {{id: number, name?: string, model?: string, qpos: number[], joints: Joint[], actuators: Actuator[], keyframes?: string[]}} Robot
 */
/** @typedef {{element: HTMLElement, update: (robot: Robot) => void}} Row */

const POLL_MS = 100;

/** @type {Record<string, {perUnit: number, unlimited: number[], write: (x: number) => string}>} as people read them */
const AXES = {
  hinge: { perUnit: 180 / Math.PI, unlimited: [-180, 180], write: (x) => `${Number(x.toFixed(1))}°` },
  slide: { perUnit: 1, unlimited: [-1, 1], write: (x) => `${Number(x.toFixed(4))} m` },
};

/** @type {(pane: Pane, robot: Robot, index: number) => Row} */
function jointRow(pane, { id, joints }, index) {
  const { name, kind, range, qpos_index } = joints[index];
  const { perUnit, unlimited, write } = AXES[kind];
  let middle = 0; // the slider of a joint with no limits covers the stretch that it is in
  const made = dial(name || `unnamed ${kind}`, range?.map((x) => x * perUnit) ?? unlimited, (value) => {
    const [target, position] = [{ id }, { [name]: (middle + value) / perUnit }];
    const pose = pane.isStill ? [{ type: "set_robot", target, qpos: position, qvel: { [name]: 0 } }] : [];
    return pane.apply({ type: "set_controls", target, position }, ...pose);
  });
  if (!name)
    Object.assign(made.slider, { disabled: true, title: "A motor needs the joint to have a name in its file" });
  const update = (/** @type {Robot} */ robot) => {
    const [{ motor, target = 0 }, now] = [robot.joints[index], robot.qpos[qpos_index]];
    const [shown, span] = [(motor === "position" ? target : now) * perUnit, unlimited[1] - unlimited[0]];
    if (!range && Math.abs(shown - middle) > 0.501 * span) middle = span * Math.round(shown / span);
    made.show(shown - middle, write(now * perUnit));
  };
  return { element: made.element, update };
}

/** @type {(pane: Pane, id: number) => Promise<Robot>} the last poll may be older than the last move of a slider */
async function latest(pane, id) {
  const robot = (await pane.call("GET", "/robots")).robots.find((/** @type {Robot} */ each) => each.id === id);
  if (!robot) throw new Error("That robot is no longer in the world.");
  return robot;
}

/** @type {(robot: Robot) => number[]} as they act, so that sending them back draws no warning */
const controlsIn = ({ actuators }) =>
  actuators.map(({ control, range }) => (range ? clamp(control, range[0], range[1]) : control));

/**
 * Only a list of all the controls reaches an actuator with no name. That switches every motor off, so the others are set again.
 * @type {(robot: Robot, index: number, value: number) => object}
 */
function unnamedControl(robot, index, value) {
  /** @type {Record<string, Record<string, number>>} */
  const motors = {};
  for (const { name, kind, motor, target = 0 } of robot.joints) {
    if (name && motor && AXES[kind] && !robot.actuators[index].joints.includes(name))
      motors[motor] = { ...motors[motor], [name]: target };
  }
  return { controls: controlsIn(robot).map((control, i) => (i === index ? value : control)), ...motors };
}

/** @type {(pane: Pane, robot: Robot, index: number) => Row} */
function actuatorRow(pane, { id, actuators }, index) {
  const { name, joints, range, control } = actuators[index];
  const [label, widest] = [name || joints.join(", ") || `number ${index + 1}`, Math.max(1, 2 * Math.abs(control))];
  const made = dial(label, range ?? [-widest, widest], async (value) => {
    const fields = name ? { controls: { [name]: value } } : unnamedControl(await latest(pane, id), index, value);
    await pane.apply({ type: "set_controls", target: { id }, ...fields });
  });
  made.slider.ariaLabel = `Actuator ${label}`; // it is often named after its joint
  const update = (/** @type {Robot} */ { actuators }) =>
    made.show(actuators[index].control, number(actuators[index].control, 3));
  return { element: made.element, update };
}

/** @type {(robot: Robot) => object[]} the event, if one is needed, that gives the joints back to the actuators or lets them go */
function releaseOf(robot) {
  const { id, joints, actuators } = robot;
  const driven = new Set(actuators.flatMap((actuator) => actuator.joints));
  const loose = joints.filter(({ name, motor }) => name && motor && !driven.has(name));
  const zeros = (/** @type {Joint} */ { kind }) => Array({ ball: 3, free: 6 }[kind] ?? 1).fill(0);
  const fields = {
    ...(actuators.length > 0 && { controls: controlsIn(robot) }),
    ...(loose.length > 0 && { torque: Object.fromEntries(loose.map((joint) => [joint.name, zeros(joint)])) }),
  };
  return Object.keys(fields).length > 0 ? [{ type: "set_controls", target: { id }, ...fields }] : [];
}

/** @type {(pane: Pane, robot: Robot) => Row} all of one robot's controls */
function controlsOf(pane, robot) {
  const target = { id: robot.id };
  const joints = robot.joints.flatMap(({ kind, follows }, i) =>
    AXES[kind] && !follows ? jointRow(pane, robot, i) : [],
  );
  const actuators = robot.actuators.map((_, i) => actuatorRow(pane, robot, i));
  const release = async () => releaseOf(await latest(pane, robot.id));
  const keyframes = (robot.keyframes ?? []).map((keyframe) =>
    button(keyframe, async () => pane.apply(...(await release()), { type: "set_robot", target, keyframe })),
  );
  /** @type {(title: string, parts: HTMLElement[]) => HTMLElement[]} */
  const titled = (title, parts) => (parts.length > 0 ? [element("h3", {}, title), ...parts] : []);
  const made = element(
    "div",
    { className: "knobs" },
    ...titled(
      "Joints",
      joints.map((row) => row.element),
    ),
    ...titled(
      "Actuators",
      actuators.map((row) => row.element),
    ),
    ...titled("Keyframes", keyframes.length > 0 ? [group(...keyframes)] : []),
    group(
      button("Release", async () => pane.apply(...(await release())), {
        title: "Switch off the motors that the joints' sliders set",
      }),
      button("Remove robot", () => pane.apply({ type: "remove", target })),
    ),
  );
  return {
    element: made,
    update(now) {
      for (const row of [...joints, ...actuators]) row.update(now);
    },
  };
}

/** @param {Lab} lab */
export function addRobots(lab) {
  /** @type {{pane: Pane | null, frame: Frame | null, robots: Robot[]}} the last reply, and what was showing when it was asked for */
  let known = { pane: null, frame: null, robots: [] };
  /** @type {{key: string, controls: Row | null}} */
  let built = { key: "", controls: null };
  let chosen = 0;
  const choose = (/** @type {string | number} */ id) => {
    chosen = Number(id);
  };
  const chooser = menu("Robot", [], choose);
  const forces = element("input", { type: "checkbox", checked: lab.display.contacts, ariaLabel: "Contact forces" });
  forces.onchange = () => {
    lab.display.contacts = forces.checked;
    lab.announce();
  };
  const forcesRow = field("Forces", forces);
  const slot = element("div");
  const parts = element("div", { className: "knobs", hidden: true }, chooser, slot);
  const panel = section(
    "Robots",
    true,
    element("div", { className: "knobs unboarded" }, ...robotOpener(lab, choose)),
    forcesRow,
    parts,
  );

  const show = () => {
    const { pane, robots } = known;
    const robot = robots.find(({ id }) => id === chosen) ?? robots[0];
    [parts.hidden, forcesRow.hidden] = [!robot, !known.frame?.bodies.robot.length];
    if (!pane || !robot) return;
    setChoices(
      chooser,
      robots.map(({ id, name, model }) => [String(id), name ?? `${model ?? "robot"} · ${id}`]),
    );
    if (chooser.value !== String(robot.id)) chooser.value = String(robot.id);
    // A restore may give an id to another robot.
    const key = JSON.stringify([pane.id, robot.id, [...robot.joints, ...robot.actuators].map(({ name }) => name)]);
    if (key !== built.key) {
      const controls = controlsOf(pane, robot);
      slot.replaceChildren(controls.element);
      built = { key, controls };
    }
    built.controls?.update(robot);
  };

  const keepPolling = async () => {
    const [pane, frame] = [lab.active, lab.active?.frame ?? null];
    if (!pane || pane.hasBoard || !frame?.bodies.robot.length) known = { pane, frame, robots: [] };
    else if (frame !== known.frame && panel.open && !document.hidden && !pane.isLost) {
      const reply = await pane.call("GET", `/robots${pane.pastQuery}`).catch(() => null); // the pane reports a lost server
      if (reply) known = { pane, frame, robots: reply.robots };
    }
    show();
    setTimeout(keepPolling, POLL_MS);
  };
  keepPolling();
}
