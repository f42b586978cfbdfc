// Which worlds are showing: the menu of them, and the page's address.

import { listWorlds } from "../api.js";
import { attempt, button, byId, menu, setChoices, toast } from "../dom.js";
import { isExported } from "../page/kernel.js";

/** @import {Summary} from "../api.js" */
/** @import {Lab} from "../lab.js" */

const PARAMETERS = ["world", "beside"];

/**
 * Shows the worlds that the address names, or else the first.
 * @param {Lab} lab
 */
export async function showAddress(lab) {
  const [worlds, query] = [await listWorlds(), new URLSearchParams(location.search)];
  const wanted = [...new Set(PARAMETERS.flatMap((name) => query.get(name) ?? []))];
  const found = wanted.flatMap((id) => worlds.find((world) => world.id === id) ?? []);
  for (const id of wanted) if (!found.some((world) => world.id === id)) toast(`There is no world “${id}”.`);
  const shown = found.length > 0 ? found : worlds.slice(0, 1);
  history.replaceState(null, "", addressOf(shown));
  lab.show(shown);
}

/** @param {Summary[]} worlds */
function addressOf(worlds) {
  if (isExported) return location.pathname + location.search; // its worlds do not outlast a reload
  const query = new URLSearchParams(worlds.map(({ id }, i) => [PARAMETERS[i], id]));
  return location.pathname + (worlds.length > 0 ? `?${query}` : "");
}

/**
 * Adds the menu of the server's worlds.
 * @param {() => string} shown returns an id
 * @param {(world: Summary) => void} show
 */
export function addWorldMenu(shown, show) {
  /** @type {Summary[]} */
  let worlds = [];
  const picker = menu("World", [], (id) => worlds.filter((world) => world.id === id).forEach(show));
  const mark = () => {
    picker.value = shown();
  };
  const list = async () => {
    worlds = await listWorlds();
    /** @type {Map<string | null, number>} */
    const uses = new Map();
    for (const { name } of worlds) uses.set(name, (uses.get(name) ?? 0) + 1);
    const label = (/** @type {Summary} */ { id, name }) =>
      name && uses.get(name) === 1 ? name : `${name || "world"} · ${id.slice(-5)}`;
    setChoices(picker, worlds.length > 0 ? worlds.map((world) => [world.id, label(world)]) : [["", "No worlds yet"]]);
    mark();
  };
  picker.onfocus = picker.onpointerenter = () => list().catch(() => {}); // a pane says when the server is down
  byId("worlds").append(picker);
  return { mark, list };
}

/** @param {Lab} lab */
export function addPicker(lab) {
  const { mark, list } = addWorldMenu(
    () => lab.active?.id ?? "",
    (world) => lab.show([world]),
  );
  const toGrid = button("Grid", () => lab.active && location.assign(lab.gridPage(lab.active.id)), {
    title: isExported ? "Start the scene again, and show its grid" : "Show this world's grid",
  });
  byId("worlds").append(toGrid);
  lab.on(["worlds", "frame"], () => {
    toGrid.hidden = !lab.active?.present?.grid;
  });
  lab.on(["settings"], mark);
  lab.on(["worlds"], () => {
    attempt(list);
    const address = addressOf(lab.panes);
    if (address !== location.pathname + location.search) history.pushState(null, "", address);
    document.title = [lab.active?.name, "WorldSim"].filter(Boolean).join(" · ");
  });
  addEventListener("popstate", () => attempt(() => showAddress(lab)));
}
