// An exported page's own scene. Its worlds last only as long as the page does.

import { call, createWorld, worldPath } from "../api.js";
import { button, byId, messageOf } from "../dom.js";
import { giveUp, sceneFile } from "./kernel.js";

/** @import {Lab} from "../lab.js" */

/** Carries a scene's text from the 3D page to the grid page, which has a worker of its own. */
const HANDOVER = "worldsim-scene";

async function readScene() {
  const response = await fetch(sceneFile, { cache: "no-cache" });
  if (!response.ok) throw new Error(`the host answers ${response.status}`);
  return response.text();
}

/** Makes the page's first world, and returns its id and its text. On failure it says why, and never returns. */
export async function startScene() {
  try {
    const wdl = (location.hash === "#handed" && sessionStorage.getItem(HANDOVER)) || (await readScene());
    if (location.hash === "#handed") history.replaceState(null, "", location.pathname);
    const { id } = await createWorld(wdl);
    byId("starting").remove();
    return { id, wdl };
  } catch (error) {
    giveUp(`The scene in ${sceneFile} cannot be opened: ${messageOf(error)}`);
    return /** @type {Promise<never>} */ (new Promise(() => {}));
  }
}

/**
 * Returns the address of the grid page, which starts a scene afresh.
 * @param {string | undefined} wdl the page's own if it is not known
 */
export function handOver(wdl) {
  if (wdl === undefined) return "grid.html";
  sessionStorage.setItem(HANDOVER, wdl);
  return "grid.html#handed";
}

/** @type {(lab: Lab, wdl: string) => void} takes the place of the gallery */
export function addRestart(lab, wdl) {
  const restart = async () => {
    const world = await createWorld(wdl);
    lab.sources.set(world.id, wdl);
    lab.show([world]);
  };
  byId("worlds").append(button("Start again", restart, { title: "Run this page's scene as a new world" }));

  // There is one thread, so a world that nobody is watching must not take half of it.
  /** @type {string[]} */
  let shown = [];
  lab.on(["worlds"], () => {
    const before = shown;
    shown = lab.panes.map((pane) => pane.id);
    for (const hidden of before.filter((each) => !shown.includes(each)))
      call("POST", `${worldPath(hidden)}/control`, { action: "pause" }).catch(() => {}); // it may have been deleted
  });
}
