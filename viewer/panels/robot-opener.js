// Opening a URDF or MJCF file from the user's disk.

import { createWorld, request } from "../api.js";
import { attempt, button, dialog, element, group } from "../dom.js";
import { centreOf } from "../math.js";
import { readChosen, robotsAmong, sourceOf } from "../robot-files.js";

/** @import {Lab} from "../lab.js" */
/** @import {Pane} from "../pane.js" */
/** @import {Chosen} from "../robot-files.js" */

/** @type {(pane: Pane, stem: string) => Promise<string>} a name that no body or robot has */
async function freeName(pane, stem) {
  const [{ robots }, { shapes }] = await Promise.all([pane.call("GET", "/robots"), pane.call("GET", "/shapes")]);
  const taken = new Set([...robots, ...shapes].map(({ name }) => name));
  let name = stem;
  for (let copy = 2; taken.has(name); copy++) name = `${stem}-${copy}`;
  return name;
}

/**
 * Returns the buttons, and the list of what the last import left out.
 * @param {Lab} lab
 * @param {(id: number) => void} onSpawn
 */
export function robotOpener(lab, onSpawn) {
  const notes = element("div", {
    className: "warnings",
    role: "log",
    ariaLabel: "Warnings of the import",
    hidden: true,
  });
  const choices = element("div", { className: "problems choices" });
  const question = dialog("Which robot?", choices);
  const note = (/** @type {string[]} */ warnings) => {
    notes.replaceChildren(...warnings.map((warning) => element("p", {}, warning)));
    notes.hidden = warnings.length === 0;
  };

  let awaitsFirstRobot = false;
  lab.on(["frame"], () => {
    if (!awaitsFirstRobot || !lab.active?.frame?.bodies.robot.length) return;
    awaitsFirstRobot = false;
    lab.fit();
  });

  /** @type {(robot: Chosen, chosen: Chosen[]) => Promise<void>} it goes in the middle of the floor */
  const spawn = async (robot, chosen) => {
    question.close();
    note([]);
    const stem = robot.file.name.replace(/\.\w+$/, "");
    const { fields, warnings } = await sourceOf(robot, chosen);
    awaitsFirstRobot = !lab.active?.frame?.bodies.robot.length;
    if (!lab.active) lab.show([await createWorld(JSON.stringify({ name: stem, container: false }))]);
    const pane = /** @type {Pane} */ (lab.active);
    const { bounds, container } = (await pane.call("GET", "")).config;
    const [x, , z] = centreOf(bounds);
    const event = {
      type: "spawn_robot",
      name: await freeName(pane, stem),
      pos: container ? [x, bounds.min[1], z] : [0, 0, 0],
      ...fields,
    };
    const reply = await request("POST", `${pane.path}/events`, { events: [event] });
    note([...warnings, ...(reply.warnings ?? [])]);
    onSpawn(reply.created[0]);
    await pane.flush();
  };

  /** @param {File[]} files */
  const open = async (files) => {
    const chosen = await readChosen(files);
    const robots = robotsAmong(chosen);
    if (robots.length === 0)
      throw new Error("None of those is a robot: a .urdf, .xml or .mjcf file with <robot> or <mujoco>.");
    if (robots.length === 1) return spawn(robots[0], chosen);
    choices.replaceChildren(...robots.map((robot) => button(robot.path, () => spawn(robot, chosen))));
    question.showModal();
  };

  /** @type {(label: string, title: string, kind: Partial<HTMLInputElement>) => HTMLElement[]} */
  const picker = (label, title, kind) => {
    const input = element("input", { type: "file", hidden: true, ...kind });
    input.onchange = async () => {
      await attempt(() => open([...(input.files ?? [])]));
      input.value = "";
    };
    return [button(label, () => input.click(), { title }), input];
  };
  lab.on(["worlds"], () => note([]));
  return [
    group(
      ...picker("Open robot…", "A URDF or MJCF file, with its meshes and includes", { multiple: true }),
      ...picker("Open folder…", "A folder that holds a robot", { webkitdirectory: true }),
    ),
    notes,
  ];
}
