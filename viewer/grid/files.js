// Pattern files, in and out.

import { send, worldPath } from "../api.js";
import { attempt, button, download, element, field, group, menu, section, setChoices } from "../dom.js";
import { textOf } from "../file-text.js";

/** @import {Board} from "./board.js" */
/** @import {Session} from "./session.js" */

/** The most that a request may hold, less room for its JSON. */
const LARGEST_FILE = 30e6;

/** @type {(text: string) => [string, string][]} the place and the name of each in a list of Lenia's */
function creaturesIn(text) {
  try {
    const creatures = JSON.parse(text).filter((/** @type {any} */ entry) => entry.cells != null);
    return creatures.map((/** @type {any} */ { code, name }, /** @type {number} */ i) => [
      `#${i + 1}`,
      `${name} (${code})`,
    ]);
  } catch {
    return []; // the server will say what it is
  }
}

/** @type {(session: Session, board: Board) => void} */
export function addFiles(session, board) {
  let text = "";
  const load = (/** @type {string | undefined} */ creature) =>
    session.restart({ type: "load_pattern", text, creature, replace: true });
  const creatures = menu("Creature", [], load);
  const creatureRow = Object.assign(field("Creature", creatures), { hidden: true });
  /** @type {(file: File, at?: number[]) => Promise<unknown>} */
  const open = async (file, at) => {
    text = await textOf(file, LARGEST_FILE);
    const choices = creaturesIn(text);
    setChoices(creatures, choices);
    [creatures.selectedIndex, creatureRow.hidden] = [0, choices.length < 2];
    return at ? session.apply({ type: "load_pattern", text, at }) : load(choices[0]?.[0]);
  };

  const chooser = element("input", { type: "file", hidden: true });
  chooser.onchange = async () => {
    for (const file of chooser.files ?? []) await attempt(() => open(file));
    chooser.value = "";
  };
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => {
    event.preventDefault();
    const [[file], cell] = [event.dataTransfer?.files ?? [], board.cellAt(event)];
    if (file)
      attempt(() => open(file, event.shiftKey && board.holds(cell) ? cell.map(Math.floor).reverse() : undefined));
  });

  const save = button("Save RLE", async () => {
    const query = session.pastTick === null ? "" : `?at_tick=${session.pastTick}`;
    download("grid.rle", await (await send("GET", `${worldPath(session.id)}/grid.rle${query}`)).text());
  });
  const hint = "Or drop RLE, .cells, .lif or Lenia's JSON on the page. With Shift it is added where it lands.";
  section(
    "Pattern",
    true,
    group(
      button("Open…", () => chooser.click()),
      save,
      chooser,
    ),
    creatureRow,
    element("p", { className: "quiet" }, hint),
  );
  session.onGrid((grid) => {
    save.disabled = !grid.two_state;
  });
}
